"""Finds the context tree that describes a block in the fewest bits, its own cost included: the MAP tree.

It goes through the contexts depth first, sorting the block's positions by one more symbol of their past
at each step down. So it takes memory for the positions, and none for the contexts that it rejects.
"""

import math

from mdlzip.kit import compiled_unchecked, zeros
from mdlzip.plugins.trees.leaf_costs import TIE, Histogram, LeafCosts
from mdlzip.plugins.trees.options import TreePrior


def most_splits(symbols: int, depth: int, size: int) -> int:
    """The most contexts that a tree may split. So many would cost as much as the block itself."""
    return min(sum(symbols**level for level in range(depth)), size + depth)


class _Choice:
    """For each context on the way down, the figures of one choice: to be a leaf, or to be split."""

    def __init__(self, depth: int) -> None:
        self.bits = zeros(depth + 1, "d")
        self.best_bits = zeros(depth + 1, "d")
        self.mixture_bits = zeros(depth + 1, "d")


class Pruner:
    """Prunes the tree for a block's symbols, which gives three totals:

    `bits`, the tree's cost and the symbols' under it;
    `best_bits`, the symbols' length with the best distribution at each of its leaves;
    `mixture_bits`, their length under the mixture of all trees, which is right only if it `weighs`.
    """

    def __init__(
        self, block: bytes, symbols: int, outcomes: int, prior: TreePrior, weighs: bool = False
    ) -> None:
        self.bits = self.best_bits = self.mixture_bits = 0.0
        self.positions = zeros(len(block), "I")
        self.shape = zeros(2 * most_splits(symbols, prior.depth, len(block)) + 1, "H")
        """Depth first: each split context's children that are split too, then the alphabet's size."""
        self.shape_length = 0
        self._split_bits = float(prior.split_bits)
        self._leaf_bits = -math.log1p(-(2.0**-prior.split_bits)) / math.log(2)
        self._padded = zeros(prior.depth + len(block), "B")
        self._padded[prior.depth :] = block
        self._symbols, self._depth, self._weighs = symbols, prior.depth, weighs
        self._sorted = zeros(len(block), "I")
        self._histogram = Histogram()
        self._costs = LeafCosts(outcomes, prior.alpha)
        self._as_leaf, self._as_split = _Choice(prior.depth), _Choice(prior.depth)
        self._next, self._stop, self._shape_start = (zeros(prior.depth + 1, "q") for _ in range(3))
        self._is_splittable = zeros(prior.depth + 1, "B")

    @staticmethod
    def memory(symbols: int, depth: int, size: int) -> int:
        return 9 * size + 4 * most_splits(symbols, depth, size) + 80 * depth + 8192

    @compiled_unchecked
    def prune_symbols(self) -> None:
        """One tree for all the block's symbols."""
        for at in range(len(self.positions)):
            self.positions[at] = at
        self._prune(0, len(self.positions))

    def _prune(self, start: int, stop: int) -> None:
        self.shape_length = level = 0
        self._open(0, 0, start, stop)
        while level >= 0:
            if self._is_splittable[level] and self._next[level] < self._stop[level]:
                self._open_next_child(level)
                level += 1
            else:
                self._close(level)
                level -= 1

    def _past(self, index: int, level: int) -> int:
        """The symbol that sorts a position among the children of a context at this level."""
        return self._padded[self.positions[index] + self._depth - 1 - level]

    def _open_next_child(self, level: int) -> None:
        start = stop = self._next[level]
        symbol = self._past(start, level)
        while stop < self._stop[level] and self._past(stop, level) == symbol:
            stop += 1
        self._next[level] = stop
        self._open(level + 1, symbol, start, stop)

    def _open(self, level: int, symbol: int, start: int, stop: int) -> None:
        histogram, visits = self._histogram, stop - start
        histogram.clear()
        for index in range(start, stop):
            histogram.add(self._padded[self.positions[index] + self._depth])
        coded_bits = self._costs.coded_bits(histogram, visits)
        self._as_leaf.bits[level] = coded_bits + self._flag_bits(level, self._leaf_bits)
        self._as_leaf.best_bits[level] = self._costs.best_bits(histogram, visits)
        self._as_leaf.mixture_bits[level] = coded_bits
        self._shape_start[level] = self.shape_length
        # Splitting one repeated symbol never pays, though it changes the mixture unless there is only one.
        is_mixed = visits > 1 if self._weighs else histogram.distinct > 1
        has_room = self.shape_length + level + 2 < len(self.shape)
        self._is_splittable[level] = level < self._depth and is_mixed and has_room
        if self._is_splittable[level]:
            self._append(symbol)
            self._next[level], self._stop[level] = start, stop
            unvisited = self._symbols - self._sort(level, start, stop)
            unvisited_bits = unvisited * self._flag_bits(level + 1, self._leaf_bits)
            self._as_split.bits[level] = self._flag_bits(level, self._split_bits) + unvisited_bits
            self._as_split.best_bits[level] = 0.0
            self._as_split.mixture_bits[level] = self._split_bits

    def _flag_bits(self, level: int, prior_bits: float) -> float:
        """What it costs to say whether a context is split."""
        return 0.0 if level == self._depth else prior_bits

    def _sort(self, level: int, start: int, stop: int) -> int:
        """Gather the positions of each child, and return how many children there are."""
        histogram = self._histogram
        histogram.clear()
        for index in range(start, stop):
            histogram.add(self._past(index, level))
        if histogram.distinct > 1:
            ends, end = histogram.counts, start
            for index in range(histogram.distinct):
                end += ends[histogram.seen[index]]
                ends[histogram.seen[index]] = end
            for index in range(stop - 1, start - 1, -1):
                symbol = self._past(index, level)
                ends[symbol] -= 1
                self._sorted[ends[symbol]] = self.positions[index]
            for index in range(start, stop):
                self.positions[index] = self._sorted[index]
        return histogram.distinct

    def _close(self, level: int) -> None:
        leaf, split = self._as_leaf, self._as_split
        bits, best_bits, mixture_bits = leaf.bits[level], leaf.best_bits[level], leaf.mixture_bits[level]
        if self._is_splittable[level]:
            mixture_bits = _either(mixture_bits + self._leaf_bits, split.mixture_bits[level])
        if self._is_splittable[level] and split.bits[level] < bits - TIE:
            bits, best_bits = split.bits[level], split.best_bits[level]
            self._append(self._symbols)
        else:
            self.shape_length = self._shape_start[level]
        if level:
            split.bits[level - 1] += bits
            split.best_bits[level - 1] += best_bits
            split.mixture_bits[level - 1] += mixture_bits
        else:
            self.bits += bits
            self.best_bits += best_bits
            self.mixture_bits += mixture_bits

    def _append(self, symbol: int) -> None:
        self.shape[self.shape_length] = symbol
        self.shape_length += 1


def _either(bits: float, other_bits: float) -> float:
    """The length whose probability is the sum of these two's."""
    return min(bits, other_bits) - math.log2(1.0 + 2.0 ** -abs(bits - other_bits))
