import io
import random
import struct
import wave

import numpy as np
import pytest

from mdlzip.kit import Layout, recognise


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def wav(frames, width, channels=1):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((channels, width, 8000, 0, "NONE", ""))
        writer.writeframes(frames)
    return file.getvalue()


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


@pytest.mark.parametrize("dtype", ["u1", "i1", "<i2", ">u2", ">i4", "<u4", "<i8", ">u8"])
@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_an_array_is_found_where_numpy_put_it(dtype, version):
    array = np.arange(12).astype(dtype).reshape(4, 3)
    block = npy(array, version)
    expected = Layout(len(block) - array.nbytes, 12, array.itemsize, "i" in dtype, ">" in dtype, 3)
    assert recognise(block + b"more bytes") == expected


@pytest.mark.parametrize(
    ("shape", "order", "expected"),
    [
        ((40, 3), "F", (3, True)),
        ((3, 40), "C", (3, True)),
        ((3, 40), "F", (3, False)),
        ((40, 1), "C", (1, False)),
        ((1, 40, 1), "F", (1, False)),
        ((20, 30, 3), "C", (3, False)),
        ((), "C", (1, False)),
    ],
)
def test_the_channels_of_an_array_are_its_shorter_side(shape, order, expected):
    assert recognise(npy(np.zeros(shape, "i2", order=order)))[-2:] == expected


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_a_sound_is_found_where_the_wave_module_put_it(width):
    assert recognise(wav(bytes(20 * width), width, 2)) == Layout(44, 20, width, width > 1, False, 2)


@pytest.mark.parametrize(("encoding", "expected"), [(1, Layout(80, 6, 3, True, False, 2)), (3, None)])
def test_an_extensible_header_among_other_chunks_counts_if_it_is_of_integers(encoding, expected):
    description = struct.pack("<HHIIHHHHII12x", 0xFFFE, 2, 8000, 48000, 6, 24, 22, 24, 3, encoding)
    chunks = [(b"JUNK", b"odd"), (b"fmt ", description), (b"data", bytes(18)), (b"LIST", b"notes")]
    assert recognise(chunk(b"RIFF", b"WAVE" + b"".join(chunk(*each) for each in chunks))) == expected


@pytest.mark.parametrize("encoding", [b"\0\0\0\1", b"\0\1\0\0"])
def test_a_big_endian_extensible_header_counts_as_sox_writes_it_too(encoding):
    description = struct.pack(">HHIIHHHHI4s12x", 0xFFFE, 2, 8000, 48000, 6, 24, 22, 24, 3, encoding)
    block = b"RIFX\0\0\0\x4eWAVEfmt \0\0\0\x28" + description + b"data\0\0\0\x12" + bytes(18)
    assert recognise(block) == Layout(68, 6, 3, True, True, 2)


@pytest.mark.parametrize(("dtype", "expected"), [("?", "u1"), ("<M8[ns]", "i8"), (">m8[10s]", "i8be")])
def test_booleans_and_times_are_integers(dtype, expected):
    assert recognise(npy(np.zeros(5, dtype))).dtype == expected


@pytest.mark.parametrize("block", [b"", b"text", npy([1.5]), npy(np.zeros(0, "i2")), wav(b"", 2)])
def test_a_block_without_integers_has_no_layout(block):
    assert recognise(block) is None


@pytest.mark.parametrize("whole", [npy(np.arange(30, dtype="<i4")), wav(bytes(60), 3, 2)], ids=["npy", "wav"])
def test_no_damaged_header_points_outside_the_block(whole):
    chance, layouts = random.Random(1), set()
    for _ in range(3000):
        block = bytearray(whole[: chance.randint(1, 2 * len(whole))])
        block[chance.randrange(min(len(block), 80))] = chance.choice(b"\0\1\2\xff09,")
        if layout := recognise(bytes(block)):
            assert 0 < layout.offset < layout.end <= len(block)
            assert layout.channels >= 1
            layouts.add(layout)
    assert len(layouts) > 10
