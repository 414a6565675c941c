import math
import pickle

import numpy as np
import pytest

import mdlzip
from corpora import sources
from tests.core import oracles

PROSE, LOG = sources.draw(sources.prose, 3000), sources.draw(sources.log, 3000)


@pytest.mark.parametrize("order", [0, 2])
def test_each_byte_costs_what_kt_gives_it(order):
    chances = oracles.dirichlet_chances(PROSE, order, 0.5)
    bits = mdlzip.codelengths(PROSE, f"kt:order={order}")
    assert np.asarray(bits) == pytest.approx([-math.log2(chance) for chance in chances], abs=1e-9)
    assert bits.parameter_bits == 0


def test_a_primed_length_is_the_difference_of_two_closed_forms():
    expected = oracles.kt_bits(LOG + PROSE, 2) - oracles.kt_bits(LOG, 2)
    assert mdlzip.codelengths(PROSE, "kt:order=2", prime=LOG).sum() == pytest.approx(expected, abs=1e-6)


def test_the_index_code_keeps_its_counts_apart_from_the_string():
    bits = mdlzip.codelengths(b"abracadabra", "index")
    assert bits.parameter_bits == pytest.approx(math.log2(math.comb(11 + 255, 255)))
    assert list(bits[:3]) == pytest.approx([math.log2(11 / 5), math.log2(10 / 2), math.log2(9 / 2)])


@pytest.mark.parametrize(
    "model",
    [None, "ctw", "ctw-binary", "two-part", "kt:alphabet=aeiou", "x86/kt", "lms/kt", "wrt/kt", "bayes"],
)
def test_the_lengths_add_up_to_the_report(model):
    bits = mdlzip.codelengths(PROSE + LOG, model, block_size=2500)
    report = mdlzip.report(PROSE + LOG, model, block_size=2500)
    assert len(bits) == len(PROSE + LOG)
    assert bits.sum() + bits.parameter_bits == pytest.approx(report.model_bits, abs=1e-6)
    assert bits.model == report.model


def test_the_default_model_charges_the_right_bytes_through_its_filter_parts_and_segments():
    text, noise = bytearray(sources.draw(sources.prose, 900_000)), sources.draw(sources.noise, 1 << 18)
    surprises = [text.index(b" ", start) + 1 for start in (1000, 450_000, 880_000)]
    for at in surprises:
        text[at] = 7
    bits = mdlzip.codelengths(bytes(text) + noise + noise)
    assert all(word in bits.model for word in ("wrt/mix", "stored", "copies"))
    assert all(np.argmax(bits[at - 50 : at + 50]) == 50 for at in surprises)
    assert np.median(bits[len(text) : -len(noise)]) == 8
    assert np.median(bits[-len(noise) :]) == 0


def test_a_byte_outside_the_alphabet_pays_for_itself():
    bits = mdlzip.codelengths(b"ACGT" * 50 + b"N" + b"ACGT" * 50, "kt:alphabet=ACGT")
    assert np.argmax(bits) == 200
    assert np.delete(bits, 200)[:-1] == pytest.approx(
        mdlzip.codelengths(b"ACGT" * 100, "kt:alphabet=ACGT")[:-1]
    )


@pytest.mark.parametrize("size", [3000, 700_000], ids=["short", "long enough to interleave"])
def test_mix_after_a_prime_is_a_distribution_over_what_follows(size):
    prime = sources.draw(sources.prose, size)
    symbols = range(256) if size < 10_000 else b"ae\xff"
    firsts = {byte: mdlzip.codelengths(bytes([byte]), "mix:use=text6", prime=prime)[0] for byte in symbols}
    if size < 10_000:
        assert sum(2**-bits for bits in firsts.values()) == pytest.approx(1, abs=1e-6)
    longer = mdlzip.codelengths(b"a" + LOG, "mix:use=text6", prime=prime)
    assert size < 10_000 or longer[0] == firsts[ord("a")]  # No later byte has a say in it.
    assert firsts[255] < 61


@pytest.mark.parametrize("model", [None, "ctw", "sparse:order=2"])
def test_priming_classifies(model):
    kinds = sources.prose, sources.log, sources.readings, sources.dna
    texts = [sources.draw(kind, 4200) for kind in kinds]
    for number, text in enumerate(texts):
        lengths = [mdlzip.codelengths(text[4000:], model, prime=other[:4000]).sum() for other in texts]
        assert np.argmin(lengths) == number
        assert lengths[number] < mdlzip.codelengths(text[4000:], model).sum()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"model": "nml"}, "nml cannot be primed.*choose from: .*ctw.*mix"),
        ({"model": "wrt/kt"}, "a filter looks at all the data"),
        ({"block_size": 100}, "one block"),
    ],
)
def test_what_cannot_be_primed_says_why(keywords, message):
    with pytest.raises(mdlzip.SpecError, match=message):
        mdlzip.codelengths(PROSE, prime=LOG, **keywords)


def test_nothing_costs_nothing_and_teaches_nothing():
    assert len(mdlzip.codelengths(b"")) == len(mdlzip.codelengths(b"", prime=LOG)) == 0
    assert np.array_equal(mdlzip.codelengths(LOG, prime=b""), mdlzip.codelengths(LOG))


def test_the_memory_limit_covers_the_lengths():
    with pytest.raises(mdlzip.LimitError):
        mdlzip.codelengths(bytes(1 << 20), "kt", memlimit=8 << 20)


def test_the_array_pickles_and_gives_ordinary_results():
    bits = mdlzip.codelengths(np.frombuffer(LOG, np.uint8), "two-part")
    copy = pickle.loads(pickle.dumps(bits))
    assert np.array_equal(copy, bits)
    assert copy.parameter_bits == bits.parameter_bits > 0
    assert (type(bits.sum()), type(bits / 8)) == (np.float64, np.ndarray)
