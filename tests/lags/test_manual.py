import re

from tests import test_docs

PAGE = "docs/regression.md"


def test_the_python_example_prints_what_it_says(capsys, monkeypatch):
    monkeypatch.chdir(test_docs.ROOT)
    (example,) = test_docs.blocks(PAGE, "python")
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall("  # (.*)", example)


def test_the_commands_run(tmp_path):
    test_docs.test_the_commands_run(PAGE, tmp_path)
