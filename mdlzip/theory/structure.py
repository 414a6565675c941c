"""Rissanen's structure function, and his optimally distinguishable models.

The space of k parameters is cut into cubes in Fisher's metric. Their `coarseness` is Rissanen's d: the
data cost d/2 nats more under a cube's centre than at its corner, and d/6 more on average.
"""

import math
from collections.abc import Sequence

from mdlzip.theory.checks import positive, real, whole


def cube_side(parameters: int, length: int, coarseness: float) -> float:
    """In Fisher's metric for one observation."""
    scale = whole("parameters", parameters, 1) * whole("length", length, 1)
    return 2 * math.sqrt(positive("coarseness", coarseness) / scale)


def cube_bits(complexity_bits: float, parameters: int, coarseness: float) -> float:
    """The cost of naming a cube, in a family whose minimax regret is `complexity_bits`."""
    k, d = whole("parameters", parameters, 1), positive("coarseness", coarseness)
    return real("complexity_bits", complexity_bits) + k / 2 * math.log2(math.pi * k / (2 * d))


def rounding_bits(coarseness: float, worst: bool = False) -> float:
    """What the data pay for a cube's centre in place of their best fit: on average, or at worst."""
    return positive("coarseness", coarseness) / (2 if worst else 6) / math.log(2)


def best_coarseness(parameters: int, worst: bool = False) -> int:
    """Where `cube_bits` + `rounding_bits` is least."""
    return whole("parameters", parameters, 1) * (1 if worst else 3)


def distinguishable_spacing(length: int) -> float:
    """The distance between optimally distinguishable models, for any number of parameters."""
    return cube_side(1, length, best_coarseness(1))


def distinguishable_bernoulli(length: int) -> list[float]:
    """The optimally distinguishable probabilities of a bit, evenly spaced in Fisher's metric."""
    count = max(round(math.pi / distinguishable_spacing(length)), 1)
    return [math.sin(math.pi * (index + 0.5) / (2 * count)) ** 2 for index in range(count)]


def structure_function(model_bits: Sequence[float], noise_bits: Sequence[float]) -> list[int]:
    """The places of the models that leave less noise than every cheaper one, from the cheapest up."""
    steps: list[int] = []
    for _, noise, place in sorted(zip(model_bits, noise_bits, range(len(model_bits)), strict=True)):
        if not steps or noise < noise_bits[steps[-1]]:
            steps.append(place)
    return steps
