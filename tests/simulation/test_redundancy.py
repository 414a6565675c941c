import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import pytest

import mdlzip
from mdlzip import LimitError, ModelError, SpecError
from mdlzip.archive.meter import Meter
from mdlzip.lab.executors import ProcessPool
from mdlzip.lab.simulation import Mean, growth
from tests.simulation.oracles import agrees, coin_bits, over_ones


def test_redundancy_matches_exact_sums_over_the_ones():
    n, p, replicates = 40, 0.3, 400
    minimax = math.log2(sum(math.comb(n, k) * 2 ** -coin_bits(k, n, k / n) for k in range(n + 1)))
    lengths = {
        "kt": lambda k: math.log2(
            math.pi * math.gamma(n + 1) / math.gamma(k + 0.5) / math.gamma(n - k + 0.5)
        ),
        "laplace": lambda k: math.log2((n + 1) * math.comb(n, k)),
        "nml": lambda k: coin_bits(k, n, k / n) + minimax,
    }
    result = mdlzip.simulate(f"bernoulli:p={p}", list(lengths), n=n, replicates=replicates, threads=1)
    for row, length in zip(result.codes, lengths.values(), strict=True):
        exact = over_ones(n, p, lambda k, length=length: length(k) - coin_bits(k, n, p))
        assert agrees(row.redundancy_bits, exact, replicates)
        assert 0.5 < row.codeword_redundancy_bits.mean - row.redundancy_bits.mean < 2
        assert (row.minimax_regret_bits, row.minimax_kind) == (pytest.approx(minimax), "exact")
        assert (row.decoded, row.law_bits) == (40, math.log2(n) / 2)


def test_a_code_runs_over_the_sources_alphabet_unless_it_has_its_own():
    sizes = {
        "laplace": 2,
        "laplace:alphabet=HT": 2,
        "laplace:alphabet=bits": 2,
        "laplace:alphabet=bytes": 256,
    }
    result = mdlzip.simulate("bernoulli:p=1", list(sizes), n=20, replicates=2)
    expected = [math.log2(math.comb(20 + m - 1, 20)) for m in sizes.values()]
    assert [row.redundancy_bits.mean for row in result.codes] == pytest.approx(expected)


def test_redundancy_grows_by_half_a_bit_for_each_parameter():
    result = mdlzip.simulate(
        "markov:symbols=3,stay=0.6", "kt:order=1", n=[300, 10_000], replicates=60, threads=1
    )
    assert result.dimension == 6
    assert result.slopes["kt:order=1"].mean == pytest.approx(3, abs=0.3)
    assert {row.minimax_kind for row in result.codes} == {"bound"}


def test_fits_use_the_larger_sizes_and_carry_their_errors():
    curve = {1: Mean(99, 9), 4: Mean(2, 0.3), 16: Mean(4, 0.4)}
    assert growth.slopes({"a": curve}) == {"a": Mean(1, 0.25)}
    assert growth.exponents({"a": curve, "negative": {1: Mean(-1), 2: Mean(1)}}) == {
        "a": Mean(0.5, pytest.approx(math.hypot(0.15, 0.1) / math.log(4)))
    }


def test_results_depend_on_the_seed_and_on_nothing_else():
    jobs = [("tree", {"models": "kt"}), ("regression", {}), ("bernoulli", {"study": "complexity"})]
    with ProcessPool(2) as processes, ThreadPoolExecutor(3) as threads:
        for source, asked in jobs:
            asked |= {"n": [20, 500], "replicates": 60}
            alone = mdlzip.simulate(source, **asked, threads=1)
            assert mdlzip.simulate(source, **asked, executor=processes) == alone
            assert mdlzip.simulate(source, **asked, executor=threads) == alone
            other = mdlzip.simulate(source, **asked, threads=1, seed=1)
            assert (other.codes, other.risk, other.complexity) != (alone.codes, alone.risk, alone.complexity)


def test_a_row_does_not_depend_on_the_other_codes_and_sizes():
    meter = Meter()
    many = mdlzip.simulate("die", ["laplace", "kt"], n="7..50,1e3", replicates=3, meter=meter)
    assert [row.n for row in many.codes[::2]] == [7, 10, 30, 50, 1000]
    assert mdlzip.simulate("die", "kt", n=1000, replicates=3).codes == many.codes[-1:]
    assert meter.done() == meter.total == 3 * 1097


def test_a_model_that_does_not_decode_gives_no_figures(coin):
    mdlzip.load_plugin(coin("0.9 if channel._coder.decoding else 0.3"))
    with pytest.raises(ModelError, match="coin does not decode"):
        mdlzip.simulate("bernoulli", "coin", n=100)


@pytest.mark.parametrize(
    ("source", "asked", "error", "cause"),
    [
        ("die", {"models": "ctw-binary"}, SpecError, "2 symbols, but die has 6"),
        ("die", {"study": "risk"}, SpecError, "choose from: redundancy"),
        ("regression", {"models": "kt"}, SpecError, "real numbers"),
        ("bernoulli", {"study": "risk", "eta": 1}, SpecError, "study of complexity"),
        ("bernoulli:p=0", {"study": "complexity"}, SpecError, "above 0"),
        ("bernoulli", {"points": [0.5, 1]}, SpecError, "below 1"),
        ("bernoulli", {"points": []}, SpecError, "one or more"),
        ("bernoulli", {"eta": math.nan}, SpecError, "eta must be finite"),
        ("bernoulli", {"luckiness": [1]}, SpecError, "two numbers"),
        ("bernoulli", {"n": "100..10"}, SpecError, "cannot read"),
        ("bernoulli", {"n": "1e999"}, SpecError, "cannot read"),
        ("bernoulli", {"n": "10..1e12"}, SpecError, "from 1 to 10000000"),
        ("bernoulli", {"n": 1.5}, SpecError, "an integer"),
        ("bernoulli", {"n": itertools.count(1)}, SpecError, "1 to 100 sizes"),
        ("bernoulli", {"replicates": 1}, SpecError, "at least 2"),
        ("bernoulli", {"seed": -1}, SpecError, "at least 0"),
        ("bernoulli", {"replicates": 10**12}, LimitError, "samples"),
        ("bernoulli", {"n": 10**7, "replicates": 1000}, LimitError, "values in all"),
        ("regression", {"n": 10**6, "memlimit": 10**8}, LimitError, "memory"),
    ],
)
def test_what_cannot_be_done_is_refused_by_its_cause(source, asked, error, cause):
    with pytest.raises(error, match=cause):
        mdlzip.simulate(source, **asked)
