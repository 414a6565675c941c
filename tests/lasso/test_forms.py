"""The logistic and the log-density form."""

import math

import numpy as np
import pytest
from scipy import optimize, special, stats

import mdlzip
from mdlzip.plugins.lasso.density import FEATURES, Density, feature_at
from mdlzip.plugins.lasso.density_search import DensityLoss
from mdlzip.plugins.lasso.dictionary import Dictionary
from mdlzip.plugins.lasso.logistic_search import losses
from mdlzip.plugins.lasso.smooth import SmoothSearch, coefficients_of
from tests.lasso.sources import logistic_bits, reported
from tests.lasso.test_lasso import size

PLANTED = {1: 0.8, 7: -0.5, 24: 0.4}
BITS = logistic_bits(PLANTED, 8000, 0, 0.3)


def signs_before(bits, lags):
    padded = np.append(np.zeros(lags), 2.0 * bits - 1)
    return np.column_stack([*(padded[lags - lag : -lag] for lag in range(1, lags + 1)), np.ones(len(bits))])


def logistic_nats(design, bits, coefficients):
    return -special.log_expit((2.0 * bits - 1) * (design @ coefficients)).sum()


def two_humps(seed):
    rng = np.random.default_rng(seed)
    return np.rint(np.concatenate([rng.normal(0, 100, 4000), rng.normal(450, 60, 2000)])).astype(np.int16)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("options", "spelt"),
    [
        ("", bytes),
        (":penalty=l0", bytes),
        (":alphabet=01", lambda b: bytes(b + 48)),
        (":alphabet=bits", np.packbits),
    ],
)
def test_planted_logistic_lags_are_recovered(options, spelt, seed):
    _, found = reported(bytes(spelt(logistic_bits(PLANTED, 8000, seed, 0.3))), "lasso-logistic" + options)
    rows = [row for row in found["The coefficients"] if row["bit"] == found["Paid and"][-1]["bit"]]
    assert {row["lag"]: row["coefficient"] for row in rows} == pytest.approx(PLANTED | {None: 0.3}, abs=0.13)


def test_the_logistic_length_and_class_match_scipy():
    report, found = reported(np.packbits(BITS).tobytes(), "lasso-logistic:alphabet=bits,max_lag=30")
    design, sent = signs_before(BITS, 30), np.zeros(31)
    for row in found["The coefficients"]:
        sent[(row["lag"] or 0) - 1] = row["coefficient"]
    bits = logistic_nats(design, BITS, sent) / math.log(2)
    assert report.model_bits - report.parameter_bits == pytest.approx(bits, abs=1e-6)
    assert found["Paid and"][0]["paid_bits"] == pytest.approx(bits + found["Paid and"][0]["vector_bits"])
    best = optimize.minimize(lambda at: logistic_nats(design, BITS, at), sent, method="L-BFGS-B")
    assert report.best_in_class_bits == pytest.approx(best.fun / math.log(2), abs=0.1)


def test_a_long_block_of_certain_bits_is_nearly_free():
    assert size(bytes(100_000), "lasso-logistic") < 70
    assert size(b"\x35\xca\x0f" * 1000, "lasso-logistic") < 110


def check_rounding(search, nats, features, rows, curvature):
    theta, step_nats = search.lasso(), math.log(2 * features)
    rate = math.sqrt(2 * curvature * step_nats / rows)
    assert rows * rate <= search.penalty <= 1.125 * rows * rate
    anywhere = np.random.default_rng(rows).normal(0, 0.1, features)
    for coefficients in theta, anywhere:
        fit = search.rounded(coefficients)
        cost = sum(map(abs, fit.steps[: fit.count])) * step_nats
        assert cost > 0
        assert (
            nats(coefficients_of(fit)) + cost <= nats(coefficients) + search.penalty * abs(coefficients).sum()
        )
    slopes = optimize.approx_fprime(theta, nats, 1e-6) / search.penalty
    assert np.abs(slopes).max() < 1.1
    assert slopes[theta != 0] == pytest.approx(-np.sign(theta[theta != 0]), abs=0.1)


@pytest.mark.parametrize("rows", [500, 8000])
def test_the_rounding_inequality_holds_for_bits(rows):
    bits, design = BITS[:rows], signs_before(BITS[:rows], 30)
    [loss] = losses(bits.tobytes(), Dictionary(rows + 1, 1, 30, 1))
    search = SmoothSearch(loss, loss.features, loss.groups, True)
    check_rounding(search, lambda at: logistic_nats(design, bits, at), 31, rows, 0.25)


@pytest.mark.parametrize("seed", range(2))
def test_the_rounding_inequality_holds_for_densities(seed):
    values = two_humps(seed).astype(np.int64)
    counts = np.bincount(values - values.min())
    places = (2 * np.arange(len(counts)) + 1) / len(counts) - 1
    design = np.array([[feature_at(feature, place) for feature in range(FEATURES)] for place in places])
    assert np.abs(design).max() <= 1
    search = DensityLoss(values, Density(int(values.min()), int(values.max()))).search(True)
    check_rounding(search, lambda at: -counts @ special.log_softmax(design @ at), FEATURES, len(values), 1)


@pytest.mark.parametrize("seed", range(3))
def test_a_normal_density_is_a_polynomial_of_degree_two(seed):
    values = np.rint(np.random.default_rng(seed).normal(0, 5000, 20000)).astype(np.int32)
    _, found = reported(values, "lasso-density")
    curves = {row["curve"]: row["coefficient"] for row in found["The coefficients"]}
    assert len(curves) <= 2  # The other moves the peak from the middle of the range.
    assert curves["polynomial of degree 2"] == pytest.approx(-((np.ptp(values) / 5000) ** 2) / 16, rel=0.06)


@pytest.mark.parametrize("model", ["lasso-density", "lasso-density:penalty=l0"])
def test_two_humps_cost_little_more_than_under_their_true_density(model):
    values = two_humps(0)
    report, found = reported(values.tobytes(), model + (",dtype=i2" if ":" in model else ":dtype=i2"))
    truth = -np.log2(stats.norm.pdf(values, 0, 100) * 2 / 3 + stats.norm.pdf(values, 450, 60) / 3).sum()
    [account] = found["Paid and"]
    assert report.best_in_class_bits < report.model_bits < truth + 250
    data_bits = report.model_bits - report.parameter_bits
    assert account["paid_bits"] - account["vector_bits"] == pytest.approx(data_bits, abs=0.01)
    assert account["paid_bits"] < (account["promised_bits"] or math.inf)
    assert sum(row["expected"] for row in found["The histogram"]) == pytest.approx(len(values))


def test_outliers_and_extremes_stay_cheap_for_a_density():
    values, wild = two_humps(0).astype(np.int32), two_humps(0).astype(np.int32)
    wild[[5, 50]] = 2**31 - 1, -(2**31)
    assert size(wild, "lasso-density") < size(values, "lasso-density") + 50
    assert size(np.full(10**4, 9, "i4"), "lasso-density") < 60


@pytest.mark.parametrize(
    "model", ["lasso-logistic", "lasso-logistic:alphabet=ACGTN", "lasso-density:dtype=i8"]
)
def test_tiny_inputs_are_reported_and_come_back(model):
    for data in b"", b"A", b"AC", b"GATTACA", b"\0\x80" * 8, b"NGATTACAx" * 5:
        assert mdlzip.report(data, model=model).regret_bits > -1e-6
        size(data, model)
