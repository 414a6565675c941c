"""An executor on a Dask cluster. It needs the extra `cluster`."""

import contextlib
import importlib
import importlib.metadata
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor

from mdlzip.errors import SpecError, WorkerError, describe
from mdlzip.version import __version__

_WAIT_SECONDS = 10


@contextlib.contextmanager
def cluster(address: str) -> Iterator[Executor]:
    if not address.startswith(("tcp://", "tls://")):
        raise SpecError(f"a scheduler's address is tcp://HOST:PORT, not {address!r}")
    try:
        dask = importlib.import_module("distributed")
    except ImportError:
        raise WorkerError("a scheduler needs Dask: install mdlzip[cluster]") from None
    try:
        client = dask.Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerError(f"cannot reach the scheduler at {address}: {describe(error)}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError:
            raise WorkerError(f"the scheduler at {address} has no workers") from None
        # Asked through the standard library, since a function that a worker cannot import kills it.
        for worker, version in client.run(importlib.metadata.version, "mdlzip", on_error="return").items():
            if version != __version__:
                raise WorkerError(f"the worker at {worker} lacks mdlzip {__version__}")
        try:
            yield client.get_executor(pure=False)  # Or a task that is sent again gets its old result.
        except (dask.KilledWorker, CancelledError) as error:
            raise WorkerError(f"the cluster at {address} lost a task: {describe(error)}") from None
