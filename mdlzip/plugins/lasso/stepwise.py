"""Least squares on a Gram matrix whose column 0 is the target, as features come and go."""

import math

import numpy as np

from mdlzip.plugins.lags.products import Floats, Integers, add_multiple

ROUNDING = 1e-15
"""The share of a column's sum of squares below which what is left of it means nothing."""
_COLLINEAR = 1e-13


def copy(values: Floats, into: Floats) -> None:
    """Assigning to a slice would make a kernel allocate."""
    for at in range(len(into)):
        into[at] = values[at]


def factor(gram: Floats, order: Integers, triangle: Floats) -> None:
    """Cholesky's upper triangle for these columns."""
    size = len(order)
    for row in range(size):
        entries, products = triangle[row, row:size], gram[order[row]]
        for column in range(size - row):
            entries[column] = products[order[row + column]]
        for above in range(row):
            add_multiple(-triangle[above, row], triangle[above, row:], entries)
        is_new = entries[0] > ROUNDING * products[order[row]]
        scale = 1.0 / math.sqrt(entries[0]) if is_new else 0.0
        for column in range(size - row):
            entries[column] *= scale
        if not is_new:
            entries[0] = math.sqrt(products[order[row]]) + 1.0


class Stepwise:
    """The swept Gram matrix. Row 0 has the coefficients of the features that are in.

    Sweeping feature j, in or out, takes table[0, j]^2 / table[j, j] off the residual sum of squares.
    """

    def __init__(self, gram: Floats) -> None:
        self._gram, self._table, self._row = gram, np.zeros(gram.shape), np.zeros(len(gram))
        self.is_in, self.count = np.zeros(len(gram), np.bool_), 0

    def search(self, start: Floats, rows: int, most: int, feature_bits: float) -> None:
        """From the features with a coefficient in `start`, drop or add one for as long as that saves bits."""
        self._clear()
        size, column = len(self._gram), 1
        for _ in range(5 * size):
            while column < size and not (start[column] and self._can_enter(column)):
                column += 1
            chosen = column if column < size else self._next_change(rows, most, feature_bits)
            if not chosen:
                return
            self._sweep(chosen)

    def _clear(self) -> None:
        self.count = 0
        for row in range(len(self._gram)):
            self.is_in[row] = False
            copy(self._gram[row], self._table[row])

    def _can_enter(self, column: int) -> bool:
        return (
            not self.is_in[column] and self._table[column, column] > _COLLINEAR * self._gram[column, column]
        )

    def _next_change(self, rows: int, most: int, feature_bits: float) -> int:
        """The feature to sweep, or 0."""
        weakest = strongest = 0
        loss, gain, norm = math.inf, 0.0, 0.0
        for column in range(1, len(self._gram)):
            product = self._table[0, column]
            if self.is_in[column]:
                norm += abs(product) * math.sqrt(self._gram[column, column])
                if product * product < loss * -self._table[column, column]:
                    weakest, loss = column, product * product / -self._table[column, column]
            elif self._can_enter(column) and product * product > gain * self._table[column, column]:
                strongest, gain = column, product * product / self._table[column, column]
        least = ROUNDING * self._gram[0, 0]
        rss, count = max(self._table[0, 0], least), max(self.count, 1)
        # A term costs its place in the support, and about as many bits as the others' steps take.
        price = feature_bits + math.log2((1.0 + math.e * norm / math.sqrt(12 * rss / rows) / count) / count)
        if weakest and (self.count > most or rows / 2 * math.log2(1.0 + loss / rss) < price):
            return weakest
        pays = rows / 2 * math.log2(rss / max(rss - gain, least)) > price + 1.0
        return strongest if pays and self.count < most else 0

    def _sweep(self, pivot: int) -> None:
        size, inverse = len(self._row), 1.0 / self._table[pivot, pivot]
        copy(self._table[pivot], self._row)
        for row in range(size):
            add_multiple(-self._row[row] * inverse, self._row, self._table[row])
        for column in range(size):
            self._table[pivot, column] = self._table[column, pivot] = self._row[column] * abs(inverse)
        self._table[pivot, pivot] = -inverse
        self.count += -1 if self.is_in[pivot] else 1
        self.is_in[pivot] = not self.is_in[pivot]
