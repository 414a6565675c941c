"""The i.i.d. and Markov reference classes. They count with NumPy, and share no code with the models."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

from mdlzip.kit import Alphabet, AlphabetOption, Hindsight, ReferenceClass
from mdlzip.plugins.counting import byte_counts
from mdlzip.plugins.markov.base import OrderOption, check_order

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Iid(ReferenceClass):
    """Independent symbols with any one distribution."""

    name = "iid"
    alphabet = AlphabetOption()

    def hindsight(self, block: bytes) -> Hindsight:
        return _hindsight(block, 0, self.alphabet)

    def memory(self, size: int) -> int:
        return _memory(0, self.alphabet, size)


class Markov(ReferenceClass):
    """Each symbol depends on the K before it, with a past of zeros."""

    name = "markov"
    order = OrderOption(1)
    alphabet = AlphabetOption()

    def __init__(self, /, **options: Any) -> None:
        super().__init__(**options)
        check_order(self.name, self.order, self.alphabet)

    def hindsight(self, block: bytes) -> Hindsight:
        return _hindsight(block, self.order, self.alphabet)

    def memory(self, size: int) -> int:
        return _memory(self.order, self.alphabet, size)


def _memory(order: int, alphabet: Alphabet, size: int) -> int:
    """Arrays over all the bytes, and over the distinct pairs of context and byte."""
    key_bits = alphabet.width * (order + 1)
    per_symbol = 12 if key_bits <= 32 else 24 if key_bits <= 64 else 48
    return per_symbol * size + 72 * min(size, alphabet.size ** (order + 1))


def _hindsight(block: bytes, order: int, alphabet: Alphabet) -> Hindsight:
    # Every run of the command imports this module, and few need NumPy.
    import numpy as np

    from mdlzip import theory

    visits, counts = _counts(block, order, alphabet.width)
    best = max(0.0, float(np.sum(visits * np.log2(visits)) - np.sum(counts * np.log2(counts))))
    if order == 0:
        asymptotic = theory.asymptotic_regret(alphabet.size, len(block)) if block else None
        return Hindsight(best, _minimax_regret(alphabet.size, len(block)), "exact", asymptotic)
    # The true minimax regret is out of reach. This sum depends on the file, and no code need attain it.
    distinct_visits, contexts = np.unique(visits, return_counts=True)
    regrets = [_minimax_regret(alphabet.size, int(visited)) for visited in distinct_visits]
    return Hindsight(best, float(np.dot(regrets, contexts)), "benchmark")


@functools.lru_cache(1 << 13)
def _minimax_regret(symbols: int, visits: int) -> float:
    """Every block has contexts of the same few hundred sizes."""
    from mdlzip import theory

    return theory.log2_shtarkov(symbols, visits)


def _counts(block: bytes, order: int, width: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """How often each context that occurs does so, and each pair of context and byte."""
    import numpy as np

    if order == 0:
        counts = np.array(byte_counts(block))
        return np.array([len(block)] if block else [], int), counts[counts > 0]
    padded = np.frombuffer(bytes(order) + block, np.uint8)
    keys: NDArray[Any] = np.zeros(len(block), np.uint32 if width * (order + 1) <= 32 else np.uint64)
    for offset in range(order + 1):
        if width * (offset + 1) > 64:  # The key is full, so replace each context with its rank.
            keys = np.unique(keys, return_inverse=True)[1].astype(np.uint64)
        keys <<= width
        keys |= padded[offset : offset + len(block)]
    pairs, counts = np.unique(keys, return_counts=True)
    contexts = pairs >> width
    context_starts = np.flatnonzero(np.r_[len(pairs) > 0, contexts[1:] != contexts[:-1]])
    return np.add.reduceat(counts, context_starts), counts
