"""The families as reference classes, in which each channel has its own best member."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from mdlzip.kit import Hindsight, NumericClass
from mdlzip.plugins.parametric.models import NormalOptions, working_memory

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from mdlzip.plugins.parametric.counts import CountCode


class _ParametricClass(NumericClass):
    def memory(self, size: int) -> int:
        return super().memory(size) + working_memory(size)


class _CountClass(_ParametricClass):
    def code(self) -> CountCode:
        raise NotImplementedError

    def hindsight_numbers(self, values: NDArray[np.int64], channels: int) -> Hindsight:
        from mdlzip.plugins.parametric.likelihood import by_channel

        code, low, high = self.code(), int(values.min()), int(values.max())
        best, sizes = 0.0, []
        for counted in by_channel(values, channels):
            best += code.best_bits(counted, code.origin(counted.low))
            sizes.append(counted.size)
        most = high - code.origin(low)
        if low < 0 and channels > 1:  # Each has an origin of its own, which the range does not give away.
            return Hindsight(best)
        if not most:
            return Hindsight(best, 0.0, "bound")
        ideal = sum(sizes.count(size) * math.log2(code.sums(size, most).total()) for size in set(sizes))
        return Hindsight(best, ideal, "bound", sum(code.asymptotic_regret(size, most) for size in sizes))


class PoissonClass(_CountClass):
    """A Poisson distribution for each channel."""

    name = "poisson"

    def code(self) -> CountCode:
        from mdlzip.plugins.parametric.counts import PoissonCode

        return PoissonCode("nml")


class GeometricClass(_CountClass):
    """A geometric distribution for each channel."""

    name = "geometric"

    def code(self) -> CountCode:
        from mdlzip.plugins.parametric.counts import GeometricCode

        return GeometricCode("nml")


class NormalClass(NormalOptions, _ParametricClass):
    """A rounded normal distribution for each channel."""

    name = "normal"

    def hindsight_numbers(self, values: NDArray[np.int64], channels: int) -> Hindsight:
        from mdlzip.plugins.parametric.fences import Fence
        from mdlzip.plugins.parametric.likelihood import by_channel

        code, low, high = self.code_in("two-part"), int(values.min()), int(values.max())
        best = ideal = 0.0
        for counted in by_channel(values, channels):
            best += code.best_bits(counted, 0)
            ideal += code.asymptotic_regret(Fence(low, high, counted.size, 0))
        return Hindsight(best, ideal, "asymptotic")
