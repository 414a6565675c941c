"""The two-part code: parameters on a Fisher grid, then the data under them.

The alphabet is halved again and again, and each node of that tree has a parameter. Its grid is sized by
how often the node is expected, given the parameters above it. A node whose grid would have one point costs
nothing, and is uniform over its symbols. A context's parameters are sent when the data first reach it.
"""

from collections.abc import Sequence

from mdlzip.kit import (
    TREE_SIZE,
    Alphabet,
    Channel,
    DamagedError,
    Table,
    compiled,
    compiled_unchecked,
    tree_build,
    tree_start,
    tree_total,
    tree_weight,
    window,
    zeros,
)
from mdlzip.parts import ContextCounts, ContextNumbers, PlainCounts
from mdlzip.parts.counts import VISITS_FOR_A_TREE, most_trees
from mdlzip.plugins.markov.base import MarkovCode
from mdlzip.plugins.markov.fisher_grid import best_index, grid_point, grid_size

_WHOLE = float(1 << 49)  # The weight of probability 1, which leaves a count tree room for rounding up.
_SCRATCH = 0


class TwoPart(MarkovCode):
    """Sends the best parameters on a Fisher grid, then the data under them."""

    name = "two-part"

    def fit(self, block: bytes) -> Sequence[int]:
        contexts = self.contexts(len(block))
        counts = ContextCounts(PlainCounts(), contexts, self.alphabet, len(block))
        parameters = zeros(_most_leaves(contexts.capacity, self.alphabet, len(block)), "q")
        sent = _choose_parameters(memoryview(block), counts, Halving(self.alphabet), self.order, parameters)
        return parameters[:sent]

    def run(self, channel: Channel) -> None:
        contexts = self.contexts(channel.size)
        _code(channel, contexts, Distributions(self.order, contexts.capacity, self.alphabet, channel.size))

    def memory(self, size: int) -> int:
        # The distributions take no more than the counts did, but for their leaves.
        contexts = self.most_contexts(size)
        leaves = 8 * _most_leaves(contexts, self.alphabet, size)
        return super().memory(size) + ContextCounts.memory(contexts, size) + leaves + 4096


class Halving:
    """Walks the halving tree, depth first. The node at hand has the symbols from `low` up to `high`."""

    def __init__(self, alphabet: Alphabet) -> None:
        self.low = self.high = 0
        self.probability = 1.0
        self._symbols = alphabet.size
        self._visits = 0.0
        # The upper halves that are yet to be walked.
        self._waiting = 0
        self._highs = zeros(alphabet.width, "q")
        self._probabilities = zeros(alphabet.width, "d")

    def start(self, visits: float) -> None:
        self.low, self.high, self.probability, self._visits = 0, self._symbols, 1.0, visits

    def is_done(self) -> bool:
        return self.low == self._symbols

    def middle(self) -> int:
        return (self.low + self.high) // 2

    def points(self) -> int:
        """The size of this node's grid, which is 1 for a leaf."""
        return grid_size(self._visits * self.probability) if self.high - self.low > 1 else 1

    def split(self, upper: float) -> None:
        """Give the upper half this probability, and go to the lower."""
        self._highs[self._waiting] = self.high
        self._probabilities[self._waiting] = self.probability * upper
        self._waiting += 1
        self.high = self.middle()
        self.probability *= 1.0 - upper

    def leave_leaf(self) -> None:
        self.low = self.high
        if self._waiting:
            self._waiting -= 1
            self.high, self.probability = self._highs[self._waiting], self._probabilities[self._waiting]


class Distributions:
    """What each context was sent. A busy one keeps a count tree, and a rare one only its leaves."""

    def __init__(self, order: int, contexts: int, alphabet: Alphabet, size: int) -> None:
        self.received = 0
        self._order = order
        self._symbols = alphabet.size
        self._unclaimed_visits = size
        self._halving = Halving(alphabet)
        self._weights = zeros(256, "q")
        self._trees = zeros(most_trees(contexts, size) * TREE_SIZE, "q")
        self._trees_used = 1
        # Where a context's tree starts, or if negative, the complement of where its leaves do.
        self._place = zeros(contexts, "q")
        # A leaf is the weight of each of its symbols, above its last symbol.
        self._leaves = zeros(_most_leaves(contexts, alphabet, size), "q")
        self._leaves_used = 0

    def tree_in(self, context: int) -> Table:
        place = self._place[context]
        if place < 0:
            self._expand(~place, _SCRATCH)
        return window(self._trees, max(place, _SCRATCH), TREE_SIZE)

    def receive(self, channel: Channel) -> None:
        """Take the parameters of the next new context."""
        visits, first_leaf = self._receive_visits(channel), self._leaves_used
        halving = self._halving
        halving.start(visits)
        while not halving.is_done():
            points = halving.points()
            if points > 1:
                halving.split(grid_point(channel.parameter(points), points))
            else:
                weight = 1 + int(halving.probability / (halving.high - halving.low) * _WHOLE)
                self._leaves[self._leaves_used] = weight << 8 | (halving.high - 1)
                self._leaves_used += 1
                halving.leave_leaf()
        self._place[self.received] = ~first_leaf
        if visits >= VISITS_FOR_A_TREE:
            self._place[self.received] = self._trees_used * TREE_SIZE
            self._expand(first_leaf, self._place[self.received])
            self._trees_used += 1
        self.received += 1

    def _receive_visits(self, channel: Channel) -> float:
        if self._order == 0:
            return float(channel.size)
        magnitude = channel.parameter(_magnitude(channel.size) + 1)
        # This is what keeps a false stream within the tables.
        self._unclaimed_visits -= 1 << magnitude
        if self._unclaimed_visits < 0:
            raise DamagedError("the contexts claim more visits than the block has symbols")
        return _typical_visits(magnitude)

    def _expand(self, leaf: int, place: int) -> None:
        low = 0
        while low < self._symbols:
            weight, high = self._leaves[leaf] >> 8, (self._leaves[leaf] & 255) + 1
            for symbol in range(low, high):
                self._weights[symbol] = weight
            low, leaf = high, leaf + 1
        tree_build(window(self._trees, place, TREE_SIZE), self._weights)


def _most_leaves(contexts: int, alphabet: Alphabet, size: int) -> int:
    """Only a node expected over 0.4 times splits, and a level's nodes are expected 1.5 times a visit."""
    return min(alphabet.size * contexts, contexts + 4 * alphabet.width * size)


def _magnitude(visits: int) -> int:
    """The floor of log2. Above order 0 the decoder lacks a context's visits, so this is sent too."""
    magnitude = 0
    while visits >> (magnitude + 1):
        magnitude += 1
    return magnitude


def _typical_visits(magnitude: int) -> float:
    return 1.5 * (1 << magnitude)


@compiled
def _code(channel: Channel, contexts: ContextNumbers, distributions: Distributions) -> None:
    for _ in range(channel.size):
        if contexts.current == distributions.received:
            distributions.receive(channel)
        contexts.advance(channel.counted_byte(distributions.tree_in(contexts.current)))


@compiled_unchecked
def _choose_parameters(
    block: Table, counts: ContextCounts, halving: Halving, order: int, parameters: Table
) -> int:
    """Fill in the parameters in the order that `_code` asks for them, and return how many there are."""
    for at in range(len(block)):
        counts.update(block[at])
    sent = 0
    for context in range(counts.contexts.capacity):
        tree = counts.tree_in(context)
        visits = float(tree_total(tree))
        if not visits:  # Contexts are numbered as they occur, so there are no more.
            break
        if order:
            parameters[sent] = _magnitude(tree_total(tree))
            visits = _typical_visits(parameters[sent])
            sent += 1
        halving.start(visits)
        sent = _choose_points(tree, halving, parameters, sent)
    return sent


def _choose_points(counts: Table, halving: Halving, parameters: Table, sent: int) -> int:
    while not halving.is_done():
        points = halving.points()
        if points > 1:
            middle, last = tree_start(counts, halving.middle()), halving.high - 1
            lower = middle - tree_start(counts, halving.low)
            upper = tree_start(counts, last) + tree_weight(counts, last) - middle
            parameters[sent] = best_index(lower, upper, points)
            halving.split(grid_point(parameters[sent], points))
            sent += 1
        else:
            halving.leave_leaf()
    return sent
