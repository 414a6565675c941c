"""A file's bytes, shaded by what each cost: as text, or in hexadecimal if they are not text."""

import bisect
import itertools
import math
from collections.abc import Iterator

from mdlzip.lab.cost_map import Excerpt
from mdlzip.render.page import Glyph, Shaded
from mdlzip.render.text import counted, figure, is_plain, printable

# Bits a byte. Every page has the same scale, so that two models can be set side by side.
_LIMITS = 0.5, 1, 2, 4, 6, 8, 12
_LEGEND = (
    f"under {_LIMITS[0]} bits a byte",
    *(f"{low} to {high}" for low, high in itertools.pairwise(_LIMITS)),
    f"{_LIMITS[-1]} or more",
)
_SIGNS = {"\n": "↵", "\t": "\t", "\r": "\\r"}
_MOST_ESCAPES = 0.1  # The share of them that is still shown as text.
_ROW_BYTES = 32


def shaded(excerpt: Excerpt, caption: str) -> Shaded:
    text = excerpt.data.decode("utf-8", "surrogateescape")
    if sum(not (is_plain(each) or each in _SIGNS) for each in text) > _MOST_ESCAPES * len(text):
        return Shaded(f"{caption}, in hexadecimal.", list(_rows(excerpt)), _LEGEND, is_grid=True)
    return Shaded(f"{caption}.", list(_lines(excerpt, text)), _LEGEND)


def _lines(excerpt: Excerpt, text: str) -> Iterator[list[Glyph]]:
    line, at, bits = [], 0, excerpt.bits.tolist()
    for character in text:
        size, is_escape = len(character.encode("utf-8", "surrogateescape")), not is_plain(character)
        shown = _SIGNS.get(character, printable(character))
        line.append(_glyph(shown, math.fsum(bits[at : at + size]), excerpt.offset + at, size, is_escape))
        at += size
        if character == "\n":
            yield line
            line = []
    if line:
        yield line


def _rows(excerpt: Excerpt) -> Iterator[list[Glyph]]:
    glyphs = [
        _glyph(f"{byte:02x}", bits, offset)
        for offset, byte, bits in zip(itertools.count(excerpt.offset), excerpt.data, excerpt.bits.tolist())
    ]
    for start in range(0, len(glyphs), _ROW_BYTES):
        place = Glyph(f"{excerpt.offset + start:08x}", 0, f"offset {excerpt.offset + start:,}", True)
        yield [place, *glyphs[start : start + _ROW_BYTES]]


def _glyph(text: str, bits: float, offset: int, size: int = 1, is_escape: bool = False) -> Glyph:
    hint = f"{figure(bits, 2)} bits{' for ' + counted(size, 'byte') if size > 1 else ''} at {offset:,}"
    return Glyph(text, bisect.bisect(_LIMITS, bits / size), hint, is_escape)
