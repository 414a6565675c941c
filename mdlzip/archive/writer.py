"""Compresses a stream: plans its blocks, codes them on all cores, and chains their frames."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol

from mdlzip import registry
from mdlzip.archive import blocks
from mdlzip.archive.frames import MAX_BLOCK_SIZE, Frame, Header, Source, read_up_to
from mdlzip.archive.meter import Meter
from mdlzip.archive.workers import Resources, in_order
from mdlzip.coding.run import Encoded
from mdlzip.errors import ModelError, SpecError, blaming
from mdlzip.model import Plan, Planner
from mdlzip.registry import Method
from mdlzip.spec import MAX_SPEC_LENGTH

DEFAULT_MODEL = "mix"


@dataclass(frozen=True)
class Settings:
    """Everything that decides an archive's bytes."""

    model: str | None = None
    planner: str | None = None
    block_size: int | None = None

    def __post_init__(self) -> None:
        if self.model is not None and self.planner is not None:
            raise SpecError("give a model or a planner, not both: a planner chooses the models")
        self.new_planner()
        size = self.full_block()
        if not (isinstance(size, int) and 1 <= size <= MAX_BLOCK_SIZE):
            raise SpecError("the block size must be a whole number of bytes, from 1 byte to 1 GiB")

    def new_planner(self) -> Planner:
        if self.planner is not None:
            return registry.create(Planner, self.planner)
        model = registry.method(self._spec).model
        if model.planner and self._spec == model.name:
            return registry.create(Planner, model.planner)
        return _OneModel(self._spec)

    def full_block(self) -> int:
        if self.block_size is not None:
            return self.block_size
        model = registry.method(self._spec).model
        with blaming(f"model {model.name} failed in block_size"):
            return int(model.block_size())

    @property
    def _spec(self) -> str:
        return DEFAULT_MODEL if self.model is None else self.model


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


class Observer(Protocol):
    """Looks at each block on its worker thread, once it is coded."""

    def memory(self, method: Method, size: int) -> int: ...

    def observe(self, method: Method, block: bytes, offset: int) -> None: ...


@dataclass
class Writer:
    settings: Settings
    resources: Resources
    meter: Meter = field(default_factory=Meter)
    observer: Observer | None = None
    """With one, the models' bits are counted too."""

    def write(self, source: Source) -> Iterator[Written]:
        previous: Header | None = None
        for method, packed, is_last in in_order(map(self._task, self._plan(source)), self.resources):
            frame = packed.frame(previous, is_last)
            previous = frame.header
            yield Written(frame, method, packed.encoded)
            del frame, packed  # Or they would be held while the next block is coded.

    def _plan(self, source: Source) -> Iterator[_Planned]:
        planner, full_block = self.settings.new_planner(), self.settings.full_block()
        ahead, offset, has_ended = b"", 0, False
        while True:
            beyond = b""
            if not has_ended:
                ahead = read_up_to(source, full_block, ahead)
                # The byte after a full block tells whether that block is the last.
                beyond = read_up_to(source, 1) if len(ahead) == full_block else b""
                has_ended = not beyond
            size, method = _checked_plan(planner, ahead)
            is_last = has_ended and size == len(ahead)
            yield _Planned(method, ahead[:size], offset, is_last)
            if is_last:
                return
            ahead, offset = ahead[size:] + beyond, offset + size

    def _task(self, planned: _Planned) -> tuple[int, Callable[[], tuple[Method, blocks.Packed, bool]]]:
        if len(planned.method.spec) > MAX_SPEC_LENGTH:
            raise SpecError(f"with every option spelled out, the spec is over {MAX_SPEC_LENGTH} characters")
        memory = blocks.require_memory(planned.method, len(planned.block), self.resources)
        if self.observer:
            observing = self.observer.memory(planned.method, len(planned.block))
            self.resources.require(observing, "the report")
            memory = max(memory, observing)
        return memory, partial(self._pack, planned)

    def _pack(self, planned: _Planned) -> tuple[Method, blocks.Packed, bool]:
        method, block, offset, is_last = planned
        with self.meter.block(len(block)) as watch:
            packed = blocks.pack(method, block, offset, self.observer is not None, watch)
        # Decoding is charged for a filter's growth, so the same limit must allow that too.
        blocks.require_memory(method, packed.filtered_size, self.resources)
        if method.is_outside and packed.spec:
            from mdlzip.archive import fresh_process

            fresh_process.confirm(method, packed, block, offset)
        if self.observer:
            self.observer.observe(method, block, offset)
        return method, packed, is_last


def _checked_plan(planner: Planner, ahead: bytes) -> tuple[int, Method]:
    with blaming(f"planner {planner.name} failed"):
        size, model = planner.plan(ahead)
        if not (isinstance(size, int) and min(len(ahead), 1) <= size <= len(ahead)):
            raise ModelError(f"it planned a block of {size} bytes out of {len(ahead)}")
        return size, registry.method(model)
