import collections
import math
from pathlib import Path

import numpy as np
import pytest

from corpora import sources as corpus
from mdlzip import SpecError
from mdlzip.lab.sources import SOURCES, create
from tests.simulation.oracles import shtarkov, strings

CORPORA = Path(corpus.__file__).parent


def chance(source, string):
    return 2 ** -source.bits(np.array(string, np.uint8))


@pytest.mark.parametrize(
    ("spec", "string", "expected"),
    [
        ("bernoulli:p=0.3", [1, 0, 0], 0.3 * 0.7 * 0.7),
        ("die:weights=1+0+3", [2, 0, 2], 0.75 * 0.25 * 0.75),
        ("markov:symbols=3,stay=0.8", [0, 2, 2], 0.8 * 0.1 * 0.8),
        ("markov:order=2,stay=0.8", [1, 0, 1], 0.2 * 0.8 * 0.8),
        ("markov:order=2,p=0.1+0.2+0.3+0.4", [1, 0, 1, 1, 1], 0.1 * 0.8 * 0.3 * 0.2 * 0.4),
        ("tree:leaves=1+10+00,p=0.1+0.3+0.5", [1, 1, 0, 0, 1], 0.5 * 0.1 * 0.9 * 0.7 * 0.5),
        ("piecewise:p=0.1+0.6,cuts=0.25", [1, 1, 0, 1], 0.1 * 0.6 * 0.4 * 0.6),
        ("piecewise:symbols=3,p=0.1+0.2+0.5+0.4", [2, 0], 0.2 * 0.1),
        ("monotone:symbols=3,shift=1", [0, 2], 6 / 11 * 2 / 11),
        ("poisson:mean=1.5", [3], math.exp(-1.5) * 1.5**3 / 6),
        ("geometric:mean=3", [0, 2], 0.25 * 0.25 * 0.75**2),
    ],
)
def test_strings_are_drawn_with_their_stated_probabilities(spec, string, expected):
    source, draws = create(spec), 3000
    assert chance(source, string) == pytest.approx(expected)
    assert chance(create(str(source)), string) == chance(source, string)
    uniforms = np.random.default_rng(0).random((draws, 3))
    seen = collections.Counter(tuple(source.draw(row)) for row in uniforms)
    for drawn, count in seen.most_common(8):
        mean = draws * chance(source, drawn)
        assert abs(count - mean) < 4.5 * math.sqrt(mean)


@pytest.mark.parametrize(
    ("spec", "certain"), [("bernoulli:p=0", 0), ("die:weights=0+1+0", 1), ("markov:p=1+1", 1)]
)
def test_an_impossible_symbol_is_never_drawn(spec, certain):
    assert set(create(spec).draw(np.array([0, 0.5, np.nextafter(1, 0)]))) == {certain}


@pytest.mark.parametrize("name", ["poisson", "geometric"])
def test_counts_of_any_allowed_mean_fit_in_a_byte(name):
    for mean in SOURCES[name].options()["mean"].between:
        [row] = create(f"{name}:mean={mean}").table
        assert len(row) <= 256
        assert row @ np.arange(len(row)) == pytest.approx(mean, rel=1e-5)


def best_chance(groups):
    return math.prod(
        (group.count(bit) / len(group)) ** group.count(bit) for group in groups for bit in set(group)
    )


@pytest.mark.parametrize("n", [1, 2, 5, 9])
def test_bounds_are_above_the_enumerated_minimax_regret(n):
    def leaves(x):
        past = "00" + "".join(map(str, x))
        return [[x[t] for t in range(n) if past[: t + 2].endswith(leaf)] for leaf in ("1", "10", "00")]

    tree = sum(best_chance(leaves(x)) for x in strings(n))
    pieces = sum(max(best_chance([x[:cut], x[cut:]]) for cut in range(n)) for x in strings(n))
    for spec, total in ("tree", tree), ("piecewise:p=0.1+0.2", pieces):
        assert math.log2(total) - 1e-9 <= create(spec).minimax(n).bits <= math.log2(total) + 4
    assert create("die:weights=1+2+3").minimax(n) == (pytest.approx(math.log2(shtarkov(3, n))), "exact")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("coin", "choose from: bernoulli"),
        ("bernoulli:p=nan", "from 0.0 to 1.0"),
        ("die:weights=1+x", "joined by +"),
        ("die:weights=0+0", "not all 0"),
        ("markov:p=0.5", "needs 2 numbers"),
        ("markov:p=0.5+0.5,stay=0.1", "not both"),
        ("markov:symbols=256,order=12", "too many contexts"),
        ("tree:leaves=1+10", "the past 00"),
        ("tree:leaves=1+0+01", "the past 01"),
        ("tree:leaves=1+2", "digits below 2"),
        ("piecewise:symbols=3,p=0.6+0.6", "more than 1"),
        ("piecewise:cuts=0.5+0.2", "2 rising numbers"),
        ("regression:features=2", "more than the features"),
    ],
)
def test_a_bad_source_is_refused_by_its_cause(spec, cause):
    with pytest.raises(SpecError, match=cause):
        create(spec)


def test_the_corpus_is_what_its_generators_make():
    for name, content in corpus.files().items():
        assert (CORPORA / name).read_bytes() == content


@pytest.mark.parametrize(
    ("name", "letters", "source", "entropy"),
    [
        ("loaded-die.txt", b"123456", corpus.DIE, 2.161),
        ("weather.txt", b"scr", create("markov:symbols=3"), 0.569),
        ("tree.txt", b"01", corpus.TREE, 0.731),
        ("seasons.txt", b"abcd", corpus.SEASONS, 1.735),
    ],
)
def test_each_sample_is_typical_of_its_source(name, letters, source, entropy):
    symbols = np.array([letters.index(byte) for byte in (CORPORA / name).read_bytes()], np.uint8)
    assert source.bits(symbols) / len(symbols) == pytest.approx(entropy, abs=0.04)
