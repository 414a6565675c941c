import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import isotonic_regression

import mdlzip
from mdlzip import theory
from mdlzip.kit import preamble_bits
from tests.histogram.oracles import likelihood_bits, majorant_corners, published_regret
from tests.histogram.support import integers, real_bits, refusals_of_damage
from tests.numeric.test_base_layout import npy
from tests.simulation.oracles import monotone_bits

KEPT = "monotone:otherwise=keep"
FALLING = np.random.default_rng(0).geometric(0.1, 5000)


def reported(values, model="monotone", **options):
    report = mdlzip.report(npy(integers(values)), model, **options)
    return report, report.findings[0][0]


def edges_in(finding):
    return [finding.rows[0][0], *(row[1] + 1 for row in finding.rows)]


@given(st.lists(st.integers(-4, 6), min_size=1, max_size=40))
def test_any_sample_costs_the_min_max_fit_and_the_published_regret(values):
    values = [*values, values[0] + 1]  # So that they lie on no coarser grid.
    counts = [values.count(value) for value in range(min(values), max(values) + 1)]
    regret = published_regret(values, majorant_corners(values))
    bits = real_bits(KEPT, values)
    assert bits == pytest.approx(
        preamble_bits(integers(values)) + 1 + monotone_bits(counts) + regret, abs=1e-6
    )
    assert real_bits("histogram", values) - 1e-6 <= real_bits("monotone", values) <= bits + 1e-6


@pytest.mark.parametrize("scale", [5, 3e8, 1e14])
def test_the_report_has_the_blocks_of_the_concave_majorant_and_their_regret(scale):
    values = integers(np.random.default_rng(1).exponential(scale, 400) - 2 * scale).tolist()
    report, finding = reported(values)
    assert edges_in(finding) == majorant_corners(values)
    assert "not monotone" not in finding.note
    assert (report.against, report.ideal_kind) == ("monotone", "bound")
    regret = published_regret(values, edges_in(finding))
    assert (report.regret_bits, report.ideal_regret_bits) == pytest.approx((regret, regret), abs=1e-4)


def test_the_densities_of_a_large_sample_are_its_isotonic_regression():
    values = np.random.default_rng(2).geometric(1e-4, 300_000)
    rows = reported(values)[1].rows
    densities = np.repeat([row[4] for row in rows], [row[1] - row[0] + 1 for row in rows])
    expected = isotonic_regression(np.bincount(values - values.min()) / len(values), increasing=False).x
    np.testing.assert_allclose(densities, expected, rtol=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_a_monotone_source_keeps_its_fit_even_if_it_is_flat(seed):
    report, _ = reported(np.random.default_rng(seed).integers(0, 7**seed + 2, 300))
    assert report.regret_bits == pytest.approx(report.ideal_regret_bits, abs=1e-4)


@pytest.mark.parametrize(
    "values",
    [[*FALLING, -(2**31)], -FALLING, FALLING - FALLING[::-1]],
    ids=["low outlier", "rising", "peak"],
)
def test_what_is_not_monotone_gets_the_histogram_and_the_report_says_so(values):
    report, finding = reported(values)
    assert real_bits("monotone", values) == pytest.approx(real_bits("histogram", values))
    assert report.regret_bits < 0
    assert "not monotone" in finding.note
    kept, finding = reported(values, KEPT)
    assert edges_in(finding) == majorant_corners(integers(values).tolist())
    assert kept.best_in_class_bits == report.best_in_class_bits


def test_a_high_outlier_a_constant_and_a_spacing_cost_little():
    usual = real_bits("monotone", FALLING)
    blocks = len(reported(FALLING)[1].rows)
    # Each edge is now one of 2^31, and the outlier pays for its range, its block and its place.
    assert real_bits("monotone", [*FALLING, 2**31 - 1]) < usual + 31 * (blocks + 4)
    assert real_bits("monotone", 1000 * FALLING) < usual + 50
    assert real_bits("monotone", [-7] * 5000) == pytest.approx(real_bits("monotone", [-7]))


def test_samples_that_would_each_be_a_block_get_the_histogram():
    squares = np.arange(1100) ** 2
    assert real_bits(KEPT, squares) == real_bits("histogram", squares) < 1100 * math.log2(1100**2)
    report, _ = reported(squares)
    fit_bits = likelihood_bits(squares.tolist(), [0, *(squares[1:] + 1).tolist()])
    flat, _ = reported(squares, "histogram:bins=1")
    assert flat.best_in_class_bits - report.best_in_class_bits == pytest.approx(
        1100 * math.log2(1099**2 + 1) - fit_bits
    )


@pytest.mark.parametrize("values", [[5], [-(2**53), 2**53] * 9, [-(2**63), 0, 0, 1, 2**63 - 1] * 20])
def test_awkward_values_pay_the_stated_regret(values):
    report, _ = reported(values, KEPT)
    assert report.regret_bits == pytest.approx(report.ideal_regret_bits, abs=1e-4)
    assert real_bits("monotone", values) <= real_bits(KEPT, values)


def test_a_damaged_stream_with_channels_is_refused_before_it_sizes_a_table():
    values = np.random.default_rng(3).exponential(50, 90) ** 2
    assert "the histogram has too many bins" in refusals_of_damage("monotone:channels=3", values)


def test_the_theory_takes_runs_of_symbols():
    assert theory.grenander([4, 0, 9, 1], [1, 2, 3, 5]) == theory.grenander([4, 0, 0, 3, 3, 3, 0, 0, 0, 0, 1])
    with pytest.raises(ValueError, match="symbols"):
        theory.grenander([1, 2], [1, 0])
