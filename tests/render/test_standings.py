import math

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdlzip import SpecError, standings
from tests.render.made_up import baseline, cell, failed


def ranks(results, by=None):
    return [(each.spec, each.rank) for each in standings(results, by)]


def test_the_total_ranks_even_where_the_mean_and_the_regret_disagree():
    results = [
        cell("small", "a", 10, 10, regret_bits=0),
        cell("small", "b", 10, 70),
        cell("large", "a", 1000, 3000, regret_bits=0),
        cell("large", "b", 1000, 2000),
    ]
    table = pandas.DataFrame(standings(results)).set_index("spec")
    assert table["rank"].to_dict() == {"b": 1, "a": 2}
    assert table["total_bits_per_byte"].to_dict() == {"b": 2070 / 1010, "a": 3010 / 1010}
    assert table["mean_bits_per_byte"].to_dict() == {"b": 4.5, "a": 2.0}
    assert table["wins"].to_dict() == {"b": 1, "a": 1}
    assert table["encode_bytes_per_second"].to_dict() == {"b": 505, "a": 505}


def test_a_code_does_not_win_by_failing():
    results = [
        cell("x", "bad", 9, 1),
        cell("x", "good", 9, 20),
        failed("y", "bad", 9),
        cell("y", "good", 9, 20),
    ]
    good, bad = standings(results)
    assert (good.spec, good.rank, good.is_on_front) == ("good", 1, True)
    assert (bad.rank, bad.total_bits, bad.failures, bad.is_on_front) == (None, None, 1, False)


def test_a_file_that_no_code_could_read_costs_no_code_its_rank():
    results = [cell("x", "a", 9, 30), cell("x", "b", 9, 20), failed("y", "a", 5), failed("y", "b", 5)]
    assert ranks(results) == [("b", 1), ("a", 2)]
    assert standings(results)[0].bytes == 9
    assert ranks(results[2:]) == [("a", None), ("b", None)]


def test_empty_files_and_infinite_lengths_keep_the_means_sound():
    results = [cell("e", "a", 0, 0), cell("e", "b", 0, 0), cell("x", "a", 4, math.inf), cell("x", "b", 4, 8)]
    finite, infinite = standings(results)
    assert (finite.spec, finite.mean_bits_per_byte, finite.wins) == ("b", 2, 1)
    assert (infinite.rank, infinite.mean_bits_per_byte, infinite.is_on_front) == (2, math.inf, False)
    assert standings(results[:2])[0].mean_bits_per_byte is None


def test_a_baseline_meets_the_codes_with_their_containers():
    results = [cell("x", "code", 100, 400), baseline("x", "gzip", 100, 450)]
    assert ranks(results) == [("gzip", 1), ("code", 2)]
    assert ranks(results, "model_bits") == [("code", 1)]
    with pytest.raises(SpecError, match="regret_bits"):
        standings(results, "regret_bits")


def test_equal_lengths_share_a_rank():
    results = [cell("x", "a", 9, 20), cell("x", "b", 9, 20 + 1e-9), cell("x", "c", 9, 20.01)]
    assert ranks(results) == [("a", 1), ("b", 1), ("c", 3)]


def test_ideals_of_different_kinds_are_not_added():
    (mixed,) = standings([cell("x", "a", 9, 20), cell("y", "a", 9, 20, ideal_kind="bound")])
    assert (mixed.ideal_kind, mixed.ideal_regret_bits) == ("none", None)


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), min_size=1, max_size=8))
def test_the_front_is_the_codes_that_none_dominates(points):
    results = [cell("x", str(number), 9, *point) for number, point in enumerate(points)]
    beaten = {p for p in points for q in points if q != p and q[0] <= p[0] and q[1] <= p[1]}
    on_front = {int(each.spec) for each in standings(results) if each.is_on_front}
    assert on_front == {number for number, point in enumerate(points) if point not in beaten}
