"""Bare codewords: exact to the bit, prefix-free, and decodable."""

import itertools
import math
import random

import numpy as np
import pytest
from bitarray import bitarray

from mdlzip import DamagedError, LimitError, SpecError
from mdlzip.lab.codewords import Code
from tests.core.reference_values import BIT_STRINGS

COMPLETE = [
    "kt",
    "laplace:order=2",
    "dirichlet:alpha=0.01",
    "sparse:order=1",
    "snml",
    "index",
    "bayes",
    "switch:eta=0.5",
]
MODELS = [*COMPLETE, "two-part", "two-part:order=1"]


@pytest.mark.parametrize("model", ["kt", "snml", "laplace", "index", "sparse"])
def test_lengths_of_bit_strings_equal_the_reference_values(model):
    code = Code(model, "bits")
    for text, lengths in BIT_STRINGS.items():
        assert code.ideal_bits(bitarray(text)) == pytest.approx(lengths[model], abs=1e-5)


@pytest.mark.parametrize(("m", "n"), [(2, 5), (3, 3)])
@pytest.mark.parametrize("model", MODELS)
def test_the_codewords_of_all_strings_are_a_prefix_code_within_two_bits_of_the_ideal(model, m, n):
    code, words, kraft_sum = Code(model, m), [], 0.0
    for string in itertools.product(range(m), repeat=n):
        word, ideal = code.encode(string), code.ideal_bits(string)
        assert ideal - 1e-9 <= len(word) < ideal + 2 + 1e-9
        assert tuple(code.decode(word + bitarray("1" * 70), n)) == string
        words.append(word.to01())
        kraft_sum += 2**-ideal
    assert not any(later.startswith(word) for word, later in itertools.pairwise(sorted(words)))
    assert kraft_sum == pytest.approx(1, abs=1e-9) if model in COMPLETE else kraft_sum < 0.9


def test_a_codeword_is_the_shortest_dyadic_interval():
    # Laplace gives 00 the first third, 01 the next sixth, 10 the sixth after that, and 11 the last third.
    words = [Code("laplace", "bits").encode(bitarray(text)).to01() for text in ("00", "01", "10", "11")]
    assert words == ["00", "011", "100", "11"]


@pytest.mark.parametrize("length", [0, 1, 13, 10_001])
@pytest.mark.parametrize("model", MODELS)
def test_a_bitarray_of_any_length_comes_back(model, length):
    rng, code = random.Random(length), Code(model, "bits")
    bits = bitarray([rng.random() < 0.1 for _ in range(length)], endian="little")
    word = code.encode(bits)
    assert -1e-6 <= len(word) - code.ideal_bits(bits) < 2
    assert code.decode(word, length) == bits
    assert code.decode(bitarray(word.to01(), endian="little"), length) == bits


@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", ">u4"])
def test_an_integer_array_is_read_by_its_values(dtype):
    values, code = [0, 1, 1, 0, 1] * 4, Code("kt", 5)
    word = code.encode(np.array(values, dtype)[::2])
    assert word == code.encode(values[::2])
    assert code.decode(word, 10).tolist() == values[::2]


@pytest.mark.parametrize("text", [b"", b"GATTACA", b">x\nGATNNACA\n"])
def test_text_over_a_declared_set_comes_back_with_any_other_bytes(text):
    code = Code("kt:order=1,alphabet=ACGT")
    assert code.decode(code.encode(text), len(text)) == text


def test_a_codeword_may_be_far_longer_than_its_string():
    code = Code("dirichlet:alpha=1e-05,order=1")
    string = bytes(byte for a in range(30) for b in range(256) for byte in (a, b))
    word = code.encode(string)
    assert len(word) > 10 * len(string)
    assert code.decode(word, len(string)) == string


@pytest.mark.parametrize("missing", [1, 2, 9, 30])
def test_a_codeword_that_was_cut_short_is_refused(missing):
    code = Code("kt", 3)
    word = code.encode([0, 1, 2, 2] * 10)
    with pytest.raises(DamagedError):
        code.decode(word[:-missing], 40)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Code("kt", 4).encode([0, 3, 4]), ValueError, "symbol 2 is 4, but this code takes 0 to 3"),
        (lambda: Code("kt").encode([-1]), ValueError, "symbol 0 is -1"),
        (lambda: Code("kt").encode([0.5]), TypeError, "array of integers"),
        (lambda: Code("kt").encode("text"), TypeError, "array of integers"),
        (lambda: Code("kt").encode(bitarray("01")), SpecError, "give alphabet='bits'"),
        (lambda: Code("kt", 257), SpecError, "from 2 to 256"),
        (lambda: Code("mix", 4), SpecError, "runs over bytes"),
        (lambda: Code("kt:alphabet=ACGT", 2), SpecError, "runs over ACGT"),
        (lambda: Code("x86/kt"), SpecError, "takes no filter"),
        (lambda: Code("kt").decode(b"\0", 1), TypeError, "a bitarray"),
        (lambda: Code("kt").decode(bitarray(), -1), ValueError, "negative"),
        (lambda: Code("kt", memlimit=1 << 20).decode(bitarray(), 1 << 29), LimitError, "memory"),
    ],
)
def test_misuse_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_counts_that_are_thousands_of_bits_unlikely_are_not_floored():
    code, n = Code("index"), 100_000
    assert 0 <= len(code.encode(bytes(n))) - math.log2(math.comb(n + 255, 255)) < 2


def test_measure_gives_the_codeword_with_its_ideal_length():
    code, bits = Code("kt", "bits"), bitarray("0010")
    measured = code.measure(bits)
    assert measured.codeword == code.encode(bits)
    assert 2**-measured.ideal_bits == pytest.approx(1 / 2 * 3 / 4 * 1 / 6 * 5 / 8)
