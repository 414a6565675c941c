"""Memory stays within its limit, and does not grow with the input."""

import re
import threading
import time
from pathlib import Path

import pytest

import mdlzip as library
from mdlzip.archive import workers
from tests.cli.support import KT, TEXT, complaint, linux_only, names, patched, zeros_archive
from tests.command import mdlzip

# Not getrusage, whose peak starts from that of the parent process.
MEASURED = patched(
    "import atexit, sys\natexit.register(lambda: sys.stderr.write(open('/proc/self/status').read()))"
)
BLOCK = 1 << 18


def peak_mib(*arguments, input):
    status = mdlzip("-T1", *arguments, input=input, command=MEASURED).stderr
    return int(re.search(rb"VmHWM:\s*(\d+) kB", status)[1]) / 1024


@linux_only
@pytest.mark.parametrize(
    ("arguments", "make_input"),
    [
        ((*KT, f"--block-size={BLOCK}"), lambda blocks: bytes(BLOCK * blocks)),
        (("-d",), lambda blocks: b"".join(zeros_archive(BLOCK, blocks))),
    ],
    ids=["compress", "decompress"],
)
def test_memory_does_not_grow_with_the_length_of_a_pipe(arguments, make_input):
    short, long = (peak_mib(*arguments, input=make_input(blocks)) for blocks in (4, 68))
    assert long - short < 6  # Holding on to the blocks would add 16 MiB.


def test_a_model_that_cannot_fit_names_a_limit_that_then_gives_the_usual_bytes(notes):
    line = complaint(mdlzip("--memlimit=1K", "notes", status=1))
    assert names() == ["notes"]
    need = re.search(r"needs (\d+) MiB of memory.*--memlimit \1MiB", line)[1]
    assert mdlzip("-M", f"{need}MiB", "-T8", "-c", "notes").stdout == library.compress(TEXT)


def test_decompression_obeys_the_limit_too(archive):
    assert "--memlimit" in complaint(mdlzip("-d", "-M1K", archive, status=1))


@pytest.mark.parametrize(("memlimit", "expected"), [(100, 1), (250, 2), (10_000, 4)])
def test_too_little_memory_means_fewer_threads(memlimit, expected):
    together, running, most = threading.Barrier(expected, timeout=30), [], []

    def task():
        running.append(None)
        together.wait()
        time.sleep(0.01)
        most.append(len(running))
        running.pop()

    list(workers.in_order(iter([(100, task)] * 8), workers.Resources(4, memlimit)))
    assert max(most) == expected


def test_the_default_limit_is_half_of_a_containers_share(monkeypatch):
    Path("unlimited").write_text("max\n")
    Path("limited").write_text(f"{600 << 20}\n")
    monkeypatch.setattr(workers, "_CONTAINER_LIMITS", ("missing", "unlimited", "limited"))
    assert workers.Resources().memory() == 300 << 20
