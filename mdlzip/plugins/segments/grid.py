"""The means and deviations that a stream can name. A longer segment tells more of them apart.

Both have about the spacing that is best on average: sqrt(12 / length) in units of the Fisher information.
"""

import math

from mdlzip.kit import bit_length

_LEAST_DEVIATION = 1 / 16
_CONSTANT_BELOW = 2 * _LEAST_DEVIATION  # Nearly all the mass is then on one integer.
_MOST_MEAN_BITS = 56


class Grid:
    def __init__(self, low: int, high: int) -> None:
        self._low, self._span = low, high - low
        self._octaves = bit_length(self._span) + 4

    def deviations(self, length: int) -> int:
        return self._octaves * _steps_in_octave(length)

    def deviation(self, index: int, length: int) -> float:
        steps = _steps_in_octave(length)
        return _LEAST_DEVIATION * (1 << index // steps) * (1.0 + (index % steps + 0.5) / steps)

    def nearest_deviation(self, variance: float, length: int) -> int:
        scaled, steps = deviation_before_rounding(variance) / _LEAST_DEVIATION, _steps_in_octave(length)
        octave = bit_length(int(scaled)) - 1
        return min(octave * steps + int((scaled / (1 << octave) - 1.0) * steps), self.deviations(length) - 1)

    def spacing(self, deviation: float, length: int) -> int:
        """The means are 2**spacing apart."""
        if deviation < _CONSTANT_BELOW:
            return 0
        most = deviation * math.sqrt(24.0 / length)
        spacing = bit_length(int(most)) - 1 if most >= 1.0 else -bit_length(int(1.0 / most))
        return max(spacing, bit_length(self._span) - _MOST_MEAN_BITS)

    def means(self, spacing: int) -> int:
        return 1 + (self._span << -spacing if spacing < 0 else -(-self._span >> spacing))

    def mean(self, index: int, spacing: int) -> float:
        if spacing >= 0:
            return float(self._low + (index << spacing))
        return float(self._low + (index >> -spacing)) + (index & (1 << -spacing) - 1) / (1 << -spacing)

    def nearest_mean(self, whole: int, rest: float, spacing: int) -> int:
        """The index nearest to whole + rest."""
        if spacing > 0:
            index = whole - self._low + math.floor(rest) + (1 << spacing - 1) >> spacing
        else:
            index = (whole - self._low << -spacing) + math.floor(rest * (1 << -spacing) + 0.5)
        return min(max(index, 0), self.means(spacing) - 1)


def deviation_before_rounding(variance: float) -> float:
    """About the deviation of a normal curve that has this variance once it is rounded to integers."""
    if variance >= 0.25:
        return math.sqrt(variance - 1 / 12)
    # The variance is now the mass of the two tails beyond a half. This is a fit to their inverse.
    return math.sqrt(0.125 / (-0.8 * math.log(max(variance, 1e-17)) - 0.4))


def _steps_in_octave(length: int) -> int:
    return 1 + int(math.sqrt(length / 12.0))
