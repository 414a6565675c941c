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
from mdlzip.archive.stdout import claim_stdout
from mdlzip.archive.workers import Resources, die_with
from mdlzip.errors import WorkerError, describe

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")

_PATIENCE_SECONDS = 0.5  # About what it takes to start workers.
_TASKS_IN_FLIGHT = 1024
_ONE_THREAD_EACH = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

_loading = threading.Lock()


def run_tasks(
    function: Callable[[T], R], tasks: Iterable[T], workers: int = 0, executor: Executor | None = None
) -> Generator[R, None, None]:
    """Each task's result. `workers` is 0 for one on each core, and is not used if there is an executor.

    Workers start only once the work proves long: until then, tasks run in this process. Close the generator
    to give up the rest.
    """
    plugins = {file: file.read_bytes() for file in discovery.plugin_files() if file.is_file()}
    call, pending = functools.partial(_with_plugins, plugins, function), iter(tasks)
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
    with _loading:
        for file, source in plugins.items():
            origin = (file.name, "", hashlib.sha256(source).hexdigest()[:8])
            if not any(entry.origin == origin for entry in discovery.outside()):
                discovery.load_plugin(_local_copy(file, source))
    return function(task)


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
    return tempfile.TemporaryDirectory(prefix="mdlzip-")


class ProcessPool(Executor):
    """Local workers, started as they are needed. A task that kills its worker fails alone.

    They never see Ctrl-C. They are killed when an exception leaves the `with`, and stop if this process dies.
    """

    def __init__(self, workers: int = 0) -> None:
        self._threads = ThreadPoolExecutor(Resources(workers).thread_count())
        self._own = threading.local()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._starting = threading.Lock()
        self._is_killed = False

    def submit(self, function: Callable[P, R], /, *arguments: P.args, **keywords: P.kwargs) -> Future[R]:
        return self._threads.submit(self._call, functools.partial(function, *arguments, **keywords))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Without `wait`, running tasks are lost."""
        self._threads.shutdown(wait, cancel_futures=cancel_futures or not wait)
        with self._starting:
            self._is_killed = True
            for process in self._processes:
                process.kill()
        self._threads.shutdown()
        while self._processes:
            with contextlib.suppress(OSError), self._processes.pop():  # Closes its pipes, and reaps it.
                pass

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self.shutdown(wait=kind is None)

    def _call(self, call: Callable[[], R]) -> R:
        request, process = pickle.dumps(call), self._worker()
        assert process.stdin
        assert process.stdout
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = process.wait()
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise WorkerError(f"a worker process died: {how}") from None
        result, error = pickle.loads(reply)
        if error is not None:
            raise error
        return result

    def _worker(self) -> subprocess.Popen[bytes]:
        """This thread's own."""
        with self._starting:
            if self._is_killed:
                raise WorkerError("the pool is shut down")
            if not hasattr(self._own, "process") or self._own.process.poll() is not None:
                self._own.process = subprocess.Popen(
                    [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve({os.getpid()})"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=_ONE_THREAD_EACH | dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path)),
                    start_new_session=True,
                )
                self._processes.append(self._own.process)
            return self._own.process


def _serve(parent: int) -> None:
    threading.Thread(target=die_with, args=(parent,), daemon=True).start()
    replies = claim_stdout()
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            pickle.dump(_outcome(pickle.load(sys.stdin.buffer)), replies)
            sys.stdout.flush()
            replies.flush()
    os._exit(0)  # A usual exit would complain of the reply that nobody reads.


def _outcome(request: bytes) -> bytes:
    """Messages are pickled twice, so that one that will not load leaves the pipe in step."""
    try:
        return pickle.dumps((pickle.loads(request)(), None))
    except Exception as error:
        try:
            return pickle.dumps((None, error))
        except Exception:
            return pickle.dumps((None, WorkerError(describe(error))))
