"""The encoder's side of each cost: what to search with, what some cuts would take, and what to send."""

import math

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Gaussian, Table, compiled, zeros
from mdlzip.plugins.segments import stream
from mdlzip.plugins.segments.grid import Grid
from mdlzip.plugins.segments.model import COSTS, Request
from mdlzip.plugins.segments.tallies import (
    LENGTH,
    LIKELIHOOD,
    ROUNDING_BITS,
    SQUARES,
    TWO_PI_E,
    Counts,
    Moments,
    Tally,
    take,
    total,
)

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

NO_CUTS = np.zeros(0, np.int64)
_CHOICE_BITS = math.log2(len(COSTS))
_MOST_SEGMENTS = 1 << 18
_MOST_COUNTS = 1 << 23  # Of all symbols in all the segments that a search starts from.


class Uniform:
    name = "uniform"

    def __init__(self, values: Integers) -> None:
        self.fit_bits = len(values) * math.log2(int(values.max()) - int(values.min()) + 1)
        self.length = _CHOICE_BITS + self.fit_bits

    def parameters(self, cuts: Integers) -> list[int]:
        return [COSTS.index(self.name)]


class Code:
    """A length is of the stream from the cost's name on."""

    name: str
    per_penalty = 0.5 / math.log(2)
    """The cost that a penalty of 1 stands for. Its unit is the deviance, -2 ln p."""
    fit_tally: Tally
    length_tally: Tally | None = None
    """One whose cost is the length, where the best fit is not always the shortest."""

    _usual_min_size = 1

    def __init__(self, values: Integers, request: Request, most: int = _MOST_SEGMENTS) -> None:
        self.size = len(values)
        self.min_size = min(request.min_size or self._usual_min_size, self.size)
        self.most = min(self.size // self.min_size, most)
        self.identity = values, self.name, self.min_size, request.floor
        """All that a search under it depends on."""

    def edges(self, cuts: Integers) -> Integers:
        return np.concatenate([[0], cuts, [self.size]])

    def parameters(self, cuts: Integers) -> list[int]:
        own = self._own_parameters(self.edges(cuts).data)
        return [COSTS.index(self.name), *stream.cut_parameters(cuts.tolist(), self.size), *own]

    def length(self, cuts: Integers) -> float:
        return _CHOICE_BITS + stream.cut_bits(len(cuts), self.size) + self._own_length(self.edges(cuts).data)

    def cost(self, cuts: Integers) -> float:
        return total(self.fit_tally, self.edges(cuts).data, False)

    def estimates(self, counts: Integers, costs: Floats, bits: Floats) -> Floats:
        """About the lengths, from the sums over the segments of a tally's costs and bits."""
        cuts = np.arange(1, counts[-1])
        places = np.concatenate([[0.0], np.cumsum(np.log2((self.size - cuts) / cuts))])
        return bits + places[counts - 1] + np.log2(counts)

    def fit_bits(self, cost: float) -> float:
        return cost

    def dimension(self, count: int) -> int:
        """Each cut's place counts as a parameter."""
        raise NotImplementedError

    def _own_parameters(self, edges: Table) -> list[int]:
        raise NotImplementedError

    def _own_length(self, edges: Table) -> float:
        raise NotImplementedError


class _Gaussians(Code):
    def __init__(self, values: Integers, request: Request) -> None:
        super().__init__(values, request)
        self._values, self._range = values.data, (int(values.min()), int(values.max()))

    def _moments(self, objective: int, floor: float = 0.0) -> Moments:
        return Moments(self._values, Grid(*self._range), objective, floor)

    def _own_parameters(self, edges: Table) -> list[int]:
        indexes = self._fitted(edges)[1].tolist()
        return indexes[:1] + indexes[1::2] if self.name == "mean" else indexes

    def _own_length(self, edges: Table) -> float:
        return self._fitted(edges)[0]

    def _fitted(self, edges: Table) -> tuple[float, Table]:
        moments, indexes = self._moments(SQUARES), zeros(2 * len(edges) - 2, "q")
        variance = total(moments, edges, False) / self.size if self.name == "mean" else -1.0
        return _fit_gaussians(moments, edges, Gaussian(*self._range), variance, indexes), indexes


class Mean(_Gaussians):
    name = "mean"
    per_penalty = 1.0

    def __init__(self, values: Integers, request: Request) -> None:
        super().__init__(values, request)
        self.fit_tally = self._moments(SQUARES)

    def estimates(self, counts: Integers, costs: Floats, bits: Floats) -> Floats:
        variances, values = costs / self.size + 1 / TWO_PI_E, self._range[1] - self._range[0] + 1
        means = bits + counts * (np.log2(values / np.sqrt(12 * variances)) + ROUNDING_BITS)
        noisy = means + self.size / 2 * np.log2(TWO_PI_E * variances)
        return super().estimates(counts, costs, np.where(costs > 0, noisy, counts * math.log2(values)))

    def fit_bits(self, cost: float) -> float:
        return self.size / 2 * math.log2(1 + TWO_PI_E * cost / self.size)

    def dimension(self, count: int) -> int:
        return 2 * count


class Normal(_Gaussians):
    name = "normal"
    _usual_min_size = 2

    def __init__(self, values: Integers, request: Request) -> None:
        super().__init__(values, request)
        # With this floor a constant stretch costs nothing, as it should once numbers are integers.
        self.fit_tally = self._moments(LIKELIHOOD, request.floor or 1 / TWO_PI_E)
        self.length_tally = self._moments(LENGTH)

    def dimension(self, count: int) -> int:
        return 3 * count - 1


class Symbols(Code):
    name = "symbols"
    _most_segments = _MOST_SEGMENTS

    def __init__(self, values: Integers, request: Request, levels: Integers) -> None:
        super().__init__(values, request, min(_MOST_COUNTS // len(levels), self._most_segments))
        self._levels = levels.tolist()
        symbols = np.searchsorted(levels, values).astype(np.uint8).data
        likelihood = np.arange(self.size + 1.0)
        likelihood[1:] *= np.log2(likelihood[1:])
        kt = _log_rising(len(levels) / 2, self.size), _log_rising(0.5, self.size)
        self.fit_tally = Counts(symbols, len(levels), (likelihood.data, likelihood.data), kt)
        self.length_tally = Counts(symbols, len(levels), kt, kt)

    def estimates(self, counts: Integers, costs: Floats, bits: Floats) -> Floats:
        return super().estimates(counts, costs, bits + self._fixed_bits())

    def dimension(self, count: int) -> int:
        return len(self._levels) * count - 1

    def _own_parameters(self, edges: Table) -> list[int]:
        return stream.level_parameters(self._levels)

    def _own_length(self, edges: Table) -> float:
        return self._fixed_bits() + total(self.fit_tally, edges, True)

    def _fixed_bits(self) -> float:
        """What does not depend on the cuts."""
        return stream.level_bits(self._levels)


def _log_rising(start: float, most: int) -> Table:
    """log2 of start (start + 1) (start + 2) ..., for each number of factors up to `most`."""
    logs = np.arange(start - 1, start + most)
    logs[0] = 1.0
    return np.cumsum(np.log2(logs, out=logs), out=logs).data


@compiled
def _fit_gaussians(
    moments: Moments, edges: Table, gaussian: Gaussian, shared: float, indexes: Table
) -> float:
    """Fill in each segment's deviation and mean, and return the length. A negative variance is not shared."""
    grid, bits = moments.grid, 0.0
    for segment in range(len(edges) - 1):
        take(moments, edges[segment], edges[segment + 1])
        length = moments.length
        variance, evidence = (moments.residual() / length, length) if shared < 0 else (shared, moments.size)
        indexes[2 * segment] = grid.nearest_deviation(variance, evidence)
        if segment == 0 or shared < 0:
            bits += math.log2(grid.deviations(evidence))
        deviation = grid.deviation(indexes[2 * segment], evidence)
        spacing = grid.spacing(deviation, length)
        indexes[2 * segment + 1] = grid.nearest_mean(moments.origin, moments.total / length, spacing)
        bits += math.log2(grid.means(spacing))
        gaussian.aim(grid.mean(indexes[2 * segment + 1], spacing), deviation)
        for at in range(edges[segment], edges[segment + 1]):
            bits += gaussian.bits(moments.values[at])
    return bits
