"""The two-part code: parameters on a Fisher grid, then the data under them.

A byte is eight binary choices, most significant first, and each node of that tree has a parameter. Its
grid is sized by how often the node is expected, given the parameters above it. A parameter is sent when
the data first reach its node; nodes that they never reach would have grids of one point, and cost nothing.
"""

from collections.abc import Sequence

from mdlzip.kit import Channel, Table, compiled_unchecked, pick, zeros
from mdlzip.plugins.markov.contexts import ContextNumbers, MarkovCode, most_contexts
from mdlzip.plugins.markov.fisher_grid import best_index, grid_point, grid_size


class TwoPart(MarkovCode):
    """Sends the best parameters on a Fisher grid, then the data under them."""

    name = "two-part"

    def fit(self, block: bytes) -> Sequence[int]:
        trees = HalvingTrees(self.order, len(block))
        counts = zeros(2 * trees.capacity, "i")
        _count_bits(memoryview(block), trees, counts)
        parameters = zeros(trees.used + len(trees.roots), "q")
        return parameters[: _choose_parameters(trees, counts, zeros(trees.used, "d"), parameters)]

    def run(self, channel: Channel) -> None:
        trees = HalvingTrees(self.order, channel.size)
        _code(channel, trees, zeros(trees.capacity, "d"), zeros(len(trees.roots), "d"))

    def memory(self, size: int) -> int:
        contexts = most_contexts(self.order, size)
        return ContextNumbers.memory(self.order, size) + 24 * contexts + 40 * _most_nodes(self.order, size)


class HalvingTrees:
    """One binary tree for each context. Nodes are numbered from 1 as they are first reached."""

    def __init__(self, order: int, size: int) -> None:
        self.capacity = _most_nodes(order, size)
        self.used = 1
        self.contexts = ContextNumbers(order, size)
        self.roots = zeros(most_contexts(order, size), "q")
        self.children = zeros(2 * self.capacity, "q")
        self.size = size
        self.order = order

    def root(self) -> int:
        return self._reach(self.roots, self.contexts.current)

    def child(self, node: int, bit: int) -> int:
        return self._reach(self.children, 2 * node + bit)

    def _reach(self, links: Table, index: int) -> int:
        if not links[index]:
            links[index] = self.used
            self.used += 1
        return links[index]


def _most_nodes(order: int, size: int) -> int:
    return 1 + min(255 * most_contexts(order, size), 8 * size)


def _magnitude(visits: int) -> int:
    """The floor of log2. Above order 0 the decoder lacks a context's visits, so this is sent too."""
    magnitude = 0
    while visits >> (magnitude + 1):
        magnitude += 1
    return magnitude


def _typical_visits(magnitude: int) -> float:
    return 1.5 * (1 << magnitude)


@compiled_unchecked
def _code(channel: Channel, trees: HalvingTrees, ones: Table, visits: Table) -> None:
    for _ in range(channel.size):
        context, node = trees.contexts.current, trees.root()
        if not visits[context]:
            visits[context] = _receive_visits(channel, trees)
        expected, byte = visits[context], 0
        for place in range(8):
            if not ones[node]:
                points = grid_size(expected)
                ones[node] = grid_point(channel.parameter(points), points)
            bit = channel.bit(ones[node])
            expected *= pick(bit == 1, ones[node], 1.0 - ones[node])
            byte = 2 * byte + bit
            if place < 7:
                node = trees.child(node, bit)
        trees.contexts.advance(byte)


def _receive_visits(channel: Channel, trees: HalvingTrees) -> float:
    if trees.order == 0:
        return float(trees.size)
    return _typical_visits(channel.parameter(_magnitude(trees.size) + 1))


@compiled_unchecked
def _count_bits(block: Table, trees: HalvingTrees, counts: Table) -> None:
    for at in range(len(block)):
        node = trees.root()
        for shift in range(7, -1, -1):
            bit = (block[at] >> shift) & 1
            counts[2 * node + bit] += 1
            if shift:
                node = trees.child(node, bit)
        trees.contexts.advance(block[at])


@compiled_unchecked
def _choose_parameters(trees: HalvingTrees, counts: Table, expected: Table, parameters: Table) -> int:
    """Fill in the parameters in the order that `_code` asks for them, and return how many there are."""
    sent = 0
    for node in range(1, trees.used):
        zeros_seen, ones_seen = counts[2 * node], counts[2 * node + 1]
        is_root = not expected[node]  # Any other node was given its share by its parent.
        if is_root and trees.order == 0:
            expected[node] = float(trees.size)
        elif is_root:
            parameters[sent] = _magnitude(zeros_seen + ones_seen)
            expected[node] = _typical_visits(parameters[sent])
            sent += 1
        points = grid_size(expected[node])
        parameters[sent] = best_index(zeros_seen, ones_seen, points)
        one = grid_point(parameters[sent], points)
        sent += 1
        # A missing child is node 0, whose entry is never read.
        expected[trees.children[2 * node]] = expected[node] * (1.0 - one)
        expected[trees.children[2 * node + 1]] = expected[node] * one
    return sent
