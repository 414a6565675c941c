"""Numbers from arrays, .npy files and WAV files."""

import io
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mdlzip.errors import NumbersError, describe
from mdlzip.numeric.headers import recognise
from mdlzip.numeric.reading.request import Request, counted, label_of
from mdlzip.numeric.reading.scaling import Scaled, scale
from mdlzip.numeric.stored import stored_samples

_NPY_MAGIC = b"\x93NUMPY"
_NUMERIC_KINDS = "biuf"
_UNKNOWN_LENGTHS = (0, 0x7FFFFFFF, 0xFFFFFFFF)  # What programs write when they cannot go back.


class Strided(NamedTuple):
    """Where a channel lies in a binary file."""

    offset: int
    stride: int
    width: int
    is_float: bool
    is_big_endian: bool
    samples: int
    """How many there are, with any that are missing."""


def has_magic(data: bytes) -> bool:
    return data.startswith(_NPY_MAGIC) or (data[:4] in (b"RIFF", b"RIFX", b"RF64") and data[8:12] == b"WAVE")


def read_file(data: bytes, request: Request, notes: list[str]) -> tuple[Scaled, str, Strided]:
    for key in ("delimiter", "decimal", "header"):
        if getattr(request, key) is not None:
            raise NumbersError(f"--{key} is for text, and this is a binary file")
    samples, label, place = (_read_npy if data.startswith(_NPY_MAGIC) else _read_wav)(data, request, notes)
    return scaled(samples, request, notes), label, place


def as_array(array_like: ArrayLike) -> NDArray[Any]:
    try:
        if np.ma.is_masked(array_like):
            return np.ma.filled(np.ma.asarray(array_like, np.float64), np.nan)
        array = np.asarray(array_like)
        return array.astype(np.float64) if array.dtype == object else array
    except (ValueError, TypeError, OverflowError) as error:
        raise NumbersError(f"it is not an array of numbers ({describe(error)})") from None


def column_of(array: NDArray[Any], request: Request, notes: list[str]) -> tuple[NDArray[Any], str]:
    """A view of the chosen column, and its label."""
    if not array.size or not array.itemsize:
        raise NumbersError("it holds no numbers")
    shape, array = array.shape, np.atleast_1d(array.squeeze())
    if array.ndim > (1 if array.dtype.names else 2):
        raise NumbersError(f"its shape is {shape}; save a sequence, or a table with one in each column")
    if array.dtype.names:
        names = list(array.dtype.names)
        numeric = [index for index, name in enumerate(names) if array.dtype[name].kind in _NUMERIC_KINDS]
        index = request.index_among(names, numeric)
        samples = array[names[index]]
    else:
        table = array if array.ndim == 2 else array[:, None]
        names = [""] * table.shape[1]
        index = request.index_among(names, range(len(names)))
        samples = table[:, index]
        if len(names) > len(table):
            notes.append(f"its shape is {shape}, and a column was read; for a row, save the transpose")
    if samples.dtype.kind not in _NUMERIC_KINDS or samples.ndim > 1:
        found = array.dtype[index] if array.dtype.names else array.dtype
        raise NumbersError(f"it holds values of type {found}, and not integers or floats")
    return samples, label_of(names, index)


def scaled(samples: NDArray[Any], request: Request, notes: list[str]) -> Scaled:
    is_missing = ~np.isfinite(samples)
    if is_missing.any():
        first, count = int(is_missing.argmax()), int(is_missing.sum())
        if request.missing != "skip":
            raise NumbersError(
                f"the value at index {first} is {samples[first]}; "
                f"fill it in, or give --missing skip to leave out {counted(count, 'such value')}"
            )
        notes.append(f"skipped {counted(count, 'missing value')}, from index {first}")
    present = samples[~is_missing]

    def name(index: int) -> str:
        return f"{present[index]}, at index {np.flatnonzero(~is_missing)[index]},"

    return scale(present, request.precision, name, notes)


def _read_npy(data: bytes, request: Request, notes: list[str]) -> tuple[NDArray[Any], str, Strided]:
    stream = io.BytesIO(data)
    try:
        array = np.lib.format.read_array(stream, allow_pickle=False)
    except Exception as error:  # A bad header ends in whatever parsing it or allocating for it raises.
        if "allow_pickle=False" in str(error):
            raise NumbersError(
                "it holds pickled objects, which could run code if loaded; save an array of numbers"
            ) from None
        raise NumbersError(f"it is a damaged or incomplete .npy file ({describe(error)[:200]})") from None
    if extra := len(data) - stream.tell():
        notes.append(f"skipped {counted(extra, 'byte')} after the array")
    samples, label = column_of(array, request, notes)
    offset = stream.tell() - array.nbytes + samples.ctypes.data - array.ctypes.data
    dtype = samples.dtype
    stride = max(samples.strides[0], dtype.itemsize)
    place = Strided(offset, stride, dtype.itemsize, dtype.kind == "f", dtype.str[0] == ">", len(samples))
    return samples, label, place


def _read_wav(data: bytes, request: Request, notes: list[str]) -> tuple[NDArray[Any], str, Strided]:
    layout = recognise(data)
    if layout is None:
        raise NumbersError(
            "it is a WAV file without integer samples: float, compressed, empty or damaged; "
            "convert it to PCM, or save the samples as .npy"
        )
    names = [""] * layout.channels
    index = request.index_among(names, range(layout.channels), "channel")
    stated = int.from_bytes(
        data[layout.offset - 4 : layout.offset], "big" if layout.is_big_endian else "little"
    )
    if stated not in _UNKNOWN_LENGTHS and layout.offset + stated > len(data):
        notes.append(f"the sound ends {counted(layout.offset + stated - len(data), 'byte')} early")
    samples, width = stored_samples(data, layout)[index :: layout.channels], layout.width
    offset, stride = layout.offset + index * width, layout.channels * width
    place = Strided(offset, stride, width, False, layout.is_big_endian, len(samples))
    return samples, label_of(names, index, "channel"), place
