import csv
import io
import json
import os
from pathlib import Path

import pytest

from tests.command import mdlzip

TEXT = b"".join(b"line %d of some plain text\n" % number for number in range(40))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    Path("data/text").write_bytes(TEXT)
    Path("data/empty").touch()
    Path(os.fsdecode(b"data/raw\xff")).write_bytes(TEXT[:99])


def test_a_row_has_the_values_of_a_report():
    outputs = "--json", "rows.json", "--markdown", "t.md", "--latex", "t.tex", "--plot", "p.svg"
    printed = mdlzip("compare", "data", "-m", "tree", "--csv", "-", *outputs, "--figure", "regret").stdout
    reports = map(json.loads, mdlzip("report", "-r", "data", "-m", "tree", "--json").stdout.splitlines())
    rows = json.loads(Path("rows.json").read_text())
    for report, row, line in zip(reports, rows, csv.DictReader(io.StringIO(printed.decode())), strict=True):
        assert row | report | {"verified": True} == row
        assert json.loads(line.pop("findings")) == row.pop("findings")
        assert line == {key: "" if value is None else str(value) for key, value in row.items()}
    assert "| text " in Path("t.md").read_text()
    assert "\\toprule" in Path("t.tex").read_text()
    svg = Path("p.svg").read_text()
    assert "n, the first bytes of text" in svg
    assert "Pareto" not in svg


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["compare", "data", "--csv", "-", "--json", "-"], 2, b"both name -"),
        (["compare", "data", "--figure", "speed"], 2, b"give --plot"),
        (["compare", "data/empty", "--latex", "data/text"], 1, b"use -f"),
        (["compare", "data", "--csv", "data/text", "-f"], 1, b"the input itself"),
        (["report", "-r", "data", "--html", "data/text", "-f"], 1, b"the input itself"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(arguments, status, cause):
    result = mdlzip(*arguments, status=status)
    assert cause in result.stderr
    assert result.stdout == b""
    assert Path("data/text").read_bytes() == TEXT


def test_a_page_changes_no_figure_of_a_report_and_takes_a_pipe_and_many_files():
    arguments = "report", "-m", "wrt/kt", "--json", "-", "missing", *["data/empty"] * 5
    plain = mdlzip(*arguments, input=TEXT, status=1).stdout
    assert mdlzip(*arguments, "--html", "page.html", input=TEXT, status=1).stdout == plain
    page = Path("page.html").read_text("utf-8")
    assert "Where the bits went in 6 files" in page
    assert "The first 5 are shown in full" in page
    assert page.count(" bits at ") == len(TEXT)


def test_a_filter_that_cannot_place_its_costs_still_has_a_page():
    Path("trim.py").write_text(
        "from mdlzip.kit import Filter\n"
        "class Trim(Filter):\n"
        "    name = 'trim'\n"
        "    def forward(self, block): return block.rstrip(b'\\n')\n"
        "    def backward(self, filtered, size): return filtered.ljust(size, b'\\n')\n"
    )
    mdlzip("report", "data/text", "--plugin", "trim.py", "-m", "trim/kt", "--html", "page.html")
    assert "The cost of each byte is unknown, since filter trim" in Path("page.html").read_text("utf-8")
