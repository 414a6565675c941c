"""Everything that the command says: messages, the progress bar, and tables."""

from __future__ import annotations

import contextlib
import io
import logging
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, BinaryIO, TextIO

import click

from mdlzip.archive.meter import Meter
from mdlzip.archive.stdout import claim_stdout
from mdlzip.errors import MdlzipError, SpecError
from mdlzip.render.text import printable

if TYPE_CHECKING:
    from rich.console import RenderableType

FAILURES = (MdlzipError, OSError, MemoryError)

_BAR_AFTER_SECONDS = 0.5
_BAR_INTERVAL_SECONDS = 0.1
_BAR_NAME_WIDTH = 24

log = logging.getLogger("mdlzip")
_bar_is_shown = threading.Event()


class _Messages(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._notices: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message not in self._notices:
            say(message)
        if record.levelno == logging.INFO:
            self._notices.add(message)  # One job can compile several kernels.


def say(message: str) -> None:
    """One line on standard error. The work goes on even if nobody can be told."""
    if sys.stderr is not None:
        with contextlib.suppress(OSError):
            print(f"mdlzip: {printable(message)}", file=sys.stderr, flush=True)


def be_quiet() -> None:
    log.setLevel(logging.ERROR)


def run_command(command: click.Command, name: str, arguments: list[str]) -> int:
    """Run a command, and turn what goes wrong into a message and an exit status."""
    log.addHandler(_Messages())
    log.propagate = False
    log.setLevel(logging.INFO if os.isatty(2) else logging.WARNING)
    try:
        # Not `command.main`, which would take a closed pipe for an ordinary failure.
        with command.make_context(name, arguments) as context:
            return int(command.invoke(context) or 0)
    except click.exceptions.Exit as request:
        return request.exit_code
    except click.UsageError as error:
        say(f"{error.format_message().rstrip('.')} (see {name} --help)")
        return 2
    except BrokenPipeError:
        raise
    except FAILURES as error:
        say(cause(error))
        return 2 if isinstance(error, SpecError) else 1


def cause(error: BaseException, subject: str | None = None) -> str:
    """What went wrong, with the name of the file at fault unless that is the `subject`."""
    if isinstance(error, MemoryError):
        return "out of memory; use fewer threads (-T), or a smaller --block-size"
    if not (isinstance(error, OSError) and error.strerror):
        return str(error)
    file = error.filename2 or error.filename
    return f"{file}: {error.strerror}" if isinstance(file, str) and file != subject else error.strerror


def text_output() -> TextIO:
    """Standard output for text, out of the reach of plugins' prints."""
    encoding = getattr(sys.stdout, "encoding", None)
    return _KeptOpen(claim_stdout(), encoding, errors="backslashreplace", line_buffering=True)


class _KeptOpen(io.TextIOWrapper):
    def close(self) -> None:
        pass


def show(parts: Iterable[RenderableType], file: TextIO) -> None:
    from rich.console import Console

    # Rendered first, because rich answers a closed pipe by exiting.
    console = Console(file=file, highlight=False, width=None if file.isatty() else 80)
    with console.capture() as capture:
        for part in parts:
            console.print(part)
    file.write("".join(line.rstrip() + "\n" for line in capture.get().splitlines()))


@contextlib.contextmanager
def progress(name: str, meter: Meter, *streams: BinaryIO, in_bytes: bool = True) -> Iterator[None]:
    """Show a bar while this lasts, on a terminal only, and only once the work proves long.

    There is none if one of the job's `streams` is a terminal too, since it would overwrite the data.
    """
    finished = threading.Event()
    bar = threading.Thread(target=_draw_bar, args=(name, meter, finished, in_bytes), daemon=True)
    if log.isEnabledFor(logging.INFO) and not any(stream.isatty() for stream in streams):
        bar.start()
    try:
        yield
    finally:
        finished.set()
        if bar.is_alive():
            bar.join()


def _draw_bar(name: str, meter: Meter, finished: threading.Event, in_bytes: bool) -> None:
    if finished.wait(_BAR_AFTER_SECONDS) or _is_in_background():
        return
    from rich import progress as bars
    from rich.console import Console

    class CursorKept(Console):
        def show_cursor(self, show: bool = True) -> bool:
            return False  # A hidden one would stay hidden after Ctrl-Z or SIGKILL.

    label = bars.TextColumn("{task.description}", markup=False)
    amounts = [bars.DownloadColumn(), bars.TransferSpeedColumn()] if in_bytes else [bars.TaskProgressColumn()]
    figures = *amounts, bars.TimeRemainingColumn()
    console = CursorKept(stderr=True, soft_wrap=True)
    _bar_is_shown.set()
    with bars.Progress(
        label, bars.BarColumn(), *figures, console=console, transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(_shortened(printable(name)), total=meter.total, completed=meter.done())
        while not finished.wait(_BAR_INTERVAL_SECONDS):
            bar.update(task, total=meter.total, completed=meter.done())
    _bar_is_shown.clear()


def _shortened(name: str) -> str:
    return name if len(name) <= _BAR_NAME_WIDTH else "..." + name[3 - _BAR_NAME_WIDTH :]


def _is_in_background() -> bool:
    try:
        return os.tcgetpgrp(2) != os.getpgrp()
    except (OSError, AttributeError):  # Not this process's own terminal, or a system with no job control.
        return False


def clear_bar() -> None:
    """Clear the bar, without any lock that another thread may hold."""
    if _bar_is_shown.is_set():
        with contextlib.suppress(OSError):
            os.write(2, b"\r\x1b[2K")


def flush() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with contextlib.suppress(OSError):
            stream.flush()
