"""The Poisson, the negative binomial and the binomial, which make up Katz's family."""

import math

from mdlzip.kit import zeros
from mdlzip.plugins.parametric.bell import Bell
from mdlzip.plugins.parametric.portable import tilt

_WIDE_VARIANCE = 144.0
_MOST_TERMS = 2048  # The widest narrow curve has a mean of 648 and a variance of 1296.
_NEGLIGIBLE = 2.0**-52


class Katz:
    """The counts whose probabilities have p(j + 1) / p(j) = (a + b j) / (j + 1), for b from -1 to 1/2.

    A narrow one is summed term by term. A wide one is the Cornish-Fisher transform of a normal.
    """

    def __init__(self) -> None:
        self._bell = Bell()
        self._sums = zeros(_MOST_TERMS + 1, "d")
        self.centre = self._first = self._terms = 0
        self.scale = self._inverse = 1.0
        self._a = self._b = -2.0

    def aim(self, a: float, b: float, tilted_from: float) -> None:
        """Unless it is negative, `tilted_from` is a past sum, and p(j) is weighted by the tilt of that + j.

        A wide curve goes without, since its tilt varies by less than a part in 50,000.
        """
        if a == self._a and b == self._b:  # A two-part code's never changes.
            return
        self._a, self._b = a, b
        spread = 1.0 / (1.0 - b)
        mean = a * spread
        variance, skew = mean * spread, max((1.0 + b) * spread, 1.0)
        self.centre, self.scale = int(mean), math.sqrt(variance)
        if variance < _WIDE_VARIANCE * skew * skew:
            self._sum(a, b, tilted_from)
        else:
            self._terms = 0
            self._transform(mean, variance, b, spread)

    def below(self, value: int) -> float:
        if self._terms:
            return self._sums[min(max(value - self._first, 0), self._terms)] * self._inverse
        return self._bell.below(value)

    def near(self, share: float) -> int:
        if not self._terms:
            return self._bell.near(share)
        low, high = 0, self._terms
        while high - low > 1:
            middle = (low + high) >> 1
            low, high = (middle, high) if self._sums[middle] * self._inverse <= share else (low, middle)
        return self._first + low

    def _sum(self, a: float, b: float, tilted_from: float) -> None:
        self._first = max(self.centre - int(8.5 * self.scale) - 1, 0)
        sums, j, term, total, terms = self._sums, float(self._first), 1.0, 0.0, 0
        while term > total * _NEGLIGIBLE and terms < _MOST_TERMS:
            total += term * tilt(tilted_from + j) if tilted_from >= 0.0 else term
            terms += 1
            sums[terms] = total
            term *= (a + b * j) / (j + 1.0)
            j += 1.0
        self._terms, self._inverse = terms, 1.0 / total

    def _transform(self, mean: float, variance: float, b: float, spread: float) -> None:
        """To the third order, and with the Poisson's fourth. Sheppard's corrections allow for the lattice."""
        scale = math.sqrt(variance - 1 / 12)
        unit, third = 1.0 / scale, variance * (1.0 + b) * spread
        cube = unit * unit * unit
        g1 = third * cube
        g2 = (variance * (1.0 + b * (4.0 + b)) * spread * spread + 1 / 120) * cube * unit
        g3 = third * (1.0 + b * (10.0 + b)) * spread * spread * cube * unit * unit
        g11, g12 = g1 * g1, g1 * g2
        g111, g1111 = g11 * g1, g11 * g11
        self._bell.place(mean, scale)
        self._bell.bend(
            g1 * (1 / 6) - g3 * (1 / 40) + g12 * (5 / 48) - g111 * (13 / 162),
            1.0 + g2 * (1 / 8) - g11 * (7 / 36) + g1111 * 0.002232,
            -g1 * (1 / 6) + g3 * (1 / 20) - g12 * (7 / 24) + g111 * (187 / 648),
            -g2 * (1 / 24) + g11 * (1 / 9) - g1111 * 0.03624,
            -g3 * (1 / 120) + g12 * (11 / 144) - g111 * (23 / 216),
            g1111 * 0.024517,
        )
