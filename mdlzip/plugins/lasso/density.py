"""The lasso for a smooth histogram: the logarithm of its density is a sparse sum of polynomials and bumps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mdlzip.kit import (
    Channel,
    Finding,
    Hindsight,
    NumericClass,
    NumericModel,
    Samples,
    Table,
    compiled,
    receive_between,
    receive_integer,
    zeros,
)
from mdlzip.plugins.lasso.fit import Fit
from mdlzip.plugins.lasso.model import Penalised, settle_constant
from mdlzip.plugins.parametric.portable import exp_minus

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DEGREES = 16
_FEWEST_GAPS = 4
FEATURES = DEGREES + sum(gaps + 1 for gaps in (4, 8, 16, 32, 64))
_MOST_CELLS = 2048
_PEAK = 2.0**38
_SEARCH_MEMORY = 16 << 20


def bump(feature: int) -> tuple[float, float]:
    """Its middle and its radius, where the cells run from -1 to 1."""
    number, gaps = feature - DEGREES, _FEWEST_GAPS
    while number > gaps:
        number, gaps = number - gaps - 1, 2 * gaps
    return 2.0 * number / gaps - 1.0, 4.0 / gaps


def feature_at(feature: int, place: float) -> float:
    """It lies from -1 to 1: a Chebyshev polynomial of degree 1 or more, or a bump."""
    if feature < DEGREES:
        before, value = 1.0, place
        for _ in range(feature):
            before, value = value, 2.0 * place * value - before
        return value
    middle, radius = bump(feature)
    distance = (place - middle) / radius
    height = max(1.0 - distance * distance, 0.0)
    return 2.0 * height * height * height - 1.0


class Density:
    """Over equal cells from `lower` to `upper`, of which the last may be narrower."""

    def __init__(self, lower: int, upper: int) -> None:
        self.lower, self.upper, self.width = lower, upper, (upper - lower) // _MOST_CELLS + 1
        self.cells = self.cell_of(upper) + 1
        self._logarithms, self._below = zeros(self.cells, "d"), zeros(self.cells + 1, "q")

    def cell_of(self, value: int) -> int:
        return (value - self.lower) // self.width

    def below(self, cell: int) -> int:
        return self._below[cell]

    def ends(self, cell: int) -> tuple[int, int]:
        return self.lower + cell * self.width, min(self.lower + (cell + 1) * self.width - 1, self.upper)

    def place(self, cell: int) -> float:
        return (2 * cell + 1) / self.cells - 1.0

    def shape(self, fit: Fit) -> None:
        greatest = -1e300
        for cell in range(self.cells):
            for term in range(fit.count):
                height = feature_at(fit.features[term], self.place(cell))
                self._logarithms[cell] += fit.coefficient(term) * height
            greatest = max(greatest, self._logarithms[cell])
        for cell in range(self.cells):
            low, high = self.ends(cell)
            mass = exp_minus(greatest - self._logarithms[cell]) * ((high - low + 1) / self.width)
            self._below[cell + 1] = self._below[cell] + int(mass * _PEAK) + 1


class LassoDensity(Penalised, NumericModel):
    """Sends a smooth histogram, whose log density is a sparse sum of curves, and then the numbers."""

    name = "lasso-density"

    def fit_numbers(self, values: NDArray[np.int64], channels: int) -> Sequence[int]:
        from mdlzip.plugins.lasso.density_search import search  # It imports NumPy.

        return search(values, self.is_l1, self.refits) if values.min() < values.max() else []

    def run_numbers(self, channel: Channel, samples: Samples) -> Iterator[Finding]:
        if samples.low == samples.high:
            return settle_constant(channel, samples)
        samples.divide(receive_integer(channel) + 1)
        lower, upper, outliers = samples.low, samples.high, 0
        if channel.parameter(2):
            lower = receive_between(channel, samples.low, samples.high)
            upper, outliers = receive_between(channel, lower, samples.high), receive_integer(channel) + 1
        fit, density = Fit(FEATURES, self.is_l1), Density(lower, upper)
        _draw(channel, samples, fit, density, outliers / max(samples.count, outliers + 1))
        return _describe(samples.history, samples.zero, samples.unit, fit, density)

    def natural_class(self) -> str:
        return LogDensity.name

    def memory(self, size: int) -> int:
        return super().memory(size) + 40 * size + _SEARCH_MEMORY


class LogDensity(NumericClass):
    """Independent numbers, whose log density is any sum of the lasso's curves."""

    name = "log-density"

    def hindsight_numbers(self, values: NDArray[np.int64], channels: int) -> Hindsight:
        from mdlzip.plugins.lasso.density_search import likeliest_bits  # It imports NumPy.

        return Hindsight(likeliest_bits(values))

    def memory(self, size: int) -> int:
        return super().memory(size) + 40 * size + _SEARCH_MEMORY


@compiled
def _draw(channel: Channel, samples: Samples, fit: Fit, density: Density, outlying: float) -> None:
    fit.receive_vector(channel)
    fit.receive_places(channel)
    density.shape(fit)
    under, over = density.lower - samples.low, samples.high - density.upper
    for _ in range(samples.count):
        if under + over == 0 or samples.is_between(channel, density.lower, density.upper, 1.0 - outlying):
            low, high = density.ends(samples.cell(channel, density))
        elif under == 0 or (
            over > 0 and samples.reaches(channel, density.lower, float(over) / float(under + over))
        ):
            low, high = density.upper + 1, samples.high
        else:
            low, high = samples.low, density.lower - 1
        samples.uniform(channel, low, high)


def _describe(values: Table, zero: float, unit: float, fit: Fit, density: Density) -> Iterator[Finding]:
    from mdlzip.plugins.lasso.density_search import describe  # It imports NumPy.

    yield from describe(values, zero, unit, fit, density)
