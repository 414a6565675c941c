"""Numbers from one column of a text file."""

import json
import math
import re
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

import numpy as np

from mdlzip.errors import NumbersError
from mdlzip.numeric.reading import spelling
from mdlzip.numeric.reading.dialect import Row, delimiter_of, rows_of, sample_of
from mdlzip.numeric.reading.request import DELIMITERS, MARKS, Request, counted, label_of, shown
from mdlzip.numeric.reading.scaling import Scaled, scale
from mdlzip.numeric.reading.table import Table

_COMMENT = re.compile(r"[ \t]*(?:#(?!N/A|[A-Z/0]+[!?]|#+$)|%|//)")  # But #N/A and #### are a sheet's errors.
_DECLARATION = re.compile(r'"?sep=([^\w"])"?\W*')
_SUMMARY = re.compile(r"(?i)\W*(?:(?:grand |sub)?totals?|sum|mean|average)\W*")
_FLOAT_DIGITS = 15
_MOST_FOOTERS = 20


class Column(NamedTuple):
    """Where a column lies in a text file."""

    lines: list[int]
    """Each number's line, from 1."""
    spellings: list[str]
    delimiter: str
    column: int
    """From 0."""


def lines_of(data: bytes) -> list[str]:
    # JSON's rule is the one wanted: UTF-8, or UTF-16 or UTF-32 by the first bytes.
    text = data.decode(json.detect_encoding(data), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def read_file(data: bytes, request: Request, notes: list[str]) -> tuple[Scaled, str, Column]:
    lines = lines_of(data)
    if any("\0" in line for line in lines[:100]):
        raise NumbersError("it is not text, a .npy file or a WAV file; save the numbers as one of those")
    if (request.header or 0) >= len(lines):
        raise NumbersError(f"it holds no numbers below line {request.header}")
    declared = _DECLARATION.fullmatch(lines[0])
    if declared:
        lines[0] = ""
    comments = _take_comments(lines, request, notes)
    delimiter = DELIMITERS.get(request.delimiter or "") or (
        declared[1] if declared else delimiter_of(lines, request, notes)
    )
    sample = sample_of(lines, delimiter, (request.header or 0) + 1)
    table = Table(sample)
    if len(sample) == 1 and len(table.numeric) > 1:
        raise NumbersError(f"its numbers are all on line {sample[0][0]}; put each on a line of its own")
    names, start = _names(table, sample, lines, comments, delimiter, request, notes)
    index = request.index_among(names, table.numeric)
    label = label_of(names, index)
    if request.column is None and table.width > 1:
        notes.append(f"read {shown(label)}, the only column of numbers")

    end = _end_of_data(table, lines, start, delimiter, index, notes)
    cells = _without_missing(_column(table, lines, start, end, delimiter, index, notes), request, notes)
    hint = spelling.mark_shown_by(cell for line, row in sample if start <= line <= end for cell in row)
    mark, usual = MARKS.get(request.decimal or ""), "," if delimiter == ";" else "."
    numbers = spelling.normalised(cells.spellings, mark, hint, usual, cells.lines.__getitem__, notes)
    return _scaled(numbers, cells, request, notes), label, cells


def _take_comments(lines: list[str], request: Request, notes: list[str]) -> dict[int, str]:
    """Blanks them, and returns them by line."""
    comments = {
        number: line
        for number, line in enumerate(lines, 1)
        if _COMMENT.match(line) and number != request.header
    }
    for number in comments:
        lines[number - 1] = ""
    _note_skipped("comment", list(comments.items()), notes)
    return comments


def _note_skipped(noun: str, skipped: list[tuple[int, str]], notes: list[str]) -> None:
    if skipped:
        line, text = skipped[0]
        where = f"line {line}" if len(skipped) == 1 else f"first on line {line}"
        notes.append(f"skipped {counted(len(skipped), noun)} ({where}{': ' + shown(text) if text else ''})")


def _names(
    table: Table,
    sample: list[Row],
    lines: list[str],
    comments: dict[int, str],
    delimiter: str,
    request: Request,
    notes: list[str],
) -> tuple[list[str], int]:
    """The columns' names, and the line on which the data starts."""
    names: list[str] = []
    if request.header is None:
        header, start = table.header_in(sample, request)
        titles = [(line, lines[line - 1]) for line, row in sample if line < start and (line, row) != header]
        _note_skipped("heading line", titles, notes)
        if header:
            names = header[1]
            if table.resembles(names):
                notes.append(f"took line {header[0]} for the header; if it is data, give --header 0")
        elif start - 1 in comments:  # NumPy writes a header as a comment.
            names = _cells_of(comments[start - 1].lstrip("#%/ \t"), delimiter)
        elif table.width > 1 or (sample[0][1] == ["0"] and not sample[-1][1][0].isdecimal()):
            notes.append(f"took line {start} for data; if it names the columns, give --header {start}")
    else:
        start = sample[0][0]
        if request.header:
            names = _cells_of(lines[request.header - 1].removeprefix("# "), delimiter)
    names = names if table.holds(names) else []
    return (names + [""] * table.width)[: table.width], start


def _cells_of(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for _, row in rows_of([line], delimiter) for cell in row]


def _end_of_data(
    table: Table, lines: list[str], start: int, delimiter: str, index: int, notes: list[str]
) -> int:
    """The last line that is not blank, a total or a footnote."""
    filled = (n for n in range(len(lines), start - 1, -1) if any(_cells_of(lines[n - 1], delimiter)))
    footers: list[tuple[int, str]] = []
    for number in islice(filled, _MOST_FOOTERS):
        row = _cells_of(lines[number - 1], delimiter)
        is_summary = any(_SUMMARY.fullmatch(cell) for cell in row) and not _SUMMARY.search(lines[start - 1])
        is_prose = sum(map(bool, row)) == 1 or not table.holds(row)
        is_apart = table.width > 1 or not lines[number - 2].strip()
        is_footnote = (
            is_prose and is_apart and not table.resembles(row) and not any(map(spelling.is_number, row))
        )
        if number == start or lines[number - 1].count('"') % 2 or not (is_summary or is_footnote):
            _note_skipped("closing line", footers[::-1], notes)
            return number
        footers.append((number, lines[number - 1]))
    return len(lines)


def _column(
    table: Table, lines: list[str], start: int, end: int, delimiter: str, index: int, notes: list[str]
) -> Column:
    cells, width = Column([], [], delimiter, index), table.width
    blanks = []
    for line, row in rows_of(islice(lines, start - 1, end), delimiter, start, strict=True):
        cell = row[index].strip() if index < len(row) else ""
        if not cell and not "".join(row).strip():
            blanks.append((line, ""))
        elif len(row) == width or table.holds(row):
            cells.lines.append(line)
            cells.spellings.append(cell)
        else:
            raise NumbersError(
                f"line {line}: {shown(lines[line - 1])} has {counted(len(row), 'cell')}, where other rows "
                f"have {width}; correct or remove it, or give --header if the table starts there"
            )
    _note_skipped("blank row", blanks, notes)
    return cells


def _without_missing(cells: Column, request: Request, notes: list[str]) -> Column:
    absent = [index for index, cell in enumerate(cells.spellings) if cell.lower() in spelling.MISSING]
    if not absent:
        return cells
    skipped = [(cells.lines[index], cells.spellings[index]) for index in absent]
    if len(absent) == len(cells.lines):
        raise NumbersError(f"column {cells.column + 1} holds no numbers")
    if request.missing != "skip":
        line, cell = skipped[0]
        raise NumbersError(
            f"line {line}: {shown(cell) + ' is not a number' if cell else 'the cell is empty'}; "
            f"fill it in, or give --missing skip to leave out {counted(len(absent), 'such cell')}"
        )
    _note_skipped("missing value", skipped, notes)
    lines, spellings = (np.delete(np.array(each, object), absent).tolist() for each in cells[:2])
    return cells._replace(lines=lines, spellings=spellings)


def _scaled(numbers: list[str], cells: Column, request: Request, notes: list[str]) -> Scaled:
    """Decimals of up to 15 digits and floats are one to one, so the way through floats loses nothing."""

    def name(index: int) -> str:
        return f"line {cells.lines[index]}: {shown(cells.spellings[index])}"

    floats, said = np.array(numbers, np.float64), len(notes)
    scaled = scale(floats, request.precision, name, notes)
    if len(notes) == said:
        long = (i for i, number in enumerate(numbers) if len(number) > _FLOAT_DIGITS or not floats[i])
        for index in long:
            if Decimal(numbers[index]) != Decimal(f"{scaled.values[index]}e-{scaled.precision}"):
                notes.append(f"rounded off digits that a float does not hold, as in {name(index)}")
                break
    if np.count_nonzero(floats) > 4 and floats.min() >= 0 and math.isclose(floats[-1], floats[:-1].sum()):
        notes.append(f"{name(-1)} is the sum of the numbers above it; if it is a total, remove that line")
    return scaled
