"""Grunwald and Mehta's generalised NML complexity, and its relatives. Figures are totals, in nats."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mdlzip.theory.checks import positive, real, whole
from mdlzip.theory.risk import MOST_TRIALS, Floats, best_coins, checked_coins, log_likelihood, log_strings


class CoinLearner:
    """Learns a coin of true bias p under log loss, among `points`, or among all coins if there are none.

    A luckiness (a, b) is the weight w(coin) = coin**a * (1 - coin)**b, which the learner takes into account:
    it minimises eta * loss - ln w. With (0, 0) it is maximum likelihood.
    """

    def __init__(
        self,
        p: float,
        eta: float = 1.0,
        points: Sequence[float] | None = None,
        luckiness: tuple[float, float] = (0.0, 0.0),
    ) -> None:
        if not 0 < real("p", p) < 1:
            raise ValueError(f"p must be above 0 and below 1, not {p}")
        self._p, self._eta = float(p), positive("eta", eta)
        self._coins = None if points is None else checked_coins(points)
        self._lucky_ones, self._lucky_zeros = (real("luckiness", count, 0) for count in luckiness)
        coins = np.array([self._p]) if self._coins is None else self._coins
        self.best = float(coins[np.argmax(log_likelihood(self._p, 1, coins))])
        """The coin of least risk in the class."""

    def estimates(self, ones: NDArray[np.intp], length: int) -> Floats:
        """The coin that it chooses for each of these numbers of ones."""
        if self._coins is None:
            imagined = self._lucky_ones + self._lucky_zeros
            return (self._eta * ones + self._lucky_ones) / (self._eta * length + imagined)
        return self._coins[best_coins(ones, length, self._coins, self.log_luckiness(self._coins) / self._eta)]

    def log_luckiness(self, coins: Floats) -> Floats:
        return log_likelihood(self._lucky_ones, self._lucky_ones + self._lucky_zeros, coins)

    def complexity(self, length: int) -> float:
        """COMP_eta(w) = ln(sum of q(x) w) / eta, for the coin chosen on each x and its entropified q."""
        ones = np.arange(whole("length", length, 1, MOST_TRIALS) + 1)
        coins = self.estimates(ones, length)
        of_one, of_zero = self._log_tilted(coins)
        log_q = ones * np.where(ones, of_one, 0) + ones[::-1] * np.where(ones[::-1], of_zero, 0)
        log_q -= length * np.logaddexp(of_one, of_zero)
        return float(np.logaddexp.reduce(log_strings(length) + log_q + self.log_luckiness(coins))) / self._eta

    def excess_loss(self, ones: NDArray[np.intp] | float, length: int, coins: Floats) -> Floats:
        """On a sample, beyond that of the best coin."""
        return log_likelihood(ones, length, self.best) - log_likelihood(ones, length, coins)

    def excess_risk(self, length: int, coins: Floats) -> Floats:
        """The excess loss that is expected on a fresh sample."""
        return self.excess_loss(length * self._p, length, coins)

    def annealed_risk(self, length: int, coins: Floats) -> Floats:
        """-ln E exp(-eta * excess loss) / eta, which is what the complexity bounds."""
        return -length * np.logaddexp(*self._log_tilted(coins)) / self._eta

    def _log_tilted(self, coins: Floats) -> tuple[Floats, Floats]:
        """ln of P exp(-eta * excess loss), for a 1 and for a 0."""
        of_one = math.log(self._p) - self._eta * self.excess_loss(1, 1, coins)
        return of_one, math.log1p(-self._p) - self._eta * self.excess_loss(0, 1, coins)


class Gibbs(NamedTuple):
    posterior: Floats
    loss: float
    """Its average loss."""
    complexity: float
    """KL(posterior || prior) / eta. No other posterior has a smaller sum of these two."""


def gibbs(losses: ArrayLike, eta: float = 1.0, log_prior: ArrayLike = 0.0) -> Gibbs:
    """The PAC-Bayes posterior, given each model's total loss. The prior need not be normalised."""
    losses, eta = np.asarray(losses, float), positive("eta", eta)
    if losses.ndim != 1 or not (losses.size and np.isfinite(losses).all()):
        raise ValueError("losses must be one finite number for each model")
    log_prior = np.broadcast_to(np.asarray(log_prior, float), losses.shape)
    scores = log_prior - np.logaddexp.reduce(log_prior) - eta * (losses - losses.min())
    log_mass = np.logaddexp.reduce(scores)
    posterior = np.exp(scores - log_mass)
    excess = float(np.sum(posterior * (losses - losses.min())))
    return Gibbs(posterior, excess + float(losses.min()), float(-log_mass / eta - excess))


def rademacher_draw(losses: ArrayLike, counts: ArrayLike, rng: np.random.Generator) -> float:
    """The largest sum of a model's losses under one draw of random signs. Its mean is the complexity.

    `losses` has a row for each model and a column for each outcome, and `counts` says how often each came.
    """
    counts = np.asarray(counts)
    sums_of_signs = 2 * rng.binomial(counts, 0.5) - counts
    return float(np.max(np.sum(np.asarray(losses, float) * sums_of_signs, axis=1)))


def massart_bound(losses: ArrayLike, counts: ArrayLike) -> float:
    """An upper bound on the mean of `rademacher_draw`."""
    squares = np.sum(np.square(losses) * np.asarray(counts), axis=1)
    return math.sqrt(2 * math.log(len(squares)) * squares.max())
