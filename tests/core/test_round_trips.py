"""Every built-in on the inputs that break coders, and plain against compiled."""

import pytest

import mdlzip
from corpora import sources
from mdlzip.coding import run
from mdlzip.registry import method
from tests.built_ins import METHODS

each_method = pytest.mark.parametrize("model", METHODS)


def through_the_coder(model, data):
    """A round trip in which even a block that grows is coded, where an archive would store it."""
    coder = run.RangeCoder(4 * len(data) + 200, None)
    model.run(run.Channel(len(data), coder, data, model.fit(data)))
    return run.decode(model, bytes(coder.finish()), len(data))


@each_method
def test_short_inputs_round_trip(model):
    edges = [0, 1, 10, 127, 128, 0xE8, 254, 255]
    for data in [
        b"",
        *(bytes([byte]) for byte in range(256)),
        *(bytes([a, b]) for a in edges for b in edges),
    ]:
        assert not data or through_the_coder(method(model).model, data) == data
        assert len(data) == 1 or mdlzip.decompress(mdlzip.compress(data, model)) == data


@each_method
@pytest.mark.parametrize("byte", [b"\0", b"\xff"])
def test_long_runs_round_trip_even_when_broken_at_the_end(model, byte):
    data = byte * 1_100_000 + b"surprise" + byte * 100
    archive = mdlzip.compress(data, model)
    assert len(archive) < 3000
    assert mdlzip.decompress(archive) == data


@each_method
def test_tables_full_of_contexts_that_never_recur_round_trip(model):
    data = sources.draw(sources.noise, 140_000)
    assert through_the_coder(method(model).model, data) == data


@each_method
def test_plain_python_writes_and_reads_the_same_bytes(model, monkeypatch):
    piece = sources.draw(sources.log, 110) + sources.draw(sources.machine_code, 50)
    data = piece * 4 + bytes(150)
    compiled = mdlzip.compress(data, model)
    assert mdlzip.report(data, model).stored_blocks == 0
    monkeypatch.setenv("MDLZIP_PLAIN", "1")
    assert mdlzip.compress(data, model) == compiled
    assert mdlzip.decompress(compiled) == data
