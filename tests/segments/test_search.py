import math
from itertools import combinations, pairwise

import numpy as np
import pytest

from mdlzip.plugins.segments import choosing
from tests.segments.support import (
    coded,
    cuts_of,
    kt_bits,
    normal_bits,
    pieces,
    planted,
    rounded,
    search,
    shortest,
    squares,
    symbol_bits,
)

COSTS = {"mean": squares, "normal": normal_bits, "symbols": symbol_bits}


def all_cuts(size, min_size):
    for count in range(size):
        for cuts in combinations(range(1, size), count):
            if min(stop - start for start, stop in pairwise([0, *cuts, size])) >= min_size:
                yield cuts


def short_sequence(seed, cost):
    chance = np.random.default_rng(seed)
    return chance.integers(0, 3, 10) if cost == "symbols" else chance.integers(-40, 40, 10)


@pytest.mark.parametrize("min_size", [1, 2, 3])
@pytest.mark.parametrize("cost", COSTS)
def test_each_count_and_each_penalty_agrees_with_brute_force(cost, min_size):
    values, options = short_sequence(min_size, cost), f"cost={cost},min_size={min_size}"
    totals = {cuts: sum(map(COSTS[cost], pieces(values, cuts))) for cuts in all_cuts(10, min_size)}
    best = [min(totals[cuts] for cuts in totals if len(cuts) == n) for n in range(10 // min_size)]
    for count, least in enumerate(best, 1):
        cuts = coded(f"segments:{options},count={count}", values)[1]
        assert (len(cuts), totals[tuple(cuts)]) == (count - 1, pytest.approx(least))
    found = search(values, options)
    assert not found.inexact
    for candidate in (each for each in found.candidates if "count=" in each.spec):
        least = best[candidate.details["segments"] - 1]
        assert (candidate.rss if cost == "mean" else candidate.fit_bits) == pytest.approx(least)
    for penalty in (30, 300, 900) if cost == "mean" else (0.5, 2, 5):
        price = penalty if cost == "mean" else penalty / 2 / math.log(2)
        cuts = tuple(coded(f"segments:{options},penalty={penalty}", values)[1])
        assert totals[cuts] + price * len(cuts) == pytest.approx(
            min(b + price * n for n, b in enumerate(best))
        )


@pytest.mark.parametrize("seed", range(4))
def test_no_cuts_in_bytes_give_a_shorter_stream_than_those_found(seed):
    chance = np.random.default_rng(seed)
    data = bytes((chance.random(90) < np.repeat([0.03, 0.97, 0.1], 30)).astype("u1"))

    def bits(cuts):
        octave = len(cuts).bit_length()
        count_bits = 6 + math.log2(octave * (octave + 1)) + octave - 1 if cuts else math.log2(64 / 63)
        place_bits = math.log2(math.comb(89, len(cuts)))
        return count_bits + place_bits + sum(kt_bits(piece, 2) for piece in pieces(data, cuts))

    length, cuts = coded("segments", data)
    assert bits(cuts) <= min(bits(rival) for n in range(3) for rival in combinations(range(1, 90), n)) + 1e-9
    assert length - bits(cuts) == pytest.approx(coded("segments:count=1", data)[0] - bits(()))


@pytest.mark.parametrize(
    ("cost", "means", "deviations"), [("mean", [0, 150, 40], [100]), ("normal", [0, 0, 150], [100, 300])]
)
def test_merging_comes_close_to_the_exact_search(cost, means, deviations, monkeypatch):
    values = planted(1, [150, 190, 500, 800], 1000, means, deviations)
    exactly = search(values, f"cost={cost}").candidates
    monkeypatch.setattr(choosing, "EXACT_UP_TO", 0)
    monkeypatch.setattr(choosing, "reused", lambda search, *_: search())
    merged = {each.spec: each for each in search(values, f"cost={cost}").candidates}
    for best in (each for each in exactly[1:30] if "count=" in each.spec):
        assert -1e-6 < merged[best.spec].fit_bits - best.fit_bits < 1.5 * best.details["segments"]
    assert cuts_of(merged[exactly[5].spec]) == cuts_of(exactly[5])


@pytest.mark.parametrize("size", [1200, 12000])
@pytest.mark.parametrize(
    ("cost", "means", "deviations"),
    [("mean", [0, 300], [100]), ("normal", [0], [100, 900]), ("normal", [2**52, -(2**52)], [3, 3000])],
)
def test_planted_cuts_are_recovered(size, cost, means, deviations):
    cuts = [size // 10, size // 3, size // 3 + 100, size - 150]
    values = planted(2, cuts, size, means, deviations)
    details = shortest(values, precision=2).more_details()
    assert details["cost"] == cost
    assert details["cuts"] == pytest.approx(cuts, abs=6)
    found = pieces(values, details["cuts"])
    assert details["means"] == pytest.approx([piece.mean() / 100 for piece in found])
    assert details["deviations"] == pytest.approx([(piece - piece[0]).std() / 100 for piece in found])


def test_a_thousand_cuts_are_found_and_many_more_are_listed():
    cuts = np.arange(1, 1001) * 100 + np.random.default_rng(3).integers(-30, 30, 1000)
    found = search(planted(3, cuts, 100_100, [0, 500], [100]), "cost=mean")
    assert cuts_of(min(found.candidates, key=lambda each: each.mdl_bits)) == pytest.approx(cuts, abs=3)
    assert found.candidates[-1].details["segments"] > 3000
    assert "merging" in found.inexact


@pytest.mark.parametrize("size", [600, 9000])
def test_cuts_in_bytes_are_recovered(size):
    chance, laws = np.random.default_rng(4), [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]]
    data = b"".join(chance.choice(list(b"AGz"), size // 3, p=law).astype("u1").tobytes() for law in laws)
    assert cuts_of(shortest(data)) == pytest.approx([size // 3, 2 * size // 3], abs=8)


def test_steps_without_noise_and_a_dead_stretch_and_a_spike_are_placed_exactly():
    assert cuts_of(shortest(np.repeat([5, 9000, -3, 6], [3000, 7, 500, 900]))) == [3000, 3007, 3507]
    assert cuts_of(shortest(planted(5, [2000, 2300], 5000, [0], [1000, 0]))) == [2000, 2300]
    assert cuts_of(shortest(planted(5, [2000, 2001], 5000, [0, 10**9], [1000]))) == [2000, 2001]


NOISES = {
    "normal": lambda chance, size: rounded(chance.normal(0, 1e6, size)),
    "uniform": lambda chance, size: chance.integers(0, 1000, size),
    "few levels": lambda chance, size: rounded(chance.normal(0.2, 0.4, size)),
    "rare ones": lambda chance, size: rounded(chance.random(size) < 0.05),
    "multiples": lambda chance, size: 7 + 1000 * rounded(chance.normal(0, 60, size)),
    "constant": lambda chance, size: np.full(size, 42),
    "bytes": lambda chance, size: chance.bytes(size),
    "letters": lambda chance, size: bytes(chance.choice(list(b"aab"), size).tolist()),
}


@pytest.mark.parametrize("size", [1, 2, 30, 400, 20_000])
@pytest.mark.parametrize("noise", NOISES)
def test_noise_has_no_cuts(noise, size):
    assert cuts_of(shortest(NOISES[noise](np.random.default_rng(size), size))) == []


def test_the_first_candidate_has_no_parameters_and_wins_on_random_bytes():
    data = np.random.default_rng(6).bytes(5000)
    first = search(data).candidates[0]
    assert (first.dimension, first.fit_bits, first.details["order"], first.details["cuts"]) == (
        0,
        40000,
        0,
        [],
    )
    assert shortest(data).spec == first.spec


@pytest.mark.filterwarnings("ignore:New behaviour")
@pytest.mark.parametrize(
    ("model", "cost", "penalty"), [("l2", "mean", 3), ("normal", "normal,floor=1e-6", 9)]
)
def test_a_penalty_gives_the_cuts_of_ruptures(model, cost, penalty):
    ruptures = pytest.importorskip("ruptures")
    values = planted(7, range(30, 300, 30), 300, [0, 2e6, -1e6], [1e6, 2e6])
    expected = ruptures.Pelt(model, jump=1).fit(values / 1e6).predict(penalty)[:-1]
    candidate = search(values, f"cost={cost},penalty={penalty},min_size=2", precision=6).candidates[1]
    assert len(expected) >= 9
    assert cuts_of(candidate) == coded(candidate.spec, values)[1] == expected


def test_a_penalty_falls_back_on_merging_where_cuts_are_rare_and_says_so():
    values = planted(8, [3000], 40_000, [0, 900], [100])
    assert not search(values[:7000], "cost=mean,penalty=3e5").inexact
    found = search(values, "cost=mean,penalty=3e5")
    assert "too far apart" in found.inexact
    assert cuts_of(found.candidates[1]) == [3000]


SHAPES = {
    "student": lambda chance, size: chance.standard_t(3, size),
    "exponential": lambda chance, size: chance.exponential(size=size),
    "lognormal": lambda chance, size: chance.lognormal(size=size),
    "cauchy": lambda chance, size: chance.standard_cauchy(size),
}


@pytest.mark.parametrize("size", [800, 5000])
@pytest.mark.parametrize("shape", SHAPES)
def test_noise_that_is_not_normal_has_only_its_true_cuts(shape, size):
    values, cuts = rounded(1000 * SHAPES[shape](np.random.default_rng(1), size)), [size // 3, 2 * size // 3]
    assert cuts_of(shortest(values)) == []
    values[slice(*cuts)] += 1500
    assert cuts_of(shortest(values)) == pytest.approx(cuts, abs=25)


def test_letters_are_described_by_the_commonest_and_not_by_a_mean():
    details = shortest(b"aab" * 100 + b"cccd" * 100).more_details()
    assert "means" not in details
    assert (details["commonest"], details["shares"]) == (["a", "c"], pytest.approx([2 / 3, 3 / 4]))
