import dataclasses
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from mdlzip import simulate
from mdlzip.cli import pages
from mdlzip.lab.sources import SOURCES
from mdlzip.render.simulation import sections
from tests.command import mdlzip
from tests.test_docs import ROOT, blocks

SMALL = "-n", "10,200", "--replicates", "4"


def shown(result):
    output = io.StringIO()
    pages.show(sections(result), output)
    return output.getvalue()


@pytest.mark.parametrize("source", SOURCES)
def test_each_source_has_defaults_whose_tables_fit_a_terminal(source):
    result = simulate(source, n=[10, 200], replicates=4, threads=1)
    lines = shown(result).splitlines()
    [last, *_] = [row.redundancy_bits.mean for row in result.codes + result.risk if row.n == 200]
    cells = [cell for line in lines if line.split()[:1] == ["200"] for cell in line.split()]
    assert any(f"{last:.{places}f}" in cells for places in (1, 2, 3))
    assert max(map(len, lines)) <= 80


def test_many_codes_are_shown_in_several_tables():
    models = [f"dirichlet:alpha=0.{digit}" for digit in range(1, 8)]
    text = shown(simulate("die", models, n=10, replicates=4))
    assert [text.count(model) for model in models] == [2] * 7


def test_json_is_the_librarys_record(coin):
    asked = "bernoulli:p=1", "--plugin", coin(0.25), "-m", "coin", *SMALL, "--json"
    rows = json.loads(mdlzip("simulate", *asked).stdout)["codes"]
    assert [row["redundancy_bits"]["mean"] for row in rows] == pytest.approx([20, 400])
    asked = "--eta", "1", "--points", "0.2,0.6", "--luckiness", "2,3", "--seed", "5", "--json"
    result = simulate(
        "bernoulli", n=[10, 200], replicates=4, eta=1, points=[0.2, 0.6], luckiness=(2, 3), seed=5
    )
    assert (
        mdlzip("simulate", "bernoulli", *SMALL, *asked).stdout.decode()
        == json.dumps(dataclasses.asdict(result)) + "\n"
    )


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["dice"], 2, "no source 'dice'"),
        (["bernoulli", "--points", "a"], 2, "--points"),
        (["bernoulli", "--scheduler", "nowhere"], 2, "tcp://HOST:PORT"),
        (["bernoulli", "--replicates", "1000000000"], 1, "the limit is"),
        (["bernoulli", "-n", "1e7", "--html", __file__], 1, "already exists"),
    ],
)
def test_a_refusal_is_one_line(arguments, status, cause):
    [line] = mdlzip("simulate", *arguments, status=status).stderr.decode().splitlines()
    assert cause in line


def test_the_manuals_commands_run_and_print_what_it_shows(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = "".join(blocks("docs/simulate.md", "sh"))
    environment = os.environ | {"PATH": path, "PYTHONUTF8": "1"}
    printed = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=environment, encoding="utf-8")
    assert all(block in printed for block in blocks("docs/simulate.md", "text"))
    assert (tmp_path / "coin.html").read_text("utf-8").count("<img") == 1
    assert (tmp_path / "regret.svg").stat().st_size


@pytest.mark.parametrize("page", ["docs/simulate.md", "docs/theory.md"])
def test_the_manuals_python_runs(page, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out


def test_the_manual_lists_every_source_with_its_defaults():
    manual = (ROOT / "docs/simulate.md").read_text("utf-8")
    assert [name for name, source in SOURCES.items() if f"`{source()}`" not in manual] == []
