"""What the terminal and the page say of a comparison, and in what order."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mdlzip.lab.comparison.records import Result
from mdlzip.lab.comparison.standings import Measure, Standing
from mdlzip.lab.regret_curves import ClassCurves
from mdlzip.render.comparison.charts import bars, front
from mdlzip.render.comparison.tables import LENGTHS, MEANINGS, Summary, breakable, excess
from mdlzip.render.fitting import only_columns
from mdlzip.render.ledger import IDEALS
from mdlzip.render.ledger_plots import regret_sections
from mdlzip.render.page import Heading, Lead, Note, Section, Table
from mdlzip.render.text import counted, figure, printable

_TERMINAL_FILES, _LARGEST_FILES, _TERMINAL_CODES = 30, 10, 14
_TERMINAL_NAME = 40
_TERMINAL_FAILURES = 10


def terminal_sections(results: Sequence[Result], by: Measure | None = None) -> Iterator[Section]:
    """The answer comes last, where it stays on the screen."""
    summary = Summary(results, by)
    yield Note(_extent(summary))
    if len(summary.rows) > 1:
        yield from _some_files(summary)
    yield from _regrets(summary)
    for each in _rankings(summary, by):
        yield from (_ranking_heading(each), each.ranking(without=["files won", "Pareto front"]))
    yield from _failures(summary, _TERMINAL_FAILURES)
    yield Lead(_verdict(summary))


def page_sections(
    results: Sequence[Result], by: Measure | None = None, curves: Sequence[ClassCurves] = ()
) -> Iterator[Section]:
    summary = Summary(results, by)
    yield Note(_extent(summary))
    yield Lead(_verdict(summary))
    for each in reversed(_rankings(summary, by)):
        yield from (_ranking_heading(each), Note(f"This is {MEANINGS[each.measure]}."))
        yield each.ranking(without=[] if each is summary else ["Pareto front"])
    yield from _failures(summary)
    if plot := front(summary):
        yield from (Heading("Size against speed"), plot)
    if len(summary.rows) > 1:
        yield Heading("Each file")
        yield Note(f"{summary.files_caption()} The best of each row is marked.")
        yield summary.files()
    if stacked := bars(summary):
        yield from (Heading("Where the bits went"), stacked)
        if (ledger := summary.ledger()).rows:
            yield from (Note("In bits, summed over the files:"), ledger)
    yield from _regrets(summary)
    yield from regret_sections(curves)
    if len(summary.rows) > 1:
        yield from (Heading("Every file under every code"), summary.cells())


def _extent(summary: Summary) -> str:
    finished = [result for result in summary.results if result.error is None]
    unchecked = sum(not result.verified for result in finished)
    checks = " Every stream was decoded and compared." * bool(finished)
    if unchecked:
        checks = f" {unchecked:,} of {counted(len(finished), 'stream')} not decoded."
    files = counted(len(summary.rows), "file") + f" in {summary.folder}" * bool(summary.folder)
    if len(summary.rows) == 1:
        files = summary.rows[0].file
    size = sum(row.bytes for row in summary.rows)
    return f"{files}, {counted(size, 'byte')}, under {counted(len(summary.standings), 'code')}.{checks}"


def _some_files(summary: Summary) -> Iterator[Section]:
    rows, parts = summary.rows, []
    if len(rows) > _TERMINAL_FILES:
        rows = heapq.nlargest(_LARGEST_FILES, rows, key=lambda row: row.bytes)
        parts.append(f"the {_LARGEST_FILES} largest files")
    table = summary.files(rows)
    if len(summary.standings) > _TERMINAL_CODES:
        table = only_columns(table, range(table.key_columns + _TERMINAL_CODES))
        parts.append(f"the {_TERMINAL_CODES} best codes")
    yield Heading(f"Bits a byte, by {LENGTHS[summary.measure]} (* is best)")
    if parts:
        yield Note(f"These are {' and '.join(parts)}; --csv and --html have all.")
    yield replace(
        table,
        columns=list(map(breakable, table.columns)),
        rows=[[_shortened(name), *cells] for name, *cells in table.rows],
    )


def _shortened(name: str) -> str:
    name = printable(name)
    return name if len(name) <= _TERMINAL_NAME else "..." + name[3 - _TERMINAL_NAME :]


def _rankings(summary: Summary, by: Measure | None) -> list[Summary]:
    """Baselines call for `file_bits`, but the codes among themselves still go by `model_bits`."""
    codes = sum(not standing.is_baseline for standing in summary.standings)
    if by is None and summary.measure == "file_bits" and codes > 1:
        return [Summary(summary.results, "model_bits"), summary]
    return [summary]


def _ranking_heading(summary: Summary) -> Heading:
    return Heading(f"Ranking by {LENGTHS[summary.measure]} ({summary.measure})")


def _regrets(summary: Summary) -> Iterator[Section]:
    table = summary.regrets()
    if table.rows:
        yield Heading("Regret and its ideal, in bits")
        yield table
        kinds = {standing.ideal_kind for standing in summary.standings}
        meanings = [f"{kind.capitalize()}: {meaning}." for kind, meaning in IDEALS.items() if kind in kinds]
        caution = "Regrets against different classes do not compare. A file can cost less than the ideal."
        yield Note(" ".join([caution, *meanings]))


def _failures(summary: Summary, most: int | None = None) -> Iterator[Section]:
    failed = [result for result in summary.results if result.error is not None]
    if failed:
        yield Heading(f"{counted(len(failed), 'failure')}")
        rows = [[summary.name(result.file), result.spec, result.error or ""] for result in failed[:most]]
        columns = ["file", "code", "cause"]
        yield Table(columns, rows, text_columns=(0, 1, 2), key_columns=2, sortable=True)
        if len(rows) < len(failed):
            yield Note(f"These are the first {len(rows)}; --csv and --html have them all.")


def _verdict(summary: Summary) -> str:
    ranked = [each for each in summary.standings if each.total_bits not in (None, math.inf)]
    if not ranked:
        return "No code is ranked, since none gave a finite length for every file."
    if not summary.bytes:
        return "There are no bytes to rank the codes by."
    best, winners = ranked[0], [each.spec for each in ranked if each.rank == 1]
    length = f"{figure(best.total_bits_per_byte, 3)} bits a byte of {LENGTHS[summary.measure]}"
    sentences = [f"Best: {' and '.join(winners)}, at {length}."]
    if rest := ranked[len(winners) :]:
        gap = figure((rest[0].total_bits or 0) - (best.total_bits or 0), summary.places)
        share = excess(rest[0].total_bits, best.total_bits)
        sentences.append(f"Next is {rest[0].spec}, {gap} bits longer ({share}).")
    sentences += _closeness(ranked)
    if unranked := sum(each.rank is None for each in summary.standings):
        sentences.append(f"This leaves out {counted(unranked, 'code')} that failed.")
    if unranked := sum(not row.cells for row in summary.rows):
        sentences.append(f"This leaves out {counted(unranked, 'file')} on which every code failed.")
    return " ".join(sentences)


def _closeness(ranked: Sequence[Standing]) -> Iterator[str]:
    """Of mdlzip's best code. If that has no ideal, as the default compressor has none, the next may do."""
    leaders = [each for each in ranked if each.regret_bits is not None][:2]
    if code := next((each for each in leaders if each.ideal_regret_bits is not None), None):
        whose = f"The regret of {code.spec}"
        if code.rank != 1:
            whose = f"The best code with a known ideal is {code.spec}. Its regret"
        yield (
            f"{whose} against {code.against} is {figure(code.regret_bits, 1)} bits, "
            f"and the ideal ({code.ideal_kind}) is {figure(code.ideal_regret_bits, 1)}."
        )
    elif (best := ranked[0]).regret_bits is not None:
        yield (
            f"The regret of {best.spec} against {best.against} is {figure(best.regret_bits, 1)} bits, "
            "and no ideal is known."
        )
