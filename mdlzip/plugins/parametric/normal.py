"""The normal codes. Jeffreys' mixture, sequential NML and luckiness NML all predict by Student's curve."""

import math
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Channel, Samples, receive_between, zeros
from mdlzip.plugins.parametric.bell import Student
from mdlzip.plugins.parametric.fences import Fence
from mdlzip.plugins.parametric.ladder import Ladder
from mdlzip.plugins.parametric.likelihood import Counted, best_normal, normal_bits
from mdlzip.plugins.parametric.portable import exp_minus, log1p
from mdlzip.plugins.parametric.stream import Row

LEAST_SIGMA = 1 / 16
_LEAST_SQUARES = 0.25  # Two distinct integers have more than this.
_MOST_MEANS = 1 << 52
_REACH = 9


class NormalDrawer:
    """A lane's mean is measured from its origin, and rests on `weights` samples.

    Its variance is `squares` over `freedoms`. What is known, or was sent, has an infinite weight or freedom,
    and then `squares` is the variance itself. Its first `starts` samples are uniform.
    """

    def __init__(self, ladder: Ladder[Student], lanes: int) -> None:
        self.ladder = ladder
        self.origins, self.starts = zeros(lanes, "q"), zeros(lanes, "q")
        self.means, self.weights, self.squares, self.freedoms = (zeros(lanes, "d") for _ in range(4))

    def draw(self, channel: Channel, samples: Samples, lane: int, low: int, high: int) -> None:
        weight, freedom = self.weights[lane], self.freedoms[lane]
        if self.starts[lane]:
            self.starts[lane] -= 1
            value = samples.uniform(channel, low, high)
            if weight == 0.0:
                self.origins[lane] = value
            value -= self.origins[lane]
        else:
            variance = self.squares[lane] * (1.0 + 1.0 / weight)
            if freedom < math.inf:
                variance = _unrounded(max(variance, _LEAST_SQUARES) / freedom)
            self.ladder.curve.aim(self.means[lane], math.sqrt(variance), freedom)
            value = self.ladder.draw(channel, samples, lane, self.origins[lane], low, high)
        error = value - self.means[lane]
        step = error / (weight + 1.0)
        self.means[lane], self.weights[lane] = self.means[lane] + step, weight + 1.0
        if freedom < math.inf:
            # Not error * (error - step), which would lose a tiny weight.
            self.squares[lane] += error * step * weight if weight < math.inf else error * error
            self.freedoms[lane] = freedom + 1.0


def _unrounded(variance: float) -> float:
    """The variance of a normal whose samples have this one once they are rounded."""
    if variance > 0.3:
        return variance - 1 / 12  # Sheppard's correction.
    return 0.56 * variance + math.sqrt(math.sqrt(math.sqrt(variance))) / 18  # A fit, for a whole mean.


class NormalCode:
    """With the mean or the sigma known, unless it is None."""

    columns: ClassVar[tuple[str, ...]] = ("mean", "sigma")

    def __init__(self, form: str, mean: float | None, sigma: float | None) -> None:
        self._form, self._mean, self._sigma = form, mean, sigma

    def reach(self, counted: Counted) -> tuple[float, float]:
        mean = counted.mean(0) if self._mean is None else self._mean
        distance = _REACH * (self._sigma or math.sqrt(counted.mean_square(0, mean))) + _REACH
        return mean - distance, mean + distance

    def origin(self, low: int) -> int:
        return 0

    def best_bits(self, counted: Counted, origin: int) -> float:
        return normal_bits(counted, *self._best(counted))

    def fit(self, values: NDArray[np.int64], counted: Counted, fence: Fence) -> list[int]:
        if self._form == "two-part":
            return self._fit_grid(counted, fence)
        if self._form == "nml" and self._sigma is None:
            octave = round(math.log2(max(self._best(counted)[2], 1.0)))
            return [min(octave, self._span(fence).bit_length())]
        return []

    def drawer(self, lanes: int, count: int) -> NormalDrawer:
        return NormalDrawer(Ladder(Student(), lanes, count * (self._form == "two-part")), lanes)

    def receive(self, channel: Channel, drawer: NormalDrawer, lane: int, fence: Fence) -> None:
        """Everything starts unknown, and each form fills in what it knows."""
        origin, mean, weight, squares, freedom = 0, 0.0, 0.0, 0.0, 0.0
        if self._form == "two-part":
            sigma = self._sigma or self._sigma_at(receive_between(channel, 0, self._sigmas(fence) - 1), fence)
            squares, freedom = sigma * sigma, math.inf
            if self._mean is None:
                index = receive_between(channel, 0, _means(sigma, fence) - 1)
                origin, mean, weight = fence.low, _mean_at(index, sigma, fence), math.inf
        elif self._form == "nml":
            sigma = self._sigma or float(1 << receive_between(channel, 0, self._span(fence).bit_length()))
            squares, freedom = sigma * sigma, 1.0
            half = (fence.high - fence.low) / 2
            origin, mean, weight = fence.low, half, squares / (half * half)
        else:
            drawer.starts[lane] = 1 + (self._mean is None and self._sigma is None)
        if self._mean is not None:
            origin, mean, weight = math.floor(self._mean), self._mean % 1.0, math.inf
        if self._sigma is not None:
            squares, freedom = self._sigma * self._sigma, math.inf
        drawer.origins[lane], drawer.means[lane], drawer.weights[lane] = origin, mean, weight
        drawer.squares[lane], drawer.freedoms[lane] = squares, freedom

    def describe(
        self, drawer: NormalDrawer, lane: int, fence: Fence, counted: Counted, samples: Samples
    ) -> Row:
        if fence.low == fence.high:
            origin, mean, sigma = fence.low, 0.0, 0.0
        elif self._form == "two-part":
            origin, mean, sigma = drawer.origins[lane], drawer.means[lane], math.sqrt(drawer.squares[lane])
        else:
            origin, mean, sigma = self._best(counted)
        return samples.zero + samples.unit * (origin + mean), samples.unit * sigma

    def overflows(self, fence: Fence) -> bool:
        return False

    def asymptotic_regret(self, whole: Fence) -> float:
        """Of the densities whose mean is within the range, and whose sigma is from 1/2 to the span."""
        from mdlzip import theory  # Slow to import, and only reports need it.

        half, sigmas = (whole.high - whole.low + 1) / 2, (0.5, max(self._span(whole), 1))
        if self._sigma is not None:
            return theory.NormalLocation(self._sigma, half).asymptotic_regret(whole.inliers)
        family = theory.Normal(half, *sigmas) if self._mean is None else theory.NormalScale(*sigmas)
        return family.asymptotic_regret(whole.inliers)

    def _best(self, counted: Counted) -> tuple[int, float, float]:
        """An origin, the mean from there, and sigma."""
        if self._mean is None:
            return counted.low, *best_normal(counted, counted.low, None, self._sigma)
        origin = math.floor(self._mean)
        return origin, *best_normal(counted, origin, self._mean - origin, self._sigma)

    def _span(self, fence: Fence) -> int:
        """No best sigma is greater."""
        if self._mean is None:
            return fence.high - fence.low
        return math.ceil(max(fence.high - self._mean, self._mean - fence.low, 1.0))

    def _sigmas(self, fence: Fence) -> int:
        """How many steps of sqrt(6 / n) in ln(sigma) cover the span."""
        return math.ceil(log1p(self._span(fence) / LEAST_SIGMA - 1.0) * math.sqrt(fence.inliers / 6))

    def _sigma_at(self, index: int, fence: Fence) -> float:
        return LEAST_SIGMA / exp_minus((index + 0.5) * math.sqrt(6 / fence.inliers))

    def _fit_grid(self, counted: Counted, fence: Fence) -> list[int]:
        """The shortest of the points around the best member."""
        origin, mean, sigma = self._best(counted)
        sigmas: list[tuple[list[int], float]] = [([], sigma)]
        if self._sigma is None:
            place = math.log(sigma / LEAST_SIGMA) * math.sqrt(fence.inliers / 6)
            sigmas = [([at], self._sigma_at(at, fence)) for at in _around(place, self._sigmas(fence))]
        if self._mean is not None:
            return min((normal_bits(counted, origin, mean, each), sent) for sent, each in sigmas)[1]
        lengths = []
        for sent, each in sigmas:
            means = _means(each, fence)
            best = best_normal(counted, fence.low, None, each)[0]
            for at in _around(best / (fence.high - fence.low) * means, means):
                bits = normal_bits(counted, fence.low, _mean_at(at, each, fence), each)
                lengths.append((bits + math.log2(means), [*sent, at]))
        return min(lengths)[1]


def _means(sigma: float, fence: Fence) -> int:
    """How many equal steps of at most sigma sqrt(12 / n) cover the range."""
    return min(math.ceil((fence.high - fence.low) / sigma * math.sqrt(fence.inliers / 12)), _MOST_MEANS)


def _mean_at(index: int, sigma: float, fence: Fence) -> float:
    return (index + 0.5) * (fence.high - fence.low) / _means(sigma, fence)


def _around(place: float, points: int) -> set[int]:
    """The points to each side, where point j lies at j + 1/2."""
    return {min(max(math.floor(place + side), 0), points - 1) for side in (-0.5, 0.5)}
