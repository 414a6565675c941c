"""Runs blocks on threads, within a memory limit, and hands back their results in order."""

import contextlib
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from mdlzip.errors import LimitError, MdlzipError, SpecError

T = TypeVar("T")

_ALWAYS_ALLOWED = 256 << 20
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass(frozen=True)
class Resources:
    threads: int = 0
    """0 for one on each core."""
    memlimit: int | None = None
    """In bytes. None for half of the machine's or container's memory, or 256 MiB if that is more."""

    def __post_init__(self) -> None:
        if not (isinstance(self.threads, int) and self.threads >= 0):
            raise SpecError("threads must be a whole number, or 0 for one on each core")
        if not (self.memlimit is None or (isinstance(self.memlimit, int) and self.memlimit > 0)):
            raise SpecError("memlimit must be a positive number of bytes")

    def thread_count(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.threads or cores or 1

    def memory(self) -> int:
        return self.memlimit or max(_total_memory() // 2, _ALWAYS_ALLOWED)

    def allows(self, memory: int) -> bool:
        # Most runs are small, and are spared the time that it takes to ask the system.
        return (self.memlimit is None and memory <= _ALWAYS_ALLOWED) or memory <= self.memory()

    def require(self, memory: int, what: str) -> None:
        if not self.allows(memory):
            need = -(-memory // 2**20)
            raise LimitError(
                f"{what} needs {need} MiB of memory, over the limit of {self.memory() / 2**20:.6g} MiB; "
                f"allow it with --memlimit {need}MiB"
            )


def _total_memory() -> int:
    """A container sees the whole machine's memory, and is killed for going over its own share."""
    import psutil

    total = psutil.virtual_memory().total
    for file in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # With no limit it is absent, or says "max".
            total = min(total, int(Path(file).read_text()))
    return total


def in_order(tasks: Iterator[tuple[int, Callable[[], T]]], resources: Resources) -> Iterator[T]:
    """The result of each task, given with the memory it needs. Tasks are drawn as threads free up."""
    threads = resources.thread_count()
    running: deque[tuple[int, Future[T]]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        while True:
            try:
                memory, task = next(tasks)
            except StopIteration:
                break
            except MdlzipError:
                yield from _drain(running)  # The blocks before the damage are good.
                raise
            while running and not resources.allows(memory + sum(held for held, _ in running)):
                yield running.popleft()[1].result()
            try:
                running.append((memory, pool.submit(task)))
            except RuntimeError as error:
                raise LimitError(f"cannot start another thread ({error}); use fewer with -T") from error
            del task  # It holds a whole block.
            if len(running) == threads:
                yield running.popleft()[1].result()
        yield from _drain(running)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _drain(running: deque[tuple[int, Future[T]]]) -> Iterator[T]:
    while running:
        yield running.popleft()[1].result()
