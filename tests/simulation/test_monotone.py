import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mdlzip
from mdlzip import theory
from tests.simulation.oracles import monotone_bits, monotone_fit, shtarkov, strings


def counts_in(string, symbols):
    return [string.count(symbol) for symbol in range(symbols)]


@given(st.lists(st.integers(0, 9), min_size=1, max_size=9).filter(any))
def test_the_fit_is_that_of_the_min_max_formula(counts):
    fit = theory.grenander(counts)
    assert fit.probabilities == pytest.approx(monotone_fit(counts))
    assert fit.bits == pytest.approx(monotone_bits(counts))


@pytest.mark.parametrize("m", [1, 2, 7, 100])
def test_one_symbol_gives_a_harmonic_number(m):
    assert 2 ** theory.log2_monotone_shtarkov(m, 1) == pytest.approx(sum(1 / i for i in range(1, m + 1)))


@pytest.mark.parametrize(("m", "n"), [(2, 8), (3, 5), (4, 4)])
def test_the_sum_is_over_all_strings_and_within_its_bounds(m, n):
    total = 2 ** theory.log2_monotone_shtarkov(m, n)
    assert total == pytest.approx(sum(2 ** -monotone_bits(counts_in(x, m)) for x in strings(n, m)))
    assert shtarkov(m, n) / math.factorial(m) <= total <= shtarkov(m, n)


@pytest.mark.parametrize(("m", "n"), [(256, 10), (10**9, 10**9)])
def test_a_sum_that_is_too_long_is_refused(m, n):
    with pytest.raises(ValueError, match="upper bound"):
        theory.log2_monotone_shtarkov(m, n)


def test_the_grenander_code_costs_its_edges_and_a_real_nml_code_of_its_blocks():
    fit = theory.grenander([3, 5, 1, 2, 0])
    assert fit == ((2, 2, 1), (8, 3, 0))
    sent = math.log2(5) + math.log2(6) + mdlzip.Code("nml", 3).ideal_bits([0] * 8 + [1] * 3) + 11
    assert fit.bits + fit.code_regret == pytest.approx(sent, abs=1e-3)


def test_the_study_matches_the_exact_expected_regret():
    n, truth = 5, [6 / 11, 3 / 11, 2 / 11]
    floor = laplace = 0
    for x in strings(n, 3):
        counts, chance = counts_in(x, 3), math.prod(truth[symbol] for symbol in x)
        length = math.log2(math.factorial(n + 2) / 2 / math.prod(map(math.factorial, counts)))
        floor += chance * (-math.log2(chance) - monotone_bits(counts))
        laplace += chance * (length - monotone_bits(counts))
    result = mdlzip.simulate("monotone:symbols=3,shift=1", "laplace", n=n, replicates=500, threads=1)
    regrets = {row.kind: row.regret_bits for row in result.regret}
    assert regrets["floor"].mean == pytest.approx(floor, abs=4 * regrets["floor"].error)
    assert regrets["encoded"].mean == pytest.approx(laplace, abs=4 * regrets["encoded"].error)
    assert result.codes[0].minimax_kind == "exact"


def test_regret_grows_nearly_as_the_cube_root():
    result = mdlzip.simulate("monotone", "kt", n="100..30000", replicates=30, threads=1)
    assert 0.25 < result.exponents["true source"].mean < 0.37
    assert 0.25 < result.exponents["Grenander code"].mean < 0.37
