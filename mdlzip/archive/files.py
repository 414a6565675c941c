"""Writes and removes files so that no failure, at any moment, costs anyone data."""

import contextlib
import os
import stat
import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from mdlzip.errors import FileError

_unfinished: set[Path] = set()
_changing_files = threading.RLock()  # A second signal can interrupt the handler of the first.


def abandon() -> None:
    """Delete unfinished files, and stop every thread from making more. For a process about to die."""
    _changing_files.acquire()
    for path in _unfinished:
        with contextlib.suppress(OSError):
            path.unlink()


def refuse_same_file(source: os.stat_result, output: os.stat_result) -> None:
    holds_data = stat.S_ISREG(source.st_mode) or stat.S_ISBLK(source.st_mode)
    if holds_data and os.path.samestat(source, output):
        raise FileError("the output is the input itself")


def is_special(path: Path) -> bool:
    """Whether this is a device, FIFO or socket, which is written to and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


@contextlib.contextmanager
def new_file(path: Path, source: os.stat_result, replace: bool, durable: bool) -> Iterator[BinaryIO]:
    """A private temporary file that becomes `path`, with the source's mode and times, if all goes well."""
    if path.is_dir():
        raise FileError(f"the output {path} is a folder")
    if os.path.lexists(path) and not replace:
        raise _already_exists(path)
    temporary, output = _create_beside(path)
    try:
        with output:
            yield output
            output.flush()
            # By descriptor where possible: in a shared folder, the name could become a link meanwhile.
            _copy_metadata(source, output.fileno() if os.utime in os.supports_fd else temporary, path)
            if durable or os.path.lexists(path):  # Or a crash could lose both the old file and the new.
                os.fsync(output.fileno())
        with _changing_files:
            _publish(temporary, path, replace)
    finally:
        with _changing_files:
            temporary.unlink(missing_ok=True)
            _unfinished.remove(temporary)
    if durable:
        _sync_folder(path.parent)


def require_unchanged(path: Path, opened: os.stat_result) -> None:
    now = path.lstat()
    marks = ("st_dev", "st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")
    if any(getattr(now, mark) != getattr(opened, mark) for mark in marks):
        raise FileError("it changed while it was being read, so it is kept")


def remove_unchanged(path: Path, opened: os.stat_result) -> None:
    with _changing_files:
        require_unchanged(path, opened)
        try:
            path.unlink()
        except OSError as error:
            raise FileError(f"its output is complete, but it cannot be removed: {error.strerror}") from error


def _already_exists(path: Path) -> FileError:
    return FileError(f"{path} already exists; use -f to replace it")


def _create_beside(path: Path) -> tuple[Path, BinaryIO]:
    # Not `tempfile`, which shortens link/../name as text and so can choose another folder.
    temporary = path.parent / f".mdlzip-{os.urandom(8).hex()}.tmp"
    with _changing_files:
        try:
            output = open(temporary, "x+b", opener=partial(os.open, mode=0o600))  # noqa: SIM115
        except OSError as error:
            raise FileError(f"cannot create {path}: {error.strerror}") from error
        _unfinished.add(temporary)
    return temporary, output


def _publish(temporary: Path, path: Path, replace: bool) -> None:
    if not replace:
        # Unlike a rename, a link fails if the name has been taken since we looked.
        with contextlib.suppress(OSError):  # Some file systems have no links.
            return os.link(temporary, path)
        if os.path.lexists(path):
            raise _already_exists(path)
    os.replace(temporary, path)


def _copy_metadata(source: os.stat_result, file: int | Path, replaced: Path) -> None:
    if stat.S_ISREG(source.st_mode):
        mode = source.st_mode & 0o777
        if not _copy_ownership(source, file):
            mode &= ~0o070 | (mode & 0o007) << 3  # Another group gets no more than everyone had.
        with contextlib.suppress(OSError):  # Some file systems keep no times or modes.
            os.utime(file, ns=(source.st_atime_ns, source.st_mtime_ns))
    else:
        umask = os.umask(0o077)
        os.umask(umask)
        mode = 0o666 & ~umask
        with contextlib.suppress(OSError):
            mode &= replaced.stat().st_mode  # A private file stays private, as with the shell's `>`.
    with contextlib.suppress(OSError):
        os.chmod(file, mode)


def _copy_ownership(source: os.stat_result, file: int | Path) -> bool:
    """Whether the group could be kept. Only root can keep the owner too."""
    if hasattr(os, "chown"):
        for owner, group in ((-1, source.st_gid), (source.st_uid, -1)):
            with contextlib.suppress(OSError):
                os.chown(file, owner, group)
    return os.stat(file).st_gid == source.st_gid


def _sync_folder(folder: Path) -> None:
    if hasattr(os, "O_DIRECTORY"):  # Windows cannot open a folder.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
