"""Chooses the noise for a channel's predictions, by what the stream would pay."""

import bisect
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mdlzip.kit import compiled_unchecked
from mdlzip.plugins.lags.products import Floats, Integers
from mdlzip.plugins.lags.regression import Grids
from mdlzip.plugins.lasso.noise import DEVIATION, MEMORIES, NORMAL, Noise, Setting

_STRETCH, _STRETCHES = 1024, 16
_USUAL_SHAPE, _USUAL_MEMORY = 1, 64
_WILD = 4.0
_CAUTION = 6.0  # The bits that anything but normal noise of one sigma must save.


class Choice(NamedTuple):
    shape: int
    memory: int
    sigma_place: int

    @property
    def is_plain(self) -> bool:
        return self.shape == NORMAL and not self.memory


def sample_bits(values: Integers, means: Floats, grids: Grids, choices: Sequence[Choice]) -> Floats:
    settings = [Setting(shape, memory, grids.sigma(place)) for shape, memory, place in choices]
    bits = np.zeros(len(choices))
    _measure(Noise(grids.low, grids.high, settings), values, means, bits)
    return bits


@compiled_unchecked
def _measure(noise: Noise, values: Integers, means: Floats, bits: Floats) -> None:
    for which in range(len(bits)):
        total = 0.0
        for at in range(len(values)):
            total += noise.measure(which, float(means[at]), int(values[at]))
        bits[which] = total


def sigma_place(sigma: float, grids: Grids) -> int:
    above = bisect.bisect(range(grids.sigmas - 1), sigma, key=grids.sigma)
    return min(max(above - 1, 0), above, key=lambda place: abs(grids.sigma(place) - sigma))


class NoiseSearch:
    """It compares choices on some stretches of a long channel, and `finish` then measures the best on all."""

    def __init__(self, values: Integers, means: Floats, grids: Grids, is_normal: bool) -> None:
        self._values, self._means, self._grids = values, means, grids
        self._rows = _some_rows(len(values))
        self._sizes = means.clip(grids.low, grids.high)
        self._sizes -= values
        np.abs(self._sizes, out=self._sizes)
        self._tried: dict[Choice, float] = {}
        self._usual = self._usual_choices(is_normal)
        self.best = self._usual[0]
        self._try(self._usual)
        if self.best not in self._usual[:2]:
            self._refine(is_normal)
        self.estimate = self._tried[self.best] * len(values) / len(values[self._rows])

    def finish(self) -> float:
        """The bits of all the samples. The rows that were left out may change the choice."""
        if not isinstance(self._rows, slice):
            finalists = [self.best] if self.is_clear() else [self.best, *self._usual[:2], self._usual[-1]]
            self._rows, self._tried = slice(None), {}
            self._try(finalists)
        return self._tried[self.best]

    def is_clear(self) -> bool:
        """Whether the scale had clearly better follow the residuals. It then suits any rows."""
        fixed = (bits for choice, bits in self._tried.items() if not choice.memory)
        return self.best.memory > 0 and min(fixed, default=math.inf) > 1.005 * self._tried[self.best]

    def has_wild_start(self, rows: int) -> bool:
        """Whether the first residuals, which come from a made-up past, far outweigh the others."""
        first, others = self._sizes[:rows], self._sizes[rows:]
        return len(others) >= rows and _mean_square(first) > _WILD * (_mean_square(others) + 0.1)

    def _usual_choices(self, is_normal: bool) -> list[Choice]:
        variance, some = _mean_square(self._sizes), self._sizes[self._rows]
        # Rounding to integers adds 1/12 to the variance, unless there is next to no noise.
        sigmas = [math.sqrt(variance), math.sqrt(max(variance - 1 / 12, 0.0))]
        typical = float(np.minimum(some, 3 * some.mean()).mean())
        sigmas += [0.2] * (variance < 0.25) + [1.48 * float(np.median(some))] * (typical < 0.7 * sigmas[0])
        # The ends of the range take the tails, which can make a wider curve the better.
        sigmas += [1.15 * sigmas[0]] * (self._grids.cells < 8 * sigmas[0])
        choices = [Choice(NORMAL, 0, sigma_place(sigma, self._grids)) for sigma in sigmas]
        if not is_normal:
            start = DEVIATION * float(self._sizes[:16].mean())
            choices.append(Choice(_USUAL_SHAPE, 0, sigma_place(DEVIATION * typical, self._grids)))
            choices.append(Choice(_USUAL_SHAPE, _USUAL_MEMORY, sigma_place(start, self._grids)))
        return choices

    def _refine(self, is_normal: bool) -> None:
        if self.best.memory:
            self._try([self.best._replace(memory=memory) for memory in MEMORIES[1:]])
        if not is_normal:
            self._try([self.best._replace(shape=shape) for shape in range(NORMAL + 1)])
        for ratio in () if self.best.memory else (1.5, 1.2, 1.08, 1.03):
            sigma = self._grids.sigma(self.best.sigma_place)
            places = (sigma_place(near, self._grids) for near in (sigma * ratio, sigma / ratio))
            self._try([self.best._replace(sigma_place=place) for place in places])

    def _try(self, choices: list[Choice]) -> None:
        if new := [choice for choice in dict.fromkeys(choices) if choice not in self._tried]:
            bits = sample_bits(self._values[self._rows], self._means[self._rows], self._grids, new)
            self._tried.update(zip(new, bits.tolist(), strict=True))
        self.best = min(
            self._tried, key=lambda choice: self._tried[choice] + _CAUTION * (not choice.is_plain)
        )


def _mean_square(sizes: Floats) -> float:
    return float(np.einsum("i,i", sizes, sizes)) / len(sizes)


def _some_rows(rows: int) -> Integers | slice:
    if rows <= _STRETCH * _STRETCHES:
        return slice(None)
    firsts = np.linspace(0, rows - _STRETCH, _STRETCHES).astype(np.int64)
    return (firsts[:, None] + np.arange(_STRETCH)).ravel()
