"""Recovers the intact blocks of a damaged archive."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO, NamedTuple

from mdlzip.archive.frames import MAGIC, Frame, Header, read_header, read_payload
from mdlzip.archive.reader import Reader
from mdlzip.archive.workers import in_order
from mdlzip.errors import DamagedError, UnsupportedError

_SCAN_SIZE = 1 << 20


class Loss(NamedTuple):
    """Bytes of the original that are gone."""

    archive: int
    """Counts from 1 through archives that were joined. The offsets are within that one."""
    start: int
    end: int | None
    """Exclusive. None if the end was lost too, so that the length is unknown."""


class _Found(NamedTuple):
    header: Header
    payload_at: int
    is_whole: bool
    """False if the next frame starts inside it."""


class _Archive:
    """Frames that could be parts of one original, in whatever order they were found."""

    def __init__(self) -> None:
        self.by_start: dict[int, _Found] = {}
        self._by_end: dict[int, Header] = {}
        self._size: int | None = None
        self._bytes_found = 0

    def repeats(self, header: Header) -> bool:
        same = self.by_start.get(header.offset)
        return same is not None and same.header == header and not (header.offset == 0 and self._is_complete())

    def fits(self, header: Header) -> bool:
        before, after = self._by_end.get(header.offset), self.by_start.get(header.end)
        return (
            header.offset not in self.by_start
            and (self._size is None or (header.end < self._size and not header.is_last))
            and (before is None or header.follows(before))
            and (after is None or after.header.follows(header))
        )

    def add(self, found: _Found) -> None:
        self.by_start[found.header.offset] = found
        self._by_end[found.header.end] = found.header
        self._bytes_found += found.header.size
        if found.header.is_last:
            self._size = found.header.end

    def _is_complete(self) -> bool:
        return self._bytes_found == self._size


def salvage(source: BinaryIO, reader: Reader, losses: list[Loss]) -> Iterator[bytes]:
    """The blocks that pass every check, in the original's order. What is missing is added to `losses`."""
    archives = _grouped(_scan(source))
    if not archives:
        raise DamagedError("not an mdlzip archive, or no block's header has survived")
    reader.meter.total = sum(found.header.size for archive in archives for found in archive.by_start.values())
    reader.require_room(reader.meter.total)
    for number, archive in enumerate(archives, 1):
        frames = [found for _, found in sorted(archive.by_start.items())]
        recovered_to = 0
        for header, block in in_order(_tasks(source, frames, reader), reader.resources):
            if block is None or header.offset < recovered_to:
                continue
            if header.offset > recovered_to:
                losses.append(Loss(number, recovered_to, header.offset))
            recovered_to = header.end
            yield block
        final = frames[-1].header
        if not final.is_last or recovered_to < final.end:
            losses.append(Loss(number, recovered_to, final.end if final.is_last else None))


def _scan(source: BinaryIO) -> list[_Found]:
    """Every header that passes its check, wherever it lies."""
    found: list[_Found] = []
    for position in _magic_positions(source):
        source.seek(position + len(MAGIC))
        try:
            header = read_header(source)
        except (DamagedError, UnsupportedError):
            continue
        if found and position < found[-1].payload_at + found[-1].header.payload_size:
            found[-1] = found[-1]._replace(is_whole=False)  # So no byte is ever read for two frames.
        found.append(_Found(header, source.tell(), True))
    return found


def _magic_positions(source: BinaryIO) -> Iterator[int]:
    for start in range(0, source.seek(0, io.SEEK_END), _SCAN_SIZE):
        source.seek(start)
        piece = source.read(_SCAN_SIZE + len(MAGIC) - 1)
        at = -1
        while (at := piece.find(MAGIC, at + 1)) >= 0:
            yield start + at


def _grouped(frames: list[_Found]) -> list[_Archive]:
    archives: list[_Archive] = []
    for found in frames:
        if archives and archives[-1].repeats(found.header):
            continue
        if not archives or not archives[-1].fits(found.header):
            archives.append(_Archive())
        archives[-1].add(found)
    return archives


def _tasks(
    source: BinaryIO, frames: list[_Found], reader: Reader
) -> Iterator[tuple[int, Callable[[], tuple[Header, bytes | None]]]]:
    for header, payload_at, is_whole in frames:
        source.seek(payload_at)
        try:
            frame = Frame(header, read_payload(source, header)) if is_whole else None
        except DamagedError:
            continue
        if frame:
            memory, decode = reader.task(frame)
            yield memory, partial(_attempt, header, decode)


def _attempt(header: Header, decode: Callable[[], bytes]) -> tuple[Header, bytes | None]:
    try:
        return header, decode()
    except DamagedError:
        return header, None
