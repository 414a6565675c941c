"""The costs that assume no shape for the noise. Each rests on one histogram of all the samples."""

import math

import numpy as np

from mdlzip.kit import Table
from mdlzip.plugins.histogram.edges import Edges
from mdlzip.plugins.histogram.search import BinSearch
from mdlzip.plugins.segments import stream
from mdlzip.plugins.segments.codes import Integers, Symbols
from mdlzip.plugins.segments.model import Request

_MOST_SAMPLES = 1 << 16  # Of those that place the bins.
_NEAR_ENOUGH = 0.07  # An edge with this share of the samples between it and a third stands for that.


class Bins(Symbols):
    """A sample's symbol is its group of bins. Here each bin is a group."""

    name = "bins"
    _most_segments = 1 << 14

    def __init__(self, values: Integers, request: Request) -> None:
        low = values.min()
        some = np.append(values[:: len(values) // _MOST_SAMPLES + 1], [low, values.max()]) - low
        histogram, step = _histogram(some)
        self._bins, self._groups = (
            np.minimum(edges * step, some[-1] + 1) for edges in self._edges_of(histogram, some // step)
        )
        super().__init__(values, request, low + self._groups[1:] - 1)
        counts = np.bincount(np.searchsorted(self._bins[1:], values - low, "right"))
        place_bits = float(counts @ np.log2(np.diff(self._bins)))
        groups = np.split(counts, np.searchsorted(self._bins, self._groups[1:-1]))
        self._shared_fit = place_bits + sum(map(_fit_bits, groups))
        self._shared_bits = place_bits + sum(map(_kt_bits, groups))

    def fit_bits(self, cost: float) -> float:
        return cost + self._shared_fit

    def dimension(self, count: int) -> int:
        """With the inner edges, and the bins' shares of their groups."""
        return super().dimension(count) + len(self._bins) - 2 + len(self._bins) - len(self._groups)

    def _edges_of(self, histogram: Edges, values: Integers) -> tuple[Integers, Integers]:
        """Those of the bins, and those of the groups."""
        return histogram.cells, histogram.cells

    def _own_parameters(self, edges: Table) -> list[int]:
        return stream.bin_parameters(self._bins.tolist())

    def _fixed_bits(self) -> float:
        return stream.bin_bits(self._bins.tolist()) + self._shared_bits


class Thirds(Bins):
    """The groups are the low, the middle and the high samples. A cut is cheap, so weak changes show."""

    name = "thirds"

    def _edges_of(self, histogram: Edges, values: Integers) -> tuple[Integers, Integers]:
        cells, shares = histogram.cells, histogram.below / len(values)
        groups = [0, cells[-1]]
        for share in (1 / 3, 2 / 3):
            nearest = 1 + np.argmin(np.abs(shares[1:-1] - share))
            is_near = abs(shares[nearest] - share) < _NEAR_ENOUGH
            groups.append(cells[nearest] if is_near else max(np.quantile(values, share, method="lower"), 1))
        return np.union1d(cells, groups), np.unique(groups)

    def _own_parameters(self, edges: Table) -> list[int]:
        return super()._own_parameters(edges) + stream.bin_parameters(self._group_starts())

    def _fixed_bits(self) -> float:
        return super()._fixed_bits() + stream.bin_bits(self._group_starts())

    def _group_starts(self) -> list[int]:
        return np.searchsorted(self._bins, self._groups).tolist()


def _histogram(values: Integers) -> tuple[Edges, int]:
    """And the width of its cells. Edges on a coarse grid are cheap, but cannot part a value that repeats."""
    lower, upper = np.quantile(values, [0.25, 0.75])
    coarse = 1 << max(int(2 * (upper - lower) / math.sqrt(len(values))).bit_length() - 1, 0)
    found = []
    for step in sorted({1, coarse}):
        search = BinSearch(values, step)
        histogram = search.rough(2, stream.MOST_LEVELS - 2)
        found.append((search.mdl_bits(histogram) + len(values) * math.log2(step), step, histogram))
    _, step, histogram = min(found)
    return histogram, step


def _kt_bits(counts: Integers) -> float:
    start = len(counts) / 2
    nats = math.lgamma(counts.sum() + start) - math.lgamma(start)
    return (nats - sum(math.lgamma(count + 0.5) - math.lgamma(0.5) for count in counts)) / math.log(2)


def _fit_bits(counts: Integers) -> float:
    return sum(count * math.log2(counts.sum() / count) for count in counts.tolist() if count)
