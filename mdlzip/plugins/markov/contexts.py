"""What the codes of order K share: the option, and a number for each context that occurs."""

import os

from mdlzip.kit import Model, Option, wrapping_multiply, zeros

MAX_ORDER = 8


class MarkovCode(Model):
    """A code with one independent order-0 code for each context. The past starts as zeros."""

    universal = True
    order = Option(0, "bytes of context", between=(0, MAX_ORDER))

    def natural_class(self) -> str:
        return f"markov:order={self.order}" if self.order else "iid"

    def block_size(self) -> int:
        # From order 3 on, memory grows with the block.
        return super().block_size() if self.order < 3 else 4 << 20


def most_contexts(order: int, size: int) -> int:
    """How many contexts can be met in a block, counting the one after its last byte."""
    return min(256**order, size + 1)


class ContextNumbers:
    """Numbers contexts from 0 as they first occur, so that tables grow with those seen and not as 256**K."""

    def __init__(self, order: int, size: int) -> None:
        self.current = 0
        self._key = 0
        self._key_mask = -1 if order == MAX_ORDER else 256**order - 1
        self._count = 1
        # Random, so that no input can make every context collide. The numbers do not depend on it.
        self._multiplier = int.from_bytes(os.urandom(8), signed=True) | 1
        self._keys = zeros(most_contexts(order, size), "q")
        self._slot_bits = len(self._keys).bit_length() + 1
        # Open addressing. A slot holds a context's number, and key 0 needs none: it is number 0.
        self._slots = zeros(1 << self._slot_bits, "i")

    @staticmethod
    def memory(order: int, size: int) -> int:
        return most_contexts(order, size) * (8 + 4 * 4)

    def advance(self, byte: int) -> None:
        self._key = (wrapping_multiply(self._key, 256) | byte) & self._key_mask
        self.current = self._number(self._key) if self._key else 0

    def _number(self, key: int) -> int:
        last_slot = len(self._slots) - 1
        slot = (wrapping_multiply(key, self._multiplier) >> (64 - self._slot_bits)) & last_slot
        while self._slots[slot] and self._keys[self._slots[slot]] != key:
            slot = (slot + 1) & last_slot
        if not self._slots[slot]:
            self._slots[slot] = self._count
            self._keys[self._count] = key
            self._count += 1
        return self._slots[slot]
