import math
import os
import shutil
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import mdlzip
from mdlzip.lab.comparison import sources, store
from tests.comparison.support import plugin, text


def resumed(*arguments, **options):
    results = mdlzip.compare(*arguments, threads=1, **options)
    assert not any(result.error for result in results)
    return [result.resumed for result in results]


def test_a_cell_is_known_by_its_content_and_keeps_its_figures(corpus):
    first = mdlzip.compare(corpus, "bayes", threads=1)
    assert mdlzip.compare(corpus, "bayes") == [replace(result, resumed=True) for result in first]
    before = (corpus / "b").stat()
    (corpus / "b").write_bytes(text(3000))
    os.utime(corpus / "b", ns=(before.st_atime_ns, before.st_mtime_ns))
    (corpus / "c").rename(corpus / "d")
    assert resumed(corpus, "bayes") == [True, False, True]
    for options in {"fresh": True}, {"against": "iid"}, {"block_size": 500}:
        assert resumed(corpus / "a", "bayes", **options) == [False]


def test_an_unverified_or_failed_cell_never_stands_in_for_a_verified_one(corpus):
    assert resumed(corpus / "a", [], baselines="gzip", verify=False) == [False]
    assert resumed(corpus / "a", [], baselines="gzip") == [False]
    assert resumed(corpus / "a", [], baselines="gzip", verify=False) == [True]
    flaky = "sh -c 'test -d mended && cat'"
    assert mdlzip.compare(corpus / "a", [], baselines=flaky)[0].error
    Path("mended").mkdir()
    assert resumed(corpus / "a", [], baselines=flaky) == [False]


@pytest.mark.parametrize("edited", ["model.py", "helper.py", "late.py", "table.txt"])
def test_an_edit_to_anything_that_a_plugin_reaches_is_seen(corpus, monkeypatch, edited):
    monkeypatch.syspath_prepend(".")
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.delitem(sys.modules, "helper", raising=False)
    for name in "helper.py", "late.py":
        Path(name).write_text("STEP = 11")
    Path("table.txt").write_text("11")
    body = "import late\nweights[32] = 11 + helper.STEP + late.STEP + int(open('table.txt').read())"
    mdlzip.load_plugin(plugin("model", body, "import helper"))
    asked = {"paths": corpus / "a", "models": ["model", "kt"], "threads": 1, "verify": False}
    before, _ = mdlzip.compare(**asked)
    assert [result.resumed for result in mdlzip.compare(**asked)] == [True, True]
    status = os.stat(edited)
    Path(edited).write_text(Path(edited).read_text().replace("11", "77"))
    os.utime(edited, ns=(status.st_atime_ns, status.st_mtime_ns))  # Python would trust its bytecode.
    after, built_in = mdlzip.compare(**asked)
    assert (after.resumed, built_in.resumed) == (False, True)
    assert abs(after.model_bits - before.model_bits) > 1


PARTS = """
from mdlzip.kit import Hindsight, ReferenceClass, SequentialModel

class Part(SequentialModel):
    name = "part"
    def predictor(self, size):
        return self
    def predict(self):
        return [NUMBER] * 128 + [1] * 128
    def update(self, byte):
        pass

class Fixed(ReferenceClass):
    name = "fixed"
    def hindsight(self, block):
        return Hindsight(NUMBER)
"""


def test_an_edited_class_is_seen(corpus):
    for number in 2, 3:
        Path("parts.py").write_text(PARTS.replace("NUMBER", str(number)))
        mdlzip.load_plugin("parts.py")
        [result] = mdlzip.compare(corpus / "a", "kt", against="fixed", verify=False)
        assert result.best_in_class_bits == number


def test_an_edited_component_of_a_mixture_is_seen(corpus):
    for number in 2, 30:
        Path("parts.py").write_text(PARTS.replace("NUMBER", str(number)))
        mdlzip.load_plugin("parts.py")
        [result] = mdlzip.compare(corpus / "a", "bayes:of=part+part", verify=False)
        assert result.model_bits == pytest.approx(900 * (7 + math.log2(1 + 1 / number)))


def test_an_edited_built_in_is_seen(corpus, tmp_path, monkeypatch):
    assert resumed(corpus / "a", "kt") == [False]
    copy = shutil.copytree(sources._PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(sources, "_PACKAGE", copy)
    assert resumed(corpus / "a", "kt") == [True]
    with open(copy / "plugins/mix/recipes/text.json", "a") as recipe:
        recipe.write(" ")
    assert resumed(corpus / "a", "kt") == [False]


def test_a_changed_program_or_script_is_seen(corpus):
    for length in 10, 20:
        Path("program").write_text(f"#!/bin/sh\nhead -c {length}")
        Path("program").chmod(0o755)
        for is_known in False, True:
            results = mdlzip.compare(corpus / "a", [], baselines=["./program", "sh program"], threads=1)
            assert {(result.file_bits, result.resumed) for result in results} == {(8 * length, is_known)}


def flip_a_figure(path):
    with sqlite3.connect(path) as database:
        database.execute("UPDATE cells SET value = CAST(replace(value, 'bits\": ', 'bits\": 1') AS BLOB)")
    database.close()


@pytest.mark.parametrize("damage", [flip_a_figure, lambda path: path.write_bytes(b"junk" * 5000)])
def test_a_damaged_store_is_a_miss_and_mends(corpus, damage):
    assert resumed(corpus / "a", [], baselines="gzip") == [False]
    damage(store._path())
    assert resumed(corpus / "a", [], baselines="gzip") == [False]
    assert resumed(corpus / "a", [], baselines="gzip") == [True]


def test_a_store_that_cannot_be_written_is_a_miss(corpus, monkeypatch):
    monkeypatch.setattr(store, "_path", lambda: corpus / "a" / "store")
    assert resumed(corpus / "a", [], baselines="gzip") == [False]


def test_two_runs_at_once_share_a_new_store(corpus):
    asked = {"paths": corpus, "models": [], "baselines": "gzip:level=1..9", "threads": 1}
    with ThreadPoolExecutor(2) as threads:
        one, other = threads.map(lambda _: [result.file_bits for result in mdlzip.compare(**asked)], "12")
    assert one == other
    assert [(result.file_bits, result.resumed) for result in mdlzip.compare(**asked)] == [
        (bits, True) for bits in one
    ]
