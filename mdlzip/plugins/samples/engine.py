"""The loop over the samples, and their probabilities as the coder's integers."""

from mdlzip.kit import Channel, Samples, compiled_unchecked
from mdlzip.plugins.samples.grids import Grid
from mdlzip.plugins.samples.shape import Shape
from mdlzip.plugins.samples.track import Shared, Track

_SHARED_OUT = 1 << 44
# Rounding can make the distribution function fall by a fraction of a unit, so one would not be enough.
_LEAST_WEIGHT = 2


class Forecast:
    """The cells of the next sample. The first and the last also get the tails, as clipped sound needs."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.shape, self.cells = grid, Shape(), grid.cells
        self.total = _SHARED_OUT + _LEAST_WEIGHT * grid.cells
        self.mean, self.scale = 0.0, 1.0

    def below(self, cell: int) -> int:
        if cell == 0 or cell == self.cells:
            return self.total if cell else 0
        share = self.shape.share_below(self.grid.edge_below(cell) - self.mean, self.scale)
        return int(share * _SHARED_OUT) + _LEAST_WEIGHT * cell

    def cell_of(self, value: int) -> int:
        return self.grid.cell_of(value)

    def cell_near(self, share: float) -> int:
        return self.grid.cell_near(self.mean + self.shape.residual_at(share, self.scale))


def draw_samples(channel: Channel, samples: Samples, grid: Grid, channels: int, taps: int) -> None:
    tracks = [Track(channels, taps, grid.last_place) for _ in range(channels)]
    _draw(channel, samples, Forecast(grid), tracks, Shared(channels, taps))


@compiled_unchecked
def _draw(
    channel: Channel, samples: Samples, forecast: Forecast, tracks: list[Track], shared: Shared
) -> None:
    turn, per_weight = 0, 1.0 / forecast.total
    for _ in range(samples.count):
        track = tracks[turn]
        track.predict(shared)
        forecast.mean, forecast.scale = track.mean, track.scale
        cell, start, stop = samples.guessed_cell(channel, forecast)
        forecast.grid.settle(channel, samples, cell)
        track.update(shared, forecast.grid.place_of(cell))
        forecast.shape.update(start * per_weight, stop * per_weight)
        turn = turn + 1 if turn + 1 < len(tracks) else 0
