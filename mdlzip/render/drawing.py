"""The house style: draws `figures.py`'s descriptions with matplotlib."""

import io
import itertools
import math
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib.figure
import matplotlib.style
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import SubFigure
from matplotlib.lines import Line2D

from mdlzip.render.bars import bars_height, draw_bars
from mdlzip.render.figures import (
    Bars,
    Bins,
    Cuts,
    Figure,
    Front,
    Guide,
    Line,
    Mark,
    Named,
    Plot,
    Points,
    Trace,
)
from mdlzip.render.labels import Label, write_labels
from mdlzip.render.text import wrapped

# Okabe and Ito's colours, which the colour-blind can tell apart, less the yellow that is lost on white.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^DvPX*"
_DASHES = ("--", ":", "-.", (0, (8, 2, 1, 2, 1, 2)))
_INK, _FAINT_INK, _GRID = "#1f2933", "#9aa5b1", "#e4e7eb"

_FRONT = "#009e73"
_SMALL_LEGEND: dict[str, Any] = {"fontsize": 8.5, "handlelength": 1.8, "columnspacing": 1.2}

_INCHES = 8.6, 4.0
_HALF_HEIGHT = 3.3
_DPI, _MOST_PIXELS = 150, 30_000
_MOST_MARKERS = 40
_MOST_VECTOR_POINTS = 5000  # More are drawn as pixels, to keep pages small.
_TITLE_WIDTH, _HALF_WIDTH, _LABEL_WIDTH, _LEGEND_WIDTH, _NAME_WIDTH = 70, 38, 48, 26, 34
_KEY_COLUMNS = 3

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.hashsalt": "mdlzip",  # The same figures give the same bytes.
    "pdf.fonttype": 42,
    "agg.path.chunksize": 10_000,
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


def draw(figures: Sequence[Plot], format: str) -> bytes:
    output, rows = io.BytesIO(), _rows(figures)
    width = _INCHES[0] / 2 if len(figures) == 1 and figures[0].is_half else _INCHES[0]
    heights = [max(map(_height, row)) for row in rows]
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # It is drawn as a box.
        sheet = matplotlib.figure.Figure((width, sum(heights)), layout="constrained")
        grid = sheet.add_gridspec(len(rows), 2 if width == _INCHES[0] else 1, height_ratios=heights)
        drawn = []
        for number, row in enumerate(rows):
            for column, figure in enumerate(row):
                panel = sheet.add_subfigure(grid[number, column] if figure.is_half else grid[number, :])
                if isinstance(figure, Bars):
                    draw_bars(panel, figure)
                else:
                    drawn.append((figure, _draw_figure(panel, figure)))
        for figure, axes in drawn:
            _write_names(sheet, axes, figure)
        dpi = min(_DPI, _MOST_PIXELS // math.ceil(sum(heights)))
        sheet.savefig(output, format=format, dpi=dpi, metadata=_UNDATED[format])
    return output.getvalue()


def _rows(figures: Sequence[Plot]) -> list[list[Plot]]:
    rows: list[list[Plot]] = []
    for figure in figures:
        if figure.is_half and rows and len(rows[-1]) == 1 and rows[-1][0].is_half:
            rows[-1].append(figure)
        else:
            rows.append([figure])
    return rows


def _height(figure: Plot) -> float:
    if isinstance(figure, Bars):
        return bars_height(figure)
    key = 0.2 * math.ceil(len(figure.key) / _KEY_COLUMNS)
    return (_HALF_HEIGHT if figure.is_half else _INCHES[1]) * figure.height + key


def _draw_figure(panel: SubFigure, figure: Figure) -> Axes:
    axes, width = panel.add_subplot(), _HALF_WIDTH if figure.is_half else _TITLE_WIDTH
    axes.set_title(wrapped(figure.title, width), size=10 if figure.is_half else 11)
    axes.set_xlabel(wrapped(figure.x_label, width))
    axes.set_ylabel(wrapped(figure.y_label, _LABEL_WIDTH))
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
        legend = axes.legend(artists, [""] * len(named), **_legend_place(figure))
        for text, label in zip(legend.get_texts(), labels, strict=True):
            # `legend` may drop one that starts with "_".
            text.set_text(wrapped(label, _HALF_WIDTH if figure.is_half else _LEGEND_WIDTH))
    if figure.key:
        entries = [wrapped(entry, _LABEL_WIDTH) for entry in figure.key]
        blanks = [Line2D([], [], linestyle="none")] * len(entries)
        panel.legend(
            blanks, entries, loc="outside lower center", ncols=_KEY_COLUMNS, handlelength=0, fontsize=8
        )
    return axes


def _legend_place(figure: Figure) -> dict[str, Any]:
    if _has_names(figure):  # They need the whole width.
        return {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": 3, "borderpad": 0, **_SMALL_LEGEND}
    if figure.is_half:
        return {"loc": "best", "frameon": True, "edgecolor": "none", **_SMALL_LEGEND}
    return {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}


def _has_names(figure: Figure) -> bool:
    return any(isinstance(mark, Named) for mark in figure.marks)


def _write_names(sheet: matplotlib.figure.Figure, axes: Axes, figure: Figure) -> None:
    if not _has_names(figure):
        return
    sheet.draw_without_rendering()  # Settles the layout.
    named = [mark for mark in figure.marks if isinstance(mark, Named)]
    labels = [
        Label(wrapped(name, _NAME_WIDTH), x, y)
        for mark in named
        for name, x, y in zip(mark.names, np.asarray(mark.x), np.asarray(mark.y), strict=True)
    ]
    write_labels(axes, labels, [line for line in axes.lines if line.get_linestyle() != "None"])


def _draw_mark(axes: Axes, mark: Mark, looks: Iterator[tuple[str, str]], dashes: Iterator[Any]) -> Any:
    if isinstance(mark, Guide):
        style = {"linestyle": next(dashes), "marker": "_" if np.size(mark.x) == 1 else ""}
        return axes.plot(mark.x, mark.y, color=_INK, linewidth=1.1, markersize=24, zorder=3, **style)[0]
    if isinstance(mark, Trace):
        is_long = np.size(mark.x) > _MOST_VECTOR_POINTS
        return axes.plot(mark.x, mark.y, color=_FAINT_INK, linewidth=0.6, zorder=1, rasterized=is_long)[0]
    if isinstance(mark, Front):
        steps: dict[str, Any] = {"drawstyle": "steps-pre", "marker": "o", "markersize": 11, "zorder": 1.8}
        return axes.plot(mark.x, mark.y, color=_FRONT, markerfacecolor="white", linewidth=1.3, **steps)[0]
    colour, marker = next(looks)
    match mark:
        case Named():
            axes.margins(0.12, 0.08)
            return axes.plot(mark.x, mark.y, marker, color=colour, markersize=5.5, zorder=4)[0]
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
        digits = (1,) if high > 200 * low else (1, 2, 5) if high > 8 * low else range(1, 10)
        axis.set_major_locator(ticker.LogLocator(subs=digits))
        axis.set_minor_formatter(ticker.NullFormatter())
    elif whole:
        axis.set_major_locator(ticker.MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(lambda value, _: f"{value:,.12g}".replace("-", "\N{MINUS SIGN}"))
