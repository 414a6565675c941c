"""Takes one column out of a table's rows, without the rows that hold no data."""

import math
import re
from array import array
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlzip.errors import NumbersError
from mdlzip.numeric.reading.dialect import cells_of, rows_of
from mdlzip.numeric.reading.request import Request, counted, note_skipped, shown
from mdlzip.numeric.reading.spelling import MISSING, is_number
from mdlzip.numeric.reading.table import Table

_TOTAL = r"(?:grand |sub)?totals?"
_SUMMARY = re.compile(rf"(?i)\W*(?:{_TOTAL}|sum|mean|average)\W*")
_MOST_FOOTERS = 20


class Column(NamedTuple):
    """Where a column lies in a text file."""

    lines: Sequence[int]
    """Each number's line, from 1."""
    spellings: list[str]
    delimiter: str
    place: int
    """The cells before it in a row."""

    def name(self, index: int) -> str:
        return f"line {self.lines[index]}: {shown(self.spellings[index])}"

    def without(self, indexes: list[int], noun: str, notes: list[str]) -> "Column":
        if not indexes:
            return self
        note_skipped(noun, [(self.lines[index], self.spellings[index]) for index in indexes], notes)
        lines, spellings = (np.delete(np.array(each, object), indexes).tolist() for each in self[:2])
        return self._replace(lines=lines, spellings=spellings)


def column_of(table: Table, lines: list[str], start: int, place: int, notes: list[str]) -> Column:
    found, spellings, blanks, width = array("q"), [], [], table.width
    end = _end_of_data(table, lines, start, notes)
    for line, row in rows_of(islice(lines, start - 1, end), table.delimiter, start, strict=True):
        cell = row[place].strip() if place < len(row) else ""
        if not cell and not "".join(row).strip():
            blanks.append((line, ""))
        elif len(row) == width or table.holds(row):
            found.append(line)
            spellings.append(cell)
        else:
            raise NumbersError(
                f"line {line}: {shown(lines[line - 1])} has {counted(len(row), 'cell')}, where other rows "
                f"have {width}; correct or remove it, or give --header if the table starts there"
            )
    note_skipped("blank row", blanks, notes)
    return _without_subtotals(Column(found, spellings, table.delimiter, place), lines, notes)


def without_missing(column: Column, request: Request, notes: list[str]) -> Column:
    if MISSING.isdisjoint(map(str.lower, column.spellings)):
        return column
    absent = [index for index, cell in enumerate(column.spellings) if cell.lower() in MISSING]
    if len(absent) == len(column.lines):
        raise NumbersError(f"column {column.place + 1} holds no numbers")
    if request.missing != "skip":
        raise NumbersError(
            f"{column.name(absent[0])} is a missing value; "
            f"fill it in, or give --missing skip to leave out {counted(len(absent), 'such cell')}"
        )
    return column.without(absent, "missing value", notes)


def without_sum(
    column: Column, floats: NDArray[np.float64], table: Table, lines: list[str], notes: list[str]
) -> Column:
    """A last number that is the sum of the others may be so by chance, unless it or its row stands out."""
    others, last = floats[:-1], float(floats[-1])
    with np.errstate(all="ignore"):
        is_sum = np.count_nonzero(others) > 2 and last and math.isclose(last, others.sum(), rel_tol=1e-12)
    if not is_sum:
        return column
    row, above = (cells_of(lines[line - 1], table.delimiter) for line in column.lines[:-3:-1])
    stands_out = table.strangers(row) or row.count("") > above.count("")
    if stands_out or abs(last) / 3 > np.abs(others).max():
        return column.without([len(others)], "total", notes)
    notes.append(f"{column.name(-1)} is the sum of the numbers above it; if it is a total, remove that line")
    return column


def _end_of_data(table: Table, lines: list[str], start: int, notes: list[str]) -> int:
    """The last line that is not blank, a summary or a footnote."""
    rows = ((line, cells_of(lines[line - 1], table.delimiter)) for line in range(len(lines), start, -1))
    footers: list[tuple[int, str]] = []
    end = start
    for line, row in islice(((line, row) for line, row in rows if any(row)), _MOST_FOOTERS + 1):
        is_summary = any(_SUMMARY.fullmatch(cell) and not table.repeats(cell) for cell in row)
        is_prose = (sum(map(bool, row)) == 1 or not table.holds(row)) and not any(map(is_number, row))
        is_apart = table.width > 1 or not lines[line - 2].strip()
        is_footer = is_summary or (is_prose and is_apart and not table.resembles(row))
        if not is_footer or lines[line - 1].count('"') % 2 or len(footers) == _MOST_FOOTERS:
            end = line
            break
        footers.append((line, lines[line - 1]))
    note_skipped("closing line", footers[::-1], notes)
    return end


def _without_subtotals(column: Column, lines: list[str], notes: list[str]) -> Column:
    """Where most rows are called totals, those are the data."""
    if "total" not in "".join(lines).lower():
        return column
    is_total = re.compile(rf'(?i) *"?{_TOTAL}:?"? *{re.escape(column.delimiter)}').match
    totals = [index for index, line in enumerate(column.lines) if is_total(lines[line - 1])]
    return column if 2 * len(totals) > len(column.lines) else column.without(totals, "total", notes)
