"""Each example passes the check, and does what its kind of code should. The page on checking runs."""

import math
import re
import shlex
import zlib
from collections import Counter
from pathlib import Path

import pytest

from mdlzip import compress, load_plugin, report
from mdlzip.lab.check.checker import CHECKS
from mdlzip.testing import check_model
from tests.command import mdlzip

ROOT = Path(__file__).parents[2]
PROSE = (ROOT / "docs" / "codes.md").read_bytes()[:8000]
EXAMPLES = {"ppm": "ppm.py", "roots": "two_part.py", "learned": "learned.py"}


@pytest.fixture(autouse=True)
def _examples(_no_plugin_files):
    for file in EXAMPLES.values():
        load_plugin(ROOT / "examples" / file)


@pytest.mark.parametrize("name", EXAMPLES)
def test_it_passes_the_check(name):
    verdict = check_model(name, effort=0.1)
    assert {outcome.status for outcome in verdict.checks.values()} == {"passed"}, verdict


@pytest.mark.parametrize("name", ["ppm", "learned"])
def test_a_context_model_beats_deflate_on_prose(name):
    assert len(compress(PROSE, name)) < len(zlib.compress(PROSE, 9))


def test_ppm_pays_for_each_escape_and_excludes():
    # a: new. b: escapes order 0, and is one of 255. a: order 0 has a and b. c: escapes after a, and then
    # from order 0 without b, which leaves a's count of 2, and is one of 254.
    probability = (1 / 256) * (1 / 2 / 255) * (0.5 / 2) * (1 / 2 * 1 / 4 / 254)
    assert report(b"abac", "ppm:order=1").model_bits == pytest.approx(-math.log2(probability))


def test_the_two_part_code_pays_for_roots_and_comes_near_the_entropy():
    counts = Counter(PROSE).values()
    result = report(PROSE, "roots")
    assert result.parameter_bits == pytest.approx(256 + len(counts) * math.log2(math.isqrt(len(PROSE)) + 1))
    entropy = sum(count * math.log2(len(PROSE) / count) for count in counts)
    assert 0 < result.model_bits - result.parameter_bits - entropy < len(counts)


def test_the_page_on_checking_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs" / "checking.md").read_text()
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    for line in blocks["sh"].splitlines():
        mdlzip(*shlex.split(line)[1:], "--effort=0.05")
    exec(blocks["python"], {})
    assert "passed" in capsys.readouterr().out
    assert [name for name in CHECKS if f"| `{name}` |" not in page] == []
