"""Finds the regression. What it finds for a number of lags depends on nothing else but the values."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlzip.plugins.lags.exhaustive import affordable_count
from mdlzip.plugins.lags.factor import lag_factor
from mdlzip.plugins.lags.model import MAX_COUNT
from mdlzip.plugins.lags.outliers import find_fences
from mdlzip.plugins.lags.regression import Grids, Regression
from mdlzip.plugins.lags.rounding import round_coefficients, round_sigma
from mdlzip.plugins.lags.series import Series
from mdlzip.plugins.lags.subsets import Subset, best_supports
from mdlzip.plugins.reuse import reused

_MOST_INTERCEPT_STEPS = 2.0**60
_SHORT = 50  # In a series of more than this many times the longest lag, the first samples matter little.
_MOST_MISFIT = 2.5  # The variance of the first residuals over that of the rest, if they are to be used.


class Fitted(NamedTuple):
    regression: Regression
    bits: float
    """With the samples, and without what every numeric code pays for its range."""


class LagSearch:
    def __init__(self, values: NDArray[np.int64], grids: Grids) -> None:
        self.grids, self.series = grids, Series(values, grids)
        self._factor = lag_factor(self.series.distances, grids.max_lag)
        self._most = min(grids.max_lag, grids.rows // 2, MAX_COUNT)

    @functools.cached_property
    def listed(self) -> list[Fitted]:
        """The best of each size, from no lags upwards."""
        return list(map(self._fitted, self._supports))

    @functools.cached_property
    def _supports(self) -> list[list[int]]:
        return best_supports(self._factor, self.grids.rows, self._most)

    def shortest(self) -> Fitted:
        return min(self.listed, key=lambda fitted: fitted.bits)

    def best(self, count: int) -> Fitted:
        """With this many lags, or with as many as there can be."""
        if count < len(self._supports):
            return self._fitted(self._supports[count])
        return self._fitted(best_supports(self._factor, self.grids.rows, self._most, count)[: count + 1][-1])

    def subset(self, lags: Sequence[int]) -> Subset:
        return Subset(self._factor, lags)

    def uniform_bits(self) -> float:
        return 1 + self.grids.length * math.log2(self.grids.cells)

    def inexact(self) -> str:
        reasons, exact, most_listed = [], affordable_count(self.grids.max_lag), len(self.listed) - 1
        if most_listed > exact:
            reasons.append(
                f"every set of up to {exact} of the {self.grids.max_lag} lags was tried, "
                "and larger sets come from forward and backward selection with swaps"
            )
        if most_listed == MAX_COUNT < self.grids.max_lag:
            reasons.append(f"a regression has at most {MAX_COUNT} lags")
        return "; ".join(reasons)

    def _fitted(self, lags: list[int]) -> Fitted:
        coefficients = round_coefficients(self.subset(lags), self.grids.rows)
        predictions = self.series.predictions(lags, coefficients.values())
        residuals = self.series.residuals(predictions)
        intercept = float(residuals.mean())
        sigma_place = round_sigma(residuals - intercept, self.grids)
        steps = intercept / self.grids.intercept_step(self.grids.sigma(sigma_place))
        steps = min(max(steps, -_MOST_INTERCEPT_STEPS), _MOST_INTERCEPT_STEPS)
        regression = Regression(self.grids, lags, coefficients, sigma_place, round(steps))
        sample_bits = self.series.bits(predictions, regression.intercept, regression.sigma)
        return Fitted(regression, sum(regression.bits().values()) + sample_bits)


def search_lags(values: NDArray[np.int64], wanted_lag: int) -> LagSearch:
    """Outliers are fenced off if that gives a shorter stream."""
    grids = Grids.of(len(values), int(values.min()), int(values.max()), wanted_lag)

    def search() -> LagSearch:
        plain = _padded_or_not(values, grids)
        if not (fences := find_fences(values)):
            return plain
        return min(plain, _padded_or_not(values, grids._replace(fences=fences)), key=_shortest_bits)

    return reused(search, values, grids)


def _shortest_bits(search: LagSearch) -> float:
    return search.shortest().bits


def _padded_or_not(values: NDArray[np.int64], grids: Grids) -> LagSearch:
    """A short series can ill spare its first samples, so it is padded if that gives a shorter stream."""
    plain = LagSearch(values, grids)
    if grids.length > _SHORT * grids.max_lag:
        return plain
    padded = LagSearch(values, grids._replace(is_padded=True))
    # Under strong dependence a made-up past gives outliers, which would distort the coefficients.
    lags = plain.shortest().regression.lags
    if padded.subset(lags).rss > plain.subset(lags).rss * (1 + _MOST_MISFIT * grids.skipped / grids.rows):
        return plain
    return min(plain, padded, key=_shortest_bits)
