"""Lists and reads the members of tar and zip archives, with nothing unpacked to disk."""

from __future__ import annotations

import contextlib
import importlib
import stat
import sys
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, NamedTuple

from mdlzip.errors import FileError

if TYPE_CHECKING:
    from tarfile import TarInfo
    from zipfile import ZipInfo

ZSTD_MODULE = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"

_MODULE_THAT_OPENS = {
    (".tar",): "io",
    (".tar.gz", ".tgz"): "gzip",
    (".tar.bz2", ".tbz2", ".tbz"): "bz2",
    (".tar.xz", ".txz"): "lzma",
    (".tar.zst", ".tzst"): ZSTD_MODULE,
    (".tar.mdlz",): "mdlzip",
}
_READ_SIZE = 1 << 20


class Member(NamedTuple):
    name: str
    size: int
    offset: int
    is_regular: bool
    entry: TarInfo | ZipInfo


def is_archive(path: str) -> bool:
    """By its name alone. Many files that are zip or tar inside, such as .docx, are meant as they are."""
    return path.lower().endswith(".zip") or _tar_opener(path) is not None


def is_solid(path: str) -> bool:
    """Whether reaching a member means decompressing all that comes before it."""
    return _tar_opener(path) not in (None, "io")


def _tar_opener(path: str) -> str | None:
    return next((name for ends, name in _MODULE_THAT_OPENS.items() if path.lower().endswith(ends)), None)


def open_archive(path: str) -> Tar | Zip:
    opener = _tar_opener(path)
    return Tar(importlib.import_module(opener).open(path, "rb")) if opener else Zip(path)


class Tar:
    def __init__(self, stream: IO[bytes]) -> None:
        import tarfile

        self._stream = stream
        with contextlib.ExitStack() as undo:
            undo.callback(stream.close)
            self._tar = tarfile.open(fileobj=stream)  # noqa: SIM115 - closing the stream is enough
            undo.pop_all()

    def members(self) -> Iterator[Member]:
        for entry in self._tar:
            if not entry.isdir():
                yield Member(entry.name, entry.size, entry.offset, entry.isreg(), entry)
        # tarfile takes a damaged header for the end. Reading on also makes a decompressor check its sum.
        rest = self._tar.fileobj
        rest.seek(self._tar.offset)
        while piece := rest.read(_READ_SIZE):
            if piece.strip(b"\0"):
                raise FileError(f"it is damaged, or joined to more data, from offset {self._tar.offset}")

    def open(self, member: Member) -> IO[bytes]:
        stream = self._tar.extractfile(member.entry)  # type: ignore[arg-type]
        assert stream
        return stream

    def close(self) -> None:
        self._stream.close()


class Zip:
    def __init__(self, path: str) -> None:
        import zipfile

        self._zip = zipfile.ZipFile(path)

    def members(self) -> Iterator[Member]:
        for entry in self._zip.infolist():
            if not entry.filename.endswith("/"):
                is_regular = not stat.S_ISLNK(entry.external_attr >> 16)
                yield Member(entry.filename, entry.file_size, entry.header_offset, is_regular, entry)

    def open(self, member: Member) -> IO[bytes]:
        if member.entry.flag_bits & 1:  # type: ignore[union-attr]
            raise FileError("it is encrypted")
        return self._zip.open(member.entry)  # type: ignore[arg-type]

    def close(self) -> None:
        self._zip.close()
