"""The lengths of the letters in a set of contexts, from their counts alone. No decoder needs them."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlzip import theory
from mdlzip.kit import Candidate
from mdlzip.plugins.orders.coding import ALPHAS
from mdlzip.plugins.orders.letters import Letters
from mdlzip.theory.structure import distinguishable_spacing


class Costs(NamedTuple):
    dimension: int
    """Only the contexts that occur have parameters."""
    fit_bits: float
    coded_bits: float
    """With the letters, the flag that says "not uniform", and alpha. Without the order or the tree."""
    alpha: int
    """The place in ALPHAS of the best."""
    grid_bits: float

    def candidate(self, spec: str, shape_bits: float, order: int) -> Candidate:
        bits = self.coded_bits + shape_bits
        return Candidate(
            spec, self.dimension, self.fit_bits, bits, {"order": order}, grid_bits=self.grid_bits
        )


def costs(letters: Letters, size: int, visits: NDArray[Any], counts: NDArray[Any], singles: int = 0) -> Costs:
    """`singles` more contexts are visited once. The rest of the `size` letters have none, and are uniform."""
    visits, with_visits = np.unique(visits, return_counts=True)
    counts, with_counts = np.unique(counts, return_counts=True)
    elsewhere = size - int(visits @ with_visits)
    fit = n_log_n(visits) @ with_visits - n_log_n(counts) @ with_counts
    coded = [
        log2_rising(letters.size * alpha, visits) @ with_visits - log2_rising(alpha, counts) @ with_counts
        for alpha in ALPHAS
    ]
    header = letters.bits() + 1 + math.log2(len(ALPHAS))
    return Costs(
        (int(with_visits.sum()) + singles) * (letters.size - 1),
        max(float(fit), 0.0) + letters.uniform_bits(elsewhere - singles),
        float(min(coded)) + header + letters.uniform_bits(elsewhere),
        int(np.argmin(np.round(coded, 6))),
        float(_grid_bits(letters.size, visits) @ with_visits),
    )


def uniform_candidate(spec: str, letters: Letters, size: int) -> Candidate:
    header = (letters.bits() + (letters.size > 1)) * (size > 0)
    return Candidate(spec, 0, letters.uniform_bits(size), header + letters.uniform_bits(size), {"order": 0})


def shortest(candidates: list[Candidate]) -> int:
    """Its place. Of two that tie, the first wins whatever libm's last digit says."""
    return int(np.argmin(np.round([candidate.mdl_bits for candidate in candidates], 6)))


def n_log_n(counts: NDArray[Any]) -> NDArray[np.float64]:
    return counts * np.log2(counts)


def log2_rising(start: float, steps: NDArray[Any]) -> NDArray[np.float64]:
    """Of start (start + 1) ..., for each number of steps."""
    ends = np.fromiter(map(math.lgamma, (start + steps).tolist()), float, len(steps))
    return (ends - math.lgamma(start)) / math.log(2)


def _grid_bits(symbols: int, visits: NDArray[Any]) -> NDArray[np.float64]:
    """The cubes that fill each context's simplex, which is at least one."""
    side = distinguishable_spacing(1) / np.sqrt(visits)
    return np.maximum(theory.Multinomial(symbols).log2_fisher_volume() - (symbols - 1) * np.log2(side), 0.0)
