"""Inputs and small tools for the tests of the command."""

import contextlib
import io
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import mdlzip as library
from mdlzip.archive.frames import Frame, read_frames
from tests.command import COMMAND

KT = ("-m", "kt")
TEXT = b"".join(b"line %d of the notes\n" % number for number in range(300))
ARCHIVE = library.compress(TEXT, "kt")

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def names(folder="."):
    """Everything in a folder, so that a leftover temporary file shows."""
    return sorted(os.listdir(folder))


def unpacked(path):
    return library.decompress(Path(path).read_bytes())


def complaint(result):
    """The one line on standard error."""
    (line,) = result.stderr.decode().splitlines()
    assert line.startswith("mdlzip: ")
    return line


def zeros_archive(block_size, blocks):
    """The pieces of an archive of zeros, for which only one block is ever encoded."""
    ((header, payload),) = read_frames(io.BytesIO(library.compress(bytes(block_size), "kt")))
    for number in range(blocks):
        link = header.check if number else 0
        header = header._replace(offset=number * block_size, is_last=number == blocks - 1, link=link)
        yield from Frame(header, payload).pieces()


def patched(code):
    """The command, run after some Python that watches or breaks what lies beneath it."""
    return [sys.executable, "-c", f"{code}\nfrom mdlzip.cli import main\nmain()"]


def in_shell(line):
    """The command, started by a line of bash in which "$@" stands for it."""
    return ["bash", "-c", line, "bash", *COMMAND]


def bound_by_permissions():
    """The command, without root's power to ignore a file's mode."""
    if os.geteuid():
        return COMMAND
    dropping = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    if not shutil.which("setpriv") or subprocess.run([*dropping, "true"]).returncode:
        pytest.skip("root ignores permissions")
    return [*dropping, *COMMAND]


@contextlib.contextmanager
def started(*arguments, command=COMMAND, **options):
    """A running command, which does not outlive the test."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*command, *arguments], **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def unfinished_file():
    return wait_for(lambda: next(Path().glob(".mdlzip-*.tmp"), None))
