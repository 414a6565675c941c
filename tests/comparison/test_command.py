import json
import re
from pathlib import Path

import pytest

from tests.command import mdlzip
from tests.comparison.support import rows

BASELINES = ["gzip:level=9", "bzip2:level=9", "xz:level=9", "zstd:level=19"]


def test_a_row_has_the_keys_and_figures_of_report(corpus):
    for row in rows(corpus / "a"):
        assert row["verified"]
        if row["spec"] in ("mix", "switch"):
            assert (
                row.items()
                >= json.loads(mdlzip("report", corpus / "a", "-m", row["spec"], "--json").stdout).items()
            )


@pytest.mark.parametrize(
    ("arguments", "baselines"),
    [
        (["--baseline", "corpus/a"], BASELINES),
        (["corpus/a", "--baseline"], BASELINES),
        (["--baseline", "xz:level=0..1", "corpus/a", "--baseline=cat"], ["xz:level=0", "xz:level=1", "cat"]),
    ],
)
def test_baseline_may_stand_bare_anywhere(corpus, arguments, baselines):
    (corpus / "a").chmod(0o755)  # It is still not run.
    assert [row["spec"] for row in rows("-m", "kt", *arguments)] == ["kt", *baselines]


def test_its_own_outputs_in_the_folder_are_left_out_and_no_input_is_replaced(corpus):
    arguments = ["compare", corpus, "-m", "kt", "-f", "--json"]
    for _ in range(2):
        with open(corpus / "table.txt", "w") as table:
            mdlzip(*arguments, corpus / "rows.json", stdout=table)
        assert [Path(row["file"]).name for row in json.loads((corpus / "rows.json").read_text())] == list(
            "abc"
        )
    assert b"is the input" in mdlzip(*arguments, corpus / "a", status=1).stderr
    assert (corpus / "a").stat().st_size == 900


def test_a_pipe_is_a_file_and_a_missing_one_is_told_of():
    result = mdlzip(
        "compare", "-", "missing", "-m", "kt", "-m", "snml", "--fresh", input=b"abc" * 99, status=1
    )
    assert result.stderr == b"mdlzip: missing: No such file or directory\n"
    assert b"297 bytes" in result.stdout


def test_bad_usage_exits_2(corpus):
    assert b"order" in mdlzip("compare", corpus, "-m", "kt:order=0..20", status=2).stderr


def test_the_manual_runs(tmp_path, capsys):
    root = Path(__file__).parents[2]
    (tmp_path / "corpora").symlink_to(root / "corpora")
    exec("".join(re.findall("```python\n(.*?)```", (root / "docs/compare.md").read_text(), re.DOTALL)), {})
    assert "kt:order=2" in capsys.readouterr().out
