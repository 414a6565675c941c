"""Runs tasks side by side: in this process, in local workers, or on any `concurrent.futures` executor.

    for result in run_tasks(measure, tasks, workers=4):     # in the order of the tasks
        ...

The function must be importable, and tasks and results must pickle: name models by their specs. Plugin files
go along with each task, so workers need mdlzip but no shared disk.

multiprocessing is not used. It runs a script again in each worker unless the script guards itself, forking
is unsafe beside threads, and one crash breaks its whole pool.
"""

import collections
import contextlib
import functools
import hashlib
import itertools
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path
from typing import ParamSpec, TypeVar

from mdlzip import discovery
from mdlzip.archive import fresh_process
from mdlzip.archive.stdout import claim_stdout
from mdlzip.archive.workers import Resources
from mdlzip.errors import WorkerError, describe

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")

_PATIENCE_SECONDS = 0.5  # About what it takes to start workers.
_DYING_SECONDS = 2
_WATCH_SECONDS = 0.1
_TASKS_IN_FLIGHT = 1024
_ONE_THREAD_EACH = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

_loading = threading.Lock()
_folder_prefix = "mdlzip-"


def run_tasks(
    function: Callable[[T], R], tasks: Iterable[T], workers: int = 0, executor: Executor | None = None
) -> Generator[R, None, None]:
    """Each task's result. `workers` is 0 for one on each core, and is not used if there is an executor.

    Workers start only once the work proves long: until then, tasks run in this process. Close the generator
    to give up the rest.
    """
    call, pending = functools.partial(_with_plugins, plugin_sources(), function), iter(tasks)
    if executor is not None:
        yield from _in_order(executor, call, pending)
        return
    workers = Resources(workers).thread_count()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for task in pending:
        if workers > 1 and time.monotonic() > deadline:
            with ProcessPool(workers) as pool:
                yield from _in_order(pool, call, itertools.chain([task], pending))
        else:
            yield call(task)


def _in_order(executor: Executor, call: Callable[[T], R], tasks: Iterator[T]) -> Iterator[R]:
    futures = collections.deque(
        executor.submit(call, task) for task in itertools.islice(tasks, _TASKS_IN_FLIGHT)
    )
    try:
        while futures:
            yield futures[0].result()
            futures.popleft()
            futures.extend(executor.submit(call, task) for task in itertools.islice(tasks, 1))
    finally:
        for future in futures:
            future.cancel()


def _with_plugins(plugins: dict[Path, bytes], function: Callable[[T], R], task: T) -> R:
    load_plugins(plugins)
    return function(task)


def plugin_sources() -> dict[Path, bytes]:
    """The plugin files that are loaded, as they now are."""
    return {file: file.read_bytes() for file in discovery.plugin_files() if file.is_file()}


def load_plugins(plugins: dict[Path, bytes]) -> None:
    with _loading:
        for file, source in plugins.items():
            origin = (file.name, "", hashlib.sha256(source).hexdigest()[:8])
            if not any(entry.origin == origin for entry in discovery.outside()):
                discovery.load_plugin(_local_copy(file, source))


def _local_copy(file: Path, source: bytes) -> Path:
    """The file itself if it is here, since a plugin may read what lies beside it."""
    with contextlib.suppress(OSError):
        if file.read_bytes() == source:
            return file
    copy = Path(_folder_for(file).name, file.name)
    copy.write_bytes(source)
    return copy


@functools.cache
def _folder_for(file: Path) -> tempfile.TemporaryDirectory[str]:
    """The same each time, so that a later version of a plugin replaces the earlier one."""
    return temporary_folder()


def temporary_folder() -> tempfile.TemporaryDirectory[str]:
    """In a worker of a ProcessPool, it is removed even if the worker is killed."""
    return tempfile.TemporaryDirectory(prefix=_folder_prefix)


def _remove_folders(prefix: str) -> None:
    with contextlib.suppress(OSError):
        for folder in Path(tempfile.gettempdir()).glob(f"{prefix}*"):
            shutil.rmtree(folder, ignore_errors=True)


class WorkerDied(WorkerError):
    status = 0
    """The process's exit status, or minus the number of a signal."""


class _Worker:
    """A process that leads a group of its own, so that whatever it starts ends with it."""

    def __init__(self) -> None:
        self._prefix = f"mdlzip-{os.urandom(8).hex()}-"
        self._is_killed = False
        script = f"from {__name__} import _serve; _serve({os.getpid()}, {self._prefix!r})"
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ONE_THREAD_EACH | fresh_process.environment(),
            start_new_session=True,
        )

    def ask(self, request: bytes) -> bytes:
        assert self.process.stdin
        assert self.process.stdout
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            with contextlib.suppress(subprocess.TimeoutExpired):  # It may have hung up, and live on.
                self.process.wait(_DYING_SECONDS)
            self.kill()
        status = self.process.wait()
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        error = WorkerDied(f"a worker process died: {how}")
        error.status = status
        raise error

    def kill(self) -> None:
        """Only once, since its number may then go to another process."""
        if not self._is_killed:
            self._is_killed = True
            with contextlib.suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def close(self) -> None:
        with contextlib.suppress(OSError), self.process:  # Closes its pipes, and reaps it.
            pass
        _remove_folders(self._prefix)


class ProcessPool(Executor):
    """Local workers, started as they are needed. A task that kills its worker fails alone.

    They never see Ctrl-C. They are killed when an exception leaves the `with`, and stop if this process dies.
    """

    def __init__(self, workers: int = 0) -> None:
        self._threads = ThreadPoolExecutor(Resources(workers).thread_count())
        self._workers: dict[int, _Worker] = {}
        self._starting = threading.Lock()
        self._is_killed = False

    def submit(self, function: Callable[P, R], /, *arguments: P.args, **keywords: P.kwargs) -> Future[R]:
        return self._threads.submit(self._call, functools.partial(function, *arguments, **keywords))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Without `wait`, running tasks are lost."""
        self._threads.shutdown(wait, cancel_futures=cancel_futures or not wait)
        with self._starting:
            self._is_killed = True
            for worker in self._workers.values():
                worker.kill()
        self._threads.shutdown()
        while self._workers:
            self._workers.popitem()[1].close()

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self.shutdown(wait=kind is None)

    def _call(self, call: Callable[[], R]) -> R:
        result, error = pickle.loads(self._worker().ask(pickle.dumps(call)))
        if error is not None:
            raise error
        return result

    def _worker(self) -> _Worker:
        """This thread's own."""
        thread = threading.get_ident()
        with self._starting:
            if self._is_killed:
                raise WorkerError("the pool is shut down")
            if thread in self._workers and self._workers[thread].process.poll() is not None:
                self._workers.pop(thread).close()
            if thread not in self._workers:
                self._workers[thread] = _Worker()
            return self._workers[thread]


def _serve(parent: int, folder_prefix: str) -> None:
    global _folder_prefix
    _folder_prefix = folder_prefix
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    requests, replies = open(os.dup(0), "rb"), claim_stdout()  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # Or a plugin could wait for input for ever.
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            pickle.dump(_outcome(pickle.load(requests)), replies)
            sys.stdout.flush()
            replies.flush()
    _end()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_WATCH_SECONDS)
    _end()


def _end() -> None:
    _remove_folders(_folder_prefix)
    os.killpg(0, signal.SIGKILL)


def _outcome(request: bytes) -> bytes:
    """Messages are pickled twice, so that one that will not load leaves the pipe in step."""
    try:
        return pickle.dumps((pickle.loads(request)(), None))
    except Exception as error:
        try:
            return pickle.dumps((None, error))
        except Exception:
            return pickle.dumps((None, WorkerError(describe(error))))
