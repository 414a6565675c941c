"""`mdlzip.select`, with built-in families and with a plugin's."""

import itertools
import math
import random

import numpy as np
import pytest

import mdlzip
from mdlzip.lab.selection import sample
from tests.selection import sources
from tests.selection.conftest import ROOT

WEATHER = ROOT / "corpora/weather.txt"
GAUGE = ROOT / "corpora/gauge.csv"


@pytest.mark.parametrize("family", ["markov", "tree", "segments"])
def test_every_choice_has_the_bits_of_a_report_and_none_beats_mdl(family):
    data = (ROOT / "corpora/tree.txt").read_bytes()[:3000]
    selection = mdlzip.select(data, family)
    assert {"mdl", "aic", "bic", "birge_massart"} <= selection.choices.keys()
    assert len(selection.choices) + len(selection.undecided) == 7
    for choice in selection.choices.values():
        report = mdlzip.report(data, choice.spec, against="iid")
        assert choice.bits == pytest.approx(report.model_bits, abs=1e-6)
        assert 8 * choice.stream_bytes == pytest.approx(report.model_bits + report.coder_overhead_bits)
        assert choice.bits >= selection.choices["mdl"].bits


def test_the_structure_function_falls_and_its_least_sum_is_the_two_part_length():
    selection = mdlzip.select(WEATHER, "markov")
    points, best = selection.structure.points, selection.structure.sufficient
    assert all(
        a.model_bits < b.model_bits and a.noise_bits > b.noise_bits for a, b in itertools.pairwise(points)
    )
    assert min(points, key=lambda point: point.model_bits + point.noise_bits) == best
    assert best.model_bits + best.noise_bits == pytest.approx(selection.choices["mdl"].bits)
    assert best.noise_bits == pytest.approx(0.569 * 10_000, rel=0.02)  # The source's entropy.
    for point in points[::4]:
        report = mdlzip.report(WEATHER.read_bytes(), point.spec, against="iid")
        assert point.model_bits + point.noise_bits == pytest.approx(report.model_bits)


def test_the_grid_for_a_coin_has_pi_root_n_over_12_models():
    grid = mdlzip.select(sources.chain(0, "ht", 4800, 0), "markov").structure.grid
    assert (grid.parameters, grid.spacing, 2**grid.models_log2) == pytest.approx((1, 0.05, 20 * math.pi))


def test_noise_holds_no_information_beyond_saying_so():
    structure = mdlzip.select(random.Random(0).randbytes(5000), "markov").structure
    assert (structure.sufficient.model_bits, structure.sufficient.noise_bits) == (2, 40_000)
    assert structure.grid is None


def test_orders_on_bytes_are_too_few_for_the_slope_heuristics():
    selection = mdlzip.select((ROOT / "LICENSE").read_bytes(), "markov")
    assert selection.undecided["slope_jump"].startswith("no clear jump")
    assert "slope_jump" not in selection.choices


@pytest.mark.parametrize("family", ["markov", "tree", "segments"])
@pytest.mark.parametrize("data", [b"", b"x", b"x" * 1000], ids=len)
def test_next_to_nothing_gets_no_parameters(family, data):
    choice = mdlzip.select(data, family).choices["mdl"]
    assert choice.dimension == 0
    assert choice.bits == pytest.approx(mdlzip.report(data, choice.spec, against="iid").model_bits)


def test_bytes_a_path_and_a_list_give_one_answer():
    data = WEATHER.read_bytes()
    inputs = data, bytearray(data), WEATHER, str(WEATHER), list(data), np.array(list(data))
    first, *others = (mdlzip.select(each, "markov:max_order=2") for each in inputs)
    assert all(other == first for other in others)
    with pytest.raises(mdlzip.SpecError, match="0 to 255"):
        mdlzip.select([1, 2, 300], "markov")


@pytest.mark.parametrize("family", ["segments", "histogram", "lags:max_lag=4"])
def test_numbers_give_one_answer_however_they_are_saved_and_the_spec_compresses_the_file(family, tmp_path):
    rng = np.random.default_rng(0)
    values = np.round(np.concatenate([rng.normal(0, 30, 300), rng.normal(400, 30, 200)])).astype("<i2")
    np.save(tmp_path / "v.npy", values)
    column = "".join(f"{value}\n" for value in values)
    table = "\ufeffA title\r\nday;level\r\n" + "".join(f"{d};{value}\r\n" for d, value in enumerate(values))
    expected = mdlzip.select(values, family).choices
    files = [((tmp_path / "v.npy").read_bytes(), None), (column.encode(), None), (table.encode(), "level")]
    for data, name in files:
        selection = mdlzip.select(data, family, column=name)
        assert selection.reading == "numbers"
        for criterion, choice in selection.choices.items():
            assert (choice.bits, choice.details) == (expected[criterion].bits, expected[criterion].details)
        archive = mdlzip.compress(data, selection.spec)
        assert len(archive) < len(data)
        assert mdlzip.decompress(archive) == data
    raw = mdlzip.report(values.tobytes(), expected["mdl"].spec + ",dtype=i2", against="iid")
    assert raw.model_bits == pytest.approx(expected["mdl"].bits)


def test_segments_says_whether_it_read_bytes_or_numbers():
    column = b"1.5\n2.5\n" * 20
    assert "--bytes" in mdlzip.select(column, "segments").notes[0]
    assert mdlzip.select(column, "segments", as_bytes=True).size == len(column)
    assert "read as bytes" in mdlzip.select(ROOT / "corpora/loaded-die.txt", "segments").notes[0]
    with pytest.raises(mdlzip.MdlzipError, match=r"--column.*--bytes"):
        mdlzip.select(GAUGE, "segments")


@pytest.mark.parametrize(
    "row", [b"1 2 3 4\n", b"1.5,2.5,-3.5", b"[1.5, 2.5, 3, 4]", b"1e-3;" * 9000], ids=len
)
def test_numbers_on_one_line_are_not_taken_for_bytes(row):
    with pytest.raises(mdlzip.MdlzipError, match=r"all on line 1.*--bytes"):
        mdlzip.select(row, "histogram")


def test_cp_applies_to_a_regression_and_keeps_the_planted_lags():
    choices = mdlzip.select(GAUGE, "lags:max_lag=20", column="flow").choices
    assert choices["mdl"].lags == choices["birge_massart"].lags == [1, 7]
    assert {1, 7} <= set(choices["cp"].lags)


def test_the_slope_heuristics_does_not_take_the_one_full_regression_for_a_small_model():
    selection = mdlzip.select(GAUGE, "lags:max_lag=24", column="flow")
    shapes = [candidate.shape for candidate in selection.candidates]
    assert shapes == sorted(shapes)
    assert all(choice.dimension < 20 for choice in selection.choices.values())


@pytest.mark.parametrize(
    ("family", "options", "message"),
    [
        ("marcov", {}, "choose from"),
        ("markov:max_order=99", {}, "0 to 32"),
        ("markov", {"column": 1}, "takes bytes"),
        ("segments", {"as_bytes": True, "precision": 0}, "cannot go with"),
    ],
)
def test_a_bad_request_is_refused_before_the_file_is_opened(family, options, message):
    with pytest.raises(mdlzip.SpecError, match=message):
        mdlzip.select("no such file", family, **options)


def test_a_family_of_numbers_alone_refuses_bytes(plugin):
    plugin("search_bytes(self, data)", "search_numbers(self, data, precision)")
    with pytest.raises(mdlzip.SpecError, match="takes numbers, and not bytes"):
        mdlzip.select("no such file", "coins", as_bytes=True)
    with pytest.raises(mdlzip.MdlzipError, match="family coins takes numbers from"):
        mdlzip.select(b"no numbers", "coins")


def test_limits_are_kept(monkeypatch):
    with pytest.raises(mdlzip.LimitError, match="family markov needs"):
        mdlzip.select(bytes(100_000), "markov", memlimit=1 << 20)
    with pytest.raises(mdlzip.LimitError, match="memory limit"):
        mdlzip.select(WEATHER, "markov", memlimit=5000)
    monkeypatch.setattr(sample, "MAX_BYTES", 9999)
    with pytest.raises(mdlzip.LimitError, match="at most"):
        mdlzip.select(WEATHER, "markov")


def test_a_plugins_family_finds_a_bias_only_where_there_is_one(plugin):
    plugin()
    assert mdlzip.select(b"\x01\x10" * 50, "coins").choices["mdl"].bias == "some"
    assert mdlzip.select(random.Random(0).randbytes(100), "coins").choices["mdl"].bits == pytest.approx(801)


def test_mdl_goes_by_real_lengths_when_a_search_reckons_wrongly(plugin):
    plugin("fit + 9", "fit - 500")
    selection = mdlzip.select(random.Random(0).randbytes(100), "coins")
    assert selection.spec == "coin"
    assert selection.structure.sufficient in selection.structure.points


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("return Search(", "return list(", "must return a Search"),
        ("[fair, ", "[", "dimension 0"),
        ("[fair, ", "[fair, 3, ", "holds Candidates"),
        ("fit + 9", "math.nan", "mdl_bits of coin:biased=1 cannot be nan"),
        ("biased=1", "bent=1", "no option 'bent'"),
        ('"some"', "{1}", "plain data"),
        ('"bias"', '"cuts"', "list of numbers"),
        ('"bias": "some"', '"edges": [2, 1]', "must rise"),
        ('"bias"', '"bits"', "cannot be called 'bits'"),
        ("ones = 8 * len(data)", "ones = 1 / 0", "family coins failed: ZeroDivisionError"),
        ("def search_bytes", "def search", "neither search_bytes"),
        ("channel.bit(share)", "channel.bit(1.0)", "probability zero"),
        ("channel.bit(share)", "channel.bit(share if hasattr(self, 'saw') else 0.4)", "decode|too soon"),
    ],
)
def test_a_faulty_family_gets_a_clear_error(plugin, old, new, message):
    plugin(old, new, "def fit(self, block):", "def fit(self, block):\n        self.saw = block")
    with pytest.raises(mdlzip.ModelError, match=message):
        mdlzip.select(b"\x01\x10" * 50, "coins")
