"""The samples as the encoder holds them: in the dictionary's planes, as the stream's predictor will."""

import functools
from collections.abc import Sequence

import numpy as np

from mdlzip.plugins.lags.outliers import find_fences, is_outlier, tamed_distances
from mdlzip.plugins.lags.products import Floats, Integers
from mdlzip.plugins.lags.regression import Grids
from mdlzip.plugins.lasso.dictionary import Dictionary
from mdlzip.plugins.lasso.stream import Level, grids_of

ALL_SOURCES = 16
"""Among more channels than this, a fit looks only at those that are most like its own."""

_WILD = 1.25
_SOURCES, _BAND, _RANKED_ROWS = 10, 512, 4096


class Series:
    def __init__(self, values: Integers, whole: Dictionary, levels: Sequence[Level] = ()) -> None:
        self.whole, self._values = whole, values
        self.low, self.high = int(values.min()), int(values.max())
        self.levels = list(levels) or [self._plain_level(which) for which in range(whole.channels)]
        self._table = np.zeros((whole.channels + 1, whole.stride))
        self._table[-1] = 1.0
        self.planes = self._table.ravel()
        for which, level in enumerate(self.levels):
            self.place(which, level)

    def grids(self, which: int) -> Grids:
        return grids_of(len(self._values), self.whole.channels, which, self.low, self.high)

    def samples(self, which: int) -> Integers:
        return np.ascontiguousarray(self._values[which :: self.whole.channels])

    def place(self, which: int, level: Level) -> None:
        self.levels[which], samples, reach = level, self.samples(which), self.whole.reach
        if level[1:] == (self.low, self.high):
            distances = samples - level.centre
        else:
            distances = tamed_distances(samples, level[1:], level.centre)
        self._table[which, :reach] = distances[0]
        self._table[which, reach : reach + len(samples) - 1] = distances[1:]

    def fenced_level(self, which: int) -> Level | None:
        """If some samples are wild: mostly alone, or well apart from the rest. Loud passages are neither."""
        samples = self.samples(which)
        if not (fences := find_fences(samples)):
            return None
        is_outside = is_outlier(samples, fences)
        places = np.flatnonzero(is_outside)
        beyond = np.maximum(fences[0] - samples[places], samples[places] - fences[1])
        are_alone = 3 * np.count_nonzero(np.diff(places) <= 4) < len(places)
        are_apart = 2 * np.count_nonzero(beyond > 4 * (fences[1] - fences[0])) > len(places)
        if not (are_alone or are_apart):
            return None
        level = Level(_centre(samples[~is_outside]), *fences)
        wild, tame = map(_roughness, (samples, tamed_distances(samples, fences, level.centre)))
        return level if wild > _WILD * tame else None

    def features(self, dictionary: Dictionary, sources: Sequence[int]) -> Integers:
        """Those of the target, of these other channels, and the constant."""
        ranges = map(dictionary.features_of, [dictionary.target, *sorted(sources)])
        return np.array([*(feature for each in ranges for feature in each), dictionary.size - 1])

    def sources(self, which: int) -> list[int]:
        if self.whole.channels <= ALL_SOURCES:
            return [other for other in range(self.whole.channels) if other != which]
        return self._likest[which]

    def _plain_level(self, which: int) -> Level:
        return Level(_centre(self.samples(which)), self.low, self.high)

    @functools.cached_property
    def _likest(self) -> list[list[int]]:
        """By the correlations of what each channel's last sample leaves unexplained, at lags 0 to 2."""
        news, likest = self._innovations(), []
        for first in range(0, len(news), _BAND):
            start = max(first - _BAND, 0)
            own, others = news[first : first + _BAND], news[start : first + 2 * _BAND]
            distances = np.arange(first, first + len(own))[:, None] - np.arange(start, start + len(others))
            scores = np.abs(own @ others.T) * (distances > 0)
            for lag in (1, 2):
                np.maximum(scores, np.abs(own[:, lag:] @ others[:, :-lag].T), out=scores)
            scores[distances == 0] = -1.0
            likest += (np.argsort(-scores, kind="stable")[:, :_SOURCES] + start).tolist()
        return likest

    def _innovations(self) -> Floats:
        rows = self._table[:-1, self.whole.reach - 1 :][:, :_RANKED_ROWS]
        now, before = rows[:, 1:], rows[:, :-1]
        slopes = np.einsum("ij,ij->i", now, before) / (np.einsum("ij,ij->i", before, before) + 1e-9)
        news = now - slopes[:, None] * before
        return news / np.sqrt(np.einsum("ij,ij->i", news, news) + 1e-9)[:, None]


def _roughness(samples: Integers) -> float:
    jumps = np.diff(samples).astype(np.float64)
    return float(np.einsum("i,i", jumps, jumps))


def _centre(samples: Integers) -> int:
    return min(max(round(float(samples.mean())), int(samples.min())), int(samples.max()))
