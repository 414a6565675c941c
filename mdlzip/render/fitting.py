"""Cuts a wide table into parts that fit a terminal or a sheet of paper. Widths are in characters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.cells import cell_len

from mdlzip.render.page import Table
from mdlzip.render.text import printable

GAP = 2

_WIDEST_HEADING = 12  # A longer word is broken.
_LEAST_TEXT = 16  # Text is not squeezed below this.


def parts(table: Table, width: int) -> Iterator[tuple[Table, list[int]]]:
    """Each part, with the widths of its columns. Headings wrap at their spaces, and text anywhere."""
    natural = [_natural_width(table, column) for column in range(len(table.columns))]
    least = [min(size, _LEAST_TEXT) if n in table.text_columns else size for n, size in enumerate(natural)]
    keys = list(range(table.key_columns))
    for others in _dealt(least, keys, width):
        columns = keys + others
        widths = {column: least[column] for column in columns}
        for _ in range(width - _span(least, columns)):
            if squeezed := [column for column in columns if widths[column] < natural[column]]:
                widths[min(squeezed, key=widths.__getitem__)] += 1
        yield only_columns(table, columns), list(widths.values())


def _natural_width(table: Table, column: int) -> int:
    words = (min(cell_len(word), _WIDEST_HEADING) for word in printable(table.columns[column]).split())
    return max([1, *words, *(cell_len(printable(row[column])) for row in (*table.rows, *table.totals))])


def _span(widths: Sequence[int], columns: Sequence[int]) -> int:
    return sum(widths[column] + GAP for column in columns) - GAP


def _dealt(widths: Sequence[int], keys: list[int], width: int) -> list[list[int]]:
    """The other columns, in the fewest groups of nearly equal size that fit beside the keys."""
    others = list(range(len(keys), len(widths)))
    for count in range(1, len(others)):
        size = -(-len(others) // count)
        groups = [others[start : start + size] for start in range(0, len(others), size)]
        if all(_span(widths, keys + group) <= width for group in groups):
            return groups
    return [[column] for column in others] or [[]]


def only_columns(table: Table, columns: Sequence[int]) -> Table:
    def picked(row: Sequence[str]) -> list[str]:
        return [row[column] for column in columns]

    return replace(
        table,
        columns=picked(table.columns),
        rows=list(map(picked, table.rows)),
        totals=list(map(picked, table.totals)),
        text_columns=[place for place, column in enumerate(columns) if column in table.text_columns],
    )
