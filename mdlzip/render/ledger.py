"""The ledger as a table for people, and as JSON for programs."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from mdlzip.coding.findings import Cell, Finding
from mdlzip.lab.ledger import Report
from mdlzip.render import page
from mdlzip.render.terminal import for_terminal
from mdlzip.render.text import counted, encodable, printable

if TYPE_CHECKING:
    from mdlzip.lab.comparison.records import Result

_SHOWN_ROWS = 64
_SHOWN_BLOCKS = 4

IDEALS = {
    "exact": "the least worst-case regret of any code",
    "bound": "a proved upper bound, and not the least regret",
    "benchmark": "NML's regret in each context, summed: a yardstick, neither a bound nor a code",
    "asymptotic": "only the limit for long inputs",
}


def as_json(name: str, report: Report) -> str:
    """One object on one line."""
    return json.dumps(as_fields(name, report))


def as_fields(name: str, report: Report | Result) -> dict[str, Any]:
    """What JSON and CSV hold. An unknown or infinite figure is None."""
    fields = {"file": None, **vars(report), "bits_per_byte": report.bits_per_byte}
    fields["file"] = encodable(name)
    fields["findings"] = [
        {
            "offset": offset,
            "title": finding.title,
            "rows": [dict(zip(finding.columns, map(_finite, row), strict=True)) for row in finding.rows],
            "note": finding.note,
        }
        for offset, found in (report.findings or {}).items()
        for finding in found
    ]
    return {key: _finite(value) for key, value in fields.items()}


def _finite(value: object) -> object:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_tables(name: str, report: Report) -> Iterator[RenderableType]:
    yield Text.assemble((printable(name), "bold"), f": {printable(outcome(report))}")
    yield _spending(report).for_terminal()
    yield _regret(report).for_terminal()
    yield from map(Text, _notes(report))
    yield from for_terminal(findings(report, _SHOWN_ROWS))


def as_sections(report: Report) -> Iterator[page.Section]:
    yield _spending(report).for_page()
    yield _regret(report).for_page()
    if notes := " ".join(_notes(report)):
        yield page.Note(notes)


def outcome(report: Report) -> str:
    size = f"{counted(report.bytes, 'byte')} to {report.file_bits // 8:,}"
    return f"{size} in {counted(report.blocks, 'block')}, with {report.model}"


def findings(report: Report, most_rows: int) -> Iterator[page.Section]:
    for offset, found in list(report.findings.items())[:_SHOWN_BLOCKS]:
        for finding in found:
            yield page.Heading(finding.title + f", in the block at offset {offset:,}" * (report.blocks > 1))
            yield from _finding(finding, most_rows)
    if len(report.findings) > _SHOWN_BLOCKS:
        yield page.Note(f"--json has the findings for all {len(report.findings):,} blocks.")


def _finding(finding: Finding, most_rows: int) -> Iterator[page.Section]:
    shown = finding.rows[:most_rows]
    if shown:
        yield page.Table(
            [column.replace("_", " ") for column in finding.columns],
            [list(map(_cell, finding.columns, row)) for row in shown],
            text_columns={n for row in shown for n, cell in enumerate(row) if isinstance(cell, str)},
            sortable=True,
        )
    if len(finding.rows) > len(shown):
        yield page.Note(
            f"These are the first {len(shown):,} of {len(finding.rows):,} rows; --json has them all."
        )
    if finding.note:
        yield page.Note(finding.note)


def _cell(column: str, value: Cell) -> str:
    if isinstance(value, float):
        return f"{value:,.2f}" if column.endswith("bits") else f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else printable(value or "")


def _spending(report: Report) -> _Figures:
    table = _Figures("Where the bits went", report)
    data_bits = report.model_bits - (report.parameter_bits or 0) - (report.outside_bits or 0)
    table.add("  Data", data_bits, "-log2 of its probability")
    table.add("+ Parameters", report.parameter_bits, "sent to describe the model")
    if report.outside_bytes:
        table.add(
            "+ Outside", report.outside_bits, f"{counted(report.outside_bytes, 'byte')} not in the alphabet"
        )
    table.add("= Model", report.model_bits, "the code's ideal length")
    table.add("+ Coder", report.coder_overhead_bits, "rounding and byte padding")
    table.add("+ Container", report.container_bits, "headers and checksums")
    if report.stored_blocks and report.bytes:
        table.add("- Stored", report.stored_saving_bits, "saved by not coding")
    table.add("= File", report.file_bits, "what mdlzip writes")
    return table


def _regret(report: Report) -> _Figures:
    table = _Figures("Regret", report, f"against {printable(report.against)}")
    table.add("  Model", report.model_bits, "as above")
    table.add("- Best in class", report.best_in_class_bits, "its best member, in hindsight")
    table.add("= Regret", report.regret_bits, "the price of not knowing it" * (report.regret_bits >= 0))
    if report.ideal_kind != "none":
        table.add(
            "  Ideal regret", report.ideal_regret_bits, f"{report.ideal_kind}: {IDEALS[report.ideal_kind]}"
        )
    if report.asymptotic_regret_bits is not None:
        table.add("  Its asymptote", report.asymptotic_regret_bits, "its limit for long inputs")
    return table


def _notes(report: Report) -> Iterator[str]:
    if report.ideal_kind == "none":
        yield "No ideal regret is known for this model and class."
    if report.outside_bytes:
        yield "A class pays for bytes outside its alphabet just as a model does."
    if report.regret_bits < 0:
        yield "The regret is negative: the model beats every member of the class."
    elif report.ideal_kind == "exact" and report.bytes:
        yield "Only NML pays the ideal on every file; other codes pay more or less on each."
    if (report.asymptotic_regret_bits or 0) < 0:
        yield "The asymptote means nothing for so short an input."
    if report.impossible_at is not None:
        yield f"The model gave probability zero to the byte at offset {report.impossible_at:,}."
    if report.stored_blocks and report.bytes:
        yield f"Coding would not shrink {counted(report.stored_blocks, 'block')}, now stored uncoded."
        yield "The model's figures are for its own stream all the same."
    if report.blocks > 1:
        yield "Each block is learned afresh: every figure is a sum over the blocks."


class _Figures:
    def __init__(self, title: str, report: Report, remark: str = "") -> None:
        self._report, self._columns = report, (title, "bits", "bits/byte", remark)
        self._rows: list[tuple[str, ...]] = []

    def add(self, label: str, bits: float | None, meaning: str) -> None:
        if bits is None or bits == math.inf:
            figures = "unknown" if bits is None else "infinite", ""
        else:
            figures = f"{bits:,.2f}", f"{bits / self._report.bytes:.4f}" if self._report.bytes else ""
        self._rows.append((label, *figures, meaning))

    def for_page(self) -> page.Table:
        sums = [number for number, row in enumerate(self._rows) if row[0].startswith("=")]
        return page.Table(self._columns, self._rows, text_columns=(0, 3), strong_rows=sums)

    def for_terminal(self) -> Table:
        title, bits, rate, remark = self._columns
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        table.add_column(title, no_wrap=True, min_width=19)
        table.add_column(
            bits, justify="right", no_wrap=True, min_width=len(f"{self._report.file_bits:,.2f}") + 1
        )
        table.add_column(rate, justify="right", no_wrap=True)
        table.add_column(Text(remark), style="dim", overflow="fold")
        for row in self._rows:
            table.add_row(*row, style="bold" * row[0].startswith("="))
        return table
