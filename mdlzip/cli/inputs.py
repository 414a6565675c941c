"""Goes through a command's inputs. One that fails does not stop the rest."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mdlzip.cli import console
from mdlzip.errors import FileError

STANDARD = "-"


class Input(NamedTuple):
    name: str
    path: Path | None
    """None for standard input."""
    stream: BinaryIO
    status: os.stat_result

    @property
    def size(self) -> int | None:
        return self.status.st_size if stat.S_ISREG(self.status.st_mode) else None


def for_each(
    names: Iterable[str],
    work: Callable[[Input], None],
    check: Callable[[str], None] = lambda name: None,
    in_folders: Callable[[Path], bool] | None = None,
) -> int:
    """Work on each input, and return the exit status.

    `check` may refuse a name before it is opened, which for a FIFO would wait for a writer. Folders are
    searched only with `in_folders`, which says what files are wanted from them.
    """
    failures = 0

    def fail(name: str, error: BaseException) -> None:
        nonlocal failures
        failures += 1
        console.say(f"{name}: {console.cause(error, name)}")

    for name in _expanded(names or [STANDARD], in_folders, lambda error: fail(error.filename, error)):
        shown = "(stdin)" if name == STANDARD else name
        try:
            if name != STANDARD and stat.S_ISDIR(os.stat(name).st_mode):
                raise FileError(
                    "is a folder; use -r for its files one by one, or tar -I mdlzip for one archive"
                )
            check(name)
            with open(0 if name == STANDARD else name, "rb", closefd=name != STANDARD) as stream:
                work(
                    Input(shown, None if name == STANDARD else Path(name), stream, os.fstat(stream.fileno()))
                )
        except BrokenPipeError:
            raise
        except console.FAILURES as error:
            fail(shown, error)
    return int(failures > 0)


def _expanded(
    names: Iterable[str], wanted: Callable[[Path], bool] | None, on_error: Callable[[OSError], None]
) -> Iterator[str]:
    for name in names:
        if not (wanted and name != STANDARD and os.path.isdir(name)):
            yield name
            continue
        for folder, subfolders, file_names in os.walk(name, onerror=on_error):
            subfolders.sort()
            links = [entry for entry in subfolders if os.path.islink(os.path.join(folder, entry))]
            for path in (os.path.join(folder, entry) for entry in sorted(file_names + links)):
                # What cannot even be examined goes on, to fail with its cause.
                if os.path.lexists(path) and (os.path.islink(path) or not os.path.isfile(path)):
                    console.log.warning("%s: skipped, since it is not a regular file", path)
                elif wanted(Path(path)):
                    yield path
