"""Finds the WAV and .npy files in an input by their headers, in a tar or a zip too."""

from typing import NamedTuple

from mdlzip.kit import ENDLESS, Layout, stated_layout

_MAGICS = {b"WAVE": 8, b"\x93NUMPY": 0}  # With their places in a header.
_LONGEST_HEADER = 8 << 10
_LEAST_INSIDE = 8 << 10


class Recording(NamedTuple):
    """The part of one that lies in a block."""

    layout: Layout
    header: int | None
    """Where its header starts, unless that is in an earlier block."""


class Finder:
    """Is shown the blocks of one input in order, and carries a recording from one to the next."""

    def __init__(self) -> None:
        self._start = 0
        self._last = Layout(0, 0)

    def recordings_in(self, block: bytes) -> list[Recording]:
        start, self._start = self._start, self._start + len(block)
        found = [(self._last, None), *self._headers(block, start)]
        self._last = found[-1][0]
        pieces = ((layout.within(start, len(block)), header) for layout, header in found)
        return [Recording(layout, header) for layout, header in pieces if layout]

    def _headers(self, block: bytes, start: int) -> list[tuple[Layout, int | None]]:
        """Their layouts count from the start of the input."""
        found: list[tuple[Layout, int | None]] = []
        at = max(self._last.end - start, 0)
        if start == 0 and (first := stated_layout(block)):
            found, at = [(first, 0)], first.end
        coming = dict.fromkeys(_MAGICS, -1)
        while at < len(block):
            coming = {
                magic: _next(magic, block, at) if place < at else place for magic, place in coming.items()
            }
            header = min(coming.values())
            layout = stated_layout(block[header : header + _LONGEST_HEADER])
            if layout and layout.end >= _LEAST_INSIDE and layout.count < ENDLESS:
                found.append((layout._replace(offset=start + header + layout.offset), header))
                at = header + layout.end
            else:  # A long stride keeps a block of false headers quick.
                at = header + _LONGEST_HEADER // 8
        return found


def _next(magic: bytes, block: bytes, at: int) -> int:
    """Where the next header with this magic would start, or the block's end."""
    place = block.find(magic, at + _MAGICS[magic])
    return len(block) if place < 0 else place - _MAGICS[magic]
