"""The set of lags with the least residual sum of squares, for each size."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from mdlzip.plugins.lags.exhaustive import CLEARLY_LESS, ROUNDING, affordable_count, best_sets
from mdlzip.plugins.lags.products import Floats

_OVERFITTED = 64


class Subset:
    """The least-squares fit of lag 0 on some lags."""

    def __init__(self, factor: Floats, lags: Iterable[int]) -> None:
        self.lags = sorted(lags)
        self._factor = factor
        self._floors = ROUNDING * (factor**2).sum(axis=0)
        basis, self.triangle = np.linalg.qr(factor[:, self.lags])
        self._projections = basis.T @ factor
        self._left = factor - basis @ self._projections
        self._sizes = (self._left**2).sum(axis=0)
        self.rss = float(max(self._sizes[0], self._floors[0]))
        self.is_perfect = bool(self._sizes[0] <= self._floors[0])

    def coefficients(self) -> Floats:
        return np.linalg.solve(self.triangle, self._projections[:, 0]).astype(np.float64)

    def beats(self, other: Subset) -> bool:
        return self.rss < CLEARLY_LESS * other.rss

    def grown(self) -> Subset | None:
        """With the best lag added, unless there is nothing left to explain, or nothing to explain it."""
        gains = self._gains(self._left[:, 0] @ self._left, self._sizes)
        if self.is_perfect or gains.max() < 0:
            return None
        return Subset(self._factor, [*self.lags, int(np.argmax(gains))])

    def shrunk(self) -> Subset:
        """Without the lag that is missed least."""
        return Subset(self._factor, self._without(int(np.argmin(np.abs(self._own_parts()[:, 0])))))

    def swapped(self) -> Subset:
        """After making the best swap of one lag for another, for as long as that helps."""
        subset = self
        while (other := subset._best_swap()) and other.beats(subset):
            subset = other
        return subset

    def _best_swap(self) -> Subset | None:
        own = self._own_parts()
        gains = self._gains(self._left[:, 0] @ self._left + own[:, :1] * own, self._sizes + own**2)
        out, lag = np.unravel_index(np.argmax(gains - own[:, :1] ** 2), gains.shape)
        if gains[out, lag] <= own[out, 0] ** 2:
            return None
        return Subset(self._factor, [*self._without(int(out)), int(lag)])

    def _own_parts(self) -> Floats:
        """Row i has every column's part in the direction that only the ith chosen lag spans."""
        directions = np.linalg.inv(self.triangle)
        return directions / np.linalg.norm(directions, axis=1, keepdims=True) @ self._projections

    def _gains(self, products: Floats, sizes: Floats) -> Floats:
        """What each lag would take off the sum of squares, or -inf if it cannot be added."""
        usable = sizes > self._floors
        usable[..., [0, *self.lags]] = False
        return np.divide(products**2, sizes, out=np.full(sizes.shape, -np.inf), where=usable)

    def _without(self, place: int) -> list[int]:
        return self.lags[:place] + self.lags[place + 1 :]


def best_supports(factor: Floats, rows: int, most: int, at_least: int = 0) -> list[list[int]]:
    """The best set found of 0, 1, ... lags, up to `most` or until they have long been overfitting.

    The list also ends at a perfect fit, or when the other lags are collinear with those that it has.
    """
    max_lag = len(factor) - 1
    exact = min(affordable_count(max_lag), most)
    supports, sums = best_sets(factor, exact), []
    for count, lags in enumerate(supports):
        if (subset := Subset(factor, lags)).is_perfect:
            return supports[: count + 1]
        sums.append(subset.rss)
    while len(supports) <= min(max(_reach(sums, rows, max_lag), at_least), most) and (
        grown := subset.grown()
    ):
        subset = grown.swapped()
        supports.append(subset.lags)
        sums.append(subset.rss)
    # On the way back, lags that help only together are already in.
    for count in range(len(supports) - 2, exact, -1):
        subset = subset.shrunk().swapped()
        if subset.rss < CLEARLY_LESS * sums[count]:
            supports[count] = subset.lags
        elif subset.lags != supports[count]:
            subset = Subset(factor, supports[count])
    return supports


def _reach(sums: list[float], rows: int, max_lag: int) -> int:
    """Well past the size that BIC would choose so far.

    The slope heuristics want many such sets. Those of nearly all the lags have few rivals, and mislead them.
    """
    by_bic = int(np.argmin(rows * np.log(sums) + np.log(rows) * np.arange(len(sums))))
    return 2 * by_bic + min(_OVERFITTED, 3 * max_lag // 5)
