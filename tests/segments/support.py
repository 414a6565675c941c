"""Planted sources, and costs from their definitions."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np

from mdlzip import registry
from mdlzip.coding.run import decode, encode
from mdlzip.kit import Family


def rounded(numbers):
    return np.round(numbers).astype(np.int64)


def planted(seed, cuts, size, means, deviations):
    """The means and the deviations each take turns."""
    lengths = np.diff([0, *cuts, size])
    means, deviations = (np.repeat(np.resize(each, len(lengths)), lengths) for each in (means, deviations))
    return rounded(np.random.default_rng(seed).normal(means, deviations))


def search(data, options="", precision=0):
    family = registry.create(Family, f"segments:{options}".rstrip(":"))
    return family.search_bytes(data) if isinstance(data, bytes) else family.search_numbers(data, precision)


def shortest(data, options="", precision=0):
    return min(search(data, options, precision).candidates, key=lambda candidate: candidate.mdl_bits)


def cuts_of(candidate):
    return candidate.more_details()["cuts"]


def coded(spec, data):
    """The length of a stream that was decoded, and the cuts in it."""
    if not isinstance(data, bytes):
        spec, data = f"{spec}{',' if ':' in spec else ':'}dtype=i8", data.astype("<i8").tobytes()
    encoded = encode(registry.method(spec).model, data, 4 * len(data) + 100, measure=True)
    assert decode(registry.method("segments").model, encoded.stream, len(data)) == data
    return encoded.data_bits + encoded.parameter_bits, [row[0] for row in encoded.findings[1].rows[1:]]


def pieces(values, cuts):
    return [values[start:stop] for start, stop in pairwise([0, *cuts, len(values)])]


def squares(piece):
    return len(piece) * np.var(piece)


def normal_bits(piece):
    return len(piece) / 2 * math.log2(1 + 2 * math.pi * math.e * np.var(piece))


def symbol_bits(piece):
    return sum(count * math.log2(len(piece) / count) for count in Counter(list(piece)).values())


def kt_bits(piece, symbols):
    nats = math.lgamma(len(piece) + symbols / 2) - math.lgamma(symbols / 2)
    nats -= sum(math.lgamma(count + 0.5) - math.lgamma(0.5) for count in Counter(list(piece)).values())
    return nats / math.log(2)
