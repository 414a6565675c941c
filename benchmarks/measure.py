"""What the benchmarks share: running a command for its cost, and printing a table."""

import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

MDLZIP = str(Path(sys.executable).with_name("mdlzip"))


class Cost(NamedTuple):
    cpu_seconds: float
    peak_mib: float


def wait_for(process: subprocess.Popen[bytes]) -> Cost:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(usage.ru_utime + usage.ru_stime, peak_bytes / 2**20)


def run(command: Sequence[str | Path], **options: Any) -> Cost:
    return wait_for(subprocess.Popen(command, stdout=subprocess.DEVNULL, **options))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """In Markdown, aligned so that it reads well as text too."""
    table = [headings, *rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    for label, *figures in table:
        cells = [label.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]
        print("| " + " | ".join(cells) + " |")
