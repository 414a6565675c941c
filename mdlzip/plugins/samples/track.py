"""Joins the stages: all that is learnt of one channel, and what the channels share."""

from mdlzip.plugins.samples.filters import Errors, LongFilter, Regimes
from mdlzip.plugins.samples.lattice import backward_errors
from mdlzip.plugins.samples.orders import JOINT_STAGES, Loudness, Orders
from mdlzip.plugins.samples.spread import Spread, Surprises

_LEVEL_RATE, _LEAST_LEVEL = 0.1, 0.3


class Shared:
    def __init__(self, channels: int, taps: int) -> None:
        self.joint_errors, self.loudness = backward_errors(JOINT_STAGES), Loudness(channels)
        self.errors = Errors(taps)
        self.surprises = Surprises()


class Track:
    """`predict` sets `mean` and `scale`. The stages see steps from one sample to the next."""

    def __init__(self, channels: int, taps: int, span: int) -> None:
        self._orders, self._long, self._regimes = Orders(channels), LongFilter(taps), Regimes()
        self._level = span / 256 + _LEAST_LEVEL
        self._spread = Spread(self._level)
        self._previous = span / 2
        self._first_step = self._seen = self.mean = self.scale = 0.0

    def predict(self, shared: Shared) -> None:
        # Each stage waits long on its own sums. In this order, a CPU has other work for those waits.
        self._orders.predict(shared.joint_errors)
        self.scale = self._spread.predict(shared.surprises)
        later_stages = self._regimes.predict() + self._long.predict(shared.errors)
        self._first_step = self._orders.average()
        self.mean = self._previous + later_stages + self._first_step

    def update(self, shared: Shared, value: float) -> None:
        step, residual, per_scale = value - self._previous, value - self.mean, 1.0 / self.scale
        if not self._seen:  # The first sample tells where a channel lies, and nothing of how it moves.
            step = residual = 0.0
        error, least_rate = step - self._first_step, 1.0 / (self._seen + 2.0)
        self._level += _LEVEL_RATE * (abs(error) + _LEAST_LEVEL - self._level)
        self._regimes.update(error, residual, least_rate)
        self._spread.update(shared.surprises, abs(residual), per_scale, self._level, least_rate)
        self._long.judge(residual, per_scale)
        self._orders.update(shared.joint_errors, shared.loudness, step, error, self._level)
        self._long.update(shared.errors, error, self._level)
        shared.errors.add(error)
        self._previous = value
        self._seen += 1.0
