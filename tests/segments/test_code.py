import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mdlzip
from mdlzip import registry
from mdlzip.coding.run import decode, encode
from mdlzip.errors import DamagedError, MdlzipError, SpecError
from mdlzip.kit import Family
from tests.histogram.support import peak_memory
from tests.numeric.test_base_layout import npy, wav
from tests.segments.support import coded, cuts_of, planted, rounded, search

ROOT = Path(__file__).parents[2]


def sources(size):
    cuts, chance = [size // 4, size // 2], np.random.default_rng(size)
    return {
        "means": planted(1, cuts, size, [0, 300], [100]),
        "deviations": planted(2, cuts, size, [0], [100, 0, 5000]),
        "heavy tails": rounded(1000 * chance.standard_cauchy(size)),
        "few levels": 25 * planted(3, cuts, size, [0, 1], [0.4]) - 3,
        "all of int64": planted(4, cuts, size, [-(2**62), 2**62], [2**40]),
        "bytes": (ROOT / "docs" / "plugins.md").read_bytes()[:size],
    }


@pytest.mark.parametrize("size", [500, 6000])
@pytest.mark.parametrize("name", sources(8))
def test_a_candidate_is_what_its_spec_codes(name, size):
    data = sources(size)[name]
    candidates = search(data).candidates
    best = min(candidates, key=lambda candidate: candidate.mdl_bits)
    for candidate in (*candidates[:4], best, candidates[40], candidates[-1]):
        assert coded(candidate.spec, data) == (pytest.approx(candidate.mdl_bits), cuts_of(candidate))
    assert coded("segments", data) == (pytest.approx(best.mdl_bits), cuts_of(best))
    assert [each.dimension for each in candidates] == sorted(each.dimension for each in candidates)


@pytest.mark.parametrize("name", ["means", "deviations", "few levels"])
def test_lengths_that_are_only_reckoned_are_close(name):
    data = sources(150_000)[name]
    for candidate in search(data).candidates[10::45]:
        slack = 3 + 0.5 * candidate.details["segments"]
        assert coded(candidate.spec, data) == (
            pytest.approx(candidate.mdl_bits, abs=slack),
            cuts_of(candidate),
        )


@pytest.mark.parametrize("cost", ["bins", "thirds"])
def test_binned_samples_cost_what_the_search_says(cost):
    chance = np.random.default_rng(2)
    mostly_zero = chance.integers(0, 10**6, 300) * (chance.random(300) < 0.2)
    for values in (
        np.array([0, 1]),
        np.array([4, 4, 4, 9, 5]),
        mostly_zero,
        sources(300)["heavy tails"],
        sources(300)["all of int64"],
    ):
        for candidate in search(values, f"cost={cost}").candidates[1:5]:
            assert coded(candidate.spec, values) == (pytest.approx(candidate.mdl_bits), cuts_of(candidate))
            assert candidate.fit_bits < candidate.mdl_bits


def test_a_count_in_the_spec_is_paid_for_all_the_same():
    values = sources(500)["means"]
    assert coded("segments:cost=mean,count=3", values) == coded("segments", values)


@pytest.mark.parametrize(
    "spec", ["segments", "segments:count=9", "segments:cost=normal,penalty=4,min_size=99"]
)
@pytest.mark.parametrize(
    "block",
    [
        b"",
        b"a",
        b"ab",
        bytes(300),
        npy([7]),
        npy(np.array([0, 2**64 - 1, 5], "u8")),
        wav(bytes(range(96)), 3, 2),
    ],
    ids=len,
)
def test_awkward_blocks_come_back(block, spec):
    assert mdlzip.decompress(mdlzip.compress(block, spec)) == block
    if block:  # An archive would store most of these.
        assert coded(spec, block)[0] > 0


@pytest.mark.parametrize("name", ["means", "deviations", "few levels", "heavy tails", "all of int64"])
def test_plain_python_writes_the_same_stream(name, monkeypatch):
    block, model = npy(sources(60)[name]), registry.method("segments").model
    stream = encode(model, block, 9999).stream
    monkeypatch.setenv("MDLZIP_PLAIN", "1")
    assert encode(model, block, 9999).stream == stream


@pytest.mark.parametrize("name", ["means", "deviations", "few levels", "heavy tails"])
def test_a_changed_stream_is_only_ever_damage(name):
    block, model, chance = (
        sources(200)[name].tobytes(),
        registry.method("segments:dtype=i8").model,
        random.Random(1),
    )
    stream, refused = bytes(encode(model, block, 9999).stream), 0
    for _ in range(150):
        try:
            false = stream[: chance.randrange(16)] + chance.randbytes(2000)
            assert len(decode(model, false, len(block))) == len(block)
        except DamagedError:
            refused += 1
    assert 0 < refused < 150


def test_a_report_shows_the_segments_in_the_files_own_numbers():
    values = 10 * planted(5, [300], 1000, [-500, 500], [30]) + 3
    summary, segments = mdlzip.report(npy(values), "segments").findings[0]
    assert summary.rows == (("mean", 2, pytest.approx(6 + 1 + np.log2(999))),)
    expected = [
        (0, 300, values[:300].mean(), values[:300].std()),
        (300, 700, values[300:].mean(), values[300:].std()),
    ]
    assert np.array(segments.rows) == pytest.approx(np.array(expected))


def test_options_that_cannot_be_met_are_named():
    with pytest.raises(SpecError, match="a penalty needs a cost"):
        mdlzip.compress(b"abc", "segments:penalty=3")
    with pytest.raises(SpecError, match="not both"):
        mdlzip.compress(b"abc", "segments:cost=mean,penalty=3,count=2")
    with pytest.raises(MdlzipError, match="up to 256 distinct values, not 300"):
        mdlzip.compress(npy(np.arange(300)), "segments:cost=symbols")


def test_select_finds_the_cuts_of_the_sample_files():
    gauge = mdlzip.select(ROOT / "corpora" / "gauge.csv", "segments", column="level").choices
    assert gauge["mdl"].details["cuts"] == gauge["bic"].details["cuts"] == [200, 450, 750]
    seasons = mdlzip.select(ROOT / "corpora" / "seasons.txt", "segments").choices
    assert seasons["mdl"].details["cuts"] == pytest.approx([2000, 5000, 8500], abs=10)


@pytest.mark.parametrize("size", [5, 70_000])
def test_the_stated_memory_is_enough(size):
    values = sources(size)["heavy tails"]
    family = registry.create(Family, "segments")
    assert peak_memory(lambda: family.search_numbers(values, 0)) < family.memory(size)


def test_the_manuals_examples_run(tmp_path):
    plugin, example = re.findall("```python\n(.*?)```", (ROOT / "docs" / "numeric.md").read_text(), re.DOTALL)
    (tmp_path / "walk.py").write_text(plugin)
    (tmp_path / "walk.npy").write_bytes(npy(np.random.default_rng(1).integers(-3, 4, 8000).cumsum()))
    command = [sys.executable, "-m", "mdlzip", "--plugin", tmp_path / "walk.py", "-m", "walk", "-c"]
    assert (
        len(subprocess.run([*command, tmp_path / "walk.npy"], capture_output=True, check=True).stdout) < 3300
    )
    names = {}
    exec(example, names)
    assert names["by_mdl"] == names["by_penalty"] == [400, 700]
