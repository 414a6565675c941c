import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mdlzip
from mdlzip import theory
from tests.simulation.oracles import chance, coin_bits, strings

POINTS, NAMES = [0.5, 0.2, 0.85, 0.35], [1, 2, 3, 3.5]


@pytest.mark.parametrize("p", [0, 0.3, 0.5, 0.9])
def test_two_part_risk_equals_its_definition(p):
    n, names = 9, dict(zip(POINTS, NAMES, strict=True))
    possible = [x for x in strings(n) if chance(x, p)]
    risk = redundancy = 0
    for x in possible:
        length, coin = min((2 * names[coin] - math.log2(chance(x, coin)), coin) for coin in POINTS)
        affinity = sum(math.sqrt(chance(y, p) * chance(y, coin)) for y in possible)
        risk += chance(x, p) * -2 * math.log2(affinity)
        redundancy += chance(x, p) * (length + math.log2(chance(x, p)))
    resolvability = min(
        2 * names[coin] + sum(chance(x, p) * math.log2(chance(x, p) / chance(x, coin)) for x in possible)
        for coin in POINTS
    )
    assert theory.two_part_risk(p, n, POINTS, NAMES) == pytest.approx((risk, redundancy, resolvability))


@given(st.floats(0, 1), st.integers(1, 3000))
def test_risk_is_below_redundancy_and_that_below_resolvability(p, n):
    for figures in (
        theory.two_part_risk(p, n, POINTS, NAMES),
        theory.two_part_risk(p, n, theory.fisher_grid(n)),
    ):
        assert -1e-9 <= figures.risk <= figures.redundancy <= figures.resolvability * (1 + 1e-9)


def test_names_that_break_krafts_inequality_are_refused():
    with pytest.raises(ValueError, match="Kraft"):
        theory.two_part_risk(0.3, 10, POINTS, [1, 1, 2, 2])


def test_the_grid_is_that_of_the_real_two_part_code():
    code, grid = mdlzip.Code("two-part", 2), theory.fisher_grid(40)
    for ones in range(41):
        expected = math.log2(len(grid)) + min(coin_bits(ones, 40, coin) for coin in grid)
        assert code.ideal_bits([1] * ones + [0] * (40 - ones)) == pytest.approx(expected, abs=1e-6)


def regression(seed, n, features):
    """Correlated features of mean square 1."""
    rng = np.random.default_rng(seed)
    design = rng.normal(size=(n, features)) + rng.normal(size=(n, 1))
    design /= np.sqrt(np.mean(design**2, axis=0))
    return design, design @ (rng.normal(size=features) * rng.integers(2, size=features)) + rng.normal(size=n)


@given(st.integers(0, 999), st.floats(0, 30))
def test_the_lasso_finds_the_best_of_all_patterns_of_signs(seed, penalty):
    design, y = regression(seed, 12, 4)

    def stationary(signs):
        used, theta = np.flatnonzero(signs), np.zeros(4)
        x = design[:, used]
        theta[used] = np.linalg.solve(x.T @ x, x.T @ y - penalty * np.array(signs)[used])
        return theta

    candidates = map(stationary, itertools.product((-1, 0, 1), repeat=4))
    best = min(candidates, key=lambda t: np.sum((y - design @ t) ** 2) / 2 + penalty * np.abs(t).sum())
    assert theory.solve_lasso(design.T @ design, design.T @ y, penalty) == pytest.approx(best, abs=1e-5)


def test_the_lasso_takes_a_start_and_a_feature_that_is_always_zero():
    assert list(theory.solve_lasso([[2, 0], [0, 0]], [5, 0], 1, start=[-9, 9])) == [2, 0]


@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 12), st.floats(0.1, 5))
def test_rounding_costs_no_more_than_the_penalty_for_every_theta(seed, n, features, sigma):
    design, y = regression(seed, n, features)
    gram, moments = design.T @ design / sigma**2, design.T @ y / sigma**2
    code, a = theory.lasso_code(features, n, 1 / sigma**2), math.log(2 * features)
    rate, step = math.sqrt(2 * a / n) / sigma, sigma * math.sqrt(2 * a / n)
    assert (code.penalty, code.step) == pytest.approx((n * rate, step))

    def loss(theta):
        return np.sum((y - design @ theta) ** 2) / (2 * sigma**2)

    anywhere = np.random.default_rng(seed).normal(size=features)
    for theta in theory.solve_lasso(gram, moments, code.penalty), anywhere, anywhere * step / 3:
        z = theory.round_lasso(gram, moments, theta, code)
        assert loss(step * z) + np.abs(z).sum() * a <= loss(theta) + n * rate * np.abs(theta).sum() + 1e-9


def test_the_code_for_steps_has_a_kraft_sum_of_one():
    code = theory.lasso_code(3, 100)
    vectors = itertools.product(range(-12, 13), repeat=3)
    assert math.fsum(math.exp(-code.nats(z)) for z in vectors) == pytest.approx(1, abs=1e-8)


def test_the_lasso_has_a_risk_where_the_truth_is_zero():
    # With orthogonal features each coefficient is a soft threshold, so the risk is a normal integral.
    n = features = 64
    penalty, noise = theory.lasso_code(features, n).penalty, np.linspace(-8, 8, 801)
    estimates = theory.solve_lasso(n * np.eye(len(noise)), math.sqrt(n) * noise, penalty)
    density = np.exp(-(noise**2) / 2) / math.sqrt(2 * math.pi)
    cut = math.sqrt(2 * math.log(2 * features))
    exact = (1 + cut**2) * math.erfc(cut / math.sqrt(2)) - 2 * cut / (2 * features) / math.sqrt(2 * math.pi)
    assert features * np.trapezoid(estimates**2 * density, noise) == pytest.approx(exact, rel=1e-3)


def test_the_simulated_lasso_matches_the_soft_threshold_for_one_feature():
    n, theta, sigma = 25, 0.8, 2.0
    result = mdlzip.simulate(
        f"regression:features=1,nonzero=1,coefficient={theta},sigma={sigma}", n=n, replicates=1000
    )
    cut, mean = math.sqrt(2 * math.log(2)), theta * math.sqrt(n) / sigma  # In standard errors.
    seen = mean + np.linspace(-8, 8, 1601)
    weights = np.exp(-((seen - mean) ** 2) / 2)
    shrunk = np.sign(seen) * np.maximum(np.abs(seen) - cut, 0)

    def excess(estimate):
        return ((seen - estimate) ** 2 - (seen - mean) ** 2) / 2

    neighbours = np.floor(shrunk / cut), np.ceil(shrunk / cut)  # A step is as long as the cut.
    rounded = np.minimum(*(excess(z * cut) + np.abs(z) * math.log(2) for z in neighbours))
    [row], fixed = result.risk, math.log(3)
    for figure, expected in [
        (row.risk_bits, np.average((shrunk - mean) ** 2, weights=weights) / 4),
        (row.redundancy_bits, np.average(excess(shrunk) + cut * np.abs(shrunk), weights=weights) + 2 * fixed),
        (row.resolvability_bits, cut * mean - cut**2 / 2 + 2 * fixed),
        (row.rounded_bits, np.average(rounded, weights=weights) + fixed),
    ]:
        assert figure.mean == pytest.approx(expected / math.log(2), abs=4 * figure.error + 1e-6)


@pytest.mark.parametrize("source", ["regression", "regression:nonzero=0,features=64", "regression:sigma=0.1"])
def test_the_lassos_three_figures_are_in_order(source):
    for row in mdlzip.simulate(source, n=[16, 300], replicates=40, threads=1).risk:
        assert 0 <= row.risk_bits.mean < row.redundancy_bits.mean
        assert row.redundancy_bits.mean < row.resolvability_bits.mean + 3 * row.redundancy_bits.error + 1e-9
        assert row.rounded_bits.mean < row.redundancy_bits.mean
