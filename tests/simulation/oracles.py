"""Definitions, worked out string by string."""

import itertools
import math


def strings(length, symbols=2):
    return list(itertools.product(range(symbols), repeat=length))


def chance(string, coin):
    return math.prod(coin if bit else 1 - coin for bit in string)


def over_ones(n, p, figure):
    """The mean and the standard deviation of figure(ones)."""
    terms = [(math.comb(n, k) * p**k * (1 - p) ** (n - k), figure(k)) for k in range(n + 1)]
    mean = sum(weight * value for weight, value in terms)
    return mean, math.sqrt(sum(weight * (value - mean) ** 2 for weight, value in terms))


def coin_bits(ones, n, coin):
    return -math.log2(coin**ones * (1 - coin) ** (n - ones))


def shtarkov(symbols, n):
    return sum(math.prod((x.count(a) / n) ** x.count(a) for a in set(x)) for x in strings(n, symbols))


def monotone_fit(counts):
    """The min-max formula for antitonic regression, which pools nothing."""
    m, n = len(counts), sum(counts)
    return [
        min(max(sum(counts[a:b]) / (b - a) for b in range(i + 1, m + 1)) for a in range(i + 1)) / n
        for i in range(m)
    ]


def monotone_bits(counts):
    return -sum(k * math.log2(p) for k, p in zip(counts, monotone_fit(counts), strict=True) if k)


def agrees(figure, exact, replicates):
    """Whether a sampled Mean is within four standard errors of the exact one, and knows its own error."""
    mean, error = exact[0], exact[1] / math.sqrt(replicates)
    return abs(figure.mean - mean) < 4 * error and 0.7 * error < figure.error < 1.4 * error
