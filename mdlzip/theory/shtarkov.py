"""The minimax regret of i.i.d. symbols."""

import math

import numpy as np


def log2_shtarkov(symbols: int, length: int) -> float:
    """The exact minimax regret in bits, for strings of this length over this many symbols.

    It sums the series of Mononen and Myllymaki in logarithms, since the sum itself overflows a double.
    """
    if symbols < 1 or length < 0:
        raise ValueError("it takes at least one symbol, and a length of zero or more")
    if symbols == 1 or length == 0:
        return 0.0
    # Terms peak before sqrt(length * symbols), and then fall faster than a normal curve of variance `length`.
    terms = min(length, math.isqrt(length * symbols) + 12 * math.isqrt(length) + 100)
    k = np.arange(1, terms + 1, dtype=float)
    log_terms = np.cumsum(np.log2((length - k + 1) * (symbols + k - 2) / (length * k)))
    return float(np.logaddexp2.reduce(log_terms, initial=0.0))


def asymptotic_regret(symbols: int, length: int) -> float:
    """(d/2) log(n / 2 pi) + the log of the Fisher volume, in bits, for d = symbols - 1.

    It is the limit for long strings, and too low for short ones: by 62 bits for 1,000 bytes.
    """
    if symbols < 1 or length < 1:
        raise ValueError("it takes at least one symbol, and a length of one or more")
    log_volume = symbols / 2 * math.log(math.pi) - math.lgamma(symbols / 2)
    return ((symbols - 1) / 2 * math.log(length / (2 * math.pi)) + log_volume) / math.log(2)
