"""The normal distribution on integers, with the same probabilities on every CPU.

A value has the mass within a half of it, out to six deviations or the end of the samples' range. The
last value on each side also has the tail beyond it. Any other value is an outlier.
"""

from __future__ import annotations

import functools
import itertools
import math
from typing import TYPE_CHECKING

from mdlzip.coding.channel import Channel
from mdlzip.jit.kernel import compiled
from mdlzip.jit.primitives import Table, bit_length
from mdlzip.jit.tables import table_of
from mdlzip.numeric.samples import Samples

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

_REACH = 6.0
_TABULATED = 7  # Deviations to each side.
_STEP_BITS = 8  # The density is constant over 2**-8 of a deviation, which loses a bit in a million samples.
_STEPS = 1 << _STEP_BITS
_TOTAL = 1 << 46
_LEAST_SIGMA, _MOST_SIGMA = 2.0**-20, 2.0**56
_OUTLIER = 2.0**-20
_OCTAVE_BITS = 6


class Gaussian:
    """For samples from `low` to `high`. Make it outside compiled code, and `aim` it as often as you like."""

    def __init__(self, low: int, high: int) -> None:
        self._low, self._high = low, high
        self._cumulative = _cumulative()
        self._centre = self._first = self._last = self._cell_bits = self.cells = 0
        self._start = self._stride = 0.0

    def aim(self, mean: float, sigma: float) -> None:
        """Any numbers will do, even NaN: the mean is held within the range, and sigma above 2**-20."""
        mean = min(float(mean), float(self._high)) if mean > self._low else float(self._low)
        sigma = min(float(sigma), _MOST_SIGMA) if sigma > _LEAST_SIGMA else _LEAST_SIGMA
        self._centre = math.floor(mean)
        fraction = mean - self._centre + 0.5
        self._first = max(self._centre + math.floor(fraction - _REACH * sigma), self._low)
        self._last = min(self._centre + math.floor(fraction + _REACH * sigma), self._high)
        # Under a wide curve, neighbouring values share a cell.
        self._cell_bits = max(bit_length(int(sigma)) - _STEP_BITS - 1, 0)
        self.cells = self.cell_of(self._last) + 1
        scale = _STEPS / sigma
        self._start = (self._first - self._centre - fraction) * scale + _TABULATED * _STEPS
        self._stride = (1 << self._cell_bits) * scale

    def draw(self, channel: Channel, samples: Samples) -> int:
        """Draw and settle the next sample."""
        if self._has_outliers() and not samples.is_between(channel, self._first, self._last, 1.0 - _OUTLIER):
            return self._draw_outlier(channel, samples)
        low, high = self._ends(samples.cell(channel, self))
        return samples.uniform(channel, low, high)

    def bits(self, value: int) -> float:
        """What `draw` would cost. It takes a logarithm, so it is for searches only."""
        if not self._first <= value <= self._last:
            distance = max(value - self._last, self._first - value)
            return 1 + _OCTAVE_BITS + bit_length(distance) - 1 - math.log2(_OUTLIER)
        cell = self.cell_of(value)
        low, high = self._ends(cell)
        share = (self.below(cell + 1) - self.below(cell)) / _TOTAL / (high - low + 1)
        return -math.log2(share * (1.0 - _OUTLIER) if self._has_outliers() else share)

    def cell_of(self, value: int) -> int:
        return value - self._first >> self._cell_bits

    def below(self, cell: int) -> int:
        if cell == 0 or cell == self.cells:
            return _TOTAL if cell else 0
        place = self._start + cell * self._stride
        step = int(place)
        before = self._cumulative[step]
        return int(before + (place - step) * (self._cumulative[step + 1] - before))

    def _has_outliers(self) -> bool:
        return self._first > self._low or self._last < self._high

    def _ends(self, cell: int) -> tuple[int, int]:
        low = self._first + (cell << self._cell_bits)
        return low, min(low + (1 << self._cell_bits) - 1, self._last)

    def _draw_outlier(self, channel: Channel, samples: Samples) -> int:
        """Its side, the octave of its distance from the curve's end, and then its place in that octave."""
        is_above, octave = samples.reaches(channel, self._last + 1, 0.5), 0
        for bit in range(_OCTAVE_BITS - 1, -1, -1):
            distance = 1 << min(octave + (1 << bit), 60)
            threshold = self._last + distance if is_above else self._first - distance + 1
            if samples.reaches(channel, threshold, 0.5) == is_above:
                octave += 1 << bit
        nearest = 1 << min(octave, 60)
        low = self._last + nearest if is_above else self._first - 2 * nearest + 1
        return samples.uniform(channel, low, low + nearest - 1)


def gaussian_bits(
    values: ArrayLike, means: ArrayLike, sigmas: ArrayLike, low: int, high: int
) -> NDArray[np.float64]:
    """What `Gaussian(low, high)` pays for each value. The mean and sigma are each one number, or an array."""
    import numpy as np

    integers = np.array(values, np.int64)
    means, sigmas = (np.array(np.broadcast_to(each, len(integers)), np.float64) for each in (means, sigmas))
    bits = np.empty(len(integers))
    _measure(Gaussian(low, high), integers.data, means.data, sigmas.data, bits.data)
    return bits


@compiled
def _measure(gaussian: Gaussian, values: Table, means: Table, sigmas: Table, bits: Table) -> None:
    for at in range(len(values)):
        gaussian.aim(means[at], sigmas[at])
        bits[at] = gaussian.bits(values[at])


@functools.cache
def _cumulative() -> Table:
    """The distribution function at each step, by the midpoint rule, from products and sums alone."""
    square = 1.0 / (_STEPS * _STEPS)
    decay = 1.0 - square * (1.0 - square / 2.0 * (1.0 - square / 3.0))  # exp(-square)
    masses, ratio = [1.0], 1.0
    for _ in range(_TABULATED * _STEPS - 1):
        ratio *= decay
        masses.append(masses[-1] * ratio)
    sums = [0.0, *itertools.accumulate(masses[::-1] + masses)]
    return table_of((each / sums[-1] * _TOTAL for each in sums), "d")
