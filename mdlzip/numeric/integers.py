"""Codes for integer parameters. `fit` returns the integer itself, and `run` receives it, compiled or not."""

import math

from mdlzip.coding.channel import Channel
from mdlzip.jit.primitives import bit_length

_LAST_OCTAVE = 62


def receive_integer(channel: Channel) -> int:
    """The next parameter, from 0 to 2**62 - 2, at the cost of `integer_bits`."""
    octave = 1
    while octave < _LAST_OCTAVE and channel.parameter_reaches((1 << octave) - 1, float(octave)):
        octave += 1
    return receive_between(channel, (1 << octave - 1) - 1, (1 << octave) - 2)


def integer_bits(value: int) -> float:
    """If value + 1 has b bits, b has probability 1 / (b (b + 1)), and the lower bits are sent as they are."""
    octave = bit_length(int(value) + 1)
    return math.log2(octave * (octave + 1) if octave < _LAST_OCTAVE else octave) + octave - 1


def receive_between(channel: Channel, low: int, high: int) -> int:
    """The next parameter, uniform from `low` to `high`, both included. They may be up to 2**62 apart."""
    while low < high:
        middle = low + (high - low + 1) // 2
        if channel.parameter_reaches(middle, float(high - middle + 1) / float(middle - low)):
            low = middle
        else:
            high = middle - 1
    channel.settle_parameter(low)
    return low


def fold_sign(value: int) -> int:
    """0, -1, 1, -2 and so on as 0, 1, 2, 3, for `receive_integer`."""
    return 2 * value if value >= 0 else -2 * value - 1


def unfold_sign(folded: int) -> int:
    return folded >> 1 ^ -(folded & 1)
