"""Turns a planner's plan for one block into a task that packs it."""

from functools import partial
from typing import NamedTuple, Protocol

from mdlzip import registry
from mdlzip.archive import blocks
from mdlzip.archive.blocks import Coding
from mdlzip.archive.meter import Meter
from mdlzip.archive.splits import Parts
from mdlzip.archive.streams import Place
from mdlzip.archive.workers import Resources, Task
from mdlzip.coding.split import Split
from mdlzip.errors import ModelError, SpecError, blaming
from mdlzip.model import Planner
from mdlzip.spec import MAX_SPEC_LENGTH


class Block(NamedTuple):
    data: bytes
    offset: int
    is_last: bool


class Coded(NamedTuple):
    """It must pickle, since small files are coded in other processes."""

    method: Coding
    packed: blocks.Packed
    is_last: bool

    def weight(self) -> int:
        return len(self.packed.payload)


class Observer(Protocol):
    """Looks at each block on its worker thread, once it is coded."""

    itemises: bool
    """Whether it wants each byte's cost, and not only their sum."""

    def memory(self, method: Coding, size: int) -> int: ...

    def observe(self, method: Coding, block: bytes, offset: int) -> None: ...


def checked_plan(planner: Planner, ahead: bytes) -> tuple[int, Coding]:
    """The size of the block that starts at `ahead`, and how to code it."""
    with blaming(f"planner {planner.name} failed"):
        size, model = planner.plan(ahead)
        if not (isinstance(size, int) and min(len(ahead), 1) <= size <= len(ahead)):
            raise ModelError(f"it planned a block of {size} bytes out of {len(ahead)}")
        if isinstance(model, Split):
            return size, Parts.planned(model, ahead[:size])
        return size, registry.method(model)


class Packer(NamedTuple):
    resources: Resources
    meter: Meter
    observer: Observer | None
    verifies: bool

    def task(self, method: Coding, block: Block) -> Task[Coded]:
        if len(method.spec) > MAX_SPEC_LENGTH:
            raise SpecError(f"with every option spelled out, the spec is over {MAX_SPEC_LENGTH} characters")
        memory = blocks.require_memory(method, len(block.data), self.resources)
        if self.observer:
            observing = self.observer.memory(method, len(block.data))
            self.resources.require(observing, "the report")
            memory = max(memory, observing)
        return Task(memory, partial(self._pack, method, *block))

    def _pack(self, method: Coding, block: bytes, offset: int, is_last: bool) -> Coded:
        with self.meter.block(len(block)) as watch:
            place = Place(offset, watch, self.observer is not None and self.observer.itemises)
            packed = blocks.pack(method, block, self.observer is not None, place)
        # Decoding is charged for a filter's growth, so the same limit must allow that too.
        blocks.require_memory(method, packed.filtered_size, self.resources)
        if self.verifies and method.is_outside and packed.spec:
            from mdlzip.archive import fresh_process

            fresh_process.confirm(method, packed, block, offset)
        if self.observer:
            self.observer.observe(method, block, offset)
        return Coded(method, packed, is_last)
