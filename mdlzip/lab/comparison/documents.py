"""Finds the files of a comparison: those that are named, and those in folders and archives."""

import collections
import contextlib
import io
import logging
import os
import stat
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from mdlzip.archive.frames import read_up_to
from mdlzip.archive.stdout import refuse_closed_stream
from mdlzip.archive.workers import Resources
from mdlzip.errors import FileError, MdlzipError, describe
from mdlzip.lab.comparison.archives import Member, is_archive, open_archive

STANDARD = "-"

_log = logging.getLogger(__name__)


class Document(NamedTuple):
    name: str
    """No other in a comparison has the same."""
    size: int
    path: str
    member: Member | None = None
    """Its place in the archive at `path`."""
    piped: bytes | None = None
    """What a pipe held, since that cannot be read again."""
    error: str | None = None

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """For one look. `contents.Reader` reads many members of an archive without opening it for each."""
        if self.piped is not None:
            yield io.BytesIO(self.piped)
        elif self.member:
            with contextlib.closing(open_archive(self.path)) as archive, archive.open(self.member) as stream:
                yield stream
        else:
            with open(self.path, "rb") as stream:
                yield stream


def cause(error: BaseException) -> str:
    """Why a file cannot be read, without its name."""
    return error.strerror if isinstance(error, OSError) and error.strerror else describe(error)


class Finder:
    """`whole` takes archives for files. What `exclude` names is left out of folders."""

    def __init__(self, whole: bool, exclude: Iterable[str | int], resources: Resources) -> None:
        self._whole, self._resources = whole, resources
        self._excluded = set()
        for path in exclude:
            with contextlib.suppress(OSError):
                self._excluded.add(_inode(os.stat(path)))
        self._seen: set[str] = set()

    def find(self, paths: Iterable[str]) -> list[Document]:
        documents: dict[str, Document] = {}
        repeats: collections.Counter[str] = collections.Counter()
        for document in (document for path in paths for document in self._named(path)):
            name = document.name
            while name in documents:  # An archive may hold one name several times.
                repeats[document.name] += 1
                name = f"{document.name} ({repeats[document.name] + 1})"
            documents[name] = document._replace(name=name)
        return list(documents.values())

    def _named(self, path: str) -> Iterator[Document]:
        try:
            status = os.stat(0 if path == STANDARD else path)
            refuse_closed_stream(status)
            if path == STANDARD or stat.S_ISFIFO(status.st_mode):
                yield from self._piped(path)
            elif stat.S_ISDIR(status.st_mode):
                yield from self._in_folder(path)
            elif not stat.S_ISREG(status.st_mode):
                raise FileError("it is a device or a socket, not a file")
            elif not self._is_new(os.path.realpath(path)):
                return
            elif is_archive(path) and not self._whole:
                yield from _in_archive(path)
            else:
                yield Document(path, status.st_size, path)
        except (OSError, MdlzipError) as error:
            yield Document(path, 0, path, error=cause(error))

    def _piped(self, path: str) -> Iterator[Document]:
        if self._is_new(path):
            with open(0 if path == STANDARD else path, "rb", closefd=path != STANDARD) as stream:
                data = read_up_to(stream, self._resources.memory() + 1)
            if not self._resources.allows(len(data)):
                raise FileError("a pipe is held in memory, and this one is over the limit; save it as a file")
            yield Document("(stdin)" if path == STANDARD else path, len(data), path, piped=data)

    def _in_folder(self, top: str) -> Iterator[Document]:
        unlisted: list[OSError] = []
        for folder, subfolders, names in os.walk(top, onerror=unlisted.append):
            real_folder = os.path.realpath(folder)
            for name in sorted([*names, *subfolders]):
                path = os.path.join(folder, name)
                try:
                    status = os.lstat(path)
                except OSError as error:
                    unlisted.append(error)
                    continue
                if _inode(status) in self._excluded:
                    subfolders[:] = [each for each in subfolders if each != name]
                elif stat.S_ISREG(status.st_mode):
                    if self._is_new(os.path.join(real_folder, name)):
                        yield Document(path, status.st_size, path)
                elif not stat.S_ISDIR(status.st_mode):
                    _skip(path)
            subfolders.sort()
        yield from (Document(error.filename, 0, error.filename, error=cause(error)) for error in unlisted)

    def _is_new(self, real_path: str) -> bool:
        is_new = real_path not in self._seen
        self._seen.add(real_path)
        return is_new


def _in_archive(path: str) -> Iterator[Document]:
    try:
        with contextlib.closing(open_archive(path)) as archive:
            for member in archive.members():
                name = f"{path}/{member.name.removeprefix('./')}"
                if member.is_regular:
                    yield Document(name, member.size, path, member)
                else:
                    _skip(name)
    except Exception as error:  # Each decompressor has errors of its own.
        raise FileError(
            f"cannot read it as an archive: {cause(error)}; --whole takes it as a file"
        ) from error


def _skip(name: str) -> None:
    _log.warning("%s: skipped, since it is not a regular file", name)


def _inode(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino
