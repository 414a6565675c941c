"""What reports set `histogram` and `monotone` against."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mdlzip.kit import Hindsight, NumericClass
from mdlzip.plugins.histogram.model import bins_option, fit_memory

if TYPE_CHECKING:
    from mdlzip.plugins.histogram.edges import Integers


class _Binned(NumericClass):
    def memory(self, size: int) -> int:
        return super().memory(size) + fit_memory(size, self.layout_of(b""))


class HistogramClass(_Binned):
    """For each channel, the histograms with the edges that the model `histogram` sends."""

    name = "histogram"
    bins = bins_option()

    def hindsight_numbers(self, values: Integers, channels: int) -> Hindsight:
        from mdlzip.plugins.histogram.fits import histogram_fit  # It imports NumPy.

        return histogram_fit(values, channels, self.bins).hindsight()


class MonotoneClass(_Binned):
    """For each channel, the distributions that never rise from its least sample on."""

    name = "monotone"

    def hindsight_numbers(self, values: Integers, channels: int) -> Hindsight:
        from mdlzip.plugins.histogram.fits import grenander_fit

        return grenander_fit(values, channels).hindsight()
