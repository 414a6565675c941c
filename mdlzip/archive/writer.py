"""Compresses a stream: cuts it into blocks, codes them on all cores, and chains their frames."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from mdlzip.archive.blocks import Coding
from mdlzip.archive.frames import Frame, Header, Source, read_up_to
from mdlzip.archive.meter import Meter
from mdlzip.archive.packing import Block, Coded, Observer, Packer, checked_plan
from mdlzip.archive.settings import Settings
from mdlzip.archive.workers import BRIEF_SIZE, Resources, Task, in_order
from mdlzip.coding.run import Encoded
from mdlzip.errors import ModelError, blaming
from mdlzip.model import Planner

__all__ = ["Chain", "Cutter", "Settings", "Writer", "Written"]

_READ_SIZE = 256 << 10


class Written(NamedTuple):
    frame: Frame
    method: Coding
    encoded: Encoded


@dataclass
class Writer:
    settings: Settings
    resources: Resources
    meter: Meter = field(default_factory=Meter)
    observer: Observer | None = None
    """With one, the models' bits are counted too."""

    def write(self, source: Source) -> Iterator[Written]:
        return map(Chain().link, in_order(self.tasks(source), self.resources, Coded.weight))

    def tasks(self, source: Source) -> Iterator[Task[Coded]]:
        """One for each block. The source is read as they are drawn."""
        cutter = Cutter(self)
        while True:
            # The byte after a full block tells whether that block is the last.
            wanted = min(cutter.room() + 1, _READ_SIZE)
            piece = read_up_to(source, wanted)
            yield from cutter.feed(piece)
            if len(piece) < wanted:
                break
        del piece
        yield from cutter.finish()


class Cutter:
    """Is fed one input, in pieces of any size, and gives a task for each block."""

    def __init__(self, writer: Writer) -> None:
        self._planner, self._full_block = writer.settings.new_planner(), writer.settings.full_block
        self._packer = Packer(writer.resources, writer.meter, writer.observer, writer.settings.verify)
        self.ahead = io.BytesIO()  # Unlike a bytearray, it becomes bytes without a copy.
        self._offset = 0
        self._last_need = 0

    def tell(self) -> int:
        return self._offset + self.ahead.tell()

    def room(self) -> int:
        """How many more bytes can be fed, or written straight to `ahead`, without a block being cut."""
        return self._full_block - self.ahead.tell()

    def feed(self, data: bytes | memoryview) -> Iterator[Task[Coded]]:
        rest = memoryview(data)
        while rest := rest[self.ahead.write(rest[: self.room()]) :]:
            yield self._cut(has_ended=False)

    def finish(self) -> Iterator[Task[Coded]]:
        yield self._cut(has_ended=True)
        while self.ahead.tell():
            yield self._cut(has_ended=True)

    def _cut(self, has_ended: bool) -> Task[Coded]:
        ahead, self.ahead = self.ahead.getvalue(), io.BytesIO()
        if self._planner.stateless:
            block = Block(ahead, self._offset, has_ended)
            with blaming(f"planner {self._planner.name} failed"):
                plan = partial(self._plan_whole, self._planner.for_block(ahead), block)
            # Until it is planned, its need can only be guessed.
            task: Task[Coded] = Task(max(self._last_need, 4 * len(ahead)), plan)
        else:
            size, method = checked_plan(self._planner, ahead)
            block = Block(ahead[:size], self._offset, has_ended and size == len(ahead))
            self.ahead.write(memoryview(ahead)[size:])
            task = self._packer.task(method, block)
        self._offset += len(block.data)
        return task._replace(is_brief=block.is_last and len(block.data) <= BRIEF_SIZE)

    def _plan_whole(self, planner: Planner, block: Block) -> Task[Coded]:
        """Runs on the block's own thread."""
        size, method = checked_plan(planner, block.data)
        if size < len(block.data):
            raise ModelError(f"planner {self._planner.name} is stateless, so it must plan whole blocks")
        task = self._packer.task(method, block)
        self._last_need = task.memory
        return task


class Chain:
    """Gives the coded blocks of one input, in order, their places in an archive."""

    def __init__(self) -> None:
        self._previous: Header | None = None

    def link(self, coded: Coded) -> Written:
        frame = coded.packed.frame(self._previous, coded.is_last)
        self._previous = frame.header
        return Written(frame, coded.method, coded.packed.encoded)
