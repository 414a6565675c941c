"""The files in corpora/ are what their README says. tests/simulation checks them against the generator."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from corpora import sources

FOLDER = Path(sources.__file__).parent
README = (FOLDER / "README.md").read_text(encoding="utf-8")
RANKS = (np.arange(256) + 4.0) ** -1.5


def stated_rate(name):
    return float(re.search(rf"^\| `{name}` \|.*?\| (\d\.\d+) \|", README, re.MULTILINE)[1])


def test_every_file_is_seeded_or_written_and_is_described():
    present = {path.name for path in FOLDER.glob("[!._]*")} - {"README.md", "sources.py"}
    assert present == {*sources.files(), "prose.txt", "code.c"}
    assert present == set(re.findall(r"^\| `([\w-]+\.\w+)`", README, re.MULTILINE))


@pytest.mark.parametrize(
    ("name", "law"),
    [
        ("arrivals.npy", stats.poisson(20)),
        ("waits.npy", stats.geom(1 / 9, loc=-1)),
        ("ranks.npy", stats.rv_discrete(values=(range(256), RANKS / RANKS.sum()))),
    ],
)
def test_counts_follow_their_law_and_have_its_entropy(name, law):
    values, cells = np.load(FOLDER / name), np.arange(256)
    assert stated_rate(name) == round(stats.entropy(law.pmf(cells), base=2), 3)
    seen = np.bincount(values, minlength=256).cumsum() / len(values)
    assert abs(seen - law.cdf(cells)).max() < 1.63 / np.sqrt(len(values))  # Kolmogorov's test, at 1%.


def test_the_coin_and_the_echo_follow_their_laws_and_have_their_entropies():
    coin, echo = (np.fromfile(FOLDER / name, np.uint8) for name in ("coin.txt", "echo.txt"))
    assert np.mean(coin == ord("1")) == pytest.approx(0.1, abs=0.01)
    repeats = [np.mean(echo[lag:] == echo[:-lag]) for lag in (1, 2, 3)]
    assert repeats == pytest.approx([0.25, 0.25, 0.7], abs=0.02)
    assert stated_rate("coin.txt") == round(stats.entropy([1, 9], base=2), 3)
    assert stated_rate("echo.txt") == round(stats.entropy([7, 1, 1, 1], base=2), 3)
