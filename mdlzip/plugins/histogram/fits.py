"""A histogram for each channel: what a model sends for them, and what a class says of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from mdlzip.kit import Hindsight, integer_bits, subset_bits, subset_parameters
from mdlzip.plugins.histogram.edges import Edges, Integers
from mdlzip.plugins.histogram.search import search_bins
from mdlzip.plugins.lattice import common_step
from mdlzip.plugins.nml.counts import count_parameters
from mdlzip.theory import grenander, log2_shtarkov

_MOST_BLOCKS = 1024  # Only samples as regular as the squares have more, and such blocks never pay.


class Fit(NamedTuple):
    spacing: int
    """Prices in steps of five, say, would otherwise get a bin for each step and for each gap."""
    lows: list[int]
    """Each channel's least sample, divided by the spacing. That is cell 0 of its histogram."""
    histograms: list[Edges]

    def parameters(self) -> Iterator[int]:
        yield self.spacing - 1
        for low, high, histogram in zip(self.lows, self._highs(), self.histograms, strict=True):
            if len(self.histograms) > 1:
                yield from (low, high)
            yield histogram.bins
            yield from subset_parameters((histogram.cells[1:-1] - 1).tolist(), high - low)
            yield from count_parameters(histogram.counts())

    def hindsight(self) -> Hindsight:
        """A class pays for the spacing and the channels' ranges as the stream does."""
        bits = integer_bits(self.spacing - 1) + sum(map(Edges.fit_bits, self.histograms))
        if len(self.histograms) > 1:
            least, stop = min(self.lows), max(self._highs()) + 1
            bits += sum(math.log2((stop - least) * (stop - low)) for low in self.lows)
        return Hindsight(bits, sum(map(_regret, self.histograms)), "bound")

    def _highs(self) -> list[int]:
        return [low + int(each.cells[-1]) - 1 for low, each in zip(self.lows, self.histograms, strict=True)]


def histogram_fit(values: Integers, channels: int, bins: int) -> Fit:
    """With this many bins, or for 0 as many as MDL chooses."""

    def choose(samples: Integers, spacing: int, channels: int) -> Edges:
        search = search_bins(samples, spacing, channels)
        return search.best(bins) if bins else search.shortest()

    return _fit(values, channels, choose)


def grenander_fit(values: Integers, channels: int) -> Fit:
    return _fit(values, channels, lambda samples, spacing, _: _blocks(Edges.beside(samples // spacing)))


def monotone_fit(values: Integers, channels: int, falls_back: bool) -> Fit:
    """The Grenander fit, or MDL's histogram for a channel that the fit does not suit."""

    def choose(samples: Integers, spacing: int, channels: int) -> Edges:
        blocks = _blocks(Edges.beside(samples // spacing))
        if blocks.bins > _MOST_BLOCKS:
            return search_bins(samples, spacing, channels).shortest()
        if falls_back:
            search = search_bins(samples, spacing, channels)
            rival = search.rough(1, search.most_bins)
            # A whole code that beats every monotone distribution is evidence against them all.
            if search.mdl_bits(rival) < blocks.fit_bits():
                return min(rival, search.shortest(), key=search.mdl_bits)
        return blocks

    return _fit(values, channels, choose)


def _fit(values: Integers, channels: int, choose: Callable[[Integers, int, int], Edges]) -> Fit:
    channels = min(channels, len(values))
    fit = Fit(common_step(values), [], [])
    for first in range(channels):
        samples = np.ascontiguousarray(values[first::channels])
        fit.lows.append(int(samples.min()) // fit.spacing)
        fit.histograms.append(choose(samples, fit.spacing, channels))
    return fit


def _blocks(edges: Edges) -> Edges:
    """The Grenander fit. Bins may be pooled in any order, so NumPy does it for as long as that is quick."""
    before = math.inf
    while edges.bins < 0.9 * before:
        before, densities = edges.bins, np.diff(edges.below) / np.diff(edges.cells)
        edges = edges.take(np.flatnonzero(np.concatenate([[True], densities[1:] < densities[:-1], [True]])))
    fit = grenander(edges.counts(), np.diff(edges.cells).tolist())
    return Edges(np.cumsum([0, *fit.widths]), np.cumsum([0, *fit.counts]))


def _regret(histogram: Edges) -> float:
    cells, count, bins = int(histogram.cells[-1]), int(histogram.below[-1]), histogram.bins
    return math.log2(cells) + subset_bits(cells - 1, bins - 1) + log2_shtarkov(bins, count)
