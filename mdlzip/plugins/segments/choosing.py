"""Chooses the cuts. The model and the family both come here, so a candidate's spec gives its very cuts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from mdlzip.kit import SpecError
from mdlzip.plugins.lattice import common_step
from mdlzip.plugins.reuse import reused
from mdlzip.plugins.segments.binned import Bins, Thirds
from mdlzip.plugins.segments.codes import NO_CUTS, Code, Floats, Integers, Mean, Normal, Symbols, Uniform
from mdlzip.plugins.segments.exact import BestOfEachCount, penalised_cuts
from mdlzip.plugins.segments.merging import Merged
from mdlzip.plugins.segments.model import Request
from mdlzip.plugins.segments.stream import MOST_LEVELS, cut_bits

EXACT_UP_TO = 2500
_MEASURED_SAMPLES = EXACT_UP_TO**2  # Enough for every count of an exact search.
_FEWEST_MEASURES = 8
_MEASURES_AT_THE_MINIMUM = 12


@dataclass(frozen=True)
class Survey:
    """The best fit of each count from 1 up, under one code. Entry i of an array is for i + 1 segments."""

    code: Code
    costs: Floats
    lengths: Floats
    cuts: Callable[[int], Integers]
    shortest: Integers
    """The cuts of the shortest stream that was found. They need not be the best fit of their count."""
    length: float


class Problem:
    """Samples that are all some multiple apart are divided by it. Or a tie would pass for a quiet segment."""

    def __init__(self, values: Integers, request: Request) -> None:
        self.divisor = common_step(values)
        self._values = values // self.divisor if self.divisor > 1 else values
        self.request = request.in_units(1 / self.divisor)
        self.uniform = Uniform(self._values)
        self.is_trivial = request.cost == "uniform" or not self.uniform.fit_bits

    def choose(self) -> tuple[Code | Uniform, Integers]:
        if self.is_trivial:
            return self.uniform, NO_CUTS
        if self.request.penalty or self.request.segments:
            fits = [(code, _as_asked(code, self.request)) for code in self.codes()]
            return min(fits, key=lambda fit: fit[0].length(fit[1])) if len(fits) > 1 else fits[0]
        best = self.survey()
        return (best.code, best.shortest) if best.length < self.uniform.length else (self.uniform, NO_CUTS)

    def survey(self) -> Survey:
        """Of the cost that gives the shortest stream."""
        codes = self.codes()
        best = _survey(next(codes), self.uniform.length)
        for code in codes:
            if not _is_hopeless(code, best):
                best = min(best, _survey(code, self.uniform.length), key=lambda each: each.length)
        return best

    def codes(self) -> Iterator[Code]:
        values, request = self._values, self.request
        for code in (Mean, Normal, Bins, Thirds):
            if request.cost in ("auto", code.name):
                yield code(values, request)
        if request.cost in ("auto", "symbols"):
            levels, _ = np.unique(values, return_counts=True)  # It then sorts, which is quicker than hashing.
            if len(levels) <= MOST_LEVELS:
                yield Symbols(values, request, levels)
            elif request.cost == "symbols":
                raise SpecError(
                    f"cost=symbols takes up to {MOST_LEVELS} distinct values, not {len(levels):,}"
                )


def with_penalty(code: Code, penalty: float) -> tuple[Integers, bool]:
    """The cuts, and whether they are surely the best."""
    cuts = penalised_cuts(code.fit_tally, code.min_size, penalty * code.per_penalty)
    if cuts is not None:
        return cuts, True
    merged = _merged(code)
    return merged.cuts(
        1 + int(np.argmin(merged.costs + penalty * code.per_penalty * np.arange(code.most)))
    ), False


def _is_hopeless(code: Code, best: Survey) -> bool:
    """Bins are not worth a long search if they lose at the best cuts so far, even with free parameters."""
    is_slow = isinstance(code, Bins) and code.size > EXACT_UP_TO
    return is_slow and code.fit_bits(code.cost(best.shortest)) > best.length


def _as_asked(code: Code, request: Request) -> Integers:
    if request.penalty:
        return with_penalty(code, request.penalty)[0]
    count = min(request.segments, code.most)
    if count == 1:
        return NO_CUTS
    if code.size <= EXACT_UP_TO:
        return BestOfEachCount(code.fit_tally, code.min_size, count).cuts(count)
    return _merged(code).cuts(count)


def _merged(code: Code) -> Merged:
    edges = np.arange(code.most + 1) * code.size // code.most
    return reused(lambda: Merged(code.fit_tally, code.min_size, edges), *code.identity)


def _survey(code: Code, uniform_bits: float) -> Survey:
    return reused(lambda: _new_survey(code, uniform_bits), *code.identity)


def _new_survey(code: Code, uniform_bits: float) -> Survey:
    merged, counts = _merged(code), np.arange(1, code.most + 1)
    estimates = code.estimates(counts, merged.costs, merged.bits)
    # A cut at every sample is the uniform code again. It must not pass for a finding.
    is_telling = (counts <= max(code.size // 3, 1)) | (estimates < uniform_bits)
    likely = int(counts[is_telling][np.argmin(estimates[is_telling])])
    # Criteria need many overfitted models, but a fit with hardly any residual left would mislead them.
    most = min(4 * likely + 100, max(code.size // 4, likely + 3), code.most)
    path = BestOfEachCount(code.fit_tally, code.min_size, most) if code.size <= EXACT_UP_TO else merged
    lengths = _lengths(code, path.cuts, estimates[:most])
    count = 1 + int(np.argmin(lengths))
    cuts, length = path.cuts(count), float(lengths[count - 1])
    rival = _by_length(code, path.cuts, count, most)
    if (
        rival is not None
        and not np.array_equal(rival, cuts)
        and (rival_length := code.length(rival)) < length
    ):
        cuts, length = rival, rival_length
    return Survey(code, path.costs[:most], lengths, path.cuts, cuts, length)


def _by_length(code: Code, best_fit: Callable[[int], Integers], count: int, most: int) -> Integers | None:
    """Search again with each segment's parameters paid for, which bears on where the cuts are best put."""
    if code.length_tally is None:
        return None
    if code.size <= EXACT_UP_TO:
        exact = BestOfEachCount(code.length_tally, code.min_size, most)
        return exact.cuts(1 + int(np.argmin(_with_cut_bits(code, 1, exact.costs))))
    fewest, edges = max(count // 2, 1), code.edges(best_fit(min(2 * count + 4, most)))
    merged = Merged(code.length_tally, code.min_size, edges, fewest)
    return merged.cuts(fewest + int(np.argmin(_with_cut_bits(code, fewest, merged.costs))))


def _with_cut_bits(code: Code, fewest: int, bits: Floats) -> Floats:
    return bits + [cut_bits(fewest - 1 + extra, code.size) for extra in range(len(bits))]


def _lengths(code: Code, cuts: Callable[[int], Integers], estimates: Floats) -> Floats:
    """Some are measured, and the least is among them. Between those, the error is interpolated."""
    most = len(estimates)
    affordable = max(_MEASURED_SAMPLES // code.size, _FEWEST_MEASURES)
    some = set(range(most) if most <= affordable else np.geomspace(1, most, affordable).astype(int) - 1)
    measured = {index: code.length(cuts(index + 1)) for index in some}
    for _ in range(_MEASURES_AT_THE_MINIMUM):
        known = sorted(measured)
        errors = [measured[index] - estimates[index] for index in known]
        lengths = estimates + np.interp(np.arange(most), known, errors)
        shortest = int(np.argmin(lengths))
        if shortest in measured:
            break
        measured[shortest] = code.length(cuts(shortest + 1))
    lengths = np.maximum(lengths, np.nextafter(min(measured.values()), np.inf))  # No guess may win.
    lengths[list(measured)] = list(measured.values())
    return lengths
