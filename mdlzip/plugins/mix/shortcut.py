"""Inside a long match, one yes-or-no question can stand in for all the mixing. This learns its odds."""

from mdlzip.kit import wrapping_multiply, zeros
from mdlzip.plugins.mix.match import GOLDEN
from mdlzip.plugins.mix.recipe import Recipe

_INDEX_BITS = 16
_COUNT_BITS = 8
_MAX_COUNT = (1 << _COUNT_BITS) - 1
_CERTAIN = 1 << 24
_FIRST_RISK = _CERTAIN // 6  # Three right bytes earn an entry the shortcut.


class Shortcut:
    """An entry holds the risk that the match is wrong, out of 2**24, above a count. Zero means unused."""

    def __init__(self, recipe: Recipe) -> None:
        self.length = recipe.shortcut_length
        self.acceptable_risk = recipe.rates.shortcut_risk
        self._entries = zeros(1 << _INDEX_BITS, "I")

    def find(self, recent: int, expected: int, length: int) -> int:
        """The entry for a match of this length that expects this byte after these."""
        key = (recent & 0xFFFFFF) << 10 | expected << 2 | (int(length > 32) + int(length > 128))
        return (wrapping_multiply(key, GOLDEN) >> (64 - _INDEX_BITS)) & ((1 << _INDEX_BITS) - 1)

    def risk(self, index: int) -> float:
        return (self._scaled_risk(index) + 1) / _CERTAIN

    def learn(self, index: int, right: bool) -> None:
        count = self._entries[index] & _MAX_COUNT
        risk = self._scaled_risk(index)
        outcome = 0 if right else _CERTAIN - 2
        risk = int(risk + (outcome - risk) / (count + 2.0))
        self._entries[index] = risk << _COUNT_BITS | min(count + 1, _MAX_COUNT)

    def _scaled_risk(self, index: int) -> int:
        entry = self._entries[index]
        return entry >> _COUNT_BITS if entry else _FIRST_RISK
