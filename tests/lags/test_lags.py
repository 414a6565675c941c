import itertools
import math
from statistics import NormalDist

import numpy as np
import pytest

import mdlzip
from mdlzip import registry
from mdlzip.errors import SpecError
from mdlzip.kit import Family
from mdlzip.plugins.lags import exhaustive
from tests.histogram.support import integers, peak_memory, real_bits, refusals_of_damage, search, shortest
from tests.numeric.test_base_layout import npy


def autoregression(coefficients, count, seed=0, sigma=100.0):
    series = np.random.default_rng(seed).normal(0, sigma, count + 1000).tolist()
    for at in range(max(coefficients), len(series)):
        series[at] += sum(coefficient * series[at - lag] for lag, coefficient in coefficients.items())
    return integers(series[1000:])


def least_squares(values, lags, max_lag):
    """The residual sum of squares, and the intercept and the coefficients."""
    rows = len(values) - max_lag
    design = np.column_stack([np.ones(rows), *(values[max_lag - lag : len(values) - lag] for lag in lags)])
    solution = np.linalg.lstsq(design, values[max_lag:])[0]
    return float(((values[max_lag:] - design @ solution) ** 2).sum()), solution


def padded(values, count):
    return np.concatenate([np.full(count, (values.min() + values.max()) // 2), values])


def by_brute_force(values, count, max_lag):
    sets = itertools.combinations(range(1, max_lag + 1), count)
    return list(min(sets, key=lambda lags: least_squares(values, lags, max_lag)[0]))


def by_plain_greedy(values, count, max_lag):
    lags = []
    for _ in range(count):
        others = set(range(1, max_lag + 1)) - set(lags)
        lags.append(min(others, key=lambda lag: least_squares(values, [*lags, lag], max_lag)[0]))
    return sorted(lags)


@pytest.mark.parametrize("seed", range(4))
def test_the_search_agrees_with_brute_force(seed):
    values = autoregression({1: 1.2, 2: -0.5, 5: 0.2}, 60 + 150 * seed, seed)
    found = search("lags:max_lag=8", values)
    assert not found.inexact
    values = padded(values, 8 - found.candidates[1].details["skipped"])
    assert [each.details["lags"] for each in found.candidates[1:]] == [
        by_brute_force(values, count, 8) for count in range(9)
    ]


@pytest.mark.parametrize(("count", "skipped"), [(500, 0), (2000, 30)])
def test_the_details_are_least_squares_on_the_same_samples_in_the_units_of_the_data(count, skipped):
    values, rows = autoregression({1: 0.5, 7: 0.35}, count) + 5000, count - skipped
    for candidate in search("lags:max_lag=30", values, precision=2).candidates[1:]:
        details = candidate.details
        rss, solution = least_squares(padded(values, 30 - skipped) / 100, details["lags"], 30)
        assert details["skipped"] == skipped
        assert candidate.rss == pytest.approx(rss)
        assert [details["intercept"], *details["coefficients"]] == pytest.approx(solution)
        assert details["sigma"] == pytest.approx(math.sqrt(rss / rows))
        assert candidate.dimension == len(details["lags"]) + 2
        assert candidate.rivals_bits == pytest.approx(
            math.log2(math.comb(30, len(details["lags"]))), abs=1e-6
        )
        # The least and the greatest sample also have the tails, which saves a few bits.
        normal_bits = rows / 2 * math.log2(2 * math.pi * math.e * rss * 100**2 / rows)
        assert -15 < candidate.fit_bits - normal_bits - skipped * math.log2(np.ptp(values) + 1) < 1


@pytest.mark.parametrize(
    ("coefficients", "count", "mean"),
    [
        ({1: 0.5, 12: 0.3}, 2000, 0),
        ({1: 0.5, 12: 0.3}, 2000, 10**15),
        ({24: 0.7}, 300, 0),
        ({1: 0.4, 52: 0.45}, 520, 10**6),
        ({1: 1.0}, 3000, 0),
        ({1: 1.97, 2: -0.975}, 3000, 0),
        ({1: 1.0, 12: 1.0, 13: -1.0}, 144, 0),
        ({1: 0.3, 4: -0.2, 9: 0.15, 17: 0.1, 30: -0.1, 41: 0.1, 64: -0.12}, 20_000, 0),
    ],
    ids=["plain", "large mean", "daily", "weekly", "walk", "smooth", "seasonal walk", "many"],
)
def test_planted_lags_are_recovered(coefficients, count, mean):
    values = autoregression(coefficients, count) + mean
    found = search("lags", values)
    best = shortest(found)
    assert best.details["lags"] == sorted(coefficients)
    assert len(found.candidates) > 30
    assert real_bits("lags", values) == pytest.approx(best.mdl_bits, abs=1e-3)


@pytest.mark.parametrize("exact_work", [exhaustive._WORK, 0], ids=["all sets", "swaps alone"])
def test_lags_are_recovered_where_plain_greedy_goes_wrong(exact_work, monkeypatch):
    monkeypatch.setattr(exhaustive, "_WORK", exact_work)
    values = autoregression({2: -0.5, 4: -0.7, 8: -0.5}, 3000)
    assert by_plain_greedy(values, 3, 16) == [4, 6, 8]
    found = search("lags:max_lag=16", values)
    assert shortest(found).details["lags"] == [2, 4, 8]
    assert ("swaps" in found.inexact) == (not exact_work)


def test_the_lag_of_a_short_series_is_nearly_always_found_alone():
    found = [shortest(search("lags", autoregression({1: 0.85}, 48, seed))) for seed in range(12)]
    assert sum(best.details["lags"] == [1] for best in found) >= 11


def test_a_few_numbers_get_no_regression():
    for values in ([5], [10, 25], [1, 5, 2]):
        assert shortest(search("lags", values)).dimension == 0


def test_short_noise_seldom_has_a_chance_lag():
    noises = np.random.default_rng(9).normal(0, 100, (100, 24))
    assert sum(bool(shortest(search("lags", noise)).details["lags"]) for noise in noises) <= 2


@pytest.mark.parametrize("places", [[0, 500], [999], range(400, 410), range(5, 1000, 97)], ids=str)
def test_codes_for_missing_values_hide_no_lag(places):
    values = autoregression({1: 0.5, 7: -0.3}, 1000)
    values[list(places)] = -999_900
    found = search("lags:max_lag=12", values)
    details = shortest(found).details
    assert (details["lags"], details["outliers"]) == ([1, 7], len(places))
    assert details["coefficients"] == pytest.approx([0.5, -0.3], abs=0.04)
    assert details["sigma"] == pytest.approx(100, rel=0.05)
    for candidate in found.candidates[:4]:
        assert real_bits(candidate.spec, values) == pytest.approx(candidate.mdl_bits, abs=1e-3)


def test_plain_python_codes_outliers_as_compiled_code_does(monkeypatch):
    values = autoregression({1: 0.8}, 200)
    values[[0, 90]] = 99_999
    archive = mdlzip.compress(npy(values), "lags:max_lag=4")
    monkeypatch.setenv("MDLZIP_PLAIN", "1")
    assert mdlzip.compress(npy(values), "lags:max_lag=4") == archive


def test_spikes_have_a_lag_only_if_they_recur():
    rng = np.random.default_rng(1)
    assert shortest(search("lags:max_lag=30", (rng.random(400) < 0.05) * 900)).details["lags"] == []
    recurring = rng.normal(0, 10, 400) + 900 * (np.arange(400) % 25 == 0)
    assert shortest(search("lags:max_lag=30", recurring)).details["lags"] == [25]


@pytest.mark.parametrize("start", [b"", npy(np.arange(3))], ids=["raw", "npy"])
def test_bytes_are_numbers_even_under_a_header(start):
    data = start + (autoregression({3: 0.8}, 3000, sigma=10) + 128).astype("u1").tobytes()
    selection = mdlzip.select(data, "lags:max_lag=4", as_bytes=True)
    assert 3 in selection.choices["mdl"].lags
    assert all(each.mdl_bits > each.fit_bits for each in selection.candidates)
    assert mdlzip.report(data, selection.spec).model_bits == pytest.approx(selection.choices["mdl"].bits)


def test_cp_takes_its_variance_from_the_samples_that_were_fitted():
    values = autoregression({1: 0.5}, 600)
    largest = mdlzip.select(values, "lags:max_lag=10").candidates[-1]
    assert largest.details["skipped"] == 10
    # For the regression that gives the variance, RSS / variance is its degrees of freedom.
    assert largest.scores["cp"] == pytest.approx((590 - largest.dimension) / 2 + largest.dimension)


def test_a_short_series_is_not_padded_where_that_would_distort_the_fit():
    details = shortest(search("lags", autoregression({1: 1.0}, 3000))).details
    assert details["skipped"] == 64
    assert details["sigma"] == pytest.approx(100, rel=0.03)


def test_more_lags_fit_better_without_jitter_from_the_grids():
    fits = [
        each.fit_bits
        for each in search("lags", autoregression({1: 0.5, 7: 0.35}, 1000, sigma=140)).candidates
    ]
    assert max(np.diff(fits)) < 0.1


def test_a_lag_in_the_hundreds_is_found_when_it_is_allowed():
    values = autoregression({1: 0.4, 168: 0.4}, 3000)
    assert shortest(search("lags:max_lag=170", values)).details["lags"] == [1, 168]


@pytest.mark.parametrize("count", [100, 3000])
def test_noise_has_no_lags(count):
    rng = np.random.default_rng(count)
    for _ in range(2):
        assert shortest(search("lags", rng.normal(50, 1000, count))).details["lags"] == []
        found = search("lags", rng.integers(0, 1000, count))
        assert shortest(found) is found.candidates[0]
        assert (found.candidates[0].dimension, found.candidates[0].details["order"]) == (0, 0)


@pytest.mark.parametrize("count", [400, 700])
def test_every_candidate_costs_what_the_search_says(count):
    values = autoregression({1: 1.5, 2: -0.6}, count)
    values[200] += 3000
    for candidate in search("lags:max_lag=12", values).candidates:
        assert real_bits(candidate.spec, values) == pytest.approx(candidate.mdl_bits, abs=1e-3)
        assert candidate.fit_bits < candidate.mdl_bits


@pytest.mark.parametrize("coefficients", [{1: 0.5, 9: 0.3}, {1: 2.85, 2: -2.7075, 3: 0.857375}])
def test_the_stream_is_close_to_the_true_law_and_half_a_logarithm_for_each_parameter(coefficients):
    values = autoregression(coefficients, 5000)
    rss, _ = least_squares(values, coefficients, 16)
    ideal = 4984 / 2 * math.log2(2 * math.pi * math.e * rss / 4984) + 16 * math.log2(np.ptp(values) + 1)
    range_and_support = 100
    allowed = range_and_support + (len(coefficients) + 2) * (math.log2(4984) / 2 + 4)
    assert 0 < real_bits("lags:max_lag=16", values) - ideal < allowed


def test_the_samples_are_coded_under_the_regression_that_the_report_shows():
    values = autoregression({1: 0.5, 7: 0.35}, 600, sigma=20) + 900
    report = mdlzip.report(values.astype("<i2").tobytes(), "lags:max_lag=10,dtype=i2")
    parts, sent = report.findings[0]
    value_of = {part: value for part, value, _ in parts.rows}
    assert [lag for lag, _ in sent.rows] == [1, 7]
    expected = 10 * math.log2(np.ptp(values) + 1)
    for at in range(10, 600):
        mean = value_of["intercept"] + sum(coefficient * values[at - lag] for lag, coefficient in sent.rows)
        law = NormalDist(mean, value_of["sigma"])
        upper = 1.0 if values[at] == values.max() else law.cdf(values[at] + 0.5)
        expected -= math.log2(upper - (0.0 if values[at] == values.min() else law.cdf(values[at] - 0.5)))
    assert report.model_bits - report.parameter_bits == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(
    ("values", "lags"),
    [
        ([5], []),
        ([1, 9], []),
        ([1, 2, 7, 3], []),
        ([7] * 200, []),
        ([9] + [0] * 200, []),
        ([3, 9, 1, 4, 400, 2, 8] * 30, [7]),
        ([0, 1] * 100, [1]),
        (range(0, 1400, 7), [1]),
        ([-(2**53), 2**53, 12345, 2**52 + 1, -77] * 40, [5]),
        ([-(2**63), 2**63 - 1, 12345, 2**61, -77] * 40, [5]),
    ],
    ids=["one", "two", "four", "constant", "settles", "periodic", "flips", "ramp", "huge", "beyond floats"],
)
def test_degenerate_series_get_the_simplest_lags(values, lags):
    found = search("lags", values)
    assert shortest(found).details["lags"] == lags
    for candidate in found.candidates:
        assert real_bits(candidate.spec, values) == pytest.approx(candidate.mdl_bits, abs=1e-3)
    assert real_bits("lags:count=256", values) == pytest.approx(found.candidates[-1].mdl_bits, abs=1e-3)


def test_small_noise_on_a_steep_trend_is_not_lost_in_rounding():
    """The lags are collinear to one part in 10**11, and their Gram matrix to one in 10**22."""
    values = np.cumsum(10**9 + autoregression({1: 0.6}, 2000, sigma=10))
    best = shortest(search("lags:max_lag=12", values))
    assert best.details["sigma"] == pytest.approx(10, rel=0.05)
    assert real_bits(best.spec, values) < 2000 * math.log2(10 * math.sqrt(2 * math.pi * math.e)) + 1000


def test_noise_below_one_costs_little_more_than_its_entropy():
    values = np.random.default_rng(1).choice([-1, 0, 1], 4000, p=[0.01, 0.98, 0.01])
    entropy = sum(count * math.log2(4000 / count) for count in np.bincount(values + 1))
    assert real_bits("lags:max_lag=4", values) < entropy + 60


def test_files_come_back_whatever_they_hold():
    stereo = npy(autoregression({2: 0.9}, 2000).reshape(-1, 2))
    for data in (stereo + b"tail", stereo[:501], b"plain text " * 40, b"x"):
        assert mdlzip.decompress(mdlzip.compress(data, "lags:max_lag=6", block_size=6000)) == data


def test_a_count_does_not_go_with_uniform_noise():
    with pytest.raises(SpecError, match="takes no count"):
        mdlzip.compress(b"abc", "lags:noise=uniform,count=2")


def test_a_damaged_stream_is_refused():
    assert "the coefficients have too many bits" in refusals_of_damage("lags", autoregression({1: 0.9}, 45))


@pytest.mark.parametrize("values", [[1, 5, 2] * 9, [1, 5, 2] * 40_000, autoregression({1: 0.5}, 90, sigma=9)])
def test_the_stated_memory_is_enough(values):
    block, values = integers(values).astype("i1").tobytes(), integers(values)
    model, family = registry.method("lags").model, registry.create(Family, "lags")
    assert peak_memory(lambda: model.fit(block)) < model.memory(len(block))
    assert peak_memory(lambda: family.search_numbers(values, 2)) < family.memory(len(values))
