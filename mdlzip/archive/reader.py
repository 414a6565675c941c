"""Decompresses a stream. Only blocks that have passed every check come out."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import BinaryIO

from mdlzip import registry
from mdlzip.archive import blocks
from mdlzip.archive.frames import Frame, Header, read_frames
from mdlzip.archive.meter import Meter
from mdlzip.archive.workers import Resources, in_order
from mdlzip.errors import DamagedError, LimitError
from mdlzip.registry import Method


@dataclass(frozen=True)
class OutputLimit:
    size: int
    reason: str
    """Completes "over the ... bytes"."""


@dataclass
class Reader:
    resources: Resources
    limit: OutputLimit | None = None
    meter: Meter = field(default_factory=Meter)

    def read(self, source: BinaryIO) -> Iterator[bytes]:
        if source.seekable():
            self._look_ahead(source)
        return in_order(map(self.task, read_frames(source, self._gate())), self.resources)

    def task(self, frame: Frame) -> tuple[int, Callable[[], bytes]]:
        """The memory that a frame needs, and a function that decodes it."""
        method, memory = self._prepare(frame.header)
        return memory, partial(self._unpack, method, frame)

    def require_room(self, size: int) -> None:
        if self.limit and size > self.limit.size:
            raise LimitError(
                f"it expands to {size} bytes or more, over the {self.limit.size} {self.limit.reason}"
            )

    def _look_ahead(self, source: BinaryIO) -> None:
        """Refuse a bomb or a missing plugin before any output. Damage can wait, for the blocks before it."""
        start = source.tell()
        with contextlib.suppress(DamagedError):
            self.meter.total = sum(frame.header.size for frame in read_frames(source, self._gate()))
        source.seek(start)

    def _gate(self) -> Callable[[Header], None]:
        total = 0

        def admit(header: Header) -> None:
            nonlocal total
            total += header.size
            self.require_room(total)
            self._prepare(header)

        return admit

    def _prepare(self, header: Header) -> tuple[Method | None, int]:
        method = registry.stored_method(header.spec) if header.spec else None
        memory = blocks.memory_needed(method, max(header.size, header.filtered_size))
        self.resources.require(memory, f"model {method.label}" if method else "a stored block")
        return method, memory

    def _unpack(self, method: Method | None, frame: Frame) -> bytes:
        with self.meter.block(frame.header.size) as watch:
            return blocks.unpack(method, frame, watch)
