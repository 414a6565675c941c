"""The base of the codes over a sequence of integers. docs/numeric.md is its manual."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from mdlzip.coding.channel import Channel
from mdlzip.coding.findings import Finding
from mdlzip.errors import DamagedError, ModelError, SpecError
from mdlzip.model import Model
from mdlzip.numeric.extent import Extent
from mdlzip.numeric.integers import integer_bits, receive_integer
from mdlzip.numeric.layout import MAX_CHANNELS, WIDTHS, Layout, recognise
from mdlzip.numeric.samples import Samples, stored_samples
from mdlzip.numeric.text import TextCode
from mdlzip.options import Option

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Each name's width, and whether it is signed and big-endian. Streams hold a place in this order.
_TYPES = {
    f"{sign}{width}{order}": (width, sign == "i", order == "be")
    for width in WIDTHS
    for sign in "ui"
    for order in (("", "be") if width > 1 else ("",))
}


class NumericModel(Model):
    """A code for the integers in a block. It sends where they lie, their range, and all other bytes."""

    dtype = Option("auto", "the type of samples that have no header", choices=["auto", *_TYPES], implied=True)
    offset = Option(0, "the bytes before such samples", between=(0, 1 << 40), implied=True)

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        if self.offset and self.dtype == "auto":
            raise SpecError(f"{self.name}: offset needs a dtype")

    def fit_numbers(self, values: NDArray[np.int64], channels: int) -> Sequence[int]:
        """The parameters for these samples, of which there is at least one."""
        return ()

    def run_numbers(self, channel: Channel, samples: Samples) -> Iterable[Finding] | None:
        """Receive the parameters, and draw every sample."""
        raise NotImplementedError

    def layout_of(self, block: bytes) -> Layout | None:
        """What the options or the header say. Without either, every byte is a sample."""
        if self.dtype == "auto":
            return recognise(block)
        offset, sample_type = min(self.offset, len(block)), _TYPES[self.dtype]
        return Layout(offset, (len(block) - offset) // sample_type[0], *sample_type)

    def fit(self, block: bytes) -> Sequence[int]:
        layout = self.layout_of(block) or Layout(0, len(block))
        parameters = _describe(layout, len(block))
        if not layout.count:
            return parameters
        stored = stored_samples(block, layout)
        extent = Extent.of(stored)
        return [*parameters, *extent.parameters(), *self.fit_numbers(extent.seen(stored), layout.channels)]

    def run(self, channel: Channel) -> Iterable[Finding] | None:
        layout, findings = _receive_layout(channel), None
        other_bytes = channel.size - layout.count * layout.width
        text = TextCode(other_bytes) if other_bytes else None
        if text:
            text.draw(channel, layout.offset)
        if layout.count:
            samples = Samples(channel, layout, Extent.receive(channel))
            findings = self.run_numbers(channel, samples)
            if samples.drawn < samples.count:
                raise ModelError("run_numbers stopped before the last sample")
        if text:
            text.draw(channel, channel.size - layout.end)
        return findings

    def memory(self, size: int) -> int:
        """A subclass adds its own. Any byte may be a sample, which is held twice as an int64."""
        return TextCode.memory(size) + 16 * size + (64 << 10)


def preamble_bits(values: NDArray[np.int64]) -> float:
    """What a NumericModel pays beside its subclass's bits, for these samples stored with no header."""
    return math.log2(len(_TYPES)) + 3 * integer_bits(0) + Extent.of(values).bits(len(values))


def _describe(layout: Layout, size: int) -> list[int]:
    sample_type = layout.width, layout.is_signed, layout.is_big_endian and layout.width > 1
    return [list(_TYPES.values()).index(sample_type), layout.offset, size - layout.end, layout.channels - 1]


def _receive_layout(channel: Channel) -> Layout:
    sample_type = list(_TYPES.values())[channel.parameter(len(_TYPES))]
    before, after, channels = receive_integer(channel), receive_integer(channel), receive_integer(channel) + 1
    count, spare = divmod(channel.size - before - after, sample_type[0])
    if count < 0 or spare or channels > MAX_CHANNELS:
        raise DamagedError("the samples do not fit the block")
    return Layout(before, count, *sample_type, channels)
