"""Lets every criterion but MDL choose among the candidates."""

import itertools
import math
from collections.abc import Sequence

from mdlzip.family import Candidate
from mdlzip.lab.selection.records import Slopes
from mdlzip.theory import criteria

_NATS_PER_BIT = math.log(2)


class Scoring:
    """`chosen` has the place of each criterion's choice, and `undecided` the reason where there is none."""

    def __init__(self, candidates: Sequence[Candidate], size: int) -> None:
        variance = _variance(candidates, size)
        # The largest subsets have few rivals, and would otherwise pass for small models.
        rivals = itertools.accumulate((max(each.rivals_bits, 0) * _NATS_PER_BIT for each in candidates), max)
        weighted = list(zip(candidates, rivals, strict=True))
        self.scores = [_scores(each, weight, max(size, 1), variance) for each, weight in weighted]
        self.shapes = [criteria.penalty_shape(each.dimension, weight) for each, weight in weighted]
        self.chosen: dict[str, int] = {}
        self.undecided: dict[str, str] = {}
        for name in ("aic", "bic", "cp", "birge_massart"):
            if scored := [(each[name], place) for place, each in enumerate(self.scores) if name in each]:
                self.chosen[name] = min(scored)[1]
        if variance is None:
            self.undecided["cp"] = "applies only to a regression with noise of one variance"
        contrasts = [candidate.fit_bits * _NATS_PER_BIT for candidate in candidates]
        jump = criteria.dimension_jump(self.shapes, contrasts)
        slope = criteria.slope_estimation(self.shapes, contrasts)
        self._heed("slope_jump", jump, "no clear jump")
        self._heed("slope_estimation", slope, "no clear slope")
        path = criteria.penalty_path(self.shapes, contrasts)
        steps = [(constant, candidates[model].dimension) for constant, model in path]
        self.slopes = Slopes(jump.constant, slope.constant, steps)

    def _heed(self, name: str, slope: criteria.Slope, failure: str) -> None:
        if slope.doubt:
            self.undecided[name] = f"{failure}: {slope.doubt}"
        else:
            self.chosen[name] = slope.model


def _scores(candidate: Candidate, rivals: float, size: int, variance: float | None) -> dict[str, float]:
    contrast, dimension = candidate.fit_bits * _NATS_PER_BIT, candidate.dimension
    weight = rivals + 2 * math.log1p(dimension)  # So that exp(-weight) has a finite sum.
    scores = {"aic": criteria.aic(contrast, dimension), "bic": criteria.bic(contrast, dimension, size)}
    scores["birge_massart"] = criteria.birge_massart(contrast, dimension, weight)
    if variance and candidate.rss is not None:  # Over twice the variance, a sum of squares is in nats too.
        scores["cp"] = criteria.mallows_cp(candidate.rss, dimension, variance) / (2 * variance)
    return scores


def _variance(candidates: Sequence[Candidate], size: int) -> float | None:
    """From the largest regression that leaves half of the samples that it fitted for it."""
    estimates = [
        each.rss / (fitted - each.dimension)
        for each in candidates
        if each.rss is not None and 2 * each.dimension < (fitted := size - each.details.get("skipped", 0))
    ]
    return estimates[-1] if estimates and estimates[-1] else None
