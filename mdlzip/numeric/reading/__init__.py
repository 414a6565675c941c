"""Reads one sequence of numbers from a .npy file, a WAV file or text. docs/numbers.md is its manual.

Whatever is skipped, rounded or assumed is said in a note. What cannot be told raises NumbersError.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mdlzip.errors import NumbersError
from mdlzip.numeric.headers import recognise
from mdlzip.numeric.reading import arrays, dialect, text
from mdlzip.numeric.reading.arrays import Strided
from mdlzip.numeric.reading.column import Column
from mdlzip.numeric.reading.request import Request
from mdlzip.spec import Stage

__all__ = [
    "Column",
    "Numbers",
    "NumbersError",
    "Request",
    "Strided",
    "is_numbers",
    "locate",
    "numbers_of",
    "read_numbers",
    "reading_memory",
]

_GLANCE = 1 << 14


class Numbers(NamedTuple):
    values: NDArray[np.int64]
    """Each number times 10**precision. There is at least one, and all are below 2**53 in magnitude."""
    precision: int
    label: str
    """The column's name, or its number, or nothing. It is the file's own text, so escape it to show it."""
    notes: tuple[str, ...]
    """What was skipped, rounded or assumed."""
    filter: str | None
    """What goes before the `/` in `-m`, for a model to see these values. None if it sees them anyway."""


def read_numbers(
    data: bytes,
    column: str | int | None = None,
    precision: int | None = None,
    *,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    missing: str | None = None,
) -> Numbers:
    """The numbers in a file's bytes. Messages name each keyword as the flag of that name.

    column: a name, or a number from 1. `name:2` and `number:2` tell the two apart.
    precision: how many decimals to keep.
    delimiter: "comma", "semicolon", "tab", "space", "pipe" or "none".
    decimal: the decimal mark, "point" or "comma".
    header: the line that names the columns, or 0 if none does.
    missing: "refuse", or "skip" to leave out empty cells and NaN.
    """
    return locate(data, Request(column, precision, delimiter, decimal, header, missing))[0]


def locate(data: bytes, request: Request) -> tuple[Numbers, Column | Strided]:
    """The numbers, and where in the file they lie."""
    request.check()
    notes: list[str] = []
    read = arrays.read_file if arrays.has_magic(data) else text.read_file
    (values, precision), label, place = read(data, request, notes)
    layout = recognise(data)
    is_bare = layout and (layout.channels, layout.count, precision) == (1, len(values), 0)
    stage = None if is_bare else str(Stage("numbers", None, request.settings(precision)))
    return Numbers(values, precision, label, tuple(notes), stage), place


def numbers_of(
    array_like: ArrayLike,
    precision: int | None = None,
    *,
    column: str | int | None = None,
    missing: str | None = None,
) -> Numbers:
    """The numbers in a list or an array, as `read_numbers` would give them from its .npy file."""
    request = Request(column, precision, missing=missing)
    request.check()
    notes: list[str] = []
    samples, label = arrays.column_of(arrays.as_array(array_like), request, notes)
    return Numbers(*arrays.scaled(samples, request, notes), label, tuple(notes), None)


def reading_memory(data: bytes) -> int:
    """The most bytes that `read_numbers` allocates. A line of text becomes several Python objects."""
    if arrays.has_magic(data):
        return 56 * len(data)
    return 10 * len(data) + 250 * max(data.count(b"\n"), data.count(b"\r"))


def is_numbers(data: bytes) -> bool:
    """Whether a file starts as a .npy or WAV file does, or as text with a column of numbers."""
    return arrays.has_magic(data) or dialect.is_table(text.lines_of(data[:_GLANCE]))
