"""Risk, redundancy and resolvability of a two-part estimator, after Barron and Cover."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlzip.theory.checks import real, whole

Floats = NDArray[np.float64]

MOST_TRIALS = 10**6


class Risk(NamedTuple):
    """Totals over the sample, in bits. Each is at most the next."""

    risk: float
    redundancy: float
    resolvability: float


def fisher_grid(length: int) -> list[float]:
    """The probabilities of a 1 among which the code `two-part` chooses, for this many bits."""
    size = math.ceil(math.pi * math.sqrt(whole("length", length, 1)) / 2)
    return [math.sin(math.pi * (index + 0.5) / (2 * size)) ** 2 for index in range(size)]


def two_part_risk(
    p: float, length: int, points: Sequence[float], name_bits: Sequence[float] | None = None
) -> Risk:
    """Exact figures for a coin of bias p, and the point that minimises 2 name_bits - log2 likelihood.

    The names are of equal length unless they are given.
    """
    p, length = real("p", p, 0, 1), whole("length", length, 1, MOST_TRIALS)
    coins = checked_coins(points)
    names = np.full(len(coins), math.log2(len(coins))) if name_bits is None else np.array(name_bits, float)
    if names.shape != coins.shape or not np.exp2(-names).sum() <= 1 + 1e-12:
        raise ValueError("name_bits must give each point a length, and obey Kraft's inequality")
    ones = np.arange(length + 1)
    chances = np.exp(log_strings(length) + log_likelihood(ones, length, p))
    ones, chances = ones[chances > 0], chances[chances > 0]
    chosen = best_coins(ones, length, coins, -2 * names * math.log(2))

    def regret(count: Floats | float, coin: Floats) -> Floats:
        return (log_likelihood(count, length, p) - log_likelihood(count, length, coin)) / math.log(2)

    distances = -2 * np.log2(np.sqrt(p * coins) + np.sqrt((1 - p) * (1 - coins)))
    return Risk(
        risk=float(length * np.sum(chances * distances[chosen])),
        redundancy=float(np.sum(chances * (2 * names[chosen] + regret(ones.astype(float), coins[chosen])))),
        resolvability=float(np.min(2 * names + regret(length * p, coins))),
    )


def checked_coins(points: Sequence[float]) -> Floats:
    if not (len(points) and all(0 < real("a point", point) < 1 for point in points)):
        raise ValueError("points must be one or more probabilities, above 0 and below 1")
    return np.array(points, float)


def log_strings(length: int) -> Floats:
    """ln of the number of strings with each number of ones."""
    log_factorials = np.array([math.lgamma(count + 1) for count in range(length + 1)])
    return log_factorials[-1] - log_factorials - log_factorials[::-1]


def log_likelihood(ones: NDArray[np.number] | float, length: float, coin: Floats | float) -> Floats:
    """ln of the probability of one string, with 0 ln 0 = 0."""
    zeros = length - ones
    with np.errstate(divide="ignore"):
        return ones * np.log(np.where(ones, coin, 1)) + zeros * np.log1p(-np.where(zeros, coin, 0))


def best_coins(ones: NDArray[np.intp], length: int, coins: Floats, bonuses: Floats) -> NDArray[np.intp]:
    """For each number of ones, the first coin with the greatest ln likelihood plus bonus."""
    slopes, offsets = np.log(coins / (1 - coins)), length * np.log1p(-coins) + bonuses
    pieces = np.array_split(ones, 1 + len(ones) * len(coins) // 10**6)  # To bound the memory.
    return np.concatenate([np.argmax(piece[:, None] * slopes + offsets, axis=1) for piece in pieces])
