"""The page of `mdlzip report`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mdlzip.lab.cost_map import CostMap
from mdlzip.lab.ledger import Report
from mdlzip.lab.portrait import Portrait
from mdlzip.render import ledger
from mdlzip.render.figures import Bins, Cuts, Figure, Mark
from mdlzip.render.ledger_plots import ledger_bars, regret_sections
from mdlzip.render.page import Heading, Lead, Note, Part, Section, Shaded, Table
from mdlzip.render.shading import shaded
from mdlzip.render.text import base_name, counted, figure

_FINDING_ROWS = 2000


def page_title(reports: Sequence[tuple[str, Report]]) -> str:
    return "Where the bits went in " + (reports[0][0] if len(reports) == 1 else counted(len(reports), "file"))


def sections(reports: Sequence[tuple[str, Report]], portraits: Sequence[Portrait]) -> Iterator[Section]:
    """`reports` has every file, and `portraits` those that are shown in full."""
    if len(reports) > 1:
        yield _overview(reports)
    if len(portraits) < len(reports):
        yield Note(f"The first {len(portraits)} are shown in full below.")
    for portrait in portraits:
        is_first = portrait is portraits[0]
        if len(reports) > 1:
            yield Part(portrait.file)
        for section in _one_file(portrait):
            yield replace(section, is_open=is_first) if isinstance(section, Shaded) else section


def _overview(reports: Sequence[tuple[str, Report]]) -> Table:
    columns = ["file", "bytes", "model bits", "file bits", "bits a byte", "regret", "ideal regret", "kind"]
    rows = [
        [
            name,
            f"{report.bytes:,}",
            figure(report.model_bits, 1),
            f"{report.file_bits:,}",
            figure(report.bits_per_byte, 3),
            figure(report.regret_bits, 1),
            figure(report.ideal_regret_bits, 1),
            report.ideal_kind,
        ]
        for name, report in reports
    ]
    return Table(columns, rows, text_columns=(0, 7), sortable=True)


def _one_file(portrait: Portrait) -> Iterator[Section]:
    report = portrait.report
    rate = f": {figure(report.bits_per_byte, 3)} bits a byte" * bool(report.bytes)
    yield Lead(f"{ledger.outcome(report)}{rate}.")
    if isinstance(portrait.costs, str):
        yield Note(f"The cost of each byte is unknown, since {portrait.costs}.")
    elif report.bytes:
        yield from _costs(portrait.file, portrait.costs)
        if "/" in report.model:
            yield Note("A filter was used. One that replaces words charges each to its first letter.")
    yield Heading("Where the bits went")
    if bars := ledger_bars([(base_name(portrait.file), report)]):
        yield bars
    yield from ledger.as_sections(report)
    yield from regret_sections(portrait.curves)
    yield from ledger.findings(report, _FINDING_ROWS)


def _costs(file: str, costs: CostMap) -> Iterator[Section]:
    start, *costliest = costs.excerpts
    yield Heading("What each byte cost")
    yield _along(file, costs)
    yield Note("Dark bytes surprised the model. Point at one for its cost and offset.")
    if not costliest:
        yield shaded(start, "The whole file")
        return
    yield Note(
        f"The file is too long to show whole. Here are its start and the costliest stretches after "
        f"that: {sum(len(each.data) for each in costs.excerpts):,} of its {costs.edges[-1]:,} bytes."
    )
    for each in costs.excerpts:
        place = f"{counted(len(each.data), 'byte')} from offset {each.offset:,}"
        yield shaded(each, f"{place}, at {figure(float(each.bits.mean()), 2)} bits a byte")


def _along(file: str, costs: CostMap) -> Figure:
    is_infinite = np.isinf(costs.bits_per_byte)
    marks: list[Mark] = [Bins("", costs.edges, np.where(is_infinite, np.nan, costs.bits_per_byte))]
    if is_infinite.any():
        marks.append(Cuts("infinite", costs.edges[:-1][is_infinite]))
    step = counted(int(costs.edges[1]), "byte")
    caption = f"Each step is the mean of {step}. Parameters belong to no byte, and are left out."
    title = f"Cost along {base_name(file)}"
    return Figure(title, "offset", "bits a byte", marks, caption=caption, whole_x=True, height=0.6)
