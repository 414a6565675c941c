"""The i.i.d. and Markov reference classes. They count with NumPy, and share no code with the models."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from mdlzip.kit import Hindsight, Option, ReferenceClass
from mdlzip.plugins.markov.contexts import MAX_ORDER

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Iid(ReferenceClass):
    """Independent bytes with any one distribution."""

    name = "iid"

    def hindsight(self, block: bytes) -> Hindsight:
        return _hindsight(block, 0)

    def memory(self, size: int) -> int:
        return _memory(0, size)


class Markov(ReferenceClass):
    """Each byte depends on the K before it, with a past of zeros."""

    name = "markov"
    order = Option(1, "bytes of context", between=(0, MAX_ORDER))

    def hindsight(self, block: bytes) -> Hindsight:
        return _hindsight(block, self.order)

    def memory(self, size: int) -> int:
        return _memory(self.order, size)


def _memory(order: int, size: int) -> int:
    """Arrays over all the bytes, and over the distinct pairs of context and byte."""
    return (12 if order < 4 else 24) * size + 72 * min(size, 256 ** (order + 1))


def _hindsight(block: bytes, order: int) -> Hindsight:
    # Every run of the command imports this module, and few need NumPy.
    import numpy as np

    from mdlzip import theory

    visits, counts = _counts(block, order)
    best = max(0.0, float(np.sum(visits * np.log2(visits)) - np.sum(counts * np.log2(counts))))
    if order == 0:
        asymptotic = theory.asymptotic_regret(256, len(block)) if block else None
        return Hindsight(best, theory.log2_shtarkov(256, len(block)), "exact", asymptotic)
    # The true minimax regret is out of reach. This sum depends on the file, and no code need attain it.
    distinct_visits, contexts = np.unique(visits, return_counts=True)
    regrets = [theory.log2_shtarkov(256, int(visited)) for visited in distinct_visits]
    return Hindsight(best, float(np.dot(regrets, contexts)), "benchmark")


def _counts(block: bytes, order: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """How often each context that occurs does so, and each pair of context and byte."""
    import numpy as np

    padded = np.frombuffer(bytes(order) + block, np.uint8)
    keys: NDArray[Any] = np.zeros(len(block), np.uint32 if order < 4 else np.uint64)
    for offset in range(order + 1):
        if offset == 8:  # The key is full, so make room by replacing each context with its rank.
            keys = np.unique(keys, return_inverse=True)[1].astype(np.uint64)
        keys <<= 8
        keys |= padded[offset : offset + len(block)]
    pairs, counts = np.unique(keys, return_counts=True)
    context_starts = np.unique(pairs >> 8, return_index=True)[1]
    return np.add.reduceat(counts, context_starts), counts
