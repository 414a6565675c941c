import itertools
import math

import pytest

from mdlzip import theory
from tests.core import oracles
from tests.core.reference_values import LOG2_SHTARKOV


@pytest.mark.parametrize("symbols", LOG2_SHTARKOV)
def test_shtarkov_sums_equal_the_reference_values(symbols):
    for length, expected in LOG2_SHTARKOV[symbols].items():
        assert theory.log2_shtarkov(symbols, length) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(("symbols", "length"), [(1, 5), (2, 0), (2, 9), (5, 4)])
def test_shtarkov_sums_equal_a_sum_over_all_strings(symbols, length):
    strings = map(bytes, itertools.product(range(symbols), repeat=length))
    total = sum(2 ** -oracles.best_bits(string, 0) for string in strings)
    assert theory.log2_shtarkov(symbols, length) == pytest.approx(math.log2(total), abs=1e-9)


@pytest.mark.parametrize(("length", "shortfall"), [(10**3, 62), (10**4, 20), (10**6, 2)])
def test_the_asymptote_is_low_by_the_known_amounts(length, shortfall):
    assert round(LOG2_SHTARKOV[256][length] - theory.asymptotic_regret(256, length)) == shortfall
