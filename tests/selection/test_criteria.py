"""The criteria and the structure function, as mathematics."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdlzip.theory import criteria, structure


def bernoulli_contrast(ones, length):
    return sum(count * math.log(length / count) for count in (ones, length - ones) if count)


def bernoulli_sum(length, score):
    """Of exp(-score) over all strings."""
    strings = (
        math.lgamma(length + 1) - math.lgamma(ones + 1) - math.lgamma(length - ones + 1)
        for ones in range(length + 1)
    )
    return sum(math.exp(n - score(bernoulli_contrast(ones, length))) for ones, n in enumerate(strings))


def nested_gaussians(seed, sigma):
    """The residual sums of squares of the first 0 to 1000 coordinates, of which 10 have a signal."""
    y = np.random.default_rng(seed).normal(0, sigma, 2000)
    y[:10] += 10 * sigma
    return list(range(1001)), (np.sum(y**2) - np.cumsum([0, *y[:1000] ** 2])).tolist()


@pytest.mark.parametrize(("length", "shtarkov"), [(1, 2), (2, 5 / 2), (3, 26 / 9), (4, 103 / 32)])
def test_aic_breaks_krafts_inequality_from_three_bits_on(length, shtarkov):
    kraft = bernoulli_sum(length, lambda contrast: criteria.aic(contrast, 1))
    assert kraft == pytest.approx(shtarkov / math.e)
    assert (kraft > 1) == (length >= 3)


def test_bics_kraft_sum_tends_to_1_2533():
    sums = [bernoulli_sum(n, lambda contrast, n=n: criteria.bic(contrast, 1, n)) for n in (4, 100, 40_000)]
    assert sums[0] == pytest.approx(103 / 32 / 2)
    assert sums[0] > sums[1] > sums[2] == pytest.approx(1.2533, abs=0.004)


def test_cp_is_unbiased_for_the_error_on_fresh_data():
    y, fresh = np.random.default_rng(0).normal(0, 3, (2, 4000, 50))
    cp = criteria.mallows_cp(np.sum(y[:, 20:] ** 2, axis=1).mean(), 20, 9.0)
    assert cp == pytest.approx(np.sum((fresh - y * (np.arange(50) < 20)) ** 2, axis=1).mean(), rel=0.02)


def test_birge_massart_is_cp_without_weights_and_grows_with_them():
    assert criteria.birge_massart(100.0, 4, 0.0, 9.0) == pytest.approx(100 + 2 * 9 * 4)
    assert criteria.birge_massart(100.0, 4, 4.5, 9.0, k=1.5) == pytest.approx(100 + 1.5 * 9 * (2 + 3) ** 2)


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 50)), min_size=1, max_size=15), st.floats(0, 60))
def test_the_path_gives_the_best_model_for_every_constant(models, constant):
    path = criteria.penalty_path(*zip(*models, strict=True))
    scores = [contrast + constant * shape for shape, contrast in models]
    assert scores[[step.model for step in path if step.constant <= constant][-1]] == pytest.approx(
        min(scores)
    )


@pytest.mark.parametrize("estimate", [criteria.dimension_jump, criteria.slope_estimation])
def test_the_slope_heuristics_finds_the_variance_of_nested_gaussian_models(estimate):
    slopes = [estimate(*nested_gaussians(seed, sigma=3)) for seed in range(20)]
    assert all(0.75 < slope.constant / 9 < 1.3 and 10 <= slope.model < 40 for slope in slopes)
    assert sum(not slope.doubt for slope in slopes) >= 19


@pytest.mark.parametrize("estimate", [criteria.dimension_jump, criteria.slope_estimation])
def test_the_constant_is_doubled_once(estimate):
    gains = [50, 5, 3, 2.2, 1.8, *[1] * 100]
    slope = estimate(range(106), [-gain for gain in itertools.accumulate(gains, initial=0)])
    assert slope == (pytest.approx(1), 4, "")


@pytest.mark.parametrize("estimate", [criteria.dimension_jump, criteria.slope_estimation])
def test_a_smooth_curve_or_a_few_models_are_not_believed(estimate):
    assert estimate(range(1, 200), [1 / dimension for dimension in range(1, 200)]).doubt
    assert "too few" in estimate([0, 255, 65_280], [9e5, 5e5, 4e5]).doubt
    assert "too few" in estimate([0], [1.0]).doubt


@pytest.mark.parametrize("parameters", [1, 2, 7])
@pytest.mark.parametrize(("worst", "multiple", "side"), [(True, 1, 2), (False, 3, math.sqrt(12))])
def test_model_and_noise_are_least_at_the_two_spacings(parameters, worst, multiple, side):
    def total(d):
        return structure.cube_bits(5.0, parameters, d) + structure.rounding_bits(d, worst)

    best = min((step / 10 for step in range(1, 400)), key=total)
    assert best == multiple * parameters == structure.best_coarseness(parameters, worst)
    assert structure.cube_side(parameters, 900, best) == pytest.approx(side / 30)
    gap = math.log2(math.pi * math.e / (2 if worst else 6)) / 2
    assert total(best) == pytest.approx(5.0 + parameters * gap)


def test_the_distinguishable_bernoulli_models_cost_what_the_theory_says():
    length = 10_000
    grid = np.array(structure.distinguishable_bernoulli(length))
    assert len(grid) == 91  # pi sqrt(n / 12)
    ones = np.round(length * np.sin(np.linspace(0.1, math.pi / 2 - 0.1, 5001)) ** 2)[:, None]
    nearest = np.min(-ones * np.log(grid) - (length - ones) * np.log1p(-grid), axis=1)
    extra = nearest - [bernoulli_contrast(count, length) for count in ones[:, 0]]
    assert extra.mean() / math.log(2) == pytest.approx(structure.rounding_bits(3), rel=0.03)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=15))
def test_the_structure_function_is_the_least_noise_within_each_budget(models):
    steps = [models[place] for place in structure.structure_function(*zip(*models, strict=True))]
    assert all(a[0] < b[0] and a[1] > b[1] for a, b in itertools.pairwise(steps))
    for budget, _ in models:
        assert [h for cost, h in steps if cost <= budget][-1] == min(
            h for cost, h in models if cost <= budget
        )
