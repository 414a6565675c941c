"""The code for the bytes around the samples, which are headers or text.

Each bit is predicted from the last 0 to 4 bytes. Every order's frequency is blended into the prediction of
the orders below it, with a weight that is learnt for contexts with such counts.
"""

import math

from mdlzip.coding.channel import Channel
from mdlzip.jit.kernel import compiled
from mdlzip.jit.primitives import Table, bit_length, wrapping_multiply
from mdlzip.jit.tables import table_of, zeros

_ORDERS = 5
_MOST_SLOT_BITS = 22
_MOST_COUNT = 255
_KINDS = 2 * 10  # The bits in a context's total, and whether only one answer has come.
_RATE = 0.02
_MOST_WEIGHT = 0.995
_HASH = 0x2545F4914F6CDD1D
# It starts out knowing the usual headers.
_PRIMER = b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0\1\0\2\0\x44\xac\0\0\x10\xb1\2\0\4\0\x10\0data" + 3 * (
    b"\x93NUMPY\1\0v\0{'descr': '<i8', 'fortran_order': False, 'shape': (1000,), }".ljust(127) + b"\n"
)


class TextCode:
    def __init__(self, size: int) -> None:
        self._slot_bits = _slot_bits(size)
        self._counts = zeros(2 << self._slot_bits, "B")
        self._weights = table_of([0.5] * (_ORDERS * _KINDS), "d")
        self._slots, self._blends = zeros(_ORDERS, "q"), zeros(_ORDERS, "d")
        self._recent, self._partial = 0, 1
        self.learn(memoryview(_PRIMER))

    @staticmethod
    def memory(size: int) -> int:
        return (2 << _slot_bits(size)) + 4096

    @compiled
    def draw(self, channel: Channel, count: int) -> None:
        for _ in range(8 * count):
            self._update(channel.bit(self._predict()))

    @compiled
    def learn(self, text: Table) -> float:
        """Returns the bits that drawing it would have cost."""
        bits = 0.0
        for at in range(8 * len(text)):
            one, bit = self._predict(), text[at >> 3] >> 7 - (at & 7) & 1
            bits -= math.log2(one if bit else 1.0 - one)
            self._update(bit)
        return bits

    def _predict(self) -> float:
        blend = 0.5
        for order in range(_ORDERS):
            context = (self._recent & (1 << 8 * order) - 1) << 11 | order << 8 | self._partial
            slot = 2 * (
                wrapping_multiply(context, _HASH) >> 64 - self._slot_bits & (1 << self._slot_bits) - 1
            )
            noughts, ones = self._counts[slot], self._counts[slot + 1]
            if noughts + ones:
                blend += self._weights[_kind(order, noughts, ones)] * (ones / (noughts + ones) - blend)
            self._slots[order], self._blends[order] = slot, blend
        return blend

    def _update(self, bit: int) -> None:
        for order in range(_ORDERS):
            slot = self._slots[order]
            same, other = self._counts[slot + bit], self._counts[slot + 1 - bit]
            if same + other:
                kind, blend = _kind(order, same, other), self._blends[order]
                # The weight moves towards this order's share of the probability of what came.
                weight = self._weights[kind]
                share = weight * same / (same + other) / (blend if bit else 1.0 - blend)
                self._weights[kind] = min(max(weight + _RATE * (share - weight), _RATE), _MOST_WEIGHT)
            if same == _MOST_COUNT:
                same, self._counts[slot + 1 - bit] = same >> 1, other >> 1
            self._counts[slot + bit] = same + 1
        self._partial = 2 * self._partial + bit
        if self._partial >> 8:
            self._recent, self._partial = (self._recent << 8 | self._partial & 255) & 0xFFFFFFFF, 1


def _kind(order: int, some: int, others: int) -> int:
    return order * _KINDS + 2 * bit_length(some + others) + int(some * others == 0)


def _slot_bits(size: int) -> int:
    return min((size + len(_PRIMER)).bit_length() + 7, _MOST_SLOT_BITS)
