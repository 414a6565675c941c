"""Where cells run: always in a process of their own, here or beside each thread of a cluster's workers."""

import contextlib
import os
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, wait
from functools import partial

from mdlzip.archive.workers import Resources
from mdlzip.errors import WorkerError
from mdlzip.lab.cluster import Cluster, is_abandoned
from mdlzip.lab.comparison.cells import Cell, Outcome, Setup, measure
from mdlzip.lab.comparison.dispatcher import Crew
from mdlzip.lab.executors import ProcessPool

_PROCESS_MEMORY = 64 << 20  # About what an idle worker takes.
_IDLE_SECONDS = 5
_POLL_SECONDS = 0.5

_idle: dict[ProcessPool, tuple[str, threading.Timer]] = {}
"""On a cluster's worker: the comparison that each serves, and what ends it unless a task comes."""
_idle_lock = threading.Lock()


@contextlib.contextmanager
def crew_for(setup: Setup, resources: Resources, executor: Executor | None) -> Iterator[Crew]:
    if executor is not None:
        threads = executor.threads if isinstance(executor, Cluster) else resources.thread_count
        task = partial(_measure_apart, os.urandom(8).hex(), setup)
        yield Crew(executor, task, lambda: 2 * threads())  # Each thread's next task is on its way meanwhile.
        return
    workers = min(resources.thread_count(), max(resources.memory() // _PROCESS_MEMORY, 1))
    with ProcessPool(workers) as pool:
        yield Crew(pool, partial(measure, setup), lambda: workers)


def _measure_apart(run: str, setup: Setup, cells: list[Cell], memory: int) -> list[Outcome]:
    """A crash then costs the cluster no worker, and no comparison finds the modules of an earlier one."""
    pool = _borrow(run)
    future = pool.submit(measure, setup, cells, memory)
    while not wait([future], _POLL_SECONDS).done:
        if is_abandoned():
            pool.shutdown(wait=False)
            raise WorkerError("the task was given up")
    timer = threading.Timer(_IDLE_SECONDS, _retire, [pool])
    timer.daemon = True
    with _idle_lock:
        _idle[pool] = run, timer
        timer.start()
    return future.result()


def _borrow(run: str) -> ProcessPool:
    with _idle_lock:
        for pool, (its_run, timer) in _idle.items():
            if its_run == run:
                timer.cancel()
                del _idle[pool]
                return pool
    return ProcessPool(1)


def _retire(pool: ProcessPool) -> None:
    with _idle_lock:
        if _idle.pop(pool, None):
            pool.shutdown()
