"""Hands cells to an executor: quick ones in batches, and all within the memory limit."""

import collections
import logging
import math
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import NamedTuple

from mdlzip.lab.comparison.cells import Cell, Outcome, Setup
from mdlzip.lab.comparison.codes import Code
from mdlzip.lab.comparison.contents import COPIES_IN_TRANSIT, SMALL_SIZE
from mdlzip.lab.executors import WorkerDied

_BATCH_SECONDS = 0.1

_log = logging.getLogger(__name__)


class Job(NamedTuple):
    file: str
    cell: Cell


class Crew(NamedTuple):
    """The workers."""

    executor: Executor
    task: Callable[[Setup, list[Cell], int], list[Outcome]]
    """Its last argument is the memory that each cell may use."""
    slots: Callable[[], int]
    """How many tasks to keep in flight."""
    is_local: bool


class _Batch(NamedTuple):
    jobs: list[Job]
    memory: int


class Dispatcher:
    """A batch gets an equal share of the memory. A cell that needs more says so, and is sent again with more.

    So no need has to be known here, where a planner has not yet chosen a block's models.
    """

    def __init__(
        self, crew: Crew, setup: Setup, limit: int, done: Callable[[list[tuple[Job, Outcome]]], None]
    ) -> None:
        self._crew, self._setup, self._limit, self._done = crew, setup, limit, done
        self._waiting: collections.deque[_Batch] = collections.deque()
        self._running: dict[Future[list[Outcome]], _Batch] = {}
        self._paces: dict[Code, float] = {}
        self._has_told = False

    def run(self, jobs: Iterator[Job]) -> None:
        """The jobs are drawn only as workers come free."""
        batches = self._batches(jobs)
        try:
            self._fill(batches)
            while self._running:
                for future in wait(self._running, return_when=FIRST_COMPLETED).done:
                    self._collect(future)
                self._fill(batches)
        except KeyboardInterrupt:
            for future in [future for future in self._running if future.done()]:
                self._collect(future)
            raise
        finally:
            for future in self._running:
                future.cancel()

    def _fill(self, batches: Iterator[_Batch]) -> None:
        while len(self._running) < self._crew.slots():
            batch = self._waiting.popleft() if self._waiting else next(batches, None)
            if batch is None:
                return
            if self._running and sum(map(self._load, [batch, *self._running.values()])) > self._limit:
                self._waiting.appendleft(batch)
                return
            arguments = self._setup, [job.cell for job in batch.jobs], batch.memory
            self._running[self._crew.executor.submit(self._crew.task, *arguments)] = batch

    def _load(self, batch: _Batch) -> int:
        """The memory that it takes on this machine."""
        held = max(job.cell.content.held for job in batch.jobs)
        in_transit = COPIES_IN_TRANSIT * held if held > SMALL_SIZE else 0
        return max(batch.memory, in_transit) if self._setup.is_local else in_transit

    def _batches(self, jobs: Iterator[Job]) -> Iterator[_Batch]:
        batch: list[Job] = []
        contents: dict[bytes, int] = {}
        seconds = 0.0
        for job in jobs:
            pace, content = self._pace(job.cell), job.cell.content
            is_full = content.digest not in contents and sum(contents.values()) + content.held > SMALL_SIZE
            if batch and (is_full or seconds + pace > _BATCH_SECONDS):
                yield _Batch(batch, self._share())
                batch, seconds, contents = [], 0.0, {}
            batch.append(job)
            seconds += pace
            contents[content.digest] = content.held
        if batch:
            yield _Batch(batch, self._share())

    def _pace(self, cell: Cell) -> float:
        """Seconds at most, since files only get smaller. What may hang goes alone, to hold up no other."""
        may_hang = cell.makeup.is_outside or cell.code.kind == "command"
        return math.inf if may_hang and self._setup.is_local else self._paces.get(cell.code, math.inf)

    def _share(self) -> int:
        return max(self._limit // self._crew.slots(), 1) if self._setup.is_local else self._limit

    def _collect(self, future: Future[list[Outcome]]) -> None:
        jobs, memory = self._running.pop(future)
        try:
            outcomes = future.result()
        except WorkerDied as error:
            if len(jobs) > 1:  # One of them is at fault.
                self._waiting.extend(_Batch([job], memory) for job in jobs)
                return
            is_late = self._setup.timeout and error.status == -signal.SIGALRM
            outcomes = [Outcome(error=f"it took over {self._setup.timeout:g} s" if is_late else str(error))]
        if any(outcome.has_compiled for outcome in outcomes) and not self._has_told:
            self._has_told = True
            _log.info("compiling for this CPU; later runs skip this")
        finished = []
        for job, outcome in zip(jobs, outcomes, strict=True):
            if outcome.needs_memory and memory < self._limit:
                self._waiting.append(_Batch([job], min(2 * memory, self._limit)))
            else:
                finished.append((job, outcome))
                self._paces[job.cell.code] = outcome.seconds if outcome.trip else self._pace(job.cell)
        self._done(finished)
