import numpy as np
import pytest

import mdlzip
from mdlzip.kit import Hindsight, Layout, NumericClass, recognise, stated_layout, stored_samples
from tests.numeric.test_base import Flat, coded
from tests.numeric.test_base_layout import chunk, npy, wav

TABLE = np.arange(-60, 60, dtype="i2").reshape(40, 3) ** 3 // 8


@pytest.mark.parametrize("plain", ["0", "1"])
@pytest.mark.parametrize("array", [TABLE, np.asfortranarray(TABLE), TABLE.T, TABLE.T.copy()])
def test_channels_take_turns_in_every_memory_order(array, plain, monkeypatch):
    monkeypatch.setenv("MDLZIP_PLAIN", plain)
    model = Flat()
    coded(model, npy(array))
    assert model.seen == TABLE.ravel().tolist()


def test_raw_samples_lie_where_the_options_say():
    model = Flat(dtype="i2be", channels=3, offset=5, tail=7)
    block = b"start" + TABLE.astype(">i2").tobytes() + b"the end"
    coded(model, block)
    assert model.seen == TABLE.ravel().tolist()
    assert model.layout_of(block).channels == 3


@pytest.mark.parametrize("size", [50, 64, 77, 1000])
def test_later_blocks_hold_the_samples_from_their_first_whole_frame(size):
    values = np.arange(300) * 1001 - 150_000
    file = wav(b"".join(int(value).to_bytes(3, "little", signed=True) for value in values), 3, 2)
    file += chunk(b"LIST", bytes(30))
    found = []
    for start in range(0, len(file), size):
        block = file[start : start + size]
        if layout := stated_layout(file).within(start, len(block)):
            assert Flat(**layout.options(len(block))).layout_of(block) == layout
            first = stored_samples(block, layout)[0]
            assert values.tolist().index(first) % 2 == 0
            found += stored_samples(block, layout).tolist()
    assert set(found) <= set(values.tolist())
    assert len(found) >= len(values) - 2 * (len(file) // size)


def test_an_array_that_is_stored_by_channels_and_cut_is_one_sequence():
    assert recognise(npy(TABLE.T.copy())[:200]) == Layout(128, 36, 2, True)


def test_a_numeric_model_is_told_the_layout_of_later_blocks():
    file = wav(np.arange(3000, dtype="<i2").tobytes(), 2, 2)
    report = mdlzip.report(file, "histogram", block_size=2002)
    assert "histogram:dtype=i2,channels=2,offset=2" in report.model
    assert mdlzip.decompress(mdlzip.compress(file, "histogram", block_size=2002)) == file


class Range(NumericClass):
    name = "range"

    def hindsight_numbers(self, values, channels):
        return Hindsight(len(values) * np.log2(float(np.ptp(values) + 1)))


@pytest.mark.parametrize("block", [npy(TABLE), npy(TABLE.T.copy()) + b"more", b"bytes", npy(TABLE[:0])])
def test_a_class_pays_for_all_but_the_samples_as_a_model_does(block):
    assert Range().hindsight(block).best_bits == pytest.approx(coded(Flat(), block), abs=1e-6)


@pytest.mark.parametrize("block_size", [1000, 4001])
def test_raw_samples_keep_their_places_through_later_blocks(block_size):
    ramps = np.arange(4000)[:, None] * [70, -3]
    raw = bytes(1501) + ramps.astype("<i4").reshape(-1, 1).view("u1")[:, :3].tobytes()
    archive = mdlzip.compress(raw, "samples:dtype=i3,channels=2,offset=1501", block_size=block_size)
    assert mdlzip.decompress(archive) == raw
    assert len(archive) < 200 * (len(raw) // block_size + 1)


def test_raw_planes_take_turns():
    model = Flat(dtype="i2", channels=3, planar=1)
    coded(model, TABLE.T.tobytes() + b"odd")
    assert model.seen == TABLE.ravel().tolist()


def test_a_class_is_told_the_layout_that_the_model_has():
    counts = np.random.default_rng(0).poisson([5, 500], (3000, 2)).astype("<u2")
    for data, model in (counts.tobytes(), "poisson:dtype=u2,channels=2"), (npy(counts), "poisson"):
        report = mdlzip.report(data, model, against="poisson", block_size=6100)
        assert 0 < report.regret_bits < 4 * 15


def test_a_class_sees_the_numbers_that_a_filter_finds():
    counts = np.random.default_rng(0).poisson(50, 3000)
    report = mdlzip.report("".join(f"{count}\n" for count in counts).encode(), "numbers/poisson")
    assert 0 < report.regret_bits < 15
