"""The match model: finds where the latest bytes occurred before, and expects what followed them there."""

from mdlzip.kit import Table, pick, prefetch, wrapping_multiply, zeros

GOLDEN = 0x1E3779B97F4A7C15  # The golden ratio's bits, less the sign: it spreads keys into the high bits.
STRENGTHS = 8

_STRENGTH_BY_LENGTH = bytes(sum(length >= step for step in (1, 2, 4, 8, 12, 16, 28)) for length in range(29))
_MAX_INDEX_BITS = 21
_VERIFIED = 32  # A candidate is compared this far back at most.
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
        self.cursor = Cursor()
        self._strength_by_length = memoryview(_STRENGTH_BY_LENGTH)

    def advance(self, byte: int, history: Table) -> None:
        right = history[self.source] == byte
        self.misses = pick(right, pick(self.length > _FORGIVEN_AT, 0, self.misses), self.misses + 1)
        length = pick(right, self.length + 1, int(self.misses < _MISSES_ALLOWED))
        self.length = pick((self.length > 0) & (self.source + 1 < len(history)), length, 0)
        self.source = pick(self.length > 0, self.source + 1, 0)
        self.refuted = False

    def look_ahead(self, history: Table) -> int:
        """Set `expected` and `strength` for the next byte, and return the feature that contexts can use."""
        self.expected = pick(self.length > 0, history[self.source], 0)
        self.strength = self._strength_by_length[min(self.length, len(self._strength_by_length) - 1)]
        return self.expected | self.strength << 8 | min(self.misses, 3) << 12 | int(self.refuted) << 14


class Cursor:
    """A segment's rolling hash, and the place in the finder's table that is being fetched for it."""

    def __init__(self) -> None:
        self.key = 0
        self.index = 0
        self.check = 0


class Finder:
    """Remembers the latest position after each string of `length` bytes."""

    def __init__(self, length: int, size: int) -> None:
        self._length = length
        # The newest byte is left out of the key, so that the entry is fetched a whole byte ahead.
        self._key_shift = 60 // (length - 1)
        self._key_mask = (1 << self._key_shift * (length - 1)) - 1
        self._index_bits = _index_bits(size)
        self._position_bits = size.bit_length()
        self._entries = zeros(1 << self._index_bits, "I")

    @staticmethod
    def memory(size: int) -> int:
        return 4 << _index_bits(size)

    def offer(self, match: Match, byte: int, position: int, history: Table) -> None:
        """Record that `byte` came just before `position`, and replace the match if a better one is known."""
        cursor = match.cursor
        entry = self._entries[cursor.index]
        self._entries[cursor.index] = cursor.check << self._position_bits | position
        candidate = entry & ((1 << self._position_bits) - 1)
        plausible = (entry >> self._position_bits == cursor.check) & (candidate != match.source)
        if plausible & (match.length < self._length) and candidate < len(history):
            length = _common_suffix(history, candidate, position)
            if length >= self._length:
                match.source, match.length, match.misses = candidate, length, 0
        self._move(cursor, byte)

    def _move(self, cursor: Cursor, byte: int) -> None:
        cursor.key = (wrapping_multiply(cursor.key, 3 << self._key_shift) + byte + 1) & self._key_mask
        spread = wrapping_multiply(cursor.key, GOLDEN)
        cursor.index = (spread >> (64 - self._index_bits)) & ((1 << self._index_bits) - 1)
        cursor.check = (spread >> 16) & ((1 << (32 - self._position_bits)) - 1)
        prefetch(self._entries, cursor.index)


def _index_bits(size: int) -> int:
    return min(size.bit_length() + 1, _MAX_INDEX_BITS)


def _common_suffix(history: Table, first_end: int, second_end: int) -> int:
    limit = min(first_end, second_end, _VERIFIED)
    length = 0
    while length < limit and history[first_end - 1 - length] == history[second_end - 1 - length]:
        length += 1
    return length
