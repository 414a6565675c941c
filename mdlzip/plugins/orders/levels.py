"""Counts what follows every context of a block, for all orders, in one radix sort of its positions."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Table, compiled_unchecked, zeros
from mdlzip.plugins.orders.letters import Letters
from mdlzip.plugins.trees.leaf_costs import Histogram


class Level(NamedTuple):
    """Contexts of one length, by parent and then by byte. A position too early to have one is left out."""

    parents: NDArray[Any]
    """Each one's place in the level before."""
    oldest: NDArray[Any]
    """The byte that each adds to its parent."""
    visits: NDArray[Any]
    distinct: NDArray[Any]
    """How many different bytes follow each."""
    counts: NDArray[Any]
    """How often those do, one context after another."""


def levels(block: bytes, letters: Letters, depth: int, only_mixed: bool) -> Iterator[Level]:
    """A context visited once gets no children. With `only_mixed`, nor does one with a single follower."""
    sorter, contexts = _Sorter(block), _Contexts(1, letters.size)
    sorter.start(contexts)
    for length in range(depth + 1):
        if length:
            parents, most = contexts, contexts.count * letters.size
            contexts = _Contexts(min(most, len(block)), min(most * letters.size, len(block)))
            sorter.deepen(parents, parents.distinct if only_mixed else parents.visits, length, contexts)
            sorter.entries, sorter.sorted = sorter.sorted, sorter.entries
        tables = contexts.parents, contexts.oldest, contexts.visits, contexts.distinct
        counts = np.asarray(contexts.counts)[: contexts.cells]
        yield Level._make([*(np.asarray(table)[: contexts.count] for table in tables), counts])


class _Contexts:
    """A level as it is filled."""

    def __init__(self, most: int, most_cells: int) -> None:
        self.count = self.cells = 0
        self.parents, self.starts, self.visits = (zeros(most, "i") for _ in range(3))
        self.oldest, self.distinct = zeros(most, "B"), zeros(most, "H")
        self.counts = zeros(most_cells, "i")


class _Sorter:
    """An entry is a position above its own byte. Those of one context lie together, in order."""

    def __init__(self, block: bytes) -> None:
        self.entries, self.sorted = zeros(len(block), "q"), zeros(len(block), "q")
        self._block = memoryview(block)
        self._pasts = zeros(len(block), "B")
        self._children = Histogram()
        self._tally, self._followers = zeros(256, "i"), zeros(257, "B")

    @compiled_unchecked
    def start(self, root: _Contexts) -> None:
        for at in range(len(self._block)):
            self.entries[at] = at << 8 | self._block[at]
        self._add(root, 0, 0, self.entries, 0, len(self._block))

    @compiled_unchecked
    def deepen(self, parents: _Contexts, variety: Table, length: int, children: _Contexts) -> None:
        """Sort into `sorted` by one more byte of the past, within each parent whose variety is above 1."""
        for parent in range(parents.count):
            if variety[parent] > 1:
                start = parents.starts[parent]
                stop = start + parents.visits[parent]
                start += self.entries[start] >> 8 < length
                self._sort(start, stop, length)
                for index in range(self._children.distinct):
                    byte = self._children.seen[index]
                    self._add(children, parent, byte, self.sorted, start, self._children.counts[byte])
                    start = self._children.counts[byte]

    def _sort(self, start: int, stop: int, length: int) -> None:
        """Leaves the end of each child's entries in place of its count."""
        children, places = self._children, self._children.counts
        for index in range(start, stop):  # A loop of its own, so that the cache's misses overlap.
            self._pasts[index] = self._block[(self.entries[index] >> 8) - length]
        children.clear()
        for index in range(start, stop):
            children.add(self._pasts[index])
        place = start
        for index in range(children.distinct):
            byte = children.seen[index]
            places[byte], place = place, place + places[byte]
        for index in range(start, stop):
            self.sorted[places[self._pasts[index]]] = self.entries[index]
            places[self._pasts[index]] += 1

    def _add(self, level: _Contexts, parent: int, byte: int, entries: Table, start: int, stop: int) -> None:
        distinct = 0
        for index in range(start, stop):
            follower = self._followers[distinct] = entries[index] & 255
            distinct += self._tally[follower] == 0
            self._tally[follower] += 1
        for index in range(distinct):
            level.counts[level.cells + index] = self._tally[self._followers[index]]
            self._tally[self._followers[index]] = 0
        at = level.count
        level.parents[at], level.oldest[at], level.distinct[at] = parent, byte, distinct
        level.starts[at], level.visits[at] = start, stop - start
        level.count += 1
        level.cells += distinct
