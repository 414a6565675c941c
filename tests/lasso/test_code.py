"""The code for the coefficients, and the inequality that makes the penalty a length."""

import itertools
import math

import numpy as np
import pytest

from mdlzip.coding.run import decode, encode
from mdlzip.kit import Model, zeros
from mdlzip.plugins.lasso.dictionary import Dictionary
from mdlzip.plugins.lasso.fit import Fit, steps_in_one
from mdlzip.plugins.lasso.regressor import lone_regressor
from mdlzip.plugins.lasso.series import Series
from tests.lasso.sources import autoregression, graph


def fit_of(vector, is_l1, place=0):
    fit = Fit(len(vector), is_l1)
    for feature in np.flatnonzero(vector).tolist():
        fit.add(feature, 0, int(vector[feature]), place)
    return fit


class Sender(Model):
    """Sends a fit, keeps what arrived, and then draws one byte that costs nothing."""

    name = "sender"

    def __init__(self, vector, is_l1, place):
        self.sent, self.received = fit_of(vector, is_l1, place), None

    def fit(self, block):
        parameters = zeros(4 * self.sent.count + 3, "q")
        return parameters[: self.sent.write(parameters, 0)].tolist()

    def run(self, channel):
        self.received = Fit(self.sent.size, self.sent.is_l1)
        self.received.receive_vector(channel)
        self.received.receive_places(channel)
        channel.byte([1] + [0] * 255)


@pytest.mark.parametrize("is_l1", [True, False])
@pytest.mark.parametrize("seed", range(12))
def test_a_vector_arrives_for_the_bits_that_are_stated(seed, is_l1):
    rng = np.random.default_rng(seed)
    size, place = [1, 5, 70, 3000][seed % 4], int(rng.integers(-40, 200))
    vector = rng.integers(-(8**seed), 8**seed + 1, size) * (rng.random(size) < 12 / size)
    sender = Sender(vector, is_l1, place)
    stated = sender.sent.vector_bits() + sender.sent.other_bits()
    encoded = encode(sender, b"\0", 10**4, measure=True)
    assert encoded.parameter_bits == pytest.approx(stated, abs=1e-3)
    decode(sender, encoded.stream, 1)
    fit = sender.received
    assert fit.features[: fit.count].tolist() == np.flatnonzero(vector).tolist()
    assert fit.steps[: fit.count].tolist() == vector[vector != 0].tolist()
    assert set(fit.places[: fit.count]) <= {place}


@pytest.mark.parametrize("size", [1, 2, 4])
def test_vectors_of_one_norm_have_a_kraft_sum_of_one_and_cost_at_most_log_2m_a_step(size):
    for norm in range(5):
        vectors = (
            z for z in itertools.product(range(-norm, norm + 1), repeat=size) if sum(map(abs, z)) == norm
        )
        lengths = [fit_of(vector, True).vector_bits() for vector in vectors]
        assert sum(2**-bits for bits in lengths) == pytest.approx(1)
        assert max(lengths) <= norm * math.log2(2 * size) + 1e-9


def problems():
    for seed in range(4):
        yield autoregression({1: 0.5, 7: -0.3, 24: 0.2}, 300 * 4**seed, seed), 1
        yield autoregression({1: 1.8, 2: -0.9}, 2000, seed, sigma=10.0**seed), 1
        yield graph({(2, 0, 0): 3.0, (2, 1, 1): -0.5, (2, 2, 1): 0.4}, 3, 800, seed).ravel(), 3


@pytest.mark.parametrize(("values", "channels"), list(problems()), ids=map(str, range(12)))
def test_the_rounding_inequality_holds_for_the_fit_that_is_sent(values, channels):
    whole = Dictionary(len(values) // channels, channels, 0, 4)
    series = Series(values.astype(np.int64), whole)
    regressor = lone_regressor(series, channels - 1, True)
    regressor.run(regressor.no_cuts(), False)
    solver, fit, dictionary = regressor.solver, regressor.solver.best, regressor.dictionary
    # The design is built here from the samples, so that it checks the Gram matrix too.
    table = values.reshape(-1, channels) - [level.centre for level in series.levels]
    table, rows = np.column_stack([table, np.ones(len(table))]), np.arange(1, len(table))
    columns = [(dictionary.source(each), dictionary.lag(each)) for each in range(dictionary.size)]
    design = np.column_stack([table[np.maximum(rows - lag, 0), source] for source, lag in columns])
    n, step_nats, sigma, theta = len(rows), math.log(2 * len(columns)), solver.sigma, solver.lasso[1:]
    rate = math.sqrt(2 * step_nats / n)
    scales = sigma * rate * np.array([steps_in_one(place) for place in solver.places[1:].tolist()])

    def residuals(coefficients):
        return table[1:, channels - 1] - design @ coefficients

    def loss(coefficients):
        return (residuals(coefficients) ** 2).sum() / (2 * sigma**2)

    sent, norm = np.zeros(len(columns)), sum(map(abs, fit.steps[: fit.count]))
    sent[fit.features[: fit.count].tolist()] = list(map(fit.coefficient, range(fit.count)))
    penalty = n * rate * np.abs(theta) @ scales / sigma
    assert norm > 0
    assert loss(sent) + norm * step_nats <= loss(theta) + penalty
    assert fit.vector_bits() * math.log(2) <= norm * step_nats + 1e-9
    # The scales are nearly the features' own, and theta and sigma meet the conditions for the minimum.
    ratios = scales / np.sqrt((design**2).mean(axis=0))
    assert 1 - 1e-9 <= ratios.min() <= ratios.max() < 1.25
    pulls = design.T @ residuals(theta) / (n * rate * sigma * scales)
    assert np.abs(pulls).max() < 1.001
    assert pulls[theta != 0] == pytest.approx(np.sign(theta[theta != 0]), abs=1e-3)
    half = rate * np.abs(theta) @ scales / 2
    assert sigma == pytest.approx(
        half + math.sqrt(half**2 + (residuals(theta) ** 2).mean()), rel=0.5 / n**0.5
    )


def test_the_dictionary_holds_each_lag_of_each_channel_once():
    for target in range(3):
        dictionary = Dictionary(100, 3, 4, 2).of(target)
        features = [(dictionary.source(each), dictionary.lag(each)) for each in range(dictionary.size)]
        expected = [(target, lag) for lag in (1, 2, 3, 4)]
        expected += [
            (other, lag) for other in range(3) for lag in range(other > target, 3) if other != target
        ]
        assert features == [*expected, (3, 0)]
