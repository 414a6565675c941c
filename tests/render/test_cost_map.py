import io
import random

import numpy as np
import pytest

import mdlzip
from mdlzip.archive.meter import Meter
from mdlzip.archive.settings import Settings
from mdlzip.archive.workers import Resources
from mdlzip.lab.cost_map import Excerpt, cost_map
from mdlzip.render.shading import shaded


@pytest.mark.parametrize("size", [0, 1, 5000, 65_536, 65_537, 2_000_000])
def test_the_steps_cover_the_file_and_the_excerpts_are_bounded(size):
    data = bytes(random.Random(size).choices(b"abc", k=size))
    stream = io.BytesIO(b"skipped" + data)
    stream.seek(7)
    costs = cost_map(stream, Settings("kt", block_size=30_001), Resources(), Meter())
    bits = np.asarray(mdlzip.codelengths(data, "kt", block_size=30_001))
    assert costs.edges[-1] == size
    assert len(costs.edges) <= 401
    assert list(costs.bits_per_byte) == pytest.approx(
        [part.mean() for part in np.split(bits, costs.edges[1:])[:-1]]
    )
    shown = sum(len(each.data) for each in costs.excerpts)
    assert shown == size if size <= 65_536 else 32_768 < shown <= 49_152
    for offset, excerpt, its_bits in costs.excerpts:
        assert data[offset:].startswith(excerpt)
        assert list(its_bits) == list(bits[offset : offset + len(excerpt)])


def test_a_surprise_deep_in_a_long_file_is_shown():
    data = b"a" * 500_000 + b"a surprise" + b"a" * 500_000
    costs = cost_map(io.BytesIO(data), Settings("kt"), Resources(), Meter())
    assert any(b"a surprise" in each.data for each in costs.excerpts)


def test_a_character_has_the_cost_of_all_its_bytes():
    data = "plain enough\n日".encode() + b"\xff"
    bits = np.array([0.0] * 13 + [1, 2, 6, np.inf])
    first, (wide, raw) = shaded(Excerpt(1000, data, bits), "").lines
    assert "".join(glyph.text for glyph in first) == "plain enough↵"
    assert (wide.text, wide.hint, shaded(Excerpt(0, data, bits), "").legend[wide.shade]) == (
        "日",
        "9.00 bits for 3 bytes at 1,013",
        "2 to 4",
    )
    assert (raw.text, raw.hint, raw.shade) == ("\\xff", "infinite bits at 1,016", 7)


def test_binary_data_is_in_hexadecimal():
    _, second = shaded(Excerpt(256, bytes(range(34)), np.ones(34)), "").lines
    assert [glyph.text for glyph in second] == ["00000120", "20", "21"]
