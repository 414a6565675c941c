"""Reads the layout that the header of a WAV or .npy file states."""

import math
import re
import struct

from mdlzip.numeric.layout import ENDLESS, MAX_CHANNELS, WIDTHS, Layout

_NPY_MAGIC = b"\x93NUMPY"
_EXTENSIBLE = 0xFFFE
_PCM = 1, 1 << 16  # In RIFX, sox swaps only the first two bytes of an extensible header's encoding.
# A program that writes to a pipe leaves the length as zero, or as about the most that it can be.
_LEAST_UNKNOWN_LENGTH = 0x7FFF0000


def recognise(block: bytes) -> Layout | None:
    """The layout that the header states, cut down to what is there. None unless it holds an integer."""
    layout = stated_layout(block)
    return layout and layout.within(0, len(block))


def stated_layout(start: bytes) -> Layout | None:
    """The layout of a whole file, from its start. Its count is ENDLESS if the header gives none."""
    try:
        layout = _of_npy(start) if start.startswith(_NPY_MAGIC) else _of_wav(start)
    except struct.error:  # The header is cut short.
        return None
    if layout is None or layout.width not in WIDTHS:
        return None
    return layout if 1 <= layout.channels <= MAX_CHANNELS else layout._replace(channels=1, is_planar=False)


def _of_npy(block: bytes) -> Layout | None:
    (version,) = struct.unpack_from("B", block, len(_NPY_MAGIC))
    prefix = struct.Struct("<8xH" if version == 1 else "<8xI")
    offset = prefix.size + prefix.unpack_from(block)[0]
    header = block[prefix.size : offset]
    dtype = re.search(rb"'descr': *'([<>|])([iubmM])([1248])['[]", header)
    shape = re.search(rb"'shape': *\(([0-9L, ]{0,400})\)", header)
    if not dtype or not shape:
        return None
    sides = [int(side) for side in re.findall(rb"[0-9]+", shape[1]) if int(side) != 1] or [1]
    count = math.prod(sides)
    innermost = sides[0 if re.search(rb"'fortran_order': *True", header) else -1]
    # Time is taken to be the longer way through the array, so a table and its transpose are alike.
    channels = min(innermost, count // max(innermost, 1))
    is_planar = 1 < channels < innermost
    return Layout(offset, count, int(dtype[3]), dtype[2] in b"imM", dtype[1] == b">", channels, is_planar)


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
            width = frame_size // channels if encoding in _PCM and channels else 0
        elif name == b"data":
            if not width:
                return None
            count = length // width if 0 < length < _LEAST_UNKNOWN_LENGTH else ENDLESS
            return Layout(at, count, width, width > 1, order == ">", channels)
        elif not name.isascii() or name < b" ":  # Or a file of zeros would be walked to its end.
            return None
        at += length + length % 2
