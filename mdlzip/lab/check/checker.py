"""Puts a model through every check. docs/checking.md says what each one catches."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from mdlzip import discovery
from mdlzip.archive.buffers import Data, byte_view
from mdlzip.coding.alphabet import Alphabet
from mdlzip.errors import SpecError
from mdlzip.lab.check import lengths
from mdlzip.lab.check.loading import Defined, Named
from mdlzip.lab.check.process import Process
from mdlzip.lab.check.records import BadIndex, Fault, Hung, Input, Outcome, Verdict, WrappedIndex
from mdlzip.lab.check.subject import Subject
from mdlzip.lab.check.trips import Trips
from mdlzip.model import Model

PathName = str | os.PathLike[str]

CHECKS = ("round_trips", "fresh_process", "plain_python", "kraft_sum", "ideal_length", "bounds")
TIMEOUT = 20.0

_NOT_REACHED = Outcome("skipped", "after that failure")


def check(
    model: str | type[Model] | Model,
    samples: Iterable[PathName | Data] = (),
    *,
    plugins: Iterable[PathName] = (),
    effort: float = 1.0,
    timeout: float = TIMEOUT,
) -> Verdict:
    """Check a model, on its own inputs and on `samples`, which are paths or data.

    The model runs only in other processes. They load `plugins`, and the files that this one has loaded.
    `effort` scales the time that is spent. After `timeout` seconds with no progress, the model has hung.
    """
    if not (0 < effort < math.inf and 0 < timeout <= 1e6):
        raise SpecError("the effort and the timeout must be above 0, and the timeout at most 1e6")
    if isinstance(samples, str | bytes) or isinstance(plugins, str):
        raise TypeError("samples and plugins are lists, even of one")
    files = [*discovery.plugin_files(), *map(Path, plugins)]
    source = Named(model, files) if isinstance(model, str) else Defined.of(model)
    given = [_sample(number, sample) for number, sample in enumerate(samples)]
    return _Checker(source, effort, timeout).verdict(given)


def _sample(number: int, sample: PathName | Data) -> Input:
    if isinstance(sample, str | os.PathLike):
        return Input(os.fspath(sample), Path(sample).read_bytes())
    return Input(f"sample {number}", bytes(byte_view(sample)))


class _Checker:
    def __init__(self, source: Named | Defined, effort: float, timeout: float) -> None:
        self._source, self._effort, self._timeout = source, effort, timeout
        self._checks = dict.fromkeys(CHECKS, _NOT_REACHED)
        self._kraft_sum: float | None = None
        self._has_hung = False

    def verdict(self, samples: list[Input]) -> Verdict:
        try:
            with self._process(1) as process:
                label, alphabet, block_size = process.call(Subject.describe)
                trips = Trips(Alphabet(alphabet), block_size, self._effort)
                comes_back = self._run("round_trips", lambda: trips.in_one_process(process, samples))
                # These two need only an encoder, and may tell why decoding fails.
                encodes = comes_back or (trips.coded and trips.coded[-1][0] is trips.tried[-1])
                if encodes and process.is_alive:
                    self._run("kraft_sum", lambda: self._kraft(process, Alphabet(alphabet), trips))
                if encodes and process.is_alive:
                    coded = [given for given, _ in trips.coded]
                    self._run("ideal_length", lambda: lengths.coded_against_ideal(process, coded))
        except Fault as fault:  # It does not load.
            return Verdict(self._source.label, self._checks | {"round_trips": fault.outcome()})
        if not comes_back:  # Then it means nothing that the lengths look right.
            self._checks |= {name: _NOT_REACHED for name in CHECKS if self._checks[name].status != "failed"}
            self._kraft_sum = None
        elif not self._has_hung:
            self._run("fresh_process", lambda: self._fresh_then_plain(trips))
        if not self._has_hung:
            self._run("bounds", lambda: self._bounds(trips) if comes_back else self._bad_index(trips))
        return Verdict(label, self._checks, self._kraft_sum, trips.speed)

    def _run(self, name: str, check: Callable[[], Outcome]) -> bool:
        try:
            self._checks[name] = check()
        except Fault as fault:
            self._checks[name] = fault.outcome()
            self._has_hung |= isinstance(fault, Hung)
        return self._checks[name].status != "failed"

    def _process(self, hash_seed: int, **environment: str) -> Process:
        return Process(self._source, self._timeout, {"PYTHONHASHSEED": str(hash_seed), **environment})

    def _kraft(self, process: Process, alphabet: Alphabet, trips: Trips) -> Outcome:
        outcome, self._kraft_sum = lengths.kraft_sum(process, alphabet, self._effort)
        if outcome.status != "failed":
            lengths.require_prefix_free(process, trips.typical(process, lengths.PREFIX_BYTES), self._effort)
        return outcome

    def _fresh_then_plain(self, trips: Trips) -> Outcome:
        with self._process(2) as process:
            outcome = trips.in_a_fresh_process(process)
            self._run("plain_python", lambda: trips.as_plain_python(process))
        return outcome

    def _bad_index(self, trips: Trips) -> Outcome:
        """Whether an index is why it fails. Any other fault has been named already."""
        try:
            return self._bounds(trips)
        except BadIndex:
            raise
        except Fault:
            return _NOT_REACHED

    def _bounds(self, trips: Trips) -> Outcome:
        try:
            with self._process(1, NUMBA_BOUNDSCHECK="1", MDLZIP_STRICT="1") as process:
                return trips.with_indexes_checked(process)
        except WrappedIndex as wrapped:  # That may be meant, and must not hide a fault further on.
            with self._process(1, NUMBA_BOUNDSCHECK="1") as process:
                outcome = trips.with_indexes_checked(process)
            return wrapped.outcome("warning") if outcome.status == "passed" else outcome
