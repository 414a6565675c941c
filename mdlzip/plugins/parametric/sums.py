"""The code for the sum of some counts under NML, which gives all samples with one sum a fixed share of it.

The weight of a sum is the greatest likelihood of all those samples together, times any luckiness.
"""

import math

from mdlzip.kit import Channel, compiled, zeros
from mdlzip.plugins.parametric.portable import exp_minus, log1p, peak_mass

MOST_SUM = 1 << 61

_PANELS = 16
_NODE = 0.5 / math.sqrt(3.0)
_LUCKY_REACH = 64.0
_OCTAVES = 104


class Sums:
    """Of `count` samples. The mean is at most `most`, or with `luck` has weight exp(-luck mean / most)."""

    def __init__(self, is_geometric: bool, count: int, most: int, luck: float) -> None:
        self._is_geometric, self._count = is_geometric, float(count)
        self._rate = log1p(luck / most / count) if luck else 0.0
        greatest = count * most + (count * most >> 48)  # The margin keeps it in, however floats round.
        self._stop = _LUCKY_REACH / self._rate if luck else float(greatest + 1)
        self._onwards = zeros(_OCTAVES + 1, "d")

    @compiled
    def total(self) -> float:
        """The normaliser: Shtarkov's sum, as it is repaired."""
        for octave in range(_OCTAVES - 1, -1, -1):
            self._onwards[octave] = self._onwards[octave + 1] + self._in_octave(octave)
        return self._onwards[0]

    @compiled
    def receive(self, channel: Channel) -> int:
        """The sum: first how many bits it has, and then each of them."""
        self.total()
        octave = 0
        while 1 << octave <= MOST_SUM and _reaches(
            channel, 1 << octave, self._onwards[octave + 1], self._in_octave(octave)
        ):
            octave += 1
        low = (1 << octave) >> 1
        for place in range(octave - 2, -1, -1):
            width = float(1 << place)
            lower, upper = self._mass(float(low), width), self._mass(float(low) + width, width)
            if _reaches(channel, low + (1 << place), upper, lower):
                low += 1 << place
        channel.settle_parameter(low)
        return low

    def _in_octave(self, octave: int) -> float:
        """The weight of the sums that have this many bits."""
        first = float(1 << octave // 2) * float(1 << (octave + 1) // 2) / 2.0
        return self._mass(first, first) if octave else 1.0

    def _mass(self, first: float, width: float) -> float:
        """Of `width` sums. Many are integrated, by Gauss's two-point rule."""
        width, mass = min(width, self._stop - first), 0.0
        if width <= 2 * _PANELS:
            for step in range(math.ceil(max(width, 0.0))):
                mass += self._weight(first + step)
            return mass
        step_width = width / _PANELS
        for panel in range(_PANELS):
            middle = first - 0.5 + (panel + 0.5) * step_width
            mass += self._weight(middle - _NODE * step_width) + self._weight(middle + _NODE * step_width)
        return mass * step_width / 2.0

    def _weight(self, total: float) -> float:
        if self._is_geometric:
            both = total + self._count
            return peak_mass(total) * peak_mass(self._count) / peak_mass(both) * (self._count / both)
        return peak_mass(total) * exp_minus(self._rate * total)


def _reaches(channel: Channel, threshold: int, upper: float, lower: float) -> bool:
    return upper > 0.0 and lower > 0.0 and channel.parameter_reaches(threshold, upper / lower)
