"""Adds up what a stream's steps cost."""

from __future__ import annotations

import math
from array import array
from typing import TYPE_CHECKING

from mdlzip.jit.primitives import Table

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_RESCALE_BITS = 64
_RESCALE = 2.0**_RESCALE_BITS


class Tally:
    """A product of probabilities, kept without taking a logarithm for each.

    It can also keep one for each of `places`.
    """

    def __init__(self, places: int = 0) -> None:
        self._product = 1.0
        self._rescaled_bits = 0
        self._by_place: Table = memoryview(array("d", [1.0]) * places)

    def pay(self, probability: float) -> None:
        self._product *= probability
        while self._product < 1.0:
            self._product *= _RESCALE
            self._rescaled_bits += _RESCALE_BITS

    def pay_at(self, place: int, probability: float) -> None:
        self.pay(probability)
        if place < len(self._by_place):
            self._by_place[place] *= probability

    def bits(self) -> float:
        return self._rescaled_bits - math.log2(self._product)

    def bits_by_place(self) -> NDArray[np.float64]:
        import numpy as np

        return np.abs(np.log2(self._by_place))
