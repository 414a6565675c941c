"""The match model: finds where the latest bytes occurred before, and expects what followed them there."""

from mdlzip.kit import Table, bit_length, eight_bytes, pick, prefetch, scratch, wrapping_multiply, zeros
from mdlzip.parts import GOLDEN
from mdlzip.plugins.mix.recipe import Recipe

STRENGTHS = 8

_LONGEST_TOLD_APART = 28
_STRENGTH_BY_LENGTH = bytes(
    sum(length >= step for step in (1, 2, 4, 8, 12, 16, _LONGEST_TOLD_APART))
    for length in range(_LONGEST_TOLD_APART + 1)
)
_VERIFIED = 16  # A candidate is compared this far back, behind its newest byte.
_MISSES_ALLOWED = 8
_FORGIVEN_AT = 16


class Match:
    """One segment's match. It outlives a few wrong bytes, since edited copies usually resume."""

    def __init__(self) -> None:
        self.source = 0
        self.length = 0
        """Bytes right since the last miss, or 0 for no match."""
        self.misses = 0
        self.refuted = False
        """Whether the next byte is already known not to be the expected one."""
        self.expected = 0
        self.strength = 0
        self.search = Search()
        self._strength_by_length = scratch(_STRENGTH_BY_LENGTH, "B")

    def advance(self, byte: int, history: Table) -> None:
        right = history[self.source] == byte
        self.misses = pick(right, pick(self.length > _FORGIVEN_AT, 0, self.misses), self.misses + 1)
        length = pick(right, self.length + 1, int(self.misses < _MISSES_ALLOWED))
        self.length = pick((self.length > 0) & (self.source + 1 < len(history)), length, 0)
        self.source = pick(self.length > 0, self.source + 1, 0)
        self.refuted = False

    def follow(self, history: Table) -> None:
        """As `advance`, for a byte that is known to be right."""
        self.misses = pick(self.length > _FORGIVEN_AT, 0, self.misses)
        self.length = pick(self.source + 1 < len(history), self.length + 1, 0)
        self.source = pick(self.length > 0, self.source + 1, 0)

    def look_ahead(self, history: Table) -> int:
        """Set `expected` and `strength` for the next byte, and return the feature that contexts can use."""
        self.expected = pick(self.length > 0, history[self.source], 0)
        self.strength = self._strength_by_length[min(self.length, _LONGEST_TOLD_APART)]
        return self.expected | self.strength << 8 | min(self.misses, 3) << 12 | int(self.refuted) << 14


class Search:
    """A search takes two bytes, so that it never waits for memory: one for the entry, one for the text."""

    def __init__(self) -> None:
        self.key = 0
        self.index = 0
        self.check = 0
        self.candidate = 0


class Finder:
    """Remembers the latest position after each string of about `match_length` bytes."""

    def __init__(self, recipe: Recipe, size: int) -> None:
        self.is_used = recipe.match_length > 0
        self._length = recipe.match_length
        # The two bytes that a search takes are left out of the key. Older ones fall off its top.
        key_length = max(recipe.match_length - 2, 2)
        self._key_factor = 3 << 60 // key_length
        self._key_mask = (1 << 60 // key_length * key_length) - 1
        self._index_bits = _index_bits(recipe, size)
        self._position_mask = (1 << size.bit_length()) - 1
        self._check_mask = 0xFFFFFFFF ^ self._position_mask
        self._entries = zeros(1 << self._index_bits, "I")

    @staticmethod
    def memory(recipe: Recipe, size: int) -> int:
        return 4 << _index_bits(recipe, size)

    def offer(self, match: Match, byte: int, position: int, history: Table) -> None:
        """Record that `byte` came just before `position`, and replace the match if a better one is known."""
        search = match.search
        if search.candidate:
            self._verify(match, byte, position, history)
        entry = self._entries[search.index]
        candidate = entry ^ search.check
        is_worth_a_look = (candidate <= self._position_mask) & (match.length < self._length)
        search.candidate = pick(is_worth_a_look & (candidate != match.source), candidate, 0)
        prefetch(history, max(search.candidate - _VERIFIED, 0))
        prefetch(history, max(search.candidate - 1, 0))
        self.record(search, byte, position)

    def record(self, search: Search, byte: int, position: int) -> None:
        """As `offer`, with no search."""
        self._entries[search.index] = search.check | position
        self.skip(search, byte)
        self.aim(search)

    def skip(self, search: Search, byte: int) -> None:
        """Keep the key up to date, and nothing else. `aim` before the next `offer`."""
        search.key = (wrapping_multiply(search.key, self._key_factor) + byte + 1) & self._key_mask

    def aim(self, search: Search) -> None:
        spread = wrapping_multiply(search.key, GOLDEN)
        search.index = (spread >> (64 - self._index_bits)) & (len(self._entries) - 1)
        search.check = (spread >> 8) & self._check_mask
        prefetch(self._entries, search.index)

    def _verify(self, match: Match, byte: int, position: int, history: Table) -> None:
        candidate = match.search.candidate + 1
        if (min(candidate, position) > _VERIFIED) & (candidate < len(history)):
            # The newest byte is compared apart, since loading it with its neighbours would stall.
            older = _common_suffix(history, candidate - 1, position - 1)
            length = pick(history[candidate - 1] == byte, older + 1, 0)
            is_better = (length >= min(self._length, _VERIFIED)) & (length > match.length)
            match.source = pick(is_better, candidate, match.source)
            match.length = pick(is_better, length, match.length)
            match.misses = pick(is_better, 0, match.misses)


def _index_bits(recipe: Recipe, size: int) -> int:
    return min(size.bit_length() + 1, recipe.effort.finder_bits) if recipe.match_length else 1


def _common_suffix(history: Table, first_end: int, second_end: int) -> int:
    length = 0
    for back in range(8, _VERIFIED + 1, 8):
        difference = eight_bytes(history, first_end - back) ^ eight_bytes(history, second_end - back)
        length += pick(length == back - 8, (64 - bit_length(difference)) >> 3, 0)
    return length
