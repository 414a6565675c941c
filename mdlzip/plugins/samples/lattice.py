"""Least-squares prediction of every order at once, by an adaptive lattice. A lane is a stage.

Stage m holds the error of predicting the sample m steps back from those after it. These backward errors
are nearly uncorrelated, so each stage can fit one coefficient by itself, and the prediction of order m is
a running sum. That converges as fast as solving the whole regression, and is stable in single precision.
"""

from mdlzip.kit import (
    LANES,
    Constant,
    Lanes,
    Table,
    last_lane,
    load,
    running_sums,
    scratch,
    shifted,
    splat,
    store,
)
from mdlzip.plugins.samples.lanes import LARGEST, between

_LEAST_ENERGY = 1e-7  # Keeps silence from dividing by zero.
_FIRST_EXACT_ENERGY = 1e-4  # Small, since a quiet channel beside a loud one has small weights.


def backward_errors(stages: int) -> Table:
    return scratch([0.0] * stages, "f")


class Lattice:
    """The coefficients. Where channels take turns, each has its own, and all share the backward errors."""

    def __init__(self, stages: int, memory: int, is_exact: bool) -> None:
        """`memory` is about how many samples it remembers.

        If it `is_exact`, each stage discounts a sample by its leverage in the stages below, as true least
        squares does. Without that, the early errors of many channels feed on each other. It takes longer.
        """
        self.stages, self._is_exact = Constant(stages), Constant(is_exact)
        self.predictions = scratch([0.0] * stages, "f")
        self.misses = scratch([1.0] * stages, "f")
        """For each order, its recent errors as a share of the usual error."""
        self._kept = 1 - 1 / memory
        self._forward_gains = scratch([0.0] * stages, "f")
        self._backward_gains = scratch([0.0] * stages, "f")
        energies = [_FIRST_EXACT_ENERGY if is_exact else 1.0] * stages
        self._forward_energies, self._backward_energies = scratch(energies, "f"), scratch(energies, "f")

    def predict(self, backward: Table) -> None:
        below = 0.0
        for at in range(0, self.stages, LANES):
            sums = running_sums(load(self._forward_gains, at) * load(backward, at)) + below
            store(self.predictions, at, between(sums, -LARGEST, LARGEST))
            below = last_lane(sums)

    def update(self, backward: Table, value: float, weight: float) -> None:
        """`weight` is how much this sample counts in the sums of squares."""
        forward_below = backward_below = value
        leverage_below = 1.0
        for at in range(0, self.stages, LANES):
            forward_out = value - load(self.predictions, at)
            forward_in, backward_in = shifted(forward_out, forward_below), load(backward, at)
            backward_out = between(
                backward_in - load(self._backward_gains, at) * forward_in, -LARGEST, LARGEST
            )
            weights = splat(weight)
            if self._is_exact:
                leverages = weights * backward_in * backward_in / load(self._backward_energies, at)
                leverages = running_sums(leverages) + leverage_below
                weights = weights / shifted(leverages, leverage_below)
                leverage_below = last_lane(leverages)
            self._fit(self._forward_gains, self._backward_energies, at, backward_in, forward_out, weights)
            self._fit(self._backward_gains, self._forward_energies, at, forward_in, backward_out, weights)
            store(backward, at, shifted(backward_out, backward_below))
            forward_below, backward_below = last_lane(forward_out), last_lane(backward_out)

    def _fit(
        self, gains: Table, energies: Table, at: int, inputs: Lanes, errors: Lanes, weights: Lanes
    ) -> None:
        """One step of recursive least squares, for a regression on one input in each lane."""
        weighted = inputs * weights
        energy = load(energies, at) * self._kept + (weighted * inputs + _LEAST_ENERGY)
        store(energies, at, energy)
        store(gains, at, load(gains, at) + weighted * errors / energy)
