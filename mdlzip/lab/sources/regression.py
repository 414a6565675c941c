"""A sparse linear regression."""

from typing import Any

import numpy as np

from mdlzip.errors import SpecError
from mdlzip.lab.sources.base import Floats, Source
from mdlzip.options import Option

_MOST_SIGMAS = 100  # Beyond this, the lasso of a short sample takes too long to settle.


class Regression(Source):
    """A few of many features, each +1 or -1 at random, with normal noise."""

    name = "regression"
    features = Option(32, "how many there are", between=(1, 1000))
    nonzero = Option(3, "how many matter", between=(0, 1000))
    coefficient = Option(1.0, "what each of those is multiplied by", between=(-1000.0, 1000.0))
    sigma = Option(1.0, "the noise's standard deviation", between=(0.001, 1000.0))

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        if self.nonzero > self.features:
            raise SpecError(f"regression: nonzero is {self.nonzero}, which is more than the features")
        if abs(self.coefficient) > _MOST_SIGMAS * self.sigma:
            raise SpecError(f"regression: the coefficient is at most {_MOST_SIGMAS} times sigma")
        self.dimension = self.nonzero
        self.coefficients: Floats = np.where(np.arange(self.features) < self.nonzero, self.coefficient, 0.0)

    def draw(self, rng: np.random.Generator, length: int) -> tuple[Floats, Floats]:
        """A row of features for each response, and the responses."""
        design = 2.0 * rng.integers(2, size=(length, self.features), dtype=bool) - 1
        signal = self.coefficient * design[:, : self.nonzero].sum(axis=1)
        return design, signal + rng.normal(0, self.sigma, length)
