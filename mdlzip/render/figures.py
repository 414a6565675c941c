"""Figures, described as plain data and drawn in one style.

    figure = Figure(
        "Criteria against dimension", "dimension", "score",
        [Line("AIC", dimensions, aic), Line("BIC", dimensions, bic), Points("chosen", [3], [71.5])],
    )
    image([figure, other], "png")     # the bytes of one PNG, SVG or PDF that holds both

A figure is also a section of a page (`page.py`). Its marks take the colours in turn, and differ in shape
too, so that colour is never needed. A mark with an empty label stays out of the legend. Values are lists
or arrays, of any length; NaN leaves a gap. All text is drawn as it stands, `$` included.

matplotlib is imported only by `image`, which leaves none of its settings changed.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

FORMATS = ("png", "svg", "pdf")


@dataclass(frozen=True)
class _Series:
    label: str
    x: ArrayLike
    y: ArrayLike


@dataclass(frozen=True)
class Line(_Series):
    """Joined values, with a marker on each if they are few, and error bars of half-height `errors`."""

    errors: ArrayLike | None = None
    _: KW_ONLY
    steps: bool = False  # Each y holds until the next x.


class Guide(_Series):
    """A dark, broken line to compare others with: a law, a bound or a fit."""


class Trace(_Series):
    """Raw data, as a thin grey line behind everything else."""


class Points(_Series):
    """A few are drawn as rings, to pick out places on a line. Many are dots."""


@dataclass(frozen=True)
class Named(_Series):
    """Points, each with its name beside it."""

    names: Sequence[str]


class Front(_Series):
    """The steps that join the points than which no other is both lower and further right."""


@dataclass(frozen=True)
class Bins:
    """A histogram: there is one more edge than there are heights."""

    label: str
    edges: ArrayLike
    heights: ArrayLike


@dataclass(frozen=True)
class Cuts:
    """Upright lines across the whole plot."""

    label: str
    x: ArrayLike


Mark = Line | Guide | Trace | Points | Named | Front | Bins | Cuts


@dataclass(frozen=True)
class Figure:
    title: str
    x_label: str
    y_label: str
    marks: Sequence[Mark]
    _: KW_ONLY
    caption: str = ""  # Shown under it on a page.
    log_x: bool = False
    log_y: bool = False
    whole_x: bool = False  # Ticks at whole numbers only.
    y_limits: tuple[float, float] | None = None
    key: Sequence[str] = ()  # Listed under it, to explain short names.
    height: float = 1.0  # Times the usual.
    is_half: bool = False  # Half as wide, so that two in a row stand side by side.

    @property
    def description(self) -> str:
        return f"{self.title}: {self.y_label} against {self.x_label}"


@dataclass(frozen=True)
class Stack:
    """One panel of `Bars`. A part has one colour in every panel, and a negative one is taken off the end."""

    title: str
    unit: str
    parts: Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Bars:
    """Stacked bars, one for each of `names`, in panels side by side."""

    title: str
    names: Sequence[str]
    stacks: Sequence[Stack]
    _: KW_ONLY
    caption: str = ""
    is_half: ClassVar[bool] = False

    @property
    def description(self) -> str:
        return f"{self.title}: stacked bars of {', '.join(stack.title for stack in self.stacks)}"


Plot = Figure | Bars


def image(figures: Sequence[Plot], format: str) -> bytes:
    """One image, in one of FORMATS, with the figures from top to bottom."""
    from mdlzip.render.drawing import draw

    return draw(figures, format)
