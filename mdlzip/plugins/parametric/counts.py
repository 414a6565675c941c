"""The Poisson and geometric codes. Both depend on the past only through its length and its sum.

If the least value of a channel's range is negative, its counts are measured from there.
"""

import math
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Channel, Samples, receive_between, receive_integer, zeros
from mdlzip.plugins.parametric.fences import Fence
from mdlzip.plugins.parametric.katz import Katz
from mdlzip.plugins.parametric.ladder import Ladder
from mdlzip.plugins.parametric.likelihood import Counted, geometric_bits, poisson_bits
from mdlzip.plugins.parametric.portable import exp_minus, log1p
from mdlzip.plugins.parametric.stream import Row
from mdlzip.plugins.parametric.sums import MOST_SUM, Sums
from mdlzip.plugins.parametric.waiting import Waiting

_FIRST, _LEARNING, _FIXED, _SHARING = range(4)
_STAGES = {"jeffreys": _FIRST, "snml": _FIRST, "two-part": _FIXED, "nml": _SHARING, "luckiness": _SHARING}
_TILTED_BELOW = 1 << 16  # Past this sum, the tilts of all later samples together are worth under 1e-5 bit.


class PoissonCurve(Katz):
    def learnt(self, total: float, seen: int, is_tilted: bool) -> None:
        """The negative binomial."""
        self.aim((total + 0.5) / (seen + 1), 1.0 / (seen + 1), total if is_tilted else -1.0)

    def fixed(self, mean: float) -> None:
        self.aim(mean, 0.0, -1.0)

    def sharing(self, total: float, others: int) -> None:
        """The binomial."""
        self.aim(total / others, -1.0 / others, -1.0)


class GeometricCurve(Waiting):
    def learnt(self, total: float, seen: int, is_tilted: bool) -> None:
        self.aim(total + 0.5, float(seen), 1.0, is_tilted)

    def fixed(self, mean: float) -> None:
        self.aim(mean, 1.0, 0.0, False)

    def sharing(self, total: float, others: int) -> None:
        """Every way to share out the total is as likely."""
        self.aim(total, float(others), -1.0, False)


class CountDrawer:
    """A lane is learning from its `counts` samples so far, or sharing its `sums` among those still to come.

    What a lane learns is summed in `reals`, which cannot overflow. A fixed lane has its mean there.
    """

    def __init__(self, ladder: Ladder[PoissonCurve | GeometricCurve], is_tilted: bool, lanes: int) -> None:
        self.ladder, self._is_tilted = ladder, is_tilted
        self.stages, self.counts, self.sums = (zeros(lanes, "q") for _ in range(3))
        self.reals = zeros(lanes, "d")

    def draw(self, channel: Channel, samples: Samples, lane: int, low: int, high: int) -> None:
        stage, count, origin = self.stages[lane], self.counts[lane], min(low, 0)
        if stage == _FIRST or (stage == _SHARING and count == 1):
            value = self.sums[lane]
            samples.settle(channel, origin + value)
            self.stages[lane] = _LEARNING if stage == _FIRST else stage
        else:
            if stage == _LEARNING:
                total = self.reals[lane]
                self.ladder.curve.learnt(total, count, self._is_tilted and total < _TILTED_BELOW)
            elif stage == _FIXED:
                self.ladder.curve.fixed(self.reals[lane])
            else:
                self.ladder.curve.sharing(float(self.sums[lane]), count - 1)
            value = self.ladder.draw(channel, samples, lane, origin, low, high)
        if stage == _SHARING:
            self.counts[lane], self.sums[lane] = count - 1, max(self.sums[lane] - value, 0)
        elif stage != _FIXED:
            self.counts[lane], self.reals[lane] = count + 1, self.reals[lane] + value


class CountCode:
    """A subclass gives the family. `arc` is the Fisher distance from a mean of 0; `mean_at` undoes it."""

    columns: ClassVar[tuple[str, ...]] = ("origin", "mean")
    curve: ClassVar[type[PoissonCurve | GeometricCurve]]

    def __init__(self, form: str, luck: float = 0.0) -> None:
        self._form, self._luck = form, luck

    def bits(self, counted: Counted, origin: int, mean: float) -> float:
        raise NotImplementedError

    def around(self, mean: float) -> tuple[float, float]:
        """The counts that have a probability of more than about 2**-50."""
        raise NotImplementedError

    def arc(self, mean: float) -> float:
        raise NotImplementedError

    def mean_at(self, arc: float) -> float:
        raise NotImplementedError

    def reach(self, counted: Counted) -> tuple[float, float]:
        origin = self.origin(counted.low)
        low, high = self.around(counted.mean(origin))
        # Counts that reach 0 may go on below it, and then start from a least one that has yet to be found.
        return (low if low and not origin else origin - high), origin + high

    def origin(self, low: int) -> int:
        return min(low, 0)

    def best_bits(self, counted: Counted, origin: int) -> float:
        return self.bits(counted, origin, counted.mean(origin))

    def sums(self, count: int, most: int) -> Sums:
        return Sums(self.curve is GeometricCurve, count, most, self._luck)

    def asymptotic_regret(self, count: int, most: int) -> float:
        from mdlzip import theory  # Slow to import, and only reports need it.

        family = theory.Geometric if self.curve is GeometricCurve else theory.Poisson
        return family(max_mean=most).asymptotic_regret(count)

    def fit(self, values: NDArray[np.int64], counted: Counted, fence: Fence) -> list[int]:
        origin, stage = self.origin(fence.low), self._stage(fence)
        if stage == _FIRST:
            return [int(values[0]) - origin]
        if stage == _SHARING:
            return [int(((counted.values - origin) * counted.times).sum())]
        points, step = self._grid(fence)
        nearest = int(self.arc(counted.mean(origin)) / step)
        neighbours = range(max(min(nearest, points - 1) - 1, 0), min(nearest + 2, points))
        return [min(neighbours, key=lambda at: self.bits(counted, origin, self.mean_at((at + 0.5) * step)))]

    def drawer(self, lanes: int, count: int) -> CountDrawer:
        ladder = Ladder(self.curve(), lanes, count * (self._form == "two-part"))
        return CountDrawer(ladder, self._form == "snml", lanes)

    def receive(self, channel: Channel, drawer: CountDrawer, lane: int, fence: Fence) -> None:
        stage = drawer.stages[lane] = self._stage(fence)
        if stage == _FIRST:
            drawer.sums[lane] = receive_integer(channel)
        elif stage == _SHARING:
            drawer.counts[lane] = fence.inliers
            drawer.sums[lane] = self.sums(fence.inliers, _most(fence)).receive(channel)
        else:
            points, step = self._grid(fence)
            drawer.reals[lane] = self.mean_at((receive_between(channel, 0, points - 1) + 0.5) * step)

    def describe(
        self, drawer: CountDrawer, lane: int, fence: Fence, counted: Counted, samples: Samples
    ) -> Row:
        origin = self.origin(fence.low)
        mean = drawer.reals[lane] if drawer.stages[lane] == _FIXED else counted.mean(origin)
        zero = samples.zero + samples.unit * origin
        return int(zero), zero + samples.unit * mean

    def overflows(self, fence: Fence) -> bool:
        return _STAGES[self._form] == _SHARING and fence.inliers * _most(fence) >= MOST_SUM

    def _stage(self, fence: Fence) -> int:
        return _FIRST if self.overflows(fence) else _STAGES[self._form]

    def _grid(self, fence: Fence) -> tuple[int, float]:
        """How many equal steps of at most sqrt(12 / n) reach the greatest count, and their size."""
        length = self.arc(float(_most(fence)))
        points = math.ceil(length * math.sqrt(fence.inliers / 12))
        return points, length / points


class PoissonCode(CountCode):
    curve = PoissonCurve

    def bits(self, counted: Counted, origin: int, mean: float) -> float:
        return poisson_bits(counted, origin, mean)

    def around(self, mean: float) -> tuple[float, float]:
        return max(math.sqrt(mean) - 4.5, 0.0) ** 2, (math.sqrt(mean) + 4.5) ** 2

    def arc(self, mean: float) -> float:
        return 2.0 * math.sqrt(mean)

    def mean_at(self, arc: float) -> float:
        return arc * arc / 4.0


class GeometricCode(CountCode):
    curve = GeometricCurve

    def bits(self, counted: Counted, origin: int, mean: float) -> float:
        return geometric_bits(counted, origin, mean)

    def around(self, mean: float) -> tuple[float, float]:
        return 0.0, 32 * (mean + 1)

    def arc(self, mean: float) -> float:
        """2 asinh(sqrt(mean))"""
        return log1p(2.0 * (mean + math.sqrt(mean * (1.0 + mean))))

    def mean_at(self, arc: float) -> float:
        decay = exp_minus(arc)
        return (1.0 - decay) * (1.0 - decay) / (4.0 * decay)


def _most(fence: Fence) -> int:
    return fence.high - min(fence.low, 0)
