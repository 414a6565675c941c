"""The geometric distribution, and those that predict its samples: each stops at j with a known chance."""

from mdlzip.plugins.parametric.portable import STIRLING_FROM, exp_minus, log1p, stirling_error, tilt

_SMOOTH_START, _SMOOTH_STOPS = 1024.0, 256.0
_TILT_SUMMED_BELOW = 32.0
_NEGLIGIBLE = 2.0**-54
_FARTHEST = 2.0**55


class Waiting:
    """A count that, having reached j, stops at odds of `stops` to `start` + `step` j.

    The step is 0 for the geometric, 1 for Jeffreys' mixture, and -1 for a part of a known sum.
    """

    def __init__(self) -> None:
        self.centre, self._is_smooth, self._is_tilted = 0, False, False
        self.scale = self._start = self._stops = self._step = self._untilt = 1.0
        self._rate = self._slope = self._curvature = 0.0

    def aim(self, start: float, stops: float, step: float, is_tilted: bool) -> None:
        """Tilted, Jeffreys' mixture becomes sequential NML."""
        if step == 0.0 and self._step == 0.0 and start == self._start and stops == self._stops:
            return  # A two-part code's never changes.
        self._start, self._stops, self._step, self._is_tilted = start, stops, step, is_tilted
        self.scale = start / stops
        self._is_smooth = step == 0.0 or (start >= _SMOOTH_START and stops >= _SMOOTH_STOPS)
        if self._is_smooth:
            # The rate of stopping, to the second order in j. The tilt varies by less than 1e-7 here.
            near, far = 1.0 / start, 1.0 / (start + stops)
            gap = step * stops * near * far
            self._rate, self._slope = log1p(stops * near), gap * -0.5
            self._curvature = step * gap * (near + far) * (1 / 6)
        elif is_tilted:
            self._untilt = 1.0 / _mean_tilt(start - 0.5, stops)

    def below(self, value: int) -> float:
        if value <= 0:
            return 0.0
        j = float(value)
        if self._is_smooth:
            return 1.0 - exp_minus(j * self._mean_rate(j))
        if self._step < 0.0:
            return 1.0 - _passes(self._start - j + 1.0, j, self._stops) if j <= self._start else 1.0
        reached = _passes(self._start, j, self._stops)
        if self._is_tilted:
            reached *= _mean_tilt(self._start - 0.5 + j, self._stops) * self._untilt
        return 1.0 - reached

    def near(self, share: float) -> int:
        nats = log1p(share / max(1.0 - share, _NEGLIGIBLE))
        j = nats / self._mean_rate(nats / self._rate) if self._is_smooth else nats * self.scale
        return int(min(j, _FARTHEST))

    def _mean_rate(self, j: float) -> float:
        return self._rate + (j - 1.0) * (self._slope + (j - 0.5) * self._curvature)


def _passes(start: float, count: float, stops: float) -> float:
    """The product of x / (x + stops) over `count` values of x from `start` up."""
    product = 1.0
    while count > 0.0 and (start < STIRLING_FROM or count <= 8.0):
        product *= start / (start + stops)
        start, count = start + 1.0, count - 1.0
    if count == 0.0:
        return product
    # Stirling's formula for four factorials, arranged so that no large terms cancel.
    end, both = start + count, start + count + stops
    nats = count * log1p(stops / end) + stops * log1p(count / (start + stops))
    nats -= (start - 0.5) * log1p(count * stops / (start * both))
    nats += (stirling_error(start) - stirling_error(start + stops)) - (
        stirling_error(end) - stirling_error(both)
    )
    return product * exp_minus(max(nats, 0.0))


def _mean_tilt(total: float, seen: float) -> float:
    """The mean under Jeffreys' mixture of sequential NML's extra weight, once the sum has reached `total`.

    This is the normaliser. Past its first terms the series telescopes, to the first order in 1 / total.
    """
    mean, reached = 0.0, 1.0
    while total < _TILT_SUMMED_BELOW and reached > _NEGLIGIBLE:
        share = reached / (total + seen + 0.5)
        mean += share * seen * tilt(total) / tilt(total + seen + 1.0)
        reached, total = share * (total + 0.5), total + 1.0
    excess = seen * (seen + 1.0) / (24.0 * (seen + 2.0) * (total - 0.5) * (total + seen + 1.5))
    return mean + reached * (1.0 + excess)
