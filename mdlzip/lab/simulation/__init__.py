"""Simulations: how codes and estimators fare on a source that is known. docs/simulate.md is the manual."""

import dataclasses
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any

from mdlzip.archive.meter import Meter
from mdlzip.archive.workers import Resources
from mdlzip.lab import sources
from mdlzip.lab.simulation import codes, growth, studies
from mdlzip.lab.simulation.plan import Plan, Sizes, checked_plan
from mdlzip.lab.simulation.records import (
    CodeRow,
    ComplexityRow,
    Learner,
    Mean,
    RegretRow,
    RiskRow,
    Simulation,
    StudyName,
)
from mdlzip.lab.simulation.replicates import measure_all
from mdlzip.lab.sources import Bernoulli, SymbolSource
from mdlzip.lab.sources.base import Floats

__all__ = ["CodeRow", "ComplexityRow", "Learner", "Mean", "RegretRow", "RiskRow", "Simulation", "simulate"]


def simulate(
    source: str,
    models: str | Sequence[str] = (),
    *,
    n: Sizes = "10..10000",
    replicates: int | None = None,
    seed: int = 0,
    study: StudyName | None = None,
    eta: float | None = None,
    points: Sequence[float] | None = None,
    luckiness: Sequence[float] | None = None,
    threads: int = 0,
    memlimit: int | None = None,
    executor: Executor | None = None,
    meter: Meter | None = None,
) -> Simulation:
    """Draw samples of each size n from a source such as `bernoulli:p=0.3`, and encode them with each model.

    The source chooses the models, replicates and study unless they are given. `eta`, `points` and `luckiness`
    set up the study of complexity. The result is the same for any `threads` or `executor`.
    """
    resources = Resources(threads, memlimit)
    settings: dict[str, Any] = {"eta": eta, "points": points, "luckiness": luckiness}
    given = {key: value for key, value in settings.items() if value is not None}
    listed = [models] if isinstance(models, str) else list(models)
    plan = checked_plan(
        source, study, listed, n, replicates, seed, Learner(**given) if given else None, memlimit
    )
    memory = plan.memory()
    resources.require(memory, f"a sample of {plan.sizes[-1]:,}")
    workers = min(resources.thread_count(), resources.memory() // memory)
    return _summary(plan, measure_all(plan, workers, executor, meter or Meter()))


def _summary(plan: Plan, figures: dict[int, dict[str, Floats]]) -> Simulation:
    source, rows = sources.create(plan.source), []
    if plan.models and isinstance(source, SymbolSource):
        rows = [row for n in plan.sizes for row in codes.rows(plan.models, source, n, figures[n])]
    slopes = growth.slopes(growth.curves((row.model, row.n, row.redundancy_bits) for row in rows))
    result = Simulation(plan.source, plan.study, plan.seed, plan.replicates, source.dimension, rows, slopes)
    match plan.study, source:
        case "risk", Bernoulli() as coin:
            return dataclasses.replace(result, risk=[studies.two_part_row(coin, n) for n in plan.sizes])
        case "risk", _:
            return dataclasses.replace(result, risk=[studies.lasso_row(n, figures[n]) for n in plan.sizes])
        case "complexity", Bernoulli() as coin if plan.learner:
            complexity = [studies.Complexity(coin, plan.learner, n).row(figures[n]) for n in plan.sizes]
            return dataclasses.replace(result, complexity=complexity, learner=plan.learner)
        case "regret", _:
            regret = [row for n in plan.sizes for row in studies.regret_rows(plan.models, n, figures[n])]
            exponents = growth.exponents(growth.curves((row.name, row.n, row.regret_bits) for row in regret))
            return dataclasses.replace(result, regret=regret, exponents=exponents)
    return result
