"""The search for long inputs, in about size * log(size) steps. It is not exact.

It starts from many segments, and again and again removes the cut that is missed least. Each time, the two
cuts beside it move to their best places between their own neighbours.
"""

import math

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Table, compiled_unchecked, zeros
from mdlzip.plugins.segments.tallies import Tally, take

# A removal may look over this many average segments. Or one long segment that swallowed short ones in turn
# would be gone over for each of them.
_SEGMENTS_FOR_A_REMOVAL = 12
_CHANGES_FOR_A_REMOVAL = 5


class Merged:
    """A way down from the segments between `edges` to the `fewest`. Its arrays start at that count."""

    def __init__(self, tally: Tally, min_size: int, edges: NDArray[np.int64], fewest: int = 1) -> None:
        most = len(edges) - 1
        tally.reserve(most)
        history = _History(most)
        _merge(_Chain(tally, min_size, edges), history, fewest)
        tally.reserve(0)
        self.costs, self.bits = np.array(history.costs[fewest:]), np.array(history.bits[fewest:])
        self._changes, self._marks = np.array(history.changes[: history.length]), history.marks

    def cuts(self, count: int) -> NDArray[np.int64]:
        places, changes = np.unique(self._changes[self._marks[count] :], return_counts=True)
        return places[changes % 2 == 1]


class _History:
    """Lists each place where a cut came or went, until none is left. `marks` has each count's place in it."""

    def __init__(self, most: int) -> None:
        self.costs, self.bits, self.marks = zeros(most + 1, "d"), zeros(most + 1, "d"), zeros(most + 1, "q")
        self.changes = zeros(_CHANGES_FOR_A_REMOVAL * most, "q")
        self.length = 0

    def note(self, place: int) -> None:
        self.changes[self.length] = place
        self.length += 1


class _Tournament:
    """Finds the least of some numbers that change."""

    def __init__(self, count: int) -> None:
        self._leaves = 1 << count.bit_length()
        self._least: Table = np.full(2 * self._leaves, np.inf).data

    def set(self, index: int, number: float) -> None:
        node = self._leaves + index
        self._least[node] = number
        while node > 1:
            number = min(number, self._least[node ^ 1])
            node >>= 1
            self._least[node] = number

    def winner(self) -> int:
        node = 1
        while node < self._leaves:
            node = 2 * node + int(self._least[2 * node + 1] < self._least[2 * node])
        return node - self._leaves


class _Chain:
    """Segments in a linked list that stops at `end`. A cut has the number of the segment that it starts."""

    def __init__(self, tally: Tally, min_size: int, edges: NDArray[np.int64]) -> None:
        self.tally, self._min_size = tally, min_size
        self.end = len(edges) - 1
        self.starts = edges.copy().data
        self.before, self.after = np.arange(-1, self.end).data, np.arange(1, self.end + 2).data
        self.cost = self.bits = 0.0
        self.losses = _Tournament(self.end)
        self._costs, self._bits = zeros(self.end, "d"), zeros(self.end, "d")
        self._right_costs = zeros(tally.size, "d")

    def reach(self, cut: int) -> int:
        return self.starts[self.after[cut]] - self.starts[self.before[cut]]

    def move(self, cut: int) -> None:
        """To the best place between its neighbours."""
        tally, start, stop = self.tally, self.starts[self.before[cut]], self.starts[self.after[cut]]
        first, last = start + self._min_size, stop - self._min_size
        take(tally, last, stop)
        self._right_costs[last] = tally.cost()
        for at in range(last - 1, first - 1, -1):
            tally.add(at)
            self._right_costs[at] = tally.cost()
        take(tally, start, first)
        best, best_place = math.inf, first
        for at in range(first, last + 1):
            cost = tally.cost() + self._right_costs[at]
            if cost < best or (cost == best and at == self.starts[cut]):
                best, best_place = cost, at
            tally.add(at)
        self.starts[cut] = best_place

    def recount(self, segment: int) -> None:
        take(self.tally, self.starts[segment], self.starts[self.after[segment]])
        self._keep(segment)

    def weigh(self, cut: int) -> None:
        """Find what removing it would cost."""
        if 0 < cut < self.end:
            self._join(cut)
            self.losses.set(cut, self.tally.cost() - self._costs[self.before[cut]] - self._costs[cut])

    def remove(self, cut: int) -> None:
        before, after = self.before[cut], self.after[cut]
        self._join(cut)
        self.cost, self.bits = self.cost - self._costs[cut], self.bits - self._bits[cut]
        self._keep(before)
        self.after[before], self.before[after] = after, before
        self.losses.set(cut, math.inf)

    def _join(self, cut: int) -> None:
        self.tally.clear(self.starts[cut])
        self.tally.absorb(self.before[cut])
        self.tally.absorb(cut)

    def _keep(self, segment: int) -> None:
        cost, bits = self.tally.cost(), self.tally.bits()
        self.cost, self.bits = self.cost - self._costs[segment] + cost, self.bits - self._bits[segment] + bits
        self._costs[segment], self._bits[segment] = cost, bits
        self.tally.save(segment)


@compiled_unchecked
def _merge(chain: _Chain, history: _History, fewest: int) -> None:
    for segment in range(chain.end):
        if segment + 1 < chain.end:
            chain.move(segment + 1)
        chain.recount(segment)
        chain.weigh(segment)
    allowance = 0
    for count in range(chain.end, fewest - 1, -1):
        history.costs[count], history.bits[count], history.marks[count] = (
            chain.cost,
            chain.bits,
            history.length,
        )
        if count > fewest:
            allowance += _SEGMENTS_FOR_A_REMOVAL * chain.tally.size // count
            allowance = _remove_one(chain, history, allowance)
    cut = chain.after[0]
    while cut < chain.end:
        history.note(chain.starts[cut])
        cut = chain.after[cut]


def _remove_one(chain: _Chain, history: _History, allowance: int) -> int:
    """Returns what is left of the allowance of samples to go over."""
    removed = chain.losses.winner()
    history.note(chain.starts[removed])
    chain.remove(removed)
    for cut in (chain.before[removed], chain.after[removed]):
        if 0 < cut < chain.end and chain.reach(cut) <= allowance:
            allowance -= chain.reach(cut)
            _move(chain, history, cut)
    for cut in (chain.before[removed], chain.after[removed]):
        chain.weigh(cut)
    return allowance


def _move(chain: _Chain, history: _History, cut: int) -> None:
    old_place = chain.starts[cut]
    chain.move(cut)
    if chain.starts[cut] != old_place:
        history.note(old_place)
        history.note(chain.starts[cut])
        for segment in (chain.before[cut], cut):
            chain.recount(segment)
        for neighbour in (chain.before[cut], chain.after[cut]):
            chain.weigh(neighbour)
