import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdlzip.coding.coder import CERTAIN, MAX_TOTAL, RangeCoder

totals = st.sampled_from([1, 2, 3, 256, 10**9 + 7, MAX_TOTAL - 1, MAX_TOTAL])
intervals = totals.flatmap(
    lambda total: st.tuples(st.sampled_from([0, total // 3, total - 1]), st.just(total))
)
bits = st.tuples(st.sampled_from([1, 12345, CERTAIN // 2, CERTAIN - 1]), st.booleans())


@given(steps=st.lists(st.tuples(intervals, bits), max_size=60), junk=st.sampled_from([b"", b"\xff" * 9]))
def test_extreme_steps_decode_whatever_follows_the_stream(steps, junk):
    encoder = RangeCoder(2000, None)
    for (point, total), (one, bit) in steps:
        encoder.interval(point, point + 1, total)
        encoder.binary(one, bit)
    decoder = RangeCoder(0, bytes(encoder.finish()) + junk)
    for (point, total), (one, bit) in steps:
        assert decoder.target(total) == point
        decoder.interval(point, point + 1, total)
        assert decoder.binary(one, False) == bit


@pytest.mark.parametrize("last", [0, 2])
def test_a_carry_runs_through_a_long_string_of_ff(last):
    # The middle third always straddles one half, so every byte stays open until the last symbol.
    symbols = [1] * 25 + [last]
    encoder = RangeCoder(100, None)
    for symbol in symbols:
        encoder.interval(symbol, symbol + 1, 3)
    stream = bytes(encoder.finish())
    assert stream.startswith(b"\x80\0\0\0" if last else b"\x7f\xff\xff\xff")
    assert len(stream) <= math.ceil((len(symbols) * math.log2(3) + 1) / 8)
