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
from collections.abc import Collection, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from importlib import resources

from mdlzip.render.figures import Figure, image
from mdlzip.render.text import printable
from mdlzip.version import __version__


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Note:
    """A paragraph."""

    text: str


@dataclass(frozen=True)
class Code:
    """A line to be copied, such as a command."""

    text: str


@dataclass(frozen=True)
class Table:
    """Cells are formatted by the caller. They align to the right, except in `text_columns`."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    _: KW_ONLY
    text_columns: Collection[int] = (0,)
    strong_rows: Collection[int] = ()


Section = Heading | Note | Code | Table | Figure


def as_html(title: str, sections: Iterable[Section]) -> str:
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(printable=printable, address=_address)
    template = environment.from_string(resources.files(__package__).joinpath("page.html").read_text("utf-8"))
    kinds = [(type(section).__name__, section) for section in sections]
    return template.render(title=title, sections=kinds, version=__version__)


def _address(figure: Figure) -> str:
    # An image, and not bare SVG, so that the ids and styles of one figure cannot reach another.
    return "data:image/svg+xml;base64," + base64.b64encode(image([figure], "svg")).decode()
