"""The passes over a whole series that measure a regression, with the same arithmetic as its stream."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Gaussian, compiled_unchecked
from mdlzip.plugins.lags.outliers import is_outlier, tamed_distances
from mdlzip.plugins.lags.products import Floats, predict
from mdlzip.plugins.lags.regression import Grids


class Series:
    def __init__(self, values: NDArray[np.int64], grids: Grids) -> None:
        self._grids, self._predicted = grids, values[grids.skipped :]
        padding = np.zeros(grids.max_lag - grids.skipped)
        self.distances: Floats = np.concatenate([padding, tamed_distances(values, grids.kept, grids.centre)])
        """What is fitted, and what predicts. The samples that are coded keep their outliers."""
        self.outliers = int(is_outlier(values, grids.kept).sum())

    def predictions(self, lags: Sequence[int], coefficients: Sequence[float]) -> Floats:
        """Of the distances after the first `max_lag`, without an intercept."""
        starts = self._grids.max_lag - np.array(lags, np.int64)
        return predict(self.distances, starts, np.array(coefficients, np.float64), self._grids.rows)

    def residuals(self, predictions: Floats | float) -> Floats:
        return self.distances[self._grids.max_lag :] - predictions

    def bits(self, predictions: Floats, intercept: float, sigma: float) -> float:
        """What all the samples cost."""
        grids = self._grids
        gaussian, centre = Gaussian(grids.low, grids.high), float(grids.centre)
        predicted_bits = _total_bits(gaussian, self._predicted, predictions, intercept, centre, sigma)
        return grids.skipped * math.log2(grids.cells) + predicted_bits


@compiled_unchecked
def _total_bits(
    gaussian: Gaussian, values: NDArray[np.int64], sums: Floats, intercept: float, centre: float, sigma: float
) -> float:
    total = 0.0
    for at in range(len(values)):
        gaussian.aim(sums[at] + intercept + centre, sigma)
        total += gaussian.bits(int(values[at]))
    return total
