"""Regret against n, from really encoded prefixes of one file, beside the ideal of the same class."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from mdlzip import registry
from mdlzip.archive.buffers import BufferSource
from mdlzip.archive.meter import Meter
from mdlzip.archive.settings import Settings
from mdlzip.archive.workers import Resources
from mdlzip.coding.alphabet import alphabet_of
from mdlzip.errors import MdlzipError, blaming
from mdlzip.lab.comparison.records import Result
from mdlzip.lab.ledger import Report, measure
from mdlzip.model import Hindsight, IdealKind, ReferenceClass

LONGEST_PREFIX = 256 << 10
_SHORTEST_PREFIX = 16


@dataclass(frozen=True)
class ClassCurves:
    """Bits by n, for the codes that are set against one class."""

    file: str
    against: str
    regrets: dict[str, dict[int, float]]
    ideal: dict[int, float]
    """Empty if the class knows none."""
    ideal_kind: IdealKind


def prefixes(data: bytes) -> list[bytes]:
    """Each is twice the one before, so together they are at most twice the longest."""
    longest = min(len(data), LONGEST_PREFIX)
    halvings = max((longest // _SHORTEST_PREFIX).bit_length(), 1) if data else 0
    return [data[: longest >> times] for times in reversed(range(halvings))]


def of_model(
    file: str, data: bytes, settings: Settings, resources: Resources, against: str | None
) -> list[ClassCurves]:
    """The curve of one model. A prefix that it refuses, such as half a header, has no point."""
    settings = replace(settings, block_size=LONGEST_PREFIX, verify=False)

    def measured() -> Iterator[tuple[str, Report]]:
        for prefix in prefixes(data):
            try:
                report = measure(BufferSource(prefix), settings, resources, against, Meter())
            except MdlzipError:
                continue
            yield settings.planner or settings.model_spec, report

    return gathered(file, data, measured())


def gathered(file: str, data: bytes, measured: Iterable[tuple[str, Report | Result]]) -> list[ClassCurves]:
    """The curves through the ledgers of prefixes of `data`, each with its code's name."""
    regrets: dict[str, dict[str, dict[int, float]]] = {}
    ideals: dict[str, dict[int, tuple[float | None, IdealKind]]] = {}
    for spec, ledger in measured:
        # Several blocks would each pay a regret of their own, which is not that of n bytes.
        if ledger.against and ledger.blocks == 1 and math.isfinite(regret := ledger.regret_bits or 0):
            regrets.setdefault(ledger.against, {}).setdefault(spec, {})[ledger.bytes] = regret
            known = ideals.setdefault(ledger.against, {})
            if ledger.ideal_kind and ledger.ideal_regret_bits is not None:
                known[ledger.bytes] = ledger.ideal_regret_bits, ledger.ideal_kind
    curves = []
    for against, lines in regrets.items():
        sizes = sorted({n for line in lines.values() for n in line})
        points = {n: ideals[against].get(n) or _class_ideal(against, data[:n]) for n in sizes}
        kind = points[sizes[-1]][1]
        ideal = {n: bits for n, (bits, its) in points.items() if bits is not None and its == kind != "none"}
        in_order = {spec: dict(sorted(line.items())) for spec, line in lines.items()}
        curves.append(ClassCurves(file, against, in_order, ideal, kind))
    return curves


def _class_ideal(against: str, block: bytes) -> tuple[float | None, IdealKind]:
    """A ledger leaves it out for a code that does not claim to be universal."""
    reference = registry.create(ReferenceClass, against)
    with blaming(f"class {reference.name} failed"):
        hindsight = Hindsight(*reference.hindsight(alphabet_of(reference).symbols_in(block)))
    return hindsight.ideal_regret_bits, hindsight.ideal_kind
