"""Finds long repeats and runs, which are copied rather than modelled.

It remembers the bytes at every 32nd place and asks about those at every Nth, for N odd. So a repeat
gets one chance to be found for each 32 N of its bytes, at a small part of the cost of asking everywhere.
"""

from typing import NamedTuple

from mdlzip.kit import Table, compiled_unchecked, eight_bytes, pick, wrapping_multiply, zeros
from mdlzip.parts import GOLDEN
from mdlzip.plugins.auto.looks import NOISE
from mdlzip.plugins.auto.survey import Survey

_KEY = 24
_REMEMBERED_EVERY = 32
# A model does well with short repeats, but noise has none.
_ASKED_EVERY, _ASKED_IN_NOISE_EVERY = 61, 13
_SHORTEST, _SHORTEST_IN_NOISE = 4096, 512
_HIGH_BITS = ~0x7F7F7F7F7F7F7F7F


class Copy(NamedTuple):
    start: int
    end: int
    distance: int


class Repeats:
    """`copies` are in order and apart. The rest is a sample of the repeats that are too short to copy.

    `echoes[n]` counts those in chunk n that look random. `ties` has both places of at most one a chunk.
    """

    def __init__(self, block: bytes, survey: Survey) -> None:
        self.copies: list[Copy] = []
        self.echoes = zeros(len(survey.looks), "i")
        sources = zeros(len(survey.looks), "i")
        if len(block) > _SHORTEST or NOISE in survey.looks:
            finder = _Finder(memoryview(block))
            _scan(finder, survey.starts, survey.looks, self.echoes, sources)
            found = finder.found[: finder.used].tolist()
            self.copies = [Copy(*found[at : at + 3]) for at in range(0, len(found), 3)]
        self.ties = [(source, start) for source, start in zip(sources, survey.starts, strict=False) if source]

    def has_ties(self, start: int, end: int) -> bool:
        return any(start <= source < end or start <= place < end for source, place in self.ties)


class _Finder:
    def __init__(self, block: Table) -> None:
        self._block = block
        self._index_bits = max(len(block) // _REMEMBERED_EVERY, 1).bit_length()
        self._place_mask = (1 << self._index_bits) - 1
        self._entries = zeros(1 << self._index_bits, "I")  # A check above the place's number.
        self._next_remembered = _REMEMBERED_EVERY
        self.at = 0
        self.last = len(block) - _KEY
        self.found = zeros(3 * (len(block) // _SHORTEST_IN_NOISE + 1), "q")
        self.used = 0
        self._copied_to = 0

    def remember_up_to_here(self) -> None:
        while self._next_remembered < self.at:
            index, check = self._key(self._next_remembered)
            self._entries[index] = check | self._next_remembered // _REMEMBERED_EVERY
            self._next_remembered += _REMEMBERED_EVERY

    def earlier_place(self) -> int:
        """Where the bytes here probably came before, or 0."""
        index, check = self._key(self.at)
        number = self._entries[index] ^ check
        return pick(number <= self._place_mask, number * _REMEMBERED_EVERY, 0)

    def follow(self, source: int, shortest: int) -> int:
        """Go to the end of the repeat, and note it if it is long enough. Returns its length."""
        block, distance = self._block, self.at - source
        start = end = self.at
        while end + 8 <= len(block) and eight_bytes(block, end) == eight_bytes(block, end - distance):
            end += 8
        while end < len(block) and block[end] == block[end - distance]:
            end += 1
        while start > max(self._copied_to, distance) and block[start - 1] == block[start - 1 - distance]:
            start -= 1
        if end - start >= shortest:
            self.found[self.used], self.found[self.used + 1], self.found[self.used + 2] = start, end, distance
            self.used += 3
            self._copied_to = end
            self._next_remembered = end + -end % _REMEMBERED_EVERY
        self.at = end
        return end - start

    def is_unlike_text(self) -> bool:
        """Names repeat in the headers among noise, which says nothing about the noise itself."""
        first, last = eight_bytes(self._block, self.at), eight_bytes(self._block, self.at + _KEY - 8)
        return first & last & _HIGH_BITS != 0 and eight_bytes(self._block, self.at + 8) & _HIGH_BITS != 0

    def is_varied(self) -> bool:
        """Padding repeats everywhere, and costs little to learn again."""
        first, middle = eight_bytes(self._block, self.at), eight_bytes(self._block, self.at + 8)
        return first != middle and middle != eight_bytes(self._block, self.at + 16) and middle != 0

    def _key(self, at: int) -> tuple[int, int]:
        spread = 0
        for offset in range(0, _KEY, 8):
            spread = wrapping_multiply(spread ^ spread >> 29 ^ eight_bytes(self._block, at + offset), GOLDEN)
        return (spread >> (64 - self._index_bits)) & self._place_mask, spread & 0xFFFFFFFF & ~self._place_mask


@compiled_unchecked
def _scan(finder: _Finder, starts: Table, looks: Table, echoes: Table, sources: Table) -> None:
    for chunk in range(len(looks)):
        is_noise = looks[chunk] == NOISE
        shortest = _SHORTEST_IN_NOISE if is_noise else _SHORTEST
        while finder.at < min(starts[chunk + 1], finder.last):
            finder.remember_up_to_here()
            source = finder.earlier_place()
            if 0 < source < finder.at:
                is_unlike_text, is_varied = finder.is_unlike_text(), finder.is_varied()
                if _KEY <= finder.follow(source, shortest) < shortest:
                    echoes[chunk] += is_unlike_text
                    sources[chunk] = source if is_varied else sources[chunk]
            finder.at += _ASKED_IN_NOISE_EVERY if is_noise else _ASKED_EVERY
