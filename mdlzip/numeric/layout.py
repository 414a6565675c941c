"""Where a block's integers lie."""

from __future__ import annotations

from typing import NamedTuple

WIDTHS = (1, 2, 3, 4, 8)
MAX_CHANNELS = 1 << 16
ENDLESS = 1 << 62
"""The count of samples that go on to the end of the input."""

DTYPES = {
    f"{sign}{width}{order}": (width, sign == "i", order == "be")
    for width in WIDTHS
    for sign in "ui"
    for order in (("", "be") if width > 1 else ("",))
}
"""Each name's width, and whether it is signed and big-endian. Streams hold a place in this order."""


class Layout(NamedTuple):
    offset: int
    """The bytes before the first sample."""
    count: int  # type: ignore[assignment]
    """How many whole samples there are, over all channels."""
    width: int = 1
    """The bytes in a sample."""
    is_signed: bool = False
    is_big_endian: bool = False
    channels: int = 1
    is_planar: bool = False
    """Whether each channel is stored whole before the next. Otherwise they take turns."""

    @property
    def end(self) -> int:
        return self.offset + self.count * self.width

    @property
    def dtype(self) -> str:
        return "ui"[self.is_signed] + str(self.width) + "be" * (self.is_big_endian and self.width > 1)

    @property
    def values(self) -> range:
        """Those that a sample can have."""
        least = -(self.is_signed << 8 * self.width - 1)
        return range(least, least + (1 << 8 * self.width))

    def within(self, start: int, size: int) -> Layout | None:
        """The layout of a piece of the file, if any samples lie there. They start with the first channel."""
        is_cut = self.offset < start or self.end > start + size
        whole = self._replace(channels=1, is_planar=False) if self.is_planar and is_cut else self
        offset = self.offset - start
        if offset < 0:
            offset %= whole.width * whole.channels
        count = (min(self.end - start, size) - offset) // self.width
        return whole._replace(offset=offset, count=count) if count > 0 else None

    def options(self, size: int) -> dict[str, str]:
        """What tells a numeric model of this layout, in a block of this size that has no header."""
        after = size - self.end
        given = {"channels": self.channels * (self.channels > 1), "offset": self.offset}
        given |= {"tail": after if after >= self.width else 0, "planar": int(self.is_planar)}
        return {"dtype": self.dtype} | {key: str(value) for key, value in given.items() if value}
