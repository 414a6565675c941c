"""A comparison summed over its files: totals, means, ranks and the Pareto front."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from mdlzip.errors import SpecError
from mdlzip.lab.comparison.records import Result
from mdlzip.model import IdealKind

Measure = Literal["model_bits", "file_bits"]
MEASURES: tuple[Measure, ...] = ("model_bits", "file_bits")

_SUMMED = (
    "file_bits",
    "model_bits",
    "parameter_bits",
    "outside_bits",
    "coder_overhead_bits",
    "container_bits",
    "stored_saving_bits",
    "best_in_class_bits",
    "regret_bits",
    "ideal_regret_bits",
)
_TIE_BITS = 1e-4  # Two ways to add up one length differ by less.


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One code over all the files. If it failed on any, it has no rank and no figures. None is unknown."""

    spec: str
    is_baseline: bool
    measure: Measure
    """The length that `rank`, `wins`, `is_on_front` and the three figures after `bytes` go by."""
    rank: int | None = None
    """From 1, by `total_bits`. Equal lengths share a rank."""
    failures: int
    wins: int
    """The files on which no code is shorter."""
    bytes: int
    total_bits: float | None = None
    total_bits_per_byte: float | None = None
    mean_bits_per_byte: float | None = None
    """The plain mean over the files that are not empty."""
    encode_bytes_per_second: float | None = None
    decode_bytes_per_second: float | None = None
    is_on_front: bool = False
    """Whether no other code is both as short and as quick to encode, and better at one."""
    against: str | None = None
    ideal_kind: IdealKind | None = None
    file_bits: float | None = None
    model_bits: float | None = None
    parameter_bits: float | None = None
    outside_bits: float | None = None
    coder_overhead_bits: float | None = None
    container_bits: float | None = None
    stored_saving_bits: float | None = None
    best_in_class_bits: float | None = None
    regret_bits: float | None = None
    ideal_regret_bits: float | None = None


class FileRow(NamedTuple):
    """The finished cells of one file, by spec."""

    file: str
    bytes: int
    cells: dict[str, Result]

    def shortest(self, measure: Measure) -> list[str]:
        lengths = {spec: getattr(cell, measure) for spec, cell in self.cells.items()}
        return least(lengths) if self.bytes else []


def standings(results: Iterable[Result], by: Measure | None = None) -> list[Standing]:
    """Each code's sums, shortest first. A file on which every code failed counts for none.

    The default is to rank by `model_bits`, or by `file_bits` if there is a baseline.
    Ranking by `model_bits` leaves the baselines out, since they have none.
    """
    results = list(results)
    measure = by or usual_measure(results)
    if measure not in MEASURES:
        raise SpecError(f"codes are ranked by model_bits or file_bits, not {by!r}")
    results = [result for result in results if measure == "file_bits" or not result.is_baseline]
    rows = [row for row in by_file(results) if row.cells]
    wins = Counter(spec for row in rows for spec in row.shortest(measure))
    codes = {result.spec: result.is_baseline for result in results}
    summed = [_summed(spec, is_baseline, rows, measure, wins[spec]) for spec, is_baseline in codes.items()]
    placed = [_placed(standing, summed) for standing in summed]
    return sorted(placed, key=lambda standing: standing.rank or math.inf)


def usual_measure(results: Iterable[Result]) -> Measure:
    return "file_bits" if any(result.is_baseline for result in results) else "model_bits"


def by_file(results: Iterable[Result]) -> list[FileRow]:
    rows: dict[str, FileRow] = {}
    for result in results:
        row = rows.setdefault(result.file, FileRow(result.file, result.bytes, {}))
        if result.error is None:
            row.cells[result.spec] = result
    return list(rows.values())


def least(lengths: dict[str, float | None]) -> list[str]:
    """The keys of the least finite length, and of those that tie with it."""
    finite = {key: bits for key, bits in lengths.items() if bits is not None and bits < math.inf}
    lowest = min(finite.values(), default=0)
    return [key for key, bits in finite.items() if bits <= lowest + _TIE_BITS]


def _summed(spec: str, is_baseline: bool, rows: Sequence[FileRow], measure: Measure, wins: int) -> Standing:
    cells = [row.cells[spec] for row in rows if spec in row.cells]
    size = sum(row.bytes for row in rows)
    failures = len(rows) - len(cells) if rows else 1
    bare = Standing(
        spec=spec, is_baseline=is_baseline, measure=measure, failures=failures, wins=wins, bytes=size
    )
    if failures:
        return bare
    sums = {key: _sum(cells, key) for key in _SUMMED}
    total = sums[measure]
    filled = [cell for cell in cells if cell.bytes]
    rates = [getattr(cell, measure) / cell.bytes for cell in filled]
    kinds = {cell.ideal_kind for cell in filled or cells}
    if len(kinds) > 1:  # A sum of exact figures and bounds is neither.
        kinds, sums["ideal_regret_bits"] = {"none"}, None
    classes = dict.fromkeys(name for cell in filled or cells for name in (cell.against or "").split(" + "))
    return replace(
        bare,
        total_bits=total,
        total_bits_per_byte=total / size if size and total is not None else None,
        mean_bits_per_byte=statistics.fmean(rates) if rates else None,
        encode_bytes_per_second=_speed(size, _sum(cells, "encode_seconds")),
        decode_bytes_per_second=_speed(size, _sum(cells, "decode_seconds")),
        against=" + ".join(classes) or None,
        ideal_kind=kinds.pop(),
        **sums,  # type: ignore[arg-type]
    )


def _sum(cells: Sequence[Result], key: str) -> float | None:
    terms = [getattr(cell, key) for cell in cells]
    return None if None in terms else math.fsum(terms)


def _speed(size: int, seconds: float | None) -> float | None:
    return size / seconds if size and seconds else None


def _placed(standing: Standing, everyone: Sequence[Standing]) -> Standing:
    bits, speed = standing.total_bits, standing.encode_bytes_per_second
    if bits is None:
        return standing
    rivals = [
        (other.total_bits, other.encode_bytes_per_second or 0)
        for other in everyone
        if other.total_bits is not None
    ]
    shorter = [its_speed for its_bits, its_speed in rivals if its_bits < bits - _TIE_BITS]
    no_longer = [its_speed for its_bits, its_speed in rivals if its_bits <= bits + _TIE_BITS]
    is_on_front = speed is not None and bits < math.inf and max(shorter, default=0) < speed >= max(no_longer)
    return replace(standing, rank=1 + len(shorter), is_on_front=is_on_front)
