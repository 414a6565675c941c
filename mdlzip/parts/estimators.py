"""Estimators: rules that turn a byte's count into its integer weight."""

from typing import Protocol

from mdlzip.kit import table_of

FINEST_ALPHA = 100_000
"""The largest denominator with which the bits of a 1 GiB block fit a count tree."""


class Estimator(Protocol):
    unseen: int
    """The weight of a byte with count 0."""

    def increment(self, weight: int) -> int:
        """How much a weight grows when its byte is seen once more."""


class PlainCounts:
    """The count itself, for a two-part code to fit its parameters to."""

    def __init__(self) -> None:
        self.unseen = 0

    def increment(self, weight: int) -> int:
        return 1


class DirichletEstimator:
    """Count + alpha, scaled to integers. An alpha of 1/2 is KT, and 1 is Laplace."""

    def __init__(self, alpha: float) -> None:
        from fractions import Fraction

        self.unseen, self._step = Fraction(alpha).limit_denominator(FINEST_ALPHA).as_integer_ratio()

    def increment(self, weight: int) -> int:
        return self._step


class SeenKTEstimator:
    """KT over only the symbols that have been seen."""

    def __init__(self) -> None:
        self.unseen = 0

    def increment(self, weight: int) -> int:
        return 2 if weight else 3


# The fixed-point scale. It makes the first four weights exact, since high orders use little else, and
# rounds the rest unusually well. The weights of a 1 GiB block still fit a count tree.
_ONE = 375_624
_E = 1_021_052
_TABULATED = 64


class SNMLEstimator:
    """(k + 1)**(k + 1) / k**k for count k, in fixed point.

    That lies between ek and e(k + 1), so a weight tells its own count.
    """

    def __init__(self) -> None:
        self._exact = table_of(map(_exact_weight, range(_TABULATED)), "q")
        self.unseen = self._exact[0]

    def increment(self, weight: int) -> int:
        count = weight // _E + 1
        return (self._exact[count] if count < _TABULATED else _series_weight(count)) - weight


def _exact_weight(count: int) -> int:
    doubled = 2 * _ONE * (count + 1) ** (count + 1) // count**count
    return (doubled + 1) // 2


def _series_weight(count: int) -> int:
    """e(k + 1/2 - 1/(24k + 12)), which is right to within the rounding."""
    return count * _E + _E // 2 - (_E + 12 * count + 6) // (24 * count + 12)
