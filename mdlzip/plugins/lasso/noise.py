"""What is left after a prediction: its shape, and a scale that may follow the latest residuals."""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from mdlzip.kit import Channel, Gaussian, Samples, Table, bit_length, table_of


class Shape(NamedTuple):
    """A density in proportion to (1 + x^2 / width)^-power, with the mean distance of a standard normal."""

    name: str
    power: int
    width: float
    floor_bits: int
    """Every cell also has this small a share."""


SHAPES = (
    Shape("Student 17", 9, 15.5, 26),
    Shape("Student 9", 5, 7.5, 26),
    Shape("Student 5", 3, 3.5, 26),
    Shape("Student 3", 2, 1.5, 26),
    Shape("Student 31 with outliers", 16, 29.5, 15),
)
NORMAL = len(SHAPES)
MEMORIES = (0, 4, 8, 16, 32, 64, 256)
"""How many residuals the scale follows. 0 keeps it fixed."""
DEVIATION = 1.25
"""Of a normal, over its mean distance."""
MOST_SCALES = 32.0
"""No residual counts for more, so that the scale soon forgets an outlier."""

_REACH, _STEPS = 32, 16
_POINTS = 2 * _REACH * _STEPS + 2
_TOTAL_BITS = 44
_LEAST_RESIDUAL = 2.0**-12


class Setting(NamedTuple):
    shape: int
    memory: int
    sigma: float
    """If the scale follows the residuals, this is where it starts."""


class Noise:
    """Several sequences of residuals, each with its setting."""

    def __init__(self, low: int, high: int, settings: Sequence[Setting]) -> None:
        self._gaussian, self._student = Gaussian(low, high), _Student(low, high)
        self._low, self._high = float(low), float(high)
        self._shapes = table_of((each.shape for each in settings), "q")
        self._rates = table_of((1 / each.memory if each.memory else 0.0 for each in settings), "d")
        self._fast, self._slow = (table_of((each.sigma for each in settings), "d") for _ in range(2))

    def draw(self, channel: Channel, samples: Samples, which: int, mean: float) -> int:
        mean, sigma = self._held(mean), self._sigma(which)
        if self._shapes[which] == NORMAL:
            self._gaussian.aim(mean, sigma)
            value = self._gaussian.draw(channel, samples)
        else:
            self._student.aim(self._shapes[which], mean, sigma)
            value = self._student.draw(channel, samples)
        self._learn(which, value - mean, sigma)
        return value

    def measure(self, which: int, mean: float, value: int) -> float:
        """As `draw`, but it is told the value, and gives the bits."""
        mean, sigma = self._held(mean), self._sigma(which)
        self._learn(which, value - mean, sigma)
        if self._shapes[which] == NORMAL:
            self._gaussian.aim(mean, sigma)
            return self._gaussian.bits(value)
        self._student.aim(self._shapes[which], mean, sigma)
        return self._student.bits(value)

    def _held(self, mean: float) -> float:
        return min(float(mean), self._high) if mean > self._low else self._low

    def _sigma(self, which: int) -> float:
        if not self._rates[which]:
            return self._fast[which]
        sigma = 0.625 * self._fast[which] + 0.375 * self._slow[which]
        # Where nearly every residual is zero, the others would lie far out in the tails.
        return max(sigma, min(8.0 * sigma, 0.125 + 0.5 * sigma))

    def _learn(self, which: int, residual: float, sigma: float) -> None:
        rate = self._rates[which]
        size = min(DEVIATION * abs(residual), MOST_SCALES * sigma + 4.0) + _LEAST_RESIDUAL
        self._fast[which] += (size - self._fast[which]) * rate
        self._slow[which] += (size - self._slow[which]) * (rate * 0.125)


class _Student:
    """Cells on each side of the mean: 32 of at most an eighth of sigma, and then 16 to each octave."""

    def __init__(self, low: int, high: int) -> None:
        self._low, self._high, self._cumulative = low, high, _cumulative()
        self._floors = table_of((1 << _TOTAL_BITS - shape.floor_bits for shape in SHAPES), "q")
        self._table = self._floor = self._centre = self._shift = self._first = self.cells = 0
        self._origin = self._stride = 0.0

    def aim(self, shape: int, mean: float, sigma: float) -> None:
        self._table, self._floor = shape * _POINTS, self._floors[shape]
        self._centre, self._shift = math.floor(mean), max(bit_length(int(sigma)) - 4, 0)
        self._first = self._signed_cell(self._low)
        self.cells = self.cell_of(self._high) + 1
        self._stride = _STEPS / sigma
        self._origin = _REACH * _STEPS - (mean - self._centre + 0.5) * self._stride

    def draw(self, channel: Channel, samples: Samples) -> int:
        low, high = self._ends(samples.cell(channel, self))
        return samples.uniform(channel, low, high)

    def bits(self, value: int) -> float:
        cell = self.cell_of(value)
        low, high = self._ends(cell)
        weight = self.below(cell + 1) - self.below(cell)
        return math.log2(float(self.below(self.cells)) * float(high - low + 1) / weight)

    def cell_of(self, value: int) -> int:
        return self._signed_cell(value) - self._first

    def below(self, cell: int) -> int:
        if cell == 0 or cell == self.cells:
            return (1 << _TOTAL_BITS) + cell * self._floor if cell else 0
        place = min(max(self._origin + self._edge(cell) * self._stride, 0.0), 2.0 * _REACH * _STEPS)
        step = int(place)
        before, after = self._cumulative[self._table + step], self._cumulative[self._table + step + 1]
        return int(before + (place - step) * (after - before)) + cell * self._floor

    def _ends(self, cell: int) -> tuple[int, int]:
        low, high = self._centre + self._edge(cell), self._centre + self._edge(cell + 1) - 1
        return max(low, self._low), min(high, self._high)

    def _signed_cell(self, value: int) -> int:
        """The cells below the centre mirror the others, and have negative numbers."""
        sign = (value - self._centre) >> 63
        distance = ((value - self._centre) ^ sign) >> self._shift
        octave = max(bit_length(distance) - 5, 0)
        return ((octave << 4) + (distance >> octave)) ^ sign

    def _edge(self, cell: int) -> int:
        """A cell's least value, less the centre."""
        signed = cell + self._first
        octave = max((abs(signed) >> 4) - 1, 0)
        distance = abs(signed) - (octave << 4) << octave + self._shift
        return distance if signed >= 0 else -distance


@functools.cache
def _cumulative() -> Table:
    """Each shape's distribution function at each step, by the midpoint rule."""
    points: list[float] = []
    for shape in SHAPES:
        middles = ((step + 0.5) / _STEPS for step in range(_REACH * _STEPS))
        masses = [1.0 / math.prod([1.0 + x * x / shape.width] * shape.power) for x in middles]
        sums = [0.0, *itertools.accumulate([*masses[::-1], *masses, 0.0])]
        points += (each / sums[-1] * (1 << _TOTAL_BITS) for each in sums)
    return table_of(points, "d")
