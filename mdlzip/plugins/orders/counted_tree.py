"""A context tree with its counts, as arrays, and its best subtree under any additive cost."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import compiled_unchecked
from mdlzip.plugins.orders.costs import n_log_n
from mdlzip.plugins.orders.letters import Letters
from mdlzip.plugins.orders.levels import Level, levels

_TIE = 1e-7  # Of two trees this close the smaller wins, whatever libm's last digit says.


class CountedTree(NamedTuple):
    """The contexts that occur, level by level, with the fields of a Level. The root is its own parent."""

    parents: NDArray[Any]
    oldest: NDArray[Any]
    visits: NDArray[Any]
    distinct: NDArray[Any]
    lengths: NDArray[Any]
    is_split: NDArray[Any]
    is_first: NDArray[Any]
    """Whether the block starts with it. If it is split, the letter after that has no leaf."""
    fit_bits: NDArray[Any]
    counts: NDArray[Any]

    @staticmethod
    def of(block: bytes, letters: Letters, depth: int) -> CountedTree:
        """The tree that splits every context that more than one letter follows."""
        each = list(levels(block, letters, depth, only_mixed=True))
        sizes = [len(level.visits) for level in each]
        for level, first_parent in zip(each[1:], np.cumsum([0, *sizes]).tolist(), strict=False):
            level.parents[:] += first_parent
        parents, oldest, visits, distinct, counts = Level._make(map(np.concatenate, zip(*each, strict=True)))
        del each
        lengths = np.repeat(np.arange(len(sizes), dtype=np.uint8), sizes)
        passed_on = np.bincount(parents[1:], visits[1:], len(parents))
        is_split = passed_on > 0
        fit_bits = n_log_n(visits) - sums_by_context(n_log_n(counts), distinct)
        is_first = is_split & (passed_on < visits)
        return CountedTree(parents, oldest, visits, distinct, lengths, is_split, is_first, fit_bits, counts)

    def pruned(self, as_leaf: NDArray[np.float64], as_split: NDArray[np.float64]) -> CountedTree:
        """The subtree whose contexts cost least in all. It overwrites `as_split`."""
        is_split = self.is_split.copy()
        _prune(self.parents, as_leaf, as_split, is_split.view(np.uint8))
        is_kept = is_split[self.parents]
        is_kept[0] = True
        places = np.cumsum(is_kept, dtype=np.int32) - 1
        kept = np.flatnonzero(is_kept)
        per_context = self._replace(is_split=is_split)[:-1]
        tree = CountedTree._make([*(field[kept] for field in per_context), self._counts_of(is_kept)])
        return tree._replace(parents=places[tree.parents])

    def leaf_counts(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The leaves' visits, and the counts of what follows them."""
        return self.visits[~self.is_split], self._counts_of(~self.is_split)

    def leaves(self) -> list[str]:
        """Each one's bytes as the characters of Latin-1, the latest last. The most visited come first."""
        contexts = [""]
        for parent, byte in zip(self.parents[1:].tolist(), self.oldest[1:].tolist(), strict=True):
            contexts.append(chr(byte) + contexts[parent])
        by_visits = np.argsort(-self.visits, kind="stable")
        return [contexts[leaf] for leaf in by_visits[~self.is_split[by_visits]].tolist()]

    def shape(self, letters: Letters) -> list[int]:
        """As `receive_splits` takes it: each split context's letter, those under it, and then the size."""
        splits = np.flatnonzero(self.is_split)
        parents = np.searchsorted(splits, self.parents[splits])
        ranks = np.asarray(letters.ranks(), np.int64)[self.oldest[splits]]
        shape = np.full(2 * len(splits), letters.size)
        _list_depth_first(parents, ranks, np.zeros_like(splits), np.zeros_like(splits), shape)
        return [*shape.tolist(), 1]  # The list above the root ends after its one child.

    def _counts_of(self, is_wanted: NDArray[Any]) -> NDArray[Any]:
        return self.counts[np.repeat(is_wanted, self.distinct)]


def sums_by_context(values: NDArray[np.float64], distinct: NDArray[Any]) -> NDArray[np.float64]:
    """From a value for each count."""
    return np.add.reduceat(values, np.cumsum(distinct, dtype=np.int64) - distinct)


@compiled_unchecked
def _prune(parents: Any, as_leaf: Any, as_split: Any, is_split: Any) -> None:
    for context in range(len(parents) - 1, -1, -1):
        if not as_split[context] < as_leaf[context] - _TIE:
            is_split[context] = 0
        as_split[parents[context]] += as_split[context] if is_split[context] else as_leaf[context]
    for context in range(len(parents)):
        is_split[context] &= is_split[parents[context]]


@compiled_unchecked
def _list_depth_first(parents: Any, ranks: Any, below: Any, next_place: Any, shape: Any) -> None:
    for split in range(len(parents) - 1, 0, -1):
        below[parents[split]] += 1 + below[split]
    for split in range(len(parents)):
        place = next_place[parents[split]]
        next_place[parents[split]] += 2 * (1 + below[split])
        shape[place] = ranks[split]
        next_place[split] = place + 1
