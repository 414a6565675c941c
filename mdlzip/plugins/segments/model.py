"""The plugins and their options. Every run of the command imports this, so the work is done elsewhere."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from mdlzip.kit import Channel, Family, Finding, NumericModel, Option, Samples, Search, SpecError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

COSTS = ("uniform", "mean", "normal", "symbols", "bins", "thirds")
"""Streams hold a place in this order."""


class Request(NamedTuple):
    """The options of a search. Zero leaves one to it."""

    cost: str
    min_size: int
    floor: float
    penalty: float
    segments: int = 0

    def check(self) -> None:
        if self.penalty and self.segments:
            raise SpecError("segments: give a count or a penalty, and not both")
        if self.cost == "auto" and self.penalty:
            raise SpecError("segments: a penalty needs a cost, such as mean, normal or symbols")

    def in_units(self, unit: float) -> Request:
        """The same, for samples of which `unit` make 1."""
        penalty = self.penalty * (unit * unit if self.cost == "mean" else 1)
        return self._replace(floor=self.floor * unit * unit, penalty=penalty)

    def spec(self, **more: str) -> str:
        settings = {"count" if key == "segments" else key: value for key, value in self._asdict().items()}
        return "segments:" + ",".join(f"{key}={value}" for key, value in (more | settings).items() if value)


class _SearchOptions:
    """They guide the encoder only: whatever they lead to is paid for in the stream."""

    cost = Option("auto", "what changes at a cut", choices=["auto", *COSTS], implied=True)
    min_size = Option(0, "the shortest segment; 0 is 2 for normal, or 1", between=(0, 1 << 30), implied=True)
    floor = Option(0.0, "what normal adds to each variance; 0 is 0.0585", between=(0.0, 1e60), implied=True)
    penalty = Option(0.0, "the price of a cut, in place of its length", between=(0.0, 1e60), implied=True)


class Segments(_SearchOptions, NumericModel):
    """Sends the change points that MDL selects, then each segment under its own distribution."""

    name = "segments"
    count = Option(0, "how many segments; 0 lets MDL choose", between=(0, 1 << 18), implied=True)

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        self._request = Request(self.cost, self.min_size, self.floor, self.penalty, self.count)
        self._request.check()

    def fit(self, block: bytes) -> Sequence[int]:
        if self.cost == "auto" and self.layout_of(block) is None:
            return Segments(**self.settings(), cost="symbols").fit(block)
        return super().fit(block)

    def fit_numbers(self, values: NDArray[np.int64], channels: int) -> Sequence[int]:
        from mdlzip.plugins.segments.choosing import Problem

        problem = Problem(values, self._request)
        code, cuts = problem.choose()
        return [problem.divisor - 1, *code.parameters(cuts)]

    def run_numbers(self, channel: Channel, samples: Samples) -> Iterable[Finding]:
        from mdlzip.plugins.segments.findings import describe
        from mdlzip.plugins.segments.stream import receive

        cost, edges = receive(channel, samples)
        return describe(cost, edges, samples)

    def memory(self, size: int) -> int:
        return super().memory(size) + _search_memory(size)


class SegmentFamily(_SearchOptions, Family):
    """Change points in bytes, or in the mean and variance of numbers."""

    name = "segments"

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        self._request = Request(self.cost, self.min_size, self.floor, self.penalty)
        self._request.check()

    def search_bytes(self, data: bytes) -> Search:
        import numpy as np

        from mdlzip.plugins.segments.candidates import search

        request = self._request._replace(cost="symbols") if self.cost == "auto" else self._request
        return search(np.frombuffer(data, np.uint8), 0, request, dtype="u1")

    def search_numbers(self, values: NDArray[np.int64], precision: int) -> Search:
        from mdlzip.plugins.segments.candidates import search

        return search(values, precision, self._request)

    def memory(self, size: int) -> int:
        return 8 * size + _search_memory(size)


def _search_memory(size: int) -> int:
    """Tables as long as the block, and then those of the exact search, or of the segments to be merged."""
    return 72 * size + min(size * (1 << 16) + (4 << 20), 192 << 20)
