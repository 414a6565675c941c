"""Reads and writes the samples in a block's bytes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from mdlzip.jit.kernel import compiled
from mdlzip.jit.primitives import Table
from mdlzip.jit.tables import zeros
from mdlzip.numeric.extent import Extent
from mdlzip.numeric.layout import Layout

if TYPE_CHECKING:
    from numpy.typing import NDArray


def stored_samples(block: bytes | Table, layout: Layout) -> NDArray[Any]:
    """As an array, in which the channels take turns."""
    import numpy as np

    kind = (">" if layout.is_big_endian else "<") + ("i" if layout.is_signed else "u")
    if layout.width == 3:
        padded = np.zeros((layout.count, 4), np.uint8)
        upper = padded[:, :3] if layout.is_big_endian else padded[:, 1:]
        upper[:] = np.frombuffer(block, np.uint8, 3 * layout.count, layout.offset).reshape(-1, 3)
        values = padded.view(f"{kind}4").ravel() >> 8
    else:
        values = np.frombuffer(block, f"{kind}{layout.width}", layout.count, layout.offset)
    return values.reshape(layout.channels, -1).T.ravel() if layout.is_planar else values


class Stored:
    """One sample at a time, for kernels. A number here is the sample less its `bias`, to fit an int64."""

    def __init__(self, layout: Layout) -> None:
        self.count, self.width, self.offset = layout.count, layout.width, layout.offset
        self._planes = layout.channels if layout.is_planar else 1
        self._top = 0 if layout.is_big_endian else layout.width - 1
        self._downwards = 1 if layout.is_big_endian else -1
        self._top_flip = 128 * layout.is_signed
        self._top_bias = 128 * (layout.is_signed or layout.width == 8)

    @property
    def bias(self) -> int:
        return (self._top_bias - self._top_flip) << 56

    def place(self, number: int) -> int:
        """The offset of a sample, where they are numbered as the channels take turns."""
        if self._planes > 1:
            number = number % self._planes * (self.count // self._planes) + number // self._planes
        return self.offset + number * self.width

    def read(self, block: Table, place: int) -> int:
        at = place + self._top
        value = (block[at] ^ self._top_flip) - self._top_bias
        for step in range(1, self.width):
            value = value << 8 | block[at + step * self._downwards]
        return value

    def write(self, block: Table, place: int, value: int) -> None:
        at = place + self._top
        for step in range(self.width - 1, 0, -1):
            block[at + step * self._downwards] = value & 255
            value >>= 8
        block[at] = ((value + self._top_bias) ^ self._top_flip) & 255

    def extent(self, block: bytes) -> Extent:
        ends = zeros(2, "q")
        self._find_ends(memoryview(block), ends)
        return Extent(ends[0] + self.bias, ends[1] + self.bias)

    @compiled
    def _find_ends(self, block: Table, ends: Table) -> None:
        least = greatest = self.read(block, self.offset)
        for number in range(self.count):
            value = self.read(block, self.offset + number * self.width)
            least, greatest = min(least, value), max(greatest, value)
        ends[0], ends[1] = least, greatest
