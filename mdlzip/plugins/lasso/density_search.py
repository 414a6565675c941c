"""The loss of a log density, and what the model, its class and its report do with it."""

import math
from collections.abc import Iterator

import numpy as np

from mdlzip.kit import Finding, Table, compiled_unchecked, integer_bits
from mdlzip.plugins.lags.outliers import find_fences
from mdlzip.plugins.lags.products import Floats, Integers
from mdlzip.plugins.lasso.density import DEGREES, FEATURES, Density, bump, feature_at
from mdlzip.plugins.lasso.fit import Fit
from mdlzip.plugins.lasso.promise import promise_finding
from mdlzip.plugins.lasso.smooth import SmoothSearch, account, coefficients_of, likeliest
from mdlzip.plugins.lattice import common_step

_SHOWN_BINS = 16
_NEGLIGIBLE_COUNT = 1e-100  # CPUs are slow on the smallest floats.


class DensityLoss:
    """Of all the samples. Those outside the density's ends cost the same whatever its shape."""

    curvature, restraint = 1.0, 0.0

    def __init__(self, values: Integers, density: Density) -> None:
        inside = values[(density.lower <= values) & (values <= density.upper)]
        self.rows, self.outliers = len(inside), len(values) - len(inside)
        self.counts = np.bincount((inside - density.lower) // density.width, minlength=density.cells)
        self._widths = np.full(density.cells, float(density.width))
        self._widths[-1] = (density.upper - density.lower) % density.width + 1
        self._design = np.zeros((FEATURES, density.cells))
        _tabulate(density, self._design)
        self._outside_nats = 0.0
        if self.outliers:
            share, room = self.outliers / len(values), int(np.ptp(values)) - (density.upper - density.lower)
            self._outside_nats = self.outliers * math.log(room / share) - self.rows * math.log1p(-share)

    def nats(self, coefficients: Floats) -> float:
        return self._outside_nats - float(self.counts @ self._logarithms(coefficients))

    def pulls(self, coefficients: Floats, used: Integers) -> Floats:
        return np.einsum("ij,j->i", self._design[used], self.counts - self.expected(coefficients))

    def hessian(self, coefficients: Floats, used: Integers) -> Floats:
        design, expected = self._design[used], self.expected(coefficients)
        expected[expected < _NEGLIGIBLE_COUNT] = 0.0
        design = (design - np.einsum("ij,j->i", design, expected)[:, None] / self.rows) * np.sqrt(expected)
        return design @ design.T

    def expected(self, coefficients: Floats) -> Floats:
        return self.rows * self._widths * np.exp(self._logarithms(coefficients))

    def search(self, is_l1: bool) -> SmoothSearch:
        return SmoothSearch(self, np.arange(FEATURES), np.zeros(FEATURES, np.int64), is_l1)

    def _logarithms(self, coefficients: Floats) -> Floats:
        """Of the probability of one value in each cell."""
        used = np.flatnonzero(coefficients)
        sums = np.einsum("i,ij->j", coefficients[used], self._design[used])
        sums -= sums.max()
        return sums - math.log(self._widths @ np.exp(sums))


@compiled_unchecked
def _tabulate(density: Density, design: Floats) -> None:
    for feature in range(len(design)):
        for cell in range(density.cells):
            design[feature, cell] = feature_at(feature, density.place(cell))


def _ends(values: Integers) -> list[tuple[int, ...]]:
    """The range, and the fences if any samples lie outside them."""
    return [ends for ends in ((int(values.min()), int(values.max())), find_fences(values)) if ends]


def search(values: Integers, is_l1: bool, refits: bool) -> list[int]:
    divisor = common_step(values)
    values, found = values // divisor, []
    low, high = int(values.min()), int(values.max())
    for lower, upper in _ends(values):
        loss = DensityLoss(values, Density(lower, upper))
        (bits, parameters, _), fences = loss.search(is_l1).shortest(refits), [0]
        if loss.outliers:
            fences = [1, lower, upper, loss.outliers - 1]
            bits += math.log2((high - low + 1) * (high - lower + 1)) + integer_bits(loss.outliers - 1)
        found.append((bits, [divisor - 1, *fences, *parameters]))
    return min(found)[1]


def likeliest_bits(values: Integers) -> float:
    values = values // common_step(values)
    losses = (DensityLoss(values, Density(*ends)) for ends in _ends(values))
    start, every = np.zeros(FEATURES), np.arange(FEATURES)
    # The first fit's stronger ridge keeps Newton's early steps sane.
    nats = (each.nats(likeliest(each, likeliest(each, start, every, 1.0), every, 1e-5)) for each in losses)
    return min(nats) / math.log(2)


def describe(history: Table, zero: float, unit: float, fit: Fit, density: Density) -> Iterator[Finding]:
    loss, rows = DensityLoss(np.asarray(history), density), []
    half = unit * density.width * density.cells / 2
    for term, feature in enumerate(fit.features[: fit.count]):
        name = f"polynomial of degree {feature + 1}"
        if feature >= DEGREES:
            middle, radius = bump(feature)
            name = f"bump at {zero + unit * (density.lower - 0.5) + half * (middle + 1):.6g}"
            name += f" of radius {half * radius:.4g}"
        rows.append((name, fit.coefficient(term), fit.steps[term]))
    yield Finding("The coefficients, as they were sent", ("curve", "coefficient", "steps"), rows)
    expected, bins = loss.expected(coefficients_of(fit)), []
    for cells in np.array_split(np.arange(density.cells), min(_SHOWN_BINS, density.cells)):
        least, greatest = density.ends(int(cells[0]))[0], density.ends(int(cells[-1]))[1]
        ends = round(zero + unit * least), round(zero + unit * greatest)
        bins.append((*ends, int(loss.counts[cells].sum()), float(expected[cells].sum())))
    note = f"{loss.outliers:,} samples lie outside, and are sent as uniform." * bool(loss.outliers)
    yield Finding("The histogram and its fit", ("from", "to", "samples", "expected"), bins, note)
    yield promise_finding("fit", [account(fit, loss, loss.search(fit.is_l1))], fit.is_l1)
