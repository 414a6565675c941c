"""The two-part code that sends a context tree over a block's own letters, and the family of those trees."""

from collections.abc import Iterable, Sequence

from mdlzip.kit import Channel, Family, Finding, Model, Search, Table, zeros
from mdlzip.plugins.orders import coding
from mdlzip.plugins.orders.letters import Letters
from mdlzip.plugins.orders.options import BEST, UNIFORM, WordOrNumber, depth_for, depth_option, split_bits
from mdlzip.plugins.trees.options import TreePrior
from mdlzip.plugins.trees.pruning import most_splits
from mdlzip.plugins.trees.shape import ABOVE_THE_ROOT, Leaves, child_key, most_contexts, receive_splits

_CONTEXT_BYTES = 96  # A context and its counts, in a tree and in a pruned copy, with the costs that prune it.


class ContextTree(Model):
    """Sends the block's own letters and a context tree over them, then the data under it."""

    name = "context-tree"
    depth = depth_option("the most letters of context")
    penalty = WordOrNumber(
        (BEST, UNIFORM), 1e12, "prunes at these bits for each parameter, and not for the shortest code"
    )

    def fit(self, block: bytes) -> Sequence[int]:
        from mdlzip.plugins.orders.tree_search import parameters

        return parameters(block, self.depth, self.penalty)

    def run(self, channel: Channel) -> Iterable[Finding]:
        letters = Letters.receive(channel)
        if coding.receive_is_uniform(channel, letters):
            coding.draw_uniformly(channel, letters)
            return _sent(letters, 0, None)
        alpha = coding.ALPHAS[channel.parameter(len(coding.ALPHAS))]
        prior = TreePrior(depth_for(self.depth, letters), split_bits(letters), alpha)
        splits = receive_splits(channel, letters.size, prior)
        coding.draw_in_contexts(channel, letters, _LetterLeaves(splits, letters, channel.size), alpha)
        return _sent(letters, len(splits), alpha)

    def memory(self, size: int) -> int:
        splits = max(most_splits(each.size, depth_for(self.depth, each), size) for each in _widest_letters())
        contexts = most_contexts(256, splits, size)
        decoding = size + 8 * splits + coding.memory(contexts, size)
        return max(decoding, _search_memory(self.depth, size))

    def block_size(self) -> int:
        return 4 << 20

    def natural_class(self) -> str:
        return "context-tree"


class TreeFamily(Family):
    """A context tree over the file's own letters."""

    name = "tree"
    max_depth = depth_option("the most letters of context")

    def search_bytes(self, data: bytes) -> Search:
        from mdlzip.plugins.orders.tree_search import search

        return search(data, self.max_depth)

    def memory(self, size: int) -> int:
        return _search_memory(self.max_depth, size)


class _LetterLeaves(Leaves):
    def __init__(self, split_keys: Table, letters: Letters, size: int) -> None:
        self._ranks = letters.ranks()
        super().__init__(split_keys, letters.size, zeros(size, "B"))

    def is_known(self) -> bool:
        return self.current != ABOVE_THE_ROOT

    def advance(self, byte: int) -> None:
        self._history[self._position] = self._ranks[byte]
        self._position += 1
        self.current = self.leaf_at(self._position)

    def leaf_at(self, position: int) -> int:
        context = self.numbers.number(child_key(ABOVE_THE_ROOT, 0))
        while context <= self.splits:
            if not position:
                return ABOVE_THE_ROOT
            position -= 1
            context = self.numbers.number(child_key(context, self._history[position]))
        return context


def _widest_letters() -> list[Letters]:
    """The largest alphabet of each width, since the width sets the depth."""
    return [Letters(bytes(range(1 << width))) for width in range(1, 9)]


def _search_memory(depth: str, size: int) -> int:
    # A context that is visited once has no children, so there are at most `size` of those in all.
    contexts = max(
        sum(min(letters.size**level, size // 2) for level in range(depth_for(depth, letters) + 1))
        for letters in _widest_letters()
    )
    return _CONTEXT_BYTES * max(contexts, size) + 32 * size


def _sent(letters: Letters, splits: int, alpha: float | None) -> list[Finding]:
    columns, note = ("letters", "splits", "alpha"), "mdlzip select --family tree lists the leaves."
    return [Finding("The tree that was sent", columns, [(letters.size, splits, alpha)], note)]
