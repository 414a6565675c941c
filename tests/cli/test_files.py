"""Which file is written, with what metadata, and what is refused."""

import json
import os
import stat
from pathlib import Path

import pytest

from tests.cli.support import (
    ARCHIVE,
    KT,
    TEXT,
    bound_by_permissions,
    complaint,
    in_shell,
    linux_only,
    names,
    patched,
    started,
    unfinished_file,
    unpacked,
)
from tests.command import mdlzip


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def test_success_is_silent_keeps_the_input_and_copies_mtime_and_mode_without_setuid(notes):
    notes.chmod(0o4751)
    os.utime(notes, ns=(0, 1_000_000_000_000_000_000))

    packing = mdlzip(*KT, "notes")
    assert notes.read_bytes() == TEXT
    notes.unlink()
    unpacking = mdlzip("-d", "notes.mdlz")

    assert packing.stdout + packing.stderr + unpacking.stdout + unpacking.stderr == b""
    assert notes.read_bytes() == TEXT
    assert names() == ["notes", "notes.mdlz"]
    for name in names():
        assert (mode(name), os.stat(name).st_mtime) == (0o751, 1_000_000_000)


def test_the_output_is_private_while_written_and_from_a_pipe_ends_with_the_umask():
    with started(*KT, "-o", "out", umask=0o022) as process:
        assert mode(unfinished_file()) == 0o600
        process.communicate(TEXT)
    assert mode("out") == 0o644


def test_a_private_file_that_is_replaced_from_a_pipe_stays_private():
    Path("out").touch(0o600)
    mdlzip(*KT, "-fo", "out", input=TEXT, umask=0o022)
    assert mode("out") == 0o600


def test_dot_dot_after_a_link_means_the_parent_of_its_target(notes):
    os.makedirs("far/inner")
    os.mkdir("far/beside")
    os.symlink("far/inner", "link")
    mdlzip(*KT, "-o", "link/../beside/out", "notes")
    assert unpacked("far/beside/out") == TEXT


def test_an_existing_output_is_replaced_only_with_force_and_never_by_answering_yes(notes):
    Path("notes.mdlz").write_bytes(b"old")
    result = mdlzip(*KT, "notes", input=b"y\n", status=1)
    assert complaint(result) == "mdlzip: notes: notes.mdlz already exists; use -f to replace it"
    assert Path("notes.mdlz").read_bytes() == b"old"

    mdlzip(*KT, "-f", "notes")
    assert unpacked("notes.mdlz") == TEXT


def test_an_output_that_appears_during_the_work_is_not_replaced():
    with started(*KT, "-o", "out") as process:
        unfinished_file()
        Path("out").write_bytes(b"theirs")
        assert b"already exists" in process.communicate(TEXT)[1]
    assert (process.returncode, names(), Path("out").read_bytes()) == (1, ["out"], b"theirs")


def test_a_dangling_link_counts_as_an_existing_output(notes):
    os.symlink("nowhere", "notes.mdlz")
    assert "already exists" in complaint(mdlzip(*KT, "notes", status=1))
    assert names() == ["notes", "notes.mdlz"]


@pytest.mark.parametrize("target", ["other", "nowhere", os.devnull])
def test_force_replaces_a_link_that_is_in_the_way_and_never_writes_through_it(notes, target):
    Path("other").write_bytes(b"other")
    os.symlink(target, "notes.mdlz")
    mdlzip(*KT, "-f", "notes")
    assert unpacked("notes.mdlz") == TEXT
    assert Path("other").read_bytes() == b"other"
    assert names() == ["notes", "notes.mdlz", "other"]


def test_a_link_that_o_names_is_followed(notes):
    Path("target").touch()
    os.symlink("target", "link")
    mdlzip(*KT, "-fo", "link", "notes")
    assert os.path.islink("link")
    assert unpacked("target") == TEXT


def test_forced_decompression_of_a_damaged_archive_leaves_the_old_file(notes):
    notes.write_bytes(b"old")
    Path("notes.mdlz").write_bytes(ARCHIVE + ARCHIVE[:-1])
    assert "notes.mdlz: damaged" in complaint(mdlzip("-df", "notes.mdlz", status=1))
    assert notes.read_bytes() == b"old"
    assert names() == ["notes", "notes.mdlz"]


@pytest.mark.parametrize(
    "arguments",
    ["-o notes notes", "-o hard notes", "-o soft notes", "-o notes < notes", "-c notes >> notes"],
)
def test_the_input_is_never_its_own_output_even_with_force(notes, arguments):
    os.link("notes", "hard")
    os.symlink("notes", "soft")
    result = mdlzip(*KT, "-f", command=in_shell(f'"$@" {arguments}'), status=1)
    assert "the output is the input itself" in complaint(result)
    assert notes.read_bytes() == TEXT


def test_a_fifo_that_o_names_is_written_to_and_not_replaced(notes):
    os.mkfifo("fifo")
    with open(os.open("fifo", os.O_RDONLY | os.O_NONBLOCK), "rb") as fifo:
        mdlzip(*KT, "-fo", "fifo", "notes")
        assert fifo.read() == ARCHIVE
    assert Path("fifo").is_fifo()


def test_a_device_that_o_names_is_written_to_and_not_replaced(notes):
    controller, device = os.openpty()  # A device of the test's own, so a failure harms nothing.
    with open(controller, "rb", 0) as screen, open(device, "wb"):
        mdlzip(*KT, "-fo", os.ttyname(device), "notes")
        assert screen.read(4) == ARCHIVE[:4]
        assert Path(os.ttyname(device)).is_char_device()


def test_a_pipe_as_input_needs_c_or_o_and_is_refused_without_waiting_for_a_writer(notes):
    os.mkfifo("fifo")
    assert "-c or -o" in complaint(mdlzip(*KT, "fifo", status=1))
    assert mdlzip(*KT, "-c", command=in_shell('"$@" <(cat notes)')).stdout == ARCHIVE


def test_a_folder_as_input_points_to_r_and_tar():
    os.mkdir("folder")
    line = complaint(mdlzip(*KT, "folder", status=1))
    assert all(part in line for part in ("folder: ", "-r", "tar -I mdlzip"))


def test_a_folder_as_output_is_refused(notes):
    os.mkdir("folder")
    assert "is a folder" in complaint(mdlzip(*KT, "-fo", "folder", "notes", status=1))
    assert "-o needs a file name" in complaint(mdlzip(*KT, "-o", "new/", "notes", status=2))
    assert names() == ["folder", "notes"]


def test_an_archive_is_compressed_again_only_with_force(archive):
    assert "already ends in .mdlz; use -f" in complaint(mdlzip(*KT, archive, status=1))
    assert names() == ["notes.mdlz"]
    mdlzip(*KT, "-f", archive)
    assert unpacked("notes.mdlz.mdlz") == ARCHIVE


def test_a_name_that_gives_no_output_name_is_skipped_on_d():
    odd = ["...mdlz", "..mdlz", ".mdlz", "notes.bin"]
    for name in odd:
        Path(name).write_bytes(ARCHIVE)
    lines = mdlzip("-df", *odd, status=1).stderr.decode().splitlines()
    reason = "skipped, since its name is not of the form FILE.mdlz; use -c or -o"
    assert lines == [f"mdlzip: {name}: {reason}" for name in odd]
    assert mdlzip("-dc", *odd).stdout == TEXT * 4


def test_one_failing_input_does_not_stop_the_rest(notes):
    Path("first").write_bytes(b"1")
    result = mdlzip(*KT, "first", "missing", "notes", status=1)
    assert complaint(result) == "mdlzip: missing: No such file or directory"
    assert (unpacked("first.mdlz"), unpacked("notes.mdlz")) == (b"1", TEXT)


ODD_NAMES = {
    "two words": "two words",
    "-dash": "-dash",
    "café": "café",
    os.fsdecode(b"caf\xe9"): r"caf\xe9",
    "new\nline\x1b": r"new\nline\x1b",
    "[bold]x:smile:": "[bold]x:smile:",
    "dot.": "dot.",
}


@linux_only
def test_odd_names_round_trip_and_are_shown_safely_in_messages_listings_and_reports():
    utf8 = {"PYTHONUTF8": "1"}
    archives = [f"{name}.mdlz" for name in ODD_NAMES]
    for name in ODD_NAMES:
        Path(name).write_bytes(TEXT)

    shown = [
        mdlzip("report", *KT, "--", *ODD_NAMES, env=utf8).stdout,
        mdlzip(*KT, "-v", "--rm", "--", *ODD_NAMES, env=utf8).stderr,
        mdlzip("-l", "--", *archives, env=utf8).stdout,
    ]
    mdlzip("-d", "--", *archives)
    objects = mdlzip("report", *KT, "--json", "--", *ODD_NAMES).stdout.splitlines()

    assert all(Path(name).read_bytes() == TEXT for name in ODD_NAMES)
    assert [name for text in shown for name in ODD_NAMES.values() if name not in text.decode()] == []
    assert [json.loads(line)["bytes"] for line in objects] == [len(TEXT)] * len(ODD_NAMES)


def test_reports_and_listings_work_where_only_ascii_can_be_shown():
    Path("café").write_bytes(TEXT)
    only_ascii = {"PYTHONIOENCODING": "ascii"}
    assert rb"caf\xe9" in mdlzip(*KT, "--report", "café", env=only_ascii).stderr
    assert rb"caf\xe9" in mdlzip("-l", "café.mdlz", env=only_ascii).stdout


def test_the_longest_name_works_and_a_longer_output_is_named_in_the_error():
    fits = "n" * (os.pathconf(".", "PC_NAME_MAX") - len(".mdlz"))
    for name in (fits, fits + "n"):
        Path(name).write_bytes(TEXT)
    result = mdlzip(*KT, fits, fits + "n", status=1)
    assert complaint(result).endswith(f"{fits}n.mdlz: File name too long")
    assert names() == [fits, f"{fits}.mdlz", f"{fits}n"]


# Small blocks wait in the buffer, so that the write which fails is the final flush.
@pytest.mark.parametrize("data", [TEXT[:2500], TEXT * 20], ids=["final-flush", "midway"])
def test_a_file_size_limit_fails_keeps_the_input_and_leaves_no_partial_file(notes, data):
    notes.write_bytes(data)
    result = mdlzip(*KT, "--block-size=500", "--rm", "notes", command=in_shell('ulimit -f 1; "$@"'), status=1)
    assert complaint(result) == "mdlzip: notes: File too large"
    assert (names(), notes.read_bytes()) == (["notes"], data)


def test_a_full_disk_that_shows_only_on_sync_fails_and_leaves_no_partial_file(notes):
    full = patched(
        "import errno, os\ndef fsync(_): raise OSError(errno.ENOSPC, 'No space')\nos.fsync = fsync"
    )
    assert "No space" in complaint(mdlzip(*KT, "--rm", "notes", command=full, status=1))
    assert names() == ["notes"]


def test_a_read_only_folder_is_an_error_that_names_the_output(notes):
    os.mkdir("locked", 0o555)
    result = mdlzip(*KT, "-o", "locked/out", "notes", command=bound_by_permissions(), status=1)
    assert complaint(result) == "mdlzip: notes: cannot create locked/out: Permission denied"


def test_force_works_in_a_folder_that_cannot_be_listed(notes):
    os.mkdir("drop", 0o300)
    Path("drop/out").touch()
    mdlzip(*KT, "-fo", "drop/out", "notes", command=bound_by_permissions())
    os.chmod("drop", 0o700)
    assert unpacked("drop/out") == TEXT


def test_recursion_round_trips_a_tree_and_warns_of_each_link_and_fifo(notes):
    os.makedirs("tree/deep")
    Path("tree/deep/a").write_bytes(TEXT)
    Path("tree/b.mdlz").write_bytes(ARCHIVE)
    os.symlink("../notes", "tree/link")
    os.symlink("..", "tree/up")
    os.mkfifo("tree/fifo")

    warnings = mdlzip(*KT, "-r", "--rm", "tree").stderr.decode().splitlines()
    assert [line.split(": ")[1] for line in warnings] == ["tree/fifo", "tree/link", "tree/up"]
    assert (names(), names("tree/deep")) == (["notes", "tree"], ["a.mdlz"])

    assert mdlzip("--decompress", "--recursive", "--quiet", "tree").stderr == b""
    assert Path("tree/deep/a").read_bytes() == Path("tree/b").read_bytes() == TEXT


@pytest.mark.parametrize("folder_mode", [0o000, 0o400], ids=["unlistable", "unsearchable"])
def test_recursion_fails_when_it_cannot_reach_a_file(folder_mode):
    os.makedirs("tree/locked")
    Path("tree/locked/a").touch()
    os.chmod("tree/locked", folder_mode)
    result = mdlzip(*KT, "-r", "tree", command=bound_by_permissions(), status=1)
    os.chmod("tree/locked", 0o700)
    assert "Permission denied" in complaint(result)
