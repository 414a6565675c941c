"""The filter's output: the numbers as a .npy file, the rest of the block, and a byte for the kind of rest.

`rebuilt` and all that it calls are frozen, and owe nothing to the reader. docs/numbers.md has the format.
"""

import contextlib
import re
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import DamagedError
from mdlzip.numeric.reading import Column, Request, locate
from mdlzip.plugins.numbers import binary, text

_UNCHANGED, _TEXT, _BINARY = b"\0", b"\1", b"\2"
_MOST_PRECISION = 22
_MAGIC = b"\x93NUMPY\1\0"
_HEADER = re.compile(
    _MAGIC + rb"..\{'descr':'(<i[1248])','fortran_order':False,'shape':\(([1-9][0-9]{0,9}),\)\}\n", re.DOTALL
)


def taken_apart(block: bytes, settings: dict[str, Any]) -> bytes:
    # The first block of a long text ends inside a row, and can be read without that row.
    for end in dict.fromkeys([len(block), block.rfind(b"\n") + 1]):
        with contextlib.suppress(Exception):  # No block is a reason for compression to fail.
            filtered = _apart(block, end, Request(**settings))
            if rebuilt(filtered, len(block)) == block:
                return filtered
    return block + _UNCHANGED


def rebuilt(filtered: bytes, size: int) -> bytes:
    try:
        block = filtered[:-1] if filtered.endswith(_UNCHANGED) else _together(filtered, size)
    except (ValueError, struct.error) as error:
        raise DamagedError(f"it is not what the numbers filter writes ({error})") from None
    if len(block) != size:
        raise DamagedError("it is not what the numbers filter writes (the size is wrong)")
    return block


def _apart(block: bytes, end: int, request: Request) -> bytes:
    (values, precision, _, _, needed), place = locate(block[:end], request)
    if not needed:
        return block + _UNCHANGED
    if isinstance(place, Column):
        rest, kind = text.rest_of(block, values, precision, place), _TEXT
    else:
        rest, kind = binary.rest_of(block, values, precision, place), _BINARY
    return b"".join([_npy(values), rest, bytes([precision]), kind])


def _npy(values: NDArray[np.int64]) -> bytes:
    bits = max(int(values.max()), ~int(values.min())).bit_length() + 1
    dtype = f"<i{next(width for width in (1, 2, 4, 8) if bits <= 8 * width)}"
    header = f"{{'descr':'{dtype}','fortran_order':False,'shape':({len(values)},)}}\n".encode()
    return _MAGIC + struct.pack("<H", len(header)) + header + values.astype(dtype).tobytes()


def _together(filtered: bytes, size: int) -> bytes:
    header = _HEADER.match(filtered)
    if not header or int(header[2]) > size or filtered[-1:] not in (_TEXT, _BINARY):
        raise ValueError("the numbers have a wrong header")
    stored = np.frombuffer(filtered, header[1].decode(), int(header[2]), header.end())
    rest, precision = filtered[header.end() + stored.nbytes : -2], filtered[-2]
    if precision > _MOST_PRECISION:
        raise ValueError("the precision is too high")
    rebuild = text.rebuilt if filtered.endswith(_TEXT) else binary.rebuilt
    return rebuild(rest, stored.astype(np.int64), precision, size)
