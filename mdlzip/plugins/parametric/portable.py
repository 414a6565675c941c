"""Elementary functions from + - * / and sqrt alone, so that every CPU gets the same bits.

Each is right to a few units in the last place. Any change here changes the streams.
"""

import math

_LN2_HIGH, _LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10  # The first has 32 bits.
_LEAST_EXPONENT = -700.0
_STEPS = 32
STIRLING_FROM = 16


def _root_of_half(step: int) -> float:
    """2 ** (-step / 32), from integers."""
    scaled = 1 << 60 * _STEPS - step
    for _ in range(5):
        scaled = math.isqrt(scaled)
    return scaled / (1 << 60)


_ROOTS_OF_HALF = tuple(_root_of_half(step) for step in range(_STEPS))


def exp_minus(x: float) -> float:
    """exp(-x), for x from 0 up."""
    if x > -_LEAST_EXPONENT:
        return 0.0
    steps = int(x * (_STEPS / _LN2_HIGH) + 0.5)
    r = steps * (_LN2_HIGH / _STEPS) - x + steps * (_LN2_LOW / _STEPS)
    square = r * r
    series = r + square * (1 / 2 + r * (1 / 6) + square * (1 / 24 + r * (1 / 120) + square * (1 / 720)))
    halvings, root = steps >> 5, _ROOTS_OF_HALF[steps & _STEPS - 1]
    while halvings > 60:
        halvings, root = halvings - 60, root / float(1 << 60)
    root /= float(1 << halvings)
    return root + root * series


def log1p(x: float) -> float:
    """ln(1 + x), for x from 0 up."""
    scale = 2.0
    while x > 0.125:
        x, scale = x / (1.0 + math.sqrt(1.0 + x)), scale * 2.0
    s = x / (2.0 + x)
    return scale * s * _odd_series(s * s)


def atan(x: float) -> float:
    scale = 1.0
    while abs(x) > 0.06:
        x, scale = x / (1.0 + math.sqrt(1.0 + x * x)), scale * 2.0
    return scale * x * _odd_series(-x * x)


def _odd_series(q: float) -> float:
    return 1.0 + q * (1 / 3 + q * (1 / 5 + q * (1 / 7 + q * (1 / 9 + q * (1 / 11 + q * (1 / 13))))))


def stirling_error(x: float) -> float:
    """ln(x!) less Stirling's formula, x ln x - x + ln(2 pi x) / 2, for x from 1 up."""
    error = 0.0
    while x < STIRLING_FROM:
        error, x = error + (x + 0.5) * log1p(1.0 / x) - 1.0, x + 1.0
    z = 1.0 / x
    q = z * z
    return error + z * (1 / 12 - q * (1 / 360 - q * (1 / 1260 - q * (1 / 1680 - q * (1 / 1188)))))


def peak_mass(total: float) -> float:
    """total**total / (e**total total!): the most probability that any Poisson gives this count."""
    return exp_minus(stirling_error(total)) / math.sqrt(2 * math.pi * total) if total > 0.0 else 1.0


_FIRST_TILTS = (
    math.sqrt(2.0),
    *(1.0 / exp_minus(stirling_error(m) - stirling_error(2.0 * m)) for m in range(1, STIRLING_FROM)),
)


def tilt(total: float) -> float:
    """sqrt(2 pi) total**total / (e**total Gamma(total + 1/2)), for a whole number. It falls towards 1.

    It is all that parts sequential NML from Jeffreys' mixture, for Poisson and geometric counts alike.
    """
    if total < STIRLING_FROM:
        return _FIRST_TILTS[int(total)]
    z = 1.0 / total
    return 1.0 + z * (1 / 24 + z * (1 / 1152 - z * (1003 / 414720)))
