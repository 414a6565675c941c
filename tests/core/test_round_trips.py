"""Every built-in on the inputs that break coders, and plain against compiled."""

import pytest

import mdlzip
from corpora import sources
from mdlzip.coding import run
from mdlzip.jit import tables
from mdlzip.plugins.mix import recipes
from mdlzip.registry import method
from tests.built_ins import METHODS, affordable

each_method = pytest.mark.parametrize("model", METHODS)


def through_the_coder(model, data):
    """A round trip in which even a block that grows is coded, where an archive would store it."""
    return run.decode(model, run.encode(model, data, 4 * len(data) + 2000).stream, len(data))


@each_method
def test_short_inputs_round_trip(model):
    instance, edges = method(model).model, [0, 1, 10, 127, 128, 0xE8, 254, 255]
    for data in [
        b"",
        *(bytes([byte]) for byte in range(0, 256, 5)),
        *(bytes([a, b]) for a in edges for b in edges[::3]),
    ]:
        assert not data or through_the_coder(instance, data) == data
        assert len(data) == 1 or mdlzip.decompress(mdlzip.compress(data, model)) == data


@each_method
@pytest.mark.parametrize("byte", [b"\0", b"\xff"])
def test_long_runs_round_trip_even_when_broken_at_the_end(model, byte):
    data = byte * affordable(1_100_000, model) + b"surprise" + byte * 100
    archive = mdlzip.compress(data, model)
    assert len(archive) < 3000 or "otherwise=keep" in model  # A falling distribution cannot favour 255.
    assert mdlzip.decompress(archive) == data


@each_method
def test_tables_full_of_contexts_that_never_recur_round_trip(model):
    data = sources.draw(sources.noise, affordable(140_000, model))
    assert through_the_coder(method(model).model, data) == data


@each_method
def test_plain_python_writes_and_reads_the_same_bytes(model, monkeypatch):
    piece = sources.draw(sources.log, 110) + sources.draw(sources.machine_code, 50)
    data = piece * 4 + bytes(150)
    chosen = method(model)

    def stream():  # Not an archive, which would store the bytes if the model expands them.
        filtered = chosen.filter.forward(data) if chosen.filter else data
        return filtered, run.encode(chosen.model, filtered, 9 * len(data)).stream

    filtered, compiled = stream()
    monkeypatch.setenv("MDLZIP_PLAIN", "1")
    assert stream() == (filtered, compiled)
    assert run.decode(chosen.model, compiled, len(filtered)) == filtered
    assert not chosen.filter or chosen.filter.backward(filtered, len(data)) == data


@pytest.mark.parametrize("name", ["text1", "text6"])
def test_plain_python_interleaves_segments_over_a_byte_tree_as_compiled_code_does(name, monkeypatch):
    monkeypatch.setattr("mdlzip.plugins.mix._TREE_FROM", 100)
    recipe = recipes.load(name)
    recipe = recipe._replace(effort=recipe.effort._replace(segment_size=100))
    monkeypatch.setattr(recipes, "load", lambda name: recipe)
    data = (sources.draw(sources.log, 300) + sources.draw(sources.noise, 100)) * 4
    compiled = mdlzip.compress(data, f"mix:use={name}")
    monkeypatch.setenv("MDLZIP_PLAIN", "1")
    assert mdlzip.compress(data, f"mix:use={name}") == compiled
    assert mdlzip.decompress(compiled) == data


@each_method
@pytest.mark.parametrize("size", [1000, 300_000])
def test_no_model_allocates_more_than_it_declares(model, size, monkeypatch):
    size = affordable(size, model)
    model, data, allocated = method(model).model, sources.draw(sources.noise, size), []
    alphabet = run.alphabet_of(model)
    data = bytes(byte % alphabet.size for byte in data)
    channel = run.Channel(size, run.RangeCoder(0, None), data, model.fit(data), alphabet.size)
    for name in ("_from_heap", "_from_pages"):
        allocate = getattr(tables, name)
        monkeypatch.setattr(
            tables, name, lambda size, allocate=allocate: allocated.append(size) or allocate(size)
        )
    for step in (lambda: model.fit(data), lambda: model.run(channel)):
        allocated.clear()
        step()
        assert sum(allocated) <= model.memory(size) + 4096  # A call's own frame is not the model's.
    assert allocated
