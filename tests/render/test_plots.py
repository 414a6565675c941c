import itertools
import math
import random
from collections import Counter

import matplotlib.figure
import pytest

import mdlzip
from mdlzip.lab import regret_curves
from mdlzip.render.comparison import plots
from mdlzip.render.figures import Front, image
from mdlzip.render.labels import Label, write_labels
from mdlzip.render.ledger_plots import ledger_bars, regret_figures
from tests.render.made_up import HOSTILE, cell

COIN = bytes(random.Random(1).choices(b"HT", [3, 1], k=300))


def curves_of(*specs):
    prefixes = regret_curves.prefixes(COIN)
    return regret_curves.gathered("coin", COIN, [(s, mdlzip.report(p, s)) for s in specs for p in prefixes])


def likelihood(counts):
    return math.prod((count / sum(counts)) ** count for count in counts)


def test_a_curve_is_the_regret_of_real_prefixes_beside_the_shtarkov_sum():
    (curves,) = curves_of("laplace:alphabet=HT")
    assert list(curves.ideal) == [18, 37, 75, 150, 300]
    for n, ideal in curves.ideal.items():
        counts = list(Counter(COIN[:n]).values())
        regret = math.log2((n + 1) * math.comb(n, counts[0]) * likelihood(counts))
        shtarkov = sum(math.comb(n, k) * likelihood([k, n - k]) for k in range(n + 1))
        assert curves.regrets["laplace:alphabet=HT"][n] == pytest.approx(regret, abs=1e-6)
        assert ideal == pytest.approx(math.log2(shtarkov), abs=1e-6)


def test_a_plot_holds_one_class_and_names_the_kind_of_its_ideal():
    figures = regret_figures(curves_of("kt", "kt:order=1", "laplace", "mix"))
    assert {figure.title: [mark.label for mark in figure.marks] for figure in figures} == {
        "Regret against iid": ["kt", "laplace", "minimax regret (exact)"],
        "Regret against markov:order=1": ["kt:order=1", "NML in each context (benchmark)"],
        "Regret against markov:order=2": ["mix", "NML in each context (benchmark)"],
    }


def test_a_prefix_of_several_blocks_is_no_point():
    report = mdlzip.report(COIN, "kt", block_size=100)
    assert regret_curves.gathered("coin", COIN, [("kt", report)]) == []


@pytest.mark.parametrize(
    ("data", "model"), [(COIN, "two-part"), (random.Random(2).randbytes(99), "kt")], ids=["coded", "stored"]
)
def test_a_bar_adds_up_to_the_file_and_the_last_panel_has_only_the_small_parts(data, model):
    whole, *_, small = ledger_bars([("name", mdlzip.report(data, model))]).stacks
    size = len(mdlzip.compress(data, model))
    assert sum(values[0] for values in whole.parts.values()) == pytest.approx(8 * size / len(data))
    assert list(small.parts) == ["container", "coder"]


def test_the_front_leaves_out_a_code_that_is_longer_and_slower():
    results = [cell("x", "a", 10**6, 2e6, 1), cell("x", "b", 10**6, 4e6, 0.5), cell("x", "c", 10**6, 5e6, 2)]
    (figure,) = plots(results, only=["speed"])
    assert figure.marks[0].names == ["a", "b", "c"]
    assert figure.marks[-1] == Front("Pareto front", (1, 2), (2, 4))


def test_names_of_points_that_coincide_do_not_overlap():
    axes = matplotlib.figure.Figure().add_subplot(xlim=(0, 1), ylim=(0, 1))
    write_labels(axes, [Label(f"kt:order={order}", 0.97, 0.5) for order in range(8)], [])
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) == 8
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert max(box.x1 for box in boxes) <= axes.get_window_extent().x1


def test_every_name_is_drawn_as_it_stands_even_in_a_crowd():
    specs = ["$\\nosuch$", "_hidden", HOSTILE[5], *(f"dirichlet:alpha=0.{n:02}" for n in range(16))]
    results = [cell("x", spec, 100, 200 + number, 1 + number) for number, spec in enumerate(specs)]
    svg = image(list(plots(results, only=["speed"])), "svg").decode()
    assert all(f"{spec} -->" in svg for spec in (*specs[:2], *specs[3:]))
    assert "Oblique" not in svg
