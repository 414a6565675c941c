"""Sends k of the integers below n for log2 B(n, k) bits, in about k log k steps.

The range is halved until a part holds one member. How many go to the lower half is hypergeometric.
"""

import math
from collections.abc import Iterable

from mdlzip.coding.channel import Channel
from mdlzip.errors import DamagedError
from mdlzip.jit.kernel import compiled
from mdlzip.jit.primitives import Table
from mdlzip.jit.tables import table_of, zeros
from mdlzip.numeric.integers import receive_between

_DEPTH = 64
_MAX_EXPONENT = 1 << 20  # What the channel takes.
_STIRLING_FROM = 1 << 24


def subset_parameters(members: Iterable[int], universe: int) -> list[int]:
    """What `fit` returns for these rising members of range(universe). Their number is not sent."""
    table = table_of(members, "q")
    parts = _Parts(universe, len(table))
    # No level has more parts than there are members, or than the halvings above it make.
    parameters = zeros(len(table) * (universe // max(len(table), 1)).bit_length() + 5 * len(table), "q")
    return parameters[: _describe(parts, table, parameters)].tolist()


def receive_subset(channel: Channel, universe: int, count: int) -> Table:
    """The `count` members, rising. Check `count` first, as it sizes tables. Call it outside compiled code."""
    if not 0 <= count <= universe:
        raise DamagedError("a subset has more members than there are")
    members = zeros(count, "q")
    _receive(channel, _Parts(universe, count), _Odds(count), members)
    return members


def subset_bits(universe: int, count: int) -> float:
    """log2 B(universe, count)."""
    count = min(count, universe - count)
    if universe < _STIRLING_FROM:
        falling = math.lgamma(universe + 1) - math.lgamma(universe - count + 1)
    else:  # Those two would cancel each other's digits.
        falling = count * (math.log(universe) - 1) - (universe - count + 0.5) * math.log1p(-count / universe)
    return (falling - math.lgamma(count + 1)) / math.log(2)


class _Parts:
    """Walks the halves from left to right. The part at hand has `count` members, from `low` up to `high`."""

    def __init__(self, universe: int, count: int) -> None:
        self.low, self.high, self.count = 0, universe, count
        self._waiting = 0
        self._highs, self._counts = zeros(_DEPTH, "q"), zeros(_DEPTH, "q")

    def middle(self) -> int:
        return self.low + (self.high - self.low) // 2

    def split(self, in_lower: int) -> None:
        self._highs[self._waiting], self._counts[self._waiting] = self.high, self.count - in_lower
        self._waiting += 1
        self.high, self.count = self.middle(), in_lower
        if not in_lower:
            self.leave()

    def leave(self) -> None:
        """Go to the next part that has members, if there is one."""
        self.count = 0
        while self._waiting and not self.count:
            self._waiting -= 1
            self.low, self.high = self.high, self._highs[self._waiting]
            self.count = self._counts[self._waiting]


class _Odds:
    """For each j, the odds that the lower half has more than j members, given that it has at least j."""

    def __init__(self, count: int) -> None:
        self._mantissas, self._exponents = zeros(count, "d"), zeros(count, "q")

    def receive(self, channel: Channel, lower: int, upper: int, count: int) -> int:
        in_lower, most = max(count - upper, 0), min(count, lower)
        odds, one, exponent = 0.0, 1.0, 0
        for j in range(most - 1, in_lower - 1, -1):
            ratio = float(lower - j) * float(count - j) / (float(j + 1) * float(upper - count + j + 1))
            odds = ratio * (one + odds)
            while odds > 2.0:  # They can pass the largest float.
                odds, one, exponent = odds / 2.0, one / 2.0, exponent + 1
            self._mantissas[j], self._exponents[j] = odds, min(exponent, _MAX_EXPONENT)
        while in_lower < most and self._has_more(channel, in_lower):
            in_lower += 1
        channel.settle_parameter(in_lower)
        return in_lower

    def _has_more(self, channel: Channel, than: int) -> bool:
        return channel.parameter_reaches(than + 1, self._mantissas[than], self._exponents[than])


@compiled
def _describe(parts: _Parts, members: Table, parameters: Table) -> int:
    done = sent = 0
    while parts.count:
        if parts.count == 1:
            parameters[sent] = members[done]
            done += 1
            parts.leave()
        else:
            in_lower = 0
            while in_lower < parts.count and members[done + in_lower] < parts.middle():
                in_lower += 1
            parameters[sent] = in_lower
            parts.split(in_lower)
        sent += 1
    return sent


@compiled
def _receive(channel: Channel, parts: _Parts, odds: _Odds, members: Table) -> None:
    done = 0
    while parts.count:
        if parts.count == 1:
            members[done] = receive_between(channel, parts.low, parts.high - 1)
            done += 1
            parts.leave()
        else:
            middle = parts.middle()
            parts.split(odds.receive(channel, middle - parts.low, parts.high - middle, parts.count))
