"""Gives recordings to `samples`, where a trial shows that it is shorter than `mix`."""

import math
from collections import defaultdict
from typing import Literal, NamedTuple

from mdlzip.kit import Layout, Stored, encoded_size
from mdlzip.plugins.auto import trials
from mdlzip.plugins.auto.recordings import Recording
from mdlzip.plugins.auto.repeats import Copy
from mdlzip.plugins.auto.trials import PLAIN, Choice
from mdlzip.plugins.samples import MOST_CHANNELS, Adaptive, as_coded

_TAPS = {1: 32, 2: 64, 3: 128, 8: 512, 9: 1024}
_PIECES, _GLANCE, _CLOSE_LOOK, _LONG_LOOK = 3, 2 << 10, 32 << 10, 512 << 10
_NEXT_TO_NOTHING = 0.02  # Such a short stream shows only what learning and the joins between pieces cost.
_LEAST_FRAMES, _LEAST_RECORDS = 200, 16
_CLEAR_WIN = 0.92
_WIDEST_SOUND = 3  # A glance at wider numbers sees too few, and `lms` predicts more of their bits.
_SHORT_PLANE = 16 << 10
_MOST_OTHER_BYTES = 4 << 10
_NEGLIGIBLE_COPIES = 0.002


class Claim(NamedTuple):
    """Bytes whose model a trial has chosen, however they look."""

    start: int
    end: int
    choice: Choice


def claims_of(block: bytes, recordings: list[Recording], level: int) -> list[Claim]:
    """Recordings of one format are judged together, and share a part."""
    groups: defaultdict[Choice, list[Layout]] = defaultdict(list)
    for layout in (as_coded(each.layout) for each in recordings):
        if layout.count >= layout.channels:
            groups[_choice(layout, level)].append(layout)
    claims: list[Claim] = []
    for choice, group in groups.items():
        winner = _winner(block, group, choice, level)
        # The survey does better with what may be text, and with long columns that are unlike.
        if winner == choice or (winner != PLAIN and _plane(group[0]) <= _SHORT_PLANE):
            claims += (Claim(*_span(layout), winner) for layout in group)
    return sorted(claims, key=lambda claim: claim.start)


def whole_block(
    block: bytes, recording: Recording, claim: Claim, copies: list[Copy], level: int
) -> str | None:
    """The spec that codes the block as one stream, if there is little in it but these samples."""
    layout = as_coded(recording.layout)
    copied = sum(end - start for start, end, _ in copies)
    if not claim.choice.spec or len(block) - layout.count * layout.width > _MOST_OTHER_BYTES:
        return None
    if copied > _NEGLIGIBLE_COPIES * len(block) and not layout.is_planar:
        return None
    return _spec({} if recording.header == 0 else layout.options(len(block)), level)


def _span(layout: Layout) -> tuple[int, int]:
    """Of the whole frames."""
    return layout.offset, layout.end - layout.count % layout.channels * layout.width


def _plane(layout: Layout) -> int:
    """The bytes of each channel if they lie one after another, or else 0."""
    return layout.count // layout.channels * layout.width * layout.is_planar


def _choice(layout: Layout, level: int) -> Choice:
    unit = layout._replace(offset=0, count=layout.count if layout.is_planar else layout.channels)
    spec = _spec(unit.options(unit.end), level)
    return Choice("samples", unit.end, spec=spec, place=layout.offset * layout.is_planar)


def _spec(options: dict[str, str], level: int) -> str:
    settings = options | ({"taps": str(_TAPS[level])} if level in _TAPS else {})
    return ":".join(filter(None, [Adaptive.name, ",".join(map("=".join, settings.items()))]))


def _winner(block: bytes, layouts: list[Layout], choice: Choice, level: int) -> Choice:
    first = layouts[0]
    data = b"".join(memoryview(block)[slice(*_span(layout))] for layout in layouts)
    if _wins_at_a_glance(data, first, level):
        return choice
    rival = trials.for_binary(data, level)
    for length, pieces in (_CLOSE_LOOK, _PIECES), (_LONG_LOOK, 1):
        sample, layout = _sample(data, first, rival, length, pieces)
        if first.width == 8 and len(sample) < len(data):
            sample = _with_extremes(sample, data, first)
        own, rivals = _size(sample, layout), trials.size_under(rival, sample, level)
        if max(own, rivals) > _NEXT_TO_NOTHING * len(sample):
            break
    return choice if own < rivals else rival


def _wins_at_a_glance(data: bytes, layout: Layout, level: int) -> bool:
    """Looking for a picture or a table takes longer than coding a short sound."""
    if layout.channels > 2 or layout.width > _WIDEST_SOUND:
        return False
    glance = _pieces(data, layout, _GLANCE, layout.width * layout.channels, _PIECES)
    return _size(glance, layout) < _CLEAR_WIN * trials.size_under(PLAIN, glance, level)


def _size(sample: bytes, layout: Layout) -> int:
    model = Adaptive(dtype=layout.dtype, channels=layout.channels, planar=int(layout.is_planar), taps=64)
    return encoded_size(model, sample)


def _sample(data: bytes, layout: Layout, rival: Choice, length: int, pieces: int) -> tuple[bytes, Layout]:
    """Enough for both to learn from."""
    frame, plane = layout.width * layout.channels, _plane(layout)
    if 0 < plane <= _SHORT_PLANE:  # They may be a picture's rows, which the rival needs whole.
        sample = trials.pieces_of(data, max(length, _LEAST_RECORDS * plane), plane, pieces)
        return sample, layout._replace(channels=len(sample) // plane)
    least = _LEAST_FRAMES * frame * (layout.channels <= MOST_CHANNELS), _LEAST_RECORDS * rival.unit
    length = max(length, frame, *least)
    unit = min(math.lcm(frame, rival.unit), length - length % frame)
    return _pieces(data, layout, length, unit, pieces), layout


def _with_extremes(sample: bytes, data: bytes, layout: Layout) -> bytes:
    """One far value, such as a mark for a missing one, leaves `samples` only the upper bits of all others."""
    extent = Stored(layout._replace(offset=0, count=len(data) // layout.width)).extent(data)
    order: Literal["big", "little"] = "big" if layout.is_big_endian else "little"
    ends = b"".join(end.to_bytes(layout.width, order, signed=layout.is_signed) for end in extent)
    return sample[: -len(ends)] + ends


def _pieces(data: bytes, layout: Layout, length: int, unit: int, pieces: int) -> bytes:
    """From all over the recording, and of all its channels."""
    if not layout.is_planar:
        return trials.pieces_of(data, length, unit, pieces)
    plane = _plane(layout)
    planes = (data[start : start + plane] for start in range(0, len(data), plane))
    return b"".join(
        trials.pieces_of(each, length // layout.channels, layout.width, pieces) for each in planes
    )
