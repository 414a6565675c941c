"""Small steps on lanes that several stages take."""

from mdlzip.kit import Lanes, at_least, at_most

LARGEST = 2.0**36
"""No error or prediction may pass this, so that no square of one overflows a float32."""


def between(lanes: Lanes, low: float, high: float) -> Lanes:
    return at_least(at_most(lanes, high), low)


def limited(value: float, limit: float) -> float:
    """From -limit to limit. NaN becomes the limit."""
    value = value if value < limit else limit
    return value if value > -limit else -limit
