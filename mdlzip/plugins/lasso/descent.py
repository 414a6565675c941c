"""The lasso itself, by coordinate descent on a Gram matrix whose column 0 is the target."""

import math

import numpy as np

from mdlzip.plugins.lags.products import Floats, add_multiple, dot
from mdlzip.plugins.lasso.stepwise import ROUNDING
from mdlzip.theory.lasso import nearer_step, soft_threshold


class Descent:
    """It minimises RSS / 2 plus each coefficient's size times its penalty."""

    def __init__(self, gram: Floats) -> None:
        self._gram = gram
        self.coefficients, self.penalties, self.pulls = np.zeros((3, len(gram)))
        """A pull is a column's product with the residuals."""

    def start(self, coefficients: Floats) -> None:
        for column in range(len(self._gram)):
            self.coefficients[column], self.pulls[column] = 0.0, self._gram[0, column]
        for column in range(1, len(self._gram)):
            self._move(column, coefficients[column])

    def settle(self, slack: float, sweeps: int) -> int:
        """Sweep until no move gains more than `slack`. Returns the sweeps left, or -1 if they ran out."""
        for sweep in range(sweeps):
            greatest = 0.0
            for column in range(1, len(self._gram)):
                now, pull, curvature = (
                    self.coefficients[column],
                    self.pulls[column],
                    self._gram[column, column],
                )
                if curvature > 0 and (now or abs(pull) > self.penalties[column]):
                    best = soft_threshold(now, pull, curvature, self.penalties[column])
                    greatest = max(greatest, (best - now) ** 2 * curvature)
                    self._move(column, best)
            if greatest <= slack:
                return sweeps - sweep - 1
        return -1

    def round(self, column: int, steps_in_one: float) -> int:
        """Move a coefficient onto its grid, on which a step costs half of its penalty."""
        now, step = self.coefficients[column], 1.0 / steps_in_one
        cost = self.penalties[column] * step / 2
        steps = nearer_step(now, self.pulls[column], self._gram[column, column], step, cost)
        self._move(column, steps / steps_in_one)
        return steps

    def rss(self) -> float:
        return self.pulls[0] - dot(self.coefficients, self.pulls)

    def sigma(self, rows: int) -> float:
        """At the minimum, this solves sigma^2 = RSS / n + sigma lambda |theta|, as the best sigma does."""
        return math.sqrt(max(self.pulls[0], ROUNDING * self._gram[0, 0]) / rows)

    def _move(self, column: int, value: float) -> None:
        if value != self.coefficients[column]:
            add_multiple(self.coefficients[column] - value, self._gram[column], self.pulls)
            self.coefficients[column] = value
