import os
import subprocess
import sys
from pathlib import Path

from tests.test_docs import blocks


def test_the_python_example_holds():
    (example,) = blocks("docs/numbers.md", "python")
    exec(example, {})


def test_the_commands_run_and_the_filter_pays(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = "".join(blocks("docs/numbers.md", "sh"))
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
    # 2,000 numbers, each one of 101 about its segment's level, need 6.7 bits each.
    assert (tmp_path / "levels.csv.mdlz").stat().st_size < 2000
