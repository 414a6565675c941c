"""A comparison's plots. Those that a report has too are in `ledger_plots.py`."""

import math
from collections.abc import Collection, Iterator, Sequence

from mdlzip.lab.comparison.records import Result
from mdlzip.lab.comparison.standings import Measure
from mdlzip.lab.regret_curves import ClassCurves
from mdlzip.render.comparison.tables import LENGTHS, Summary
from mdlzip.render.figures import Bars, Figure, Front, Mark, Named, Plot
from mdlzip.render.ledger_plots import ledger_bars, regret_figures
from mdlzip.render.text import counted

_MOST_LETTERS = 300


def plots(
    results: Sequence[Result],
    by: Measure | None = None,
    curves: Sequence[ClassCurves] = (),
    only: Collection[str] = (),
) -> Iterator[Plot]:
    """Those named in `only`, of speed, ledger and regret, or else all."""
    summary = Summary(results, by)
    every: dict[str, Sequence[Plot | None]] = {
        "speed": [front(summary)],
        "ledger": [bars(summary)],
        "regret": regret_figures(curves),
    }
    for name in only or every:
        yield from filter(None, every[name])


def bars(summary: Summary) -> Bars | None:
    title = f"The ledger of {_extent(summary)}"
    return ledger_bars([(standing.spec, standing) for standing in summary.standings], title)


def _extent(summary: Summary) -> str:
    files = sum(bool(row.cells) for row in summary.rows)
    return f"{counted(files, 'file')}, {counted(summary.bytes, 'byte')}"


def front(summary: Summary) -> Figure | None:
    places = {
        each: (each.encode_bytes_per_second / 1e6, each.total_bits_per_byte)
        for each in summary.standings
        if each.encode_bytes_per_second
        and each.total_bits_per_byte is not None
        and each.total_bits_per_byte < math.inf
    }
    if not places:
        return None
    # Names that would crowd each other give way to numbers, and a key.
    is_crowded = sum(len(each.spec) for each in places) > _MOST_LETTERS
    others = [each.spec for each in places if is_crowded and not each.is_on_front]
    numbers = {spec: str(number) for number, spec in enumerate(others, 1)}
    marks: list[Mark] = []
    for label, is_baseline in (("mdlzip", False), ("baseline", True)):
        if group := {each.spec: place for each, place in places.items() if each.is_baseline == is_baseline}:
            x, y = zip(*group.values(), strict=True)
            marks.append(Named(label, x, y, [numbers.get(spec, spec) for spec in group]))
    x, y = zip(*sorted(place for each, place in places.items() if each.is_on_front), strict=True)
    return Figure(
        f"Size against speed, on {_extent(summary)}",
        "encoding speed, MB/s",
        f"{LENGTHS[summary.measure]}, bits a byte",
        [*marks, Front("Pareto front", x, y)],
        caption="Lower and further right is better. No code is both shorter and quicker than one on the "
        "front. Speeds are from one run, and leave out compiling.",
        log_x=True,
        key=[f"{number}  {spec}" for spec, number in numbers.items()],
        height=1.15 + len(places) / 100,
    )
