"""Recovers the intact blocks of a damaged archive.

Every frame is found by its magic, wherever it lies. Frames name no archive, so in a file of several,
only their offsets, links and order tell which belong together. docs/damage.md lists the doubtful cases.
"""

import bisect
import io
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO, NamedTuple

from mdlzip.archive.frames import CHECK_SIZE, MAGIC, Frame, Header, read_header, read_payload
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
    """A header that passes its check, and where its frame claims to lie in the file."""

    header: Header
    start: int
    end: int
    is_intact: bool = False
    follows_junk: bool = False
    """Whether bytes that belong to no frame come just before it."""


class _Archive:
    """Frames that could be parts of one original, in that original's order."""

    def __init__(self) -> None:
        self.frames: list[_Found] = []

    @property
    def has_start(self) -> bool:
        return bool(self.frames) and self.frames[0].header.offset == 0

    @property
    def size(self) -> int | None:
        return self.frames[-1].header.end if self.frames and self.frames[-1].header.is_last else None

    def accepts(self, chain: list[_Found]) -> bool:
        # Where another archive can start, a frame seen before means that one was joined to its own copy.
        may_be_new = chain[0].follows_junk or (chain[0].header.offset == 0 and self.size is not None)
        return all(self._fits(found.header, may_repeat=not may_be_new) for found in chain)

    def add(self, found: _Found) -> None:
        at = self._place(found.header)
        if at == len(self.frames) or self.frames[at].header != found.header:
            self.frames.insert(at, found)
        elif found.is_intact:
            self.frames[at] = found

    def _fits(self, header: Header, may_repeat: bool) -> bool:
        at = self._place(header)
        before = self.frames[at - 1].header if at else None
        after = self.frames[at].header if at < len(self.frames) else None
        return may_repeat if after == header else _can_precede(before, header) and _can_precede(header, after)

    def _place(self, header: Header) -> int:
        return bisect.bisect_left(self.frames, header.offset, key=lambda found: found.header.offset)


def salvage(source: BinaryIO, reader: Reader, losses: list[Loss]) -> Iterator[bytes]:
    """The blocks that pass every check, in the original's order. What is missing is added to `losses`."""
    frames = list(_checked(source, list(_headers(source))))
    if not frames:
        raise DamagedError("not an mdlzip archive, or no block's header has survived")
    archives = _grouped(frames, source.seek(0, io.SEEK_END))
    reader.expect(found.header for archive in archives for found in archive.frames if found.is_intact)
    for number, archive in enumerate(archives, 1):
        tasks = (_task(source, found, reader) for found in archive.frames if found.is_intact)
        recovered_to = 0
        for header, block in in_order(tasks, reader.resources):
            if block is None:
                continue
            if header.offset > recovered_to:
                losses.append(Loss(number, recovered_to, header.offset))
            recovered_to = header.end
            yield block
        if recovered_to != archive.size:
            losses.append(Loss(number, recovered_to, archive.size))


def _headers(source: BinaryIO) -> Iterator[_Found]:
    for start in _magic_positions(source):
        source.seek(start + len(MAGIC))
        try:
            header = read_header(source)
        except (DamagedError, UnsupportedError):
            continue
        yield _Found(header, start, start + header.frame_size)


def _magic_positions(source: BinaryIO) -> Iterator[int]:
    for start in range(0, source.seek(0, io.SEEK_END), _SCAN_SIZE):
        source.seek(start)
        piece = source.read(_SCAN_SIZE + len(MAGIC) - 1)
        at = -1
        while (at := piece.find(MAGIC, at + 1)) >= 0:
            yield start + at


def _checked(source: BinaryIO, frames: list[_Found]) -> Iterator[_Found]:
    """The frames with their payloads checked, less any that are only data inside an intact one."""
    intact_to = read_to = 0
    is_intact = True
    for number, found in enumerate(frames, 1):
        if found.start < intact_to:
            continue
        follows_junk = is_intact and found.start > intact_to
        # A frame that overlaps others on both sides is not read, or many such would take quadratic time.
        is_tangled = found.start < read_to and number < len(frames) and frames[number].start < found.end
        is_intact = not is_tangled and _passes_its_check(source, found)
        read_to = max(read_to, found.end)
        if is_intact:
            intact_to = found.end
        yield found._replace(is_intact=is_intact, follows_junk=follows_junk)


def _passes_its_check(source: BinaryIO, found: _Found) -> bool:
    try:
        _payload(source, found)
    except DamagedError:
        return False
    return True


def _payload(source: BinaryIO, found: _Found) -> bytes:
    source.seek(found.end - CHECK_SIZE - found.header.payload_size)
    return read_payload(source, found.header)


def _grouped(frames: list[_Found], file_size: int) -> list[_Archive]:
    """Junk outside every archive may be all that is left of another, so it counts as one with no frames."""
    archives: list[_Archive] = []
    for chain in _chains(frames):
        # An archive with no start may be a stray block in the middle of the one before.
        candidates = archives[-1:] if archives and archives[-1].has_start else archives[:-3:-1]
        archive = next((archive for archive in candidates if archive.accepts(chain)), None)
        if archive is None:
            is_between = chain[0].header.offset == 0 and (not archives or archives[-1].size is not None)
            if is_between and chain[0].follows_junk:
                archives.append(_Archive())
            archives.append(archive := _Archive())
        for found in chain:
            archive.add(found)
    if frames[-1].is_intact and frames[-1].header.is_last and frames[-1].end < file_size:
        archives.append(_Archive())
    return archives


def _chains(frames: list[_Found]) -> list[list[_Found]]:
    """Runs of frames that are linked, and so are surely from one archive."""
    chains: list[list[_Found]] = []
    for found in frames:
        if chains and found.header.offset and found.header.follows(chains[-1][-1].header):
            chains[-1].append(found)
        else:
            chains.append([found])
    return chains


def _can_precede(first: Header | None, second: Header | None) -> bool:
    if first is None or second is None:
        return True
    return not first.is_last and (first.end < second.offset or second.follows(first))


def _task(
    source: BinaryIO, found: _Found, reader: Reader
) -> tuple[int, Callable[[], tuple[Header, bytes | None]]]:
    memory, decode = reader.task(Frame(found.header, _payload(source, found)))
    return memory, partial(_attempt, found.header, decode)


def _attempt(header: Header, decode: Callable[[], bytes]) -> tuple[Header, bytes | None]:
    try:
        return header, decode()
    except DamagedError:
        return header, None
