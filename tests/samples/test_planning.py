import io
import random
import struct
import subprocess
import sys
import tarfile

import numpy as np
import pytest

import mdlzip
from corpora import sources
from tests.numeric.test_base_layout import chunk, npy, wav
from tests.samples.signals import normal_bits, packed, resonance

STEREO = np.stack([resonance(30_000, 100, 1), resonance(30_000, 100, 2)], axis=1)
IDEAL_BYTES = STEREO.size * normal_bits(100) / 8


def planned(data, **options):
    """The models that the default chooses, and the size of an archive that was decoded."""
    archive = mdlzip.compress(data, **options)
    assert mdlzip.decompress(archive) == data
    return mdlzip.report(data, **options).model, len(archive)


def extensible(frames, tail):
    description = struct.pack("<HHIIHHHHII12x", 0xFFFE, 2, 8000, 48000, 6, 24, 22, 24, 3, 1)
    chunks = [(b"JUNK", b"odd"), (b"fmt ", description), (b"data", frames), (b"LIST", tail)]
    return chunk(b"RIFF", b"WAVE" + b"".join(chunk(*each) for each in chunks))


def tar_of(*members):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for number, member in enumerate(members):
            info = tarfile.TarInfo(str(number))
            info.size = len(member)
            archive.addfile(info, io.BytesIO(member))
    return file.getvalue()


FILES = {
    "wav": wav(packed(STEREO), 2, 2),
    "extensible": extensible(packed(STEREO, 3), b"notes"),
    "32-bit": wav(packed(STEREO, 4), 4, 2),
    "npy": npy(STEREO.astype(">i2")),
    "fortran": npy(np.asfortranarray(STEREO)),
}


@pytest.mark.parametrize("name", FILES)
def test_a_recording_goes_whole_to_samples(name):
    model, size = planned(FILES[name])
    assert model == "samples"
    assert size < 1.02 * IDEAL_BYTES


@pytest.mark.parametrize("name", FILES)
def test_every_block_of_a_long_recording_goes_to_samples(name):
    model, size = planned(FILES[name], block_size=45_001)
    assert all(each.startswith("samples") for each in model.split(" + "))
    assert size < 1.05 * IDEAL_BYTES


def test_a_pipe_with_no_stated_length_is_followed_to_its_end():
    data = FILES["wav"][:40] + b"\xff" * 4 + FILES["wav"][44:] + b"x"
    command = [sys.executable, "-m", "mdlzip", "--block-size=40001"]
    archive = subprocess.run(command, input=data, capture_output=True, check=True).stdout
    assert mdlzip.decompress(archive) == data
    assert len(archive) < 1.05 * IDEAL_BYTES


@pytest.mark.parametrize("block_size", [None, 100_003])
def test_recordings_are_found_inside_a_tar(block_size):
    text, mono = sources.draw(sources.prose, 50_000), resonance(STEREO.size, 100, 3)
    other = np.asfortranarray(resonance(STEREO.size, 100, 4).reshape(2, -1).T.astype("i2"))
    data = tar_of(FILES["extensible"], text, wav(packed(mono), 2), npy(other))
    model, size = planned(data, block_size=block_size)
    assert "samples:dtype=i3,channels=2" in model
    assert size < 1.04 * 3 * IDEAL_BYTES + 1.1 * len(mdlzip.compress(text))


def test_a_long_chunk_after_the_sound_goes_to_mix():
    text = sources.draw(sources.prose, 60_000)
    model, size = planned(extensible(packed(STEREO, 3), text))
    assert "mix" in model
    assert size < 1.02 * (IDEAL_BYTES + len(mdlzip.compress(text)))


def test_a_loop_is_paid_for_once():
    assert planned(wav(packed(STEREO) * 5, 2, 2))[1] < 1.05 * IDEAL_BYTES


def picture(height, width):
    """Its bytes are all letters."""
    down, across = np.mgrid[:height, :width]
    noise = np.random.default_rng(0).normal(0, 2, down.shape)
    return (90 + 25 * np.sin(across / 9) * np.cos(down / 7) + 10 * (across // 40 % 2) + noise).astype("u1")


def test_a_picture_that_looks_like_text_is_coded_as_a_picture():
    model, _ = planned(npy(picture(300, 400)))
    assert "lms/" in model


ARRAYS = {
    "runs": np.repeat(np.random.default_rng(0).integers(0, 50, 2000), 50),
    "32-bit tone": (2e9 * np.sin(0.0712345 * np.arange(50_000))).astype("i4"),
    "time along the shorter side": np.random.default_rng(0)
    .integers(-30, 31, (300, 700), "i2")
    .cumsum(0, "i2"),
    "one missing": np.append(np.random.default_rng(0).integers(0, 2000, 60_000).cumsum(), -(2**63)),
    "ramp": np.arange(100_000),
}


@pytest.mark.parametrize("name", ARRAYS)
def test_an_array_is_no_larger_than_under_samples_or_without_its_header(name):
    data = npy(ARRAYS[name])
    rivals = mdlzip.compress(data, "samples"), mdlzip.compress(ARRAYS[name].tobytes())
    assert planned(data)[1] < 1.03 * min(map(len, rivals)) + 120


@pytest.mark.parametrize("kind", [sources.prose, sources.log])
def test_a_header_that_lies_costs_little(kind):
    text = sources.draw(kind, 100_000)
    model, size = planned(wav(text, 2, 2))
    assert "samples" not in model
    assert size < len(mdlzip.compress(text)) + 200


@pytest.mark.parametrize("name", ["extensible", "fortran"])
def test_a_damaged_header_loses_nothing(name):
    chance = random.Random(0)
    for _ in range(60):
        data = bytearray(FILES[name][: chance.choice([100, 9001, 30_000])])
        data[chance.randrange(90)] = chance.choice(b"\0\1\2\3\xff09,")
        data = chance.choice([b"", b"before"]) + data
        assert mdlzip.decompress(mdlzip.compress(data, block_size=chance.choice([7000, 50_000]))) == data
