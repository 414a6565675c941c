import bz2
import math
import random
from itertools import combinations
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pytest

from mdlzip.coding.run import decode, encode
from mdlzip.errors import DamagedError, ModelError, SpecError
from mdlzip.kit import (
    Extent,
    Gaussian,
    Model,
    NumericModel,
    compiled,
    gaussian_bits,
    integer_bits,
    preamble_bits,
    receive_integer,
    receive_subset,
    subset_bits,
    subset_parameters,
)
from tests.numeric.test_base_layout import npy, wav


def coded(model, block):
    """The length in bits of a stream that was decoded, and is as long as the books say."""
    encoded = encode(model, block, 20 * len(block) + (1 << 20), measure=True)
    assert decode(model, encoded.stream, len(block)) == block
    bits = encoded.data_bits + encoded.parameter_bits
    assert -0.1 < 8 * encoded.length - bits < 9.1
    return bits


@compiled
def draw_uniformly(channel, samples):
    for _ in range(samples.count):
        samples.uniform(channel, samples.low, samples.high)


class Flat(NumericModel):
    name = "flat"

    def fit_numbers(self, values, channels):
        self.seen = values.tolist()
        return ()

    def run_numbers(self, channel, samples):
        draw_uniformly(channel, samples)
        assert samples.history.tolist() == self.seen


@compiled
def draw_normally(channel, samples, gaussian):
    for _ in range(samples.count):
        gaussian.draw(channel, samples)


class Bell(NumericModel):
    name = "bell"

    def __init__(self, mean, sigma):
        super().__init__(dtype="i8")
        self.mean, self.sigma = mean, sigma

    def run_numbers(self, channel, samples):
        gaussian = Gaussian(samples.low, samples.high)
        gaussian.aim(self.mean, self.sigma)
        draw_normally(channel, samples, gaussian)


class Sender(Model):
    name = "sender"

    def __init__(self, parameters, receive):
        self.parameters, self.receive = parameters, receive

    def fit(self, block):
        return self.parameters

    def run(self, channel):
        self.received = self.receive(channel)
        channel.settle(0)


@pytest.mark.parametrize("order", ["little", "big"])
@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("width", [2, 3, 4, 8])
def test_the_cost_of_numbers_does_not_depend_on_how_they_are_stored(width, signed, order):
    values = [value - 300 * signed for value in range(0, 1000, 9)]
    model = Flat(dtype=f"{'ui'[signed]}{width}{'be' * (order == 'big')}")
    bits = coded(model, b"".join(value.to_bytes(width, order, signed=signed) for value in values))
    assert model.seen == values
    assert bits == pytest.approx(preamble_bits(np.array(values)) + len(values) * math.log2(1000))


@pytest.mark.parametrize("plain", ["0", "1"])
@pytest.mark.parametrize(
    "array",
    [
        np.array([-(2**53), 2**53, 12345], "<i8"),
        np.array([-(2**63), 2**63 - 1, -1, 77], ">i8"),
        np.array([0, 2**64 - 1, 2**63], "<u8"),
        np.array([2**64 - 5, 2**64 - 1], ">u8"),
        np.array([-(2**63)] * 3, "<i8"),
        np.array([[-128, 127], [0, 1]], "i1"),
    ],
    ids=lambda array: array.dtype.str,
)
def test_the_widest_samples_come_back(array, plain, monkeypatch):
    monkeypatch.setenv("MDLZIP_PLAIN", plain)
    model = Flat()
    coded(model, npy(array) + b"and the rest")
    assert len(model.seen) == array.size
    assert max(map(abs, model.seen)) <= 2**53


@pytest.mark.parametrize(
    ("block", "options", "seen"),
    [
        (b"abc", {}, [97, 98, 99]),
        (wav(b"\1\0\0\xff\xff\xff", 3) + b"LIST", {}, [1, -1]),
        (b"head\1\0\2\0!", {"dtype": "u2", "offset": 4}, [1, 2]),
        (b"abc", {"dtype": "i4"}, None),
        (b"abc", {"dtype": "u1", "offset": 9}, None),
    ],
)
def test_the_samples_are_where_the_header_or_the_options_say(block, options, seen):
    model = Flat(**options)
    coded(model, block)
    assert getattr(model, "seen", None) == seen


def test_mistakes_are_named():
    with pytest.raises(SpecError, match="offset needs a dtype"):
        Flat(offset=3)
    model = Flat()
    model.run_numbers = lambda channel, samples: None
    with pytest.raises(ModelError, match="stopped before the last sample"):
        coded(model, b"abc")


def test_the_text_after_an_array_costs_about_what_bzip2_takes():
    text = (Path(__file__).parents[2] / "docs" / "plugins.md").read_bytes()
    assert coded(Flat(), npy([0]) + text) < 1.1 * 8 * len(bz2.compress(text))


def test_a_false_stream_is_only_ever_damage():
    chance, refused = random.Random(2), 0
    for _ in range(1500):
        try:
            assert len(decode(Bell(0.0, 3.0), chance.randbytes(100), 48)) == 48
        except DamagedError:
            refused += 1
    assert 0 < refused < 1500


@pytest.mark.parametrize("least", [-1, 2**63 + 5])
def test_a_range_that_the_type_cannot_hold_is_damage(least):
    class Claiming(Model):
        name = "claiming"

        def fit(self, block):
            return [0, 0, 0, 0, *Extent(least, least).parameters()]

        def run(self, channel):
            channel.parameter(18)
            for _ in range(3):
                receive_integer(channel)
            Extent.receive(channel, range(-(2**63), 2**64))
            for _ in range(8):
                channel.bit(0.5)

    with pytest.raises(DamagedError, match="impossible range"):
        decode(Flat(), encode(Claiming(), b"a", 100).stream, 1)


@pytest.mark.parametrize("sigma", [0.2, 1.0, 37.5, 3000.0, 1e9, 2.0**49])
def test_gaussian_lengths_are_those_of_the_normal_distribution(sigma):
    values = np.round(np.random.default_rng(3).normal(10.3, sigma, 2000)).astype("<i8")
    curve = NormalDist(10.3, sigma)
    masses = [
        curve.cdf(x + 0.5) - curve.cdf(x - 0.5) if sigma < 1e6 else curve.pdf(x) for x in values.tolist()
    ]
    bits = gaussian_bits(values, 10.3, sigma, -(2**53), 2**53)
    assert bits == pytest.approx(-np.log2(masses), abs=0.03)
    assert bits.sum() == pytest.approx(-np.log2(masses).sum(), abs=0.4)


@pytest.mark.parametrize("mean", [0.5, -7.0, 1e300, math.nan])
@pytest.mark.parametrize("sigma", [0.0, 1e-4, 0.6, 900.0, 2.0**50, math.inf, math.nan])
def test_any_value_is_cheap_under_any_gaussian_and_costs_what_a_search_is_told(mean, sigma):
    values = np.array([*range(-40, 40), *(sign * 3**n for n in range(34) for sign in (1, -1))], "<i8")
    bits = gaussian_bits(values, mean, sigma, values.min(), values.max())
    assert coded(Bell(mean, sigma), values.tobytes()) == pytest.approx(preamble_bits(values) + bits.sum())
    assert bits.max() < 82


@pytest.mark.parametrize("sigma", [0.01, 2.0, 700.0, 1e5])
def test_gaussian_probabilities_add_up_to_one(sigma):
    total = np.exp2(-gaussian_bits(np.arange(-5000, 9001), 0.4, sigma, -5000, 9000)).sum()
    assert 1 - 2**-20 - 1e-9 < total < 1 + 1e-9


@pytest.mark.parametrize("value", [0, 1, 2, 3, 1000, 2**40, 2**61 - 1, 2**62 - 2])
def test_an_integer_costs_what_a_search_is_told(value):
    sender = Sender([value], receive_integer)
    assert coded(sender, b"\0") == pytest.approx(integer_bits(value))
    assert sender.received == value


def subsets():
    chance = random.Random(4)
    yield from ((6, members) for count in range(7) for members in combinations(range(6), count))
    yield from ((n, sorted(chance.sample(range(n), k))) for n, k in [(10**6, 5000), (2**54, 300), (999, 990)])
    yield from [(0, []), (10**7, range(4000)), (2**54, [0, 1, 2**54 - 2, 2**54 - 1])]


def test_a_subset_costs_the_logarithm_of_the_binomial_coefficient():
    for universe, members in subsets():
        count = len(members)
        sender = Sender(
            subset_parameters(members, universe),
            lambda channel, n=universe, k=count: receive_subset(channel, n, k),
        )
        expected = pytest.approx(math.log2(math.comb(universe, count)), abs=1e-3)
        assert coded(sender, b"\0") == expected
        assert subset_bits(universe, count) == expected
        assert sender.received.tolist() == list(members)
