"""A page's sections for a terminal, without the figures. Commands print them with `cli.pages.show`."""

from collections.abc import Iterable, Iterator

import rich.table
from rich import box
from rich.console import RenderableType
from rich.text import Text

from mdlzip.render.page import Code, Heading, Note, Section, Table
from mdlzip.render.text import printable


def for_terminal(sections: Iterable[Section]) -> Iterator[RenderableType]:
    for section in sections:
        match section:
            case Heading():
                yield Text("\n" + printable(section.text), "bold")
            case Note() | Code():
                yield Text(printable(section.text))
            case Table():
                yield _table(section)


def _table(table: Table) -> rich.table.Table:
    shown = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for number, column in enumerate(table.columns):
        is_text = number in table.text_columns
        shown.add_column(Text(printable(column)), justify="left" if is_text else "right", overflow="fold")
    for number, row in enumerate(table.rows):
        cells = (Text(printable(cell)) for cell in row)
        shown.add_row(*cells, style="bold" if number in table.strong_rows else "")
    return shown
