"""A regression as its stream holds it. Every number that reaches a probability here is portable."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from mdlzip.kit import (
    Channel,
    DamagedError,
    fold_sign,
    integer_bits,
    receive_between,
    receive_integer,
    receive_subset,
    subset_bits,
    subset_parameters,
    unfold_sign,
)

COEFFICIENT_BITS = 52
USUAL_MAX_LAG = 64
_LEAST_SIGMA_OCTAVE = -4  # Six such deviations fit inside one integer.
_INTERCEPT_BITS = 56
_ODDS_OF_LAGS = 1 / 7  # Three bits that a chance lag in noise must also pay for.
_ODDS_OF_FENCES = 1 / 15


class Grids(NamedTuple):
    """What a regression's parameters are chosen from, for `length` samples from `low` to `high`."""

    length: int
    low: int
    high: int
    max_lag: int
    is_padded: bool = False
    """Whether the past before the first sample is taken to be the centre, so that all are predicted."""
    fences: tuple[int, ...] = ()
    """A sample outside these two is an outlier. As a predictor, the last other sample stands in for it."""

    @classmethod
    def of(cls, length: int, low: int, high: int, wanted_lag: int) -> Grids:
        max_lag = min(wanted_lag, length // 2) if wanted_lag else min(USUAL_MAX_LAG, length // 3)
        return cls(length, low, high, max_lag)

    @property
    def skipped(self) -> int:
        """How many samples are sent as uniform before the first is predicted."""
        return 0 if self.is_padded else self.max_lag

    @property
    def rows(self) -> int:
        return self.length - self.skipped

    @property
    def cells(self) -> int:
        return self.high - self.low + 1

    @property
    def kept(self) -> tuple[int, ...]:
        """The least and the greatest sample that is no outlier."""
        return self.fences or (self.low, self.high)

    @property
    def centre(self) -> int:
        return sum(self.kept) // 2

    @property
    def sigmas(self) -> int:
        return self._octave_steps * (self.cells.bit_length() - _LEAST_SIGMA_OCTAVE)

    def sigma(self, place: int) -> float:
        octave, step = divmod(place, self._octave_steps)
        return math.ldexp(1.0 + step / self._octave_steps, octave + _LEAST_SIGMA_OCTAVE)

    def intercept_step(self, sigma: float) -> float:
        return max(sigma * math.sqrt(12 / self.rows), math.ldexp(self.cells, -_INTERCEPT_BITS))

    @property
    def _octave_steps(self) -> int:
        """Equal ones, each about sqrt(2 / rows) in the logarithm of sigma."""
        return math.isqrt(self.rows // 4) + 1


class Coefficients(NamedTuple):
    """Each is its step count over 2**precision, and is at most 2**magnitude from zero."""

    steps: Sequence[int] = ()
    precision: int = 0
    magnitude: int = 0

    @classmethod
    def of(cls, steps: Sequence[int], precision: int) -> Coefficients:
        needed = max(*map(abs, steps), 1) - 1
        return cls(steps, precision, max(needed.bit_length() - precision, 0))

    @classmethod
    def receive(cls, channel: Channel, count: int) -> Coefficients:
        if not count:
            return cls()
        precision, magnitude = receive_integer(channel), receive_integer(channel)
        if precision + magnitude > COEFFICIENT_BITS:
            raise DamagedError("the coefficients have too many bits")
        most = 1 << precision + magnitude
        return cls([receive_between(channel, -most, most) for _ in range(count)], precision, magnitude)

    def parameters(self) -> list[int]:
        return [self.precision, self.magnitude, *self.steps] if self.steps else []

    def bits(self) -> float:
        each = math.log2((2 << self.precision + self.magnitude) + 1)
        return sum(map(integer_bits, self.parameters()[:2])) + each * len(self.steps)

    def values(self) -> list[float]:
        return [math.ldexp(step, -self.precision) for step in self.steps]


class Regression(NamedTuple):
    """It predicts a sample's distance from the range's centre, from those of the samples before."""

    grids: Grids
    lags: Sequence[int]
    coefficients: Coefficients
    sigma_place: int
    intercept_steps: int

    @classmethod
    def receive(cls, channel: Channel, grids: Grids) -> Regression | None:
        """None stands for the uniform distribution."""
        if not channel.parameter(2):
            return None
        count = receive_integer(channel) + 1 if _receive_flag(channel, _ODDS_OF_LAGS) else 0
        grids = grids._replace(is_padded=bool(channel.parameter(2)))
        if _receive_flag(channel, _ODDS_OF_FENCES):
            lower, upper = (receive_between(channel, grids.low, grids.high) for _ in range(2))
            grids = grids._replace(fences=(lower, upper))
        lags = [member + 1 for member in receive_subset(channel, grids.max_lag, count)]
        coefficients, sigma_place = Coefficients.receive(channel, count), channel.parameter(grids.sigmas)
        return cls(grids, lags, coefficients, sigma_place, unfold_sign(receive_integer(channel)))

    def parameters(self) -> list[int]:
        support = subset_parameters([lag - 1 for lag in self.lags], self.grids.max_lag)
        noise = [self.sigma_place, fold_sign(self.intercept_steps)]
        count = [1, len(self.lags) - 1] if self.lags else [0]
        fences = [int(bool(self.grids.fences)), *self.grids.fences]
        return [
            1,
            *count,
            int(self.grids.is_padded),
            *fences,
            *support,
            *self.coefficients.parameters(),
            *noise,
        ]

    def bits(self) -> dict[str, float]:
        """What each part costs."""
        count, fences = len(self.lags), self.grids.fences
        count_bits = 1 + _flag_bits(count > 0, _ODDS_OF_LAGS)
        count_bits += integer_bits(count - 1) if count else 0
        fence_bits = _flag_bits(bool(fences), _ODDS_OF_FENCES) + len(fences) * math.log2(self.grids.cells)
        return {
            "support": count_bits + subset_bits(self.grids.max_lag, count),
            "start": 1.0,
            "fences": fence_bits,
            "coefficients": self.coefficients.bits(),
            "sigma": math.log2(self.grids.sigmas),
            "intercept": integer_bits(fold_sign(self.intercept_steps)),
        }

    @property
    def sigma(self) -> float:
        return self.grids.sigma(self.sigma_place)

    @property
    def intercept(self) -> float:
        return self.intercept_steps * self.grids.intercept_step(self.sigma)


def _receive_flag(channel: Channel, odds: float) -> bool:
    flag = channel.parameter_reaches(1, odds)
    channel.settle_parameter(int(flag))
    return flag


def _flag_bits(flag: bool, odds: float) -> float:
    return math.log2(1 + (1 / odds if flag else odds))
