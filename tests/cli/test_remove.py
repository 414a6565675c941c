"""`--rm` deletes an input only when a checked copy is on disk."""

import os
from pathlib import Path

import pytest

from tests.cli.support import (
    ARCHIVE,
    KT,
    TEXT,
    bound_by_permissions,
    complaint,
    in_shell,
    names,
    patched,
    unpacked,
)
from tests.command import mdlzip

TRACED = patched("""
import os, stat, sys
from mdlzip.archive import blocks

def trace(owner, name, label):
    real = getattr(owner, name)
    setattr(owner, name, lambda *arguments: (print(label(*arguments), file=sys.stderr), real(*arguments))[1])

trace(blocks, "unpack", lambda *_: "decode")
trace(os, "fsync", lambda file: "sync-folder" if stat.S_ISDIR(os.fstat(file).st_mode) else "sync-file")
sys.addaudithook(lambda event, _: event in ("os.link", "os.rename") and print("name", file=sys.stderr))
sys.addaudithook(
    lambda event, arguments: event == "os.remove" and str(arguments[0]).startswith("notes")
    and print("unlink", file=sys.stderr)
)
""")


def after(function, statement):
    """The command, with a statement run each time that a function returns."""
    return patched(f"""
import os
from mdlzip.archive import blocks
real = {function}
def hooked(*arguments):
    result = real(*arguments)
    {statement}
    return result
{function} = hooked
""")


def test_rm_decodes_then_syncs_file_and_folder_then_unlinks_in_both_directions(notes):
    steps = [b"decode", b"sync-file", b"name", b"sync-folder", b"unlink"]
    assert mdlzip(*KT, "--rm", "notes", command=TRACED).stderr.split() == steps
    assert names() == ["notes.mdlz"]
    assert mdlzip("-d", "--rm", "notes.mdlz", command=TRACED).stderr.split() == steps
    assert (names(), notes.read_bytes()) == (["notes"], TEXT)


def test_rm_keeps_an_input_whose_archive_is_valid_but_holds_other_bytes(notes):
    faulty = after("blocks.pack", "result = real(arguments[0], arguments[1].upper(), *arguments[2:])")
    assert "does not decode to" in complaint(mdlzip(*KT, "--rm", "notes", command=faulty, status=1))
    assert names() == ["notes"]


@pytest.mark.parametrize(
    ("moment", "change"),
    [
        ("blocks.pack", "open('notes', 'ab', 0).write(b'more')"),
        ("os.fsync", "open('notes', 'r+b', 0).write(b'EDIT')"),
        ("os.fsync", "open('new', 'wb', 0).write(b'new'); os.replace('new', 'notes')"),
    ],
    ids=["grows-while-coded", "edited-after-the-comparison", "replaced-after-the-comparison"],
)
def test_rm_keeps_an_input_that_changed_meanwhile(notes, moment, change):
    result = mdlzip(*KT, "--rm", "notes", command=after(moment, change), status=1)
    assert "changed while it was being read" in complaint(result)
    assert notes.read_bytes() != TEXT


def test_rm_keeps_a_damaged_archive(archive):
    archive.write_bytes(ARCHIVE + b"junk")
    mdlzip("-d", "--rm", archive, status=1)
    assert names() == ["notes.mdlz"]


@pytest.mark.parametrize("flags", ["-t", "-l", "-dc > out", "-do /dev/stdout > out", "-dk", "-do >(cat)"])
def test_rm_never_deletes_without_a_new_regular_file_or_with_keep(archive, flags):
    mdlzip("--rm", archive, command=in_shell(f'"$@" {flags}'))
    assert archive.read_bytes() == ARCHIVE


def test_rm_says_why_it_keeps_an_input_that_goes_to_standard_output(notes):
    assert "notes: kept" in complaint(mdlzip(*KT, "--rm", "-c", "notes"))
    assert notes.exists()


def test_rm_reads_through_a_link_and_deletes_neither_it_nor_its_target(notes):
    os.symlink("notes", "link")
    assert "link: kept" in complaint(mdlzip(*KT, "--rm", "-f", "link"))
    assert Path("link").read_bytes() == unpacked("link.mdlz") == TEXT


def test_rm_reads_a_fifo_and_does_not_delete_it(notes):
    os.mkfifo("fifo")
    mdlzip(*KT, "--rm", "-o", "out", "fifo", command=in_shell('cat notes > fifo & "$@"'))
    assert Path("fifo").is_fifo()
    assert unpacked("out") == TEXT


def test_rm_fails_when_the_input_cannot_be_removed_and_keeps_the_output():
    os.mkdir("locked")
    Path("locked/notes").write_bytes(TEXT)
    os.chmod("locked", 0o555)
    result = mdlzip(*KT, "--rm", "-o", "out", "locked/notes", command=bound_by_permissions(), status=1)
    os.chmod("locked", 0o755)
    assert "cannot be removed: Permission denied" in complaint(result)
    assert unpacked("out") == TEXT
