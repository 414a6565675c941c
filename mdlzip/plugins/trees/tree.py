"""The two-part code that sends the MDL-pruned context tree, then the symbols with a mixture at each leaf."""

from collections.abc import Iterator, Sequence

from mdlzip.kit import Channel, Finding, Model, compiled_unchecked
from mdlzip.parts import ContextCounts, DirichletEstimator, KeyNumbers
from mdlzip.plugins.trees.findings import describe
from mdlzip.plugins.trees.options import TreeOptions, class_like
from mdlzip.plugins.trees.pruning import Pruner, most_splits
from mdlzip.plugins.trees.shape import Leaves, most_contexts, receive_splits


class Tree(TreeOptions, Model):
    """Sends the context tree that MDL selects, then the data under it."""

    name = "tree"
    universal = True

    def fit(self, block: bytes) -> Sequence[int]:
        pruner = Pruner(block, self.alphabet.size, self.alphabet.size, self.prior())
        pruner.prune_symbols()
        return [*pruner.shape[: pruner.shape_length], 1]  # The list above the root ends after its one child.

    def run(self, channel: Channel) -> Iterator[Finding]:
        prior = self.prior()
        splits = receive_splits(channel, self.alphabet.size, prior)
        leaves = Leaves(splits, self.alphabet.size, channel.history)
        _code(channel, ContextCounts(DirichletEstimator(prior.alpha), leaves, self.alphabet, channel.size))
        return describe(leaves, channel.history, self.alphabet, prior)

    def memory(self, size: int) -> int:
        splits = most_splits(self.alphabet.size, self.depth, size)
        contexts = most_contexts(self.alphabet.size, splits, size)
        coding = 8 * splits + KeyNumbers.memory(contexts) + ContextCounts.memory(contexts, size)
        describing = 24 * size
        return coding + describing + Pruner.memory(self.alphabet.size, self.depth, size)

    def block_size(self) -> int:
        return (4 << 20) if self.alphabet.per_byte == 1 else (1 << 20)

    def natural_class(self) -> str:
        return class_like("context-tree", self)


@compiled_unchecked
def _code(channel: Channel, counts: ContextCounts) -> None:
    for _ in range(channel.size):
        counts.update(channel.counted_byte(counts.predict()))
