"""What a channel may be predicted from, and where that lies in memory."""

from __future__ import annotations

from mdlzip.kit import Option
from mdlzip.plugins.lags.regression import Grids

_CROSS_FEATURES = 128
CROSS_LAG_OPTION = Option(
    0, "the longest lag of another channel, or 0 for fewer as they are more", between=(0, 64), implied=True
)


class Dictionary:
    """The features of one channel, the `target`, in order.

    They are its own lags from 1, each earlier channel's from 0, each later channel's from 1, and a constant.
    Every channel has a plane of `stride` numbers, in which `reach` copies of its first sample stand for its
    past. The constant is one more source, with a plane of ones.
    """

    def __init__(self, rows: int, channels: int, max_lag: int, cross_lag: int) -> None:
        self.channels, self.target = channels, 0
        self.lags = Grids.of(rows, 0, 0, max_lag).max_lag
        shared_out = min(max(_CROSS_FEATURES // max(channels - 1, 1), 2), self.lags)
        self.cross_lags = min(cross_lag, rows // 2) or shared_out
        self.reach = max(self.lags, self.cross_lags, 1)
        self.stride = self.reach + rows - 1

    def of(self, target: int) -> Dictionary:
        other = object.__new__(Dictionary)
        vars(other).update(vars(self), target=target)
        return other

    @property
    def size(self) -> int:
        return self.first_of(self.channels) + 1

    def first_of(self, source: int) -> int:
        if source == self.target:
            return 0
        return self.lags + (source - (source > self.target)) * self.cross_lags + min(source, self.target)

    def source(self, feature: int) -> int:
        if feature < self.lags:
            return self.target
        if feature == self.size - 1:
            return self.channels
        later = feature - self.first_of(self.target + 1)
        if later < 0:
            return (feature - self.lags) // (self.cross_lags + 1)
        return self.target + 1 + later // self.cross_lags

    def lag(self, feature: int) -> int:
        source = self.source(feature)
        return feature - self.first_of(source) + (self.target <= source < self.channels)

    def start(self, feature: int) -> int:
        """Its place for the first row that is predicted, which is the second."""
        return self.plane(self.source(feature)) - self.lag(feature)

    def plane(self, source: int) -> int:
        return source * self.stride + self.reach

    def features_of(self, source: int) -> range:
        if source == self.target:
            return range(self.lags)
        return range(self.first_of(source), self.first_of(source) + self.cross_lags + (source < self.target))
