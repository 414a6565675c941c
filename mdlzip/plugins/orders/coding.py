"""What the two codes share: after the letters, a uniform code, or a Dirichlet mixture in each context."""

from typing import Protocol

from mdlzip.kit import TREE_SIZE, Channel, Table, compiled_unchecked, table_of, tree_build, zeros
from mdlzip.parts import ContextCounts, Contexts, DirichletEstimator, KeyNumbers
from mdlzip.plugins.orders.letters import Letters

ALPHAS = tuple((1 << step) / 512 for step in range(12))
"""What may be added to each count. Text wants little, since few letters follow any one context."""


class StartedContexts(Contexts, Protocol):
    def is_known(self) -> bool:
        """False while the context would reach back before the block."""


def memory(contexts: int, size: int) -> int:
    return KeyNumbers.memory(contexts) + ContextCounts.memory(contexts, size) + (32 << 10)


def receive_is_uniform(channel: Channel, letters: Letters) -> bool:
    return letters.size == 1 or not channel.parameter(2)


def uniform_parameters(letters: Letters) -> list[int]:
    return letters.parameters() + [0] * (letters.size > 1)


def draw_uniformly(channel: Channel, letters: Letters) -> None:
    _draw_uniformly(channel, _flat_tree(letters, 1))


def draw_in_contexts(channel: Channel, letters: Letters, contexts: StartedContexts, alpha: float) -> None:
    _draw_in_contexts(channel, _LetterCounts(letters, contexts, alpha, channel.size))


class _LetterCounts(ContextCounts):
    """Gives no weight to the bytes that are not letters."""

    contexts: StartedContexts

    def __init__(self, letters: Letters, contexts: StartedContexts, alpha: float, size: int) -> None:
        estimator = DirichletEstimator(alpha)
        super().__init__(estimator, contexts, letters.numbered(), size)
        self.flat = _flat_tree(letters, estimator.unseen)

    def fill_unseen(self, tree: Table) -> None:
        for entry in range(TREE_SIZE):
            tree[entry] = self.flat[entry]


def _flat_tree(letters: Letters, weight: int) -> Table:
    tree = zeros(TREE_SIZE, "q")
    tree_build(tree, table_of((weight * (byte in letters.members) for byte in range(256)), "q"))
    return tree


@compiled_unchecked
def _draw_uniformly(channel: Channel, flat: Table) -> None:
    for _ in range(channel.size):
        channel.counted_byte(flat)


@compiled_unchecked
def _draw_in_contexts(channel: Channel, counts: _LetterCounts) -> None:
    for _ in range(channel.size):
        # An imagined past would contradict a source that forbids it, and a longer context would then win.
        if counts.contexts.is_known():
            counts.update(channel.counted_byte(counts.predict()))
        else:
            counts.contexts.advance(channel.counted_byte(counts.flat))
