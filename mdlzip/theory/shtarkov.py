"""The minimax regret of i.i.d. symbols, its expansions, and the worst regrets of KT and Laplace."""

import math
from fractions import Fraction

import numpy as np

from mdlzip.theory.checks import whole
from mdlzip.theory.families import Multinomial

_MOST_TERMS = 10**7
_MOST_FOR_A_FRACTION = 2000


def log2_shtarkov(symbols: int, length: int) -> float:
    """The exact minimax regret in bits, for strings of this length over this many symbols.

    It sums the series of Mononen and Myllymaki in logarithms, since the sum itself overflows a double.
    """
    symbols, length = whole("symbols", symbols, 1), whole("length", length, 0)
    if symbols == 1 or length == 0:
        return 0.0
    # Terms peak before sqrt(length * symbols), and then fall faster than a normal curve of variance `length`.
    terms = min(length, math.isqrt(length * symbols) + 12 * math.isqrt(length) + 100)
    if terms > _MOST_TERMS:
        raise ValueError(
            f"the exact sum would take {terms:,} terms, and the limit is {_MOST_TERMS:,}; "
            "szpankowski_regret is accurate when length is far above symbols"
        )
    k = np.arange(1, terms + 1, dtype=float)
    log_terms = np.cumsum(np.log2((length - k + 1) * (symbols + k - 2) / (length * k)))
    peak = float(log_terms.max())
    return peak + math.log2(2.0**-peak + np.exp2(log_terms - peak).sum())


def shtarkov_fraction(symbols: int, length: int) -> Fraction:
    """The Shtarkov sum itself as an exact fraction, for a length of at most 2000."""
    symbols, length = whole("symbols", symbols, 1), whole("length", length, 0, _MOST_FOR_A_FRACTION)
    denominator = term = total = length**length
    for k in range(1, length + 1):
        term = term * (length - k + 1) * (symbols + k - 2) // (length * k)
        total += term
    return Fraction(total, denominator)


def asymptotic_regret(symbols: int, length: int) -> float:
    """(d/2) log(n / 2 pi) + the log of the Fisher volume, in bits, for d = symbols - 1.

    It is the limit for long strings, and too low for short ones: by 62 bits for 1,000 bytes.
    """
    return Multinomial(symbols).asymptotic_regret(length)


def szpankowski_regret(symbols: int, length: int) -> float:
    """`asymptotic_regret` with the terms in 1/sqrt(n) and 1/n. It is 0.4 bit off for 1,000 bytes."""
    m, n = whole("symbols", symbols, 1), whole("length", length, 1)
    if m == 1:
        return 0.0
    ratio = math.exp(math.lgamma(m / 2) - math.lgamma((m - 1) / 2))
    first = math.sqrt(2) * m * ratio / 3
    second = (3 + m * (m - 2) * (2 * m + 1)) / 36 - (m * ratio) ** 2 / 9
    return asymptotic_regret(m, n) + (first / math.sqrt(n) + second / n) / math.log(2)


def kt_worst_regret(symbols: int, length: int) -> float:
    """The exact worst-case regret of KT, which constant strings attain."""
    return _constant_string_bits(symbols, length, 0.5)


def laplace_worst_regret(symbols: int, length: int) -> float:
    """The exact worst-case regret of Laplace's rule, which constant strings attain."""
    return _constant_string_bits(symbols, length, 1.0)


def _constant_string_bits(symbols: int, length: int, alpha: float) -> float:
    symbols, length = whole("symbols", symbols, 1), whole("length", length, 0)
    return (_log_rising(symbols * alpha, length) - _log_rising(alpha, length)) / math.log(2)


def _log_rising(start: float, steps: int) -> float:
    return math.lgamma(start + steps) - math.lgamma(start)
