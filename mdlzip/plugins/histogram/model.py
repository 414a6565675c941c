"""Two codes with one stream. They differ in the bins that they choose."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mdlzip.kit import Channel, Finding, Layout, NumericModel, Option, Samples
from mdlzip.plugins.histogram.stream import Bins, receive_histograms
from mdlzip.plugins.nml.counts import MAX_SYMBOLS, counts_memory

if TYPE_CHECKING:
    from mdlzip.plugins.histogram.edges import Integers


def bins_option() -> Option[int]:
    return Option(0, "how many bins, or 0 for MDL's choice", between=(0, MAX_SYMBOLS), implied=True)


class _Binned(NumericModel):
    universal = True
    keeps_history = False

    def run_numbers(self, channel: Channel, samples: Samples) -> Iterator[Finding]:
        return self._findings(receive_histograms(channel, samples), samples)

    def memory(self, size: int) -> int:
        return super().memory(size) + fit_memory(size, self.layout_of(b"")) + counts_memory(MAX_SYMBOLS, size)

    def _findings(self, histograms: list[Bins], samples: Samples) -> Iterator[Finding]:
        raise NotImplementedError


class Histogram(_Binned):
    """Sends the histogram that MDL selects, then the numbers under it."""

    name = "histogram"
    bins = bins_option()

    def fit_numbers(self, values: Integers, channels: int) -> Sequence[int]:
        from mdlzip.plugins.histogram.fits import histogram_fit  # It imports NumPy.

        return list(histogram_fit(values, channels, self.bins).parameters())

    def natural_class(self) -> str:
        return f"histogram:bins={self.bins}" if self.bins else "histogram"

    def _findings(self, histograms: list[Bins], samples: Samples) -> Iterator[Finding]:
        yield _table("The histogram's bins", "bin", histograms, samples)


class Monotone(_Binned):
    """Sends the likeliest distribution that never rises, which is Grenander's, then the numbers under it."""

    name = "monotone"
    otherwise = Option(
        "histogram", "for numbers that are clearly not monotone", choices=["histogram", "keep"], implied=True
    )

    def fit_numbers(self, values: Integers, channels: int) -> Sequence[int]:
        from mdlzip.plugins.histogram.fits import monotone_fit

        return list(monotone_fit(values, channels, self.otherwise == "histogram").parameters())

    def natural_class(self) -> str:
        return "monotone"

    def _findings(self, histograms: list[Bins], samples: Samples) -> Iterator[Finding]:
        if rising := [str(number) for number, bins in enumerate(histograms) if _rises(bins)]:
            table = _table("The histogram's bins", "bin", histograms, samples)
            where = f" in channel{'s' * (len(rising) > 1)} {', '.join(rising)}" * (len(histograms) > 1)
            note = f"The numbers are not monotone{where}, so MDL's histogram takes the place of the fit."
            yield table._replace(note=f"{table.note} {note}")
        else:
            yield _table("The monotone fit's blocks", "block", histograms, samples)


def fit_memory(size: int, stated: Layout | None) -> int:
    # Samples of one or two bytes have few distinct values, so those of three take the most room.
    count = size // max(stated.width if stated else 1, 3) + 1
    return max(search_memory(count), 40 * size)  # The second is for a stream with a bin for each byte.


def search_memory(count: int) -> int:
    """The edges and their merging, the penalties, and the tables of the dynamic programme."""
    return 240 * count + (2 << 20) + min(600 * count * count, 56 << 20)


def _rises(bins: Bins) -> bool:
    pieces = zip(bins.counts, (stop - low for low, stop in itertools.pairwise(bins.edges)), strict=True)
    return any(left[0] * right[1] < right[0] * left[1] for left, right in itertools.pairwise(pieces))


def _table(title: str, noun: str, histograms: list[Bins], samples: Samples) -> Finding:
    rows = []
    for number, bins in enumerate(histograms):
        edges = [int(samples.zero) + int(samples.unit) * cell for cell in bins.edges]
        length = sum(bins.counts)
        for (low, stop), count in zip(itertools.pairwise(edges), bins.counts, strict=True):
            rows.append((number, low, stop - 1, count, count / length, count / length / (stop - low)))
    hidden = int(len(histograms) == 1)
    return Finding(
        title,
        ("channel", "first", "last", "count", "share", "density")[hidden:],
        [row[hidden:] for row in rows],
        f"A {noun} holds the integers from its first to its last. The density is its share for each.",
    )
