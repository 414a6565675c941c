"""Counts in every context, as count trees."""

from mdlzip.kit import TREE_SIZE, Alphabet, Table, tree_add, tree_fill, tree_weight, window, zeros
from mdlzip.parts.contexts import Contexts
from mdlzip.parts.estimators import Estimator

VISITS_FOR_A_TREE = 32
_SCRATCH = 0


class ContextCounts:
    """A predictor that runs one estimator in every context.

    A count tree takes 2 kB, and most contexts of a high order are rare. So a context starts with only a
    list of its bytes, which is replayed into a scratch tree, and earns its own tree by being visited.
    """

    def __init__(self, estimator: Estimator, contexts: Contexts, alphabet: Alphabet, size: int) -> None:
        self._estimator = estimator
        self._symbols = alphabet.size
        self.contexts = contexts
        self._trees = zeros(most_trees(contexts.capacity, size) * TREE_SIZE, "q")
        self._trees_used = 1
        self._tree_of = zeros(contexts.capacity, "i")
        # A context's list is its length and then its bytes, together so that it takes one cache miss.
        self._lists = zeros(contexts.capacity * VISITS_FOR_A_TREE, "B")

    @staticmethod
    def memory(contexts: int, size: int) -> int:
        return (4 + VISITS_FOR_A_TREE) * contexts + 8 * TREE_SIZE * most_trees(contexts, size)

    def predict(self) -> Table:
        return self.tree_in(self.contexts.current)

    def tree_in(self, context: int) -> Table:
        """The weights in the context with this number, valid until the next call."""
        tree = self._tree(self._tree_of[context])
        if self._tree_of[context] == _SCRATCH:
            self._replay(context, tree)
        return tree

    def update(self, byte: int) -> None:
        context = self.contexts.current
        if self._tree_of[context] == _SCRATCH:
            self._list(context, byte)
        else:
            self._count(self._tree(self._tree_of[context]), byte)
        self.contexts.advance(byte)

    def fill_unseen(self, tree: Table) -> None:
        """The weights of a context that has no counts yet. A subclass may start from others."""
        tree_fill(tree, self._estimator.unseen, self._symbols)

    def _tree(self, number: int) -> Table:
        return window(self._trees, number * TREE_SIZE, TREE_SIZE)

    def _count(self, tree: Table, byte: int) -> None:
        tree_add(tree, byte, self._estimator.increment(tree_weight(tree, byte)))

    def _replay(self, context: int, tree: Table) -> None:
        self.fill_unseen(tree)
        listed = self._list_of(context)
        for entry in range(1, listed[0] + 1):
            self._count(tree, listed[entry])

    def _list_of(self, context: int) -> Table:
        return window(self._lists, context * VISITS_FOR_A_TREE, VISITS_FOR_A_TREE)

    def _list(self, context: int, byte: int) -> None:
        listed = self._list_of(context)
        if listed[0] + 1 < VISITS_FOR_A_TREE:
            listed[0] += 1
            listed[listed[0]] = byte
            return
        tree = self._tree(self._trees_used)
        self._replay(context, tree)
        self._count(tree, byte)
        self._tree_of[context] = self._trees_used
        self._trees_used += 1


def most_trees(contexts: int, size: int) -> int:
    """How many count trees a block can need, with the scratch tree."""
    return 1 + min(contexts, size // VISITS_FOR_A_TREE)
