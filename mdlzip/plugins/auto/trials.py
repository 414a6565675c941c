"""Chooses a recipe where a run's look is not enough: by cheap signs, then by a trial of what is left."""

import math
import re
from typing import NamedTuple

from mdlzip.kit import encoded_size
from mdlzip.plugins.counting import byte_counts, counts_by_context
from mdlzip.plugins.lms import best_layout, residuals_of
from mdlzip.plugins.lms.guess import likely_layouts
from mdlzip.plugins.lms.layout import Layout
from mdlzip.plugins.mix import Mix
from mdlzip.plugins.mix.stride import Stride, find_stride

_WORTH_A_LOOK = 12 << 10
_TEXT_WORTH_A_LOOK, _LONGEST_LINE = 64 << 10, 160
_SAMPLE_SHARE = 40
_LEAST_PIECE, _MOST_PIECE = 3 << 10, 16 << 10
_PIECES = 3
_HASTY_UP_TO = 2  # These levels have time for one piece fewer.
_LOUD_BITS, _MANY_REPEATS = 5.5, 0.25
_TRIAL_LEVELS = {6: 5}  # At 6, some kinds have more contexts than others, which a short trial overrates.
_NEIGHBOUR_BITS = 3
_SHORT_STRING = re.compile(rb"e....", re.DOTALL)
_ROWS_IN_A_PIECE = 4
_RECORDS_IN_A_SAMPLE = 36  # The engine finds no record length in fewer.
_LONGEST_NUMBER = 8
_NEARLY_EVEN = 0.05  # In bits a symbol.
_CLEAR_STRIDE, _CLEAR_STRIDE_IN_TEXT = 0.04, 0.1
# A short trial hides what long contexts learn from a whole block, so the favourite wins close ones.
_TRIAL_MARGIN = 0.98
# The joins between a sample's pieces upset records the most, so obvious ones are favoured by more.
_OBVIOUS_STRIDE, _LONGEST_OBVIOUS, _MARGIN_FOR_RECORDS = 0.2, 512, 0.9


class Choice(NamedTuple):
    """Runs with the same choice share a part."""

    kind: str
    unit: int = 1
    """Only whole multiples of this can be taken out without upsetting the recipe."""
    layout: Layout | None = None
    spec: str = ""
    """The model, unless the kind's recipe of mix codes it."""
    place: int = 0
    """Tells apart runs that cannot share a part."""


PLAIN, _FIELDS = Choice("data"), Choice("csv")


def for_binary(data: bytes, level: int) -> Choice:
    if len(data) < _WORTH_A_LOOK:
        return PLAIN
    stride = find_stride(data)
    choices = [PLAIN, *_as_records(stride, _CLEAR_STRIDE)]
    is_table = stride.clarity > _OBVIOUS_STRIDE and stride.length <= _LONGEST_OBVIOUS
    return _best(data, [*(reversed(choices) if is_table else choices), *_as_samples(data, level)], level)


def for_fields(data: bytes, level: int) -> Choice:
    """Lines of numbers can be records of one length, or have no fields at all."""
    if len(data) < _WORTH_A_LOOK:
        return _FIELDS
    middle = data[len(data) // 2 : len(data) // 2 + _WORTH_A_LOOK]
    has_fields = len(middle.translate(None, b",;|\t")) < 0.98 * len(middle)
    return _best(
        data,
        [_FIELDS, *_as_records(find_stride(data), _CLEAR_STRIDE_IN_TEXT), *[PLAIN] * (not has_fields)],
        level,
    )


def for_text(data: bytes, kind: str, level: int) -> Choice:
    """Short lines of one length can be a table with no delimiters."""
    stride = find_stride(data, _LONGEST_LINE) if len(data) >= _TEXT_WORTH_A_LOOK else Stride()
    records = _as_records(stride, _OBVIOUS_STRIDE)
    return _best(data, [Choice(kind), *records, PLAIN], level) if records else Choice(kind)


def is_flat(data: bytes, level: int) -> bool:
    """Whether a text is random symbols, as a key in base64 is, which need only be counted."""
    if len(data) < _WORTH_A_LOOK:
        return False
    sample = _sample(data, [PLAIN], _PIECES)
    entropy = _entropy(sample, 1)
    if entropy < math.log2(len(set(sample))) - _NEARLY_EVEN:
        return False
    return 8 * size_under(Choice("text"), sample, level) > entropy * len(sample)


def saving_from_neighbours(noise: bytes) -> float:
    """The share that is saved by knowing the highest bits of the byte before."""
    tables = counts_by_context(noise, _NEIGHBOUR_BITS)
    by_chance = 255 * len(tables) / (2 * math.log(2))  # What fitting so many counts saves on random bytes.
    return 1 - (sum(map(_bits, tables)) + by_chance) / (8 * len(noise))


def repeated_share(data: bytes) -> float:
    """Of the short strings that start with one byte. They stand for the rest, and are quick to find."""
    strings = _SHORT_STRING.findall(data)
    return (len(strings) - len(set(strings))) / max(len(strings), 1)


def _as_records(stride: Stride, least_clarity: float) -> list[Choice]:
    length, clarity = stride
    kind = "nums" if length <= _LONGEST_NUMBER else "rows"
    return [Choice(kind, unit=length)] if clarity > least_clarity else []


def _as_samples(data: bytes, level: int) -> list[Choice]:
    guesses = likely_layouts(data)
    bits = guesses[0].bits_per_byte
    if bits > _entropy(data, len(data) // 4096 | 1):
        return []
    # A loud signal never repeats itself, so data that seems loud and does repeat is not worth the time.
    may_pass = level <= _HASTY_UP_TO and bits > _LOUD_BITS
    if may_pass and repeated_share(_sample(data, [PLAIN], _PIECES)) > _MANY_REPEATS:
        return []
    layout = best_layout(data, guesses)
    return [Choice("wave", layout.width * (layout.row or layout.channels), layout)]


def _best(data: bytes, choices: list[Choice], level: int) -> Choice:
    """The first is the favourite."""
    if len(choices) == 1:
        return choices[0]
    sample = _sample(data, choices, _PIECES if level > _HASTY_UP_TO else _PIECES - 1)
    sizes = {choice: float(size_under(choice, sample, level)) for choice in choices}
    sizes[choices[0]] *= _MARGIN_FOR_RECORDS if choices[0].kind == "rows" else _TRIAL_MARGIN
    return min(sizes, key=sizes.__getitem__)


def size_under(choice: Choice, sample: bytes, level: int) -> int:
    filtered = residuals_of(sample, choice.layout) if choice.layout else sample
    return encoded_size(Mix(use=f"{choice.kind}{_TRIAL_LEVELS.get(level, level)}"), filtered)


def _sample(data: bytes, choices: list[Choice], pieces: int) -> bytes:
    """Pieces from all over the data, each of whole records."""
    units = [choice.unit for choice in choices]
    least = (
        choice.unit * (_ROWS_IN_A_PIECE if choice.layout else _RECORDS_IN_A_SAMPLE // pieces)
        for choice in choices
    )
    least_piece = max(_LEAST_PIECE, *least)
    piece = max(min(len(data) // (_SAMPLE_SHARE * _PIECES), _MOST_PIECE), least_piece)
    unit = math.lcm(*units) if math.lcm(*units) <= piece else units[-1]
    return pieces_of(data, piece, unit, pieces)


def pieces_of(data: bytes, length: int, unit: int, pieces: int) -> bytes:
    piece, step = (size - size % unit for size in (length, len(data) // (pieces + 1)))
    if piece > step:
        return data[: pieces * piece]
    return b"".join(data[number * step : number * step + piece] for number in range(1, pieces + 1))


def _entropy(data: bytes, step: int) -> float:
    sample = data[::step]
    return _bits(byte_counts(sample)) / len(sample)


def _bits(counts: list[int]) -> float:
    total = sum(counts)
    return sum(count * math.log2(total / count) for count in counts if count)
