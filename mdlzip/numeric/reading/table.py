"""Tells a table's header from its title and its data, by what the cells of each column look like."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import TypeVar

from mdlzip.errors import NumbersError
from mdlzip.numeric.reading.dialect import Row
from mdlzip.numeric.reading.request import Request, counted, places_of, shown
from mdlzip.numeric.reading.spelling import MISSING, unit_of

T = TypeVar("T")

_NUMBER = "number "
_BRACKETED = re.compile(r"\[.*\]|\(.*\)|")


class Table:
    """The columns, as the later rows of a sample show them."""

    def __init__(self, sample: list[Row]) -> None:
        rows = [row for _, row in sample if any(unit_of(cell) is not None for cell in row)]
        if not rows:
            raise NumbersError("it holds no column of numbers")
        rows = rows[len(rows) // 3 :]
        self.width = _commonest(map(len, reversed(rows)))
        columns = list(zip(*(row for row in reversed(rows) if len(row) == self.width), strict=True))
        self.kinds = [
            _commonest([_kind(c) for c in cells if not _is_missing(c)] or [""]) for cells in columns
        ]
        self.numeric = [index for index, kind in enumerate(self.kinds) if kind.startswith(_NUMBER)]
        self._needed = max(index for index, cells in enumerate(columns) if any(cells)) + 1

    def holds(self, row: list[str]) -> bool:
        """Whether a row has the table's width, give or take empty cells at its end."""
        return len(row) >= self._needed and not "".join(row[self.width :]).strip()

    def strangers(self, row: list[str]) -> list[int]:
        """The columns of numbers, dates and the like in which this row has something else."""
        return [
            i
            for i, (kind, cell) in enumerate(zip(self.kinds, row, strict=False))
            if kind not in ("", _kind(cell))
        ]

    def resembles(self, row: list[str]) -> bool:
        """Whether any cell looks like the data in its column."""
        return any(
            kind and (kind == _kind(cell) or (cell and _is_missing(cell)))
            for kind, cell in zip(self.kinds, row, strict=False)
        )

    def header_in(self, sample: list[Row], request: Request) -> tuple[Row | None, int]:
        """The header, and the line on which the data starts."""
        whole = [(line, row) for line, row in sample if self.holds(row)]
        at = next(i for i, (_, row) in enumerate(whole) if self.resembles(row))
        if named := [i for i, (_, row) in enumerate(whole) if request.name and places_of(request.name, row)]:
            at = named[0] + 1 if named[0] <= at or not self.resembles(whole[named[0]][1]) else at
        elif at == 0:
            at = self._starts_with_names(whole, request)
        if at > 1 and not named and self._gives_units(whole[at - 1][1]):
            at -= 1
        if at == 0:
            return None, self._start_without_header(sample, whole[0][0])
        line, names = whole[at - 1]
        following = [(later, row) for later, row in sample if later > line]
        if following and self._gives_units(following[0][1], is_below_names=bool(named)):
            following.pop(0)
        if not following:
            raise NumbersError(f"it holds no numbers below the header on line {line}")
        return (line, names), following[0][0]

    def _gives_units(self, row: list[str], is_below_names: bool = False) -> bool:
        if self.resembles(row):
            return False
        return all(map(_BRACKETED.fullmatch, row)) or (is_below_names and len(self.numeric) > 1)

    def _starts_with_names(self, rows: list[Row], request: Request) -> bool:
        """Whether a first row that has numbers in it is a header all the same."""
        line, first = rows[0]
        if len(rows) == 1:
            return False
        if any(not _is_missing(first[index]) for index in self.strangers(first)):
            return True
        if not first[0] and _counts_up(first[1:]):  # A data frame's index has no name.
            return True
        given = str(request.column)
        if (
            isinstance(request.column, str)
            and given in first
            and given.isdecimal()
            and int(given) > self.width
        ):
            return True
        first, *later = ([row[index] for index in self.numeric] for _, row in rows)
        stands_out = len(first) > 2 or not any(cell.lstrip("-").isdecimal() for cell in later[0])
        if len(first) > 1 and _counts_up(first) and stands_out and not _counts_up(later[0]):
            raise NumbersError(
                f"line {line}: {shown(', '.join(first))} may be data or the columns' names; "
                f"give --header {line} if they are names, and --header 0 if not"
            )
        return False

    def _start_without_header(self, sample: list[Row], start: int) -> int:
        above = [(line, row) for line, row in sample if line < start]
        if above and len(above[-1][1]) > 1 and above[-1][0] == start - 1 and self.width > 1:
            line, row = above[-1]
            raise NumbersError(
                f"line {line} has {counted(len(row), 'cell')}, but the rows below it have {self.width}; "
                f"correct it, or give --header {line} to start below it"
            )
        return next((line for line, row in above if self.resembles(row)), start)


def _kind(cell: str) -> str:
    """A number's unit, the pattern of a date or the like, or nothing for other text."""
    if (unit := unit_of(cell)) is not None:
        return _NUMBER + unit.strip()
    return re.sub("[0-9]+", "0", cell) if cell[:1].isdigit() else ""


def _is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def _counts_up(cells: list[str]) -> bool:
    is_whole = all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells)
    return is_whole and all(int(a) + 1 == int(b) for a, b in pairwise(cells))


def _commonest(items: Iterable[T]) -> T:
    return Counter(items).most_common(1)[0][0]
