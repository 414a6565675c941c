"""Encodes candidates, decodes them, and compares."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from mdlzip import registry
from mdlzip.archive import blocks, streams
from mdlzip.archive.workers import Resources, Task, in_order
from mdlzip.coding import run
from mdlzip.errors import ModelError, blaming
from mdlzip.family import Candidate
from mdlzip.lab.selection.sample import Sample
from mdlzip.registry import Method

_MOST_RIVALS = 4
_EXACT_BITS = 1e-3


class Length(NamedTuple):
    bits: float
    stream_bytes: int


class Trials:
    """`lengths` has the real length of each candidate that has been tried, by its place."""

    def __init__(self, candidates: Sequence[Candidate], sample: Sample, resources: Resources) -> None:
        self.lengths: dict[int, Length] = {}
        self._candidates, self._sample, self._resources = candidates, sample, resources

    def shortest(self, others: Iterable[int]) -> int:
        """MDL's choice, which is never longer than the others', even if the search reckons inexactly."""
        ranked = sorted(range(len(self._candidates)), key=lambda place: (round(self.bits(place), 6), place))
        self._try([ranked[0], *others])
        error = max(abs(self.bits(place) - self._candidates[place].mdl_bits) for place in self.lengths)
        within_reach = min(map(self.bits, self.lengths)) + error - _EXACT_BITS
        self._try(place for place in ranked[1 : 1 + _MOST_RIVALS] if self.bits(place) < within_reach)
        return min(self.lengths, key=lambda place: (round(self.bits(place), 6), place))

    def bits(self, place: int) -> float:
        """Measured if it has been tried, and otherwise reckoned."""
        return self.lengths[place].bits if place in self.lengths else self._candidates[place].mdl_bits

    def _try(self, places: Iterable[int]) -> None:
        new = sorted(set(places) - self.lengths.keys(), reverse=True)  # The largest take longest.
        tasks = [self._task(self._candidates[place]) for place in new]
        self.lengths.update(zip(new, in_order(iter(tasks), self._resources), strict=True))

    def _task(self, candidate: Candidate) -> Task[Length]:
        method, data = self._sample.method(candidate.spec), self._sample.coded
        memory = blocks.require_memory(method, len(data), self._resources)
        return Task(memory, partial(_round_trip, method, data))


def _round_trip(method: Method, data: bytes) -> Length:
    if not data:
        return Length(0.0, 0)
    with blaming(f"the candidate {method.label} failed"):
        filtered = bytes(method.filter.forward(data)) if method.filter else data
        encoded = run.encode(method.model, filtered, 2 * len(data) + 1024, measure=True)
        if encoded.impossible_at is not None:
            raise ModelError(f"it gives probability zero to the byte at offset {encoded.impossible_at}")
        stream = encoded.stream or run.encode(method.model, filtered, encoded.length + 1).stream or b""
        # A new instance, so that nothing that `fit` left behind can reach the decoder.
        decoder = registry.method(method.label)
        if streams.decode(decoder, stream, len(data), len(filtered), streams.Place(0)) != data:
            raise ModelError("its stream does not decode to the data")
    return Length(encoded.ideal_bits, len(stream))
