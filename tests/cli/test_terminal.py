"""What happens only on a terminal."""

import contextlib
import os
import re
import select
import signal
import time

import pytest

from tests.cli.support import ARCHIVE, KT, TEXT, complaint, patched, started, wait_for
from tests.command import mdlzip

SCREEN = os.environ | {"TERM": "xterm", "COLUMNS": "80"}
LONGER_THAN_THE_BARS_DELAY = 1.2

# Makes the work long on any machine.
SLOWED = patched("""
import time
from mdlzip.archive import blocks
real = blocks.pack
blocks.pack = lambda *arguments: time.sleep(0.1) or real(*arguments)
""")


class Terminal:
    def __init__(self):
        self.controller, self.device = os.openpty()
        self._shown = b""

    def shown(self):
        while select.select([self.controller], [], [], 0.05)[0]:
            self._shown += os.read(self.controller, 1 << 16)
        return self._shown


@pytest.fixture
def terminal():
    terminal = Terminal()
    yield terminal
    os.close(terminal.controller)
    os.close(terminal.device)


def test_compressed_bytes_go_to_a_terminal_only_with_force(terminal):
    assert "use -f" in complaint(mdlzip(*KT, input=b"a", stdout=terminal.device, status=1))
    assert terminal.shown() == b""
    mdlzip(*KT, "-f", input=b"a", stdout=terminal.device)
    assert terminal.shown().startswith(ARCHIVE[:4])


@pytest.mark.parametrize("flag", ["-d", "-t", "-l"])
def test_compressed_bytes_are_not_read_from_a_terminal(terminal, flag):
    assert "use -f" in complaint(mdlzip(flag, stdin=terminal.device, status=1))


def test_force_reads_from_a_terminal(terminal):
    os.write(terminal.controller, b"typed\n\4\4")
    assert "not an mdlzip archive" in complaint(mdlzip("-df", stdin=terminal.device, status=1))


def test_long_work_shows_a_bar_with_rate_and_time_left_and_a_signal_clears_it(terminal, notes):
    with started(
        *KT, "-T1", "--block-size=10", "notes", command=SLOWED, stderr=terminal.device, env=SCREEN
    ) as job:
        wait_for(
            lambda: re.search(rb"notes.*\d \w+/s.*\d:\d\d:\d\d", terminal.shown()) or job.poll() is not None
        )
        job.terminate()
        assert job.wait(20) == -signal.SIGTERM
    assert terminal.shown().endswith(b"\r\x1b[2K")
    assert b"\x1b[?25l" not in terminal.shown()  # It would hide the cursor.


def test_there_is_no_bar_off_a_terminal_with_q_or_over_typed_input(terminal):
    cases = {
        "piped": ((), {}),
        "quiet": (("-q",), {"stderr": terminal.device}),
        "typed": ((), {"stderr": terminal.device, "stdin": terminal.device}),
    }
    with contextlib.ExitStack() as stack:
        jobs = []
        for folder, (flags, streams) in cases.items():
            os.mkdir(folder)
            options = {"cwd": folder, "env": SCREEN | {"FORCE_COLOR": "1"}} | streams
            jobs.append(stack.enter_context(started(*KT, "-o", "out", *flags, **options)))
        wait_for(lambda: all(map(os.listdir, cases)))
        time.sleep(LONGER_THAN_THE_BARS_DELAY)
        assert jobs[0].communicate(TEXT)[1] == b""
    assert terminal.shown() == b""


def test_a_notice_is_not_repeated_for_each_kernel(terminal, notes):
    noticing = patched("""
import logging
from mdlzip.archive import blocks
real = blocks.pack
blocks.pack = lambda *arguments: logging.getLogger("mdlzip.jit").info("a notice") or real(*arguments)
""")
    mdlzip(*KT, "--block-size=1K", "notes", command=noticing, stderr=terminal.device)
    assert terminal.shown().count(b"a notice") == 1


def test_the_first_compilation_is_announced_once_and_on_a_terminal_only(terminal, notes):
    notice = b"compiling for this CPU"
    assert mdlzip(*KT, "-c", "notes", env={"MDLZIP_CACHE_DIR": "cold"}).stderr == b""
    for _ in range(2):
        with started(
            *KT, "-f", "notes", stderr=terminal.device, env=SCREEN | {"MDLZIP_CACHE_DIR": "new"}
        ) as job:
            wait_for(lambda: terminal.shown() is not None and job.poll() is not None)
        assert terminal.shown().count(notice) == 1
