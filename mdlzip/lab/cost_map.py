"""Where in a file of any length the bits were spent: along the whole, and byte by byte in a few places."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlzip.archive.meter import Meter
from mdlzip.archive.settings import Settings
from mdlzip.archive.workers import Resources
from mdlzip.archive.writer import Writer
from mdlzip.lab.codelengths import Itemiser

Bits = NDArray[np.float64]

_WINDOW = 4096
_WHOLE = 16 * _WINDOW  # A file of up to this size is kept whole.
_START = 8 * _WINDOW  # Of a longer one, this much is kept, and the costliest windows after it.
_COSTLIEST = 4
_MOST_STEPS, _SHORTEST_STEP = 400, 32


class Excerpt(NamedTuple):
    offset: int
    data: bytes
    bits: Bits


@dataclass(frozen=True)
class CostMap:
    edges: NDArray[np.int64]
    """Offsets that cut the whole file into steps."""
    bits_per_byte: Bits
    """The mean in each step, without parameters."""
    excerpts: list[Excerpt]
    """In the file's order. The first is its start, or all of it."""


def cost_map(stream: BinaryIO, settings: Settings, resources: Resources, meter: Meter) -> CostMap:
    """Encodes a seekable stream from where it stands. Memory is bounded by the blocks in flight."""
    origin, size = stream.tell(), 0
    written = Writer(replace(settings, verify=False), resources, meter, Itemiser()).write(stream)
    start, sums = [np.empty(0)], []
    costliest: list[tuple[float, int, Bits]] = []
    for window in _windows(each.encoded.byte_bits for each in written):
        sums.append(float(window.sum()))
        if size < _WHOLE:
            start.append(window)
        if size >= _START:
            costliest = heapq.nlargest(_COSTLIEST, [*costliest, (sums[-1], -size, window)])
        size += len(window)
    first = np.concatenate(start)
    if size <= _WHOLE:
        kept, steps = {0: first}, _steps(first, 1, size)
    else:
        kept = {0: first[:_START]} | {-place: window for _, place, window in costliest}
        steps = _steps(np.array(sums), _WINDOW, size)
    excerpts = []
    for offset, bits in sorted(kept.items()):
        stream.seek(origin + offset)
        excerpts.append(Excerpt(offset, stream.read(len(bits)), bits))
    return CostMap(*steps, excerpts)


def _windows(blocks: Iterable[Bits | None]) -> Iterator[Bits]:
    """Copies, so that none keeps its block's array alive."""
    window = np.empty(0)
    for rest in blocks:
        while rest is not None and len(rest):
            room = _WINDOW - len(window)
            window, rest = np.concatenate([window, rest[:room]]), rest[room:]
            if len(window) == _WINDOW:
                yield window
                window = np.empty(0)
    if len(window):
        yield window


def _steps(sums: Bits, unit: int, size: int) -> tuple[NDArray[np.int64], Bits]:
    """From the sums of each `unit` bytes."""
    stride = max(-(-len(sums) // _MOST_STEPS), min(_SHORTEST_STEP // unit, len(sums) // _SHORTEST_STEP), 1)
    starts = np.arange(0, len(sums), stride)
    edges = np.append(starts * unit, size)
    return edges, np.add.reduceat(sums, starts) / np.diff(edges)
