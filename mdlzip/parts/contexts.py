"""Numbers contexts as they occur, so that no two ever share their statistics."""

import os
from typing import Protocol

from mdlzip.kit import Alphabet, wrapping_multiply, zeros

KEY_BITS = 64


class Contexts(Protocol):
    """Follows a string, and numbers the context that it is in."""

    current: int
    capacity: int
    """Every number is below this."""

    def advance(self, byte: int, /) -> None: ...


class ContextNumbers:
    """Numbers contexts from 0 as they first occur, so that tables grow with those seen and not as 256**K."""

    def __init__(self, order: int, alphabet: Alphabet, capacity: int) -> None:
        key_bits = order * alphabet.width
        self.capacity = capacity
        self.current = 0
        self._key = 0
        self._key_mask = -1 if key_bits == KEY_BITS else (1 << key_bits) - 1
        self._radix = 1 << alphabet.width
        self._numbers = KeyNumbers(capacity, key_bits)

    def advance(self, byte: int) -> None:
        self._key = (wrapping_multiply(self._key, self._radix) | byte) & self._key_mask
        self.current = self._numbers.number(self._key)


class KeyNumbers:
    """Numbers up to `capacity` keys as they first occur. Key 0 is number 0 from the start."""

    def __init__(self, capacity: int, key_bits: int = KEY_BITS) -> None:
        self.keys = zeros(capacity, "q")
        self.count = 1
        self._slot_bits = capacity.bit_length() + 1
        # Random, so that no input can make every key collide. The numbers do not depend on it.
        self._multiplier = int.from_bytes(os.urandom(8), signed=True) | 1
        if key_bits <= self._slot_bits:  # Each key can be its own slot, which suits the cache.
            self._multiplier = 1 << (64 - self._slot_bits)
        # Open addressing. A slot holds a key's number, or 0 if it is empty.
        self._slots = zeros(1 << self._slot_bits, "i")

    @staticmethod
    def memory(capacity: int) -> int:
        return capacity * (8 + 4 * 4)

    def number(self, key: int) -> int:
        if not key:
            return 0
        last_slot = len(self._slots) - 1
        slot = (wrapping_multiply(key, self._multiplier) >> (64 - self._slot_bits)) & last_slot
        while self._slots[slot] and self.keys[self._slots[slot]] != key:
            slot = (slot + 1) & last_slot
        if not self._slots[slot]:
            self._slots[slot] = self.count
            self.keys[self.count] = key
            self.count += 1
        return self._slots[slot]
