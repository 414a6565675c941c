"""The edges that a histogram may have, and the quick searches among them that are not exact."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

_MANY_EDGES = 1 << 17
_POLISHING_ROUNDS = 3


class Edges(NamedTuple):
    """Rising cells, from 0 to the number of cells, and how many values lie below each."""

    cells: Integers
    below: Integers

    @classmethod
    def beside(cls, values: Integers) -> Edges:
        """Both sides of every value. Within a gap the length is concave, so no other edge is ever better."""
        ordered = np.sort(values)
        ordered -= ordered[0]
        distinct = _without_repeats(ordered)
        places = _without_repeats(np.column_stack([distinct, distinct + 1]).ravel())
        return cls(places, np.searchsorted(ordered, places))

    @property
    def bins(self) -> int:
        return len(self.cells) - 1

    def counts(self) -> list[int]:
        return np.diff(self.below).tolist()

    def take(self, indexes: Integers) -> Edges:
        return Edges(self.cells[indexes], self.below[indexes])

    def padded(self, bins: int) -> Edges:
        """With more edges, in the lowest cells that have none. Those must lie in empty bins."""
        spare = np.setdiff1d(np.arange(bins), self.cells[:bins])[: bins - self.bins]
        places = np.sort(np.concatenate([self.cells, spare]))
        return Edges(places, self.below[np.searchsorted(self.cells, places)])

    def bits(self, starts: Integers | slice | int, stops: Integers | slice | int) -> Floats:
        """h log2(w / h) for the bins between these edges, where a bin has h values in w cells."""
        counts = self.below[stops] - self.below[starts]
        return counts * np.log2((self.cells[stops] - self.cells[starts]) / np.maximum(counts, 1))

    def each_bits(self) -> Floats:
        return self.bits(slice(-1), slice(1, None))

    def fit_bits(self) -> float:
        """-log2 of the greatest likelihood, when every edge is used."""
        length = self.below[-1]
        return max(float(self.each_bits().sum() + length * np.log2(length)), 0.0)


def rank_by_merging(edges: Edges, channels: int = 1) -> tuple[Integers, Floats]:
    """The inner edges, the most useful first, and the bits that each saves beside those before it.

    Each round drops a share of the edges that save least. No two are neighbours, so their savings add up.
    The share is larger while there are many edges, or many channels to get through.
    """
    indexes = np.arange(edges.bins + 1)
    dropped, saved = [indexes[:0]], [np.zeros(0)]
    while edges.bins > 1:
        apart = edges.each_bits()
        savings = edges.bits(slice(-2), slice(2, None)) - apart[:-1] - apart[1:]
        weak = _weakest_apart(savings, edges.bins // (3 if edges.bins * channels**2 > _MANY_EDGES else 32))
        dropped.append(indexes[weak + 1])
        saved.append(savings[weak])
        kept = np.delete(np.arange(len(indexes)), weak + 1)
        indexes, edges = indexes[kept], edges.take(kept)
    return np.concatenate(dropped)[::-1], np.concatenate(saved)[::-1]


def polish(edges: Edges, chosen: Integers) -> Integers:
    """Move each inner edge in turn to the best of all the places between its neighbours."""
    moved = chosen.tolist()
    for _ in range(_POLISHING_ROUNDS):
        for at in range(1, len(moved) - 1):
            start, stop = moved[at - 1], moved[at + 1]
            between = slice(start + 1, stop)
            moved[at] = start + 1 + int(np.argmin(edges.bits(start, between) + edges.bits(between, stop)))
    return np.array(moved)


def _weakest_apart(savings: Floats, most: int) -> Integers:
    """Of the `most` + 1 least savings, every other one in each run of neighbours. The least comes first."""
    weak = np.sort(np.argpartition(savings, most)[: most + 1])
    run_starts = np.maximum.accumulate(np.where(np.diff(weak, prepend=-2) > 1, weak, 0))
    weak = weak[(weak - run_starts) % 2 == 0]
    return weak[np.argsort(savings[weak], kind="stable")]


def _without_repeats(ordered: Integers) -> Integers:
    return ordered[np.concatenate([[True], ordered[1:] > ordered[:-1]])]
