"""Tells a table's header from its title and its data, by what the cells of each column look like."""

import re
from collections import Counter
from itertools import pairwise

from mdlzip.errors import NumbersError
from mdlzip.numeric.reading.dialect import Row
from mdlzip.numeric.reading.request import Request, counted, places_of, shown
from mdlzip.numeric.reading.spelling import MISSING, is_number, unit_of

_NUMBER = "number "
_BRACKETED = re.compile(r"\[\D*\]|\(\D*\)|")


class Table:
    """The columns, as the later rows of a sample show them."""

    def __init__(self, sample: list[Row], delimiter: str) -> None:
        self.sample, self.delimiter = sample, delimiter
        rows = [row for _, row in sample if any(unit_of(cell) is not None for cell in row)]
        if not rows:
            raise NumbersError("it holds no column of numbers")
        rows = rows[len(rows) // 3 :]
        later, overall = Counter(map(len, rows)), Counter(len(row) for _, row in sample)
        self.width = max(later, key=lambda width: (later[width], overall[width]))
        columns = list(zip(*(row for row in rows if len(row) == self.width), strict=True))
        self._kinds = [
            _commonest([_kind(c) for c in cells if not _is_missing(c)] or [""]) for cells in columns
        ]
        self._needed = max(place for place, cells in enumerate(columns) if any(cells)) + 1
        self.numeric = [place for place, kind in enumerate(self._kinds) if kind.startswith(_NUMBER)]
        if not any(self._kinds):
            raise NumbersError("it holds no column of numbers")
        if len(sample) == 1 and len(self.numeric) > 1:
            raise NumbersError(f"its numbers are all on line {sample[0][0]}; put each on a line of its own")

    def holds(self, row: list[str]) -> bool:
        """Whether a row has the table's width, give or take empty cells at its end."""
        return len(row) >= self._needed and not "".join(row[self.width :]).strip()

    def padded(self, row: list[str]) -> list[str]:
        return (row + [""] * self.width)[: self.width]

    def repeats(self, cell: str) -> bool:
        return sum(cell in row for _, row in self.sample[1:]) > 1

    def resembles(self, row: list[str]) -> bool:
        """Whether any cell looks like the data in its column, or like a gap in it."""
        return any(kind == _kind(cell) or (cell and _is_missing(cell)) for kind, cell in self._typed(row))

    def strangers(self, row: list[str]) -> list[str]:
        """What a row has in the columns of numbers, dates and the like, that is no such thing."""
        return [cell for kind, cell in self._typed(row) if kind != _kind(cell) and not _is_missing(cell)]

    def may_start_with_names(self) -> bool:
        """Whether numbers in the first row could pass for names. A data frame calls its only column 0."""
        first, last = self.sample[0][1], self.sample[-1][1]
        is_whole = all(cell.isdecimal() for _, cell in self._typed(first))
        return is_whole and (self.width > 1 or (first == ["0"] and not last[0].lstrip("-").isdecimal()))

    def header(self, request: Request) -> tuple[Row | None, int]:
        """The header, and the line on which the data starts."""
        whole = [(line, row) for line, row in self.sample if self.holds(row)]
        above = self._rows_down_to_header([row for _, row in whole], request)
        if not above:
            data = [(n, row) for n, row in whole if self.resembles(row) or self._is_spoilt(row, True)]
            self._check_first_row(data)
            return None, self._start_without_header(data[0][0])
        line, names = whole[above - 1]
        following = [(later, row) for later, row in self.sample if later > line]
        if following and self._gives_units(following[0][1]):
            following.pop(0)
        if not following:
            raise NumbersError(f"it holds no numbers below the header on line {line}")
        return (line, names), following[0][0]

    def _typed(self, row: list[str]) -> list[tuple[str, str]]:
        return [(kind, cell) for kind, cell in zip(self._kinds, row, strict=False) if kind]

    def _rows_down_to_header(self, rows: list[list[str]], request: Request) -> int:
        data = next(index for index, row in enumerate(rows) if self.resembles(row))
        for index, row in enumerate(rows):
            # Settings above a header may look like data, but the column's name shows where the table is.
            if request.name and places_of(request.name, row) and (index <= data or not self.resembles(row)):
                return index + 1
        if not data:
            return int(len(rows) > 1 and self._is_numbered_header(rows[0], request))
        # A row that names no column of numbers is a title, or data with a gap.
        data = next((n for n in range(data, 0, -1) if self.strangers(rows[n - 1])), 0)
        if not data:
            return 0
        last = rows[data - 1]
        is_bracketed = data > 1 and all(map(_BRACKETED.fullmatch, last))
        return data - (is_bracketed or self._is_spoilt(last, is_first=data == 1))

    def _is_spoilt(self, row: list[str], is_first: bool) -> bool:
        """Whether what stands above the first number is more likely a mistyped number than a name."""
        cells = [cell for _, cell in self._typed(row)]
        if len(cells) > 1 or not cells or not re.search(r"\d", cells[0]):
            return False
        if unit_of(cells[0]) is not None or not re.search(r"[^\W\d]", cells[0]):
            return True
        return not is_first and any(map(is_number, cells[0].split()))

    def _gives_units(self, row: list[str]) -> bool:
        cells = self._typed(row)
        if any(kind == _kind(cell) for kind, cell in cells) or not self.strangers(row):
            return False
        return len(cells) > 1 or all(map(_BRACKETED.fullmatch, row))

    def _is_numbered_header(self, row: list[str], request: Request) -> bool:
        """Whether a first row that has numbers in it is a header all the same."""
        is_indexed = not row[0] and _counts_up(row[1:])  # A data frame's index has no name.
        given = request.column
        is_chosen = isinstance(given, str) and given in row and given not in map(str, range(self.width + 1))
        return bool(self.strangers(row)) or is_indexed or is_chosen

    def _check_first_row(self, rows: list[Row]) -> None:
        """Columns may be called 0, 1, 2 or 2023, 2024."""
        first, *later = ([row[place] for place in self.numeric] for _, row in rows[:2])
        if len(first) < 2 or not later or not _counts_up(first) or _counts_up(later[0]):
            return
        is_year = 1900 < int(first[0]) < 2100
        if len(first) > 2 or is_year or not any(cell.lstrip("-").isdecimal() for cell in later[0]):
            raise NumbersError(
                f"line {rows[0][0]}: {shown(', '.join(first))} may be data or the columns' names; "
                f"give --header {rows[0][0]} if they are names, and --header {rows[0][0] - 1} if not"
            )

    def _start_without_header(self, start: int) -> int:
        above = [(line, row) for line, row in self.sample if line < start]
        # Names that do not match the cells are a sign that the cells were cut in the wrong places.
        names = above[-1][1] if above and above[-1][0] == start - 1 and self.delimiter != " " else []
        if len(names) > 1 and not self.holds(names):
            raise NumbersError(
                f"line {start - 1} has {len(names)} cells, but the rows below it have "
                f"{counted(self.width, 'cell')}; correct it, or give --header {start - 1} to start below it"
            )
        for line, row in reversed(above):  # Rows of data that are cut short will be refused.
            start -= line == start - 1 and self.resembles(row)
        return start


def _kind(cell: str) -> str:
    """A number's unit, the pattern of a date or the like, or nothing for other text."""
    if (unit := unit_of(cell)) is not None:
        return _NUMBER + unit
    return re.sub("[0-9]+", "0", cell) if cell[:1].isdigit() else ""


def _is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def _counts_up(cells: list[str]) -> bool:
    is_whole = all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells)
    return is_whole and all(int(a) + 1 == int(b) for a, b in pairwise(cells))


def _commonest(kinds: list[str]) -> str:
    return Counter(kinds).most_common(1)[0][0]
