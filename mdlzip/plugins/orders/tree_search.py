"""The tree with the shortest `context-tree` code, and the best-fitting trees along a sweep of penalties."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Candidate, Search
from mdlzip.plugins.orders.coding import ALPHAS, uniform_parameters
from mdlzip.plugins.orders.costs import costs, log2_rising, shortest, uniform_candidate
from mdlzip.plugins.orders.counted_tree import CountedTree, sums_by_context
from mdlzip.plugins.orders.letters import Letters
from mdlzip.plugins.orders.options import AUTO, BEST, UNIFORM, depth_for, split_bits
from mdlzip.plugins.reuse import reused
from mdlzip.plugins.trees.pruning import most_splits

_STEPS_AN_OCTAVE = 32
_QUICK_TO_PRUNE, _STRIDE_IF_SLOW = 50_000, 8
_NEW_ENOUGH = 0.95


def search(block: bytes, max_depth: str) -> Search:
    letters = Letters.of(block)
    uniform = _uniform(letters, len(block), max_depth)
    if letters.size == 1 or not block:
        return Search([uniform])
    trees = _trees(block, letters, max_depth)
    candidates = [uniform, trees.candidate(BEST, trees.shortest_coded)]
    if shortest(candidates) == 0:  # Its spec would then give the uniform code.
        candidates.pop()
    depth = candidates[-1].details["order"]
    # A tree that comes twice keeps its first spec.
    distinct = {_figures(each): each for each in reversed([*candidates, *trees.swept()])}
    exact = "MDL has" if trees.is_cramped else "MDL, AIC and BIC have"
    inexact = (
        f"{exact} the best of all trees to depth {trees.depth}, but the rest only of a sweep of penalties"
    )
    at_limit = "; MDL's reaches that depth, so a greater max_depth may do better" * (depth == trees.depth)
    return Search(sorted(distinct.values(), key=_figures), inexact + at_limit)


def parameters(block: bytes, depth: str, penalty: str) -> list[int]:
    letters = Letters.of(block)
    if penalty == UNIFORM or letters.size == 1:
        return uniform_parameters(letters)
    trees = _trees(block, letters, depth)
    tree = trees.chosen_by(penalty)
    if penalty == BEST and not shortest([_uniform(letters, len(block), depth), trees.candidate(BEST, tree)]):
        return uniform_parameters(letters)
    alpha = costs(letters, len(block), *tree.leaf_counts()).alpha
    return [*letters.parameters(), 1, alpha, *tree.shape(letters)]


def _trees(block: bytes, letters: Letters, max_depth: str) -> "_Trees":
    return reused(lambda: _Trees(block, letters, max_depth), block, max_depth)


class _Trees:
    """The context trees of one block."""

    def __init__(self, block: bytes, letters: Letters, max_depth: str) -> None:
        self.depth = depth_for(max_depth, letters)
        self._letters, self._size, self._max_depth = letters, len(block), max_depth
        self._exact_penalties = math.log2(math.e), math.log2(len(block)) / 2  # AIC's and BIC's.
        self.is_cramped = False
        """Whether the tree for one of those two was more than a stream can hold."""
        self._whole = CountedTree.of(block, letters, self.depth)
        # A context above the full depth pays a flag. So a split pays for its children's flags as leaves.
        leaf_flag = -math.log2(1 - 2.0 ** -split_bits(letters))
        flags = np.array([leaf_flag] * self.depth + [0.0, 0.0])
        self._root_bits = float(flags[0])
        self._split_bits = split_bits(letters) - flags[:-1] + letters.size * flags[1:]

    def chosen_by(self, penalty: str) -> CountedTree:
        return self.shortest_coded if penalty == BEST else self._penalised(self._whole, float(penalty))

    @cached_property
    def shortest_coded(self) -> CountedTree:
        return min(
            self._best_for_each_alpha(), key=lambda tree: round(self.candidate(BEST, tree).mdl_bits, 6)
        )

    def swept(self) -> Iterator[Candidate]:
        """Each tree lies within the one before, so it is pruned from that."""
        tree, contexts = self._whole, math.inf
        for step, penalty in enumerate(self._penalties()):
            is_exact = penalty in self._exact_penalties
            if is_exact or len(tree.visits) < _QUICK_TO_PRUNE or step % _STRIDE_IF_SLOW == 0:
                tree = self._penalised(tree, penalty)
            if len(tree.visits) < contexts * (1 if is_exact else _NEW_ENOUGH):
                yield self.candidate(repr(penalty), tree)
                contexts = len(tree.visits)
            if contexts == 1:
                return

    def candidate(self, penalty: str, tree: CountedTree) -> Candidate:
        shape_bits = self._root_bits + float(self._split_bits[tree.lengths[tree.is_split]].sum())
        cost = costs(self._letters, self._size, *tree.leaf_counts())
        candidate = cost.candidate(_spec(self._max_depth, penalty), shape_bits, int(tree.lengths[-1]))
        rivals = _log2_trees(self._letters.size, int(tree.is_split.sum()))
        return candidate._replace(rivals_bits=rivals, more_details=partial(self._leaves, penalty))

    def _leaves(self, penalty: str) -> dict[str, Any]:
        return {"leaves": self.chosen_by(penalty).leaves()}

    def _best_for_each_alpha(self) -> Iterator[CountedTree]:
        tree, symbols = self._whole, self._letters.size
        of_visits, of_counts = _tabulated(tree.visits), _tabulated(tree.counts)
        as_split = self._split_bits[tree.lengths] + tree.is_first * math.log2(symbols)
        for alpha in ALPHAS:
            as_leaf = of_visits(symbols * alpha) - sums_by_context(of_counts(alpha), tree.distinct)
            yield tree.pruned(as_leaf, as_split.copy())

    def _penalised(self, tree: CountedTree, penalty: float) -> CountedTree:
        """The least fit + penalty * dimension. The penalty is raised until a stream can hold the tree."""
        symbols = self._letters.size
        tree = tree.pruned(tree.fit_bits + penalty * (symbols - 1), tree.is_first * math.log2(symbols))
        if tree.is_split.sum() > most_splits(symbols, self.depth, self._size):
            self.is_cramped |= penalty in self._exact_penalties
            return self._penalised(tree, min(each for each in self._penalties() if each > penalty))
        return tree

    def _penalties(self) -> list[float]:
        """In bits, from one bit for a leaf to the whole block's length."""
        steps = range(_STEPS_AN_OCTAVE * (8 * self._size).bit_length() + 1)
        sweep = (float(f"{2 ** (step / _STEPS_AN_OCTAVE) / (self._letters.size - 1):.3g}") for step in steps)
        return sorted({*sweep, *self._exact_penalties})


def _tabulated(steps: NDArray[Any]) -> Callable[[float], NDArray[np.float64]]:
    """`log2_rising` for these steps, of which few differ."""
    distinct = np.unique(steps)
    places = np.searchsorted(distinct, steps)
    return lambda start: log2_rising(start, distinct)[places]


def _log2_trees(symbols: int, splits: int) -> float:
    """Of the Fuss-Catalan number, which counts the trees with so many splits at any depth."""
    leaves = 1 + (symbols - 1) * splits
    nats = math.lgamma(symbols * splits + 1) - math.lgamma(splits + 1) - math.lgamma(leaves + 1)
    return max(nats / math.log(2), 0.0)


def _uniform(letters: Letters, size: int, max_depth: str) -> Candidate:
    candidate = uniform_candidate(_spec(max_depth, UNIFORM), letters, size)
    return candidate._replace(more_details=lambda: {"leaves": [""]})


def _spec(depth: str, penalty: str) -> str:
    settings = [f"depth={depth}"] * (depth != AUTO) + [f"penalty={penalty}"] * (penalty != BEST)
    return "context-tree" + ":" * bool(settings) + ",".join(settings)


def _figures(candidate: Candidate) -> tuple[int, float, float]:
    return candidate.dimension, round(candidate.mdl_bits, 6), round(candidate.fit_bits, 6)
