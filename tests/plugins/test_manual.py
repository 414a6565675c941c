"""Runs the code and the commands of docs/plugins.md, and checks what its plugins do."""

import math
import re
import shlex
import shutil
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from mdlzip import SpecError, compress, decompress, kit, load_plugin, report
from tests.command import mdlzip
from tests.plugins.authoring import TEXT, finding

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "plugins.md").read_text()
ORDER1 = ROOT / "examples" / "order1.py"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


@pytest.fixture
def tour(tmp_path):
    """Loads the Python blocks after the first as one file, with an edit if one is given."""

    def load(old="", new=""):
        source = "\n\n".join(blocks("python")[1:])
        assert old in source
        (tmp_path / "tour.py").write_text(source.replace(old, new))
        load_plugin(tmp_path / "tour.py")

    return load


def payload(archive):
    """What follows the spec and header of a one-block archive, whose source hash may differ."""
    return archive[-30:]


def test_the_first_model_is_the_example_file():
    assert blocks("python")[0] == ORDER1.read_text()


def test_the_commands_run(tmp_path):
    shutil.copytree(ORDER1.parent, tmp_path / "examples")
    (tmp_path / "corpora").mkdir()
    (tmp_path / "corpora" / "weather.txt").write_bytes(TEXT)
    commands = [shlex.split(line) for block in blocks("sh") for line in block.splitlines()]
    assert {command[0] for command in commands} == {"mdlzip"}

    outputs = [mdlzip(*command[1:], cwd=tmp_path).stdout for command in commands]

    assert b"order1" in (tmp_path / "order1.mdlz").read_bytes()
    assert TEXT in outputs


def test_the_entry_point_is_found(tmp_path):
    project = tomllib.loads(blocks("toml")[0])["project"]
    ((group, points),) = project["entry-points"].items()
    ((name, module),) = points.items()
    info = tmp_path / "my_models-0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{name} = {module}\n")
    shutil.copy(ORDER1, tmp_path / f"{module}.py")
    assert (
        b"order1  (revision 1, from my-models 0.4.1, cannot be mixed"
        in mdlzip("models", env=finding(tmp_path)).stdout
    )


def test_every_public_name_is_in_the_manual():
    names = [*kit.__all__, *(name for name in vars(kit.Channel) if not name.startswith("_"))]
    pages = MANUAL + "".join((ROOT / "docs" / page).read_text() for page in ("select.md", "numeric.md"))
    assert [name for name in names if not re.search(rf"\b{name}\b", pages)] == []


def test_the_first_model_writes_the_same_bytes_as_plain_python(monkeypatch):
    load_plugin(ORDER1)
    archive = compress(TEXT, "order1")
    monkeypatch.setenv("MDLZIP_PLAIN", "1")
    assert compress(TEXT, "order1") == archive


def test_options_are_checked(tour):
    tour()
    with pytest.raises(SpecError, match="step must be an integer from 1 to 1000, not '0'"):
        compress(TEXT, "counts:step=0")


def test_a_predictor_has_the_closed_form_length_and_the_same_bytes_plain_and_native(tour):
    tour()
    archive = compress(TEXT, "counts:step=2")
    nats = math.lgamma(len(TEXT) + 128) - math.lgamma(128)
    nats -= sum(math.lgamma(n + 0.5) - math.lgamma(0.5) for n in Counter(TEXT).values())
    assert report(TEXT, "counts:step=2").model_bits == pytest.approx(nats / math.log(2))

    tour("native = True", "native = False")
    assert payload(compress(TEXT, "counts:step=2")) == payload(archive)
    assert decompress(archive) == TEXT


def test_a_two_part_code_pays_for_its_parameter_and_is_measured_against_its_class(tour):
    tour()
    data = b"\x01" * 100  # One bit in eight is set, so the parameter is 8 of 64.

    result = report(data, "coin")

    assert (result.against, result.parameter_bits) == ("bits", 6)
    assert result.model_bits == pytest.approx(6 - 100 * math.log2(8.5 / 64) - 700 * math.log2(55.5 / 64))
    assert result.best_in_class_bits == pytest.approx(100 * 3 - 700 * math.log2(7 / 8))
    assert decompress(compress(data, "coin")) == data


@pytest.mark.parametrize("data", [TEXT + bytes(1000), TEXT], ids=["shrinks", "grows"])
def test_a_filter_may_change_the_length(tour, data):
    tour()
    archive = compress(data, "trim/counts")
    assert b"trim;tour.py" in archive
    assert decompress(archive) == data


def test_a_planner_may_cut_blocks_short(tour):
    tour()
    data = b"title\n\n" + TEXT + b"\n\n" + TEXT
    result = report(data, planner="header")
    assert (result.blocks, result.model) == (2, "kt + kt:order=1")
    assert decompress(compress(data, planner="header", block_size=100)) == data
    assert decompress(compress(b"", planner="header")) == b""
