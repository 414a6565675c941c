"""Draws stacked bars, in `drawing.py`'s style."""

import itertools
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.figure import SubFigure

from mdlzip.render.figures import Bars
from mdlzip.render.text import wrapped

_PART_COLOURS = ("#56b4e9", "#d55e00", "#cc79a7", "#009e73", "black", "black", "#cbd2d9")
_TAKEN_OFF: dict[str, Any] = {"facecolor": "#ffffffb0", "edgecolor": "black", "hatch": "////", "linewidth": 0}
_TITLE_WIDTH, _NAME_WIDTH = 70, 34


def bars_height(bars: Bars) -> float:
    """In inches."""
    lines = max(wrapped(name, _NAME_WIDTH).count("\n") + 1 for name in bars.names)
    return 1.6 + (0.12 + 0.15 * lines) * len(bars.names)


def draw_bars(panel: SubFigure, bars: Bars) -> None:
    panel.suptitle(wrapped(bars.title, _TITLE_WIDTH), x=0.01, ha="left", size=11, weight="bold")
    ratios = [1.5] + [1] * (len(bars.stacks) - 1)
    row = panel.subplots(1, len(bars.stacks), sharey=True, squeeze=False, width_ratios=ratios)[0]
    colours = dict(zip(bars.stacks[0].parts, itertools.cycle(_PART_COLOURS)))
    places, shown = np.arange(len(bars.names)), {}
    for axes, stack in zip(row, bars.stacks, strict=True):
        ends, reach = np.zeros(len(places)), np.zeros(len(places))
        for part, values in stack.parts.items():
            if any(values):
                is_taken_off = max(values) <= 0
                look = _TAKEN_OFF if is_taken_off else {"color": colours[part], "linewidth": 0}
                shown[part] = axes.barh(places, values, 0.66, ends, **look)
                ends = ends + values
                reach = np.maximum(reach, ends)
        for place in np.flatnonzero(reach):
            total = f"{ends[place]:,.{3 if ends.max() < 50 else 0}f}"
            axes.text(reach[place], float(place), " " + total, va="center", size=8)
        axes.set_title(stack.title, size=9.5, weight="normal", pad=4)
        axes.set(xlabel=stack.unit, xlim=(0, 1.3 * reach.max()), ylim=(len(places) - 0.4, -0.6))
        axes.grid(False, axis="y")
        axes.tick_params("y", length=0)
        axes.locator_params("x", nbins=3)
        axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    row[0].set_yticks(places, [wrapped(name, _NAME_WIDTH) for name in bars.names])
    row[0].xaxis.set_major_formatter("{x:g}")
    panel.legend(
        shown.values(), shown, loc="outside lower center", ncols=len(shown), fontsize=8.5, handlelength=1.8
    )
