import itertools
import math

import numpy as np
import pytest

import mdlzip
from mdlzip import registry
from mdlzip.kit import Family, preamble_bits
from mdlzip.plugins.histogram import search as bin_search
from mdlzip.plugins.nml.counts import MAX_SYMBOLS
from mdlzip.theory import log2_shtarkov
from tests.histogram.oracles import likelihood_bits, published_bits
from tests.histogram.support import integers, peak_memory, real_bits, refusals_of_damage, search, shortest
from tests.numeric.test_base import coded
from tests.numeric.test_base_layout import npy


def overhead(values):
    """The range, and one bit for a spacing of 1."""
    return preamble_bits(integers(values)) + 1


def planted(rng, edges, shares, count):
    bins = rng.choice(len(shares), count, p=shares)
    return rng.integers(np.take(edges, bins), np.take(edges, bins + 1))


@pytest.mark.parametrize("seed", range(12))
def test_the_search_agrees_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    values = rng.choice(11, rng.integers(2, 60), p=rng.dirichlet([0.3] * 11)).tolist()
    values.append(values[0] + 1)  # So that they lie on no coarser grid.
    low, stop = min(values), max(values) + 1
    least = {
        inner + 1: min(
            published_bits(values, [low, *cuts, stop])
            for cuts in itertools.combinations(range(low + 1, stop), inner)
        )
        + overhead(values)
        for inner in range(stop - low)
    }
    found = search("histogram", values)
    assert not found.inexact
    for candidate in found.candidates:
        assert candidate.mdl_bits == pytest.approx(least[candidate.dimension + 1], abs=1e-8)
    for bins, bits in least.items():
        assert real_bits(f"histogram:bins={bins}", values) == pytest.approx(bits, abs=1e-6)
    assert shortest(found).mdl_bits == pytest.approx(min(least.values()), abs=1e-8)
    assert real_bits("histogram", values) == pytest.approx(min(least.values()), abs=1e-6)


def test_a_bin_for_every_cell_is_found_when_its_free_edges_make_it_shortest():
    values = np.repeat([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12], [90, 1, 50, 2, 200, 1, 70, 3, 40, 1, 30])
    assert shortest(search("histogram", values)).details["edges"] == list(range(14))


@pytest.mark.parametrize("scale", [30, 1e6, 1e15])
def test_the_stream_has_the_published_length(scale):
    values = integers(np.random.default_rng(1).normal(size=300) * scale)
    found = search("histogram", values)
    for candidate in found.candidates[::9]:
        edges = candidate.details["edges"]
        expected = published_bits(values.tolist(), edges) + overhead(values)
        assert real_bits(candidate.spec, values) == pytest.approx(expected, abs=1e-4)
        assert candidate.mdl_bits == pytest.approx(expected, abs=1e-4)
        assert candidate.fit_bits == pytest.approx(likelihood_bits(values.tolist(), edges))
        rivals = math.comb(edges[-1] - edges[0] - 1, candidate.dimension)
        assert candidate.rivals_bits == pytest.approx(math.log2(rivals), abs=1e-4)


@pytest.mark.parametrize(("count", "slack"), [(1500, 40_000), (200_000, 500)])
def test_planted_bins_are_recovered(count, slack):
    edges = [0, 1_000_000, 1_200_000, 3_000_000, 3_500_000]
    values = planted(np.random.default_rng(2), edges, [0.1, 0.4, 0.1, 0.4], count)
    found = search("histogram", values)
    assert shortest(found).details["edges"] == pytest.approx(edges, abs=slack)
    assert len(found.candidates) > 50
    assert ("greedy" in found.inexact) == (count > 1500)
    assert real_bits("histogram", values) == pytest.approx(shortest(found).mdl_bits, abs=1e-3)


@pytest.mark.parametrize("cells", [2, 256, 10**6, 2**53])
def test_uniform_noise_has_one_bin(cells):
    for count in (30, 1000):
        found = search("histogram", np.random.default_rng(count).integers(0, cells, count))
        assert shortest(found) is found.candidates[0]
        assert (found.candidates[0].dimension, found.candidates[0].details["order"]) == (0, 0)


def test_the_greedy_search_comes_close_to_the_exact_one(monkeypatch):
    rng = np.random.default_rng(3)
    values = 1e6 * np.concatenate(
        [rng.exponential(size=1500), rng.normal(3, 0.01, 100), rng.standard_cauchy(200)]
    )
    exact = search("histogram", values)
    monkeypatch.setattr(bin_search, "reused", lambda search, *_: search())
    monkeypatch.setattr(bin_search, "_WORK", 1 << 28)
    greedy = search("histogram", values)
    assert not exact.inexact
    assert greedy.inexact
    assert -1e-6 < shortest(greedy).mdl_bits - shortest(exact).mdl_bits < 5


def test_values_in_steps_get_the_bins_of_their_step_counts():
    counts = planted(np.random.default_rng(4), [0, 20, 50], [0.8, 0.2], 2000)
    best = shortest(search("histogram", 25 * counts - 3, precision=2))
    assert best.details["edges"] == [-0.03, 4.97, 12.47]
    assert real_bits(best.spec, 25 * counts - 3) == pytest.approx(best.mdl_bits, abs=1e-6)


def test_values_that_repeat_far_apart_get_thousands_of_bins():
    spikes = 1000 * np.arange(1500) + np.arange(1500) % 2
    values = np.random.default_rng(4).choice(spikes, 40_000)
    found = search("histogram", values)
    best = shortest(found)
    assert best.details["edges"] == [edge for value in spikes for edge in (value, value + 1)]
    assert "greedy" in found.inexact
    for spec in ("histogram", best.spec):
        assert real_bits(spec, values) == pytest.approx(best.mdl_bits, abs=1e-3)


@pytest.mark.parametrize("bins", [257, 1001, MAX_SYMBOLS])
def test_nml_is_exact_for_more_bins_than_a_byte_has_values(bins):
    """With a bin for every cell, it is plain NML. Counts this uneven have masses beyond any float."""
    values = np.concatenate([np.zeros(3000, int), np.arange(0, bins, 7), [bins - 1]])
    best = sum(count * math.log2(len(values) / count) for count in np.bincount(values) if count)
    expected = overhead(values) + math.log2(bins) + best + log2_shtarkov(bins, len(values))
    assert real_bits(f"histogram:bins={bins}", values) == pytest.approx(expected, abs=1e-4)


def test_more_bins_than_are_listed_can_be_asked_for():
    values = np.random.default_rng(5).integers(0, 10**6, 700)
    for bins in (200, 1100, 5000):
        (finding,) = mdlzip.report(npy(values), f"histogram:bins={bins}").findings[0]
        assert len(finding.rows) == bins
        assert [row[2] for row in finding.rows] == [
            np.count_nonzero((values >= row[0]) & (values <= row[1])) for row in finding.rows
        ]


def test_edges_are_in_the_units_of_the_data_and_closed_on_the_left():
    numbers = np.round(np.random.default_rng(6).normal(-3, 0.2, 2000), 2)
    details = shortest(search("histogram", numbers * 100, precision=2)).details
    assert details["edges"][0] == numbers.min()
    assert details["edges"][-1] == pytest.approx(numbers.max() + 0.01)
    assert details["counts"] == np.histogram(numbers, details["edges"])[0].tolist()
    assert details["closed"] == "left"


@pytest.mark.parametrize(
    "values",
    [[5], [7] * 100, [-(2**53), 2**53] * 9, [0] * 200 + [10**15], [-(2**63), 0, 0, 0, 2**63 - 1] * 20],
    ids=["one", "constant", "widest", "outlier", "beyond floats"],
)
def test_awkward_values_cost_what_the_search_says(values):
    for candidate in search("histogram", values).candidates:
        assert real_bits(candidate.spec, values) == pytest.approx(candidate.mdl_bits, abs=1e-3)
        assert candidate.details["edges"][0] <= min(values) <= max(values) < candidate.details["edges"][-1]


@pytest.mark.parametrize("data", [b"abracadabra" * 50, npy(np.arange(300))], ids=["text", "npy"])
def test_bytes_are_numbers_even_under_a_header(data):
    best = shortest(registry.create(Family, "histogram").search_bytes(data))
    assert best.details["counts"] == np.histogram(list(data), best.details["edges"])[0].tolist()
    assert coded(registry.method(best.spec).model, data) == pytest.approx(best.mdl_bits, abs=1e-4)


def test_select_takes_no_bytes_at_all():
    assert mdlzip.select(b"", "histogram").choices["mdl"].bits == 0


def test_a_damaged_stream_is_refused_before_it_sizes_a_table():
    values = np.random.default_rng(7).exponential(1e6, 200)
    assert "the histogram has too many bins" in refusals_of_damage("histogram", values)


@pytest.mark.parametrize("count", [40, 100_000])
def test_the_stated_memory_is_enough(count):
    values = np.random.default_rng(8).integers(0, 1 << 24, count)
    block = values.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].tobytes()
    model, family = registry.method("histogram:dtype=u3").model, registry.create(Family, "histogram")
    assert peak_memory(lambda: model.fit(block)) < model.memory(len(block))
    assert peak_memory(lambda: family.search_numbers(values, 2)) < family.memory(count)
