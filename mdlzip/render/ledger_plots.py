"""The plots that a report and a comparison share: the ledger as bars, and regret against n."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mdlzip.render.figures import Bars, Figure, Guide, Line, Mark, Stack
from mdlzip.render.page import Heading, Note, Section
from mdlzip.render.text import base_name

if TYPE_CHECKING:
    from mdlzip.lab.comparison.standings import Standing
    from mdlzip.lab.ledger import Report
    from mdlzip.lab.regret_curves import ClassCurves

_PARTS = "data", "parameters", "outside bytes", "container", "coder", "saved by storing", "no ledger"
_IDEAL_NAMES = {
    "exact": "minimax regret (exact)",
    "bound": "ideal regret (upper bound)",
    "benchmark": "NML in each context (benchmark)",
    "asymptotic": "minimax regret (asymptotic)",
}
_LINES_IN_A_PLOT = 7  # As many as there are colours.


def ledger_bars(ledgers: Sequence[tuple[str, Report | Standing]], title: str = "The ledger") -> Bars | None:
    """Each panel magnifies the parts that are too thin to see in the one before."""
    drawn = [(name, each.bytes, parts) for name, each in ledgers if each.bytes and (parts := _parts(each))]
    if not drawn:
        return None
    names, sizes, rows = zip(*drawn, strict=True)
    bits = {part: [row.get(part, 0) for row in rows] for part in _PARTS}
    rates = {part: [value / size for value, size in zip(bits[part], sizes, strict=True)] for part in _PARTS}
    stacks = [Stack("the whole file", "bits a byte", rates)]
    if any(bits["parameters"] + bits["outside bytes"]):
        stacks.append(Stack("without the data", "bits", {part: bits[part] for part in _PARTS[1:5]}))
    if any(bits["container"]):
        stacks.append(Stack("container and coder", "bits", {part: bits[part] for part in _PARTS[3:5]}))
    caption = "Each panel magnifies the small parts of the one before it. The figure after a bar is its sum."
    return Bars(title, names, stacks, caption=caption)


def _parts(ledger: Report | Standing) -> dict[str, float]:
    if ledger.file_bits is None or ledger.model_bits == math.inf:
        return {}
    if ledger.model_bits is None:
        return {"no ledger": ledger.file_bits}
    parameters, outside = ledger.parameter_bits or 0, ledger.outside_bits or 0
    return {
        "data": ledger.model_bits - parameters - outside,
        "parameters": parameters,
        "outside bytes": outside,
        "container": ledger.container_bits or 0,
        "coder": ledger.coder_overhead_bits or 0,
        "saved by storing": -(ledger.stored_saving_bits or 0),
    }


def regret_sections(curves: Sequence[ClassCurves]) -> Iterator[Section]:
    if figures := regret_figures(curves):
        yield Heading("Regret against n")
        yield Note(
            f"Each point is a real stream, of the first n bytes of {curves[0].file}. A plot holds one class, "
            "and its broken line is that class's ideal for the same bytes. A negative regret means that the "
            "code beat the class's best member."
        )
        yield from figures


def regret_figures(curves: Sequence[ClassCurves]) -> list[Figure]:
    plots = [
        (each, list(each.regrets)[start : start + _LINES_IN_A_PLOT])
        for each in curves
        for start in range(0, len(each.regrets), _LINES_IN_A_PLOT)
    ]
    return [_regret_figure(each, specs, is_half=len(plots) > 1) for each, specs in plots]


def _regret_figure(curves: ClassCurves, specs: Sequence[str], is_half: bool) -> Figure:
    marks: list[Mark] = [
        Line(spec, list(curves.regrets[spec]), list(curves.regrets[spec].values())) for spec in specs
    ]
    if curves.ideal:
        marks.append(Guide(_IDEAL_NAMES[curves.ideal_kind], list(curves.ideal), list(curves.ideal.values())))
    x_label = f"n, the first bytes of {base_name(curves.file)}"
    return Figure(
        f"Regret against {curves.against}", x_label, "regret, bits", marks, log_x=True, is_half=is_half
    )
