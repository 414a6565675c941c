"""A comparison's tables, which the terminal, the page and the paper share."""

import math
import os
import re
from collections.abc import Callable, Collection, Sequence

from mdlzip.lab.comparison.records import Result
from mdlzip.lab.comparison.standings import (
    FileRow,
    Measure,
    Standing,
    by_file,
    least,
    standings,
    usual_measure,
)
from mdlzip.render.page import Best, Table
from mdlzip.render.text import figure

LENGTHS = {"model_bits": "ideal length", "file_bits": "compressed size"}
MEANINGS = {
    "model_bits": "the ideal length, with parameters and without the container",
    "file_bits": "the compressed file, headers and checks included",
}


class Summary:
    """The results by file and by code, under one measure."""

    def __init__(self, results: Sequence[Result], by: Measure | None = None) -> None:
        self.measure = by or usual_measure(results)
        self.places = 1 if self.measure == "model_bits" else 0
        self.standings = standings(results, self.measure)
        shown = {standing.spec for standing in self.standings}
        self.results = [result for result in results if result.spec in shown]
        self.rows = by_file(self.results)
        self.bytes = sum(row.bytes for row in self.rows if row.cells)
        # The folder or archive that holds every file, which names in tables do without.
        start = os.path.commonprefix([row.file for row in self.rows])  # noqa: RUF071 - cut back to a slash
        self.folder = start[: start.rfind("/") + 1]

    def name(self, file: str) -> str:
        return file.removeprefix(self.folder)

    def files_caption(self) -> str:
        return (
            f"Bits a byte of {MEANINGS[self.measure]}. "
            "The total weighs each file by its size, and the mean weighs all alike."
        )

    def files(self, rows: Sequence[FileRow] | None = None, with_total_bits: bool = False) -> Table:
        """Files down and codes across, the best code first."""
        totals = [
            ["Total bits", "", *self._across("total_bits", 0)],
            ["Total", f"{self.bytes:,}", *self._across("total_bits_per_byte", 3)],
            ["Mean", "", *self._across("mean_bits_per_byte", 3)],
        ]
        return Table(
            ["file", "bytes", *(standing.spec for standing in self.standings)],
            [self._file(row) for row in (self.rows if rows is None else rows)],
            totals=totals if with_total_bits else totals[1:],
            key_columns=2,
            sortable=True,
        )

    def _file(self, row: FileRow) -> list[str]:
        cells, best = [self.name(row.file), f"{row.bytes:,}"], row.shortest(self.measure)
        for standing in self.standings:
            result = row.cells.get(standing.spec)
            text = figure(per_byte(getattr(result, self.measure), row.bytes), 3) if result else "failed"
            cells.append(Best(text) if standing.spec in best else text)
        return cells

    def _across(self, key: str, places: int) -> list[str]:
        values = {standing.spec: getattr(standing, key) for standing in self.standings}
        scale = 1 if key == "total_bits" else self.bytes
        best = least({spec: value and value * scale for spec, value in values.items()})  # Ties are in bits.
        texts = {spec: figure(value, places) for spec, value in values.items()}
        return [Best(text) if spec in best else text for spec, text in texts.items()]

    def ranking(self, without: Collection[str] = ()) -> Table:
        lowest = self.standings[0].total_bits if self.standings else None
        columns: dict[str, Callable[[Standing], str]] = {
            "rank": lambda each: figure(each.rank, 0),
            "code": lambda each: each.spec,
            "total bits": lambda each: "failed" if each.failures else figure(each.total_bits, self.places),
            "over best": lambda each: excess(each.total_bits, lowest),
            "total bits/B": lambda each: figure(each.total_bits_per_byte, 3),
            "mean bits/B": lambda each: figure(each.mean_bits_per_byte, 3),
            "files won": lambda each: f"{each.wins:,}",
            "encode MB/s": lambda each: speed(each.encode_bytes_per_second),
            "decode MB/s": lambda each: speed(each.decode_bytes_per_second),
            "Pareto front": lambda each: "yes" * each.is_on_front,
        }
        if len(self.rows) == 1:
            without = *without, "mean bits/B", "files won"
        columns = {name: cell for name, cell in columns.items() if name not in without}
        rows = [[cell(standing) for cell in columns.values()] for standing in self.standings]
        return Table(list(columns), rows, text_columns=(1,), key_columns=2, sortable=True)

    def regrets(self) -> Table:
        """In the order of the ranking, since regrets against different classes do not compare."""
        rows = [
            [each.spec, each.against, figure(each.regret_bits, 1), *_ideal(each)]
            for each in self.standings
            if each.against
        ]
        columns = ["code", "class", "regret", "ideal regret", "kind of ideal"]
        return Table(columns, rows, text_columns=(0, 1, 4), key_columns=1)

    def ledger(self) -> Table:
        keys = "model_bits", "parameter_bits", "outside_bits", "coder_overhead_bits", "container_bits"
        columns = ["code", "model", "of it, parameters", "of it, outside", "+ coder", "+ container"]
        rows = [
            [
                each.spec,
                *(figure(getattr(each, key), 1) for key in keys),
                figure(each.stored_saving_bits, 0),
                figure(each.file_bits, 0),
            ]
            for each in self.standings
            if not (each.failures or each.is_baseline)
        ]
        return Table([*columns, "- stored", "= file"], rows, sortable=True)

    def cells(self) -> Table:
        columns = ["file", "code", "model bits", "file bits", "regret", "ideal regret", "kind of ideal"]
        rows = [
            [
                self.name(result.file),
                result.spec,
                figure(result.model_bits, 1),
                "failed" if result.error else figure(result.file_bits, 0),
                figure(result.regret_bits, 1),
                *_ideal(result),
                speed(result.bytes / result.encode_seconds if result.encode_seconds else None),
            ]
            for result in self.results
        ]
        return Table([*columns, "encode MB/s"], rows, text_columns=(0, 1, 6), sortable=True)


def breakable(spec: str) -> str:
    """With a space wherever a heading may wrap."""
    return re.sub(r"(?<=[:,+/])(?=[^\s:])", " ", spec)


def per_byte(bits: float | None, size: int) -> float | None:
    return bits / size if size and bits is not None else None


def excess(bits: float | None, lowest: float | None) -> str:
    if bits is None or not lowest or bits == math.inf:
        return "-"
    share = bits / lowest - 1
    return f"{share:+z,.{sum(share < limit for limit in (10, 0.1, 0.001))}%}" if share else "0%"


def speed(bytes_per_second: float | None) -> str:
    if not bytes_per_second:
        return "-"
    megabytes = bytes_per_second / 1e6
    return figure(megabytes, sum(megabytes < limit for limit in (100, 10, 0.1)))


def _ideal(record: Standing | Result) -> list[str]:
    return [figure(record.ideal_regret_bits, 1), record.ideal_kind or "-"]
