"""The loops of a regression on shifted copies of a series, for kernels here and in `lasso`.

A column is a place in the series: at row t it has `series[start + t]`.
"""

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import compiled_unchecked

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_CHUNK = 1024  # This many sums stay in the cache.


def dot(first: Floats, second: Floats) -> float:
    """The compiler may not reorder one sum, but it can run eight side by side."""
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = 0.0
    for eighth in range(len(first) >> 3):
        at = eighth << 3
        s0 += first[at] * second[at]
        s1 += first[at + 1] * second[at + 1]
        s2 += first[at + 2] * second[at + 2]
        s3 += first[at + 3] * second[at + 3]
        s4 += first[at + 4] * second[at + 4]
        s5 += first[at + 5] * second[at + 5]
        s6 += first[at + 6] * second[at + 6]
        s7 += first[at + 7] * second[at + 7]
    total = ((s0 + s4) + (s2 + s6)) + ((s1 + s5) + (s3 + s7))
    for at in range(len(first) & ~7, len(first)):
        total += first[at] * second[at]
    return total


def add_multiple(factor: float, values: Floats, sums: Floats) -> None:
    for at in range(len(sums)):
        sums[at] += factor * values[at]


def add_terms(series: Floats, starts: Integers, coefficients: Floats, sums: Floats) -> None:
    """Add each coefficient times its column, the last first, as the streams do."""
    for at in range(0, len(sums), _CHUNK):
        for term in range(len(starts) - 1, -1, -1):
            add_multiple(coefficients[term], series[at + starts[term] :], sums[at : at + _CHUNK])


_add_terms = compiled_unchecked(add_terms)


def predict(series: Floats, starts: Integers, coefficients: Floats, rows: int) -> Floats:
    sums = np.zeros(rows)
    _add_terms(series, starts, coefficients, sums)
    return sums


class Columns:
    """Finds their Gram matrix. Of two columns that each lag the one before, it takes only two products."""

    def __init__(self, series: Floats, starts: Integers) -> None:
        self.series, self.starts = series, starts
        self._lags_last = np.diff(starts, prepend=0) == -1
        self._gained, self._lost = np.zeros((2, len(starts)))

    def fill_gram(self, first: int, rows: int, gram: Floats) -> None:
        for column in range(len(self.starts)):
            self._gained[column] = self.series[self.starts[column] + first]
            if self._lags_last[column]:
                self._lost[column] = self.series[self.starts[column] + first + rows]
        for row in range(len(self.starts)):
            if self._lags_last[row]:
                self._shift(row, gram[row - 1], gram[row])
            for column in range(len(self.starts)):
                if self._lags_last[row] and self._lags_last[column]:
                    continue
                if column < row:
                    gram[row, column] = gram[column, row]
                else:
                    own, other = self.starts[row] + first, self.starts[column] + first
                    gram[row, column] = dot(self.series[own : own + rows], self.series[other:])

    def _shift(self, row: int, above: Floats, products: Floats) -> None:
        """Each is that above and to its left, with one product more at the start and one fewer at the end."""
        gained, lost = self._gained[row], self._lost[row]
        for left in range(len(products) - 1):
            products[left + 1] = above[left] + (gained * self._gained[left + 1] - lost * self._lost[left + 1])


_fill_gram = compiled_unchecked(Columns.fill_gram)


def gram_of(series: Floats, starts: Integers, rows: int) -> Floats:
    """Not BLAS, whose threads crawl on a busy machine."""
    gram = np.zeros((len(starts), len(starts)))
    _fill_gram(Columns(series, starts), 0, rows, gram)
    return gram


def nearest_plane(triangle: Floats, exact: Floats, units: Floats, steps: Floats, errors: Floats) -> float:
    """Round to `steps` over `units`, and return what that adds to the residual sum of squares.

    Each coefficient makes up for the rounding of those after it, as in Babai's method. Rounded apart,
    correlated columns would need a far finer grid. `triangle` is the upper square root of their Gram matrix.
    """
    excess = 0.0
    for at in range(len(exact) - 1, -1, -1):
        owed = dot(errors[at + 1 : len(exact)], triangle[at, at + 1 :])
        steps[at] = np.rint((exact[at] - owed / triangle[at, at]) * units[at])
        errors[at] = steps[at] / units[at] - exact[at]
        excess += (owed + errors[at] * triangle[at, at]) ** 2
    return excess
