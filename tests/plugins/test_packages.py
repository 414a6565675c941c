"""`mdlzip plugin new` and the tutorial, with real installs by pip into a throwaway environment."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest

from mdlzip import SpecError, discovery, load_plugin
from mdlzip.lab.new_plugin import write_package
from tests.command import mdlzip
from tests.plugins.authoring import TEXT, counting, install

ROOT = Path(__file__).parents[2]


@pytest.fixture
def shell(tmp_path):
    """Runs a script in an environment that sees this one's packages, and can fetch none."""
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    (site / "outer.pth").write_text("\n".join([str(ROOT), *filter(None, sys.path)]))
    commands = "".join(f'{name}() {{ python -m {name} "$@"; }}\n' for name in ("mdlzip", "pip", "pytest"))
    env = os.environ | {
        "PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # To pip, this turns isolation off.
    }

    def run(script):
        result = subprocess.run(["sh", "-ec", commands + script], cwd=tmp_path, env=env, capture_output=True)
        assert result.returncode == 0, result
        return result.stdout.decode()

    return run


def test_installing_a_new_package_is_all_that_its_model_needs(tmp_path, shell):
    (tmp_path / "text").write_bytes(10 * TEXT)
    shell("mdlzip plugin new 2nd-Order.v1; pip install ./2nd-Order.v1")

    assert "1 passed" in shell("pytest 2nd-Order.v1")
    shell("rm -r 2nd-Order.v1; mdlzip -m 2nd-Order.v1 text; mdlzip -dc text.mdlz | cmp - text")
    assert b";mdlzip-2nd-order-v1;0.1.0;" in (tmp_path / "text.mdlz").read_bytes()


@pytest.mark.parametrize("name", ["class", "None", "json", "numpy", "mdlzip", "model", "9", "_a-", "A..b"])
def test_any_name_gives_a_valid_package_that_hides_no_other(tmp_path, name):
    file = write_package(tmp_path / name)
    project = tomllib.loads((file.parent / "pyproject.toml").read_text())["project"]
    load_plugin(file)

    assert [plugin.name for plugin, _ in discovery.outside()] == [name]
    assert re.fullmatch("mdlzip(-[a-z0-9]+)+", project["name"])
    assert project["entry-points"]["mdlzip"] == {"models": file.stem}
    compile(file.with_name(f"test_{file.name}").read_text(), "test", "exec")


@pytest.mark.parametrize("name", ["a b", "é", "_", ".hidden", "a" * 65, "$cls", "kt"])
def test_a_name_that_cannot_work_is_refused_before_anything_is_written(tmp_path, name):
    with pytest.raises(SpecError, match=r"cannot name a model|already a model 'kt', built in"):
        write_package(tmp_path / name)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "message"), [("mine", b"from mdlzip_a_b 1.0"), ("A.b", b"would replace")])
def test_an_installed_plugin_is_not_displaced(tmp_path, name, message):
    env = install(tmp_path / "site", "mdlzip_a_b", counting())
    assert message in mdlzip("plugin", "new", name, cwd=tmp_path, env=env, status=2).stderr


def test_a_folder_that_holds_anything_is_left_alone(tmp_path):
    (tmp_path / "mine").mkdir()
    assert b"pip install --editable ./mine" in mdlzip("plugin", "new", "mine", cwd=tmp_path).stdout
    (tmp_path / "mine" / "mdlzip_mine.py").write_text("an evening's work")

    assert b"mine exists and is not empty" in mdlzip("plugin", "new", "mine", cwd=tmp_path, status=1).stderr
    assert (tmp_path / "mine" / "mdlzip_mine.py").read_text() == "an evening's work"


def test_the_templates_are_in_the_wheel(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as files:
        shipped = {name for name in files.namelist() if name.endswith(".in")}
    assert len(shipped) == len(list(write_package(tmp_path / "mine").parent.iterdir()))


def test_the_tutorial_from_top_to_bottom(tmp_path, shell):
    page = (ROOT / "docs" / "tutorial.md").read_text()
    shutil.copy(ROOT / "docs" / "codes.md", tmp_path / "notes.txt")
    files, model, outputs = iter(re.findall(r"as `(\w+\.py)`:", page)), tmp_path / "blend.py", []
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "python":
            (tmp_path / next(files)).write_text(block)
        elif language == "diff":
            added, context = (line[1:] for line in block.splitlines(keepends=True))
            model.write_text(model.read_text().replace(context, added + context))
            assert hasattr(runpy.run_path(model)["Blend"].run, "py_func")
        else:
            outputs.append(shell(block))

    assert [line.split()[0] for line in outputs[-1].splitlines()][:2] == ["ctw", "blend"]
    # The file of an editable package can still be given by name.
    shell("mdlzip --plugin blend/mdlzip_blend.py -m blend -c notes.txt | mdlzip -d | cmp - notes.txt")
    shell(
        "pytest --collect-only blend; python -c 'from mdlzip_blend import Blend'; grep -q .Blend blend/test_*"
    )
