"""Compresses a stream: plans its blocks, codes them on all cores, and chains their frames."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from mdlzip import registry
from mdlzip.archive import blocks
from mdlzip.archive.frames import MAX_BLOCK_SIZE, Frame, Header, Source, read_up_to
from mdlzip.archive.meter import Meter
from mdlzip.archive.workers import Resources, in_order
from mdlzip.coding.run import Encoded
from mdlzip.errors import ModelError, SpecError, blaming
from mdlzip.model import DEFAULT_BLOCK_SIZE, Plan, Planner
from mdlzip.registry import Method
from mdlzip.spec import MAX_SPEC_LENGTH

DEFAULT_PLANNER = "auto"


@dataclass(frozen=True)
class Settings:
    """Everything that decides an archive's bytes."""

    model: str | None = None
    planner: str | None = None
    block_size: int | None = None

    def __post_init__(self) -> None:
        if self.model is not None and self.planner is not None:
            raise SpecError("give a model or a planner, not both: a planner chooses the models")
        if self.model is not None:
            registry.method(self.model)
        self.new_planner()
        if not 1 <= self.full_block() <= MAX_BLOCK_SIZE:
            raise SpecError("the block size must be from 1 byte to 1 GiB")

    def new_planner(self) -> Planner:
        if self.model is not None:
            return _OneModel(self.model)
        return registry.create(Planner, self.planner or DEFAULT_PLANNER)

    def full_block(self) -> int:
        if self.block_size is not None:
            return self.block_size
        if self.model is None:
            return DEFAULT_BLOCK_SIZE
        model = registry.method(self.model).model
        with blaming(f"model {model.name} failed in block_size"):
            return int(model.block_size())


class _OneModel(Planner):
    name = "constant"

    def __init__(self, model: str) -> None:
        self._model = model

    def plan(self, ahead: bytes) -> Plan:
        return Plan(len(ahead), self._model)


class Written(NamedTuple):
    frame: Frame
    method: Method
    encoded: Encoded


class _Planned(NamedTuple):
    method: Method
    block: bytes
    offset: int
    is_last: bool


@dataclass
class Writer:
    settings: Settings
    resources: Resources
    meter: Meter = field(default_factory=Meter)
    observe: Callable[[Method, bytes, int], None] | None = None
    """Is shown each block and its offset, on a worker thread. With it, the models' bits are counted."""

    def write(self, source: Source) -> Iterator[Written]:
        previous: Header | None = None
        for method, packed, is_last in in_order(map(self._task, self._plan(source)), self.resources):
            frame = packed.frame(previous, is_last)
            previous = frame.header
            yield Written(frame, method, packed.encoded)

    def _plan(self, source: Source) -> Iterator[_Planned]:
        planner, full_block = self.settings.new_planner(), self.settings.full_block()
        ahead, offset, has_ended = b"", 0, False
        while True:
            if not has_ended:  # One byte more than a block tells whether that block is the last.
                ahead += read_up_to(source, full_block + 1 - len(ahead))
                has_ended = len(ahead) <= full_block
            ahead, beyond = ahead[:full_block], ahead[full_block:]
            size, method = _checked_plan(planner, ahead)
            block, ahead = ahead[:size], ahead[size:] + beyond
            yield _Planned(method, block, offset, not ahead)
            if not ahead:
                return
            offset += size
            del block

    def _task(self, planned: _Planned) -> tuple[int, Callable[[], tuple[Method, blocks.Packed, bool]]]:
        if len(planned.method.spec) > MAX_SPEC_LENGTH:
            raise SpecError(f"with every option spelled out, the spec is over {MAX_SPEC_LENGTH} characters")
        memory = blocks.memory_needed(planned.method, len(planned.block))
        self.resources.require(memory, f"model {planned.method.label}")
        return memory, partial(self._pack, planned)

    def _pack(self, planned: _Planned) -> tuple[Method, blocks.Packed, bool]:
        method, block, offset, is_last = planned
        with self.meter.block(len(block)) as watch:
            packed = blocks.pack(method, block, offset, self.observe is not None, watch)
        if method.is_outside and packed.spec:
            from mdlzip.archive import fresh_process

            fresh_process.confirm(method, packed, block, offset)
        if self.observe:
            self.observe(method, block, offset)
        return method, packed, is_last


def _checked_plan(planner: Planner, ahead: bytes) -> tuple[int, Method]:
    with blaming(f"planner {planner.name} failed"):
        size, model = planner.plan(ahead)
        if not (isinstance(size, int) and min(len(ahead), 1) <= size <= len(ahead)):
            raise ModelError(f"it planned a block of {size} bytes out of {len(ahead)}")
        return size, registry.method(model)
