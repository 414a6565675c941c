"""Kontkanen and Myllymaki's code: the edges, each sample's bin by NML, and its place in the bin."""

import itertools
from typing import NamedTuple

from mdlzip.kit import (
    Channel,
    DamagedError,
    Samples,
    Table,
    compiled,
    receive_between,
    receive_integer,
    receive_subset,
    table_of,
)
from mdlzip.plugins.nml.counts import MAX_SYMBOLS, receive_counts


class Bins(NamedTuple):
    """One channel's. A bin holds the samples from its edge up to the next."""

    edges: Table
    counts: Table


def most_bins(count: int, channels: int) -> int:
    """For a channel of `count` samples. All channels together then take room in proportion to the block."""
    return min(max(MAX_SYMBOLS // channels, count), MAX_SYMBOLS)


def receive_histograms(channel: Channel, samples: Samples) -> list[Bins]:
    """Receive what `Fit.parameters` gives, and draw every sample."""
    samples.divide(receive_integer(channel) + 1)
    channels = min(samples.channels, samples.count)
    lengths = (len(range(first, samples.count, channels)) for first in range(channels))
    histograms = [_receive_bins(channel, samples, length, channels) for length in lengths]
    _draw(channel, samples, _Urns(histograms))
    return histograms


def _receive_bins(channel: Channel, samples: Samples, count: int, channels: int) -> Bins:
    low, high = samples.low, samples.high
    if channels > 1:
        low = receive_between(channel, low, high)
        high = receive_between(channel, low, high)
    bins = receive_between(channel, 1, high - low + 1)
    if bins > most_bins(count, channels):
        raise DamagedError("the histogram has too many bins")
    inner_edges = (low + 1 + edge for edge in receive_subset(channel, high - low, bins - 1))
    return Bins(table_of([low, *inner_edges, high + 1], "q"), receive_counts(channel, bins, count))


class _Urns:
    """The bins of the samples still to come, counted in a Fenwick tree for each channel.

    The channels lie end to end in the tables. Every method is about the one whose turn it is.
    """

    def __init__(self, histograms: list[Bins]) -> None:
        self._edges = table_of((edge for bins in histograms for edge in bins.edges), "q")
        self._sums = table_of((total for bins in histograms for total in _fenwick(bins.counts)), "q")
        self._starts = table_of([0, *itertools.accumulate(len(bins.edges) for bins in histograms)], "q")
        self._turn = self._start = 0
        self.cells = len(histograms[0].counts)

    def next_turn(self) -> None:
        self._turn = self._turn + 1 if self._turn + 2 < len(self._starts) else 0
        self._start = self._starts[self._turn]
        self.cells = self._starts[self._turn + 1] - self._start - 1

    def edge(self, cell: int) -> int:
        return self._edges[self._start + cell]

    def below(self, cell: int) -> int:
        total = 0
        while cell:
            total += self._sums[self._start + cell]
            cell &= cell - 1
        return total

    def cell_of(self, value: int) -> int:
        low, high = 0, self.cells
        while high - low > 1:
            middle = (low + high) >> 1
            if self.edge(middle) <= value:
                low = middle
            else:
                high = middle
        return low

    def remove(self, cell: int) -> None:
        node = cell + 1
        while node <= self.cells:
            self._sums[self._start + node] -= 1
            node += node & -node


def _fenwick(counts: Table) -> list[int]:
    below = [0, *itertools.accumulate(counts)]
    return [below[node] - below[node & node - 1] for node in range(len(below))]


@compiled
def _draw(channel: Channel, samples: Samples, urns: _Urns) -> None:
    for _ in range(samples.count):
        cell = samples.cell(channel, urns)
        urns.remove(cell)
        samples.uniform(channel, urns.edge(cell), urns.edge(cell + 1) - 1)
        urns.next_turn()
