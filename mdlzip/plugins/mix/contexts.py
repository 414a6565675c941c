"""Keeps the features that `recipe.Context` lists, and hashes all of a recipe's contexts in one vector."""

import string

from mdlzip.kit import LANES, Lanes, Table, load, pick, splat, table_of
from mdlzip.plugins.mix.recipe import ALL, Context, Recipe

_RECENT, _OLDER, _MATCH, _WORD, _LAST_WORD, _SHAPE, _FIELD, _LINE, _ABOVE, _COLUMN = range(10)

_LETTER, _DIGIT, _SPACE, _NEWLINE = b"a0 \n"
_LETTERS = string.ascii_letters.encode() + bytes(range(128, 256))
_KINDS = bytes.maketrans(_LETTERS + string.digits.encode(), b"a" * len(_LETTERS) + b"0" * 10)
_DELIMITERS = bytes(byte in b",;|\t" for byte in range(256))
_ODD = 0x2F0B4C47  # Any odd multiplier with well-mixed bits would do.


class Past:
    """What one segment remembers of the bytes before `position`."""

    def __init__(self, start: int, stride: int) -> None:
        self.position = start
        self.recent = self.older = 0
        self.word = self.last_word = 0
        self.shape = self.field = 0
        self.line_start = self.last_line_start = start
        self.column = start % stride


class Contexts:
    def __init__(self, recipe: Recipe, stride: int) -> None:
        lanes = (*recipe.contexts, *[Context()] * (LANES - len(recipe.contexts)))
        masks = table_of((mask for feature in zip(*lanes, strict=True) for mask in feature), "I")
        self._masks = masks.cast("B").cast("i")
        self._seeds = table_of(((lane + 1) * 0x0F1B3C6D % 2**31 for lane in range(LANES)), "i")
        self._kinds = memoryview(_KINDS)
        self._delimiters = memoryview(_DELIMITERS)
        self._stride = stride
        self._uses_words = recipe.uses("word", "last_word")
        self._uses_shape = recipe.uses("shape")
        self._uses_field = recipe.uses("field")
        self._uses_line = recipe.uses("line")
        self._uses_records = recipe.uses("above", "column")

    def advance(self, past: Past, byte: int) -> None:
        past.position += 1
        past.older = (past.older << 8 | past.recent >> 24) & ALL
        past.recent = (past.recent << 8 | byte) & ALL
        if self._uses_words:
            _advance_words(past, byte, self._kinds[byte] == _LETTER)
        if self._uses_shape:
            _advance_shape(past, self._kinds[byte])
        if self._uses_field:
            _advance_field(past, byte, self._delimiters[byte])
        if self._uses_line and byte == _NEWLINE:
            past.last_line_start = past.line_start
            past.line_start = past.position
        if self._uses_records:
            past.column = pick(past.column + 1 == self._stride, 0, past.column + 1)

    def hashes(self, past: Past, match: int, history: Table) -> Lanes:
        """One hash for each context, at a position that the history has."""
        hashes = self._fold(load(self._seeds, 0), _RECENT, past.recent)
        hashes = self._fold(self._fold(hashes, _OLDER, past.older), _MATCH, match)
        if self._uses_words:
            hashes = self._fold(self._fold(hashes, _WORD, past.word), _LAST_WORD, past.last_word)
        if self._uses_shape:
            hashes = self._fold(hashes, _SHAPE, past.shape)
        if self._uses_field:
            hashes = self._fold(hashes, _FIELD, past.field)
        if self._uses_line:
            hashes = self._fold(hashes, _LINE, _line(past, history))
        if self._uses_records:
            hashes = self._fold(hashes, _ABOVE, _above(past.position, self._stride, history))
            hashes = self._fold(hashes, _COLUMN, past.column)
        return hashes

    def _fold(self, hashes: Lanes, feature: int, value: int) -> Lanes:
        product = (hashes ^ (load(self._masks, feature * LANES) & splat(value))) * _ODD
        return product ^ (product >> 15)


def _advance_words(past: Past, byte: int, is_letter: bool) -> None:
    past.last_word = pick((not is_letter) & (past.word != 0), past.word, past.last_word)
    lower_case = byte | 32
    past.word = pick(is_letter, ((past.word + lower_case) * _ODD >> 3) & 0x3FFFFFFF, 0)


def _advance_shape(past: Past, kind: int) -> None:
    continues_run = (kind == past.shape & 0xFF) & ((kind == _LETTER) | (kind == _DIGIT) | (kind == _SPACE))
    past.shape = pick(continues_run, past.shape, (past.shape << 8 | kind) & ALL)


def _advance_field(past: Past, byte: int, is_delimiter: int) -> None:
    first_visible = pick((past.field >> 8 == 0) & (byte > _SPACE), byte, past.field >> 8)
    past.field = pick(byte == _NEWLINE, 0, first_visible << 8 | (past.field + is_delimiter) & 0xFF)


def _line(past: Past, history: Table) -> int:
    column = past.position - past.line_start
    return history[past.last_line_start + column] | min(column, 255) << 8


def _above(position: int, stride: int, history: Table) -> int:
    above = max(position - stride, 0)
    return history[above] | history[max(above - stride, 0)] << 8 | history[max(above - 1, 0)] << 16
