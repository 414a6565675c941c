"""The best regression on each number of lags, for `mdlzip select`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from mdlzip.kit import Candidate, Extent, Family, Search, preamble_bits, recognise, subset_bits
from mdlzip.plugins.lags.model import MAX_LAG_OPTION, search_memory
from mdlzip.plugins.reuse import holding

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from mdlzip.plugins.lags.search import Fitted


class LagsFamily(Family):
    """The earlier values that a linear prediction needs."""

    name = "lags"
    max_lag = MAX_LAG_OPTION

    def search_bytes(self, data: bytes) -> Search:
        import numpy as np

        if not data:
            return Search([Candidate("lags:noise=uniform", 0, 0.0, 0.0, {"lags": [], "order": 0})])
        # The model would otherwise code the samples of a WAV or .npy file.
        return self._search(np.frombuffer(data, np.uint8), 0, ",dtype=u1" if recognise(data) else "")

    def search_numbers(self, values: NDArray[np.int64], precision: int) -> Search:
        return self._search(values, precision, "")

    def _search(self, values: NDArray[Any], precision: int, options: str) -> Search:
        candidates = _Candidates(values, precision, self.max_lag)
        listed = [candidates.uniform(), *map(candidates.regression, candidates.search.listed)]
        return Search(
            [each._replace(spec=each.spec + options) for each in listed], candidates.search.inexact()
        )

    def memory(self, size: int) -> int:
        return 8 * size + search_memory(size, self.max_lag)


class _Candidates:
    def __init__(self, values: NDArray[np.int64], precision: int, wanted_lag: int) -> None:
        from mdlzip.plugins.lags.search import search_lags  # It imports NumPy.

        extent = Extent.of(values)
        self.search = search_lags(extent.seen(values), wanted_lag)
        self._grids, self._series = self.search.grids, self.search.series
        self._preamble, self._shifted_out = preamble_bits(values), extent.shift * len(values)
        self._unit = 2**extent.shift / 10**precision
        self._centre = self._grids.centre + extent.origin

    def uniform(self) -> Candidate:
        """It predicts the middle of the range."""
        middle = (self._grids.low + self._grids.high - 2 * self._grids.centre) / 2
        return Candidate(
            spec=f"lags:noise=uniform,max_lag={self._grids.max_lag}",
            dimension=0,
            fit_bits=self._grids.length * math.log2(self._grids.cells) + self._shifted_out,
            mdl_bits=self.search.uniform_bits() + self._preamble,
            details={"lags": [], "coefficients": [], "order": 0},
            rss=float((self._series.residuals(middle) ** 2).sum()) * self._unit**2,
        )

    def regression(self, fitted: Fitted) -> Candidate:
        rounded, bits = fitted
        subset, lags = self.search.subset(rounded.lags), rounded.lags
        coefficients = subset.coefficients().tolist()
        predictions = self._series.predictions(lags, coefficients)
        intercept = float(self._series.residuals(predictions).mean())
        unrounded_bits = self._series.bits(predictions, intercept, self._unrounded(rounded.sigma, subset.rss))
        # With outliers or hardly any noise, least squares is not quite the likeliest.
        fit_bits = min(unrounded_bits, bits - sum(rounded.bits().values()))
        return Candidate(
            spec=f"lags:count={len(lags)},max_lag={self._grids.max_lag}",
            dimension=len(lags) + 2,
            fit_bits=fit_bits + self._shifted_out,
            mdl_bits=bits + self._preamble,
            details={
                "lags": lags,
                "coefficients": coefficients,
                "intercept": (intercept + self._centre * (1.0 - sum(coefficients))) * self._unit,
                "sigma": math.sqrt(subset.rss / self._grids.rows) * self._unit,
                "skipped": self._grids.skipped,
                "outliers": self._series.outliers,
            },
            rivals_bits=subset_bits(self._grids.max_lag, len(lags)),
            rss=subset.rss * self._unit**2,
            more_details=holding(self.search),
        )

    def _unrounded(self, sigma: float, rss: float) -> float:
        """Sheppard's estimate, unless the best sigma on the grid shows that the noise is far from normal."""
        estimate = math.sqrt(max(rss / self._grids.rows - 1 / 12, 0.0))
        return estimate if math.isclose(estimate, sigma, rel_tol=4 / math.sqrt(self._grids.rows)) else sigma
