"""Hashes of contexts, with the same value compiled and plain, in every process and on every machine."""

from mdlzip.kit import Lanes, wrapping_multiply

GOLDEN = 0x1E3779B97F4A7C15  # The golden ratio's bits, less the sign: it spreads keys into the high bits.
_ODD = 0x2F0B4C47  # Any odd multiplier with well-mixed bits would do.


def slot_of(key: int, bits: int) -> int:
    """A place for a 64-bit key, in a table of 2**bits entries."""
    return (wrapping_multiply(key, GOLDEN) >> (64 - bits)) & ((1 << bits) - 1)


def fold(hashes: Lanes, values: Lanes) -> Lanes:
    """Adds one 32-bit value to each of 16 hashes at once."""
    product = (hashes ^ values) * _ODD
    return product ^ (product >> 15)
