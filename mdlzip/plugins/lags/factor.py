"""Boils a series down to a small matrix on which every regression on its lags gives the same answer."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mdlzip.plugins.lags.products import Floats, gram_of

# A Gram matrix holds squares, so it loses what is smaller than this beside its largest direction.
_WORST_CONDITION = 1e-12
_CHUNK_CELLS = 1 << 20


def lag_factor(series: Floats, max_lag: int) -> Floats:
    """A square root of the Gram matrix of lags 0 to `max_lag`, for the samples after the first `max_lag`.

    Column j stands for lag j, less its mean. That leaves the intercept out of every search.
    """
    series = series - series.mean()
    sizes, directions = np.linalg.eigh(_gram(series, max_lag))
    if sizes[0] > _WORST_CONDITION * max(sizes[-1], series @ series):
        return np.sqrt(sizes)[:, None] * directions.T
    return _factor_by_qr(series, max_lag)


def _gram(series: Floats, max_lag: int) -> Floats:
    columns = sliding_window_view(series, len(series) - max_lag)[::-1]
    gram = gram_of(series, np.arange(max_lag, -1, -1), columns.shape[1])
    sums = columns.sum(axis=1)
    return gram - np.outer(sums, sums) / columns.shape[1]


def _factor_by_qr(series: Floats, max_lag: int) -> Floats:
    """Slower, but it keeps small noise on a steep trend, and tells when lags are truly collinear."""
    rows = sliding_window_view(series, max_lag + 1)[:, ::-1]
    means, step = rows.mean(axis=0), _CHUNK_CELLS // (max_lag + 1)
    factor = np.zeros((max_lag + 2, max_lag + 2))
    for start in range(0, len(rows), step):
        # A column of ones takes out what rounding has left of the means.
        chunk = np.insert(rows[start : start + step] - means, 0, 1.0, axis=1)
        factor[:] = np.linalg.qr(np.vstack([factor, chunk]), mode="r")
    return factor[1:, 1:]
