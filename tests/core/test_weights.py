"""`Channel.byte`: any kind of weights gives one stream, from plain Python and from compiled code."""

import array
import gc
import math
import random
import weakref

import numpy as np
import pytest

from corpora.sources import draw, prose
from mdlzip.coding import run
from mdlzip.errors import DamagedError, ModelError
from mdlzip.kit import Alphabet, Model, compiled, table_of
from tests.reference.coder import Decoder

TEXT = draw(prose, 600) + bytes(range(256))


def adapt(channel, weights):
    for _ in range(channel.size):
        weights[channel.byte(weights)] += 2


def model(run_block, letters="bytes"):
    return type(
        "Mine", (Model,), {"name": "mine", "alphabet": Alphabet(letters), "run": staticmethod(run_block)}
    )()


def round_trip(mine, data=TEXT):
    encoded = run.encode(mine, data, 10 * len(data) + 100, measure=True)
    assert run.decode(mine, encoded.stream, len(data)) == data
    return encoded


def kt_stream():
    return round_trip(model(lambda channel: adapt(channel, np.ones(256)))).stream


KINDS = {
    "list": lambda: [1] * 256,
    "float32": lambda: np.ones(256, "f4"),
    "int64": lambda: np.ones(256, "i8"),
    "uint16": lambda: np.ones(256, "u2"),
    "float16": lambda: np.ones(256, "f2"),
    "big-endian": lambda: np.ones(256, ">f8"),
    "column": lambda: np.ones((256, 3))[:, 1],
    "array": lambda: array.array("d", [1] * 256),
    "table": lambda: table_of([1] * 256, "q"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_type_of_the_weights_does_not_change_the_stream(kind):
    assert round_trip(model(lambda channel: adapt(channel, KINDS[kind]()))).stream == kt_stream()


@pytest.mark.parametrize("kind", ["float32", "int64", "table"])
def test_compiled_code_and_plain_python_write_the_same_stream(kind, monkeypatch):
    expected, kernel = kt_stream(), compiled(adapt)
    mine = model(lambda channel: kernel(channel, KINDS[kind]()))
    assert round_trip(mine).stream == expected
    monkeypatch.setenv("MDLZIP_PLAIN", "1")
    assert round_trip(mine).stream == expected


def rough_weights(seed, scale):
    """Of very different sizes, so that the order of additions shows."""
    rng = random.Random(seed)
    return [[scale * 2.0 ** rng.uniform(-70, 0) for _ in range(256)] for _ in TEXT]


@pytest.mark.parametrize("scale", [1e-295, 1.0, 1e300])
def test_the_format_page_describes_the_step(scale):
    rows = rough_weights(1, scale)
    stream = round_trip(model(lambda channel: [channel.byte(row) for row in rows] and None)).stream
    decoder = Decoder(stream)
    assert bytes(decoder.square_step(row) for row in rows) == TEXT


def test_integers_too_large_to_add_exactly_count_as_their_doubles():
    weights = np.random.default_rng(0).integers(1, 2**62, 256)
    fixed = [
        model(lambda c, w=w: [c.byte(w) for _ in TEXT] and None) for w in (weights, weights.astype(float))
    ]
    assert round_trip(fixed[0]).stream == round_trip(fixed[1]).stream


@pytest.mark.parametrize("size", [2, 5, 16, 17, 200, 256])
def test_the_stream_is_as_long_as_the_closed_form(size):
    data = bytes(random.Random(size).choices(range(size), [1 / (1 + n) for n in range(size)], k=20_000))
    nats = math.lgamma(len(data) + size / 2) - math.lgamma(size / 2)
    nats -= sum(math.lgamma(data.count(n) + 0.5) - math.lgamma(0.5) for n in range(size))
    encoded = round_trip(model(lambda channel: adapt(channel, np.ones(size)), f"below{size}"), data)
    assert encoded.data_bits == pytest.approx(nats / math.log(2), abs=1e-6)
    assert 0 <= 8 * encoded.length - encoded.data_bits < 9


def test_other_methods_and_kernels_can_come_between_bytes(monkeypatch):
    kernel = compiled(lambda channel, weights: channel.byte(weights, 1))

    def everything(channel):
        byte, doubles, integers = channel.byte, np.ones(256), np.arange(1, 257)
        channel.cut(2)
        while channel.position() < channel.segment_start(1):
            doubles[byte(doubles)] += channel.history[channel.position() - 1]
            channel.byte(integers, segment=1)
            [channel.bit(0.4) for _ in range(8)]
            kernel(channel, doubles)

    stream = round_trip(model(everything), TEXT[:200]).stream
    monkeypatch.setenv("MDLZIP_PLAIN", "1")
    assert round_trip(model(everything), TEXT[:200]).stream == stream


@pytest.mark.parametrize("dtype", ["f8", "i8"])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda weights: np.where(np.arange(256) == 255, -1, weights), "negative or NaN"),
        (lambda weights: weights * math.nan, "negative or NaN"),
        (lambda weights: weights * math.inf, "infinite"),
        (lambda weights: weights * 0, "all zero"),
        (lambda weights: weights[1:], "exactly 256"),
        (lambda weights: weights[:0], "exactly 256"),
        (lambda weights: weights.reshape(16, 16), "in one row"),
    ],
)
def test_bad_weights_are_named_with_their_offset(dtype, spoil, cause):
    def spoilt_later(channel):
        weights = np.ones(256, dtype)
        for at in range(channel.size):
            channel.byte(spoil(weights) if at == 7 else weights)

    with pytest.raises(ModelError, match=f"model mine failed at offset 7: .*{cause}"):
        round_trip(model(spoilt_later))


def test_minus_zero_is_a_weight_of_zero():
    weights = np.ones(256)
    weights[255] = -0.0
    mine = model(lambda channel: [channel.byte(weights) for _ in range(channel.size)] and None)
    assert round_trip(mine, b"abc").data_bits == pytest.approx(3 * math.log2(255))
    assert run.encode(mine, b"ab\xff", 100).impossible_at == 2


def test_bytes_are_weights_and_a_note_on_the_channel_stays():
    def noting(channel):
        for at in range(channel.size):
            channel.byte(bytes([3]) * 256)
            channel.note = at
            assert channel.position() == channel.note + 1

    assert round_trip(model(noting), b"abc").data_bits == 24


def test_a_stream_that_points_past_the_alphabet_is_damaged():
    with pytest.raises(DamagedError):
        run.Pass(
            model(lambda c: adapt(c, np.ones(3)), "ACG"), run.RangeCoder(0, b"\xff" * 20)
        ).decode_symbols(9)


def test_a_channel_is_freed_without_a_search_for_garbage():
    seen = []
    mine = model(lambda channel: seen.append(weakref.ref(channel)) or adapt(channel, np.ones(256)))
    round_trip(mine)  # Compiling leaves cycles of its own.
    gc.disable()
    try:
        round_trip(mine)
        assert [channel() for channel in seen[2:]] == [None, None]
    finally:
        gc.enable()
