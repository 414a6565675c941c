"""The ledger as a table for people, and as JSON for programs."""

import dataclasses
import json
import math
from collections.abc import Iterator

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from mdlzip.lab.ledger import Report
from mdlzip.render.text import counted, printable

_IDEALS = {
    "exact": "the least worst-case regret of any code for 256 symbols",
    "bound": "only a bound on the least worst-case regret",
    "benchmark": "NML's regret in each context, summed: a yardstick, neither a bound nor a code",
    "asymptotic": "only the limit for long inputs",
}


def as_json(name: str, report: Report) -> str:
    """One object on one line. An unknown or infinite figure is null."""
    fields = {"file": printable(name), **dataclasses.asdict(report), "bits_per_byte": report.bits_per_byte}
    return json.dumps({key: None if value == math.inf else value for key, value in fields.items()})


def as_tables(name: str, report: Report) -> Iterator[RenderableType]:
    size = (
        f"{counted(report.bytes, 'byte')} to {report.file_bits // 8:,} in {counted(report.blocks, 'block')}"
    )
    yield Text.assemble((printable(name), "bold"), f": {size}, with {printable(report.model)}")
    yield _spending(report)
    yield _regret(report)
    for note in _notes(report):
        yield Text(note)


def _spending(report: Report) -> Table:
    table = _Figures("Where the bits went", report)
    table.add("  Data", report.model_bits - (report.parameter_bits or 0), "-log2 of its probability")
    table.add("+ Parameters", report.parameter_bits, "sent to describe the model")
    table.add("= Model", report.model_bits, "the code's ideal length", "bold")
    table.add("+ Coder", report.coder_overhead_bits, "rounding and byte padding")
    table.add("+ Container", report.container_bits, "headers and checksums")
    if report.stored_blocks and report.bytes:
        table.add("- Stored", report.stored_saving_bits, "saved by not coding")
    table.add("= File", report.file_bits, "what mdlzip writes", "bold")
    return table


def _regret(report: Report) -> Table:
    table = _Figures("Regret", report, f"against {printable(report.against)}")
    table.add("  Model", report.model_bits, "as above")
    table.add("- Best in class", report.best_in_class_bits, "its best member, in hindsight")
    table.add(
        "= Regret", report.regret_bits, "the price of not knowing it" * (report.regret_bits >= 0), "bold"
    )
    if report.ideal_kind != "none":
        table.add(
            "  Ideal regret", report.ideal_regret_bits, f"{report.ideal_kind}: {_IDEALS[report.ideal_kind]}"
        )
    if report.asymptotic_regret_bits is not None:
        table.add("  Its asymptote", report.asymptotic_regret_bits, "its limit for long inputs")
    return table


def _notes(report: Report) -> Iterator[str]:
    if report.ideal_kind == "none":
        yield "No ideal regret is known for this model and class."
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


class _Figures(Table):
    def __init__(self, title: str, report: Report, remark: str = "") -> None:
        super().__init__(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        self._bytes = report.bytes
        self.add_column(title, no_wrap=True, min_width=19)
        self.add_column("bits", justify="right", no_wrap=True, min_width=len(f"{report.file_bits:,.2f}") + 1)
        self.add_column("bits/byte", justify="right", no_wrap=True)
        self.add_column(Text(remark), style="dim", overflow="fold")

    def add(self, label: str, bits: float | None, meaning: str, style: str = "") -> None:
        if bits is None or bits == math.inf:
            figures = "unknown" if bits is None else "infinite", ""
        else:
            figures = f"{bits:,.2f}", f"{bits / self._bytes:.4f}" if self._bytes else ""
        self.add_row(label, *figures, meaning, style=style)
