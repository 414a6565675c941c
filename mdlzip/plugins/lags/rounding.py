"""Puts a regression's parameters on their grids."""

import bisect
import math

import numpy as np

from mdlzip.kit import compiled_unchecked, gaussian_bits
from mdlzip.plugins.lags.products import Floats, nearest_plane
from mdlzip.plugins.lags.regression import COEFFICIENT_BITS, Coefficients, Grids
from mdlzip.plugins.lags.subsets import Subset

_FREE_VARIANCE = 1e-3  # Errors this small hardly ever move a prediction to another integer.
_BUCKETS = 128  # In one deviation.
_TRIED_AT_ONCE = 9
_NO_END = 1 << 60


def round_coefficients(subset: Subset, rows: int) -> Coefficients:
    """On the grid for which they and the residuals are shortest together."""
    if not subset.lags:
        return Coefficients()
    steps, excess = np.zeros((COEFFICIENT_BITS + 1, len(subset.lags))), np.zeros(COEFFICIENT_BITS + 1)
    _on_every_grid(np.ascontiguousarray(subset.triangle), subset.coefficients(), steps, excess)
    excess[np.abs(steps).max(axis=1) > 2.0**COEFFICIENT_BITS] = np.inf
    steps = steps.clip(-(2.0**COEFFICIENT_BITS), 2.0**COEFFICIENT_BITS)
    residual_bits = rows / 2 * np.log2(np.maximum((subset.rss + excess) / rows, _FREE_VARIANCE))
    grids = [Coefficients.of(row, precision) for precision, row in enumerate(steps.astype(np.int64).tolist())]
    return min(grids, key=lambda grid: grid.bits() + residual_bits[grid.precision])


@compiled_unchecked
def _on_every_grid(triangle: Floats, exact: Floats, steps: Floats, excess: Floats) -> None:
    """A row of steps for each precision, and what it adds to the residual sum of squares."""
    for precision in range(len(excess)):
        units, errors = np.full(len(exact), 2.0**precision), np.zeros(len(exact))
        excess[precision] = nearest_plane(triangle, exact, units, steps[precision], errors)


def round_sigma(residuals: Floats, grids: Grids) -> int:
    """Its best place for residuals of mean zero. Outliers, and noise below 1, set it apart from theirs."""
    deviation = math.sqrt(np.einsum("i,i", residuals, residuals) / len(residuals))
    if not deviation:
        return 0
    buckets = np.rint(residuals * (_BUCKETS / deviation)).astype(np.int64)
    counts = np.bincount(buckets - (least := buckets.min()))
    used = np.flatnonzero(counts)
    middles = (used + least) * (deviation / _BUCKETS)
    # Far below the deviation, the buckets are too coarse to judge.
    low, high = (
        bisect.bisect(range(1, grids.sigmas), sigma, key=grids.sigma)
        for sigma in (deviation / 16, 2 * deviation + 0.5)
    )
    while True:
        stride = (high - low) // _TRIED_AT_ONCE + 1
        places = range(low, high + 1, stride)
        best = places[np.argmin(_residual_bits(middles, list(map(grids.sigma, places))) @ counts[used])]
        if stride == 1:
            return best
        low, high = max(best - stride, low), min(best + stride, high)


def _residual_bits(residuals: Floats, sigmas: list[float]) -> Floats:
    """A row for each sigma."""
    means, deviations = np.tile(residuals, len(sigmas)), np.repeat(sigmas, len(residuals))
    bits = gaussian_bits(np.zeros(len(means), np.int64), means, deviations, -_NO_END, _NO_END)
    return bits.reshape(len(sigmas), -1)
