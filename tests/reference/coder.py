"""The page's "Coder" section. Python's floats are its doubles, and Python's ints its integers."""

from bisect import bisect_right
from itertools import accumulate
from math import floor

from .errors import require


class Decoder:
    def __init__(self, payload):
        self.payload = payload
        self.width = 2**62
        self.value = self.bits(0, 62)
        self.refills = 0

    def bits(self, start, count):
        number = 0
        for position in range(start, start + count):
            index, shift = divmod(position, 8)
            byte = self.payload[index] if index < len(self.payload) else 0
            number = 2 * number + (byte >> (7 - shift)) % 2
        return number

    def keep(self, lower, upper):
        self.value -= lower
        self.width = upper - lower

    def widen(self):
        while self.width < 2**54:
            self.width *= 256
            self.value = self.value * 256 + self.bits(62 + 8 * self.refills, 8)
            self.refills += 1
            require(self.refills <= len(self.payload), "the payload runs out")

    def interval_step(self, cumulative):
        """`cumulative` is C(0), C(1), ..., T."""
        self.widen()
        scale = float(self.width) / float(cumulative[-1])

        def boundary(c):
            return min(floor(float(c) * scale), self.width)

        # Boundaries never fall, so the symbol is the last whose boundary is at most the value.
        symbol = bisect_right(cumulative, self.value, key=boundary) - 1
        require(symbol < len(cumulative) - 1, "no symbol owns the value")
        self.keep(boundary(cumulative[symbol]), boundary(cumulative[symbol + 1]))
        return symbol

    def binary_step(self, q):
        self.widen()
        split = (self.width * q) >> 48
        if self.value < split:
            self.keep(0, split)
            return 1
        self.keep(split, self.width)
        return 0

    def square_step(self, weights):
        above = [[0.0, *accumulate(map(float, weights[c::16]))] for c in range(16)]
        ends = {-1: 0.0} | {c: above[c][16] for c in range(16)}
        for h in (1, 2, 4, 8):
            ends |= {c: ends[c] + ends[c - c % h - 1] for c in range(16) if c & h}
        if ends[15] < 2.0**-900:
            return self.square_step([weight * 2.0**900 for weight in weights])
        if self.width < 2**40:
            self.widen()
        scale = float(self.width - 256 - (self.width >> 50)) / ends[15]

        def boundary(r, c):
            return 16 * c + r + floor(min(ends[c - 1] + above[c][r], ends[c]) * scale)

        spans = {16 * r + c: (boundary(r, c), boundary(r + 1, c)) for r in range(16) for c in range(16)}
        owners = [symbol for symbol, (lower, upper) in spans.items() if lower <= self.value < upper]
        require(len(owners) == 1 and weights[owners[0]] > 0, "no symbol owns the value")
        self.keep(*spans[owners[0]])
        return owners[0]

    def weighted(self, weights):
        return self.interval_step([0, *accumulate(weights)])

    def parameter(self, choices):
        return self.interval_step(range(choices + 1))

    def bit(self, p):
        return self.binary_step(min(floor(p * 2**48) | 1, 2**48 - 1))
