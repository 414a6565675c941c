"""Small pieces of text."""

import math
import re
import textwrap
import unicodedata


def printable(text: str) -> str:
    """Text that is safe on a terminal: control characters and bytes that are not UTF-8 are escaped."""
    if text.isprintable():
        return text
    return "".join(character if is_plain(character) else _escaped(character) for character in text)


def is_plain(character: str) -> bool:
    """Python takes only ASCII's space for printable, but ordinary file names have the others."""
    return character.isprintable() or unicodedata.category(character) == "Zs"


def encodable(text: str) -> str:
    """For JSON, which escapes control characters itself: only bytes that are not UTF-8 are changed."""
    return re.sub("[\ud800-\udfff]", lambda match: _escaped(match[0]), text)


def _escaped(character: str) -> str:
    is_raw_byte = 0xDC80 <= ord(character) <= 0xDCFF  # How Python carries a file name's undecodable bytes.
    return f"\\x{ord(character) & 0xFF:02x}" if is_raw_byte else ascii(character)[1:-1]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def ratio(compressed: int, original: int) -> str:
    return f"{compressed / original:.3f}" if original else "-"


def figure(value: float | None, places: int) -> str:
    return "-" if value is None else "infinite" if value == math.inf else f"{value:z,.{places}f}"


def base_name(file: str) -> str:
    return file.rpartition("/")[2]


def wrapped(text: str, width: int) -> str:
    """For a plot: printable, and in at most three lines."""
    return textwrap.fill(printable(text), width, max_lines=3, placeholder="...")
