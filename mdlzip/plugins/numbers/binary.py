"""The rest of a .npy or WAV file: what its samples hold beyond the numbers, and all its other bytes.

A sample is handled as a word, which is its bits as an unsigned integer.
"""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlzip.numeric.reading import Strided

Words = NDArray[np.uint64]

_FIELDS = struct.Struct("<IIB???I")
_FLOAT_WIDTHS = (2, 4, 8)
_BYTE_STEPS = np.array([256**place for place in range(8)], np.uint64)


class Fields(NamedTuple):
    offset: int
    stride: int
    width: int
    is_float: bool
    is_big_endian: bool
    has_remainders: bool
    """Whether each word is sent as its distance from the lowest float that rounds to its number."""
    patches: int
    """How many words are sent whole, with their places."""


def rest_of(block: bytes, values: NDArray[np.int64], precision: int, place: Strided) -> bytes:
    choices = (False, True) if place.is_float else (False,)
    return min(
        (_rest(block, values, precision, Fields(*place[:5], each, 0), place.samples) for each in choices),
        key=len,
    )


def _rest(block: bytes, values: NDArray[np.int64], precision: int, fields: Fields, count: int) -> bytes:
    data = np.frombuffer(block, np.uint8)
    words = _words(_samples(data, fields, count))
    is_patched = _is_missing(words, fields)
    has_number = ~is_patched
    lowest, is_sent = _expected(values, precision, fields)
    remainders = _bytes(words[has_number] - lowest) * is_sent
    is_patched[has_number] = lowest + _words(remainders) != words[has_number]
    steps = np.diff(np.flatnonzero(is_patched), prepend=0).astype("<u4")
    patches = _bytes(words[is_patched])[:, : fields.width]
    parts = steps, patches, remainders[is_sent], data[_is_other(len(block), fields, count)]
    return _FIELDS.pack(*fields._replace(patches=len(steps))) + b"".join(part.tobytes() for part in parts)


def rebuilt(rest: bytes, values: NDArray[np.int64], precision: int, size: int) -> bytes:
    fields = Fields(*_FIELDS.unpack_from(rest))
    widths = _FLOAT_WIDTHS if fields.is_float else range(1, 9)
    if fields.width not in widths or fields.width > fields.stride or fields.has_remainders > fields.is_float:
        raise ValueError("the samples have an unknown type")
    steps = np.frombuffer(rest, "<u4", fields.patches, _FIELDS.size)
    places = np.cumsum(steps, dtype=np.int64)
    tail = np.frombuffer(rest, np.uint8, offset=_FIELDS.size + steps.nbytes)
    patches = _words(tail[: len(steps) * fields.width].reshape(len(steps), fields.width))
    tail = tail[len(steps) * fields.width :]

    missing = places[_is_missing(patches, fields)]
    count = len(values) + len(missing)
    if fields.offset + (count - 1) * fields.stride + fields.width > size or (places >= count).any():
        raise ValueError("the samples do not fit the block")
    has_number = np.ones(count, bool)
    has_number[missing] = False

    lowest, is_sent = _expected(values, precision, fields)
    sent = int(is_sent.sum())
    if len(tail) != sent + size - count * fields.width or not steps[1:].all():
        raise ValueError("the parts do not add up")
    remainders = np.zeros(is_sent.shape, np.uint8)
    remainders[is_sent] = tail[:sent]
    words = np.zeros(count, np.uint64)
    words[has_number] = lowest + _words(remainders)
    words[places] = patches

    data = np.zeros(size, np.uint8)
    data[_is_other(size, fields, count)] = tail[sent:]
    _samples(data, fields, count)[:] = _bytes(words)[:, : fields.width]
    return data.tobytes()


def _expected(values: NDArray[np.int64], precision: int, fields: Fields) -> tuple[Words, NDArray[np.bool]]:
    """Each number's word before its remainder is added, and which bytes of that remainder are sent."""
    lengths = np.zeros(len(values), np.intp)
    if not fields.is_float:
        whole = values // 10 ** min(precision, 18)  # At a higher precision only zero is in range.
        words = _words(_bytes(whole.astype(np.uint64))[:, : fields.width])
    elif not fields.has_remainders:
        words = _float_words(values.astype(np.float64), precision, fields.width)
    else:
        half = np.sign(values) * 0.5
        words = _float_words(values - half, precision, fields.width)
        spans = _float_words(values + half, precision, fields.width) - words
        lengths = np.where(values == 0, fields.width, np.searchsorted(_BYTE_STEPS, spans, "right"))
    return words, np.arange(8) < lengths[:, None]


def _float_words(scaled: NDArray[np.float64], precision: int, width: int) -> Words:
    """One division and one conversion, which IEEE 754 fixes to the bit."""
    with np.errstate(all="ignore"):
        return (scaled / float(10**precision)).astype(f"f{width}").view(f"u{width}").astype(np.uint64)


def _is_missing(words: Words, fields: Fields) -> NDArray[np.bool]:
    """NaN and the infinities have no number."""
    if not fields.is_float:
        return np.zeros(len(words), bool)
    return ~np.isfinite(words.astype(f"u{fields.width}").view(f"f{fields.width}"))


def _samples(data: NDArray[np.uint8], fields: Fields, count: int) -> NDArray[np.uint8]:
    """A view with a row for each sample, least significant byte first."""
    rows = np.ndarray((count, fields.width), np.uint8, data, fields.offset, (fields.stride, 1))
    return rows[:, ::-1] if fields.is_big_endian else rows


def _is_other(size: int, fields: Fields, count: int) -> NDArray[np.bool]:
    is_other = np.ones(size, np.uint8)
    _samples(is_other, fields, count)[:] = 0
    return is_other.view(bool)


def _words(rows: NDArray[np.uint8]) -> Words:
    wide = np.zeros((len(rows), 8), np.uint8)
    wide[:, : rows.shape[1]] = rows
    return wide.view("<u8")[:, 0]


def _bytes(words: Words) -> NDArray[np.uint8]:
    return words.astype("<u8").view(np.uint8).reshape(-1, 8)
