"""Finds out what a code is made of, so that no edit is ever answered with an old result.

mdlzip's own source is hashed as a whole. What an outside plugin reaches cannot be told from its text, so
a worker notes each file that is imported or read while it runs one.
"""

import contextlib
import hashlib
import importlib.util
import os
import shutil
import sys
import sysconfig
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parents[2]
_SHOWS_ONLY = ("cli", "render")

Digests = dict[str, str | None]
"""By path. None is for a file that is not there, since its coming may change things too."""


def digest_of(path: str | Path) -> str | None:
    with contextlib.suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def own_digest() -> str:
    """Of the code and the tables that can reach a figure."""
    digest = hashlib.sha256()
    for folder, subfolders, names in os.walk(_PACKAGE):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__", *_SHOWS_ONLY})
        for name in sorted(name for name in names if not name.startswith(".")):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                digest.update(os.fsencode(name) + b"\0" + file.read())
    return digest.hexdigest()


class _Noting(threading.local):
    is_paused = False


class Reads:
    """The files that this process has read since `start`, other than Python's and mdlzip's own."""

    def __init__(self) -> None:
        self.digests: Digests = {}
        self._noting = _Noting()
        self._known: tuple[str, ...] = ()
        self._standard = ""

    def start(self) -> None:
        """There is no way to stop, so only a worker may call it."""
        paths = sysconfig.get_paths()
        self._known = tuple(f"{path}/" for path in (_PACKAGE, "/proc", "/sys", "/dev"))
        self._standard = f"{paths['stdlib']}/"
        sys.addaudithook(self._hear)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        was_paused, self._noting.is_paused = self._noting.is_paused, True
        try:
            yield
        finally:
            self._noting.is_paused = was_paused

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            if arguments[2] & os.O_ACCMODE == os.O_RDONLY:
                self._note(arguments[0])
        elif event == "import":
            self._note(arguments[1])  # Given for an extension module.
        elif event in ("ctypes.dlopen", "sqlite3.connect"):
            self._note(arguments[0])
        elif event == "subprocess.Popen":
            for file in (shutil.which(word) or word for word in arguments[1] if word != sys.executable):
                if os.path.isfile(file):
                    self._note(file)

    def _note(self, file: object) -> None:
        if self._noting.is_paused or not isinstance(file, str | bytes | os.PathLike):
            return
        path = os.fsdecode(file)
        is_installed = "-packages/" in path
        is_standard = path.startswith(self._standard) and not is_installed
        # A package's version is in the key already, and every worker reads the records of all of them.
        if is_standard or path.startswith(self._known) or ".dist-info/" in path or ".egg-info/" in path:
            return
        if path.endswith(f".{sys.implementation.cache_tag}.pyc"):
            if not is_installed:  # Python then reads the source.
                raise FileNotFoundError("bytecode misses an edit that keeps the size within one second")
            path = importlib.util.source_from_cache(path)
        if path not in self.digests:
            with self.paused():
                self.digests[path] = digest_of(path)


reads = Reads()
