"""Keeps findings packed, and out of memory once they are many. One block's can have a million rows."""

import base64
import json
import tempfile
import threading
import weakref
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

from mdlzip.coding.findings import Finding

_SPOOLED_FROM = 4 << 20


def packed(findings: tuple[Finding, ...]) -> str:
    return base64.b64encode(zlib.compress(json.dumps(findings).encode(), 1)).decode()


def _unpacked(text: bytes) -> tuple[Finding, ...]:
    tables = json.loads(zlib.decompress(base64.b64decode(text)))
    return tuple(
        Finding(title, tuple(names), tuple(map(tuple, rows)), note) for title, names, rows, note in tables
    )


class Spool:
    """A nameless temporary file, which lasts as long as any of the findings in it."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_SPOOLED_FROM)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def keep(self, blocks: list[tuple[int, str]]) -> Mapping[int, tuple[Finding, ...]]:
        """`blocks` has the offset and the packed findings of each block that has any."""
        return _Spooled(self, {offset: self._write(text) for offset, text in blocks}) if blocks else {}

    def read(self, position: int, length: int) -> bytes:
        with self._lock:
            self._file.seek(position)
            return self._file.read(length)

    def _write(self, text: str) -> tuple[int, int]:
        with self._lock:
            return self._file.seek(0, 2), self._file.write(text.encode())


class _Spooled(Mapping[int, tuple[Finding, ...]]):
    def __init__(self, spool: Spool, places: dict[int, tuple[int, int]]) -> None:
        self._spool, self._places = spool, places

    def __getitem__(self, offset: int) -> tuple[Finding, ...]:
        return _unpacked(self._spool.read(*self._places[offset]))

    def __iter__(self) -> Iterator[int]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return f"<findings at offsets {list(self)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a plain dict."""
        return dict, (dict(self),)
