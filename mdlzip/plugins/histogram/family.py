"""The best histogram with each number of bins, for `mdlzip select`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mdlzip.kit import Candidate, Extent, Family, Search, integer_bits, preamble_bits, recognise, subset_bits
from mdlzip.plugins.histogram.model import search_memory
from mdlzip.plugins.reuse import holding

if TYPE_CHECKING:
    from mdlzip.plugins.histogram.edges import Integers

_LISTS_MEMORY = 100 << 20  # The edges and counts of all the candidates, at their most.


class HistogramFamily(Family):
    """The bins of a histogram, with widths of their own."""

    name = "histogram"

    def search_bytes(self, data: bytes) -> Search:
        import numpy as np

        if not data:
            return Search([Candidate("histogram:bins=1", 0, 0.0, 0.0, {"edges": [], "order": 0})])
        # The model would otherwise code the samples of a WAV or .npy file.
        return _search(np.frombuffer(data, np.uint8), 0, ",dtype=u1" if recognise(data) else "")

    def search_numbers(self, values: Integers, precision: int) -> Search:
        return _search(values, precision, "")

    def memory(self, size: int) -> int:
        return search_memory(size) + min(_LISTS_MEMORY, 600 * size * size)


def _search(values: Integers, precision: int, options: str) -> Search:
    from mdlzip.plugins.histogram.search import search_bins
    from mdlzip.plugins.lattice import common_step

    extent = Extent.of(values)
    seen = extent.seen(values)
    search = search_bins(seen, common_step(seen))
    preamble = preamble_bits(values) + integer_bits(search.spacing - 1)

    def in_units(cell: int) -> float:
        edge = cell * search.spacing + extent.low + extent.origin << extent.shift
        return edge / 10**precision if precision else edge

    def candidate(bins: int) -> Candidate:
        found = search.best(bins)
        details = {"edges": list(map(in_units, found.cells.tolist())), "counts": found.counts()}
        return Candidate(
            spec=f"histogram:bins={bins}{options}",
            dimension=bins - 1,
            fit_bits=found.fit_bits() + extent.shift * len(values),
            mdl_bits=search.mdl_bits(found) + preamble,
            details=details | {"closed": "left"} | ({"order": 0} if bins == 1 else {}),
            rivals_bits=subset_bits(search.cells - 1, bins - 1),
            more_details=holding(search),
        )

    return Search(list(map(candidate, search.sizes())), search.inexact())
