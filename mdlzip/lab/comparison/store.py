"""Finished cells on disk, as JSON. A missing, damaged, busy or unwritable store is only a miss."""

import contextlib
import hashlib
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mdlzip.jit import cache

_NAME = "comparisons.sqlite"
_WAIT_SECONDS = 5
_DIGEST_SIZE = hashlib.sha256().digest_size
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Store:
    def __init__(self) -> None:
        self._database: sqlite3.Connection | None = None
        self._has_started_anew = False
        self._connect()

    def get(self, key: bytes) -> Any:
        """None if there is nothing."""
        with self._tolerating():
            rows = self._database and self._database.execute("SELECT value FROM cells WHERE key = ?", [key])
            for (value,) in rows or ():
                if isinstance(value, bytes) and value[:_DIGEST_SIZE] == _digest(key, value[_DIGEST_SIZE:]):
                    return json.loads(value[_DIGEST_SIZE:])
        return None

    def put(self, values: dict[bytes, Any]) -> None:
        texts = ((key, json.dumps(value).encode()) for key, value in values.items())
        rows = ((key, _digest(key, text) + text) for key, text in texts)
        if self._database and values:
            with self._tolerating(), self._database:
                self._database.executemany("REPLACE INTO cells VALUES (?, ?)", rows)

    def close(self) -> None:
        database, self._database = self._database, None
        if database:
            database.close()

    def _connect(self) -> None:
        with self._tolerating():
            _path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _path().touch(0o600)  # Findings quote the files.
            self._database = sqlite3.connect(_path(), _WAIT_SECONDS)
            # A power cut may then damage it, which costs only a miss.
            self._database.execute("PRAGMA synchronous = OFF")
            self._database.execute("CREATE TABLE IF NOT EXISTS cells (key BLOB PRIMARY KEY, value BLOB)")

    @contextlib.contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, RuntimeError, UnicodeError) as error:  # RuntimeError: no home folder.
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGE and not self._has_started_anew:
                self._start_anew()
            elif code == sqlite3.SQLITE_BUSY:
                self.close()  # Or every cell would wait as long.

    def _start_anew(self) -> None:
        self._has_started_anew = True
        self.close()
        with contextlib.suppress(OSError):
            _path().unlink()
        self._connect()


def _path() -> Path:
    return cache.folder() / _NAME


def _digest(key: bytes, text: bytes) -> bytes:
    return hashlib.sha256(key + text).digest()
