"""The later stages, which predict the first one's error from its past errors by least mean squares."""

from mdlzip.kit import LANES, Table, bit_length, lane_sum, load, scratch, shifted, splat, store, window, zeros
from mdlzip.plugins.samples.lanes import LARGEST, limited

_SLACK = 4096
_LONG_RATE, _LONG_CLIP, _LEAST_POWER = 0.27, 1.2, 0.1
_TRUST_RATE, _TRUST_CLIP, _MOST_TRUST = 0.0034, 2.0, 1.5
_REGIMES = 16
_REGIME_RATE, _QUICK_RATE, _SLOW_RATE, _LEAST_LEVEL = 0.017, 0.18, 0.005, 0.1


class Errors:
    """The latest errors of all channels, the newest first."""

    def __init__(self, taps: int) -> None:
        self._taps = taps
        self._errors = zeros(_SLACK + taps, "f")
        self._start = _SLACK
        self._kept = 1 - 1 / taps
        self.energy = _LEAST_POWER * taps

    def latest(self) -> Table:
        return window(self._errors, self._start, self._taps)

    def add(self, error: float) -> None:
        if self._start == 0:
            for at in range(self._taps - LANES, -1, -LANES):
                store(self._errors, _SLACK + at, load(self._errors, at))
            self._start = _SLACK
        # A whole vector is stored, since a CPU stalls on loading one that it has just written a part of.
        store(self._errors, self._start - 1, shifted(load(self._errors, self._start), error))
        self._start -= 1
        self.energy = self.energy * self._kept + error * error + _LEAST_POWER


class LongFilter:
    """Finds tones, pitch and echoes. It learns boldly, and is trusted only as far as it has helped."""

    def __init__(self, taps: int) -> None:
        self._weights = zeros(taps, "f")
        self._trust = 0.5
        self._output = 0.0

    def predict(self, errors: Errors) -> float:
        sums, latest = splat(0.0), errors.latest()
        for at in range(0, len(self._weights), LANES):
            sums = sums + load(self._weights, at) * load(latest, at)
        self._output = limited(lane_sum(sums), LARGEST)
        return self._trust * self._output

    def update(self, errors: Errors, error: float, level: float) -> None:
        miss = limited(error - self._output, _LONG_CLIP * level)
        step = (
            _LONG_RATE * miss / (errors.energy + miss * miss)
        )  # Or one wild sample would wreck the weights.
        latest = errors.latest()
        for at in range(0, len(self._weights), LANES):
            store(self._weights, at, load(self._weights, at) + load(latest, at) * step)

    def judge(self, residual: float, per_scale: float) -> None:
        """`residual` is what is left after every stage."""
        agreement = limited(residual * per_scale, _TRUST_CLIP) * limited(
            self._output * per_scale, _TRUST_CLIP
        )
        self._trust = min(max(self._trust + _TRUST_RATE * agreement, 0.0), _MOST_TRUST)


class Regimes:
    """A short filter for each degree of calm or burst, since a heartbeat is unlike the noise between two."""

    def __init__(self) -> None:
        self._weights = scratch([0.0] * (_REGIMES * LANES), "f")
        self._errors = scratch([0.0] * LANES, "f")
        self._quick = self._slow = _LEAST_LEVEL
        self._at = 0

    def predict(self) -> float:
        return limited(lane_sum(load(self._weights, self._at) * load(self._errors, 0)), LARGEST)

    def update(self, error: float, residual: float, least_rate: float) -> None:
        errors = load(self._errors, 0)
        step = _REGIME_RATE * residual / (lane_sum(errors * errors) + residual * residual + 1.0)
        store(self._weights, self._at, load(self._weights, self._at) + errors * step)
        store(self._errors, 0, shifted(errors, error))
        size = abs(error) + _LEAST_LEVEL
        self._quick += _QUICK_RATE * (size - self._quick)
        self._slow += max(_SLOW_RATE, least_rate) * (size - self._slow)
        burst = self._quick / self._slow
        self._at = LANES * min(bit_length(int(burst * burst * 64.0)), _REGIMES - 1)
