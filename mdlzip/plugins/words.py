"""The filter for text: it shortens common words, so that the engine takes fewer steps and sees further.

Its output is a head, the words with a newline after each, and then the text. The head is how many words
have one-byte codes and how many have two, the escape byte, the number of code bytes, and those bytes.
"""

import struct
from array import array

from mdlzip.kit import (
    DamagedError,
    Filter,
    Table,
    compiled_unchecked,
    eight_bytes,
    hookimpl,
    pick,
    table_of,
    zeros,
)
from mdlzip.parts import slot_of
from mdlzip.plugins.counting import byte_counts

_HEAD = struct.Struct("<BHBB")
_LONGEST = 16
_HIGH = 128  # Codes are bytes from here up, which the engine takes for letters.
_SECOND_BYTES = 256 - _HIGH
_LITERAL, _ESCAPE = 0, -1
_PAIRED = 1 << 16  # Added to the number of a code's first word, where a second byte chooses among several.
_NOT_OURS = "it is not what the wrt filter writes"

# The rest is the encoder's, and free to change.
_LEAST_COUNT = 12
_MOST_SHORT_CODES = 48
_ESCAPED_SHARE = 0.002
_MAX_INDEX_BITS = 17
_PROBES = 4
_OTHER, _SMALL, _CAPITAL = range(3)
_CASES = bytes(
    _CAPITAL if 65 <= byte <= 90 else _SMALL if 97 <= byte <= 122 or byte >= _HIGH else _OTHER
    for byte in range(256)
)


class Words(Filter):
    """Replaces the common words of a text with codes of one or two bytes."""

    name = "wrt"

    def forward(self, block: bytes) -> bytes:
        escape, *code_bytes = _spare_bytes(block)
        vocabulary, text = Vocabulary(len(block)), memoryview(block)
        _count_words(text, vocabulary)
        short, long = _chosen(vocabulary.common_words(), len(code_bytes))
        per_code = _words_per_code(len(long), len(code_bytes) - len(short))
        for number, (_, slot) in enumerate(short):
            vocabulary.codes[slot] = code_bytes[number]
        for number, (_, slot) in enumerate(long):
            first, second = divmod(number, per_code)
            vocabulary.codes[slot] = code_bytes[len(short) + first] | (_HIGH + second) << 8
        needs_escape = table_of((byte == escape or byte in code_bytes for byte in range(256)), "B")
        output = zeros(2 * len(block) + 2, "B")
        length = _replace_words(text, vocabulary, needs_escape, escape, output)
        head = _HEAD.pack(len(short), len(long), escape, len(code_bytes)) + bytes(code_bytes)
        return b"".join([head, *(word + b"\n" for word, _ in short + long), output[:length]])

    def backward(self, filtered: bytes, size: int) -> bytes:
        try:
            meanings, spellings, start = _read_dictionary(filtered)
        except (struct.error, ValueError):
            raise DamagedError(_NOT_OURS) from None
        output = zeros(size + _LONGEST, "B")
        return bytes(output[: _restore_words(memoryview(filtered)[start:], meanings, spellings, output)])

    def origins(self, filtered: bytes, size: int) -> Table:
        meanings, spellings, start = _read_dictionary(filtered)
        origins = memoryview(array("i", [-1]) * len(filtered))
        _trace_words(memoryview(filtered)[start:], meanings, spellings, origins[start:])
        return origins


class Vocabulary:
    """A hash table of words. One that finds no room is left as it is spelled."""

    def __init__(self, size: int) -> None:
        self._index_bits = min(max(size.bit_length() - 4, 4), _MAX_INDEX_BITS)
        self._cases = memoryview(_CASES)
        self.spellings = zeros(2 << self._index_bits, "q")
        self.counts = zeros((1 << self._index_bits) + 1, "i")
        self.codes = zeros(len(self.counts), "H")

    def word_end(self, text: Table, start: int) -> int:
        """A word is capitals and then small letters. It is empty at any other byte."""
        end, limit = start, min(start + _LONGEST, len(text))
        while end < limit and self._cases[text[end]] == _CAPITAL:
            end += 1
        while end < limit and self._cases[text[end]] == _SMALL:
            end += 1
        return end

    def slot(self, text: Table, start: int, length: int) -> int:
        """The word's place, which it takes if it is new. The spare one at the end means none."""
        spare = len(self.counts) - 1
        if length < 2 or start + _LONGEST > len(text):
            return spare
        first = eight_bytes(text, start) & _mask(length)
        second = eight_bytes(text, start + 8) & _mask(length - 8)
        home = slot_of(first ^ second >> 3 ^ first >> 29, self._index_bits)
        for probe in range(_PROBES):
            slot = (home + probe) & (spare - 1)
            if self.spellings[2 * slot] == 0:
                self.spellings[2 * slot], self.spellings[2 * slot + 1] = first, second
            if (self.spellings[2 * slot] == first) & (self.spellings[2 * slot + 1] == second):
                return slot
        return spare

    def common_words(self) -> list[tuple[bytes, int]]:
        """Each with its slot, the commonest first."""
        found = zeros(len(self.counts), "i")
        slots = found[: _list_common(self.counts[:-1], found)].tolist()
        slots.sort(key=self.counts.__getitem__, reverse=True)
        halves = ((self.spellings[2 * slot], self.spellings[2 * slot + 1], slot) for slot in slots)
        return [(struct.pack("<qq", first, second).rstrip(b"\0"), slot) for first, second, slot in halves]


def _mask(length: int) -> int:
    return pick(length >= 8, -1, (1 << 8 * min(max(length, 0), 7)) - 1)


def _spare_bytes(block: bytes) -> list[int]:
    """High bytes that the text can do without, with at least one for the escape."""
    counts = byte_counts(block)
    spare: list[int] = []
    escaped = 0
    for byte in sorted(range(_HIGH, 256), key=counts.__getitem__):
        escaped += counts[byte]
        if not spare or escaped <= _ESCAPED_SHARE * len(block):
            spare.append(byte)
    return sorted(spare)


def _chosen(common: list[tuple[bytes, int]], code_bytes: int) -> tuple[list[tuple[bytes, int]], ...]:
    """The words for short and for long codes. In alphabetical order, they cost least to send."""
    short = min(_MOST_SHORT_CODES, code_bytes // 2)
    long = [entry for entry in common[short:] if len(entry[0]) > 2]
    return sorted(common[:short]), sorted(long[: (code_bytes - short) * _SECOND_BYTES])


def _words_per_code(words: int, code_bytes: int) -> int:
    return max(-(-words // max(code_bytes, 1)), 16)


def _read_dictionary(filtered: bytes) -> tuple[Table, Table, int]:
    """What each byte means, each word's length and spelling, and where the text starts."""
    short, long, escape, count = _HEAD.unpack_from(filtered)
    start = _HEAD.size + count
    per_code = _words_per_code(long, count - short)
    meanings = zeros(256, "i")
    for number, byte in enumerate(filtered[_HEAD.size : start]):
        meanings[byte] = 1 + number if number < short else _PAIRED + short + (number - short) * per_code
    meanings[escape] = _ESCAPE
    spellings = bytearray()
    for _ in range(short + long):
        end = filtered.index(b"\n", start, start + _LONGEST + 1)
        spellings += bytes([end - start]) + filtered[start:end].ljust(_LONGEST)
        start = end + 1
    return meanings, memoryview(spellings), start


@compiled_unchecked
def _count_words(text: Table, vocabulary: Vocabulary) -> None:
    at = 0
    while at < len(text):
        end = vocabulary.word_end(text, at)
        if end > at:
            vocabulary.counts[vocabulary.slot(text, at, end - at)] += 1
        at = max(end, at + 1)


@compiled_unchecked
def _list_common(counts: Table, slots: Table) -> int:
    """Returns how many there are."""
    found = 0
    for slot in range(len(counts)):
        slots[found] = slot
        found += counts[slot] >= _LEAST_COUNT
    return found


@compiled_unchecked
def _replace_words(
    text: Table, vocabulary: Vocabulary, needs_escape: Table, escape: int, output: Table
) -> int:
    at = length = 0
    while at < len(text):
        end = max(vocabulary.word_end(text, at), at + 1)
        code = vocabulary.codes[vocabulary.slot(text, at, end - at)]
        if code:
            output[length], output[length + 1] = code & 255, code >> 8
            length += 1 + (code > 255)
        else:
            for literal in range(at, end):
                output[length] = escape
                length += needs_escape[text[literal]]
                output[length] = text[literal]
                length += 1
        at = end
    return length


@compiled_unchecked
def _restore_words(text: Table, meanings: Table, spellings: Table, output: Table) -> int:
    at = length = 0
    while at < len(text):
        meaning = meanings[text[at]]
        at += _takes_two(meaning)
        if (at == len(text)) | (length + _LONGEST > len(output)):
            raise DamagedError(_NOT_OURS)
        if meaning <= _LITERAL:
            output[length] = text[at]
            length += 1
        else:
            length += _copy_word(spellings, _entry_of(meaning, text[at]), output, length)
        at += 1
    return length


@compiled_unchecked
def _trace_words(text: Table, meanings: Table, spellings: Table, origins: Table) -> None:
    """A code stands for the first letter of its word."""
    at = length = 0
    while at < len(text):
        meaning = meanings[text[at]]
        last = at + _takes_two(meaning)
        origins[at] = origins[last] = length
        length += 1 if meaning <= _LITERAL else spellings[_entry_of(meaning, text[last])]
        at = last + 1


def _takes_two(meaning: int) -> bool:
    return (meaning == _ESCAPE) | (meaning >= _PAIRED)


def _entry_of(meaning: int, last_byte: int) -> int:
    """Where in the spellings a code's word is."""
    return pick(meaning >= _PAIRED, meaning - _PAIRED + last_byte - _HIGH, meaning - 1) * (1 + _LONGEST)


def _copy_word(spellings: Table, entry: int, output: Table, at: int) -> int:
    """Returns its length."""
    if not 0 <= entry < len(spellings):
        raise DamagedError(_NOT_OURS)
    for place in range(_LONGEST):  # Its padding too, since a loop of one length is quicker.
        output[at + place] = spellings[entry + 1 + place]
    return spellings[entry]


@hookimpl
def mdlzip_filters() -> list[type[Filter]]:
    return [Words]
