"""The stream, as `run` reads it. docs/numeric.md says what it holds."""

import math

from mdlzip.kit import (
    TREE_SIZE,
    Channel,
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
    if cost == "symbols":
        _draw_symbols(channel, samples, edges, _LevelCounts(_receive_levels(channel, samples)))
    else:
        grid, gaussian = Grid(samples.low, samples.high), Gaussian(samples.low, samples.high)
        _draw_gaussians(channel, samples, edges, grid, gaussian, cost == "mean")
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


def _between(low: int, high: int) -> int:
    return max(high - low - 1, 0)


class _LevelCounts:
    """KT weights for the values that occur, as the cells of `Samples.cell`."""

    def __init__(self, levels: list[int]) -> None:
        self.cells = len(levels)
        self.levels = table_of(levels + levels[-1:] * (MOST_LEVELS - len(levels)), "q")
        self.tree = zeros(TREE_SIZE, "q")

    def below(self, cell: int) -> int:
        return tree_start(self.tree, cell) if cell < self.cells else tree_total(self.tree)

    def cell_of(self, value: int) -> int:
        cell = 0
        for bit in range(7, -1, -1):
            cell += int(self.levels[cell + (1 << bit) - 1] < value) << bit
        return cell


@compiled
def _draw_uniformly(channel: Channel, samples: Samples) -> None:
    for _ in range(samples.count):
        samples.uniform(channel, samples.low, samples.high)


@compiled
def _draw_symbols(channel: Channel, samples: Samples, edges: Table, counts: _LevelCounts) -> None:
    for segment in range(len(edges) - 1):
        tree_fill(counts.tree, 1, counts.cells)
        for _ in range(edges[segment], edges[segment + 1]):
            cell = samples.cell(channel, counts)
            samples.settle(channel, counts.levels[cell])
            tree_add(counts.tree, cell, 2)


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
