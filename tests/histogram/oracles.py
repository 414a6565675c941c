"""The histogram code's length and the Grenander fit, straight from their definitions."""

import itertools
import math
from fractions import Fraction

from tests.nml.oracles import regret_by_recurrence


def likelihood_bits(values, edges):
    counts = [sum(low <= value < stop for value in values) for low, stop in itertools.pairwise(edges)]
    widths = [stop - low for low, stop in itertools.pairwise(edges)]
    return sum(h * math.log2(len(values) * w / h) for h, w in zip(counts, widths, strict=True) if h)


def published_regret(values, edges):
    """log m + log B(m - 1, D - 1) + log C(D, n)."""
    cells, bins = edges[-1] - edges[0], len(edges) - 1
    regret = regret_by_recurrence(bins, len(values)) if bins > 1 else 0.0
    return math.log2(cells * math.comb(cells - 1, bins - 1)) + regret


def published_bits(values, edges):
    return likelihood_bits(values, edges) + published_regret(values, edges)


def majorant_corners(values):
    """Of the least concave majorant of the cumulative counts, by wrapping it from the left."""
    below = {value + 1: rank for rank, value in enumerate(sorted(values), 1)} | {min(values): 0}
    corners = [min(values)]
    while (last := corners[-1]) <= max(values):
        slopes = ((Fraction(below[edge] - below[last], edge - last), edge) for edge in below if edge > last)
        corners.append(max(slopes)[1])
    return corners
