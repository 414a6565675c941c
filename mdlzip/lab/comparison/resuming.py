"""Decides when a stored cell may stand in for a new one."""

import functools
import hashlib
import importlib.util
import json
import os
import sys
from collections.abc import Iterable

from mdlzip.lab.comparison.cells import Cell, Outcome, Setup
from mdlzip.lab.comparison.codes import Code, Makeup
from mdlzip.lab.comparison.sources import digest_of
from mdlzip.lab.comparison.store import Store
from mdlzip.lab.comparison.trips import Trip

_SWITCHES = ("MDLZIP_PLAIN", "MDLZIP_STRICT", "NUMBA_BOUNDSCHECK", "NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES")


class Memory:
    """The cells of earlier runs. Those that failed are never kept."""

    def __init__(self, store: Store, setup: Setup, codes: dict[Code, Makeup]) -> None:
        self._store, self._setup = store, setup
        # A search may use NumPy's arithmetic, and the switches change speeds.
        numpy = importlib.util.find_spec("numpy")
        version = (
            numpy and numpy.origin and digest_of(os.path.join(os.path.dirname(numpy.origin), "version.py"))
        )
        self._tools = setup.own_digest, sys.version, version, *map(os.environ.get, _SWITCHES)
        self._keys = {code: self._key_of(code, makeup) for code, makeup in codes.items()}
        self._run = os.urandom(8).hex()
        self._are_unchanged = functools.cache(self._check)

    def recall(self, cell: Cell) -> Trip | None:
        row = self._store.get(self._key(cell))
        if row is None or row["run"] == self._run:  # A file's twin has its own speeds.
            return None
        trip = Trip(*row["trip"])
        if self._setup.verify and cell.makeup.can_decode and trip.decode_seconds is None:
            return None
        return trip if row["reads"] is None or self._are_unchanged(row["reads"]) else None

    def keep(self, finished: Iterable[tuple[Cell, Outcome]]) -> None:
        values: dict[bytes, object] = {}
        for cell, outcome in finished:
            if outcome.can_be_stored:
                # Thousands of cells have read the same files, so the list is kept once.
                reads = {"path": sys.path, "files": outcome.reads}
                name = _hash(json.dumps(reads)).hex() if outcome.reads else None
                values[self._key(cell)] = {"run": self._run, "trip": outcome.trip, "reads": name}
                if name:
                    values[bytes.fromhex(name)] = reads
        self._store.put(values)

    def _check(self, name: str) -> bool:
        """Whether the files that a plugin read are as they were, and would be found again."""
        reads = self._store.get(bytes.fromhex(name))
        if reads is None or reads["path"] != sys.path:
            return False
        return all(digest_of(path) == digest for path, digest in reads["files"].items())

    def _key(self, cell: Cell) -> bytes:
        return hashlib.sha256(self._keys[cell.code] + cell.content.digest).digest()

    def _key_of(self, code: Code, makeup: Makeup) -> bytes:
        setup = self._setup
        options = () if code.is_baseline else (setup.against, setup.block_size)
        # Any plugin file, since an outside plugin can name the others' models and classes as it runs.
        return _hash(repr((code, makeup, options, self._tools, setup.plugins if makeup.is_outside else ())))


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
