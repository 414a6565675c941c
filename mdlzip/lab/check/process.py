"""Runs the model in a process of its own, so that a crash or a hang is only a finding.

This module is also that process. It answers each pickled call of a `Subject` with a result or an error.
"""

import collections
import contextlib
import logging
import os
import pickle
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from typing import Any, BinaryIO, Concatenate, ParamSpec, Self, TypeVar

from mdlzip.archive import fresh_process
from mdlzip.archive.stdout import claim_stdout
from mdlzip.archive.workers import die_with
from mdlzip.errors import SpecError, describe
from mdlzip.jit import kernel
from mdlzip.jit.authors import with_authors_line
from mdlzip.lab.check.loading import Defined, Named
from mdlzip.lab.check.records import Died, Fault, Hung, Input
from mdlzip.lab.check.subject import Subject

P = ParamSpec("P")
R = TypeVar("R")

_log = logging.getLogger(__name__)

_HEARTBEAT_SECONDS = 0.1
_IS_SUBJECT = "MDLZIP_BEING_CHECKED"
_USUAL = {"MDLZIP_PLAIN": "0", "MDLZIP_STRICT": "0", _IS_SUBJECT: "1"}


class Process:
    def __init__(self, model: Named | Defined, timeout: float, environment: dict[str, str]) -> None:
        if _IS_SUBJECT in os.environ:  # Or each process would start another, for ever.
            raise SpecError("loading the model starts a check: put that under `if __name__ == '__main__':`")
        self._model, self._timeout = model, timeout
        self._child = subprocess.Popen(
            fresh_process.command(__name__),
            env=fresh_process.environment() | _USUAL | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self._replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._last_words: collections.deque[bytes] = collections.deque(maxlen=1)
        self._warnings: list[str] = []
        self._listeners = [threading.Thread(target=job, daemon=True) for job in (self._read, self._overhear)]
        for listener in self._listeners:
            listener.start()

    def __enter__(self) -> Self:
        try:
            self._exchange(self._model, None)
        except BaseException:
            self._stop()
            for warning in self._warnings:  # A package that was skipped may be why there is no such model.
                _log.warning("%s", warning)
            raise
        return self

    def __exit__(self, *error: object) -> None:
        self._stop()

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def call(
        self, method: Callable[Concatenate[Subject, P], R], *arguments: P.args, **keywords: P.kwargs
    ) -> R:
        given = next((argument for argument in arguments if isinstance(argument, Input)), None)
        return self._exchange((method.__name__, arguments, keywords), given)

    def _exchange(self, request: object, given: Input | None) -> Any:
        assert self._child.stdin
        with contextlib.suppress(OSError):  # The replies tell of its death.
            pickle.dump(request, self._child.stdin)
            self._child.stdin.flush()
        name, offset = given and given.name, None
        while True:
            try:
                kind, value = self._replies.get(timeout=self._timeout)
            except queue.Empty:
                self._stop()
                raise Hung(f"it hangs: no progress in {self._timeout:g} s", name, offset) from None
            if kind == "progress":
                offset = given.offset + value if given and value is not None else None
            elif kind == "warning":
                self._warnings.append(value)
            elif kind == "end":
                raise Died(self._death(), name)
            elif kind == "error":
                raise value
            else:
                return value

    def _read(self) -> None:
        assert self._child.stdout
        with self._child.stdout as replies, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put(("end", None))

    def _overhear(self) -> None:
        assert self._child.stderr
        with self._child.stderr as noise:
            self._last_words.extend(iter(lambda: noise.readline(200), b""))

    def _death(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(self._timeout)
        self._stop()
        status = self._child.returncode
        cause = f"exit status {status}" if status >= 0 else signal.strsignal(-status)
        said = b"".join(self._last_words).decode(errors="replace").strip()
        return f"its process died: {cause}" + (f", after printing {said!r}" if said else "")

    def _stop(self) -> None:
        assert self._child.stdin
        self._child.kill()
        self._child.wait()
        with contextlib.suppress(OSError):
            self._child.stdin.close()
        for listener in self._listeners:
            listener.join(1)  # A process that the plugin started may hold the pipes open.


class _Server(logging.Handler):
    def __init__(self, replies: BinaryIO) -> None:
        super().__init__(logging.WARNING)
        self._replies = replies
        self._sending = threading.Lock()
        self._subject: Subject | None = None

    def answer(self, request: Any) -> None:
        try:
            self._send("result", self._result(request))
        except (Fault, SpecError) as error:
            self._send("error", error)
        except (Exception, SystemExit) as error:
            self._send("error", Fault(with_authors_line(describe(error), error)))

    def emit(self, record: logging.LogRecord) -> None:
        self._send("warning", record.getMessage())

    def beat(self) -> None:
        """Tell of progress. Compiling is progress, however long it takes."""
        last = None
        while True:
            time.sleep(_HEARTBEAT_SECONDS)
            now = self._subject.progress() if self._subject else (0, None)
            if now != last or kernel.is_loading():
                self._send("progress", now[1])
            last = now

    def _result(self, request: Any) -> Any:
        if self._subject is None:
            self._subject = Subject(request.load())
            return None
        method, arguments, keywords = request
        self._subject.forget_progress()
        return getattr(self._subject, method)(*arguments, **keywords)

    def _send(self, kind: str, value: object) -> None:
        with self._sending:
            self._replies.write(pickle.dumps((kind, value)))
            self._replies.flush()


def _main() -> None:
    server = _Server(claim_stdout())
    logging.getLogger("mdlzip").addHandler(server)
    threading.Thread(target=die_with, args=(os.getppid(),), daemon=True).start()
    threading.Thread(target=server.beat, daemon=True).start()
    with open(os.dup(0), "rb") as requests, open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)  # A forgotten breakpoint must not read the requests.
        while requests.peek():
            server.answer(pickle.load(requests))


if __name__ == "__main__":
    _main()
