"""What the three families' streams share: each channel's fence and parameters, and then the samples."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Channel, Finding, Samples, compiled
from mdlzip.plugins.parametric.fences import (
    Fence,
    Fenced,
    Fences,
    choose_fence,
    fence_parameters,
    receive_fence,
)
from mdlzip.plugins.parametric.ladder import Ladder
from mdlzip.plugins.parametric.likelihood import Counted, by_channel

Row = tuple[float | str | None, ...]


class Drawer(Protocol):
    """The state of a code for every channel, which is called a lane beside the coder's channel."""

    @property
    def ladder(self) -> Ladder[Any]: ...

    def draw(self, channel: Channel, samples: Samples, lane: int, low: int, high: int) -> None: ...


class Code(Fenced, Protocol):
    """One family in one form."""

    columns: ClassVar[tuple[str, ...]]

    def fit(self, values: NDArray[np.int64], counted: Counted, fence: Fence) -> list[int]:
        """The parameters for a channel's inliers, which come both in order and counted."""

    def drawer(self, lanes: int, count: int) -> Any:
        """A Drawer for this many samples in all."""

    def receive(self, channel: Channel, drawer: Any, lane: int, fence: Fence) -> None:
        """Pay for those parameters, and start the lane."""

    def describe(self, drawer: Any, lane: int, fence: Fence, counted: Counted, samples: Samples) -> Row:
        """The `columns` for a channel's inliers, once they are drawn."""

    def overflows(self, fence: Fence) -> bool:
        """Whether the channel's sum may be too great to send, so that Jeffreys' mixture stands in."""


def fit(code: Code, values: NDArray[np.int64], channels: int) -> Sequence[int]:
    low, high, parameters = int(values.min()), int(values.max()), []
    for lane, counted in enumerate(by_channel(values, channels) if low < high else ()):
        whole = Fence(low, high, counted.size, 0)
        fence = choose_fence(counted, whole, code)
        parameters += fence_parameters(fence, whole)
        if fence.low < fence.high:
            own = values[lane::channels]
            inliers = own[(fence.low <= own) & (own <= fence.high)] if fence.outliers else own
            parameters += code.fit(inliers, counted.between(fence.low, fence.high), fence)
    return parameters


def run(code: Code, channel: Channel, samples: Samples, heading: Finding) -> Iterator[Finding]:
    lanes = min(samples.channels, samples.count)
    drawer, fences, received = code.drawer(lanes, samples.count), Fences(lanes), []
    for lane in range(lanes):
        whole = Fence(samples.low, samples.high, len(range(lane, samples.count, samples.channels)), 0)
        fence = receive_fence(channel, whole) if whole.low < whole.high else whole
        fences.set(lane, fence)
        received.append(fence)
        if fence.low < fence.high:
            code.receive(channel, drawer, lane, fence)
    _draw(channel, samples, fences, drawer)
    return _findings(code, drawer, received, samples, heading)


@compiled
def _draw(channel: Channel, samples: Samples, fences: Fences, drawer: Drawer) -> None:
    lane = 0
    for _ in range(samples.count):
        if not fences.draws_outlier(channel, samples, lane):
            if fences.lows[lane] < fences.highs[lane]:
                drawer.draw(channel, samples, lane, fences.lows[lane], fences.highs[lane])
            else:
                samples.settle(channel, fences.lows[lane])
        lane = lane + 1 if lane + 1 < samples.channels else 0


def _findings(
    code: Code, drawer: Drawer, fences: list[Fence], samples: Samples, heading: Finding
) -> Iterator[Finding]:
    yield heading
    rows = []
    for lane, counted in enumerate(by_channel(np.asarray(samples.history), samples.channels)):
        fence = fences[lane]
        inliers = counted.between(fence.low, fence.high)
        rows.append(
            (lane, counted.size, *code.describe(drawer, lane, fence, inliers, samples), fence.outliers)
        )
    yield Finding("Fitted parameters", ("channel", "samples", *code.columns, "outliers"), rows)
    overflowing = (fence for fence in fences if fence.low < fence.high and code.overflows(fence))
    departures = [
        ("overflow", sum(fence.inliers for fence in overflowing), "by Jeffreys, as the sum may pass 2^61"),
        ("outliers", sum(fence.outliers for fence in fences), "set aside, and not learnt from"),
        ("constant", sum(fence.inliers for fence in fences if fence.low == fence.high), "sent once for all"),
        ("capped", drawer.ladder.capped, "less likely than 2^-40, and coded as if about 2^-44 or more"),
    ]
    if any(count for _, count, _ in departures):
        yield Finding(
            "Departures from the textbook code",
            ("kind", "samples", "treatment"),
            [departure for departure in departures if departure[1]],
            "The class gets no such help, so the regret may be far below zero.",
        )
