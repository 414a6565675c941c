"""The l0 code: which lags, their coefficients, sigma and the intercept, and then the samples."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from mdlzip.kit import (
    Channel,
    Finding,
    Gaussian,
    NumericModel,
    Option,
    Samples,
    SpecError,
    Table,
    compiled,
    table_of,
    zeros,
)
from mdlzip.plugins.lags.regression import USUAL_MAX_LAG, Grids, Regression

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_COUNT = 256
MAX_LAG_OPTION = Option(
    0, f"the longest lag, or 0 for {USUAL_MAX_LAG} or a third of the samples", between=(0, 1024), implied=True
)


class Lags(NumericModel):
    """Sends the sparse autoregression that MDL selects, then the numbers under it."""

    name = "lags"
    count = Option(-1, "how many lags, or -1 for MDL's choice", between=(-1, MAX_COUNT), implied=True)
    max_lag = MAX_LAG_OPTION
    noise = Option("auto", "uniform sends no regression", choices=["auto", "uniform"], implied=True)

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        if self.noise == "uniform" and self.count >= 0:
            raise SpecError("lags: noise=uniform has no regression, so it takes no count")

    def fit_numbers(self, values: NDArray[np.int64], channels: int) -> Sequence[int]:
        from mdlzip.plugins.lags.search import search_lags  # It imports NumPy.

        if self.noise == "uniform":
            return [0]
        search = search_lags(values, self.max_lag)
        if self.count >= 0:
            return search.best(self.count).regression.parameters()
        regression, bits = search.shortest()
        return regression.parameters() if bits < search.uniform_bits() else [0]

    def run_numbers(self, channel: Channel, samples: Samples) -> Iterator[Finding]:
        grids = Grids.of(samples.count, samples.low, samples.high, self.max_lag)
        regression = Regression.receive(channel, grids)
        _draw_uniformly(channel, samples, regression.grids.skipped if regression else samples.count)
        if regression:
            _draw(channel, samples, _Predictor(regression), Gaussian(samples.low, samples.high))
        return _describe(regression, samples.zero, samples.unit)

    def memory(self, size: int) -> int:
        stated = self.layout_of(b"")
        return super().memory(size) + search_memory(size // (stated.width if stated else 1), self.max_lag)


def search_memory(count: int, wanted_lag: int) -> int:
    """The series and its predictions, the rows that are factored at a time, and the square matrices."""
    side = Grids.of(count, 0, 0, wanted_lag).max_lag + 2
    return 104 * count + 32 * min(count * side, 1 << 20) + 200 * side * side + (1 << 20)


class _Predictor:
    def __init__(self, regression: Regression) -> None:
        self.sigma = regression.sigma
        self._lags = table_of(regression.lags, "q")
        self._coefficients = table_of(regression.coefficients.values(), "d")
        self._centre, self._intercept = regression.grids.centre, regression.intercept
        self._lower, self._upper = regression.grids.kept
        self._distances, self._known = zeros(regression.grids.length, "d"), 0
        self._latest = 0.0

    def mean(self, history: Table, at: int) -> float:
        while self._known < at:
            if self._lower <= history[self._known] <= self._upper:
                self._latest = float(history[self._known] - self._centre)
            self._distances[self._known] = self._latest
            self._known += 1
        total = 0.0
        for term in range(len(self._lags) - 1, -1, -1):  # The latest sample is needed last.
            if self._lags[term] <= at:
                total += self._coefficients[term] * self._distances[at - self._lags[term]]
        return total + self._intercept + float(self._centre)


@compiled
def _draw_uniformly(channel: Channel, samples: Samples, count: int) -> None:
    for _ in range(count):
        samples.uniform(channel, samples.low, samples.high)


@compiled
def _draw(channel: Channel, samples: Samples, predictor: _Predictor, gaussian: Gaussian) -> None:
    for at in range(samples.drawn, samples.count):
        gaussian.aim(predictor.mean(samples.history, at), predictor.sigma)
        gaussian.draw(channel, samples)


def _describe(regression: Regression | None, zero: float, unit: float) -> Iterator[Finding]:
    if not regression:
        yield Finding("The regression", ("lags",), [(0,)], "None was sent: the samples are taken as uniform.")
        return
    grids, coefficients = regression.grids, regression.coefficients.values()
    intercept = unit * regression.intercept + (zero + unit * grids.centre) * (1.0 - sum(coefficients))
    values: dict[str, str | float] = {
        "support": f"{len(regression.lags)} of {grids.max_lag} lags",
        "start": f"{grids.skipped} samples sent as uniform" if grids.skipped else "padded",
        "fences": " to ".join(f"{zero + unit * fence:.15g}" for fence in grids.fences) or "none",
        "coefficients": f"in steps of 2^-{regression.coefficients.precision}" if coefficients else "none",
        "sigma": unit * regression.sigma,
        "intercept": intercept,
    }
    yield Finding(
        "The regression",
        ("part", "value", "cost_bits"),
        [(part, values[part], bits) for part, bits in regression.bits().items()],
    )
    if coefficients:
        rows = list(zip(regression.lags, coefficients, strict=True))
        yield Finding("Its coefficients, as they were sent", ("lag", "coefficient"), rows)
