import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdlzip.coding.run import encode
from mdlzip.plugins.samples import Adaptive
from tests.numeric.test_base import coded
from tests.numeric.test_base_layout import npy
from tests.samples.signals import normal_bits, resonance

N = 40_000


def bits_each(array, **options):
    return coded(Adaptive(**options), npy(array)) / len(array)


@pytest.mark.parametrize("sigma", [30, 3000, 3_000_000])
def test_an_autoregression_costs_little_more_than_its_entropy(sigma):
    assert 0 < bits_each(resonance(N, sigma)) - normal_bits(sigma) < 0.08


def test_a_changing_loudness_is_followed():
    sigmas = np.repeat(np.tile([10, 3000, 100, 20_000], 5), N // 20)
    values = np.random.default_rng(0).normal(0, sigmas).round().astype("i4")
    assert 0 < bits_each(values) - np.mean([normal_bits(sigma) for sigma in sigmas]) < 0.3


def test_the_shape_of_the_noise_is_learnt():
    # A normal distribution would cost 0.6 bits more than this skewed one's entropy.
    steps = np.random.default_rng(0).geometric(1 / 200, N) - 200
    assert 0 < bits_each(steps.cumsum()) - math.log2(200 * math.e) < 0.25


@pytest.mark.parametrize("order", "CF")
def test_a_channel_that_follows_others_costs_only_its_own_noise(order):
    first, second = resonance(N, 300, 1), resonance(N, 300, 2)
    third = 0.7 * first - 0.4 * np.roll(second, 2) + np.random.default_rng(3).normal(0, 5, N)
    table = np.stack([first, second, third.round()], axis=1).astype("i2", order=order)
    assert 0 < bits_each(table) - 2 * normal_bits(300) - normal_bits(5) < 3 * 0.25


def test_a_twin_channel_is_nearly_free():
    values = resonance(N, 300)
    assert bits_each(np.stack([values, values], axis=1)) - bits_each(values) < 0.1


def test_copies_among_many_channels_are_nearly_free():
    pair = np.stack([resonance(N // 4, 300, 1), resonance(N // 4, 300, 2)], axis=1)
    assert bits_each(np.tile(pair, 3)) - bits_each(pair) < 4 * 0.15


def test_many_short_channels_are_learnt_quickly():
    table = np.random.default_rng(0).normal(0, 20, (600, 50)).round().astype("i2")
    assert 0 < bits_each(table) / 50 - normal_bits(20) < 0.35


def test_sensors_that_share_a_source_cost_only_their_own_noise():
    chance = np.random.default_rng(0)
    table = np.outer(resonance(2000, 1000), chance.uniform(1, 2, 24)) + chance.normal(0, 5, (2000, 24))
    assert bits_each(table.round().astype("i4")) < normal_bits(2000) + 23 * (normal_bits(5) + 0.75)


def test_too_many_channels_are_followed_in_the_order_of_the_file():
    rows = resonance(520 * 600, 100).reshape(520, 600)
    assert bits_each(rows) / 600 - normal_bits(100) < 0.08


def test_an_echo_needs_a_filter_that_reaches_it():
    values = np.random.default_rng(0).normal(0, 100, N + 200).cumsum()
    echoed = (values[200:] + 0.7 * values[:-200]).round().astype("i4")
    assert bits_each(echoed, taps=128) - bits_each(echoed, taps=256) > 0.1


@pytest.mark.parametrize(("gain", "allowed"), [(256, 0.002), (2.7, 0.06), (181.3, 0.15)])
def test_making_a_recording_louder_adds_next_to_nothing(gain, allowed):
    values = resonance(N, 30)
    assert abs(bits_each((values * gain).round().astype("i4")) - bits_each(values)) < allowed


def test_clipping_makes_samples_cheaper():
    values = resonance(N, 300)
    assert bits_each(values.clip(-2000, 2000)) < bits_each(values)


@pytest.mark.parametrize("values", [np.full(N, -7), np.arange(N) * 3, np.repeat([0, 2**31 - 1], N // 2)])
def test_constant_data_is_nearly_free(values):
    assert bits_each(values.astype("i4")) * N < 3000


def test_one_wild_sample_is_soon_forgotten():
    values = resonance(N, 30)
    wild = values.copy()
    wild[1000] = 2**31 - 1
    assert (bits_each(wild) - bits_each(values)) * N < 12_000


@pytest.mark.parametrize("shape", [(1,), (2,), (3, 3), (513, 513), (40, 7)])
@pytest.mark.parametrize("dtype", ["u1", ">i2", "u4", "i8", ">u8"])
def test_noise_over_the_whole_range_comes_back(shape, dtype):
    noise = np.random.default_rng(0).bytes(math.prod(shape) * np.dtype(dtype).itemsize)
    assert coded(Adaptive(), npy(np.frombuffer(noise, dtype).reshape(shape))) < 9 * len(noise) + 2000


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.integers(-(2**31), 2**31 - 1), st.integers(-9, 9), st.integers(1, 400)), min_size=1
    ),
    st.integers(1, 4),
)
def test_jumps_and_ramps_of_any_size_come_back(pieces, channels):
    values = np.concatenate([start + slope * np.arange(length) for start, slope, length in pieces])
    assert coded(Adaptive(dtype="i4", channels=channels), values.astype("<i4").tobytes()) > 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("gain", "channels"), [(1, 2), (40.5, 2), (1, 4)])
def test_plain_python_writes_the_same_stream(gain, channels, monkeypatch):
    values = (
        (resonance(4400, 3) * gain).round().astype("i4")
    )  # Long enough for the filter's past to be moved.
    values[300] = 2**31 - 1 if gain == 1 else 0
    block = npy(values.reshape(-1, channels))
    compiled = encode(Adaptive(taps=32), block, len(block)).stream
    monkeypatch.setenv("MDLZIP_PLAIN", "1")
    assert encode(Adaptive(taps=32), block, len(block)).stream == compiled
