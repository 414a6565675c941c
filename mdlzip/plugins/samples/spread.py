"""How large the next residual is likely to be: a learnt blend of recent sizes, over many spans of time."""

from itertools import accumulate

from mdlzip.kit import LANES, at_least, at_most, lane_sum, load, scratch, store
from mdlzip.plugins.samples.lanes import between

_OWN_SPANS = 12
_OWN_RATES = list(accumulate([0.56] * (_OWN_SPANS - 1), lambda rate, step: rate * step, initial=0.5))
_SHARED_RATES = [1.0, *_OWN_RATES[:5:2]]
_STEADY_SPAN = 6
_LEAST_SCALE, _LEAST_SIZE, _GREATEST_SURPRISE = 0.002, 1e-4, 20.0
_LEARNING_RATE, _LEAST_WEIGHT, _MOST_WEIGHT, _MOST_SHARE = 0.0085, 0.002, 4.0, 4.0
_FREEDOM = 12.0  # The blend is fitted as the scale of a Student distribution with this many degrees.
_MOST_OVER_LEVEL = 32.0


class Surprises:
    """In the last lanes: by what factor all channels' residuals have lately exceeded their usual size."""

    def __init__(self) -> None:
        self.factors = scratch([0.0] * _OWN_SPANS + [1.0] * len(_SHARED_RATES), "f")
        self._rates = scratch([0.0] * _OWN_SPANS + _SHARED_RATES, "f")

    def add(self, factor: float) -> None:
        factors = load(self.factors, 0)
        store(self.factors, 0, factors + (factor - factors) * load(self._rates, 0))


class Spread:
    def __init__(self, first_size: float) -> None:
        is_own = [1.0] * _OWN_SPANS + [0.0] * (LANES - _OWN_SPANS)
        self._is_own = scratch(is_own, "f")
        self._rates = scratch(_OWN_RATES + [0.0] * (LANES - _OWN_SPANS), "f")
        self._sizes = scratch([first_size * own for own in is_own], "f")
        self._guesses = scratch([0.0] * LANES, "f")
        self._weights = scratch([1 / LANES] * LANES, "f")

    def predict(self, surprises: Surprises) -> float:
        guesses = load(self._sizes, 0) + load(surprises.factors, 0) * self._sizes[_STEADY_SPAN]
        store(self._guesses, 0, guesses)
        return lane_sum(guesses * load(self._weights, 0)) + _LEAST_SCALE

    def update(
        self, surprises: Surprises, size: float, per_scale: float, level: float, least_rate: float
    ) -> None:
        square = size * per_scale * size * per_scale
        slope = (_FREEDOM + 1.0) * square / (1.1 * _FREEDOM + square) - 1.0
        shares = at_most(load(self._guesses, 0) * per_scale, _MOST_SHARE)
        weights = load(self._weights, 0) * (shares * (_LEARNING_RATE * slope) + 1.0)
        store(self._weights, 0, between(weights, _LEAST_WEIGHT, _MOST_WEIGHT))
        size += _LEAST_SIZE
        surprises.add(min(size / self._sizes[_STEADY_SPAN], _GREATEST_SURPRISE))
        sizes = load(self._sizes, 0)
        sizes = sizes + (size - sizes) * at_least(load(self._rates, 0), least_rate) * load(self._is_own, 0)
        # Without the cap, one wild sample would make the next ten thousand dear.
        store(self._sizes, 0, at_most(sizes, _MOST_OVER_LEVEL * level))
