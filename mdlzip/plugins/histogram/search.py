"""Finds the bins. What it finds for a number of bins depends on nothing else but the values."""

import functools
import math

import numpy as np

from mdlzip.plugins.histogram.edges import Edges, Floats, Integers, polish, rank_by_merging
from mdlzip.plugins.histogram.optimal import Optimal
from mdlzip.plugins.histogram.stream import most_bins
from mdlzip.plugins.nml.counts import MAX_SYMBOLS
from mdlzip.plugins.reuse import reused
from mdlzip.theory import log2_shtarkov

_WORK = 1 << 31  # The most bins times edges squared for one dynamic programme.
_MOST_OPTIMAL = 1024  # Histograms with more bins come from merging alone.
_ALL_LISTED = 256
_THINNING = 1.03  # Longer lists of edges would take more room than the data.


class BinSearch:
    """Cell 0 is that of the least value, and each cell is `spacing` above the one before."""

    def __init__(self, values: Integers, spacing: int = 1, channels: int = 1) -> None:
        """The values are one of so many channels, which share the time and the bins."""
        self.spacing = spacing
        self._work = _WORK // channels
        self._most_optimal = min(_MOST_OPTIMAL, int(math.cbrt(self._work)))
        self._edges = Edges.beside(values // spacing)
        self.cells = int(self._edges.cells[-1])
        self.most_bins = min(self.cells, most_bins(len(values), channels))
        self._penalties = _penalties(self.cells, len(values), self.most_bins)
        self._ranked, savings = rank_by_merging(self._edges, channels)
        # Edges that save nothing can still pay: a bin for every cell takes no bits to describe.
        saved = np.cumsum(np.pad(savings, (1, self.most_bins))[: self.most_bins])
        self._merged_choice = 1 + int(np.argmin(self._penalties - saved))
        # The slope heuristics want many histograms that clearly overfit.
        reach = _ALL_LISTED if self._edges.bins <= _ALL_LISTED else 3 * self._merged_choice + 50
        self._reach = min(reach, self._edges.bins, self.most_bins)
        self._room = math.isqrt(self._work // min(self._reach, self._most_optimal))

    def best(self, bins: int) -> Edges:
        """The likeliest histogram found with this many bins, or with as many as there can be."""
        bins = min(bins, self.most_bins)
        if bins >= self._edges.bins:
            return self._edges.padded(bins)
        if bins > self._most_optimal:
            return self._edges.take(self._merged(bins))
        if bins > self._reach:
            coarse = self._edges.take(self._merged(math.isqrt(self._work // bins)))
            return coarse.take(Optimal(coarse, bins).indexes(bins))
        return self._edges.take(self._shortlist[self._optimal.indexes(bins)])

    def mdl_bits(self, histogram: Edges) -> float:
        return histogram.fit_bits() + float(self._penalties[histogram.bins - 1])

    def shortest(self) -> Edges:
        choices = self._choice_of(self._optimal), self._merged_choice
        return min(map(self.best, sorted(choices)), key=self.mdl_bits)

    def rough(self, fewest: int, most: int) -> Edges:
        """Close to the shortest with so many bins, in far less time."""
        bins = min(max(self._merged_choice, fewest), most)
        return self._edges.take(polish(self._edges, self._merged(bins)))

    def sizes(self) -> list[int]:
        """The numbers of bins worth listing: all the small ones, and then fewer and fewer."""
        sizes = [1]
        while (last := sizes[-1]) < self._reach:
            sizes.append(last + 1 if last < _ALL_LISTED else min(int(last * _THINNING), self._reach))
        return sorted({*sizes, self.shortest().bins})

    def inexact(self) -> str:
        reasons = []
        if self._edges.bins > self._room:
            reasons.append(
                f"of {self._edges.bins - 1:,} possible edges, only the {len(self._shortlist) - 2:,} "
                "that greedy merging and refining chose were searched"
            )
        if self._reach > self._most_optimal:
            reasons.append(f"histograms of more than {self._most_optimal:,} bins come from greedy merging")
        if self._reach > _ALL_LISTED:
            reasons.append(f"past {_ALL_LISTED} bins, only some sizes are listed")
        if self._reach == MAX_SYMBOLS:
            reasons.append(f"a histogram has at most {MAX_SYMBOLS:,} bins")
        return "; ".join(reasons)

    @functools.cached_property
    def _optimal(self) -> Optimal:
        return Optimal(self._edges.take(self._shortlist), min(self._reach, self._most_optimal))

    @functools.cached_property
    def _shortlist(self) -> Integers:
        """Every edge, if there is time. Otherwise those that outlast merging, and better ones near them."""
        if self._edges.bins <= self._room:
            return np.arange(self._edges.bins + 1)
        coarse = self._merged(max(self._room // 2, self._most_optimal))
        optimal = Optimal(self._edges.take(coarse), min(self._reach // 2, self._most_optimal))
        return np.union1d(coarse, polish(self._edges, coarse[optimal.indexes(self._choice_of(optimal))]))

    def _choice_of(self, optimal: Optimal) -> int:
        return 1 + int(np.argmin(optimal.bits + self._penalties[: optimal.most_bins]))

    def _merged(self, bins: int) -> Integers:
        return np.concatenate([[0], np.sort(self._ranked[: bins - 1]), [self._edges.bins]])


def search_bins(values: Integers, spacing: int, channels: int = 1) -> BinSearch:
    return reused(lambda: BinSearch(values, spacing, channels), values, spacing, channels)


def _penalties(cells: int, length: int, most: int) -> Floats:
    """The bits for the number of bins, their edges and NML's regret, for 1, 2, ... bins."""
    # Kontkanen and Myllymaki's recurrence, on the ratios of successive Shtarkov sums.
    ratios = [1.0, 2.0 ** log2_shtarkov(2, length)]
    for bins in range(1, most - 1):
        ratios.append(1.0 + length / (bins * ratios[-1]))
    inner = np.arange(1, most)
    edge_bits = np.cumsum(np.log2([1.0, *(cells - inner) / inner]))
    return math.log2(cells) + edge_bits + np.cumsum(np.log2(ratios[:most]))
