"""Reads documents, largest first, and gets their bytes to a worker."""

import contextlib
import hashlib
import io
import os
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from mdlzip.archive.files import Marks, marks
from mdlzip.archive.workers import Resources
from mdlzip.errors import FileError
from mdlzip.lab.comparison.archives import Tar, Zip, is_solid, open_archive
from mdlzip.lab.comparison.documents import Document

SMALL_SIZE = 1 << 20
"""A document up to this size always travels with its tasks."""
COPIES_IN_TRANSIT = 3

# A worker fetches a member itself only if it skips no more than this many times its size to reach it.
_MOST_SKIPPED = 64
_SMALLEST_BAND_BITS = 16


class Content(NamedTuple):
    digest: bytes
    size: int
    source: bytes | Document
    """The bytes, or where a worker on this machine finds them."""
    marks: Marks = ()

    @property
    def held(self) -> int:
        """The bytes that travel."""
        return self.size if isinstance(self.source, bytes) else 0

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if isinstance(self.source, bytes):
            yield io.BytesIO(self.source)
            return
        try:
            with self.source.open() as stream:
                yield stream
        finally:  # Whatever else went wrong may be due to this.
            if marks(os.stat(self.source.path)) != self.marks:
                raise FileError("it changed during the comparison")


def largest_first(documents: Iterable[Document]) -> list[Document]:
    """An archive's members go in bands of size, and within one in the archive's order.

    So a compressed tar is read through a few times, and not once for each member.
    """

    def place(document: Document) -> tuple[int, str, int]:
        if not document.member:
            return -document.size, "", 0
        band_bits = document.size.bit_length() // 2 * 2
        return (
            -(1 << band_bits if band_bits > _SMALLEST_BAND_BITS else 0),
            document.path,
            document.member.offset,
        )

    return sorted(documents, key=place)


class Reader:
    """Keeps the latest archive open. `is_local` says whether the workers see this machine's disk."""

    def __init__(self, resources: Resources, is_local: bool) -> None:
        self._resources, self._is_local = resources, is_local
        self._archives: dict[str, Tar | Zip] = {}

    def read(self, document: Document) -> Content:
        if document.piped is not None:
            return _held(document.piped)
        before = marks(os.stat(document.path))
        with self._open(document) as stream:
            if self._stays(document):
                digest = hashlib.file_digest(stream, "sha256").digest()  # type: ignore[call-overload]
                return Content(
                    digest, stream.tell(), document._replace(path=os.path.abspath(document.path)), before
                )
            if document.size > SMALL_SIZE:
                self._resources.require(COPIES_IN_TRANSIT * document.size, "sending it to a worker")
            return _held(stream.read())

    def close(self) -> None:
        while self._archives:
            self._archives.popitem()[1].close()

    def _stays(self, document: Document) -> bool:
        skipped = document.member.offset if document.member and is_solid(document.path) else 0
        is_near = skipped <= _MOST_SKIPPED * document.size
        return self._is_local and document.size > SMALL_SIZE and is_near

    def _open(self, document: Document) -> contextlib.AbstractContextManager[IO[bytes]]:
        if not document.member:
            return document.open()
        if document.path not in self._archives:
            self.close()
            self._archives[document.path] = open_archive(document.path)
        return self._archives[document.path].open(document.member)


def _held(data: bytes) -> Content:
    return Content(hashlib.sha256(data).digest(), len(data), data)
