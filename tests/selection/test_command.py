"""`mdlzip select`, and its page of the manual."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mdlzip as library
from mdlzip.render.figures import Bins, Cuts, Figure, image
from mdlzip.render.page import as_html
from mdlzip.render.selection import sections
from tests.command import mdlzip
from tests.selection import sources
from tests.selection.conftest import ROOT, blocks


def figures(selection):
    return [each for each in sections("x", selection, with_figures=True) if isinstance(each, Figure)]


def test_the_manuals_commands_run_and_print_what_it_shows(tmp_path):
    shutil.copytree(ROOT / "corpora", tmp_path / "corpora")
    (tmp_path / "coins.py").write_text(blocks("python")[-1])
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = ["sh", "-ec", "".join(blocks("sh"))]
    printed = subprocess.run(script, cwd=tmp_path, env=env, check=True, capture_output=True, text=True).stdout
    for piece in blocks("text")[0].split("...\n"):
        assert piece in printed
    assert "data:image/svg+xml" in (tmp_path / "level.html").read_text("utf-8")
    assert (tmp_path / "level.png").read_bytes().startswith(b"\x89PNG")
    assert all(len(line) <= 80 for line in printed.splitlines() if not line.startswith(("{", "-m ")))


def test_the_manuals_python_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(blocks("python")[0], {})
    assert capsys.readouterr().out


def test_json_from_standard_input_has_a_flat_object_for_each_choice():
    data = sources.chain(2, "ACGT", 3000, 0)
    result = json.loads(mdlzip("select", "-", "--family", "markov", "--json", input=data).stdout)
    assert all({"dimension", "bits", "order"} <= choice.keys() for choice in result["choices"].values())
    assert (result["choices"]["mdl"]["order"], result["choices"]["mdl"]["dimension"]) == (2, 48)
    assert "cp" in result["undecided"]
    assert result["structure"]["sufficient"]["spec"] == result["spec"] == "markov:order=2"


def test_the_last_line_codes_a_long_file_as_one_block(plugin, tmp_path):
    plugin("    def run(", "    def block_size(self):\n        return 64\n\n    def run(")
    (tmp_path / "in").write_bytes(b"\x01\x10" * 50)
    common = "--plugin", tmp_path / "coins.py", tmp_path / "in"
    last_line = mdlzip("select", *common, "--family", "coins").stdout.decode().splitlines()[-1]
    report = json.loads(mdlzip("report", *common, "--json", *shlex.split(last_line)).stdout)
    assert report["blocks"] == 1
    assert report["model_bits"] == pytest.approx(library.select(tmp_path / "in", "coins").choices["mdl"].bits)


def test_bad_usage_and_a_bad_file_have_their_own_status():
    assert b"choose from" in mdlzip("select", "x", "--family", "marcov", status=2).stderr
    refused = mdlzip("select", "-", "--family", "lags", "--column", "1", input=b"no numbers", status=1)
    assert b"(stdin): it holds no column of numbers" in refused.stderr


def test_a_files_text_stays_text():
    selection = library.select(b"<b>\x1b[2J" * 40, "tree")
    page = as_html("t", sections("<script>\x1b", selection))
    assert not any(markup in page for markup in ("<script>", "<b>", "\x1b"))


@pytest.mark.parametrize(
    ("family", "mark", "key"), [("segments", Cuts, "cuts"), ("histogram", Bins, "edges")]
)
def test_the_data_are_plotted_with_mdls_cuts_or_bins(family, mark, key):
    selection = library.select(ROOT / "corpora/gauge.csv", family, column="level")
    (drawn,) = [each for each in figures(selection)[0].marks if isinstance(each, mark)]
    assert list(drawn.x if mark is Cuts else drawn.edges) == selection.choices["mdl"].details[key]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("data", "family"), [(b"", "tree"), (b"x", "markov"), ([7] * 9, "histogram")])
def test_next_to_nothing_can_be_plotted(data, family):
    assert image(figures(library.select(data, family)), "svg").startswith(b"<?xml")
