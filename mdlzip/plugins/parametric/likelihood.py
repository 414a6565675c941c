"""Each family's best member in hindsight. Nothing here reaches a coded probability."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Table, compiled
from mdlzip.plugins.parametric.portable import stirling_error

_LEAST_SIGMA = 2.0**-8
_HALVINGS = 22
_LN2 = math.log(2)
_LN_ROOT_TWO_PI = math.log(2 * math.pi) / 2


class Counted(NamedTuple):
    """Some samples, as their distinct values in order and how often each occurs."""

    values: NDArray[np.int64]
    times: NDArray[np.int64]

    @property
    def size(self) -> int:
        return int(self.times.sum())

    @property
    def low(self) -> int:
        return int(self.values[0])

    @property
    def high(self) -> int:
        return int(self.values[-1])

    def between(self, low: int, high: int) -> "Counted":
        kept = slice(self.values.searchsorted(low), self.values.searchsorted(high, "right"))
        return Counted(self.values[kept], self.times[kept])

    def quantile(self, share: float) -> int:
        return int(self.values[self.times.cumsum().searchsorted(share * self.size)])

    def mean(self, origin: int) -> float:
        """Of the samples less `origin`."""
        return float(np.average(self.values - origin, weights=self.times))

    def mean_square(self, origin: int, mean: float) -> float:
        return float(np.average((self.values - origin - mean) ** 2, weights=self.times))


def by_channel(values: NDArray[np.int64], channels: int) -> Iterator[Counted]:
    for first in range(min(channels, len(values))):
        yield Counted(*np.unique(values[first::channels], return_counts=True))


def geometric_bits(counted: Counted, origin: int, mean: float) -> float:
    rate = math.log1p(1 / mean) if mean else 0.0
    return counted.size * (math.log1p(mean) + counted.mean(origin) * rate) / _LN2


def poisson_bits(counted: Counted, origin: int, mean: float) -> float:
    return _poisson_nats(counted.values.data, counted.times.data, origin, mean) / _LN2


@compiled
def _poisson_nats(values: Table, times: Table, origin: int, mean: float) -> float:
    """From the deviance, since the logarithm of a large factorial has no digits to spare."""
    nats = 0.0
    for at in range(len(values)):
        x = float(values[at] - origin)
        each = mean - x
        if x > 0.0:
            log_ratio = math.log1p((x - mean) / mean) if x > mean / 2 else math.log(x / mean)
            each += x * log_ratio + math.log(x) / 2 + _LN_ROOT_TWO_PI + stirling_error(x)
        nats += times[at] * each
    return nats


def normal_bits(counted: Counted, origin: int, mean: float, sigma: float) -> float:
    """Each integer has the mass within a half of it. The mean is measured from `origin`."""
    return _normal_nats(counted.values.data, counted.times.data, origin, mean, sigma) / _LN2


def best_normal(
    counted: Counted, origin: int, mean: float | None, sigma: float | None
) -> tuple[float, float]:
    """The mean and sigma of greatest likelihood for rounded samples. One that is given stays as it is."""
    centre = counted.mean(origin) if mean is None else mean
    variance = counted.mean_square(origin, centre)
    sheppard = math.sqrt(max(variance - 1 / 12, 0.0)) if sigma is None else sigma
    farthest = max(counted.high - origin - centre, centre - (counted.low - origin))
    # If the density is nearly straight across every cell, this loses about n / (500 sigma**8) nats at most.
    if sheppard >= min(max((2 * counted.size) ** (1 / 8), 1.5), 4) and farthest <= 2 * sheppard**2:
        return centre, sheppard
    slack = 0.5 if mean is None else 0.0
    tables = counted.values.data, counted.times.data, origin, centre, slack
    if sigma is None:
        sigma = _best_sigma(*tables, math.sqrt(variance) + 1)
    return _best_mean(*tables, sigma), sigma


@compiled
def _best_sigma(values: Table, times: Table, origin: int, centre: float, slack: float, most: float) -> float:
    """The likelihood is log-concave in (mean / sigma, 1 / sigma), so its slope says which half to keep."""
    low, high = _LEAST_SIGMA, most
    for _ in range(_HALVINGS):
        middle, nudge = math.sqrt(low * high), (high / low) ** 0.05
        lower, upper = middle / nudge, middle * nudge
        left = _normal_nats(
            values, times, origin, _best_mean(values, times, origin, centre, slack, lower), lower
        )
        right = _normal_nats(
            values, times, origin, _best_mean(values, times, origin, centre, slack, upper), upper
        )
        low, high = (low, upper) if left < right else (lower, high)
    return math.sqrt(low * high)


@compiled
def _best_mean(values: Table, times: Table, origin: int, centre: float, slack: float, sigma: float) -> float:
    for _ in range(_HALVINGS if slack else 0):
        left = _normal_nats(values, times, origin, centre - slack / 16, sigma)
        right = _normal_nats(values, times, origin, centre + slack / 16, sigma)
        if left != right:
            centre += slack * (-15 / 32 if left < right else 15 / 32)
        slack *= 17 / 32
    return centre


@compiled
def _normal_nats(values: Table, times: Table, origin: int, mean: float, sigma: float) -> float:
    nats = 0.0
    for at in range(len(values)):
        nats -= times[at] * _log_mass(abs(values[at] - origin - mean) / sigma, 0.5 / sigma)
    return nats


def _log_mass(z: float, half: float) -> float:
    """Of the standard normal, within `half` of z."""
    if half < 1e-3:
        y = z * half
        log_sinhc = y * y / 6 if y < 1e-3 else y + math.log(-math.expm1(-2 * y) / (2 * y))
        return math.log(2 * half) - z * z / 2 - _LN_ROOT_TWO_PI + log_sinhc - half * half / 6
    near, far = z - half, z + half
    if near < 30:
        return math.log((math.erfc(near / math.sqrt(2)) - math.erfc(far / math.sqrt(2))) / 2)
    return math.log(_mills(near) - _mills(far) * math.exp(-2 * z * half)) - near * near / 2 - _LN_ROOT_TWO_PI


def _mills(z: float) -> float:
    """The tail beyond a large z, over the density there."""
    return 1 / (z + 1 / (z + 2 / (z + 3 / (z + 4 / z))))
