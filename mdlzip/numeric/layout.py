"""Where a block's integers lie, as the header of a WAV or .npy file tells it."""

import math
import re
import struct
from typing import NamedTuple

WIDTHS = (1, 2, 3, 4, 8)
MAX_CHANNELS = 1 << 16

_NPY_MAGIC = b"\x93NUMPY"
_PCM, _EXTENSIBLE = 1, 0xFFFE


class Layout(NamedTuple):
    offset: int
    """The bytes before the first sample."""
    count: int  # type: ignore[assignment]
    """How many whole samples the block holds, over all channels."""
    width: int = 1
    """The bytes in a sample."""
    is_signed: bool = False
    is_big_endian: bool = False
    channels: int = 1
    """How many sequences take turns."""

    @property
    def end(self) -> int:
        return self.offset + self.count * self.width


def recognise(block: bytes) -> Layout | None:
    """The layout that the header states, cut down to what is there. None unless it holds an integer."""
    try:
        layout = _of_npy(block) if block.startswith(_NPY_MAGIC) else _of_wav(block)
    except struct.error:  # The header is cut short.
        return None
    if layout is None or layout.width not in WIDTHS:
        return None
    count = min(layout.count, (len(block) - layout.offset) // layout.width)
    channels = layout.channels if 1 <= layout.channels <= MAX_CHANNELS else 1
    return layout._replace(count=count, channels=channels) if count > 0 else None


def _of_npy(block: bytes) -> Layout | None:
    (version,) = struct.unpack_from("B", block, len(_NPY_MAGIC))
    prefix = struct.Struct("<8xH" if version == 1 else "<8xI")
    offset = prefix.size + prefix.unpack_from(block)[0]
    header = block[prefix.size : offset]
    dtype = re.search(rb"'descr': *'([<>|])([iu])([1248])'", header)
    shape = re.search(rb"'shape': *\(([0-9L, ]{0,400})\)", header)
    if not dtype or not shape:
        return None
    sides = [int(side) for side in re.findall(rb"[0-9]+", shape[1])]
    is_interleaved = len(sides) > 1 and not re.search(rb"'fortran_order': *True", header)
    channels = sides[-1] if is_interleaved else 1
    return Layout(offset, math.prod(sides), int(dtype[3]), dtype[2] == b"i", dtype[1] == b">", channels)


def _of_wav(block: bytes) -> Layout | None:
    if block[:4] not in (b"RIFF", b"RIFX", b"RF64") or block[8:12] != b"WAVE":
        return None
    order = ">" if block.startswith(b"RIFX") else "<"
    at, width, channels = 12, 0, 0
    while True:
        name, length = struct.unpack_from(order + "4sI", block, at)
        at += 8
        if name == b"fmt ":
            encoding, channels, frame_size = struct.unpack_from(order + "HH8xH", block, at)
            if encoding == _EXTENSIBLE:
                (encoding,) = struct.unpack_from(order + "I", block, at + 24)
            width = frame_size // channels if encoding == _PCM and channels else 0
        elif name == b"data":
            if not width:
                return None
            # A program that writes to a pipe leaves the length as zero, or as too much.
            return Layout(at, (length or len(block)) // width, width, width > 1, order == ">", channels)
        elif not name.isascii() or name < b" ":  # Or a file of zeros would be walked to its end.
            return None
        at += length + length % 2
