"""Sends a string's counts with the probability that NML gives them, by halving the alphabet."""

import functools
import itertools
from collections.abc import Iterator, Sequence

from mdlzip.kit import Channel, Table, compiled_unchecked, table_of, zeros
from mdlzip.plugins.nml.splits import Splitter

MAX_SYMBOLS = 1 << 14
"""The time to send counts grows as the symbols times the length."""


def count_parameters(counts: Sequence[int]) -> list[int]:
    """What `fit` returns for `receive_counts`."""
    below = [0, *itertools.accumulate(counts)]
    halvings = _all_halvings(len(counts))
    return [below[middle] - below[start] for start, middle, stop in halvings if below[stop] > below[start]]


def receive_counts(channel: Channel, symbols: int, length: int) -> Table:
    """How often each of at most MAX_SYMBOLS symbols occurs in a string of this length."""
    halvings = table_of(itertools.chain(*_all_halvings(symbols)), "q")
    counts = zeros(symbols, "q")
    counts[0] = length
    _receive(channel, Splitter(symbols, length), halvings, counts)
    return counts


def counts_memory(symbols: int, length: int) -> int:
    return Splitter.memory(symbols, length) + 64 * max(symbols, 256)


@functools.lru_cache(4)
def _all_halvings(symbols: int) -> tuple[tuple[int, int, int], ...]:
    return tuple(_halvings(0, symbols))


def _halvings(start: int, stop: int) -> Iterator[tuple[int, int, int]]:
    """Each range of two or more symbols, with the start of its upper half, before the ranges inside it."""
    if stop - start > 1:
        middle = (start + stop) // 2
        yield start, middle, stop
        yield from _halvings(start, middle)
        yield from _halvings(middle, stop)


@compiled_unchecked
def _receive(channel: Channel, splitter: Splitter, halvings: Table, counts: Table) -> None:
    """Until a range is halved, its first symbol holds the count of them all."""
    for at in range(0, len(halvings), 3):
        start, middle, stop = halvings[at], halvings[at + 1], halvings[at + 2]
        occurrences = counts[start]
        if occurrences:
            counts[start] = splitter.split(channel, middle - start, stop - middle, occurrences)
            counts[middle] = occurrences - counts[start]
