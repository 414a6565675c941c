"""Distributions that never rise: p_1 >= p_2 >= ... >= p_m."""

import itertools
import math
import operator
from collections.abc import Iterable
from typing import NamedTuple

from mdlzip.theory.checks import whole
from mdlzip.theory.shtarkov import log2_shtarkov

_MOST_CELLS = 200_000


class MonotoneFit(NamedTuple):
    """Blocks of neighbouring symbols that share one probability."""

    widths: tuple[int, ...]
    counts: tuple[int, ...]

    @property
    def probabilities(self) -> list[float]:
        length = sum(self.counts)
        return [count / width / length for width, count in zip(*self, strict=True) for _ in range(width)]

    @property
    def bits(self) -> float:
        """-log2 of the probability that the fit gives to the string."""
        length, blocks = sum(self.counts), zip(*self, strict=True)
        return math.fsum(count * math.log2(width * length / count) for width, count in blocks if count)

    @property
    def code_regret(self) -> float:
        """The bits beyond `bits` of a code that sends the blocks, and then their counts by NML."""
        symbols, blocks = sum(self.widths), len(self.widths)
        edges = math.comb(symbols - 1, blocks - 1)
        return math.log2(symbols * edges) + log2_shtarkov(blocks, sum(self.counts))


def grenander(counts: Iterable[int], symbols: Iterable[int] | None = None) -> MonotoneFit:
    """The monotone distribution of greatest likelihood: it pools neighbours whose counts do not fall.

    Each count is of one symbol, or of a run of as many `symbols`, which then share one probability.
    """
    widths: list[int] = []
    totals: list[int] = []
    runs = itertools.repeat(1) if symbols is None else (whole("symbols", run, 1) for run in symbols)
    for total, width in zip(map(operator.index, counts), runs, strict=symbols is not None):
        if total < 0:
            raise ValueError(f"counts must be at least 0, not {total}")
        while totals and totals[-1] * width <= total * widths[-1]:
            width += widths.pop()
            total += totals.pop()
        widths.append(width)
        totals.append(total)
    if not any(totals):
        raise ValueError("counts must hold at least one occurrence")
    return MonotoneFit(tuple(widths), tuple(totals))


def log2_monotone_shtarkov(symbols: int, length: int) -> float:
    """The exact minimax regret of the monotone class, by a sum over all counts."""
    symbols, length = whole("symbols", symbols, 1), whole("length", length, 1)
    places = length + symbols - 1
    if symbols * places > _MOST_CELLS or symbols * math.comb(places, symbols - 1) > _MOST_CELLS:
        raise ValueError(
            f"symbols times the number of possible counts must be at most {_MOST_CELLS:,}; "
            "log2_shtarkov is an upper bound"
        )
    total = 0.0
    for bars in itertools.combinations(range(places), symbols - 1):
        counts = [stop - start - 1 for start, stop in itertools.pairwise((-1, *bars, places))]
        log_strings = math.lgamma(length + 1) - sum(math.lgamma(count + 1) for count in counts)
        total += math.exp(log_strings - grenander(counts).bits * math.log(2))
    return math.log2(total)
