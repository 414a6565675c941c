"""What `lasso` sends for each channel, and how the samples are then drawn."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from mdlzip.kit import (
    Channel,
    DamagedError,
    Samples,
    Table,
    compiled,
    integer_bits,
    receive_between,
    receive_integer,
    table_of,
    zeros,
)
from mdlzip.plugins.lags.regression import Grids
from mdlzip.plugins.lasso.dictionary import Dictionary
from mdlzip.plugins.lasso.fits import Fits
from mdlzip.plugins.lasso.noise import MEMORIES, NORMAL, Noise, Setting

LEAST_FRAME = 64
LEAST_ROWS = 16
"""Shorter channels cannot pay for their own parameters, and are taken as one sequence."""


class Level(NamedTuple):
    """Where a channel lies. As a predictor, the last sample inside the fences stands in for one outside."""

    centre: int
    lower: int
    upper: int


class Header(NamedTuple):
    """What a channel sends before its fits."""

    level: Level
    dictionary: Dictionary
    frames: Sequence[int]
    """The rows in each. Together they are all but the first."""
    shape: int
    memory: int
    sigma_place: int

    @classmethod
    def receive(cls, channel: Channel, grids: Grids, dictionary: Dictionary) -> Header:
        centre = receive_between(channel, grids.low, grids.high)
        level = Level(centre, grids.low, grids.high)
        if channel.parameter(2):
            lower = receive_between(channel, grids.low, centre)
            level = Level(centre, lower, receive_between(channel, centre, grids.high))
        if channel.parameter(2):
            dictionary.lags = channel.parameter(dictionary.lags + 1)
            dictionary.cross_lags = channel.parameter(dictionary.cross_lags + 1)
        frames = _receive_frames(channel, grids.length)
        shape = channel.parameter(NORMAL + 1)
        memory = MEMORIES[channel.parameter(len(MEMORIES))]
        return cls(level, dictionary, frames, shape, memory, channel.parameter(grids.sigmas))

    def described(self, grids: Grids, whole: Dictionary) -> list[tuple[int, float]]:
        """Each parameter, with its bits. `whole` is the dictionary that the options give."""
        centre, lower, upper = self.level
        is_fenced, is_cut = (lower, upper) != (grids.low, grids.high), self.dictionary.size < whole.size
        uniform = [(centre, grids.cells), (int(is_fenced), 2)]
        uniform += [(lower, centre - grids.low + 1), (upper, grids.high - centre + 1)] * is_fenced
        uniform += [(int(is_cut), 2)]
        if is_cut:
            uniform += [
                (self.dictionary.lags, whole.lags + 1),
                (self.dictionary.cross_lags, whole.cross_lags + 1),
            ]
        noise = [(self.shape, NORMAL + 1), (MEMORIES.index(self.memory), len(MEMORIES))]
        return [
            *((value, math.log2(choices)) for value, choices in uniform),
            *((value, integer_bits(value)) for value in _frame_parameters(self.frames)),
            *((value, math.log2(choices)) for value, choices in [*noise, (self.sigma_place, grids.sigmas)]),
        ]

    def setting(self, grids: Grids) -> Setting:
        return Setting(self.shape, self.memory, grids.sigma(self.sigma_place))


def _frame_parameters(frames: Sequence[int]) -> list[int]:
    if len(frames) == 1:
        return [0]
    unit = math.gcd(*frames[:-1])
    return [len(frames) - 1, unit // LEAST_FRAME - 1, *(rows // unit - 1 for rows in frames[:-1])]


def _receive_frames(channel: Channel, rows: int) -> list[int]:
    cuts, frames = receive_integer(channel), []
    if 0 < cuts <= rows // LEAST_FRAME:
        unit, lengths = LEAST_FRAME * (receive_integer(channel) + 1), zeros(cuts, "q")
        _receive_integers(channel, lengths)
        frames = [unit * (length + 1) for length in lengths]
    if len(frames) < cuts or sum(frames) >= rows:
        raise DamagedError("the frames do not fit the samples")
    return [*frames, rows - sum(frames)]


@compiled
def _receive_integers(channel: Channel, integers: Table) -> None:
    for at in range(len(integers)):
        integers[at] = receive_integer(channel)


class Predictor:
    """Keeps each channel's distances from its centre in the dictionary's planes."""

    def __init__(self, whole: Dictionary, levels: Sequence[Level], first_frames: Sequence[int]) -> None:
        self._whole, self._frames = whole, table_of(first_frames, "q")
        self._centres, self._lowers, self._uppers = (
            table_of(each, "q") for each in zip(*levels, strict=True)
        )
        self._planes = zeros((whole.channels + 1) * whole.stride, "d")

    @compiled
    def draw(self, channel: Channel, samples: Samples, fits: Fits, noise: Noise) -> None:
        for at in range(self._whole.channels * self._whole.stride, len(self._planes)):
            self._planes[at] = 1.0
        for which in range(self._whole.channels):
            value = samples.uniform(channel, samples.low, samples.high)
            for row in range(-self._whole.reach, 0):
                self._keep(which, row, value, 0.0)
        which = row = 0
        while samples.drawn < samples.count:
            value = noise.draw(channel, samples, which, self._mean(fits, which, row))
            self._keep(which, row, value, self._planes[self._whole.plane(which) + row - 1])
            which += 1
            if which == self._whole.channels:
                which, row = 0, row + 1

    def _mean(self, fits: Fits, which: int, row: int) -> float:
        if row == fits.stops[self._frames[which]]:
            self._frames[which] += 1
        return fits.total(self._frames[which], self._planes, row) + self._centres[which]

    def _keep(self, which: int, row: int, value: int, stand_in: float) -> None:
        is_inside = self._lowers[which] <= value <= self._uppers[which]
        distance = float(value - self._centres[which])
        self._planes[self._whole.plane(which) + row] = distance if is_inside else stand_in


def channels_of(count: int, channels: int) -> int:
    """How many are kept apart."""
    rows = count // channels
    return channels if rows >= LEAST_ROWS and channels <= LEAST_ROWS * rows else 1


def grids_of(count: int, channels: int, which: int, low: int, high: int) -> Grids:
    """For the samples of one channel that are predicted."""
    return Grids(len(range(which, count, channels)) - 1, low, high, 0)
