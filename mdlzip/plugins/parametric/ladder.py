"""Draws a sample under any distribution function, in one step of the coder however far out it lies.

The integers are grouped into rungs, which widen with the distance from the centre as floating-point numbers
do. Each rung has its mass and a little more, so no value is impossible and rounding cannot reorder them.
"""

from typing import Generic, Protocol, TypeVar

from mdlzip.kit import Channel, DamagedError, Samples, bit_length, zeros

_PRECISION = 14  # A rung is one value, or at most 2**-13 of the scale or of the distance.
_TOTAL = 1 << 49
# It must exceed a curve's rounding errors, which are a few units. So the least probability is 2**-44.
_FLOOR = 32
_CAPPED_BELOW = 16 * _FLOOR
_MOST_REMEMBERED = 1 << 18


class Curve(Protocol):
    centre: int
    scale: float

    def below(self, value: int) -> float:
        """The probability of less than this. It may not fall by 2**-45 as the value rises."""

    def near(self, share: float) -> int:
        """The value that has this share below it and within it. A wrong one costs a decoder only time."""


C = TypeVar("C", bound=Curve)


class Ladder(Generic[C]):
    """`capped` counts the samples that were so unlikely that the floor made them visibly cheaper.

    If no lane's curve ever changes, give `fixed_samples`, and weights are remembered as far as there is room.
    """

    def __init__(self, curve: C, lanes: int, fixed_samples: int) -> None:
        self.curve = curve
        self._remembered = zeros(min(fixed_samples, _MOST_REMEMBERED), "q")
        self._places, self._place, self._taken = zeros(lanes, "q"), 0, 1  # A place of 0 is none.
        self.capped = self.cells = self._centre = self._shift = self._first = 0

    def draw(self, channel: Channel, samples: Samples, lane: int, origin: int, low: int, high: int) -> int:
        """Draw and settle a sample that is known to be from `low` to `high`. The curve starts at `origin`.

        Knowing that only shortens the decoder's search. The mass outside lies unused in the two end cells.
        """
        self._centre = origin + self.curve.centre
        self._shift = max(bit_length(int(self.curve.scale)) - _PRECISION, 0)
        self._first = self._rung(low) - 1
        self.cells = self.cell_of(high) + 2
        if not self._places[lane] and self._taken + self.cells < len(self._remembered):
            self._places[lane], self._taken = self._taken, self._taken + self.cells + 1
        self._place = self._places[lane]
        cell, start, stop = samples.guessed_cell(channel, self)
        self.capped += stop - start < _CAPPED_BELOW
        value = samples.uniform(
            channel, self._centre + self._start(cell), self._centre + self._start(cell + 1) - 1
        )
        if not low <= value <= high:
            raise DamagedError("a sample lies outside its channel's range")
        return value - origin

    def cell_of(self, value: int) -> int:
        return self._rung(value) - self._first

    def cell_near(self, share: float) -> int:
        value = self._centre + (self.curve.near(share) - self.curve.centre)
        return min(max(self.cell_of(value), 0), self.cells - 1)

    def below(self, cell: int) -> int:
        if cell == 0:
            return 0
        if self._place and self._remembered[self._place + cell]:
            return self._remembered[self._place + cell]
        share = 1.0 if cell == self.cells else self.curve.below(self.curve.centre + self._start(cell))
        weight = int(share * _TOTAL) + cell * _FLOOR
        if self._place:
            self._remembered[self._place + cell] = weight
        return weight

    def _rung(self, value: int) -> int:
        """Rungs 0 and -1 meet at the centre, and the two sides mirror each other."""
        sign = (value - self._centre) >> 63
        distance = ((value - self._centre) ^ sign) >> self._shift
        octave = max(bit_length(distance) - _PRECISION - 1, 0)
        return ((octave << _PRECISION) + (distance >> octave)) ^ sign

    def _start(self, cell: int) -> int:
        """The cell's least value, less the centre."""
        rung = cell + self._first
        octave = max((abs(rung) >> _PRECISION) - 1, 0)
        distance = (abs(rung) - (octave << _PRECISION)) << (octave + self._shift)
        return distance if rung >= 0 else -distance
