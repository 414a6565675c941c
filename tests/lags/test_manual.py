import re

from tests import test_docs

PAGE = "docs/regression.md"


def test_the_python_examples_print_what_they_say(capsys, monkeypatch):
    monkeypatch.chdir(test_docs.ROOT)
    example = "".join(test_docs.blocks(PAGE, "python"))
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall("  # (.*)", example)


def test_the_commands_run(tmp_path):
    test_docs.test_the_commands_run(PAGE, tmp_path)
