"""The families markov and tree, and their codes."""

import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mdlzip
from corpora import sources as corpora
from mdlzip import registry
from mdlzip.coding import run
from mdlzip.family import Family
from tests.selection import oracles, sources


def strings(letters):
    return st.lists(st.sampled_from(letters), min_size=12, max_size=70).map(bytes).filter(has_all(letters))


def has_all(letters):
    return lambda data: set(data) == set(letters)


def search(family, data):
    return registry.create(Family, family).search_bytes(data).candidates


def real_bits(data, spec):
    return mdlzip.report(data, spec, against="iid").model_bits


@given(
    strings(b"\0\1") | strings(b"ACG") | st.binary(min_size=6, max_size=40).filter(lambda x: len(set(x)) > 1)
)
def test_every_order_has_the_length_fit_and_dimension_of_its_definition(data):
    uniform, *orders = search("markov:max_order=4", data)
    assert uniform.mdl_bits == pytest.approx(oracles.uniform_bits(data))
    assert len(orders) == 5
    for order, candidate in enumerate(orders):
        bits = order + 1 + oracles.coded_bits(data, oracles.by_order(order))
        assert candidate.mdl_bits == pytest.approx(bits)
        assert real_bits(data, candidate.spec) == pytest.approx(bits)
        expected = oracles.fit_and_dimension(data, oracles.by_order(order))
        assert (candidate.fit_bits, candidate.dimension) == pytest.approx(expected)


@pytest.mark.parametrize(("letters", "depth"), [("01", 3), ("abc", 2), ("ACGT", 2)])
@pytest.mark.parametrize("seed", range(6))
def test_mdl_aic_and_bic_find_the_best_of_all_trees(letters, depth, seed):
    rng = random.Random(seed)
    splits = rng.choice(list(oracles.trees(letters.encode(), depth))[1:])
    contexts = {bytes([letter]) + split for split in splits for letter in letters.encode()} - splits
    leaves = {leaf.decode(): [0.03 + rng.random() ** 3 for _ in letters] for leaf in sorted(contexts)}
    data = sources.from_tree(leaves, letters, 250, seed)
    used = oracles.alphabet(data)[0]
    trees = list(oracles.trees(used, depth))
    lengths = [
        oracles.tree_bits(t, used, depth) + oracles.coded_bits(data, oracles.by_tree(t)) for t in trees
    ]
    fits = [oracles.fit_and_dimension(data, oracles.by_tree(tree)) for tree in trees]
    fits.append((len(data) * math.log2(len(used)), 0))

    selection = mdlzip.select(data, f"tree:max_depth={depth}")

    assert selection.choices["mdl"].bits == pytest.approx(min(*lengths, oracles.uniform_bits(data)))
    for criterion, nats in (("aic", 1), ("bic", math.log(len(data)) / 2)):
        least = min(fit * math.log(2) + nats * dimension for fit, dimension in fits)
        assert min(each.scores[criterion] for each in selection.candidates) == pytest.approx(least)


@given(strings(b"\0\1") | strings(b"xyz") | st.binary(min_size=1, max_size=40))
def test_every_swept_tree_is_what_its_spec_codes(data):
    for candidate in search("tree", data):
        assert real_bits(data, candidate.spec) == pytest.approx(candidate.mdl_bits)


@given(
    strings(b"\0\1") | strings(b"\0\xff7") | st.binary(max_size=300),
    st.sampled_from(["markov", "markov:order=32", "context-tree", "context-tree:depth=32,penalty=0"]),
)
def test_the_codes_decode(data, spec):
    code = mdlzip.Code(spec)  # An archive would store what does not shrink.
    assert code.decode(code.encode(data), len(data)) == data


@pytest.mark.parametrize("spec", ["markov", "markov:order=1", "context-tree"])
def test_a_false_stream_decodes_to_something_or_is_refused_as_damaged(spec):
    model, rng, outcomes = registry.method(spec).model, random.Random(0), set()
    for _ in range(150):
        try:
            outcomes.add(len(run.decode(model, rng.randbytes(rng.choice([30, 400])), 100)))
        except mdlzip.DamagedError:
            outcomes.add("damaged")
    assert outcomes == {100, "damaged"}


def test_a_stream_cannot_name_a_higher_order_than_its_memory_was_stated_for():
    data = sources.chain(3, "ab", 500, 0)
    stream = run.encode(registry.method("markov:order=3").model, data, len(data)).stream
    with pytest.raises(mdlzip.DamagedError, match="order"):
        run.decode(registry.method("markov:order=2").model, stream, len(data))


@pytest.mark.parametrize("letters", ["\0\1", "abc", "ACGT", "abcdefgh"])
@pytest.mark.parametrize("order", range(4))
def test_mdl_recovers_a_planted_order(letters, order):
    data = sources.chain(order, letters, 500 + 12 * len(letters) ** order, order)
    choice = mdlzip.select(data, "markov").choices["mdl"]
    assert (choice.order, choice.dimension) == (order, len(letters) ** order * (len(letters) - 1))


@pytest.mark.parametrize("family", ["markov", "tree"])
@pytest.mark.parametrize("start", range(3))
def test_where_a_cycle_starts_does_not_change_its_order(family, start):
    assert mdlzip.select((b"abc" * 300)[start:], family).choices["mdl"].order == 1


@pytest.mark.parametrize(
    ("letters", "leaves"),
    [
        ("01", {"0": (7, 3), "01": (1, 4), "011": (9, 1), "0111": (1, 9), "1111": (1, 1)}),
        ("abc", {"a": (8, 1, 1), "c": (1, 8, 1), "ab": (1, 1, 8), "bb": (1, 1, 1), "cb": (8, 1, 1)}),
        (
            "ACGT",
            dict.fromkeys(["A", "GC"], (1, 5, 1, 1))
            | dict.fromkeys(["G", "AC", "TC"], (1, 1, 1, 5))
            | dict.fromkeys(["T", "CC"], (3, 1, 3, 1)),
        ),
    ],
)
def test_mdl_recovers_a_planted_tree(letters, leaves):
    choice = mdlzip.select(sources.from_tree(leaves, letters, 4000, 1), "tree").choices["mdl"]
    assert sorted(choice.leaves) == sorted(leaves)
    assert choice.order == max(map(len, leaves))


@pytest.mark.parametrize("family", ["markov", "tree"])
@pytest.mark.parametrize(
    "letters", [b"\0\1", b"abc", b"ACGT", bytes(range(97, 123)), bytes(range(256))], ids=len
)
@pytest.mark.parametrize("size", [300, 20_000])
def test_mdl_finds_nothing_in_noise(family, letters, size):
    data = sources.noise(letters, size, size)
    choice = mdlzip.select(data, family).choices["mdl"]
    assert (choice.order, choice.dimension) == (0, 0)
    assert choice.bits == pytest.approx(oracles.uniform_bits(data))


def test_on_text_each_code_beats_its_textbook_relatives():
    text = corpora.draw(corpora.prose, 30_000)
    assert real_bits(text, "markov") < min(real_bits(text, f"sparse:order={order}") for order in range(5))
    assert real_bits(text, "context-tree") < real_bits(text, "tree")


@pytest.mark.parametrize(("family", "option"), [("markov", "max_order"), ("tree", "max_depth")])
def test_a_choice_at_the_end_of_the_range_is_flagged(family, option):
    data = sources.chain(2, "ab", 2000, 0)
    assert option in mdlzip.select(data, f"{family}:{option}=2").inexact
    assert option not in mdlzip.select(data, f"{family}:{option}=3").inexact


def test_orders_that_the_letters_rule_out_are_flagged():
    assert "above 8" in mdlzip.select(random.Random(0).randbytes(500), "markov:max_order=12").inexact
