"""Finds what separates the cells of a text file.

The csv module's Sniffer will not do: it takes decimal commas for delimiters, and is never unsure.
"""

import csv
import operator
import re
from collections.abc import Iterable, Iterator
from itertools import islice, repeat

from mdlzip.errors import NumbersError
from mdlzip.numeric.reading.request import DELIMITERS, Request, shown
from mdlzip.numeric.reading.spelling import is_number, unit_of

SAMPLE_ROWS = 500
"""How many rows decide the layout. All the others are checked against it."""

Row = tuple[int, list[str]]
"""The line on which a row starts, from 1, and its cells."""

_SPACE, _NONE = DELIMITERS["space"], DELIMITERS["none"]


def rows_of(lines: Iterable[str], delimiter: str, first: int = 1, strict: bool = False) -> Iterator[Row]:
    if delimiter == _SPACE:
        lines = (line.replace("\t", " ").strip(" ") for line in lines)
    # Each line gets its end back, or a quoted cell that spans two would have their digits joined.
    reader = csv.reader(
        map(operator.add, lines, repeat("\n")),
        delimiter="\0" if delimiter == _NONE else delimiter,
        skipinitialspace=True,
        strict=strict,
    )
    line = first
    try:
        for row in reader:
            yield line, row
            line = first + reader.line_num
    except csv.Error as error:
        raise NumbersError(f"line {line} has a stray quote or a huge cell ({error}); correct it") from None


def cells_of(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for _, row in rows_of([line], delimiter) for cell in row]


def sample_of(lines: list[str], delimiter: str, first: int = 1) -> list[Row]:
    """The first rows that are not blank, with their cells stripped."""
    rows = rows_of(islice(lines, first - 1, None), delimiter, first)
    filled = ((line, [cell.strip() for cell in row]) for line, row in rows if "".join(row).strip())
    return list(islice(filled, SAMPLE_ROWS))


def is_one_column(lines: list[str]) -> bool:
    cells = [cell for line in lines if (cell := line.strip().strip('"')) and not cell.startswith("#")]
    # A long run of digits is a sequence of symbols.
    numbers = sum(is_number(cell) and not re.match("[0-9]{17}", cell) for cell in cells)
    return numbers > max(1, len(cells) // 2)


def delimiter_of(lines: list[str], request: Request, notes: list[str]) -> str:
    first = request.header or 1
    fitting = [each for each in DELIMITERS.values() if _splits(sample_of(lines, each, first), each)]
    if not fitting:
        return _NONE
    if fitting[0] != "," or len(fitting) == 1:
        return fitting[0]
    rival = sample_of(lines, fitting[1], first)
    data = [(line, row) for line, row in rival if any(map(is_number, row))]
    split = [(line, cell) for line, row in data for cell in row if "," in cell]
    if not split or not all(is_number(cell) for _, cell in split):
        return ","
    # Every comma may be part of a number. A header shows which, by having commas or not.
    above = [line for line, _ in rival if line < data[0][0]]
    if request.decimal == "comma":
        return fitting[1]
    if (above and len(cells_of(lines[above[-1] - 1], ",")) > 1) or (
        fitting[1] == _NONE and str(request.column).removeprefix("number:") == "2"
    ):
        return ","
    line, cell = split[0]
    if above or any(re.search(",0[0-9]", cell) for _, cell in split):
        notes.append(f"took {shown(cell)} on line {line} for one number; if not, give --delimiter comma")
        return fitting[1]
    raise NumbersError(
        f"line {line}: {shown(cell)} may be one number or two columns; "
        f"give --delimiter {'none' if fitting[1] == _NONE else 'space'} or --delimiter comma"
    )


def _splits(sample: list[Row], delimiter: str) -> bool:
    """Whether this delimiter sets a number apart in most of the rows that have digits."""
    rows = [row for _, row in sample if re.search("[0-9]", "".join(row))]
    rows = rows[len(rows) // 2 :]  # A title may be longer than its table.
    if delimiter == _SPACE and 2 * sum(bool(unit_of(" ".join(row))) for row in rows) > len(rows):
        names = sample[0][1]  # 5 kg is one cell, unless the header names two.
        return len(names) == 2 and unit_of(names[0]) is None
    least = 1 if delimiter == _NONE else 2
    return 2 * sum(len(row) >= least and any(unit_of(c) is not None for c in row) for row in rows) > len(rows)
