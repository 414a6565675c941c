import os
import re
import subprocess
import sys
from pathlib import Path

import mdlzip
from tests.test_docs import blocks

PAGE = "docs/parametric.md"


def test_the_example_prints_what_it_says_and_the_commands_run_on_its_file(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (example,), (script,) = blocks(PAGE, "python"), blocks(PAGE, "sh")
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall("^# (.*)", example, re.MULTILINE)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    printed = subprocess.check_output(["sh", "-ec", script], env=os.environ | {"PATH": path}, text=True)
    assert '"repair": "conditional"' in printed
    assert mdlzip.decompress(Path("counts.npy.mdlz").read_bytes()) == Path("counts.npy").read_bytes()
