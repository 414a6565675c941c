"""Hashes all of a recipe's contexts in one vector, from the features that `recipe.Context` lists."""

from functools import cache

from mdlzip.kit import LANES, Lanes, Table, load, scratch, splat, wrapping_multiply
from mdlzip.parts import fold
from mdlzip.plugins.mix.features.bytes import Sequels
from mdlzip.plugins.mix.features.code import Code, CodePast
from mdlzip.plugins.mix.features.records import Records, RecordsPast, Shape
from mdlzip.plugins.mix.features.text import Text, TextPast
from mdlzip.plugins.mix.recipe import ALL, FEATURES, Context, Recipe

(
    _RECENT,
    _OLDER,
    _MATCH,
    _WORD,
    _LAST_WORD,
    _OLDER_WORD,
    _SHAPE,
    _FIELD,
    _LINE,
    _NEST,
    _SEQUELS,
    _ABOVE,
    _COLUMN,
    _SPREAD,
    _SAMPLE,
    _INSTRUCTION,
    _OPCODES,
    _BASES,
    _SEGMENT,
) = range(len(FEATURES))


def _lanes(recipe: Recipe) -> tuple[Context, ...]:
    used = recipe.contexts + recipe.selectors
    return used + (Context(),) * (LANES - len(used))


@cache
def _masks(recipe: Recipe) -> list[int]:
    """A row of lanes for each feature, as signed integers."""
    by_feature = list(zip(*_lanes(recipe), strict=True))[: len(FEATURES)]
    return [mask - (mask >> 31 << 32) for feature in by_feature for mask in feature]


class Past:
    """What one segment remembers of the bytes before `position`."""

    def __init__(self, segment: int, start: int, recipe: Recipe, shape: Shape) -> None:
        self.position = start
        seeds = (
            lane + 1 + LANES * (segment & context.segment) for lane, context in enumerate(_lanes(recipe))
        )
        self.seeds = scratch((seed * 0x0F1B3C6D % 2**31 for seed in seeds), "i")
        self.bytes = 0
        """The last eight, the latest lowest."""
        self.bases = 0
        self.sequels = 0
        self.text = TextPast(start)
        self.records = RecordsPast(start, shape)
        self.code = CodePast()


class Contexts:
    def __init__(self, recipe: Recipe, shape: Shape) -> None:
        self._masks = scratch(_masks(recipe), "i")
        self._text = Text(recipe)
        self._records = Records(recipe, shape)
        self._code = Code(recipe)
        self._sequels = Sequels(recipe)
        self._uses_older = recipe.uses("older")
        self._uses_match = recipe.uses("match")
        self._uses_bases = recipe.uses("bases")
        self._uses_binary = (
            self._records.is_used or self._code.is_used or self._uses_bases or self._sequels.is_used
        )

    def advance(self, past: Past, byte: int, history: Table) -> None:
        past.position += 1
        past.bytes = wrapping_multiply(past.bytes, 256) | byte
        if self._text.is_used:
            self._text.advance(past.text, byte, past.position)
        if self._uses_binary:
            if self._sequels.is_used:
                past.sequels = self._sequels.advance(past.bytes)
            if self._records.is_used:
                self._records.advance(past.records, byte, past.position, history)
            if self._code.is_used:
                self._code.advance(past.code, byte)
            if self._uses_bases and byte >= 65:
                past.bases = (past.bases << 2 | (byte >> 1) & 3) & ALL

    def hashes(self, past: Past, match: int, history: Table) -> Lanes:
        """One hash for each context, at a position that the history has."""
        hashes = self._fold(load(past.seeds, 0), _RECENT, past.bytes)
        if self._uses_older:
            hashes = self._fold(hashes, _OLDER, past.bytes >> 32)
        if self._uses_match:
            hashes = self._fold(hashes, _MATCH, match)
        if self._text.is_used:
            hashes = self._fold_text(hashes, past, history)
        return self._fold_binary(hashes, past, history) if self._uses_binary else hashes

    def _fold_text(self, hashes: Lanes, past: Past, history: Table) -> Lanes:
        text = past.text
        if self._text.uses_words:
            hashes = self._fold(self._fold(hashes, _WORD, text.word), _LAST_WORD, text.last_word)
        if self._text.uses_shape:
            hashes = self._fold(hashes, _SHAPE, text.shape)
        if self._text.uses_field:
            hashes = self._fold(hashes, _FIELD, text.field)
        if self._text.uses_line:
            hashes = self._fold(hashes, _LINE, text.line(past.position, history))
        if self._text.uses_nest:
            hashes = self._fold(self._fold(hashes, _NEST, text.nest), _OLDER_WORD, text.older_word)
        return hashes

    def _fold_binary(self, hashes: Lanes, past: Past, history: Table) -> Lanes:
        if self._sequels.is_used:
            hashes = self._fold(hashes, _SEQUELS, past.sequels)
        if self._records.uses_above:
            hashes = self._fold(hashes, _ABOVE, self._records.above(past.position, history))
            hashes = self._fold(hashes, _COLUMN, past.records.column)
        if self._records.uses_spread:
            hashes = self._fold(
                self._fold(hashes, _SPREAD, past.records.spread), _SAMPLE, past.records.sample
            )
        if self._code.is_used:
            hashes = self._fold(hashes, _INSTRUCTION, past.code.instruction)
            hashes = self._fold(hashes, _OPCODES, past.code.opcodes)
        return self._fold(hashes, _BASES, past.bases) if self._uses_bases else hashes

    def _fold(self, hashes: Lanes, feature: int, value: int) -> Lanes:
        return fold(hashes, load(self._masks, feature * LANES) & splat(value))
