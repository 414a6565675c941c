"""A simulation as the sections of a page, and as JSON."""

import dataclasses
import itertools
import json
import math
import statistics
from collections.abc import Iterator

from mdlzip.lab.simulation import CodeRow, Learner, Mean, Simulation
from mdlzip.lab.simulation.growth import Curve, curves
from mdlzip.render.figures import Figure, Guide, Line, Mark
from mdlzip.render.page import Heading, Note, Section, Table

_WIDTH = 80
_MINIMAX = {
    "exact": "An exact minimax regret is the least worst-case regret of any code for the source's class.",
    "bound": "A bound is a proved upper bound on the minimax regret of the source's class.",
    "none": "The source's class has no finite minimax regret.",
}
_RISK = {
    "two-part": "The estimator picks the point of the Fisher grid that minimises twice its name's length "
    "plus the data's, and its redundancy counts the name twice too. All three figures are exact.",
    "lasso": "The estimator is the lasso with lambda = sqrt(2 ln(2M) / n) / sigma, for M features. Rounded "
    "is the redundancy of its two-part description with whole steps, by formula and not encoded.",
}


def as_json(result: Simulation) -> str:
    return json.dumps(dataclasses.asdict(result))


def sections(result: Simulation) -> Iterator[Section]:
    yield Note(f"Source: {result.source}")
    yield Note(
        f"{result.replicates:,} samples of each size, from seed {result.seed}; ± is one standard error."
    )
    if result.risk:
        yield from _risk(result)
    if result.learner:
        yield from _complexity(result, result.learner)
    if result.regret:
        yield from _regret(result)
    if result.codes:
        yield from _redundancy(result)


def _redundancy(result: Simulation) -> Iterator[Section]:
    measured = curves((row.model, row.n, row.redundancy_bits) for row in result.codes)
    sizes = result.codes[:: len(measured)]
    kinds = dict.fromkeys(row.minimax_kind for row in sizes)
    yardsticks = {
        "minimax": [_minimax(row) for row in sizes],
        "(d/2) log n": [f"{row.law_bits:,.2f}" for row in sizes],
    }
    yield Heading("Expected redundancy of real codes, in bits")
    yield from _tables(measured, yardsticks)
    meaning = "Redundancy is a code's ideal length less -log2 of the sample's true probability."
    yield Note(" ".join([meaning, *map(_MINIMAX.__getitem__, kinds), f"Here d = {result.dimension:,}."]))
    marks = _lines(measured)
    for kind in kinds:
        if known := {row.n: row.minimax_regret_bits for row in sizes if row.minimax_kind == kind != "none"}:
            marks.append(
                Guide(f"minimax regret ({kind})", list(known), [bits or 0 for bits in known.values()])
            )
    marks.append(Guide("(d/2) log n", [row.n for row in sizes], [row.law_bits for row in sizes]))
    ends = [sizes[-1].law_bits, *(curve[sizes[-1].n].mean for curve in measured.values())]
    is_wide = max(ends) > 10 * min(ends) > 0
    yield Figure("Expected redundancy", "n", "bits", marks, log_x=True, log_y=is_wide)
    columns = ["code", "growth", "ending", "encoded", "decoded"]
    yield Table(columns, [_account(result, model) for model in measured])
    yield Note(
        "Growth is the bits gained as n doubles, fitted to the larger half of the sizes; the law says "
        f"{result.dimension / 2:,g}. The ending is what a codeword of whole bits adds to the ideal length."
    )


def _account(result: Simulation, model: str) -> list[str]:
    rows = [row for row in result.codes if row.model == model]
    ending = statistics.fmean(row.codeword_redundancy_bits.mean - row.redundancy_bits.mean for row in rows)
    encoded, decoded = len(rows) * result.replicates, sum(row.decoded for row in rows)
    return [model, _cell(result.slopes.get(model)), f"{ending:.2f}", f"{encoded:,}", f"{decoded:,}"]


def _minimax(row: CodeRow) -> str:
    return "none" if row.minimax_regret_bits is None else f"{row.minimax_regret_bits:,.2f} {row.minimax_kind}"


def _risk(result: Simulation) -> Iterator[Section]:
    estimator = result.risk[0].estimator
    measured = {
        "risk": {row.n: row.risk_bits for row in result.risk},
        "redundancy": {row.n: row.redundancy_bits for row in result.risk},
        "resolvability": {row.n: row.resolvability_bits for row in result.risk},
    } | curves(("rounded", row.n, row.rounded_bits) for row in result.risk if row.rounded_bits)
    yield Heading(f"Risk of the {estimator} estimator, in bits")
    yield from _tables(measured)
    yield Note(
        f"{_RISK[estimator]} Risk is n times the expected Bhattacharyya divergence from the source. It is at "
        "most the redundancy, which is at most the resolvability. These are diagnostics, and not lengths."
    )
    yield Figure("Risk, redundancy and resolvability", "n", "bits", _lines(measured), log_x=True, log_y=True)


def _complexity(result: Simulation, learner: Learner) -> Iterator[Section]:
    rows, (ones, zeros) = result.complexity, learner.luckiness
    complexities = {
        "COMP": {row.n: Mean(row.comp_nats) for row in rows},
        "lucky COMP": {row.n: row.lucky_comp_nats for row in rows},
        "PAC-Bayes": {row.n: row.pac_bayes_nats for row in rows},
        "Rademacher": {row.n: row.rademacher_nats for row in rows},
        "excess risk": {row.n: row.excess_risk_nats for row in rows},
    }
    bounds = {
        "annealed risk": {row.n: row.annealed_risk_nats for row in rows},
        "its bound": {row.n: row.risk_bound_nats for row in rows},
        "Massart's bound": {row.n: row.massart_nats for row in rows},
    }
    coins = "all coins; PAC-Bayes and Rademacher use their Fisher grid"
    if learner.points:
        coins = "the coins " + ", ".join(f"{point:g}" for point in learner.points)
    yield Heading(f"Complexity at eta = {learner.eta:g}, in nats")
    yield from _tables(complexities)
    yield Note(
        f"The class is {coins}. COMP is exact, for maximum likelihood. The luckiness, which is also "
        f"PAC-Bayes' prior, is p^{ones:g} (1 - p)^{zeros:g}. The risks are those of the learner that "
        "heeds it. All are totals over the n symbols. They are diagnostics, and not lengths."
    )
    yield Figure("Complexities and excess risk", "n", "nats", _lines(complexities), log_x=True, log_y=True)
    yield Heading("Bounds, in nats")
    yield from _tables(bounds)
    yield Note(
        "In expectation, the annealed excess risk is at most the excess loss on the sample plus the lucky "
        "COMP, and the Rademacher complexity is at most Massart's bound."
    )


def _regret(result: Simulation) -> Iterator[Section]:
    measured = curves((row.name, row.n, row.regret_bits) for row in result.regret)
    last = result.regret[-len(measured)]
    sizes = list(measured[last.name])
    guide = Guide("slope 1/3", sizes, [last.regret_bits.mean / 2 * (n / last.n) ** (1 / 3) for n in sizes])
    yield Heading("Expected regret against the monotone class, in bits")
    yield from _tables(measured, last_row=("exponent", result.exponents) if result.exponents else None)
    yield Note(
        "Regret is a length less that of the best monotone fit. The true source's is a floor under "
        "every code's. The Grenander code's is by formula, and the others are encoded. The exponent of n is "
        "fitted to the larger half of the sizes. Bounded densities give 1/3, but on a fixed alphabet the "
        "growth slows to log n in the end."
    )
    yield Figure("Growth of regret", "n", "bits", [*_lines(measured), guide], log_x=True, log_y=True)


def _tables(
    measured: dict[str, Curve],
    yardsticks: dict[str, list[str]] | None = None,
    last_row: tuple[str, dict[str, Mean]] | None = None,
) -> Iterator[Table]:
    """A row for each size, in as many tables as it takes to fit a terminal."""
    first = ["n", *(f"{n:,}" for n in next(iter(measured.values())))]
    columns = [[name, *_cells(list(curve.values()))] for name, curve in measured.items()]
    if last_row:
        first.append(last_row[0])
        columns = [[*column, _cell(last_row[1].get(column[0]))] for column in columns]
    beside = [[name, *cells] for name, cells in (yardsticks or {}).items()]
    while columns:
        room = _WIDTH - sum(map(_width, [first, *beside]))
        fitting = max(1, sum(width <= room for width in itertools.accumulate(map(_width, columns))))
        headings, *rows = zip(first, *columns[:fitting], *beside, strict=True)
        yield Table(headings, rows, text_columns=(), strong_rows=[len(rows) - 1] if last_row else [])
        columns = columns[fitting:]


def _width(column: list[str]) -> int:
    return max(map(len, column)) + 2


def _cell(figure: Mean | None) -> str:
    return _cells([figure])[0] if figure else "-"


def _cells(column: list[Mean]) -> list[str]:
    """With the same decimal places, and enough of them to show the least error."""
    least_error = min((figure.error for figure in column if figure.error), default=0.01)
    usual = 2 if all(abs(figure.mean) < 100 for figure in column) else 1
    places = max(usual, min(3, math.ceil(-math.log10(2 * least_error))))
    return [f"{y.mean:z,.{places}f}" + f" ±{y.error:,.{places}f}" * (y.error > 0) for y in column]


def _lines(measured: dict[str, Curve]) -> list[Mark]:
    return [
        Line(name, list(curve), [y.mean for y in curve.values()], [y.error for y in curve.values()])
        for name, curve in measured.items()
    ]
