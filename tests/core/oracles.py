"""The codes' lengths straight from their definitions, in floating point and with no coder."""

import math
from collections import Counter, defaultdict


def by_context(data, order):
    """The bytes that follow each context, in order."""
    padded, followers = bytes(order) + data, defaultdict(list)
    for at, byte in enumerate(data):
        followers[padded[at : at + order]].append(byte)
    return list(followers.values())


def best_bits(data, order):
    runs = by_context(data, order)
    return sum(count * math.log2(len(run) / count) for run in runs for count in Counter(run).values())


def kt_bits(data, order):
    nats = 0.0
    for run in by_context(data, order):
        nats += math.lgamma(len(run) + 128) - math.lgamma(128)
        nats -= sum(math.lgamma(count + 0.5) - math.lgamma(0.5) for count in Counter(run).values())
    return nats / math.log(2)


def snml_bits(data, order):
    def weight(count):
        return (count + 1) * math.exp(count * math.log1p(1 / count)) if count else 1.0

    bits = 0.0
    for run in by_context(data, order):
        counts, total = Counter(), 256.0
        for byte in run:
            bits += math.log2(total / weight(counts[byte]))
            total += weight(counts[byte] + 1) - weight(counts[byte])
            counts[byte] += 1
    return bits


def two_part_bits(data, order):
    """Parameter bits and data bits. It tries every grid point, and sends every node, reached or not."""

    def node(counts, expected):
        if len(counts) == 1 or (not any(counts) and expected < 0.4):
            return 0.0, 0.0
        left, right = counts[: len(counts) // 2], counts[len(counts) // 2 :]
        points = math.ceil(math.pi * math.sqrt(expected) / 2)
        grid = [math.sin(math.pi * (j + 0.5) / (2 * points)) ** 2 for j in range(points)]
        costs = [-sum(right) * math.log2(one) - sum(left) * math.log2(1 - one) for one in grid]
        # Ties come from equal counts, where the two points are mirror images; the lower one is taken.
        cost, one = next(pair for pair in zip(costs, grid, strict=True) if pair[0] < min(costs) + 1e-9)
        below = node(left, expected * (1 - one)), node(right, expected * one)
        return math.log2(points) + below[0][0] + below[1][0], cost + below[0][1] + below[1][1]

    parameter_bits = data_bits = 0.0
    for run in by_context(data, order):
        counts = Counter(run)
        expected = 1.5 * 2 ** math.floor(math.log2(len(run))) if order else len(data)
        parameters, rest = node([counts[byte] for byte in range(256)], expected)
        parameter_bits += parameters + (math.log2(len(data).bit_length()) if order else 0)
        data_bits += rest
    return parameter_bits, data_bits
