"""The stream, as `run` reads it. docs/numeric.md says what it holds."""

import math
from collections.abc import Sequence

from mdlzip.kit import (
    TREE_SIZE,
    Channel,
    DamagedError,
    Gaussian,
    Samples,
    Table,
    compiled,
    integer_bits,
    receive_between,
    receive_integer,
    receive_subset,
    subset_bits,
    subset_parameters,
    table_of,
    tree_add,
    tree_fill,
    tree_start,
    tree_total,
    zeros,
)
from mdlzip.plugins.segments.grid import Grid
from mdlzip.plugins.segments.model import COSTS

MOST_LEVELS = 256
_ODDS_OF_CUTS = 1 / 63  # Six bits that a chance pattern in noise must also pay for.


def receive(channel: Channel, samples: Samples) -> tuple[str, Table]:
    """Draw every sample. Returns the cost's name, and where each segment starts and the last one ends."""
    samples.divide(receive_integer(channel) + 1)
    cost = COSTS[channel.parameter(len(COSTS))]
    if cost == "uniform":
        _draw_uniformly(channel, samples)
        return cost, table_of([0, samples.count], "q")
    edges = _receive_edges(channel, samples.count)
    if cost in ("mean", "normal"):
        grid, gaussian = Grid(samples.low, samples.high), Gaussian(samples.low, samples.high)
        _draw_gaussians(channel, samples, edges, grid, gaussian, cost == "mean")
    else:
        _draw_symbols(channel, samples, edges, _receive_groups(channel, samples, cost))
    return cost, edges


def cut_parameters(cuts: list[int], size: int) -> list[int]:
    return [1, len(cuts) - 1, *subset_parameters((cut - 1 for cut in cuts), size - 1)] if cuts else [0]


def cut_bits(cuts: int, size: int) -> float:
    if not cuts:
        return math.log2(1 + _ODDS_OF_CUTS)
    return math.log2(1 + 1 / _ODDS_OF_CUTS) + integer_bits(cuts - 1) + subset_bits(size - 1, cuts)


def _receive_edges(channel: Channel, size: int) -> Table:
    has_cuts = channel.parameter_reaches(1, _ODDS_OF_CUTS)
    channel.settle_parameter(int(has_cuts))
    lasts = receive_subset(channel, size - 1, receive_integer(channel) + 1) if has_cuts else ()
    edges = zeros(len(lasts) + 2, "q")
    for number, last in enumerate(lasts, 1):
        edges[number] = last + 1
    edges[-1] = size
    return edges


def level_parameters(levels: list[int]) -> list[int]:
    """The least and the greatest are known, so only those between them are sent."""
    inner, between = levels[1:-1], _between(levels[0], levels[-1])
    return [len(inner), *subset_parameters((level - levels[0] - 1 for level in inner), between)]


def level_bits(levels: list[int]) -> float:
    between = _between(levels[0], levels[-1])
    return math.log2(min(between, MOST_LEVELS - 2) + 1) + subset_bits(between, len(levels[1:-1]))


def _receive_levels(channel: Channel, samples: Samples) -> list[int]:
    between = _between(samples.low, samples.high)
    inner = receive_subset(channel, between, channel.parameter(min(between, MOST_LEVELS - 2) + 1))
    return sorted({samples.low, samples.high, *(samples.low + 1 + each for each in inner)})


def bin_parameters(edges: list[int]) -> list[int]:
    """For two or more bins, whose edges rise from 0. The inner ones are sent as multiples of 2**shift."""
    shift = _common_shift(edges[1:-1])
    places = subset_parameters(((edge >> shift) - 1 for edge in edges[1:-1]), edges[-1] - 1 >> shift)
    return [len(edges) - 3, shift, *places]


def bin_bits(edges: list[int]) -> float:
    places = subset_bits(edges[-1] - 1 >> _common_shift(edges[1:-1]), len(edges) - 2)
    return integer_bits(len(edges) - 3) + math.log2((edges[-1] - 1).bit_length()) + places


def _common_shift(edges: list[int]) -> int:
    return min((edge & -edge).bit_length() for edge in edges) - 1


def _receive_bins(channel: Channel, low: int, stop: int) -> list[int]:
    """Their edges."""
    bins = receive_integer(channel) + 2
    if bins > min(MOST_LEVELS, stop - low):
        raise DamagedError("the segments have too many bins")
    shift = channel.parameter((stop - low - 1).bit_length())
    places = receive_subset(channel, stop - low - 1 >> shift, bins - 1)
    return [low, *(low + (place + 1 << shift) for place in places), stop]


def _between(low: int, high: int) -> int:
    return max(high - low - 1, 0)


class _LevelCounts:
    """KT weights for some rising ranges of values. Those from `first` on are the cells of `Samples.cell`."""

    def __init__(self, lasts: list[int]) -> None:
        self.first, self.cells = 0, len(lasts)
        self.lasts = table_of(lasts + lasts[-1:] * (MOST_LEVELS - len(lasts)), "q")
        self.tree = zeros(TREE_SIZE, "q")
        tree_fill(self.tree, 1, self.cells)

    def draw(self, channel: Channel, samples: Samples) -> int:
        level = self.first + samples.cell(channel, self)
        tree_add(self.tree, level, 2)
        return level

    def below(self, cell: int) -> int:
        return self._start(self.first + cell) - (self._start(self.first) if self.first else 0)

    def cell_of(self, value: int) -> int:
        level = 0
        for bit in range(7, -1, -1):
            level += int(self.lasts[level + (1 << bit) - 1] < value) << bit
        return level - self.first

    def _start(self, level: int) -> int:
        return tree_start(self.tree, level) if level < MOST_LEVELS else tree_total(self.tree)


class _Groups:
    """Bins in groups. Only the groups' counts start afresh in each segment."""

    def __init__(self, firsts: list[int], lasts: list[int], starts: Sequence[int]) -> None:
        self.counts = _LevelCounts([lasts[stop - 1] for stop in starts[1:]])
        self._bins = _LevelCounts(lasts)
        self._firsts, self._starts = table_of(firsts, "q"), table_of(starts, "q")

    def draw(self, channel: Channel, samples: Samples) -> None:
        group, bins = self.counts.draw(channel, samples), self._bins
        bins.first, bins.cells = self._starts[group], self._starts[group + 1] - self._starts[group]
        level = bins.draw(channel, samples) if bins.cells > 1 else bins.first
        samples.uniform(channel, self._firsts[level], bins.lasts[level])


def _receive_groups(channel: Channel, samples: Samples, cost: str) -> _Groups:
    if cost == "symbols":
        levels = _receive_levels(channel, samples)
        return _Groups(levels, levels, range(len(levels) + 1))
    edges = _receive_bins(channel, samples.low, samples.high + 1)
    starts = _receive_bins(channel, 0, len(edges) - 1) if cost == "thirds" else range(len(edges))
    return _Groups(edges[:-1], [edge - 1 for edge in edges[1:]], starts)


@compiled
def _draw_uniformly(channel: Channel, samples: Samples) -> None:
    for _ in range(samples.count):
        samples.uniform(channel, samples.low, samples.high)


@compiled
def _draw_symbols(channel: Channel, samples: Samples, edges: Table, groups: _Groups) -> None:
    for segment in range(len(edges) - 1):
        tree_fill(groups.counts.tree, 1, groups.counts.cells)
        for _ in range(edges[segment], edges[segment + 1]):
            groups.draw(channel, samples)


@compiled
def _draw_gaussians(
    channel: Channel, samples: Samples, edges: Table, grid: Grid, gaussian: Gaussian, shares_deviation: bool
) -> None:
    deviation = 0.0
    for segment in range(len(edges) - 1):
        length = edges[segment + 1] - edges[segment]
        if segment == 0 or not shares_deviation:
            evidence = samples.count if shares_deviation else length
            deviation = grid.deviation(channel.parameter(grid.deviations(evidence)), evidence)
        spacing = grid.spacing(deviation, length)
        gaussian.aim(grid.mean(receive_between(channel, 0, grid.means(spacing) - 1), spacing), deviation)
        for _ in range(length):
            gaussian.draw(channel, samples)
