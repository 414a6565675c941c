"""Sets a channel's outliers aside, so that its code neither pays for them nor learns from them.

A channel nearly always has no fence, and then every sample goes to the code. One with a fence sends its
ends and how many samples lie outside. If its ends are equal, the samples inside cost nothing.
"""

import math
from typing import NamedTuple, Protocol

from mdlzip.kit import Channel, DamagedError, Samples, integer_bits, receive_between, receive_integer, zeros
from mdlzip.plugins.parametric.likelihood import Counted

_FENCE_BITS = 16
_MOST_WIDENINGS = 32
_NEARLY_ALL = 0.99


class Fence(NamedTuple):
    low: int
    high: int
    inliers: int
    outliers: int


class Fenced(Protocol):
    """What the search for a fence asks of a family."""

    def reach(self, counted: Counted) -> tuple[float, float]:
        """The values that would be no outliers beside these samples."""

    def origin(self, low: int) -> int:
        """Where the family is measured from, in a range that starts here."""

    def best_bits(self, counted: Counted, origin: int) -> float:
        """The length under the family's best member."""


def choose_fence(counted: Counted, whole: Fence, family: Fenced) -> Fence:
    """The shortest of `whole` and the fences that leave out only rare or unreachable samples."""
    core = counted.between(counted.quantile(0.25), counted.quantile(0.75))
    reached = _widened(core, counted, family)
    insides = [reached]
    if family.origin(reached.low) < 0 <= core.low:  # A few negative counts need not shift the rest.
        insides.append(reached.between(0, reached.high))
    if core.low == core.high and core.size >= _NEARLY_ALL * counted.size:
        insides.append(core)
    lengths, origin = [], family.origin(whole.low)
    for inside in insides:
        fence = Fence(inside.low, inside.high, inside.size, counted.size - inside.size)
        if fence.low == fence.high:
            lengths.append((_fence_bits(fence, whole), fence))
        elif fence.outliers or family.origin(fence.low) != origin:
            bits = family.best_bits(inside, family.origin(fence.low))
            lengths.append((_fence_bits(fence, whole) + bits, fence))
    return min([*lengths, (family.best_bits(counted, origin), whole)])[1] if lengths else whole


def _widened(inside: Counted, counted: Counted, family: Fenced) -> Counted:
    """Take in whatever is within reach of the samples so far, until no more are."""
    for _ in range(_MOST_WIDENINGS):
        low, high = family.reach(inside)
        wider = counted.between(
            min(max(int(low), counted.low), inside.low), max(min(int(high), counted.high), inside.high)
        )
        if len(wider.values) in (len(inside.values), len(counted.values)):
            return wider
        inside = wider
    return inside


def fence_parameters(fence: Fence, whole: Fence) -> list[int]:
    return [0] if fence == whole else [1, fence.low, fence.high, fence.outliers]


def receive_fence(channel: Channel, whole: Fence) -> Fence:
    is_fenced = channel.parameter_reaches(1, 1.0, -_FENCE_BITS)
    channel.settle_parameter(int(is_fenced))
    if not is_fenced:
        return whole
    low = receive_between(channel, whole.low, whole.high)
    high = receive_between(channel, low, whole.high)
    outliers = receive_integer(channel)
    if outliers >= whole.inliers or (outliers and high - low == whole.high - whole.low):
        raise DamagedError("a channel has too many outliers")
    return Fence(low, high, whole.inliers - outliers, outliers)


class Fences:
    """Every channel's, while its samples are drawn."""

    def __init__(self, lanes: int) -> None:
        self.lows, self.highs = zeros(lanes, "q"), zeros(lanes, "q")
        self._inliers, self._outliers = zeros(lanes, "q"), zeros(lanes, "q")

    def set(self, lane: int, fence: Fence) -> None:
        self.lows[lane], self.highs[lane], self._inliers[lane], self._outliers[lane] = fence

    def draws_outlier(self, channel: Channel, samples: Samples, lane: int) -> bool:
        """Draw the next sample if it is an outlier. All places are as likely, and all values on a side."""
        if not self._outliers[lane]:
            return False
        low, high, inliers = self.lows[lane], self.highs[lane], self._inliers[lane]
        if inliers and samples.is_between(channel, low, high, inliers / (inliers + self._outliers[lane])):
            self._inliers[lane] -= 1
            return False
        self._outliers[lane] -= 1
        if low == samples.low or (high < samples.high and samples.reaches(channel, high + 1, 0.5)):
            samples.uniform(channel, high + 1, samples.high)
        else:
            samples.uniform(channel, samples.low, low - 1)
        return True


def _fence_bits(fence: Fence, whole: Fence) -> float:
    places = math.lgamma(whole.inliers + 1) - math.lgamma(fence.inliers + 1) - math.lgamma(fence.outliers + 1)
    value_bits = math.log2(whole.high - whole.low + 1)
    return (
        _FENCE_BITS + integer_bits(fence.outliers) + places / math.log(2) + (2 + fence.outliers) * value_bits
    )
