"""Both codes with several channels, and against their classes."""

import math
import re

import numpy as np
import pytest

import mdlzip
from mdlzip import registry
from mdlzip.coding.run import decode, encode
from mdlzip.kit import ReferenceClass
from tests import test_docs
from tests.histogram.oracles import likelihood_bits, majorant_corners, published_regret
from tests.histogram.support import peak_memory, search, shortest
from tests.numeric.test_base import coded
from tests.numeric.test_base_layout import npy

RNG = np.random.default_rng(0)
TABLE = np.column_stack(
    [RNG.geometric(0.3, 300), RNG.exponential(1e7, 300) - 2e9, [12] * 300, RNG.geometric(0.02, 300) + 5000]
).astype("<i4")
EDGES_OF = {
    "monotone": majorant_corners,
    "histogram": lambda values: shortest(search("histogram", values)).details["edges"],
    "histogram:bins=1": lambda values: [min(values), max(values) + 1],
}


@pytest.mark.parametrize("model", EDGES_OF)
@pytest.mark.parametrize(
    ("block", "options", "count"),
    [
        (npy(TABLE), "", 1200),
        (npy(np.asfortranarray(TABLE)), "", 1200),
        (b"abc" + TABLE.tobytes()[:-5], "dtype=i4,channels=4,offset=3", 1198),
        (TABLE.tobytes()[:12], "dtype=i4,channels=4", 3),
    ],
    ids=["rows", "columns", "part of a frame", "less than a frame"],
)
def test_each_channel_has_its_own_fit_and_pays_its_own_regret(model, block, options, count):
    spec = model + ("," if ":" in model else ":") + options if options else model
    report = mdlzip.report(block, spec)
    assert coded(registry.method(spec).model, block) == pytest.approx(report.model_bits)
    (finding,), regret = report.findings[0], 0
    for channel in range(min(count, 4)):
        values = TABLE.ravel()[channel:count:4].tolist()
        edges = EDGES_OF[model](values)
        assert [row[1] for row in finding.rows if row[0] == channel] == edges[:-1]
        regret += published_regret(values, edges)
    assert (report.regret_bits, report.ideal_regret_bits) == pytest.approx((regret, regret), abs=1e-4)


def test_a_class_pays_for_the_likelihood_and_for_each_range():
    channels, stop = TABLE.T.tolist(), int(TABLE.max()) + 1
    ranges = sum(math.log2((stop - int(TABLE.min())) * (stop - min(values))) for values in channels)
    fits = sum(likelihood_bits(values, majorant_corners(values)) for values in channels)
    best = registry.create(ReferenceClass, "monotone").hindsight_numbers(TABLE.ravel().astype("i8"), 4)
    assert best.best_bits == pytest.approx(1 + ranges + fits)


def test_only_the_channel_that_rises_loses_its_monotone_fit():
    table = TABLE * [1, 1, 1, -1]
    (finding,) = mdlzip.report(npy(table), "monotone").findings[0]
    assert "not monotone in channel 3," in finding.note
    assert [row[1] for row in finding.rows if row[0] == 0] == majorant_corners(table[:, 0].tolist())[:-1]


def test_plain_python_writes_the_same_stream(monkeypatch):
    block = npy(TABLE[:40] * 3)
    compiled = mdlzip.compress(block, "monotone")
    monkeypatch.setenv("MDLZIP_PLAIN", "1")
    assert mdlzip.compress(block, "monotone") == compiled
    assert mdlzip.decompress(compiled) == block


@pytest.mark.parametrize("model", ["histogram", "monotone"])
def test_a_file_of_many_blocks_pays_the_regret_of_each(model):
    report = mdlzip.report(npy(np.tile(TABLE, (3, 1))), model, block_size=5001)
    assert report.blocks == 3
    assert report.regret_bits == pytest.approx(report.ideal_regret_bits, abs=1e-3)


def test_many_channels_share_the_bins_and_still_find_their_own():
    lows = 1000 * np.arange(200)
    table = lows + 500 * RNG.integers(0, 2, (210, 200)) + RNG.integers(0, 8, (210, 200))
    assert mdlzip.report(npy(table), "histogram").model_bits < 4.5 * table.size
    (finding,) = mdlzip.report(npy(table[:, :100]), "histogram:bins=400").findings[0]
    assert len(finding.rows) == 100 * 210


@pytest.mark.parametrize("options", ["dtype=u1", "dtype=u3,channels=2", "dtype=i8", "dtype=u1,channels=100"])
def test_the_stated_memory_is_enough(options):
    block = RNG.bytes(600_000)
    model = registry.method(f"monotone:{options}").model
    reference = registry.create(ReferenceClass, f"monotone:{options}")
    stream = encode(model, block, 2 * len(block)).stream
    for work in (lambda: model.fit(block), lambda: decode(model, stream, len(block))):
        assert peak_memory(work) < model.memory(len(block))
    assert peak_memory(lambda: reference.hindsight(block)) < reference.memory(len(block))


def test_the_examples_of_the_manual_run_and_print_what_they_say(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(test_docs.ROOT)
    example = "".join(test_docs.blocks("docs/histograms.md", "python"))
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall("  # (.*)", example)
    test_docs.test_the_commands_run("docs/histograms.md", tmp_path)
