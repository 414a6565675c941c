"""Finds each channel's stream: one fit or many, with fences or without, whichever is shortest."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from mdlzip.kit import compiled_unchecked
from mdlzip.plugins.lags.products import Integers
from mdlzip.plugins.lasso.dictionary import Dictionary
from mdlzip.plugins.lasso.moments import Cutter, Moments
from mdlzip.plugins.lasso.noise_search import NoiseSearch
from mdlzip.plugins.lasso.regressor import Regressor, lone_regressor
from mdlzip.plugins.lasso.series import Series
from mdlzip.plugins.lasso.stream import LEAST_FRAME, Header
from mdlzip.plugins.lattice import common_step

if TYPE_CHECKING:
    from mdlzip.plugins.lasso.model import Lasso

_CELL = 256
_FRAME_LAGS, _FRAME_CROSS_LAGS, _FRAME_SOURCES = 30, 15, 2
_FRAMES_CAUTION = 24.0  # The bits that frames must save, so that steady data keep one fit.
_EVEN_WEIGHTS = 8.0
_CLEARLY_LESS, _CLEAR_BITS = 0.99, 1000.0


class _Candidate:
    """One way to send a channel."""

    def __init__(self, series: Series, regressor: Regressor, cuts: Integers, options: Lasso) -> None:
        self._fits, self._fit_bits = regressor.run(cuts, options.refits), regressor.bits
        self._dictionary, self._last_fit = regressor.dictionary, regressor.solver.best
        self._frames = np.diff([regressor.moments.row_of(cell) for cell in cuts.tolist()]).tolist()
        which = self._dictionary.target
        self._level, self._grids = series.levels[which], series.grids(which)
        self._whole = series.whole.of(which)
        means = regressor.predictions + self._level.centre
        self.noise = NoiseSearch(series.samples(which)[1:], means, self._grids, options.noise == "normal")

    def estimate(self) -> float:
        return self.noise.estimate + self._fit_bits

    def bits(self) -> float:
        return self.noise.finish() + self._fit_bits + sum(bits for _, bits in self._header())

    def parameters(self) -> list[int]:
        if not self.noise.is_clear():
            self.noise.finish()
        return [*(parameter for parameter, _ in self._header()), *self._fits]

    def leading_sources(self) -> list[int]:
        """The other channels that its last fit uses, from the one with the most steps down."""
        fit, steps = self._last_fit, dict[int, int]()
        for term in range(fit.count):
            if fit.groups[term] not in (self._dictionary.target, self._dictionary.channels):
                steps[fit.groups[term]] = steps.get(fit.groups[term], 0) + abs(fit.steps[term])
        return sorted(steps, key=steps.__getitem__, reverse=True)

    def _header(self) -> list[tuple[int, float]]:
        header = Header(self._level, self._dictionary, self._frames, *self.noise.best)
        return header.described(self._grids, self._whole)


def search(values: Integers, whole: Dictionary, options: Lasso) -> Iterator[int]:
    series = Series(values, whole)
    _choose_fences(series, options)
    for which in range(whole.channels):
        yield from _shortest(series, which, options).parameters()


def _shortest(series: Series, which: int, options: Lasso) -> _Candidate:
    lone = _one_fit(series, which, options)
    framed = _framed(series, which, lone, options) if options.frames == "auto" else None
    if framed is None:
        return lone
    if framed.noise.is_clear() and framed.estimate() + _CLEAR_BITS < _CLEARLY_LESS * lone.estimate():
        return framed  # This spares a long recording two passes.
    return framed if framed.bits() + _FRAMES_CAUTION < lone.bits() else lone


def _choose_fences(series: Series, options: Lasso) -> None:
    """Any channel may predict another, so they all start with their fences up."""
    plain = list(series.levels)
    fenced = {which: level for which in range(len(plain)) if (level := series.fenced_level(which))}
    for which, level in fenced.items():
        series.place(which, level)
    for which, level in fenced.items():
        bits = _shortest(series, which, options).bits()
        series.place(which, plain[which])
        if bits < _shortest(series, which, options).bits():
            series.place(which, level)


def _one_fit(series: Series, which: int, options: Lasso) -> _Candidate:
    """If the first rows would distort it, a fit without them is tried too."""
    regressor = lone_regressor(series, which, options.is_l1)
    candidate = _Candidate(series, regressor, regressor.no_cuts(), options)
    if not (options.refits and candidate.noise.has_wild_start(series.whole.reach)):
        return candidate
    regressor = lone_regressor(series, which, options.is_l1)
    regressor.moments.skipped = series.whole.reach
    return min(candidate, _Candidate(series, regressor, regressor.no_cuts(), options), key=_Candidate.bits)


def _framed(series: Series, which: int, lone: _Candidate, options: Lasso) -> _Candidate | None:
    """Frames draw on a shorter dictionary, which is quicker to search and cheaper to point into."""
    dictionary, rows = series.whole.of(which), series.grids(which).length
    if rows < 2 * LEAST_FRAME:
        return None
    sources = list(dict.fromkeys(lone.leading_sources() + series.sources(which)[:1]))[:_FRAME_SOURCES]
    dictionary.lags = min(dictionary.lags, _FRAME_LAGS)
    dictionary.cross_lags = min(dictionary.cross_lags, _FRAME_CROSS_LAGS // max(len(sources), 1))
    cell = LEAST_FRAME if rows < 4 * _CELL else _CELL * (1 + bool(sources))
    regressor = Regressor(series, dictionary, sources, cell, options.is_l1)
    lags = [dictionary.lag(feature) for feature in regressor.features.tolist()]
    cutter = Cutter(regressor.moments, np.append(np.argsort(lags, kind="stable") + 1, 0))
    cutter.cut()
    cuts = np.flatnonzero(cutter.is_cut)
    weights = regressor.moments.weights
    if len(cuts) == 2 and lone.noise.best.is_plain and weights.max() < _EVEN_WEIGHTS * weights.min():
        return None  # It would be the lone fit again.
    return _Candidate(series, regressor, cuts, options)


_gather = compiled_unchecked(Moments.gather)


def least_squares_bits(values: Integers, whole: Dictionary) -> float:
    """Under each channel's least-squares fit, and the best sigma that is found for it."""
    if values.min() == values.max():
        return 0.0
    divisor = common_step(values)
    series = Series(values // divisor if divisor > 1 else values, whole)
    bits = whole.channels * math.log2(series.grids(0).cells)
    for which in range(whole.channels):
        regressor = lone_regressor(series, which, False)
        gram = regressor.solver.gram
        _gather(regressor.moments, 0, len(regressor.moments.weights), gram)
        norms = np.sqrt(gram.diagonal()[1:]) + 1e-9
        correlations = gram[1:, 1:] / np.outer(norms, norms) + 1e-14 * np.eye(len(norms))
        coefficients = np.linalg.solve(correlations, gram[0, 1:] / norms) / norms
        means = regressor.predictions_of(np.append(0.0, coefficients))
        means += series.levels[which].centre
        fine = series.grids(which)._replace(length=1 << 30)  # Far more sigmas than any stream has.
        bits += NoiseSearch(series.samples(which)[1:], means, fine, True).finish()
    return bits
