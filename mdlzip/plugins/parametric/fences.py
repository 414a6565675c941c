"""Sets a channel's outliers aside, so that its code neither pays for them nor learns from them.

A channel nearly always has no fence, and then every sample goes to the code. One with a fence sends its
ends and how many samples lie outside. If its ends are equal, the samples inside cost nothing.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from mdlzip.kit import Channel, DamagedError, Samples, integer_bits, receive_between, receive_integer, zeros
from mdlzip.plugins.parametric.likelihood import Counted

_FENCE_BITS = 16
_MOST_WIDENINGS = 32


class Fence(NamedTuple):
    low: int
    high: int
    inliers: int
    outliers: int


def choose_fence(
    counted: Counted,
    whole: Fence,
    reach: Callable[[Counted], tuple[float, float]],
    bits: Callable[[Counted, int], float],
) -> Fence:
    """`whole`, unless a fence would be shorter that leaves out only samples beyond the others' `reach`.

    `bits` is the best length of some samples in a range with a given least value.
    """
    inside = counted.between(counted.quantile(0.25), counted.quantile(0.75))
    for _ in range(_MOST_WIDENINGS):
        low, high = reach(inside)
        wider = counted.between(
            _within(low, counted.low, inside.low), _within(high, inside.high, counted.high)
        )
        if len(wider.values) == len(inside.values):
            break
        inside = wider
    fence = Fence(inside.low, inside.high, inside.size, counted.size - inside.size)
    if not (fence.outliers or fence.low == fence.high or whole.low < 0 <= fence.low):
        return whole
    inside_bits = bits(inside, fence.low) if fence.low < fence.high else 0.0
    return fence if inside_bits + _fence_bits(fence, whole) < bits(counted, whole.low) else whole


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

    def __init__(self, channels: int) -> None:
        self.lows, self.highs = zeros(channels, "q"), zeros(channels, "q")
        self._inliers, self._outliers = zeros(channels, "q"), zeros(channels, "q")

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


def _within(end: float, least: int, most: int) -> int:
    return min(max(int(end), least), most)


def _fence_bits(fence: Fence, whole: Fence) -> float:
    places = math.lgamma(whole.inliers + 1) - math.lgamma(fence.inliers + 1) - math.lgamma(fence.outliers + 1)
    value_bits = math.log2(whole.high - whole.low + 1)
    return (
        _FENCE_BITS + integer_bits(fence.outliers) + places / math.log(2) + (2 + fence.outliers) * value_bits
    )
