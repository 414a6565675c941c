"""Criteria for choosing a model. They give scores, and no code has them as lengths.

A contrast is -ln of the greatest likelihood, or a residual sum of squares where a variance is given.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_OVERFITTED = 8
"""How many models must be clearly too large before the slope heuristics is believed."""
_JUMP_WIDTH = math.sqrt(2)
_MOST_FOR_A_SLOPE = 400


def aic(contrast: float, dimension: int) -> float:
    return contrast + dimension


def bic(contrast: float, dimension: int, length: int) -> float:
    return contrast + dimension / 2 * math.log(length)


def mallows_cp(rss: float, dimension: int, variance: float) -> float:
    return rss + 2 * variance * dimension


def birge_massart(rss: float, dimension: int, weight: float, variance: float = 0.5, k: float = 2.0) -> float:
    """The models' exp(-weight) must have a finite sum, and k be above 1. The default variance suits -ln p."""
    return rss + k * variance * penalty_shape(dimension, weight)


def penalty_shape(dimension: int, weight: float) -> float:
    return (math.sqrt(dimension) + math.sqrt(2 * weight)) ** 2


class Step(NamedTuple):
    """From this constant up to the next step's, contrast + constant * shape is least at this model."""

    constant: float
    model: int


class Slope(NamedTuple):
    """An estimate of the least workable constant, and the model that twice that constant picks."""

    constant: float
    model: int
    doubt: str
    """Why it should not be believed, or nothing."""


def penalty_path(shapes: Sequence[float], contrasts: Sequence[float]) -> list[Step]:
    """The lower convex hull of the models, from the best fit down to the least shape."""

    def gain(smaller: int, larger: int) -> float:
        return (contrasts[smaller] - contrasts[larger]) / (shapes[larger] - shapes[smaller])

    hull: list[int] = []
    for model in sorted(range(len(shapes)), key=lambda model: (shapes[model], contrasts[model])):
        if not hull or contrasts[model] < contrasts[hull[-1]]:
            while len(hull) > 1 and gain(hull[-2], hull[-1]) <= gain(hull[-1], model):
                hull.pop()
            hull.append(model)
    constants = [*map(gain, hull, hull[1:]), 0.0]
    return list(map(Step, reversed(constants), reversed(hull)))


def dimension_jump(shapes: Sequence[float], contrasts: Sequence[float]) -> Slope:
    """The constant at which the chosen model shrinks most. Of equal drops, it takes the last."""
    path = penalty_path(shapes, contrasts)
    drops = [(shapes[a.model] - shapes[b.model], b.constant) for a, b in itertools.pairwise(path)]
    _, constant = max(drops, default=(0.0, 0.0))
    before, after = (shapes[_chosen(path, constant * width)] for width in (1 / _JUMP_WIDTH, _JUMP_WIDTH))
    is_clear = before >= max(shapes) / 2 and after < before / 3
    return _slope(shapes, path, constant, "" if is_clear else "the dimension falls only gradually")


def slope_estimation(shapes: Sequence[float], contrasts: Sequence[float]) -> Slope:
    """The Theil-Sen slope of -contrast against shape, over the larger half of the models."""
    best_of_shape = dict(sorted(zip(shapes, contrasts, strict=True), reverse=True))
    large = np.array(sorted(best_of_shape.items())[len(best_of_shape) // 2 :])
    constant, first, last = map(_median_slope, (large, *np.array_split(large, 2)))
    is_straight = constant > 0 and max(first, last) < _JUMP_WIDTH * min(first, last)
    doubt = "" if is_straight else "the large models lie on no falling line"
    return _slope(shapes, penalty_path(shapes, contrasts), constant, doubt)


def _median_slope(points: np.ndarray) -> float:
    shapes, contrasts = points[:: 1 + len(points) // _MOST_FOR_A_SLOPE].T
    smaller, larger = np.triu_indices(len(shapes), 1)
    slopes = (contrasts[smaller] - contrasts[larger]) / (shapes[larger] - shapes[smaller])
    return max(float(np.median(slopes)), 0.0) if len(slopes) else 0.0


def _chosen(path: list[Step], constant: float) -> int:
    return [step.model for step in path if step.constant <= constant][-1]


def _slope(shapes: Sequence[float], path: list[Step], constant: float, doubt: str) -> Slope:
    model = _chosen(path, 2 * constant)
    if len({shape for shape in shapes if shape > 2 * shapes[model]}) < _OVERFITTED:
        doubt = "too few of the models are clearly overfitted"
    return Slope(constant, model, doubt)
