"""A context tree as the two-part code sends it: one flag for each context above the full depth."""

from mdlzip.kit import Channel, DamagedError, Table, compiled_unchecked, zeros
from mdlzip.parts import KeyNumbers
from mdlzip.plugins.trees.options import TreePrior
from mdlzip.plugins.trees.pruning import most_splits

ABOVE_THE_ROOT = 0
"""The number of an imaginary context whose only child, by symbol 0, is the root."""


def child_key(parent: int, symbol: int) -> int:
    return (parent << 8 | symbol) + 1


def parent_and_symbol(key: int) -> tuple[int, int]:
    return divmod(key - 1, 256)


def receive_splits(channel: Channel, symbols: int, prior: TreePrior) -> Table:
    """The keys of the contexts that are split, which are numbered from 1 in this order."""
    keys = zeros(most_splits(symbols, prior.depth, channel.size), "q")
    parents, next_children = zeros(prior.depth + 1, "q"), zeros(prior.depth + 1, "q")
    return keys[: _receive(channel, symbols, prior.split_bits, keys, parents, next_children)]


@compiled_unchecked
def _receive(
    channel: Channel, symbols: int, split_bits: int, keys: Table, parents: Table, next_children: Table
) -> int:
    leaf_probability = 1.0 - 1.0 / (1 << min(split_bits, 62))
    depth, level, splits = len(parents) - 1, 0, 0
    while level >= 0:
        child, children = next_children[level], symbols if level else 1
        next_children[level] += 1
        if child == children or level == depth:
            channel.settle_parameter(children)
            level -= 1
        elif not channel.parameter_reaches(child + 1, leaf_probability, split_bits):
            channel.settle_parameter(child)
            if splits == len(keys):
                raise DamagedError("the context tree is larger than any that an encoder writes")
            keys[splits] = child_key(parents[level], child)
            splits += 1
            level += 1
            parents[level], next_children[level] = splits, 0
    return splits


def most_contexts(symbols: int, splits: int, size: int) -> int:
    """The imaginary context, the split ones, and the leaves that a block can visit."""
    return 2 + min(splits * symbols, splits + size)


class Leaves:
    """Follows a string, and numbers the leaf that it is in. Leaves come after the split contexts."""

    def __init__(self, split_keys: Table, symbols: int, history: Table) -> None:
        self.splits = len(split_keys)
        self.capacity = most_contexts(symbols, self.splits, len(history))
        self.numbers = KeyNumbers(self.capacity)
        self.current = 0
        self._history = history
        self._position = 0
        self._start(split_keys)

    def advance(self, symbol: int) -> None:
        self._position += 1
        self.current = self.leaf_at(self._position)

    def leaf_at(self, position: int) -> int:
        context = self.numbers.number(child_key(ABOVE_THE_ROOT, 0))
        while context <= self.splits:
            position -= 1
            context = self.numbers.number(child_key(context, self._history[position] if position >= 0 else 0))
        return context

    @compiled_unchecked
    def _start(self, split_keys: Table) -> None:
        for index in range(len(split_keys)):
            self.numbers.number(split_keys[index])
        self.current = self.leaf_at(0)
