"""The rest of a text file: a template, with a mark wherever a number's spelling was taken out."""

import functools
import re
import struct
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlzip.numeric.reading import Column

_SPELL, _PASS, _TIMES = b"\1", b"\2", b"\3"
_PIECE = re.compile(b"([^\1\2\3]*+)([\1\2])(?:\3([1-9][0-9]{0,9})\3)?")
_SHORTEST_RUN = 8

_STYLE = struct.Struct("??BB")
_MOST_PLACES = 40
_BYTE_ORDER_MARKS = {b"\xff\xfe": 1, b"\xfe\xff": 2}
_WIDE_ENCODINGS = {1: "utf-16-le", 2: "utf-16-be"}
_GLANCE = 2000


class Style(NamedTuple):
    """The rule that spells a file's numbers."""

    has_comma: bool
    is_scientific: bool
    places: int
    """The fewest digits after the decimal mark."""

    def speller(self, precision: int) -> Callable[[int], bytes]:
        mark, spelled = b"," if self.has_comma else b".", _scientific if self.is_scientific else _positional

        @functools.lru_cache(1 << 16)
        def spell(value: int) -> bytes:
            whole, fraction, exponent = spelled(abs(value), precision, self.places)
            return b"-" * (value < 0) + whole + (fraction and mark) + fraction + exponent

        return spell


def rest_of(block: bytes, values: NDArray[np.int64], precision: int, column: Column) -> bytes:
    wide = _BYTE_ORDER_MARKS.get(block[:2], 0)
    text = block.decode(_WIDE_ENCODINGS[wide]).encode() if wide else block
    style = _best_style(column.spellings, values, precision)
    template = bytearray(_STYLE.pack(*style, wide))
    for piece, run in groupby(_pieces(text, map(style.speller(precision), values.data), column)):
        times = sum(1 for _ in run)
        template += piece * times if times < _SHORTEST_RUN else b"%b%b%d%b" % (piece, _TIMES, times, _TIMES)
    return bytes(template)


def rebuilt(rest: bytes, values: NDArray[np.int64], precision: int, size: int) -> bytes:
    *rule, wide = _STYLE.unpack_from(rest)
    style = Style(*rule)
    if style.places > _MOST_PLACES or wide not in (0, *_WIDE_ENCODINGS):
        raise ValueError("the style is unknown")
    spell, numbers = style.speller(precision), iter(values.data)
    text, at, left = bytearray(), _STYLE.size, len(values)
    while left:
        piece = _PIECE.match(rest, at)
        if not piece or (times := int(piece[3] or 1)) > left:
            raise ValueError("the marks are not as many as the numbers")
        gap, is_spelled = piece[1], piece[2] == _SPELL
        for value in islice(numbers, times):
            text += gap + spell(value) if is_spelled else gap
            if len(text) > 2 * size:  # UTF-8 can be half as long again as UTF-16.
                raise ValueError("the text is too long")
        at, left = piece.end(), left - times
    text += rest[at:]
    return text.decode().encode(_WIDE_ENCODINGS[wide]) if wide else bytes(text)


def _pieces(text: bytes, spellings: Iterator[bytes], column: Column) -> Iterator[bytes]:
    """The text before each number with the number's mark, and then the text after the last."""
    lines = text.splitlines(keepends=True)
    delimiter = None if column.delimiter == " " else column.delimiter.encode()
    gap, done = b"", 0
    for number, spelling in zip(column.lines, spellings, strict=True):
        if number > done + 1:
            gap += b"".join(lines[done : number - 1])
        line, done = lines[number - 1], number
        cell_start = len(line) - len(line.split(delimiter, column.place)[-1])
        at = line.find(spelling, cell_start)
        end = at + len(spelling)
        if at < 0 or line[end : end + 1].isdigit():
            yield gap + _PASS
            gap = line
        else:
            yield gap + line[:at] + _SPELL
            gap = line[end:]
    yield gap + b"".join(lines[done:])


def _best_style(spellings: list[str], values: NDArray[np.int64], precision: int) -> Style:
    step = len(values) // _GLANCE + 1
    cells = [cell.encode() for cell in spellings[::step]]
    styles = {Style(False, False, 0)}
    for cell in cells:
        if ending := re.search(rb"([.,])([0-9]{1,40})(e[+-])?[^.,]*$", cell):
            seen = Style(ending[1] == b",", bool(ending[3]), len(ending[2]))
            styles |= {seen, Style(seen.has_comma, False, 0)}

    def bytes_taken(style: Style) -> int:
        spelled = map(style.speller(precision), values[::step].tolist())
        return sum(len(spelling) for spelling, cell in zip(spelled, cells, strict=True) if spelling in cell)

    return max(sorted(styles), key=bytes_taken)


def _positional(magnitude: int, precision: int, places: int) -> tuple[bytes, bytes, bytes]:
    whole, fraction = divmod(magnitude, 10**precision)
    return b"%d" % whole, (b"%0*d" % (precision, fraction)).rstrip(b"0").ljust(places, b"0"), b""


def _scientific(magnitude: int, precision: int, places: int) -> tuple[bytes, bytes, bytes]:
    """The leading digits of the nearest binary float, as C's %e writes them, and so NumPy's savetxt."""
    numerator, denominator = (magnitude / 10**precision).as_integer_ratio()
    scale = denominator.bit_length() - 1
    exact = numerator * 5**scale  # The float times 10**scale.
    length = len(str(exact))
    digits = b"%d" % round(exact, places + 1 - length)  # Integers round exactly, with halves to even.
    exponent = len(digits) - 1 - scale
    return digits[:1], digits[1 : places + 1].ljust(places, b"0"), b"e%+03d" % exponent
