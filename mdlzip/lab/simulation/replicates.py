"""Draws and measures the replicates. Each has its own seed, so none depends on where or when it runs."""

import collections
import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from mdlzip.archive.meter import Meter
from mdlzip.lab import sources
from mdlzip.lab.executors import run_tasks
from mdlzip.lab.simulation import codes, studies
from mdlzip.lab.simulation.plan import Plan
from mdlzip.lab.sources import Bernoulli, Regression, SymbolSource
from mdlzip.lab.sources.base import Floats

# A batch should outweigh the cost of sending it, and still be over in a fraction of a second.
_BATCH_WORK = 500_000
_BATCH_REPLICATES = 50


class Batch(NamedTuple):
    plan: Plan
    n: int
    replicates: range


def measure_all(
    plan: Plan, workers: int, executor: Executor | None, meter: Meter
) -> dict[int, dict[str, Floats]]:
    """For each size, each figure's value on every replicate."""
    batches = list(_batches(plan))
    meter.total = plan.replicates * sum(plan.sizes)
    figures: dict[int, dict[str, list[float]]] = {n: collections.defaultdict(list) for n in plan.sizes}
    with contextlib.closing(run_tasks(_measure, batches, workers, executor)) as results:
        for batch in batches:
            with meter.block(batch.n * len(batch.replicates)):
                for name, value in next(results):
                    figures[batch.n][name].append(value)
    return {
        n: {name: np.array(values, float) for name, values in named.items()} for n, named in figures.items()
    }


def _batches(plan: Plan) -> Iterator[Batch]:
    for n in plan.sizes:
        size = max(1, min(_BATCH_REPLICATES, _BATCH_WORK // plan.work(n)))
        for start in range(0, plan.replicates, size):
            yield Batch(plan, n, range(plan.replicates)[start : start + size])


def _measure(batch: Batch) -> list[tuple[str, float]]:
    plan, n, replicates = batch
    source = sources.create(plan.source)
    rngs = {replicate: np.random.default_rng([n, replicate, plan.seed]) for replicate in replicates}
    if isinstance(source, Regression):
        return [figure for rng in rngs.values() for figure in studies.measure_lasso(source, n, rng)]
    assert isinstance(source, SymbolSource)
    encoders = codes.Encoders(plan.models, source, plan.memlimit)
    complexity = (
        plan.learner and isinstance(source, Bernoulli) and studies.Complexity(source, plan.learner, n)
    )
    figures: list[tuple[str, float]] = []
    for replicate, rng in rngs.items():
        symbols = source.draw(rng.random(n))
        figures += encoders.measure(symbols, replicate)
        if complexity:
            figures += complexity.measure(symbols, rng)
        if plan.study == "regret":
            figures += studies.measure_regret(source, symbols)
    return figures
