"""The one-pass codes: KT and sequential NML. Counts are never halved or capped."""

from collections.abc import Callable
from typing import ClassVar

from mdlzip.kit import (
    TREE_SIZE,
    Predictor,
    SequentialModel,
    Table,
    tree_add,
    tree_fill,
    tree_weight,
    window,
    zeros,
)
from mdlzip.plugins.markov.contexts import ContextNumbers, MarkovCode, most_contexts
from mdlzip.plugins.markov.estimators import Estimator, KTEstimator, SNMLEstimator

_VISITS_FOR_A_TREE = 32
_SCRATCH = 0


class ContextCounts:
    """A predictor that runs one estimator in every context.

    A count tree takes 2 kB, and most contexts of a high order are rare. So a context starts with only a
    list of its bytes, which is replayed into a scratch tree, and earns its own tree by being visited.
    """

    def __init__(self, estimator: Estimator, order: int, size: int) -> None:
        contexts, trees, listed = _capacities(order, size)
        self._estimator = estimator
        self._contexts = ContextNumbers(order, size)
        self._trees = zeros(trees * TREE_SIZE, "q")
        self._trees_used = 1
        self._tree_of = zeros(contexts, "i")
        self._visits = zeros(contexts, "B")
        self._latest = zeros(contexts, "i")
        # An entry is the index of the context's previous entry, or 0, above a byte.
        self._entries = zeros(listed, "q")
        self._entries_used = 1

    @staticmethod
    def memory(order: int, size: int) -> int:
        contexts, trees, listed = _capacities(order, size)
        return ContextNumbers.memory(order, size) + 9 * contexts + 8 * (trees * TREE_SIZE + listed)

    def predict(self) -> Table:
        context = self._contexts.current
        tree = self._tree(self._tree_of[context])
        if self._tree_of[context] == _SCRATCH:
            self._replay(context, tree)
        return tree

    def update(self, byte: int) -> None:
        context = self._contexts.current
        if self._tree_of[context] == _SCRATCH:
            self._list(context, byte)
        else:
            self._count(self._tree(self._tree_of[context]), byte)
        self._contexts.advance(byte)

    def _tree(self, number: int) -> Table:
        return window(self._trees, number * TREE_SIZE, TREE_SIZE)

    def _count(self, tree: Table, byte: int) -> None:
        tree_add(tree, byte, self._estimator.increment(tree_weight(tree, byte)))

    def _replay(self, context: int, tree: Table) -> None:
        tree_fill(tree, self._estimator.unseen)
        index = self._latest[context]
        while index:
            self._count(tree, self._entries[index] & 255)
            index = self._entries[index] >> 8

    def _list(self, context: int, byte: int) -> None:
        self._entries[self._entries_used] = self._latest[context] << 8 | byte
        self._latest[context] = self._entries_used
        self._entries_used += 1
        self._visits[context] += 1
        if self._visits[context] == _VISITS_FOR_A_TREE:
            self._tree_of[context] = self._trees_used
            self._replay(context, self._tree(self._trees_used))
            self._trees_used += 1


def _capacities(order: int, size: int) -> tuple[int, int, int]:
    """The most contexts, trees and list entries that a block can need."""
    contexts = most_contexts(order, size)
    return (
        contexts,
        1 + min(contexts, size // _VISITS_FOR_A_TREE),
        1 + min(contexts * _VISITS_FOR_A_TREE, size),
    )


class CountingCode(MarkovCode, SequentialModel):
    predicts = "count tree"
    native = True
    estimator: ClassVar[Callable[[], Estimator]]

    def predictor(self, size: int) -> Predictor:
        return ContextCounts(type(self).estimator(), self.order, size)

    def memory(self, size: int) -> int:
        return ContextCounts.memory(self.order, size)


class KT(CountingCode):
    """Krichevsky-Trofimov: the Bayes mixture under Jeffreys' prior."""

    name = "kt"
    estimator = KTEstimator


class SNML(CountingCode):
    """Sequential normalised maximum likelihood: minimax one step at a time."""

    name = "snml"
    estimator = SNMLEstimator
