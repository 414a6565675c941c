"""The normal distribution function, and curves that are a polynomial away from it. Student's is one."""

import bisect
import functools
import itertools
import math

from mdlzip.kit import Table, table_of
from mdlzip.plugins.parametric.portable import atan, exp_minus

_STEPS = 32  # Cubic pieces in a deviation. They get the density right to a part in a million.
_TABULATED = 9
_REACH = 12.0  # Every polynomial used rises up to here, and is past the table by then.
_SERIES_BELOW = 256.0
_GUIDES = 1024


class Bell:
    """The normal distribution function of a polynomial of the standardised value, up to half a unit less."""

    def __init__(self) -> None:
        self._pieces, self._guide = _pieces(), _guide()
        self.centre = 0
        self.scale = self._inverse = 1.0
        self._offset = self._c0 = self._c1 = self._c2 = self._c3 = self._c4 = self._c5 = 0.0

    def place(self, mean: float, scale: float) -> None:
        self.centre = math.floor(mean)
        self.scale, self._inverse, self._offset = scale, 1.0 / scale, mean - self.centre + 0.5

    def bend(self, c0: float, c1: float, c2: float, c3: float, c4: float, c5: float) -> None:
        self._c0, self._c1, self._c2, self._c3, self._c4, self._c5 = c0, c1, c2, c3, c4, c5

    def standardised(self, value: int) -> float:
        return (float(value - self.centre) - self._offset) * self._inverse

    def below(self, value: int) -> float:
        place = (self._bent(_held(self.standardised(value))) + _TABULATED) * _STEPS
        place = min(max(place, 0.0), 2.0 * _TABULATED * _STEPS)
        step = int(place)
        return self._pieces[4 * step] + self._rise(step, place - step)

    def near(self, share: float) -> int:
        """Each of the two inverses is a first guess, and one correction."""
        step = self._guide[int(share * _GUIDES)]
        while step < 2 * _TABULATED * _STEPS - 1 and self._pieces[4 * step + 4] <= share:
            step += 1
        rise, run = share - self._pieces[4 * step], 1.0 / self._rise(step, 1.0)
        fraction = rise * run
        z = _held((step + fraction + (rise - self._rise(step, fraction)) * run) / _STEPS - _TABULATED)
        return self.centre + math.floor(_held(2.0 * z - self._bent(z)) * self.scale + self._offset)

    def _bent(self, u: float) -> float:
        square = u * u
        upper = self._c2 + self._c3 * u + square * (self._c4 + self._c5 * u)
        return self._c0 + self._c1 * u + square * upper

    def _rise(self, step: int, f: float) -> float:
        pieces, at = self._pieces, 4 * step
        return f * pieces[at + 1] + f * f * (pieces[at + 2] + f * pieces[at + 3])


class Student:
    """Student's distribution on the integers. With infinite degrees of freedom it is the normal."""

    def __init__(self) -> None:
        self._bell = Bell()
        self.centre, self.scale, self._freedom = 0, 1.0, 1.0

    def aim(self, mean: float, scale: float, freedom: float) -> None:
        self._bell.place(mean, scale)
        self.centre, self.scale, self._freedom = self._bell.centre, scale, freedom
        # Fisher's expansion, to the second order.
        e = 1.0 / freedom
        self._bell.bend(0.0, 1.0 - e * (1 / 4 - e / 32), 0.0, e * (e / 12 - 1 / 4), 0.0, e * e * (13 / 96))

    def below(self, value: int) -> float:
        if self._freedom >= _SERIES_BELOW:
            return self._bell.below(value)
        return _student(self._bell.standardised(value) / math.sqrt(self._freedom), int(self._freedom))

    def near(self, share: float) -> int:
        return self._bell.near(share)


def _held(u: float) -> float:
    return min(max(u, -_REACH), _REACH)


def _student(tangent: float, freedom: int) -> float:
    """The finite series in the angle whose tangent is the standardised value over the root of `freedom`."""
    cosine_squared = 1.0 / (1.0 + tangent * tangent)
    # The terms are multiplied by 1 - sine**2, since the cosine's rounding would build up where it is near 1.
    sine_squared = tangent * tangent * cosine_squared
    total, term = 0.0, 1.0
    for order in range(2 + freedom % 2, freedom + 1, 2):
        total += term
        term = (term - term * sine_squared) * ((order - 1) / order)
    if freedom % 2:
        return 0.5 + (atan(tangent) + tangent * cosine_squared * total) / math.pi
    return 0.5 + 0.5 * tangent * math.sqrt(cosine_squared) * total


@functools.cache
def _pieces() -> Table:
    """Hermite's cubic for each step, whose mass is by Simpson's rule. The last piece is the constant 1."""
    half = [exp_minus(at * at / (8 * _STEPS * _STEPS)) for at in range(2 * _TABULATED * _STEPS + 1)]
    heights = half[:0:-1] + half
    steps = list(zip(heights[::2], heights[1::2], heights[2::2], strict=False))
    masses = [(left + 4.0 * middle + right) / 6.0 for left, middle, right in steps]
    sums = [0.0, *itertools.accumulate(masses)]
    pieces = [
        (before, left, 3.0 * mass - 2.0 * left - right, left + right - 2.0 * mass)
        for before, mass, (left, _, right) in zip(sums, masses, steps, strict=False)
    ]
    return table_of([*(each / sums[-1] for piece in pieces for each in piece), 1.0, 0.0, 0.0, 0.0], "d")


@functools.cache
def _guide() -> Table:
    """The step where the search for a share starts."""
    sums = _pieces().tolist()[:-4:4]
    return table_of((bisect.bisect(sums, at / _GUIDES) - 1 for at in range(_GUIDES + 1)), "i")
