"""An executor on a Dask cluster. It needs the extra `cluster`."""

import contextlib
import functools
import importlib
import logging
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from typing import Any, ParamSpec, TypeVar

from mdlzip.errors import SpecError, WorkerError, describe
from mdlzip.lab.executors import WorkerDied
from mdlzip.version import __version__

P = ParamSpec("P")
R = TypeVar("R")

_WAIT_SECONDS = 10
_DESERTED_SECONDS = 60  # Long enough for workers to be started again.
_WATCH_SECONDS = 0.5


@contextlib.contextmanager
def cluster(address: str) -> Iterator["Cluster"]:
    if not address.startswith(("tcp://", "tls://")):
        raise SpecError(f"a scheduler's address is tcp://HOST:PORT, not {address!r}")
    try:
        dask = importlib.import_module("distributed")
    except ImportError:
        raise WorkerError("a scheduler needs Dask: install mdlzip[cluster]") from None
    from importlib import metadata  # It is slow to import, and every comparison imports this module.

    try:
        client = dask.Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerError(f"cannot reach the scheduler at {address}: {describe(error)}") from None
    with _quiet(), client:
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError:
            raise WorkerError(f"the scheduler at {address} has no workers") from None
        # Asked through the standard library, since a function that a worker cannot import kills it.
        for worker, version in client.run(metadata.version, "mdlzip", on_error="return").items():
            if version != __version__:
                raise WorkerError(f"the worker at {worker} lacks mdlzip {__version__}")
        with Cluster(client, address) as executor:
            yield executor


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for a lost scheduler, and warns of large tasks, though files must travel."""
    log = logging.getLogger("distributed.client")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            yield
    finally:
        log.setLevel(level)


class Cluster(Executor):
    """Unlike Dask's own executor, it fails its futures if the scheduler or all the workers are gone for good.

    A task that Dask gives up, since its workers keep dying, raises WorkerDied.
    """

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._threads = sum(client.nthreads().values())
        self._pending: dict[Future[Any], Any] = {}
        self._failure: WorkerError | None = None
        self._is_over = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def threads(self) -> int:
        """Those of all the workers, which may come and go."""
        return max(self._threads, 1)

    def submit(self, function: Callable[P, R], /, *arguments: P.args, **keywords: P.kwargs) -> Future[R]:
        if self._failure:
            raise self._failure
        try:
            # As one object, or Dask would search the arguments. Not pure, or a repeat gets the old result.
            task = self._client.submit(functools.partial(function, *arguments, **keywords), pure=False)
        except Exception as error:
            raise self._lost(describe(error)) from None
        future: Future[R] = Future()
        self._pending[future] = task
        future.add_done_callback(self._pending.pop)  # Dask drops a task once nothing refers to it.
        # Fetching a result whose worker has died can wait for ever, and Dask has one thread for the
        # callbacks of all its clients.
        fetcher = threading.Thread(target=self._settle, args=(future, task), daemon=True)
        task.add_done_callback(lambda _: fetcher.start())
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._is_over.set()
        for future in list(self._pending):
            future.cancel()

    def _settle(self, future: Future[R], task: Any) -> None:
        with contextlib.suppress(InvalidStateError):
            try:
                future.set_result(task.result())
            except sys.modules["distributed"].KilledWorker:
                future.set_exception(WorkerDied("it killed the workers that it ran on"))
            except CancelledError:
                future.set_exception(self._lost("the scheduler is gone, or has dropped a task"))
            except Exception as error:
                future.set_exception(error)

    def _watch(self) -> None:
        last_seen = time.monotonic()
        while not self._is_over.wait(_WATCH_SECONDS):
            try:
                self._threads = sum(self._client.nthreads().values())
            except Exception as error:
                self._failure = self._lost(describe(error))
            if self._threads:
                last_seen = time.monotonic()
            elif time.monotonic() > last_seen + _DESERTED_SECONDS:
                self._failure = self._lost(f"it has had no workers for {_DESERTED_SECONDS} s")
            for future in list(self._pending) if self._failure else ():
                with contextlib.suppress(InvalidStateError):
                    future.set_exception(self._failure)

    def _lost(self, cause: str) -> WorkerError:
        return WorkerError(f"the cluster at {self._address} is lost: {cause}")


def is_abandoned() -> bool:
    """For a task on a Dask worker: whether nobody wants its result any more. Dask itself never stops one."""
    try:
        worker = sys.modules["distributed"].get_worker()
        return worker.state.tasks[worker.get_current_task()].state == "cancelled"
    except (KeyError, ValueError):  # It is another kind of executor.
        return False
