"""Compresses data that is handed over piece by piece."""

import threading
from collections.abc import Callable, Iterable

from mdlzip.archive.buffers import Data, byte_view
from mdlzip.archive.packing import Coded
from mdlzip.archive.reader import lasting
from mdlzip.archive.settings import Settings
from mdlzip.archive.workers import Pipeline, Resources, Task
from mdlzip.archive.writer import Chain, Cutter, Writer
from mdlzip.errors import MdlzipError

_POLL_SIZE = 256 << 10
"""Small writes look for finished blocks once in this many bytes."""


class Encoder:
    """Writes one archive to `emit`. After a failure it writes no more, so a gap can never look intact."""

    def __init__(self, settings: Settings, resources: Resources, emit: Callable[[bytes], object]) -> None:
        self._cutter, self._chain = Cutter(Writer(settings, resources)), Chain()
        self._pipeline = Pipeline(resources, Coded.weight)
        self._emit = emit
        self.lock = threading.Lock()
        self._is_finished = False
        self._quick_room = -1
        self.failure: MdlzipError | None = None

    def write(self, data: Data) -> int:
        with self.lock:
            if type(data) is bytes and len(data) <= self._quick_room:
                self._quick_room -= len(data)
                return self._cutter.ahead.write(data)
            view = byte_view(data)
            self._run(self._cutter.feed(view), waits=False)
            self._quick_room = min(self._cutter.room(), _POLL_SIZE)
            return len(view)

    def flush(self) -> None:
        """Emit the blocks that are done. Cutting one early would change the archive."""
        with self.lock:
            self._run((), waits=False)

    def finish(self) -> None:
        with self.lock:
            self._run(self._cutter.finish(), waits=True)
            self._is_finished = True

    def tell(self) -> int:
        return self._cutter.tell()

    def _run(self, tasks: Iterable[Task[Coded]], waits: bool) -> None:
        if self.failure:
            raise self.failure
        if self._is_finished:
            raise ValueError("the archive has been finished")
        self._quick_room = -1
        try:
            for results in map(self._pipeline.put, tasks):
                self._send(results)
            self._send(self._pipeline.drain() if waits else self._pipeline.finished())
        except BaseException as error:
            self.failure = lasting(error)
            self._pipeline.cancel()
            raise

    def _send(self, results: Iterable[Coded]) -> None:
        for written in map(self._chain.link, results):
            for piece in written.frame.pieces():
                self._emit(piece)


class MdlzipCompressor:
    """Compresses one archive incrementally, as `lzma.LZMACompressor` does.

    The arguments are those of `compress`, and so are the bytes, however the data is divided.
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        level: int | None = None,
        planner: str | None = None,
        block_size: int | None = None,
        verify: bool = True,
        threads: int = 0,
        memlimit: int | None = None,
    ) -> None:
        self._pieces: list[bytes] = []
        settings = Settings(model, planner, block_size, level, verify)
        self._encoder = Encoder(settings, Resources(threads, memlimit), self._pieces.append)

    def compress(self, data: Data, /) -> bytes:
        """Take more data. Returns the next part of the archive, which is empty until a block is done."""
        self._encoder.write(data)
        return self._taken() if self._pieces else b""

    def flush(self) -> bytes:
        """Finish the archive, and return the rest of it. Nothing can be added afterwards."""
        self._encoder.finish()
        return self._taken()

    def _taken(self) -> bytes:
        with self._encoder.lock:
            output = b"".join(self._pieces)
            self._pieces.clear()
        return output
