"""The worker's side. `measure` keeps state, so it runs only in a ProcessPool that serves one comparison."""

import contextlib
import functools
import importlib
import logging
import os
import signal
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mdlzip import discovery
from mdlzip.archive.frames import Frame
from mdlzip.archive.workers import Resources
from mdlzip.archive.writer import Writer
from mdlzip.coding.stopwatch import aside
from mdlzip.errors import LimitError, ModelError, SpecError, WorkerError, describe
from mdlzip.jit.kernel import while_loading
from mdlzip.lab.comparison import models
from mdlzip.lab.comparison.codes import Code, Makeup, makeup
from mdlzip.lab.comparison.commands import Command
from mdlzip.lab.comparison.contents import Content
from mdlzip.lab.comparison.libraries import Library
from mdlzip.lab.comparison.sources import Digests, own_digest, reads
from mdlzip.lab.comparison.trips import Trip
from mdlzip.lab.executors import ProcessPool, WorkerDied, load_plugins
from mdlzip.lab.ledger import Hindsights, Ledger

_SAMPLE_SIZE = 512


class Setup(NamedTuple):
    """What all the cells of a comparison share."""

    against: str | None
    block_size: int | None
    verify: bool
    timeout: float | None
    plugins: tuple[tuple[Path, bytes], ...]
    own_digest: str
    is_local: bool


class Cell(NamedTuple):
    content: Content
    code: Code
    makeup: Makeup


class Outcome(NamedTuple):
    trip: Trip | None = None
    error: str | None = None
    needs_memory: bool = False
    can_be_stored: bool = False
    """Whether the code was made of what the cell says."""
    reads: Digests | None = None
    seconds: float = 0.0
    has_compiled: bool = False


def measure(setup: Setup, cells: list[Cell], memory: int) -> list[Outcome]:
    return [_bench(setup).outcome(cell, Resources(1, memory)) for cell in cells]


def get_ready() -> None:
    """Import what models need before one can, where it would be timed, or have all its files noted."""
    _take_over_process()
    for module in ("mdlzip.theory", "mdlzip.jit.machine"):
        importlib.import_module(module)


@functools.cache
def _take_over_process() -> None:
    logging.disable()  # What loading a plugin warns of has been said once already.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)  # It ends the process, even inside a kernel.
    # Which kernels a code needs can depend on the data, so no warming up is sure to load them all.
    while_loading.append(_unseen)


@contextlib.contextmanager
def _unseen() -> Iterator[None]:
    left, _ = signal.setitimer(signal.ITIMER_REAL, 0)
    with _time_limit(None, then=left), aside(), reads.paused():
        yield


@contextlib.contextmanager
def _time_limit(seconds: float | None, then: float = 0) -> Iterator[None]:
    signal.setitimer(signal.ITIMER_REAL, seconds or 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, then)


class _Bench:
    def __init__(self, setup: Setup) -> None:
        _take_over_process()
        self._setup = setup
        self._has_same_source = own_digest() == setup.own_digest
        self._has_plugins = self._is_noting = self._has_decoder = False
        self._is_as_asked: dict[Code, bool] = {}
        self._warm: set[Code] = set()
        self._hindsights: dict[bytes, Hindsights] = {}
        self._decoder = ProcessPool(1)

    def outcome(self, cell: Cell, resources: Resources) -> Outcome:
        try:
            is_as_asked = self._admit(cell)
            self._prepare_for(cell)
            started = time.monotonic()
            with _time_limit(self._setup.timeout):
                trip = self._trip(cell, resources)
        except MemoryError:
            return Outcome(error="out of memory")
        except BaseException as error:  # A plugin may raise anything.
            return Outcome(error=describe(error), needs_memory=isinstance(error, LimitError))
        noted = dict(reads.digests) if cell.makeup.is_outside else None
        seconds, has_compiled = time.monotonic() - started, "mdlzip.jit.native" in sys.modules
        return Outcome(
            trip, can_be_stored=is_as_asked, reads=noted, seconds=seconds, has_compiled=has_compiled
        )

    def decode(self, code: Code, sample: bytes, frame: Frame, resources: Resources) -> tuple[bytes, float]:
        self.load_plugins()
        self._warm_up(code, sample, resources)
        return models.decode(frame, resources)

    def _admit(self, cell: Cell) -> bool:
        code, setup = cell.code, self._setup
        if code not in self._is_as_asked:
            try:
                if cell.makeup.is_outside:
                    self.load_plugins()
                with reads.paused() if code.is_baseline else contextlib.nullcontext():
                    found = makeup(code, setup.against, setup.block_size)
            except (SpecError, ModelError) as error:
                raise WorkerError(f"{_this_worker()} lacks {_needs(cell)}: {error}") from error
            is_as_asked = self._has_same_source and found == cell.makeup
            if not (is_as_asked or setup.is_local or code.is_baseline):
                other = (
                    f"{found.parts}, not {cell.makeup.parts}" if self._has_same_source else "another mdlzip"
                )
                raise WorkerError(f"{_this_worker()} has {other}; install the same source there")
            self._is_as_asked[code] = is_as_asked
        return self._is_as_asked[code]

    def _prepare_for(self, cell: Cell) -> None:
        """Outside the time limit. Otherwise a new worker could die of starting, and so could the next."""
        if not cell.code.is_baseline:
            get_ready()
        if cell.makeup.is_outside and self._setup.verify and not self._has_decoder:
            self._decoder.submit(_load_plugins, self._setup).result()
            self._has_decoder = True

    def load_plugins(self) -> None:
        if not self._is_noting:
            get_ready()
            reads.start()
            self._is_noting = True
        if not self._has_plugins:
            load_plugins(dict(self._setup.plugins))
            for path in [path for path in reads.digests if Path(path) in discovery.plugin_files()]:
                del reads.digests[path]  # They are in the key, wherever a worker keeps its copy.
            self._has_plugins = True

    def _trip(self, cell: Cell, resources: Resources) -> Trip:
        content, code, setup = cell.content, cell.code, self._setup
        if code.is_baseline:
            with reads.paused():
                if code.kind == "command":
                    return Command.parsed(code.spec).trip(content, setup.verify)
                return Library.named(code.spec).trip(content, resources, setup.verify)
        if content.digest not in self._hindsights:
            self._hindsights = {content.digest: {}}  # A document's cells come one after another.
        ledger = Ledger(setup.against, self._hindsights[content.digest])
        writer = Writer(_settings(code, setup.block_size), resources, observer=ledger)
        with contextlib.ExitStack() as streams:
            with reads.paused():
                source, again = streams.enter_context(content.open()), streams.enter_context(content.open())
            sample = source.read(_SAMPLE_SIZE)
            source.seek(0)
            self._warm_up(code, sample, resources)
            decoder = partial(self._decode_apart, code, sample) if cell.makeup.is_outside else models.decode
            return models.trip(source, again, writer, ledger, decoder if setup.verify else None)

    def _warm_up(self, code: Code, sample: bytes, resources: Resources) -> None:
        if sample and code not in self._warm:
            models.warm_up(_settings(code, self._setup.block_size), sample, resources)
            self._warm.add(code)

    def _decode_apart(
        self, code: Code, sample: bytes, frame: Frame, resources: Resources
    ) -> tuple[bytes, float]:
        """In a process that has another hash seed and never saw the block, so a plugin cannot remember it.

        It warms up on other bytes than this one did, so any state that a plugin keeps is out of step.
        """
        arguments = code, sample[: len(sample) // 2], frame, Resources(1, resources.memlimit)
        try:
            block, seconds, noted = self._decoder.submit(_decode, self._setup, *arguments).result()
        except WorkerDied:
            self._has_decoder = False
            raise
        reads.digests = noted | reads.digests
        return block, seconds


_bench = functools.cache(_Bench)
_settings = functools.cache(Code.settings)


def _load_plugins(setup: Setup) -> None:
    _bench(setup).load_plugins()


def _decode(setup: Setup, *arguments: Any) -> tuple[bytes, float, Digests]:
    return *_bench(setup).decode(*arguments), reads.digests


def _this_worker() -> str:
    return f"the worker on {os.uname().nodename}"


def _needs(cell: Cell) -> str:
    if cell.makeup.is_outside:
        return f"the plugin {cell.makeup.parts}, or what that imports"
    return "the baseline" if cell.code.is_baseline else "the code"
