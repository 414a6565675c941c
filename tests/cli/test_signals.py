"""A signal stops the command at once, and leaves nothing that looks like a result."""

import os
import signal
import time
from pathlib import Path

import pytest

from tests.cli.support import (
    KT,
    TEXT,
    in_shell,
    names,
    patched,
    started,
    unfinished_file,
    unpacked,
    wait_for,
    zeros_archive,
)
from tests.command import mdlzip

# Stays in one kernel call for minutes, so that no machine is fast enough to pass by finishing it.
ENDLESS_MODEL = """
from pathlib import Path
from mdlzip.kit import Model, compiled, hookimpl

@compiled
def spin(rounds):
    state = 1
    for _ in range(rounds):
        state = (state * 48271 + 1) % 2147483647
    return state

class Endless(Model):
    name = "endless"

    def run(self, channel):
        spin(1)
        Path("spinning").touch()
        spin(10**11)

@hookimpl
def mdlzip_models():
    return [Endless]
"""


def heeding(*numbers):
    """Python that undoes an inherited order to ignore signals, as a test run in the background has."""
    return f"import signal\nfor n in {[int(n) for n in numbers]}: signal.signal(n, signal.SIG_DFL)\n"


def seconds_to_stop(number):
    command = patched(heeding(number))
    with started("--plugin=endless.py", "-mendless", "--rm", "-f", "notes", command=command) as process:
        wait_for(lambda: os.path.exists("spinning") or process.poll() is not None)
        os.unlink("spinning")
        time.sleep(0.05)
        start = time.monotonic()
        process.send_signal(number)
        output = process.communicate(timeout=20)
        seconds = time.monotonic() - start
    assert (process.returncode, output) == (-number, (b"", b""))
    assert names() == ["endless.py", "notes"]
    return seconds


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda n: n.name)
def test_a_signal_inside_a_kernel_cleans_up_and_kills_within_half_a_second(notes, number):
    Path("endless.py").write_text(ENDLESS_MODEL)
    # A loaded machine can spoil one try. A command that waits for its kernel fails them all.
    assert any(seconds_to_stop(number) < 0.5 for _ in range(3))


def test_a_second_signal_during_the_cleanup_does_not_hang_it():
    twice = patched("""
import signal, sys
sys.addaudithook(lambda event, _: event == "os.remove" and not sent and send())
sent = []
def send():
    sent.append(True)
    signal.raise_signal(signal.SIGTERM)
""")
    with started(*KT, "-o", "out", command=twice) as process:
        unfinished_file()
        process.terminate()
        assert process.wait(20) == -signal.SIGTERM
    assert names() == []


def test_sigkill_leaves_nothing_under_the_final_name():
    with started(*KT, "-T1", "--block-size=4K", "-o", "out") as process:
        process.stdin.write(TEXT * 10)
        process.stdin.flush()
        partial = unfinished_file()
        wait_for(lambda: partial.stat().st_size)
    assert process.returncode == -signal.SIGKILL
    assert names() == [partial.name]


def test_a_hangup_is_ignored_under_nohup():
    with started(*KT, "-o", "out", command=in_shell('trap "" HUP; exec "$@"')) as process:
        unfinished_file()
        process.send_signal(signal.SIGHUP)
        process.communicate(TEXT)
    assert unpacked("out") == TEXT


@pytest.mark.parametrize("arguments", ["-cmkt notes", "-dc notes.mdlz", "-l notes.mdlz", "models", "--help"])
def test_a_closed_pipe_kills_silently_by_sigpipe(notes, archive, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        assert mdlzip(*arguments.split(), stdout=pipe, status=-signal.SIGPIPE).stderr == b""


def test_a_reader_that_leaves_midway_stops_the_work():
    Path("zeros.mdlz").write_bytes(b"".join(zeros_archive(1 << 16, 100)))
    with started("-dc", "zeros.mdlz") as process:
        assert process.stdout.read(10) == bytes(10)
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (-signal.SIGPIPE, b"")
