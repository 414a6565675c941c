"""Seeded signals, each with its entropy rate where that is known."""

import math

import numpy as np
from scipy.signal import lfilter


def normal_bits(sigma):
    """The entropy of a rounded normal variable, for a deviation of 1 or more."""
    return 0.5 * math.log2(2 * math.pi * math.e * (sigma**2 + 1 / 12))


def resonance(count, sigma, seed=0):
    """An autoregression of order 4, driven by noise of this deviation."""
    noise = np.random.default_rng(seed).normal(0, sigma, count)
    return lfilter([1], np.convolve([1, -1.6, 0.9], [1, 0.5, 0.6]), noise).round().astype("i4")


def packed(values, width=2):
    return np.asarray(values, "<i4").reshape(-1, 1).view("u1")[:, :width].tobytes()
