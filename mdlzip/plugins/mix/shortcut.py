"""Inside a long match, one yes-or-no question can stand in for all the mixing. This learns its odds."""

from mdlzip.kit import bit_length, prefetch, scratch, zeros
from mdlzip.parts import slot_of
from mdlzip.plugins.mix.recipe import Effort

_COUNT_BITS = 8
_MAX_COUNT = (1 << _COUNT_BITS) - 1
_CERTAIN = 1 << 30
_MAX_RISK = _CERTAIN - (2 << _COUNT_BITS)
_FIRST_RISK = _CERTAIN // 6 & ~_MAX_COUNT  # Three right bytes earn an entry the shortcut.
_LONGEST_TOLD_APART = 512
_RATE_BITS = 16
_RATES = [(1 << _RATE_BITS) // (count + 2) for count in range(_MAX_COUNT + 1)]


class Shortcut:
    """An entry is the risk that the match is wrong, out of 2**30, with a count in its low bits.

    It is stored less the first risk, so that a table of zeros is a fresh one.
    """

    def __init__(self, effort: Effort, size: int) -> None:
        self._index_bits = min(size.bit_length() + 1, effort.shortcut_bits)
        self.length = effort.shortcut_length
        self.least_chance = int((1.0 - effort.shortcut_risk) * _CERTAIN)
        self._entries = zeros(1 << self._index_bits, "i")
        self._rates = scratch(_RATES, "H")

    def find(self, recent: int, expected: int, length: int) -> int:
        """The entry for a match of this length that expects this byte after these."""
        key = (recent & 0xFFFFFF) << 16 | expected << 8 | bit_length(min(length, _LONGEST_TOLD_APART)) >> 1
        return slot_of(key, self._index_bits)

    def fetch(self, index: int) -> None:
        prefetch(self._entries, index)

    def chance(self, index: int) -> int:
        """That the match is right."""
        return _CERTAIN - ((self._entries[index] + _FIRST_RISK) | _MAX_COUNT)

    def learn(self, index: int, right: bool) -> None:
        entry = self._entries[index] + _FIRST_RISK
        count, risk = entry & _MAX_COUNT, entry & ~_MAX_COUNT
        risk += (_MAX_RISK * (not right) - risk) * self._rates[count] >> _RATE_BITS
        self._entries[index] = (risk & ~_MAX_COUNT | min(count + 1, _MAX_COUNT)) - _FIRST_RISK
