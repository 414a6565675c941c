"""Kontkanen and Myllymaki's code: the edges, each sample's bin by NML, and its place in the bin."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mdlzip.kit import (
    Channel,
    DamagedError,
    Finding,
    NumericModel,
    Option,
    Samples,
    Table,
    compiled,
    receive_between,
    receive_integer,
    receive_subset,
    subset_parameters,
    table_of,
)
from mdlzip.plugins.nml.counts import MAX_SYMBOLS, count_parameters, counts_memory, receive_counts

if TYPE_CHECKING:
    from mdlzip.plugins.histogram.edges import Integers


class Histogram(NumericModel):
    """Sends the histogram that MDL selects, then the numbers under it."""

    name = "histogram"
    bins = Option(0, "how many bins, or 0 for MDL's choice", between=(0, MAX_SYMBOLS), implied=True)

    def fit_numbers(self, values: Integers, channels: int) -> Sequence[int]:
        from mdlzip.plugins.histogram.search import search_bins  # It imports NumPy.

        search = search_bins(values)
        found = search.best(self.bins) if self.bins else search.shortest()
        inner_edges = subset_parameters((found.cells[1:-1] - 1).tolist(), search.cells - 1)
        return [search.spacing - 1, found.bins, *inner_edges, *count_parameters(found.counts())]

    def run_numbers(self, channel: Channel, samples: Samples) -> Iterator[Finding]:
        samples.divide(receive_integer(channel) + 1)
        cells = samples.high - samples.low + 1
        bins = receive_between(channel, 1, cells)
        if bins > MAX_SYMBOLS:
            raise DamagedError("the histogram has too many bins")
        inner_edges = (samples.low + 1 + edge for edge in receive_subset(channel, cells - 1, bins - 1))
        edges = table_of([samples.low, *inner_edges, samples.high + 1], "q")
        counts = receive_counts(channel, bins, samples.count)
        _draw(channel, samples, _Urn(edges, counts))
        return _describe(edges, counts, samples)

    def memory(self, size: int) -> int:
        # Samples of one or two bytes have few distinct values, so those of three take the most room.
        stated = self.layout_of(b"")
        count = size // max(stated.width if stated else 1, 3) + 1
        return super().memory(size) + search_memory(count) + counts_memory(MAX_SYMBOLS, size)


def search_memory(count: int) -> int:
    """The edges and their merging, the penalties, and the tables of the dynamic programme."""
    return 240 * count + (2 << 20) + min(600 * count * count, 56 << 20)


class _Urn:
    """The bins of the samples still to come, counted in a Fenwick tree."""

    def __init__(self, edges: Table, counts: Table) -> None:
        self.edges, self.cells = edges, len(counts)
        below = [0, *itertools.accumulate(counts)]
        self._sums = table_of((below[node] - below[node & node - 1] for node in range(len(below))), "q")

    def below(self, cell: int) -> int:
        total = 0
        while cell:
            total += self._sums[cell]
            cell &= cell - 1
        return total

    def cell_of(self, value: int) -> int:
        low, high = 0, self.cells
        while high - low > 1:
            middle = (low + high) >> 1
            if self.edges[middle] <= value:
                low = middle
            else:
                high = middle
        return low

    def remove(self, cell: int) -> None:
        node = cell + 1
        while node <= self.cells:
            self._sums[node] -= 1
            node += node & -node


@compiled
def _draw(channel: Channel, samples: Samples, urn: _Urn) -> None:
    for _ in range(samples.count):
        cell = samples.cell(channel, urn)
        urn.remove(cell)
        samples.uniform(channel, urn.edges[cell], urn.edges[cell + 1] - 1)


def _describe(cells: Table, counts: Table, samples: Samples) -> Iterator[Finding]:
    edges, length = [int(samples.zero) + int(samples.unit) * cell for cell in cells], samples.count
    rows = [
        (low, stop - 1, count, count / length, count / length / (stop - low))
        for low, stop, count in zip(edges, edges[1:], counts, strict=False)
    ]
    yield Finding(
        "The histogram's bins",
        ("first", "last", "count", "share", "density"),
        rows,
        "A bin holds the integers from its first to its last. The density is its share for each.",
    )
