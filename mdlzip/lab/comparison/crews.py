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
from mdlzip.lab.comparison.cells import Cell, Outcome, Setup, get_ready, measure
from mdlzip.lab.comparison.dispatcher import Crew
from mdlzip.lab.executors import ProcessPool

_PROCESS_MEMORY = 64 << 20  # About what an idle worker takes.
_EARLY_WORKERS = 2  # There may be few cells.
_IDLE_SECONDS = 5
_POLL_SECONDS = 0.5

_idle: dict[ProcessPool, tuple[str, threading.Timer]] = {}
"""On a cluster's worker: the comparison that each serves, and what ends it unless a task comes."""
_idle_lock = threading.Lock()


@contextlib.contextmanager
def local_crew(resources: Resources, starts_early: bool) -> Iterator[Crew]:
    """Early workers get ready while this process checks the codes and finds the documents."""
    workers = min(resources.thread_count(), max(resources.memory() // _PROCESS_MEMORY, 1))
    pool = ProcessPool(workers)
    try:
        for _ in range(min(workers, _EARLY_WORKERS) if starts_early else 0):
            pool.submit(get_ready)
        yield Crew(pool, measure, lambda: workers, is_local=True)
    finally:
        pool.shutdown(wait=False)


def crew_on(executor: Executor, resources: Resources) -> Crew:
    """Each of its threads has a second task on the way while it runs one."""
    threads = executor.threads if isinstance(executor, Cluster) else resources.thread_count
    return Crew(executor, partial(_measure_apart, os.urandom(8).hex()), lambda: 2 * threads(), is_local=False)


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
