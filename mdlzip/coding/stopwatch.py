"""Times coding, without what only accompanies it."""

import contextlib
import threading
import time
from collections.abc import Iterator


class _Aside(threading.local):
    seconds = 0.0


_aside = _Aside()


def _now() -> float:
    return time.perf_counter() - _aside.seconds


@contextlib.contextmanager
def aside() -> Iterator[None]:
    """No stopwatch of this thread counts the time that this takes."""
    stopped_at = _now()
    try:
        yield
    finally:
        _aside.seconds = time.perf_counter() - stopped_at


class Stopwatch:
    """Adds up the time that is spent inside it."""

    seconds = 0.0

    def __enter__(self) -> None:
        self._started_at = _now()

    def __exit__(self, *details: object) -> None:
        self.seconds += _now() - self._started_at
