import bz2
import dataclasses
import gc
import gzip
import importlib
import io
import lzma
import pickle
import shlex
import sys
import tracemalloc
from pathlib import Path

import pandas
import pytest

import mdlzip
from mdlzip.archive.workers import Resources
from mdlzip.archive.writer import Settings, Writer
from mdlzip.lab.comparison import models
from mdlzip.lab.comparison.archives import ZSTD_MODULE
from mdlzip.lab.comparison.sweeps import expanded
from mdlzip.lab.ledger import Ledger
from tests.comparison.support import plugin, text

PYTHON = f"{shlex.quote(sys.executable)} -S"


@pytest.mark.parametrize("options", [{}, {"block_size": 1000, "against": "markov:order=1"}], ids=str)
def test_every_cell_has_the_ledger_of_report(corpus, options):
    (corpus / "empty").touch()
    (corpus / "flat").write_bytes(bytes(range(256)))
    specs = ["kt:order=0..1", "two-part", "bayes", "kt:alphabet=abct"]
    results = mdlzip.compare(corpus, specs, planners="auto:level=1", **options)
    assert len(results) == 5 * 6
    for result in results:
        code = {"planner" if result.spec.startswith("auto") else "model": result.spec}
        data = Path(result.file).read_bytes()
        report = mdlzip.report(data, **code, **options)
        assert {key: getattr(result, key) for key in vars(report)} == vars(report)
        assert result.file_bits == 8 * len(
            mdlzip.compress(data, **code, block_size=options.get("block_size"))
        )
        assert (result.bits_per_byte, result.verified) == (report.bits_per_byte, True)


def test_pandas_takes_the_results_as_they_are(corpus):
    results = mdlzip.compare(corpus, ["kt", "bayes"], baselines="gzip", verify=False)
    frame = pandas.DataFrame(results)
    assert list(frame.columns) == [field.name for field in dataclasses.fields(mdlzip.Result)]
    assert frame.groupby("spec").bytes.sum().to_dict() == dict.fromkeys(["kt", "bayes", "gzip:level=9"], 5400)
    assert frame.findings[1] == mdlzip.report((corpus / "a").read_bytes(), "bayes").findings != {}
    assert not frame.verified.any()
    assert frame.decode_seconds.isna().all()
    assert pickle.loads(pickle.dumps(results)) == results


@pytest.mark.parametrize(
    ("spec", "specs"),
    [
        ("kt", ["kt"]),
        ("x86/kt:order=1..2", ["x86/kt:order=1", "x86/kt:order=2"]),
        ("mix:use=text8..9", ["mix:use=text8", "mix:use=text9"]),
        ("ctw:depth=0..9..4", ["ctw:depth=0", "ctw:depth=4", "ctw:depth=8"]),
        ("m:a=0..1,b=.5|x", ["m:a=0,b=.5", "m:a=0,b=x", "m:a=1,b=.5", "m:a=1,b=x"]),
        ("bayes:of=kt:order=1..2+snml", ["bayes:of=kt:order=1+snml", "bayes:of=kt:order=2+snml"]),
        ("m:of=n:of=(kt:order=0..1)", ["m:of=n:of=(kt:order=0)", "m:of=n:of=(kt:order=1)"]),
        ("numbers:column=a..b/lags", ["numbers:column=a..b/lags"]),
    ],
)
def test_a_sweep_expands(spec, specs):
    assert expanded(spec) == specs


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"models": "kt:order=0..999999999999"}, "1,000,000,000,000 codes"),
        ({"models": "kt:order=4..0"}, "empty"),
        ({"models": "dirichlet:alpha=0.1..0.5"}, "whole numbers"),
        ({"models": ["kt", "kt:order=7..9"]}, "order"),
        ({"models": "nonesuch"}, "no model"),
        ({"models": []}, "no codes"),
        ({"against": "nonesuch"}, "no class"),
        ({"planners": "auto:level=0"}, "level"),
        ({"baselines": "zstd:level=30"}, "from 1 to 22"),
        ({"baselines": "no-such-program -c"}, "nor a program"),
        ({"baselines": "cat | cat"}, "no shell"),
        ({"baselines": "cat ::"}, "DECOMPRESS"),
        ({"timeout": 0}, "timeout"),
    ],
)
def test_a_bad_request_fails_before_any_file_is_looked_at(asked, words):
    with pytest.raises(mdlzip.SpecError, match=words):
        mdlzip.compare("missing", **asked)


@pytest.mark.parametrize("data", [b"", text(40_000), bytes(5 << 20)], ids=len)
def test_the_baselines_are_as_long_as_their_libraries_make_them(data):
    Path("file").write_bytes(data)
    zstd = importlib.import_module(ZSTD_MODULE)
    results = mdlzip.compare("file", [], baselines=["gzip,bzip2", "xz:level=1", "zstd:level=3"], threads=1)
    sizes = len(gzip.compress(data)), len(bz2.compress(data)), len(lzma.compress(data, preset=1))
    assert [result.file_bits / 8 for result in results] == [
        *sizes,
        len(zstd.compress(data)) + 4,
    ]  # A checksum.
    assert all(result.verified and result.is_baseline for result in results)


def test_a_command_is_verified_only_by_one_that_undoes_it():
    hostile = Path("-x; touch $(pwned) {out}")
    hostile.write_bytes(b"abc" * 100)
    commands = {
        "cat": (300, False),
        "cat :: cat": (300, True),
        "cp {in} {out} :: cp {in} {out}": (300, True),
        "gzip -n -9 :: gzip -d": (len(gzip.compress(b"abc" * 100)), True),
        "head -c 10 :: cat": "ends at offset 10",
        "tr c d :: cat": "wrong byte is at offset 2",
        "true": "wrote nothing",
        "true {out}": "did not write",
        f"""{PYTHON} -c 'raise SystemExit("no luck")'""": "exit status 1: no luck",
    }
    for result in mdlzip.compare(hostile, [], baselines=commands, threads=1):
        if isinstance(expected := commands[result.spec], str):
            assert expected in result.error
        else:
            assert (result.file_bits / 8, result.verified) == expected


def test_speeds_leave_out_first_use_compiling_findings_and_hindsight(corpus, monkeypatch, tmp_path):
    more = """
import functools
from mdlzip.kit import Finding, Hindsight, ReferenceClass, compiled

load = functools.cache(lambda: time.sleep(1))

@compiled
def late(n):
    return n + UNIQUE

def findings():
    time.sleep(1)
    yield Finding("t", ["c"], [[1]])

class Late(Plugin):
    name = "late"
    def run(self, channel):
        super().run(channel)
        return findings()

class Slow(ReferenceClass):
    name = "slow"
    def hindsight(self, block):
        time.sleep(1)
        return Hindsight(0.0)
""".replace("UNIQUE", str(tmp_path.stat().st_ctime_ns))
    mdlzip.load_plugin(plugin("base", "load()\nif channel.size > 800: late(1)", more))
    [result] = mdlzip.compare(corpus / "a", "late", against="slow")
    assert result.findings[0][0].rows == ((1,),)
    assert 0 < result.encode_seconds < 1  # Any one of the sleeps would be too much.
    assert 0 < result.decode_seconds < 1


def test_codes_of_one_class_share_its_hindsight(corpus):
    more = """
from mdlzip.kit import Hindsight, ReferenceClass

class Logged(ReferenceClass):
    name = "logged"
    def hindsight(self, block):
        print(len(block), file=open("log", "a"), flush=True)
        return Hindsight(len(block))
"""
    mdlzip.load_plugin(plugin("unused", more=more))
    results = mdlzip.compare(corpus, "kt:order=0..1", against="logged", threads=1, verify=False)
    assert [result.best_in_class_bits for result in results] == [result.bytes for result in results]
    assert Path("log").read_text().split() == ["3000", "1500", "900"]  # Largest first, too.


def test_a_finished_cell_leaves_no_block_for_the_collector_to_find():
    data, ledger = text(50_000), Ledger(None)
    writer = Writer(Settings("kt"), Resources(1), observer=ledger)
    models.trip(io.BytesIO(data), io.BytesIO(data), writer, ledger, models.decode)  # It loads kernels.
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(20):
            models.trip(io.BytesIO(data), io.BytesIO(data), writer, ledger, models.decode)
        assert tracemalloc.get_traced_memory()[0] < 4 * len(data)
    finally:
        tracemalloc.stop()
        gc.enable()
