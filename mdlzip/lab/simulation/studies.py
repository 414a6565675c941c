"""What each study measures besides the codes: first on one replicate, and then over them all."""

from collections.abc import Iterator, Sequence
from math import log

import numpy as np

from mdlzip import theory
from mdlzip.errors import LimitError
from mdlzip.lab.simulation.records import ComplexityRow, Learner, Mean, RegretRow, RiskRow
from mdlzip.lab.sources import Bernoulli, Regression, SymbolSource
from mdlzip.lab.sources.base import Floats, Symbols

Figures = Iterator[tuple[str, float]]

FLOOR, GRENANDER = "true source", "Grenander code"


def two_part_row(source: Bernoulli, n: int) -> RiskRow:
    return RiskRow(n, "two-part", *map(Mean, theory.two_part_risk(source.p, n, theory.fisher_grid(n))))


def measure_lasso(source: Regression, n: int, rng: np.random.Generator) -> Figures:
    design, responses = source.draw(rng, n)
    # No BLAS here: its rounding depends on its threads, which also crawl on a busy machine.
    gram = _gram_of_signs(design) / source.sigma**2
    moments = np.einsum("ij,i->j", design, responses) / source.sigma**2
    truth, code = source.coefficients, theory.lasso_code(source.features, n, source.sigma**-2)
    noiseless = np.einsum("ij,j->i", gram, truth)

    def excess(moments: Floats, coefficients: Floats) -> float:
        """The loss beyond that of the truth."""
        return theory.quadratic_loss(gram, moments - noiseless, coefficients - truth)

    def penalised(moments: Floats, coefficients: Floats) -> float:
        return excess(moments, coefficients) + code.penalty * np.abs(coefficients).sum() + 2 * code.fixed_nats

    try:
        estimate, ideal = (theory.solve_lasso(gram, given, code.penalty) for given in (moments, noiseless))
    except ValueError as error:
        raise LimitError(f"at n = {n}, {error}; use a larger n") from None
    steps = theory.round_lasso(gram, moments, estimate, code)
    yield "risk", excess(noiseless, estimate) / 2  # For normals, Bhattacharyya's d is half of KL.
    yield "redundancy", penalised(moments, estimate)
    yield "resolvability", penalised(noiseless, ideal)
    yield "rounded", excess(moments, steps.astype(float) * code.step) + code.nats(steps)


def _gram_of_signs(design: Floats) -> Floats:
    """X'X, by counting the places at which each two features differ."""
    is_positive = np.pad(design > 0, ((0, -len(design) % 64), (0, 0)))
    words = np.packbits(is_positive, axis=0).T.copy().view(np.uint64)
    differences = [np.bitwise_count(words ^ feature).sum(axis=1) for feature in words]
    return len(design) - 2 * np.array(differences, float)


def lasso_row(n: int, figures: dict[str, Floats]) -> RiskRow:
    names = "risk", "redundancy", "resolvability", "rounded"
    return RiskRow(n, "lasso", *(Mean.of(figures[name] / log(2)) for name in names))


class Complexity:
    def __init__(self, source: Bernoulli, settings: Learner, n: int) -> None:
        self._n, self._eta = n, settings.eta
        self._plain = theory.CoinLearner(source.p, settings.eta, settings.points)
        self._lucky = theory.CoinLearner(source.p, settings.eta, settings.points, settings.luckiness)
        # Over all coins the losses are unbounded, so PAC-Bayes and Rademacher get a grid.
        self._coins = np.array(settings.points or theory.fisher_grid(n))
        self._losses = -np.log(np.column_stack([1 - self._coins, self._coins]))

    def measure(self, symbols: Symbols, rng: np.random.Generator) -> Figures:
        n, lucky, counts = self._n, self._lucky, np.bincount(symbols, minlength=2)
        coin = lucky.estimates(counts[1:], n)
        losses = np.sum(self._losses * counts, axis=1)
        yield "unluckiness", -lucky.log_luckiness(coin).item() / self._eta
        yield "excess loss", lucky.excess_loss(counts[1:], n, coin).item()
        yield "excess risk", lucky.excess_risk(n, coin).item()
        yield "annealed risk", lucky.annealed_risk(n, coin).item()
        yield "pac-bayes", theory.gibbs(losses, self._eta, lucky.log_luckiness(self._coins)).complexity
        yield "rademacher", theory.rademacher_draw(self._losses, counts, rng)
        yield "massart", theory.massart_bound(self._losses, counts)

    def row(self, figures: dict[str, Floats]) -> ComplexityRow:
        lucky_comp = self._lucky.complexity(self._n) + figures["unluckiness"]
        names = "pac-bayes", "rademacher", "massart", "excess risk", "annealed risk"
        columns = lucky_comp, *(figures[name] for name in names), figures["excess loss"] + lucky_comp
        return ComplexityRow(self._n, self._plain.complexity(self._n), *map(Mean.of, columns))


def measure_regret(source: SymbolSource, symbols: Symbols) -> Figures:
    fit = theory.grenander(np.bincount(symbols, minlength=source.size).tolist())
    yield FLOOR, source.bits(symbols) - fit.bits
    yield GRENANDER, fit.code_regret


def regret_rows(models: Sequence[str], n: int, figures: dict[str, Floats]) -> list[RegretRow]:
    return [
        RegretRow(n, FLOOR, "floor", Mean.of(figures[FLOOR])),
        RegretRow(n, GRENANDER, "formula", Mean.of(figures[GRENANDER])),
        *(RegretRow(n, m, "encoded", Mean.of(figures[f"ideal {m}"] + figures[FLOOR])) for m in models),
    ]
