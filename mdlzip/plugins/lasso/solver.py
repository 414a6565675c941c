"""From a Gram matrix to the shortest fit: the rounded lasso, or least squares on a support near its own."""

import math

import numpy as np

from mdlzip.plugins.lags.products import Integers, dot, nearest_plane
from mdlzip.plugins.lasso.descent import Descent
from mdlzip.plugins.lasso.fit import MAX_NORM, MAX_PLACE, MAX_TERMS, OCTAVE, Fit, place_above, steps_in_one
from mdlzip.plugins.lasso.stepwise import ROUNDING, Stepwise, copy, factor

CAUTION = 3.0
"""The bits by which a term of a lone fit must pay, so that chance seldom shows in a report."""

_ROUGH_SLACK, _SLACK = 1e-2, 1e-8  # In nats, while sigma is still on the move and once it is not.
_SIGMA_ROUNDS = 30


class Solver:
    """Column 0 of `gram` is the target. Each other stands for one of `features`, which rise."""

    def __init__(self, features: Integers, groups: Integers, fit: Fit) -> None:
        side = len(features) + 1
        self._features, self._groups = np.append(-1, features), np.append(-1, groups)
        self.gram, self._triangle = np.zeros((2, side, side))
        self.best, self._trial, self._least_bits = fit, Fit(fit.size, fit.is_l1), 0.0
        self.descent, self._stepwise = Descent(self.gram), Stepwise(self.gram)
        self.lasso, self.sigma, self.is_settled = np.zeros(side), 0.0, False
        """The lasso's answer, before it is rounded."""
        self.places, self._order = np.zeros((2, side), np.int64)
        self._norms, self._start, self._exact, self._units, self._steps, self._errors = np.zeros((6, side))

    def begin(self, rows: int) -> None:
        """Call it once `gram` is filled."""
        first = 1
        for column in range(1, len(self.gram) + 1):
            if column == len(self.gram) or self._groups[column] != self._groups[first]:
                greatest = 0.0
                for member in range(first, column):
                    greatest = max(greatest, self.gram[member, member])
                self._norms[first:column] = math.sqrt(greatest)
                first = column
        self.best.count, self._trial.last_place = 0, self.best.last_place
        self._least_bits = _length(self.best, self.gram[0, 0], rows)

    def solve_lasso(self, rows: int, sweeps: int) -> None:
        """It alternates with sigma. A group's scale is rounded up, to give a step that can be sent."""
        sigma, slack = math.sqrt(self.gram[0, 0] / rows), _ROUGH_SLACK
        self.lasso[:], self.places[:] = 0.0, -MAX_PLACE
        self.descent.start(self.lasso)
        for _ in range(_SIGMA_ROUNDS):
            self._set_penalties(sigma)
            allowed = sweeps // 2 + 1
            spare = self.descent.settle(slack * sigma**2, allowed)
            sweeps, sigma = max(sweeps - allowed + spare, 0), self.descent.sigma(rows)
            is_steady = abs(sigma - self.sigma) < sigma * 0.25 / math.sqrt(rows)
            self.is_settled = is_steady and spare >= 0 and slack == _SLACK
            if is_steady and (slack == _SLACK or not sweeps):
                break
            slack = _SLACK if is_steady else slack
        copy(self.descent.coefficients, self.lasso)

    def _set_penalties(self, sigma: float) -> None:
        """A step is delta over a scale, and has a penalty of 2 ln 2M nats. A nat is sigma^2 of the loss."""
        self.sigma, step_nats, place = sigma, math.log(2 * self.best.size), 0
        for column in range(1, len(self.gram)):
            if self._groups[column] != self._groups[column - 1]:
                place = place_above(self._norms[column] / math.sqrt(2 * step_nats) / sigma)
            self.places[column] = max(place, self.places[column])  # Or it and sigma could cycle.
            self.descent.penalties[column] = 2 * step_nats * steps_in_one(self.places[column]) * sigma**2

    def round_lasso(self, rows: int) -> None:
        for column in range(len(self.gram)):
            self._order[column] = column + 1
        for column in range(1, len(self.gram)):
            units = steps_in_one(self.places[column])
            is_usable = 0 < abs(self.lasso[column]) * units < MAX_NORM
            self._steps[column - 1] = self.descent.round(column, units) if is_usable else 0
        self._offer(len(self.gram) - 1, self.descent.rss(), rows)

    def refit(self, rows: int, caution: float) -> None:
        """Search from the lasso's support, and from all features, since some only help together."""
        for has_all in range(2 if rows > 2 * len(self.gram) else 1):
            for column in range(len(self.gram)):
                self._start[column] = has_all or self.lasso[column] != 0
            self._stepwise.search(
                self._start, rows, min(rows, MAX_TERMS), math.log2(2 * self.best.size) + caution
            )
            count = 0
            for column in range(1, len(self.gram)):
                self._order[count] = column
                count += self._stepwise.is_in[column]
            self._order[count] = 0
            self._try_steps(count, self._least_squares(count), rows)

    def _least_squares(self, count: int) -> float:
        factor(self.gram, self._order[: count + 1], self._triangle)
        rss = self.gram[0, 0]
        for term in range(count - 1, -1, -1):
            row = self._triangle[term]
            self._exact[term] = (row[count] - dot(self._exact[term + 1 : count], row[term + 1 :])) / row[term]
            rss -= row[count] ** 2
        return max(rss, ROUNDING * self.gram[0, 0])

    def _try_steps(self, count: int, rss: float, rows: int) -> None:
        """Halve the precision, from above Fisher's until the errors alone cost more than the best fit."""
        for term in range(count):
            column = self._order[term]
            finest = 2.0 * self._norms[column] / math.sqrt(12 * rss / rows)
            self.places[column] = -(-place_above(finest) // OCTAVE) * OCTAVE
        for _ in range(64 if count else 0):
            for term in range(count):
                column = self._order[term]
                self.places[column] = max(self.places[column] - OCTAVE, -MAX_PLACE)
                self._units[term] = steps_in_one(self.places[column])
            excess = nearest_plane(
                self._triangle, self._exact[:count], self._units, self._steps, self._errors
            )
            if not rows / 2 * math.log2((rss + excess) / rows) < self._least_bits:
                return
            self._offer(count, rss + excess, rows)

    def _offer(self, count: int, rss: float, rows: int) -> None:
        trial, norm = self._trial, 0.0
        trial.count = 0
        for term in range(count):
            column, norm = self._order[term], norm + abs(self._steps[term])
            if self._steps[term]:
                if not norm <= MAX_NORM or trial.count == min(rows, MAX_TERMS):
                    return
                steps, place = int(self._steps[term]), int(self.places[column])
                trial.add(int(self._features[column]), int(self._groups[column]), steps, place)
        bits = _length(trial, max(rss, ROUNDING * self.gram[0, 0]), rows)
        if bits < self._least_bits:
            self._least_bits, self.best.count = bits, 0
            for term in range(trial.count):
                self.best.add(trial.features[term], trial.groups[term], trial.steps[term], trial.places[term])


def _length(fit: Fit, rss: float, rows: int) -> float:
    return fit.vector_bits() + fit.other_bits() + rows / 2 * math.log2(rss / rows)
