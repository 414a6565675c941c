"""Finds what separates the cells of a text file.

The csv module's Sniffer will not do: it takes decimal commas for delimiters, and is never unsure.
"""

import csv
import operator
import re
from collections import Counter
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


def is_table(lines: list[str]) -> bool:
    """Whether it lists only numbers, or most lines have as many cells, with a number in the same places."""
    lines = [line for line in lines if not line.startswith("#")]
    listed = re.findall(r"[^][,;\s]+", " ".join(lines))[:-1]  # The last may have been cut short.
    if len(listed) > 1 and all(map(_is_quantity, listed)):
        return True
    for delimiter in DELIMITERS.values():
        rows = [row for _, row in sample_of(lines, delimiter)]
        shapes = [tuple(map(_is_quantity, row)) for row in rows]
        # Words with a number among them are a log.
        counts = Counter(filter(all if delimiter == _SPACE else any, shapes))
        if max(counts.values(), default=0) > max(1, len(rows) // 2):
            return True
    return False


def _is_quantity(cell: str) -> bool:
    """A long run of digits is a sequence of symbols."""
    return is_number(cell) and not re.match("[0-9]{17}", cell)


def delimiter_of(lines: list[str], request: Request, notes: list[str]) -> str:
    """The first that fits, since a comma or a space is often inside a cell, and a tab hardly ever."""
    samples = {each: sample_of(lines, each, request.header or 1) for each in DELIMITERS.values()}
    first, *others = [each for each, sample in samples.items() if _splits(sample, each)] or [_NONE]
    if (
        first == ","
        and others
        and _has_commas_in_numbers(lines, samples[others[0]], others[0], request, notes)
    ):
        return others[0]
    return first


def _has_commas_in_numbers(
    lines: list[str], sample: list[Row], rival: str, request: Request, notes: list[str]
) -> bool:
    """Whether 1,5 is one number, in a file that could as well be cut at its commas. A header shows which."""
    above, data = _heading_and_data(sample)
    commas = [(line, cell) for line, row in data for cell in row if "," in cell]
    if not commas or any(unit_of(cell) is None for _, cell in commas):
        return False
    if request.decimal == "comma":
        return True
    is_by_number = rival == _NONE and request.column is not None and request.name is None
    if is_by_number and str(request.column).removeprefix("number:") != "1":
        return False
    (line, cell), (start, row) = commas[0], data[0]
    heading = lines[above[0] - 1] if above else ""
    names = cells_of(heading, ",")
    is_title = ", " in heading and not lines[start - 2].strip() and request.name not in names
    if len(names) == len(cells_of(lines[line - 1], ",")) and not is_title:
        return False
    # Who asks for column 1 expects a second, so one cell above the numbers may be only a title.
    is_header = len(names) == 1 and len(cells_of(heading, rival)) == len(row) and not is_by_number
    if is_header or any(re.search(",0[0-9]", cell) for _, cell in commas):
        notes.append(f"took {shown(cell)} on line {line} for one number; if not, give --delimiter comma")
        return True
    raise NumbersError(
        f"line {line}: {shown(cell)} may be one number or two columns; "
        f"give --delimiter {'none' if rival == _NONE else 'space'} or --delimiter comma"
    )


def _heading_and_data(sample: list[Row]) -> tuple[Row | None, list[Row]]:
    """The rows whose cells are numbers in the commonest places, and the row above the first of them."""
    shapes = [tuple(unit_of(cell) is not None for cell in row) for _, row in sample]
    usual = Counter(filter(any, reversed(shapes))).most_common(1)[0][0]
    first = shapes.index(usual)
    data = [row for row, shape in zip(sample, shapes, strict=True) if shape == usual]
    return sample[first - 1] if first else None, data


def _splits(sample: list[Row], delimiter: str) -> bool:
    """Whether this delimiter sets a number apart in most of the rows that have digits."""
    rows = [row for _, row in sample if re.search("[0-9]", "".join(row))]
    rows = rows[len(rows) // 2 :]  # A title may be longer than its table.
    least = 1 if delimiter == _NONE else 2
    if 2 * sum(len(row) >= least and any(unit_of(c) is not None for c in row) for row in rows) <= len(rows):
        return False
    if delimiter == _SPACE and 2 * sum(bool(unit_of(" ".join(row))) for row in rows) > len(rows):
        above, _ = _heading_and_data(sample)  # 5 kg is one cell, unless the header names two.
        return above is not None and len(above[1]) == 2
    return True
