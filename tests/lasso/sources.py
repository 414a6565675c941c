"""Data with a planted structure, and what a report finds in them."""

import numpy as np
from scipy.signal import lfilter

import mdlzip
from tests.numeric.test_base_layout import npy


def autoregression(coefficients, length, seed, sigma=40.0, noise=None):
    rng, denominator = np.random.default_rng(seed), np.zeros(max(coefficients) + 1)
    denominator[[0, *coefficients]] = 1, *(-each for each in coefficients.values())
    shocks = noise(rng, length + 500) if noise else rng.normal(size=length + 500)
    return np.rint(sigma * lfilter([1], denominator, shocks)[500:]).astype(np.int32)


def graph(edges, channels, length, seed):
    """`edges` maps a channel, its source and a lag to a coefficient."""
    table = np.random.default_rng(seed).normal(0, 50, (length + 50, channels))
    for row in range(30, len(table)):
        for (channel, source, lag), coefficient in sorted(edges.items()):
            table[row, channel] += coefficient * table[row - lag, source]
    return np.rint(table[50:]).astype(np.int16)


def logistic_bits(coefficients, length, seed, constant=0.0):
    draws, signs = np.random.default_rng(seed).logistic(size=length), [0] * max(coefficients)
    for draw in draws:
        signs.append(1 if draw < constant + sum(c * signs[-lag] for lag, c in coefficients.items()) else -1)
    return (np.array(signs[-length:]) > 0).astype(np.uint8)


def reported(data, model):
    """The report, and each finding's rows by the first two words of its title."""
    report = mdlzip.report(data if isinstance(data, bytes) else npy(data), model=model)
    (findings,) = report.findings.values()
    return report, {
        " ".join(each.title.replace(",", "").split()[:2]): [
            dict(zip(each.columns, row, strict=True)) for row in each.rows
        ]
        for each in findings
    }
