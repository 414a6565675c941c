"""The distribution of a residual: a mixture of 32 slices of a heavy-tailed curve, with learnt weights.

A residual d of scale s lies at d / sqrt(d^2 + (2s)^2), between -1 and 1. That range is cut into equal
slices, and the distribution function is a straight line across each. So it and its inverse need only a
square root, which every CPU rounds alike.
"""

import math

from mdlzip.kit import LANES, count_nonzero, float_bits, load, scratch, store
from mdlzip.plugins.samples.lanes import between

_SLICES = 2 * LANES
_WIDTH = 2.0
_EVEN_SHARE = 2.0**-12  # Spread over all slices, so that none is ever given up.
_LEAST_RATE, _WORTH_OF_THE_START = 2.0**-13, 100.0
_LEAST_NORMAL = 2.0**-60  # CPUs are slow on the smallest floats.
_PLACES = [2 * knot / _SLICES - 1 for knot in range(_SLICES + 1)]
_STUDENT = [0.5 + 0.75 * place - 0.25 * place * place * place for place in _PLACES]  # Of four degrees.


class Shape:
    def __init__(self) -> None:
        self._learnt = scratch(_STUDENT[:-1], "f")
        self._floor = scratch([_EVEN_SHARE * knot / _SLICES for knot in range(_SLICES)], "f")
        self._knots = scratch(_STUDENT, "f")
        """The share below each slice."""
        self._seen = _WORTH_OF_THE_START

    def share_below(self, residual: float, scale: float) -> float:
        reach = _WIDTH * scale
        place = (residual / math.sqrt(residual * residual + reach * reach) + 1.0) * (_SLICES / 2)
        knot = min(int(place), _SLICES - 1)
        return self._knots[knot] + (place - knot) * (self._knots[knot + 1] - self._knots[knot])

    def residual_at(self, share: float, scale: float) -> float:
        """Nearly the inverse of `share_below`."""
        knot = -1
        for at in range(0, _SLICES, LANES):
            knot += LANES - count_nonzero(float_bits(share - load(self._knots, at)) >> 31)
        knot = max(knot, 0)
        across = (share - self._knots[knot]) / (self._knots[knot + 1] - self._knots[knot] + _LEAST_NORMAL)
        place = (knot + across) * (2 / _SLICES) - 1.0
        return _WIDTH * scale * place / math.sqrt(max(1.0 - place * place, _LEAST_NORMAL))

    def update(self, start: float, stop: float) -> None:
        """The sample had the shares from `start` to `stop`. Each slice gains by its part of them."""
        rate = max(1.0 / self._seen, _LEAST_RATE)
        self._seen += 1.0
        for at in range(0, _SLICES, LANES):
            part_below = between((load(self._knots, at) - start) * (1.0 / (stop - start)), 0.0, 1.0)
            learnt = between(load(self._learnt, at) * (1.0 - rate) + part_below * rate, _LEAST_NORMAL, 1.0)
            store(self._learnt, at, learnt)
            store(self._knots, at, learnt * (1.0 - _EVEN_SHARE) + load(self._floor, at))
