"""Salvage writes exactly the original, less the ranges that it lists."""

import itertools
import random

import pytest

from mdlzip import DamagedError, UnsupportedError, compress
from mdlzip.archive import salvage
from tests.command import mdlzip
from tests.damage.archives import BLOCK, flipped, forged, salvaged, sample, stored, without

A, B = (random.Random(seed).randbytes(40) for seed in (1, 2))
a, b = (stored(*(original[at : at + 10] for at in range(0, 40, 10))) for original in (A, B))


def no_header(frame):
    return flipped(frame, 5)


def no_payload(frame):
    return flipped(frame, -6)


# Each is the pieces of a file, the originals of the archives in it, and what is lost.
CASES = {
    "intact": (a, [A], []),
    "header": ([a[0], no_header(a[1]), *a[2:]], [A], [(1, 10, 20)]),
    "first-header": ([no_header(a[0]), *a[1:]], [A], [(1, 0, 10)]),
    "last-header": ([*a[:3], no_header(a[3])], [A], [(1, 30, None)]),
    "payloads": ([a[0], no_payload(a[1]), no_payload(a[2]), a[3]], [A], [(1, 10, 30)]),
    "last-payload": ([*a[:3], no_payload(a[3])], [A], [(1, 30, 40)]),
    "inserted-between": ([a[0], b"\x89MDZ junk", *a[1:]], [A], []),
    "inserted-inside": ([*a[:3], a[3][:-8], b"junk", a[3][-8:]], [A], [(1, 30, 40)]),
    "deleted": ([a[0], a[1][:-9], *a[2:]], [A], [(1, 10, 20)]),
    "deleted-twice": ([a[0][:-9], a[1][:-9], *a[2:]], [A], [(1, 0, 20)]),
    "cut-at-a-boundary": (a[:2], [A], [(1, 20, None)]),
    "cut-in-the-last-block": ([*a[:3], a[3][:-1]], [A], [(1, 30, 40)]),
    "repeated": ([a[0], a[0], a[1], a[2], a[1], a[3], a[3]], [A], []),
    "damaged-then-repeated": ([a[0], no_payload(a[1]), *a[1:]], [A], []),
    "repeated-and-damaged": ([*a[:2], no_payload(a[1]), *a[2:]], [A], []),
    "foreign": ([a[0], b[1], *a[2:]], [A, B], [(1, 10, 20), (2, 0, 10), (2, 20, None)]),
    "joined": ([*a, b[0], no_payload(b[1]), *b[2:]], [A, B], [(2, 10, 20)]),
    "joined-after-a-cut": (a[:2] + b, [A, B], [(1, 20, None)]),
    "joined-after-a-lost-start": (a[2:] + b, [A, B], [(1, 0, 20)]),
    "joined-with-no-start": (a + b[2:], [A, B], [(2, 0, 20)]),
    "joined-and-overlapping": (a[:2] + stored(B[:15], B[15:])[1:], [A, B], [(1, 20, None), (2, 0, 15)]),
    "twins": (a + a, [A, A], []),
    "first-twin-damaged": ([a[0], no_header(a[1]), *a[2:], *a], [A, A], [(1, 10, 20)]),
    "second-twin-damaged": ([*a, no_header(a[0]), *a[1:]], [A, A], [(2, 0, 10)]),
    "whole-first-archive": ([no_header(*stored(A)), *b], [A, B], [(1, 0, None)]),
    "whole-middle-archive": ([*a, no_header(*stored(A)), *b], [A, A, B], [(2, 0, None)]),
    "whole-last-archive": ([*a, b[0][:7]], [A, B], [(2, 0, None)]),
    "empty-archive-between": (a + stored(b"") + b[:3], [A, b"", B], [(3, 30, None)]),
    "does-not-decode": ([forged("", 3, b"abc"), *a], [b"abc", A], [(1, 0, 3)]),
}


@pytest.mark.parametrize("name", CASES)
def test_the_output_is_the_original_less_the_listed_ranges(name):
    pieces, originals, lost = CASES[name]
    assert salvaged(b"".join(pieces)) == (without(lost, *originals), lost)


def test_blocks_in_any_order_are_all_recovered():
    for frames in itertools.permutations(a):
        assert salvaged(b"".join(frames)) == (A, [])


@pytest.mark.parametrize(
    "damage", [flipped, lambda frame, at: frame[:at] + frame[at + 1 :]], ids=["flip", "delete"]
)
def test_damage_to_any_byte_of_joined_archives_costs_only_its_block(damage):
    frames = a + b
    for number, frame in enumerate(frames):
        for at in range(len(frame)):
            output, lost = salvaged(b"".join([*frames[:number], damage(frame, at), *frames[number + 1 :]]))
            assert output == without(lost, A, B) == (A + B)[: 10 * number] + (A + B)[10 * number + 10 :]


@pytest.mark.parametrize("damage", [no_header, no_payload])
def test_an_archive_stored_inside_a_damaged_block_stays_hidden(damage):
    inner = compress(random.Random(0).randbytes(500), "kt")
    outer = stored(A, inner, B)
    assert compress(inner, "kt") == stored(inner)[0]
    assert salvaged(outer[0] + damage(outer[1]) + outer[2]) == (A + B, [(1, 40, 40 + len(inner))])


def test_frames_that_show_inside_an_intact_payload_are_only_data():
    disguised = bytes((byte - 1) % 256 for byte in b"".join(b))
    outer = stored(A, disguised)
    assert b[1] in outer[1]
    assert salvaged(no_payload(outer[0]) + outer[1]) == (disguised, [(1, 0, 40)])


@pytest.mark.parametrize("scan_size", range(1, 9))
def test_a_magic_that_straddles_two_reads_is_found_once(scan_size, monkeypatch):
    monkeypatch.setattr(salvage, "_SCAN_SIZE", scan_size)
    assert salvaged(b"".join(stored(A) + b)) == (A + B, [])


@pytest.mark.parametrize("file", [b"", b"plain text", no_header(a[0])])
def test_a_file_with_no_header_is_refused(file):
    with pytest.raises(DamagedError, match="no block's header has survived"):
        salvaged(file)


def test_a_missing_model_is_not_taken_for_damage():
    archive = b"".join(a) + forged("later", 9)
    with pytest.raises(UnsupportedError, match="needs model 'later'"):
        salvaged(archive)
    assert mdlzip("-d", "--salvage", input=archive, status=1).stdout == b""


def test_the_command_writes_the_intact_blocks_lists_the_rest_and_keeps_the_archive(tmp_path):
    originals, frames = sample()
    damaged = b"".join([frames[0], no_payload(frames[1]), *frames[2:4], frames[4][:9]])
    archive = tmp_path / "a.mdlz"
    archive.write_bytes(damaged)

    result = mdlzip("-d", "--salvage", "--rm", "a.mdlz", cwd=tmp_path, status=1)

    assert (tmp_path / "a").read_bytes() == originals[0] + originals[2] + originals[3]
    assert archive.read_bytes() == damaged
    *losses, verdict = result.stderr.decode().splitlines()
    assert losses == [
        f"mdlzip: a.mdlz: lost bytes {BLOCK} to {2 * BLOCK - 1}",
        f"mdlzip: a.mdlz: lost bytes {4 * BLOCK} to the end",
    ]
    assert "the archive is kept" in verdict


@pytest.mark.parametrize(
    ("name", "status", "said"),
    [
        ("intact", 0, ""),
        ("repeated", 1, "damaged"),
        ("inserted-between", 1, "damaged"),
        ("joined", 1, "lost bytes 10 to 19 of joined archive 2"),
    ],
)
def test_the_command_salvages_a_pipe_and_fails_for_any_damage(name, status, said):
    pieces, originals, lost = CASES[name]
    result = mdlzip("-d", "--salvage", input=b"".join(pieces), status=status)
    assert result.stdout == without(lost, *originals)
    assert said in result.stderr.decode()
    assert result.stderr.count(b"lost bytes") == len(lost)


def test_it_writes_nothing_when_no_block_is_intact(tmp_path):
    (tmp_path / "x.mdlz").write_bytes(b"".join(map(no_payload, a)))
    (tmp_path / "out").write_bytes(b"precious")
    result = mdlzip("-df", "--salvage", "x.mdlz", "-o", "out", cwd=tmp_path, status=1)
    assert b"nothing was written" in result.stderr
    assert (tmp_path / "out").read_bytes() == b"precious"


def test_it_never_replaces_what_may_be_the_whole_original(tmp_path):
    (tmp_path / "x.mdlz").write_bytes(b"".join(a[:2]))
    (tmp_path / "x").write_bytes(A)
    assert b"use -o" in mdlzip("-df", "--salvage", "x.mdlz", cwd=tmp_path, status=1).stderr
    assert (tmp_path / "x").read_bytes() == A
