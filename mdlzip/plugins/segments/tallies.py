"""What a search knows of one stretch of samples, as it grows. The searches work on either kind of tally."""

import math
from typing import Protocol

from mdlzip.kit import Table, compiled, zeros
from mdlzip.plugins.segments.grid import Grid, deviation_before_rounding

TWO_PI_E = 2 * math.pi * math.e
ROUNDING_BITS = 0.5 / math.log(2)
"""What the data lose, on average, to each parameter's being on the grid."""

SQUARES, LIKELIHOOD, LENGTH = range(3)


class Tally(Protocol):
    size: int
    """Of the whole sequence."""

    def reserve(self, rows: int) -> None:
        """Make room for this many saved tallies. Call it outside compiled code."""

    def clear(self, at: int) -> None:
        """Start a stretch that will hold this place."""

    def add(self, at: int) -> None: ...

    def save(self, row: int) -> None: ...

    def absorb(self, row: int) -> None:
        """Add a whole saved stretch."""

    def cost(self) -> float:
        """What a search minimises the sum of."""

    def bits(self) -> float:
        """About the stretch's own share of the stream's length."""


class Moments:
    """Sums are taken from a sample of the stretch itself. Running totals would lose a quiet one's digits."""

    def __init__(self, values: Table, grid: Grid, objective: int, floor: float) -> None:
        self.values, self.size, self.grid = values, len(values), grid
        self._objective, self._floor = objective, floor
        self.origin = self.length = 0
        self.total = self._squares = 0.0
        self.reserve(0)

    def reserve(self, rows: int) -> None:
        self._integers, self._floats = zeros(2 * rows, "q"), zeros(2 * rows, "d")

    def clear(self, at: int) -> None:
        self.origin, self.length, self.total, self._squares = self.values[at], 0, 0.0, 0.0

    def add(self, at: int) -> None:
        distance = float(self.values[at] - self.origin)
        self.length += 1
        self.total += distance
        self._squares += distance * distance

    def save(self, row: int) -> None:
        self._integers[2 * row], self._integers[2 * row + 1] = self.origin, self.length
        self._floats[2 * row], self._floats[2 * row + 1] = self.total, self._squares

    def absorb(self, row: int) -> None:
        distance, length = float(self._integers[2 * row] - self.origin), self._integers[2 * row + 1]
        total, squares = self._floats[2 * row], self._floats[2 * row + 1]
        self.length += length
        self.total += total + distance * length
        self._squares += squares + distance * (2.0 * total + distance * length)

    def residual(self) -> float:
        """The sum of squared distances from the mean."""
        return max(self._squares - self.total * self.total / self.length, 0.0)

    def cost(self) -> float:
        if self._objective == SQUARES:
            return self.residual()
        if self._objective == LENGTH:
            return self.bits()
        return 0.5 * self.length * math.log2(TWO_PI_E * (self.residual() / self.length + self._floor))

    def bits(self) -> float:
        if self._objective == SQUARES:  # The rest depends on the variance, which all segments share.
            return 0.5 * math.log2(self.length)
        variance = self.residual() / self.length
        means = self.grid.means(self.grid.spacing(deviation_before_rounding(variance), self.length))
        parameter_bits = math.log2(float(means) * self.grid.deviations(self.length))
        data_bits = 0.5 * self.length * math.log2(1.0 + TWO_PI_E * variance)
        return parameter_bits + data_bits + (2 * ROUNDING_BITS if variance else 0.0)


class Counts:
    """The cost is whole[length] less the sum of part[count], for the `objective` (whole, part). So is KT."""

    def __init__(self, symbols: Table, levels: int, objective: tuple[Table, Table], kt: tuple[Table, Table]):
        self._symbols, self.size = symbols, len(symbols)
        self._whole, self._part = objective
        self._kt_whole, self._kt_part = kt
        self._counts = zeros(levels, "i")
        self._length, self._parts = 0, 0.0
        self.reserve(0)

    def reserve(self, rows: int) -> None:
        self._rows = zeros(rows * len(self._counts), "i")

    def clear(self, at: int) -> None:
        self._length, self._parts = 0, 0.0
        for symbol in range(len(self._counts)):
            self._counts[symbol] = 0

    def add(self, at: int) -> None:
        symbol = self._symbols[at]
        count = self._counts[symbol]
        self._counts[symbol] = count + 1
        self._parts += self._part[count + 1] - self._part[count]
        self._length += 1

    def save(self, row: int) -> None:
        for symbol in range(len(self._counts)):
            self._rows[row * len(self._counts) + symbol] = self._counts[symbol]

    def absorb(self, row: int) -> None:
        length, parts = 0, 0.0
        for symbol in range(len(self._counts)):
            count = self._counts[symbol] + self._rows[row * len(self._counts) + symbol]
            self._counts[symbol] = count
            length, parts = length + count, parts + self._part[count]
        self._length, self._parts = length, parts

    def cost(self) -> float:
        return self._whole[self._length] - self._parts

    def bits(self) -> float:
        bits = self._kt_whole[self._length]
        for symbol in range(len(self._counts)):
            bits -= self._kt_part[self._counts[symbol]]
        return bits


def take(tally: Tally, start: int, stop: int) -> None:
    tally.clear(start)
    for at in range(start, stop):
        tally.add(at)


@compiled
def total(tally: Tally, edges: Table, in_bits: bool) -> float:
    """The sum of the segments' costs, or of their bits."""
    result = 0.0
    for segment in range(len(edges) - 1):
        take(tally, edges[segment], edges[segment + 1])
        result += tally.bits() if in_bits else tally.cost()
    return result
