"""The base of the codes over a sequence of integers. docs/numeric.md is its manual."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from mdlzip.coding.channel import Channel
from mdlzip.coding.findings import Finding
from mdlzip.errors import DamagedError, ModelError, SpecError
from mdlzip.model import Hindsight, Model, ReferenceClass
from mdlzip.numeric.extent import Extent
from mdlzip.numeric.headers import recognise, stated_layout
from mdlzip.numeric.integers import integer_bits, receive_integer
from mdlzip.numeric.layout import DTYPES, ENDLESS, MAX_CHANNELS, Layout
from mdlzip.numeric.samples import Samples
from mdlzip.numeric.stored import Stored, stored_samples
from mdlzip.numeric.text import TextCode
from mdlzip.options import Option, Plugin

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_MOST_BYTES = 1 << 40


class LaidOut(Plugin):
    """The options that say where the samples lie."""

    dtype = Option("auto", "the type of samples that have no header", choices=["auto", *DTYPES], implied=True)
    channels = Option(0, "how many take turns, or 0 to ask a header", between=(0, MAX_CHANNELS), implied=True)
    offset = Option(0, "the bytes before such samples", between=(0, _MOST_BYTES), implied=True)
    tail = Option(0, "the bytes after them", between=(0, _MOST_BYTES), implied=True)
    planar = Option(0, "1 if their channels lie one after another", between=(0, 1), implied=True)

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        for key in ("offset", "tail", "planar"):
            if getattr(self, key) and self.dtype == "auto":
                raise SpecError(f"{self.name}: {key} needs a dtype")

    def layout_of(self, block: bytes) -> Layout | None:
        """What the options or the header say. Without either, every byte is a sample."""
        if self.dtype == "auto":
            layout = recognise(block) or (Layout(0, len(block)) if self.channels else None)
        else:
            offset, sample_type = min(self.offset, len(block)), DTYPES[self.dtype]
            layout = Layout(offset, max(len(block) - offset - self.tail, 0) // sample_type[0], *sample_type)
        return layout and self._with_channels(layout)

    def layout_of_input(self, start: bytes) -> Layout | None:
        """As `layout_of`, for an input of unknown length that has this first block."""
        layout = (
            stated_layout(start)
            if self.dtype == "auto"
            else Layout(self.offset, ENDLESS, *DTYPES[self.dtype])
        )
        layout = layout or (Layout(0, ENDLESS) if self.channels else None)
        return layout and self._with_channels(layout)

    def layout_options(self) -> dict[str, str]:
        return {key: str(value) for key, value in self.settings().items() if key in LaidOut.options()}

    def _with_channels(self, layout: Layout) -> Layout:
        if self.channels in (0, layout.channels):
            return layout
        spare = layout.count % self.channels * self.planar
        return layout._replace(count=layout.count - spare, channels=self.channels, is_planar=self.planar == 1)


class NumericModel(LaidOut, Model):
    """A code for the integers in a block. It sends where they lie, their range, and all other bytes."""

    keeps_history: ClassVar[bool] = True
    """Whether it needs `samples.history`."""

    def fit_numbers(self, values: NDArray[np.int64], channels: int) -> Sequence[int]:
        """The parameters for these samples, of which there is at least one."""
        return ()

    def run_numbers(self, channel: Channel, samples: Samples) -> Iterable[Finding] | None:
        """Receive the parameters, and draw every sample."""
        raise NotImplementedError

    def fit_stored(self, block: bytes, layout: Layout, extent: Extent) -> Sequence[int]:
        """As `fit_numbers`, for a model that would rather not have NumPy make an array."""
        return self.fit_numbers(extent.seen(stored_samples(block, layout)), layout.channels)

    def fit(self, block: bytes) -> Sequence[int]:
        layout = self.layout_of(block) or Layout(0, len(block))
        parameters = _describe(layout, len(block))
        if not layout.count:
            return parameters
        extent = Stored(layout).extent(block)
        return [*parameters, *extent.parameters(), *self.fit_stored(block, layout, extent)]

    def run(self, channel: Channel) -> Iterable[Finding] | None:
        layout, findings = _receive_layout(channel), None
        other_bytes = channel.size - layout.count * layout.width
        text = TextCode(other_bytes) if other_bytes else None
        if text:
            text.draw(channel, layout.offset)
        if layout.count:
            samples = Samples(layout, Extent.receive(channel, layout.values), self.keeps_history)
            findings = self.run_numbers(channel, samples)
            if samples.drawn < samples.count:
                raise ModelError("run_numbers stopped before the last sample")
        if text:
            text.draw(channel, channel.size - layout.end)
        return findings

    def memory(self, size: int) -> int:
        """A subclass adds its own. Any byte may be a sample, which is held twice as an int64."""
        return TextCode.memory(size) + 16 * size * self.keeps_history + (64 << 10)


class NumericClass(LaidOut, ReferenceClass):
    """A class for the integers in a block. It pays for everything else just as a NumericModel does."""

    def hindsight_numbers(self, values: NDArray[np.int64], channels: int) -> Hindsight:
        """Of these samples alone, as a model sees them. There is at least one."""
        raise NotImplementedError

    def hindsight(self, block: bytes) -> Hindsight:
        layout = self.layout_of(block) or Layout(0, len(block))
        others = block[: layout.offset] + block[layout.end :]
        bits = _layout_bits(layout, len(block)) + TextCode(len(others)).learn(memoryview(others))
        if not layout.count:
            return Hindsight(bits * bool(block))
        stored = stored_samples(block, layout)
        extent = Extent.of(stored)
        best = Hindsight(*self.hindsight_numbers(extent.seen(stored), layout.channels))
        return best._replace(best_bits=best.best_bits + bits + extent.bits(layout.count))

    def memory(self, size: int) -> int:
        """A subclass adds its own."""
        return TextCode.memory(size) + 10 * size + (64 << 10)


def preamble_bits(values: NDArray[np.int64]) -> float:
    """What a NumericModel pays beside its subclass's bits, for these samples stored with no header."""
    return _layout_bits(Layout(0, 0), 0) + Extent.of(values).bits(len(values))


def _describe(layout: Layout, size: int) -> list[int]:
    integers = layout.offset, size - layout.end, layout.channels - 1
    return [list(DTYPES).index(layout.dtype), *integers, *[int(layout.is_planar)] * (layout.channels > 1)]


def _layout_bits(layout: Layout, size: int) -> float:
    integers = _describe(layout, size)[1:4]
    return math.log2(len(DTYPES)) + sum(map(integer_bits, integers)) + (layout.channels > 1)


def _receive_layout(channel: Channel) -> Layout:
    sample_type = list(DTYPES.values())[channel.parameter(len(DTYPES))]
    before, after, channels = receive_integer(channel), receive_integer(channel), receive_integer(channel) + 1
    is_planar = channels > 1 and channel.parameter(2) == 1
    count, spare = divmod(channel.size - before - after, sample_type[0])
    if count < 0 or spare or channels > MAX_CHANNELS or (is_planar and count % channels):
        raise DamagedError("the samples do not fit the block")
    return Layout(before, count, *sample_type, channels, is_planar)
