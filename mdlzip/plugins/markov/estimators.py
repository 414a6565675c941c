"""Estimators: rules that turn a byte's count into its integer weight."""

from typing import Protocol

from mdlzip.kit import table_of


class Estimator(Protocol):
    unseen: int
    """The weight of a byte with count 0."""

    def increment(self, weight: int) -> int:
        """How much a weight grows when its byte is seen once more."""


class KTEstimator:
    """Count + 1/2, doubled."""

    def __init__(self) -> None:
        self.unseen = 1

    def increment(self, weight: int) -> int:
        return 2


_FRACTION_BITS = 19  # The most for which the weights of a 1 GiB block still fit a count tree.
_ONE = 1 << _FRACTION_BITS
_E_NUMERATOR, _E_DENOMINATOR = 2718281828459045235, 10**18
_TABULATED = 64


class SNMLEstimator:
    """(k + 1)**(k + 1) / k**k for count k, divided by e and in fixed point.

    That quotient lies between k and k + 1, so a weight's whole part is its count.
    """

    def __init__(self) -> None:
        self._exact = table_of(map(_exact_weight, range(_TABULATED)), "q")
        self.unseen = self._exact[0]

    def increment(self, weight: int) -> int:
        count = (weight >> _FRACTION_BITS) + 1
        return (self._exact[count] if count < _TABULATED else _series_weight(count)) - weight


def _exact_weight(count: int) -> int:
    doubled = 2 * _ONE * _E_DENOMINATOR * (count + 1) ** (count + 1) // (_E_NUMERATOR * count**count)
    return (doubled + 1) // 2


def _series_weight(count: int) -> int:
    """k + 1/2 - 1/24k + 1/48k**2, which is k + 1/2 - 1/(24k + 12) to within the rounding."""
    return count * _ONE + _ONE // 2 - (_ONE + 12 * count + 6) // (24 * count + 12)
