"""Decoding's search for the byte that the coder's number points at. It changes speed, and never a result."""

from mdlzip.coding.coder import RangeCoder
from mdlzip.coding.count_tree import tree_find, tree_start, tree_total, tree_weight
from mdlzip.jit.primitives import Table, pick
from mdlzip.jit.tables import zeros

_PLACES = 4096
_MAX_TRUST = 16
_MISS_PENALTY = 3
_CONTEXT_BITS, _PLACES_IN_A_CONTEXT = 12, 64
_SPREADER = 0x9E3779B1  # 2**32 over the golden ratio.


class ByteFinder:
    """Tries the byte last found at the same place in the interval, as long as that keeps working.

    A search is one long chain of dependent steps. A guess is checked by a branch, which the CPU runs past.
    """

    def __init__(self) -> None:
        self._last_found = zeros(_PLACES + 1, "B")
        self._trust = 0

    def find(self, tree: Table, coder: RangeCoder) -> int:
        place, total = int(coder.place() * _PLACES), tree_total(tree)
        guess = self._last_found[place]
        start = tree_start(tree, guess)
        if self._trust > 0 and coder.points_into(start, start + tree_weight(tree, guess), total):
            self._trust = min(self._trust + 1, _MAX_TRUST)
            return guess
        byte = self._last_found[place] = tree_find(tree, coder.target(total))
        self._trust = max(self._trust + pick(byte == guess, 1, -_MISS_PENALTY), -_MAX_TRUST)
        return byte


class Hunches:
    """The byte last found at about the same place in the interval, after the same two bytes.

    It is known before the weights have been added up, so the CPU can go on to the next byte meanwhile.
    """

    def __init__(self, size: int) -> None:
        self._last_context = (1 << min(size.bit_length() * 2 // 3, _CONTEXT_BITS)) - 1
        self._found = zeros((self._last_context + 1) * _PLACES_IN_A_CONTEXT + 1, "B")
        self._two_bytes = 0
        self._entry = 0

    def at(self, place: float) -> int:
        context = (self._two_bytes * _SPREADER >> 32 - _CONTEXT_BITS) & self._last_context
        self._entry = context * _PLACES_IN_A_CONTEXT + int(place * _PLACES_IN_A_CONTEXT)
        return self._found[self._entry]

    def learn(self, byte: int) -> None:
        self._found[self._entry] = byte
        self._two_bytes = (self._two_bytes << 8 | byte) & 0xFFFF
