"""A page's sections for a terminal, without the figures. Commands print them with `cli.pages.show`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import rich.table
from rich import box
from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from mdlzip.render.fitting import GAP, parts
from mdlzip.render.page import Best, Code, Heading, Lead, Note, Section, Table
from mdlzip.render.text import printable


def for_terminal(sections: Iterable[Section]) -> Iterator[RenderableType]:
    for section in sections:
        match section:
            case Heading() | Lead():
                yield Text("\n" + printable(section.text), "bold")
            case Note() | Code():
                yield Text(printable(section.text))
            case Table() if section.key_columns:
                yield _Fitted(section)
            case Table():
                yield _table(section)


class _Fitted:
    """A table in as many parts as the terminal's width calls for. No number is ever broken."""

    def __init__(self, table: Table) -> None:
        self._table = _starred(table)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        for part, widths in parts(self._table, options.max_width - (GAP - 1)):
            shown = _table(part)
            for column, width in zip(shown.columns, widths, strict=True):
                column.width = width
            shown.show_edge, shown.pad_edge, shown.collapse_padding = False, True, False
            shown.padding = 0, GAP - 1, 0, 0  # The box adds one more.
            yield Text()
            yield shown


def _starred(table: Table) -> Table:
    """Bold alone would be lost in a pipe."""

    def starred(rows: Sequence[Sequence[str]]) -> list[list[str]]:
        return [[Best("*" + cell) if isinstance(cell, Best) else cell for cell in row] for row in rows]

    return replace(table, rows=starred(table.rows), totals=starred(table.totals))


def _table(table: Table) -> rich.table.Table:
    shown = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for number, column in enumerate(table.columns):
        is_text = number in table.text_columns
        shown.add_column(Text(printable(column)), justify="left" if is_text else "right", overflow="fold")
    for number, row in enumerate([*table.rows, *table.totals]):
        if number == len(table.rows):
            shown.add_row()
        cells = (Text(printable(cell), "bold" * isinstance(cell, Best)) for cell in row)
        shown.add_row(*cells, style="bold" if number in table.strong_rows else "")
    return shown
