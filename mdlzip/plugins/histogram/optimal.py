"""The likeliest histogram with each number of bins, by dynamic programming over some edges."""

import math

import numpy as np

from mdlzip.kit import compiled_unchecked
from mdlzip.plugins.histogram.edges import Edges, Floats, Integers


class Optimal:
    """It takes time in proportion to `most_bins` times the square of the edges."""

    def __init__(self, edges: Edges, most_bins: int) -> None:
        self.most_bins = min(most_bins, edges.bins)
        # Entry [edge, bins] is for the cells below that edge, in that many bins.
        least_bits = np.full((edges.bins + 1, self.most_bins + 1), np.inf)
        least_bits[0, 0] = 0.0
        self._last_starts = np.zeros(least_bits.shape, np.int64)
        _fill(edges.cells, edges.below, least_bits, self._last_starts)
        self.bits: Floats = least_bits[-1, 1:].copy()
        """The least sum of `Edges.bits` for 1, 2, ... bins."""

    def indexes(self, bins: int) -> Integers:
        """Which edges it takes, with the outer two."""
        chosen = [len(self._last_starts) - 1]
        for remaining in range(bins, 0, -1):
            chosen.append(int(self._last_starts[chosen[-1], remaining]))
        return np.array(chosen[::-1])


@compiled_unchecked
def _fill(cells: Integers, below: Integers, least_bits: Floats, last_starts: Integers) -> None:
    most_bins = least_bits.shape[1] - 1
    for stop in range(1, len(cells)):
        for start in range(stop):
            count = below[stop] - below[start]
            bits = count * math.log2((cells[stop] - cells[start]) / max(count, 1))
            before = least_bits[start, : min(start + 1, most_bins)]
            _offer_bin(before, bits, start, least_bits[stop, 1:], last_starts[stop, 1:])


def _offer_bin(before: Floats, bits: float, start: int, least_bits: Floats, last_starts: Integers) -> None:
    """Try one more bin after the best histogram of each size. This loop vectorises."""
    for bins in range(len(before)):
        if before[bins] + bits < least_bits[bins]:
            least_bits[bins] = before[bins] + bits
            last_starts[bins] = start
