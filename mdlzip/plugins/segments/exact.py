"""The exact searches, by dynamic programming."""

import math

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Table, compiled_unchecked, pick, window
from mdlzip.plugins.segments.tallies import Tally

_STEPS_AT_FIRST = 2 * 10**8  # Enough for any 20,000 samples.
_STEPS_FOR_A_SAMPLE = 1000


class BestOfEachCount:
    """`costs[count - 1]` is the least cost of that many segments. It takes size**2 * most / 2 steps."""

    def __init__(self, tally: Tally, min_size: int, most: int) -> None:
        costs = np.full((tally.size + 1, most + 1), np.inf)
        costs[0, 0] = 0.0
        self._starts = np.zeros(costs.shape, np.int32)
        _fill(tally, min_size, most + 1, costs.ravel().data, self._starts.ravel().data)
        self.costs = costs[-1, 1:].copy()

    def cuts(self, count: int) -> NDArray[np.int64]:
        edges = [len(self._starts) - 1]
        for segments in range(count, 1, -1):
            edges.append(int(self._starts[edges[-1], segments]))
        return np.array(edges[:0:-1], np.int64)


@compiled_unchecked
def _fill(tally: Tally, min_size: int, width: int, costs: Table, starts: Table) -> None:
    """Row `stop` is for the samples before it: for each count, its cost and where its last segment starts."""
    for stop in range(min_size, tally.size + 1):
        tally.clear(stop - 1)
        best, best_starts = (
            window(costs, stop * width + 1, width - 1),
            window(starts, stop * width + 1, width - 1),
        )
        for start in range(stop - 1, -1, -1):
            tally.add(start)
            if stop - start >= min_size:
                before = window(costs, start * width, min(start // min_size + 1, width - 1))
                _improve(best, best_starts, before, start, tally.cost())


def _improve(best: Table, best_starts: Table, before: Table, start: int, cost: float) -> None:
    for count in range(len(before)):
        offer, old = before[count] + cost, best[count]
        best[count] = pick(offer < old, offer, old)  # Without a branch, the loop runs on vectors.
        best_starts[count] = pick(offer < old, start, best_starts[count])


def penalised_cuts(tally: Tally, min_size: int, penalty: float) -> NDArray[np.int64] | None:
    """The cuts with the least cost + penalty * their number, by the PELT of Killick, Fearnhead and Eckley.

    It is quadratic between cuts, so it gives None where they are too rare.
    """
    costs, starts = np.zeros(tally.size + 1), np.zeros(tally.size + 1, np.int64)
    ends = np.full(tally.size + 1, tally.size + 1)
    ends[1:min_size] = 0
    if not _prune_and_fill(
        tally, min_size, penalty, costs.data, starts.data, ends.data, np.empty(tally.size).data
    ):
        return None
    edges = [tally.size]
    while starts[edges[-1]]:
        edges.append(starts[edges[-1]])
    return np.array(edges[:0:-1], np.int64)


@compiled_unchecked
def _prune_and_fill(
    tally: Tally, min_size: int, penalty: float, costs: Table, starts: Table, ends: Table, offers: Table
) -> bool:
    """A last segment from `start` is worth trying only if it stops before `ends[start]`."""
    oldest, steps_left = 0, _STEPS_AT_FIRST
    for stop in range(min_size, tally.size + 1):
        while ends[oldest] <= stop:
            oldest += 1
        steps_left += _STEPS_FOR_A_SAMPLE - (stop - oldest)
        if steps_left < 0:
            return False
        best = math.inf
        tally.clear(stop - 1)
        for start in range(stop - 1, oldest - 1, -1):
            tally.add(start)
            if stop < ends[start] and stop - start >= min_size:
                offers[start] = costs[start] + tally.cost()
                if offers[start] <= best:
                    best, starts[stop] = offers[start], start
        costs[stop] = best + penalty
        for start in range(oldest, stop - min_size + 1):
            if offers[start] > costs[stop]:  # A cut at `stop` does better, once a segment fits after it.
                ends[start] = min(ends[start], stop + min_size)
    return True
