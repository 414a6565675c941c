"""The lasso as a two-part code, after Barron and Luo. Lengths are in nats.

The loss is the quadratic  theta' gram theta / 2 - moments' theta.  For normal noise, gram is X'X / sigma^2
and moments is X'y / sigma^2, so nothing here grows with the number of observations.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mdlzip.theory.checks import positive, real, whole

Floats = NDArray[np.float64]

_TOLERANCE = 1e-9
_MOST_SWEEPS = 100_000


class LassoCode(NamedTuple):
    """A code for the vectors step * z, where z is integers, and the l1 penalty that it makes valid."""

    penalty: float
    """n lambda: nats for each unit of the l1 norm."""
    step: float
    step_nats: float
    """ln 2M: the cost of each unit of z's l1 norm."""
    fixed_nats: float
    """What every z pays besides, so that the Kraft sum is 1."""

    def nats(self, steps: ArrayLike) -> float:
        return self.fixed_nats + self.step_nats * float(np.abs(steps).sum())


def lasso_code(features: int, length: int, curvature: float = 1.0) -> LassoCode:
    """For a loss whose second derivative in each coefficient is at most curvature * length.

    For features of mean square 1, the curvature is 1 / sigma^2 with normal noise, and 1/4 if logistic.
    """
    features = whole("features", features, 1)
    stiffness, step_nats = (
        positive("curvature", curvature) * whole("length", length, 1),
        math.log(2 * features),
    )
    # Each coordinate's sum of (2M)^-|z| over the integers is (2M + 1) / (2M - 1).
    fixed_nats = features * math.log1p(2 / (2 * features - 1))
    penalty = math.sqrt(2 * stiffness * step_nats)
    return LassoCode(penalty, penalty / stiffness, step_nats, fixed_nats)


def quadratic_loss(gram: Floats, moments: Floats, coefficients: Floats) -> float:
    return float(np.sum(coefficients * (_times(gram, coefficients) / 2 - moments)))


def soft_threshold(coefficient: float, pull: float, curvature: float, penalty: float) -> float:
    """One step of coordinate descent: a coefficient's best value while the others stay put.

    `pull` is minus the loss's slope. The `lasso` models compile this, and `nearer_step`.
    """
    pull += curvature * coefficient
    return math.copysign(max(abs(pull) - penalty, 0.0), pull) / curvature


def nearer_step(coefficient: float, pull: float, curvature: float, step: float, step_cost: float) -> int:
    """Of the two numbers of steps beside a coefficient, that with the smaller loss plus cost.

    If the loss is no quadratic, a bound on its curvature keeps the rounding inequality.
    """
    below = math.floor(coefficient / step)
    slope = ((below + 0.5) * step - coefficient) * curvature - pull
    return below + 1 if slope * step + math.copysign(step_cost, below + 0.5) < 0 else below


def solve_lasso(gram: ArrayLike, moments: ArrayLike, penalty: float, start: ArrayLike = 0.0) -> Floats:
    """The coefficients that minimise the loss plus penalty times their l1 norm, by coordinate descent."""
    gram, moments, coefficients = _checked(gram, moments, start)
    penalty, curvatures = real("penalty", penalty, 0), gram.diagonal()
    slack = _TOLERANCE * max(penalty, np.abs(moments).max())
    coefficients[curvatures == 0] = 0
    for _ in range(_MOST_SWEEPS):
        pulls = moments - _times(gram, coefficients)
        # At the minimum, the penalty just balances the pull on each coefficient, or holds it at zero.
        balanced = np.where(coefficients, penalty * np.sign(coefficients), pulls.clip(-penalty, penalty))
        unsettled = np.flatnonzero((np.abs(pulls - balanced) > slack) & (curvatures > 0))
        if not len(unsettled):
            return coefficients
        for feature in unsettled:
            best = soft_threshold(coefficients[feature], pulls[feature], curvatures[feature], penalty)
            pulls -= (best - coefficients[feature]) * gram[feature]
            coefficients[feature] = best
    raise ValueError(f"the lasso did not settle in {_MOST_SWEEPS:,} sweeps: the features are too much alike")


def round_lasso(
    gram: ArrayLike, moments: ArrayLike, coefficients: ArrayLike, code: LassoCode
) -> NDArray[np.int64]:
    """Integers z for which loss(step * z) + step_nats * |z| is at most the coefficients' penalised loss."""
    gram, moments, coefficients = _checked(gram, moments, coefficients)
    pulls = moments - _times(gram, coefficients)
    steps = np.zeros(len(moments), np.int64)
    for feature in np.flatnonzero(coefficients):
        exact, curvature = coefficients[feature], gram[feature, feature]
        steps[feature] = nearer_step(exact, pulls[feature], curvature, code.step, code.step_nats)
        pulls -= (steps[feature] * code.step - exact) * gram[feature]
    return steps


def _times(gram: Floats, coefficients: Floats) -> Floats:
    # Not BLAS, whose rounding can depend on its number of threads. Few coefficients are used, besides.
    used = np.flatnonzero(coefficients)
    return np.sum(gram[used] * coefficients[used, None], axis=0)


def _checked(gram: ArrayLike, moments: ArrayLike, coefficients: ArrayLike) -> tuple[Floats, Floats, Floats]:
    gram, moments = np.asarray(gram, float), np.asarray(moments, float)
    if moments.ndim != 1 or not moments.size or gram.shape != moments.shape * 2:
        raise ValueError("gram must be a square matrix, with a row for each of the moments")
    copy = np.array(np.broadcast_to(coefficients, moments.shape), float)
    if not all(np.isfinite(array).all() for array in (gram, moments, copy)):
        raise ValueError("gram, moments and coefficients must be finite")
    return gram, moments, copy
