"""The lasso for a loss that is no quadratic. Each round hands the solver the loss's expansion."""

import contextlib
import math
from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from mdlzip.kit import compiled_unchecked, zeros
from mdlzip.plugins.lags.products import Floats, Integers
from mdlzip.plugins.lasso.descent import Descent
from mdlzip.plugins.lasso.fit import MAX_TERMS, Fit, place_above, steps_in_one
from mdlzip.plugins.lasso.promise import Account, l0_penalty_bits
from mdlzip.plugins.lasso.solver import CAUTION, Solver
from mdlzip.theory.lasso import lasso_code, nearer_step

# The solver's loss is (n / 2) ln RSS. With this n and an RSS near it, that changes just as RSS / 2 does.
_ROWS = 10**11
_RIDGE = 0.02  # For features that are collinear.
_SETTLED = 0.05  # In nats.
_SWEEPS, _SUPPORTS = 300, 6


class Loss(Protocol):
    """In nats, for features within 1 of zero."""

    rows: int
    curvature: float
    """No second derivative is above this times the rows."""
    restraint: float
    """A slight l1 penalty for a refit. For certain data the loss is flat, and hides a term's worth."""

    def nats(self, coefficients: Floats) -> float: ...

    def pulls(self, coefficients: Floats, used: Integers) -> Floats:
        """Minus its slopes."""

    def hessian(self, coefficients: Floats, used: Integers) -> Floats: ...


class Found(NamedTuple):
    bits: float
    parameters: list[int]
    coefficients: Floats


class SmoothSearch:
    """Only `features` are tried, out of as many as there are `groups`."""

    def __init__(self, loss: Loss, features: Integers, groups: Integers, is_l1: bool) -> None:
        self._loss, self._features, self._groups, self._is_l1 = loss, features, groups, is_l1
        self._solver = Solver(features, groups[features], Fit(len(groups), is_l1))
        self._place, self.penalty = step_and_penalty(loss, len(groups))

    def shortest(self, refits: bool) -> Found:
        coefficients, found = np.zeros(len(self._groups)), [self._found(self._solver.best)]
        if self._is_l1:
            coefficients = self.lasso()
            found.append(self._found(self.rounded(coefficients)))
        if refits:
            found += self.refitted(coefficients)
        return min(found, key=lambda each: each.bits)

    def refitted(self, coefficients: Floats) -> Iterator[Found]:
        """The likeliest on one support after another, until the solver proposes one that it has had."""
        seen: list[list[int]] = []
        while len(seen) < _SUPPORTS and (used := np.flatnonzero(coefficients)).tolist() not in seen:
            seen.append(used.tolist())
            coefficients = likeliest(self._loss, coefficients, used, _RIDGE, self._loss.restraint)
            self._expand(coefficients, _RIDGE)
            self._solver.lasso[1:] = coefficients[self._features]
            _refit(self._solver, _ROWS)
            yield (found := self._found(self._solver.best))
            # An expansion may overshoot, so the next round starts from the best of these on that support.
            faint = 1e-9 * found.coefficients
            held = np.where(faint, coefficients + faint, 0.0)
            coefficients = min(found.coefficients, held, faint, key=self._loss.nats)

    def lasso(self) -> Floats:
        coefficients, descent = np.zeros(len(self._groups)), self._solver.descent
        descent.penalties[:] = self.penalty
        for _ in range(50):
            self._expand(coefficients, 0.0)
            _settle(descent, np.append(0.0, coefficients[self._features]))
            move = -coefficients
            move[self._features] += descent.coefficients[1:]
            coefficients, gain = _damped(self._loss, coefficients, move, self.penalty, 0.0)
            if gain < _SETTLED:
                break
        return coefficients

    def rounded(self, coefficients: Floats) -> Fit:
        """Its loss plus K ln 2M is at most the coefficients' own loss and penalty."""
        fit, coefficients, step = (
            Fit(len(self._groups), True),
            coefficients.copy(),
            1 / steps_in_one(self._place),
        )
        stiffness = self._loss.curvature * self._loss.rows
        for feature in np.flatnonzero(coefficients).tolist():
            (pull,) = self._loss.pulls(coefficients, np.array([feature]))
            steps = nearer_step(coefficients[feature], pull, stiffness, step, math.log(2 * fit.size))
            coefficients[feature] = steps * step
            if steps and fit.count < MAX_TERMS:
                fit.add(feature, int(self._groups[feature]), steps, self._place)
        return fit

    def _expand(self, coefficients: Floats, ridge: float) -> None:
        gram, hessian = self._solver.gram, self._loss.hessian(coefficients, self._features)
        moments = self._loss.pulls(coefficients, self._features) + hessian @ coefficients[self._features]
        gram[0, 0], gram[0, 1:], gram[1:, 0] = _ROWS, moments, moments
        gram[1:, 1:] = hessian + ridge * np.eye(len(hessian))

    def _found(self, fit: Fit) -> Found:
        coefficients, parameters = coefficients_of(fit), zeros(4 * fit.count + 3, "q")
        bits = fit.vector_bits() + fit.other_bits() + self._loss.nats(coefficients) / math.log(2)
        end, fit.last_place = fit.write(parameters, 0), 0
        return Found(bits, parameters[:end].tolist(), coefficients)


def step_and_penalty(loss: Loss, size: int) -> tuple[int, float]:
    """The place of the first step at or below delta, and n lambda for features scaled down to match."""
    code = lasso_code(size, max(loss.rows, 1), loss.curvature)
    place = place_above(1 / code.step)
    return place, 2 * code.step_nats * steps_in_one(place)


def coefficients_of(fit: Fit) -> Floats:
    coefficients = np.zeros(fit.size)
    coefficients[fit.features[: fit.count].tolist()] = list(map(fit.coefficient, range(fit.count)))
    return coefficients


def account(fit: Fit, loss: Loss, search: SmoothSearch) -> Account:
    """`search` may see only some of the loss's rows."""
    paid = fit.vector_bits() + loss.nats(coefficients_of(fit)) / math.log(2)
    if not fit.is_l1:
        return Account(fit.vector_bits(), l0_penalty_bits(fit, loss.rows), paid)
    lasso = search.lasso()
    penalty = step_and_penalty(loss, fit.size)[1] * float(np.abs(lasso).sum()) / math.log(2)
    return Account(fit.vector_bits(), penalty, paid, penalty + loss.nats(lasso) / math.log(2))


def likeliest(loss: Loss, start: Floats, used: Integers, ridge: float, penalty: float = 0.0) -> Floats:
    """By Newton's method, moving only these coefficients."""
    coefficients, gain = start, math.inf
    for _ in range(100):
        if gain < _SETTLED or not len(used):
            break
        move, pulls = np.zeros(len(start)), loss.pulls(coefficients, used) - ridge * coefficients[used]
        pulls -= penalty * np.sign(coefficients[used])
        with contextlib.suppress(np.linalg.LinAlgError):
            move[used] = np.linalg.solve(loss.hessian(coefficients, used) + ridge * np.eye(len(used)), pulls)
        coefficients, gain = _damped(loss, coefficients, move, penalty, ridge)
    return coefficients


def _damped(loss: Loss, start: Floats, move: Floats, penalty: float, ridge: float) -> tuple[Floats, float]:
    """Halve the move until it gains, and say how much."""

    def objective(at: Floats) -> float:
        return loss.nats(at) + penalty * float(np.abs(at).sum()) + ridge / 2 * float(at @ at)

    before = objective(start)
    for halvings in range(20):
        moved = start + move / 2**halvings
        if (gain := before - objective(moved)) > -1e-6:
            return moved, gain
    return start, 0.0


@compiled_unchecked
def _settle(descent: Descent, start: Floats) -> None:
    descent.start(start)
    descent.settle(1e-8, _SWEEPS)


@compiled_unchecked
def _refit(solver: Solver, rows: int) -> None:
    solver.begin(rows)
    solver.refit(rows, CAUTION)
