import csv
import io
import json
import math
import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from mdlzip import Finding
from mdlzip.cli import pages
from mdlzip.render.comparison import as_csv, as_json, as_latex, as_markdown, terminal_sections
from tests.render.made_up import HOSTILE, baseline, cell, failed, grid

SHOWN = [name.replace("\udcff\x1b[2J\n", "\\xff\\x1b[2J\\n") for name in HOSTILE]


def terminal(results, by=None):
    output = io.StringIO()
    pages.show(terminal_sections(results, by), output)
    return output.getvalue()


def flowing(text):
    return " ".join(text.split())


@pytest.mark.parametrize(("files", "codes"), [(1, 2), (1, 40), (14, 12), (500, 10), (40, 40)])
def test_the_terminal_fits_80_columns_and_breaks_no_number(files, codes):
    names = [f"{HOSTILE[number % len(HOSTILE)]}{number}" for number in range(files)]
    specs = [f"dirichlet:order={number},alpha=0.5" for number in range(codes)]
    text = terminal(grid(names, specs))
    assert max(map(cell_len, text.splitlines())) <= 80
    assert len(text.splitlines()) < 300
    assert "\x1b" not in text
    for column in range(codes):
        total = (200 + 10 * column) * files * (files + 1) / 2
        assert re.search(f"^ *{column + 1}  dirichlet.* {total:,.1f} .* {2 + column / 10:.3f} ", text, re.M)


def test_the_terminal_says_which_is_best_by_how_much_and_how_near_its_ideal():
    text = terminal([*grid(["d/x", "d/y"], ["a", "b"]), cell("d/x", "c", 100, 1), failed("d/y", "c", 200)])
    assert flowing(text).endswith(
        "Best: a, at 2.000 bits a byte of ideal length. Next is b, 30.0 bits longer (+5.00%). The regret of "
        "a against iid is 60.0 bits, and the ideal (exact) is 10.0. This leaves out 1 code that failed."
    )
    assert "y 200 *2.000 2.100 failed" in flowing(text)
    assert "y c it crashed" in flowing(text)


def test_if_the_best_has_no_ideal_the_verdict_takes_the_next():
    best = cell("x", "a", 100, 200, ideal_regret_bits=None, ideal_kind="none")
    assert flowing(terminal([best])).endswith("against iid is 20.0 bits, and no ideal is known.")
    assert flowing(terminal([best, cell("x", "c", 100, 400), cell("x", "b", 100, 300)])).endswith(
        "with a known ideal is b. Its regret against iid is 30.0 bits, and the ideal (exact) is 5.0."
    )
    last = cell("x", "c", 100, 400)
    assert flowing(terminal([best, replace(best, spec="b"), last])).endswith("and no ideal is known.")


def test_baselines_are_only_in_the_ranking_by_file_bits():
    results = [*grid(["x"], ["a", "b"]), baseline("x", "gzip", 100, 250)]
    by_model, by_file = terminal(results).split("(model_bits)")[1].split("(file_bits)")
    assert "gzip" not in by_model
    assert re.findall(r"^ +\d  (\w+) +(\d+)", by_file, re.M) == [("gzip", "250"), ("a", "300"), ("b", "310")]
    assert "gzip" not in terminal(results, "model_bits")


def test_streams_that_were_not_decoded_are_not_called_verified():
    assert "1 of 2 streams not decoded" in terminal(
        [cell("x", "a", 9, 9, verified=False), cell("x", "b", 9, 9)]
    )


def test_csv_holds_no_formula_and_keeps_negative_numbers():
    results = [cell(name, "-" + name, 9, 20, regret_bits=-1.5, error="+x") for name in HOSTILE]
    rows = list(csv.DictReader(io.StringIO(as_csv(results))))
    assert [row["file"] for row in rows] == [SHOWN[0], "'=1+1", "' @SUM(A1);-2", *SHOWN[3:]]
    assert {(row["spec"][:2], row["error"]) for row in rows} == {("'-", "'+x")}
    assert as_csv(results).count(",-1.5,") == len(HOSTILE)


def test_long_findings_stay_in_json_and_out_of_a_cell():
    results = [cell("x", "a", 9, 20, findings={0: (Finding("t", ["n"], [[n] for n in range(20_000)]),)})]
    (row,) = csv.DictReader(io.StringIO(as_csv(results)))
    assert "--json" in row["findings"]
    assert len(json.loads(as_json(results))[0]["findings"][0]["rows"]) == 20_000


def test_json_is_strict():
    text = as_json([cell(HOSTILE[5], "a", 9, math.inf), failed("y", "a", 9)])
    name = HOSTILE[5].replace("\udcff", "\\xff")
    infinite, broken = json.loads(text, parse_constant=pytest.fail)
    assert (infinite["file"], infinite["model_bits"], infinite["file_bits"]) == (name, None, 172)
    assert (broken["error"], broken["verified"]) == ("it crashed", False)
    assert json.loads(as_json([])) == []


def test_a_row_names_its_file_as_the_disk_does():
    spaced = "Shot at 9.41\u202fAM\u3000copy.png"
    names = [spaced, "a\nb", "a\\nb"]
    assert [row["file"] for row in json.loads(as_json(grid(names, ["a"])))] == names
    rows = csv.DictReader(io.StringIO(as_csv(grid([spaced, "\u00a0=1"], ["a"]))))
    assert [row["file"] for row in rows] == [spaced, "'\u00a0=1"]


def test_markdown_parses_to_one_table_of_plain_text_with_the_best_in_bold():
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(as_markdown(grid(HOSTILE, HOSTILE[3:5])))
    *cells, _ = (
        [part for part in token.children if part.content or part.tag]
        for token in tokens
        if token.type == "inline"
    )
    assert {part.type for parts in cells for part in parts} == {"text", "strong_open", "strong_close"}
    texts = ["".join(part.content or "!" for part in parts) for parts in cells]
    assert texts[:4] == ["file", "bytes", *HOSTILE[3:5]]
    assert texts[4::4] == [*map(str.strip, SHOWN), "Total bits", "Total", "Mean"]
    assert texts[-8:] == ["Total", "2,800", "!2.000!", "2.100", "Mean", "", "!2.000!", "2.100"]


def test_latex_escapes_its_special_characters():
    text = as_latex(grid([HOSTILE[4], "[a_b$&~é日"], ["a", "b"]))
    escaped = r"50\% \#1 \{x\} \textasciicircum{}y \textbackslash{}input\{z\} -{}-w"
    assert escaped + r" & 100 & \textbf{2.000} & 2.100 \\" in text.splitlines()
    assert r"{[}a\_b\$\&\textasciitilde{}é\textbackslash{}u65e5 & 200" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles_and_fits_the_page(tmp_path):
    long = grid([f"file{number}" for number in range(60)], [f"kt:order={order}" for order in range(9)])
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
        f"{as_latex(grid(HOSTILE[:-1], HOSTILE[3:5]))}\\clearpage{as_latex(long)}\\end{{document}}",
        "utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log
