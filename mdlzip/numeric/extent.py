"""The range of a block's samples. It is sent first, so that their cost does not depend on their type."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from mdlzip.coding.channel import Channel
from mdlzip.errors import DamagedError
from mdlzip.numeric.integers import fold_sign, integer_bits, receive_integer, unfold_sign

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_EXACT_BITS = 53
_HALF_BITS = 33  # Two halves hold any signed or unsigned sample, once it is raised by _BIAS.
_BIAS = 1 << 63


class Extent(NamedTuple):
    """The least and the greatest sample, as they are stored.

    A model sees (sample >> shift) - origin, from `low` to `high`, which a float holds exactly. That is
    the sample itself unless one lies beyond 2**53. The bits that are shifted out are sent as they are.
    """

    least: int
    greatest: int

    @classmethod
    def of(cls, stored: NDArray[Any]) -> Extent:
        return cls(int(stored.min()), int(stored.max()))

    @classmethod
    def receive(cls, channel: Channel, possible: range) -> Extent:
        if channel.parameter(2):
            extent = cls(_receive_wide(channel), _receive_wide(channel))
        else:
            least = unfold_sign(receive_integer(channel))
            extent = cls(least, least + receive_integer(channel))
        if not possible.start <= extent.least <= extent.greatest < possible.stop:
            raise DamagedError("the samples have an impossible range")
        return extent

    def parameters(self) -> list[int]:
        if self._is_wide:
            return [1, *(half for end in self for half in divmod(end + _BIAS, 1 << _HALF_BITS))]
        return [0, fold_sign(self.least), self.greatest - self.least]

    def bits(self, count: int) -> float:
        """What it costs, with the bits that are shifted out of `count` samples."""
        if self._is_wide:
            return 1 + 4 * _HALF_BITS + count * self.shift
        return 1 + sum(map(integer_bits, self.parameters()[1:]))

    def seen(self, stored: NDArray[Any]) -> NDArray[np.int64]:
        """The samples as a model sees them."""
        if self._is_wide:
            stored = (stored >> self.shift) - self.origin
        return stored.astype("int64", order="C")

    @property
    def shift(self) -> int:
        return max((self.greatest - self.least).bit_length() - _EXACT_BITS, 0) if self._is_wide else 0

    @property
    def origin(self) -> int:
        return self.least >> self.shift if self._is_wide else 0

    @property
    def low(self) -> int:
        return (self.least >> self.shift) - self.origin

    @property
    def high(self) -> int:
        return (self.greatest >> self.shift) - self.origin

    @property
    def _is_wide(self) -> bool:
        return max(-self.least, self.greatest) > 1 << _EXACT_BITS


def _receive_wide(channel: Channel) -> int:
    return (channel.parameter(1 << _HALF_BITS) << _HALF_BITS) + channel.parameter(1 << _HALF_BITS) - _BIAS
