"""A report as a list of plain sections, and that list as one HTML page that works offline.

    sections = [
        Note("weather.txt, 20,000 bytes"),
        Heading("Choices"),
        Table(["criterion", "order", "bits"], [["MDL", "1", "19,512.3"], ...], strong_rows=[0]),
        Figure("Criteria", "order", "score", [Line("AIC", orders, scores)]),       # see figures.py
        Code("mdlzip -m kt:order=1 weather.txt"),
    ]
    as_html("mdlzip select", sections)

The same list serves the terminal, `--html` and `--plot`: see `cli/pages.py`. Every string is plain text,
and is escaped here. jinja2 is imported only by `as_html`.
"""

import base64
import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from importlib import resources
from typing import NamedTuple

from mdlzip.render.figures import Plot, image
from mdlzip.render.text import printable
from mdlzip.version import __version__


@dataclass(frozen=True)
class Heading:
    text: str


class Part(Heading):
    """A heading over several others."""


@dataclass(frozen=True)
class Note:
    """A paragraph."""

    text: str


class Lead(Note):
    """The paragraph that gives the answer."""


@dataclass(frozen=True)
class Code:
    """A line to be copied, such as a command."""

    text: str


class Best(str):
    """A cell that is marked as the best of its row."""


@dataclass(frozen=True)
class Table:
    """Cells are formatted by the caller. They align to the right, except in `text_columns`."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    _: KW_ONLY
    text_columns: Collection[int] = (0,)
    strong_rows: Collection[int] = ()
    totals: Sequence[Sequence[str]] = ()  # Rows that stay at the foot.
    key_columns: int = 0  # With some, a table too wide for its place is cut into parts that each repeat them.
    sortable: bool = False  # On a page. A long table is then shown a part at a time, and can be searched.


class Glyph(NamedTuple):
    text: str
    """Not passed through `printable`, so that it can be a tab."""
    shade: int
    hint: str
    is_escape: bool = False


@dataclass(frozen=True)
class Shaded:
    """Text in which each piece has a shade, from 0 up, and a hint under the pointer. Only a page shows it."""

    caption: str
    lines: Sequence[Sequence[Glyph]]
    legend: Sequence[str]  # What each shade means.
    is_grid: bool = False
    is_open: bool = True  # A browser lays out a closed one only when it is opened.


Section = Heading | Note | Code | Table | Shaded | Plot

_ROWS_AT_ONCE = 100


def as_html(title: str, sections: Iterable[Section]) -> str:
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(printable=printable, address=_address, data=_data)
    environment.tests["best"] = lambda cell: isinstance(cell, Best)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    kinds = [(type(section).__name__, section) for section in sections]
    is_sortable = any(isinstance(section, Table) and section.sortable for _, section in kinds)
    script = _resource("sorting.js") if is_sortable else ""
    return environment.from_string(_resource("page.html")).render(
        title=title,
        sections=kinds,
        version=__version__,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        rows_at_once=_ROWS_AT_ONCE,
    )


def _resource(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def _data(table: Table) -> list[tuple[list[str], list[int]]]:
    """For `sorting.js`: each row's text, and which of its cells are best."""
    return [
        (list(map(printable, row)), [column for column, cell in enumerate(row) if isinstance(cell, Best)])
        for row in table.rows
    ]


def _address(figure: Plot) -> str:
    # An image, and not bare SVG, so that the ids and styles of one figure cannot reach another.
    return "data:image/svg+xml;base64," + base64.b64encode(image([figure], "svg")).decode()
