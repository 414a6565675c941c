"""Tries every set of up to a few lags."""

import math

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import compiled_unchecked
from mdlzip.plugins.lags.products import Floats, dot

_WORK = 50_000_000  # The most sets times the length of a column.
ROUNDING = 1e-26
"""The share of a column's sum of squares below which what is left of it is only rounding."""
CLEARLY_LESS = 1.0 - 1e-9
"""Sets that fit equally well must not trade places by rounding."""


def affordable_count(max_lag: int) -> int:
    """The most lags for which all sets can be tried."""
    sets = 0
    for count in range(1, max_lag + 1):
        sets += math.comb(max_lag, count)
        if sets * (max_lag + 1) > _WORK:
            return count - 1
    return max_lag


def best_sets(factor: Floats, most: int) -> list[list[int]]:
    """The best set of 0, 1, ... `most` lags. The list ends sooner if all larger sets are collinear."""
    walk = _Walk(factor, most)
    if most:
        walk.run()
    found = [count for count in range(most + 1) if count == 0 or walk.least_rss[count] < math.inf]
    return [walk.best[count, :count].tolist() for count in found]


class _Walk:
    """Depth first, in rising order. Level d has what is left of each column after the first d lags."""

    def __init__(self, factor: Floats, most: int) -> None:
        self.most = most
        self.levels = np.zeros((most + 1, *factor.shape))
        self.levels[0] = factor.T
        self.floors = ROUNDING * (factor**2).sum(axis=0)
        self.lags = np.zeros(most + 1, np.int64)
        self.least_rss = np.full(most + 1, np.inf)
        self.best: NDArray[np.int64] = np.zeros((most + 1, most + 1), np.int64)

    @compiled_unchecked
    def run(self) -> None:
        depth = 0
        while depth >= 0:
            self.lags[depth] += 1
            if self.lags[depth] == len(self.floors):
                depth -= 1
            elif self._take(depth, self.lags[depth]) and depth + 1 < self.most:
                depth += 1
                self.lags[depth] = self.lags[depth - 1]

    def _take(self, depth: int, lag: int) -> bool:
        """Fill in the next level, unless this lag adds nothing to those before it."""
        columns, left = self.levels[depth], self.levels[depth + 1]
        size = dot(columns[lag], columns[lag])
        if size <= self.floors[lag]:
            return False
        _take_out(columns[lag], size, columns[0], left[0])
        self._offer(depth + 1, max(dot(left[0], left[0]), self.floors[0]))
        if depth + 1 < self.most:
            for later in range(lag + 1, len(columns)):
                _take_out(columns[lag], size, columns[later], left[later])
        return True

    def _offer(self, count: int, rss: float) -> None:
        if rss < CLEARLY_LESS * self.least_rss[count]:
            self.least_rss[count] = rss
            for at in range(count):
                self.best[count, at] = self.lags[at]


def _take_out(direction: Floats, size: float, column: Floats, left: Floats) -> None:
    share = dot(direction, column) / size
    for row in range(len(column)):
        left[row] = column[row] - share * direction[row]
