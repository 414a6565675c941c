import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mdlzip
from corpora import sources
from tests.core import oracles
from tests.core.reference_values import STRINGS

CODES = ["kt", "snml", "two-part"]
INPUTS = {
    "one-byte": b"a",
    "zeros": bytes(4096),
    "ones": b"\xff" * 4096,
    "flat": bytes(range(256)) * 3,
    "prose": sources.draw(sources.prose, 20_000),
    "samples": sources.draw(sources.samples, 3_000),
}
each_input = pytest.mark.parametrize("data", INPUTS.values(), ids=INPUTS)
each_order = pytest.mark.parametrize("order", [0, 1, 2, 3, 8])


@pytest.mark.parametrize("code", ["kt", "snml"])
@pytest.mark.parametrize("data", STRINGS)
def test_lengths_equal_the_reference_values(data, code):
    report = mdlzip.report(data, code)
    assert report.model_bits == pytest.approx(STRINGS[data][code], abs=1e-4)
    assert report.best_in_class_bits == pytest.approx(STRINGS[data]["ml"], abs=1e-9)


@each_input
@each_order
def test_kt_equals_the_dirichlet_closed_form(data, order):
    report = mdlzip.report(data, f"kt:order={order}")
    assert report.model_bits == pytest.approx(oracles.kt_bits(data, order), abs=1e-4)
    assert report.best_in_class_bits == pytest.approx(oracles.best_bits(data, order), abs=1e-4)


@each_input
@each_order
def test_snml_equals_its_definition(data, order):
    report = mdlzip.report(data, f"snml:order={order}")
    assert report.model_bits == pytest.approx(oracles.snml_bits(data, order), abs=0.01)


@each_input
@each_order
def test_two_part_equals_an_exhaustive_search_of_its_grids(data, order):
    data = data[:2000] if order else data
    parameter_bits, data_bits = oracles.two_part_bits(data, order)
    report = mdlzip.report(data, f"two-part:order={order}")
    assert report.parameter_bits == pytest.approx(parameter_bits, abs=1e-4)
    assert report.model_bits == pytest.approx(parameter_bits + data_bits, abs=1e-4)


def test_counts_are_never_halved_and_probabilities_never_floored():
    size = 16 << 20
    expected = math.lgamma(size + 128) - math.lgamma(128) - math.lgamma(size + 0.5) + math.lgamma(0.5)
    report = mdlzip.report(bytes(size), "kt")
    assert report.model_bits == pytest.approx(expected / math.log(2), abs=1e-3)
    assert 0 <= report.coder_overhead_bits < 9


@pytest.mark.parametrize("code", CODES)
def test_the_coder_wastes_under_nine_bits_on_a_long_block(code):
    report = mdlzip.report(sources.draw(sources.prose, 100_000) * 40, code)
    assert 0 <= report.coder_overhead_bits < 9


@pytest.mark.parametrize("code", CODES)
@given(data=st.lists(st.sampled_from(b"\0\0\0\xff\xffab"), max_size=400).map(bytes), order=st.integers(0, 8))
def test_any_string_round_trips_in_its_ideal_length(code, data, order):
    model = f"{code}:order={order}"
    assert mdlzip.decompress(mdlzip.compress(data, model)) == data
    assert -1e-6 <= mdlzip.report(data, model).coder_overhead_bits < 9


@pytest.mark.parametrize("code", CODES)
def test_the_probabilities_of_a_last_byte_obey_kraft(code):
    def probability(data):
        return 2 ** -mdlzip.report(data, code, threads=1).model_bits

    if code == "two-part":  # Naming a model wastes code space.
        assert 0 < sum(probability(bytes([byte])) for byte in range(256)) < 1
    else:
        total = sum(probability(b"abca" + bytes([byte])) for byte in range(256))
        assert total == pytest.approx(probability(b"abca"), rel=1e-9)
