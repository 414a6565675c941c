"""Numbers from one column of a text file."""

import json
import re
from decimal import Decimal
from itertools import compress, count

import numpy as np
from numpy.typing import NDArray

from mdlzip.errors import NumbersError
from mdlzip.numeric.reading import spelling
from mdlzip.numeric.reading.column import Column, column_of, without_missing, without_sum
from mdlzip.numeric.reading.dialect import cells_of, delimiter_of, sample_of
from mdlzip.numeric.reading.request import DELIMITERS, MARKS, Request, label_of, note_skipped, shown
from mdlzip.numeric.reading.scaling import Scaled, scale
from mdlzip.numeric.reading.table import Table

_COMMENT = re.compile(
    r"[ \t]*+(?:#(?!N/A|[A-Z/0]+[!?]|#{4,7}$)|%|//)"
)  # #N/A and ##### are a sheet's errors.
_DECLARATION = re.compile(r'"?sep=([^\w"])"?\W*')
_LONG, _TINY = re.compile("[1-9][0-9]{14,}[1-9]"), re.compile("e-[0-9]{3}")


def lines_of(data: bytes) -> list[str]:
    # JSON's rule is the one wanted: UTF-8, or UTF-16 or UTF-32 by the first bytes.
    text = data.decode(json.detect_encoding(data), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def read_file(data: bytes, request: Request, notes: list[str]) -> tuple[Scaled, str, Column]:
    lines = lines_of(data)
    if "\0" in lines[0]:
        raise NumbersError("it is not text, a .npy file or a WAV file; save the numbers as one of those")
    if (request.header or 0) >= len(lines):
        raise NumbersError(f"it holds no numbers below line {request.header}")
    delimiter = DELIMITERS.get(request.delimiter or "")
    if declared := _DECLARATION.fullmatch(lines[0]):
        lines[0], delimiter = "", delimiter or declared[1]
    comments = _take_comments(lines, request, notes)
    delimiter = delimiter or delimiter_of(lines, request, notes)
    table = Table(sample_of(lines, delimiter, (request.header or 0) + 1), delimiter)
    names, start = _heading(table, lines, comments, request, notes)
    place = request.index_among(names, table.numeric)
    label = label_of(names, place)
    if request.column is None and table.width > 1:
        notes.append(f"read {shown(label)}, the only column of numbers")

    column = without_missing(column_of(table, lines, start, place, notes), request, notes)
    hint = spelling.mark_shown_by(cell for line, row in table.sample if line >= start for cell in row)
    mark, usual = MARKS.get(request.decimal or ""), "," if delimiter == ";" else "."
    numbers = spelling.normalised(column.spellings, mark, hint, usual, column.name, notes)
    floats = np.fromstring(numbers, sep="\n")
    column = without_sum(column, floats, table, lines, notes)
    return _scaled(numbers, floats[: len(column.lines)], column, request, notes), label, column


def _take_comments(lines: list[str], request: Request, notes: list[str]) -> dict[int, str]:
    """Blanks them, and returns them by line."""
    found = list(compress(count(1), map(_COMMENT.match, lines)))
    comments = {line: lines[line - 1] for line in found if line != request.header}
    for line in comments:
        lines[line - 1] = ""
    note_skipped("comment", list(comments.items()), notes)
    return comments


def _heading(
    table: Table, lines: list[str], comments: dict[int, str], request: Request, notes: list[str]
) -> tuple[list[str], int]:
    """The columns' names, and the line on which the data starts."""
    if request.header is not None:
        text = lines[request.header - 1] if request.header else ""
        return _names_in(text, table), table.sample[0][0]
    header, start = table.header(request)
    titles = [(line, lines[line - 1]) for line, row in table.sample if line < start and (line, row) != header]
    note_skipped("heading line", titles, notes)
    if header:
        line, names = header
        if any(spelling.is_number(word) for name in names for word in name.split()):
            notes.append(f"took line {line} for the header; if it is data, give --header {line - 1}")
        return table.padded(names), start
    names = _names_in(comments.get(start - 1, ""), table)  # NumPy writes a header as a comment.
    if not any(names) and table.may_start_with_names():
        notes.append(f"took line {start} for data; if it names the columns, give --header {start}")
    return names, start


def _names_in(line: str, table: Table) -> list[str]:
    names = cells_of(line.lstrip("# "), table.delimiter)
    return table.padded(names if table.holds(names) else [])


def _scaled(
    numbers: str, floats: NDArray[np.float64], column: Column, request: Request, notes: list[str]
) -> Scaled:
    """Decimals of up to 15 digits and floats are one to one, so only longer ones can lose a digit unseen."""
    said = len(notes)
    scaled = scale(floats, request.precision, column.name, notes)
    if len(notes) == said and (_TINY.search(numbers) or _LONG.search(numbers.replace(".", ""))):
        for index, (value, number) in enumerate(zip(scaled.values.tolist(), numbers.split(), strict=False)):
            if Decimal(number) != Decimal(f"{value}e-{scaled.precision}"):
                notes.append(f"rounded off digits that a float does not hold, first on {column.name(index)}")
                break
    return scaled
