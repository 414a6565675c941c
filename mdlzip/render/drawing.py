"""The house style: draws `figures.py`'s descriptions with matplotlib."""

import io
import itertools
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib.figure
import matplotlib.style
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from mdlzip.render.figures import Bins, Cuts, Figure, Guide, Line, Mark, Points, Trace
from mdlzip.render.text import printable

# Okabe and Ito's colours, which the colour-blind can tell apart, less the yellow that is lost on white.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^DvPX*"
_DASHES = ("--", ":", "-.", (0, (8, 2, 1, 2, 1, 2)))
_INK, _FAINT_INK, _GRID = "#1f2933", "#9aa5b1", "#e4e7eb"

_INCHES = 8.6, 4.0
_MOST_MARKERS = 40
_MOST_VECTOR_POINTS = 5000  # More are drawn as pixels, to keep pages small.
_TITLE_WIDTH, _LABEL_WIDTH, _LEGEND_WIDTH = 70, 48, 26

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.hashsalt": "mdlzip",  # The same figures give the same bytes.
    "pdf.fonttype": 42,
    "agg.path.chunksize": 10_000,
    "savefig.dpi": 150,
    "font.size": 9.5,
    "text.color": _INK,
    "axes.labelcolor": _INK,
    "axes.edgecolor": _FAINT_INK,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 11,
    "axes.titlepad": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": _GRID,
    "xtick.color": _FAINT_INK,
    "ytick.color": _FAINT_INK,
    "xtick.labelcolor": _INK,
    "ytick.labelcolor": _INK,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.handlelength": 2.6,
}
_UNDATED: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": {"CreationDate": None},
}


def draw(figures: Sequence[Figure], format: str) -> bytes:
    output = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # It is drawn as a box.
        sheet = matplotlib.figure.Figure((_INCHES[0], _INCHES[1] * len(figures)), layout="constrained")
        for row, figure in enumerate(figures, 1):
            _draw_figure(sheet.add_subplot(len(figures), 1, row), figure)
        sheet.savefig(output, format=format, metadata=_UNDATED[format])
    return output.getvalue()


def _draw_figure(axes: Axes, figure: Figure) -> None:
    axes.set_title(_wrapped(figure.title, _TITLE_WIDTH))
    axes.set_xlabel(_wrapped(figure.x_label, _TITLE_WIDTH))
    axes.set_ylabel(_wrapped(figure.y_label, _LABEL_WIDTH))
    looks = zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS))
    dashes = itertools.cycle(_DASHES)
    drawn = [(_draw_mark(axes, mark, looks, dashes), mark.label) for mark in figure.marks]
    if figure.log_x:
        axes.set_xscale("log")
    if figure.log_y:
        axes.set_yscale("log", nonpositive="mask")
    if figure.y_limits:
        axes.set_ylim(figure.y_limits)
    _number(axes.xaxis, figure.log_x, figure.whole_x)
    _number(axes.yaxis, figure.log_y, whole=False)
    if named := [(artist, label) for artist, label in drawn if label]:
        artists, labels = zip(*named, strict=True)
        legend = axes.legend(artists, [""] * len(named), loc="upper left", bbox_to_anchor=(1.01, 1))
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(_wrapped(label, _LEGEND_WIDTH))  # `legend` may drop one that starts with "_".


def _draw_mark(axes: Axes, mark: Mark, looks: Iterator[tuple[str, str]], dashes: Iterator[Any]) -> Any:
    if isinstance(mark, Guide):
        style = {"linestyle": next(dashes), "marker": "_" if np.size(mark.x) == 1 else ""}
        return axes.plot(mark.x, mark.y, color=_INK, linewidth=1.1, markersize=24, zorder=3, **style)[0]
    if isinstance(mark, Trace):
        is_long = np.size(mark.x) > _MOST_VECTOR_POINTS
        return axes.plot(mark.x, mark.y, color=_FAINT_INK, linewidth=0.6, zorder=1, rasterized=is_long)[0]
    colour, marker = next(looks)
    match mark:
        case Line():
            return axes.errorbar(
                mark.x,
                mark.y,
                mark.errors,
                color=colour,
                marker=marker if np.size(mark.x) <= _MOST_MARKERS and not mark.steps else "",
                drawstyle="steps-post" if mark.steps else "default",
                elinewidth=1,
                capsize=2,
            )
        case Points() if np.size(mark.x) <= _MOST_MARKERS:
            ring: dict[str, Any] = {"markersize": 10, "fillstyle": "none", "markeredgewidth": 1.8}
            return axes.plot(mark.x, mark.y, marker, color=colour, zorder=4, **ring)[0]
        case Points():
            is_many = np.size(mark.x) > _MOST_VECTOR_POINTS
            return axes.plot(mark.x, mark.y, marker, color=colour, markersize=2, rasterized=is_many)[0]
        case Bins():
            return axes.stairs(
                mark.heights, mark.edges, fill=True, facecolor=colour + "40", edgecolor=colour, linewidth=1.2
            )
        case Cuts():
            across = axes.get_xaxis_transform()
            return axes.vlines(
                mark.x, 0, 1, transform=across, colors=colour, linestyles=next(dashes), linewidth=1.2
            )


def _number(axis: Axis, log: bool, whole: bool) -> None:
    """Ticks as plain numbers, since matplotlib's own powers of ten are mathtext."""
    if log:
        low, high = axis.get_view_interval()
        axis.set_major_locator(ticker.LogLocator(subs=(1,) if high > 200 * low else (1, 2, 5)))
        axis.set_minor_formatter(ticker.NullFormatter())
    elif whole:
        axis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(lambda value, _: f"{value:,.12g}".replace("-", "\N{MINUS SIGN}"))


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, max_lines=3, placeholder="...")
