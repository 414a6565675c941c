"""Gives recordings to `samples`, where a trial shows that it is shorter than `mix`."""

import math
from collections import defaultdict
from typing import NamedTuple

from mdlzip.kit import Layout, encoded_size
from mdlzip.plugins.auto import trials
from mdlzip.plugins.auto.recordings import Recording
from mdlzip.plugins.auto.repeats import Copy
from mdlzip.plugins.auto.trials import PLAIN, Choice
from mdlzip.plugins.samples import MOST_CHANNELS, Adaptive

_TAPS = {1: 32, 2: 64, 3: 128, 8: 512, 9: 1024}
_PIECES, _GLANCE, _CLOSE_LOOK = 3, 2 << 10, 32 << 10
_LEAST_FRAMES, _LEAST_RECORDS = 200, 16
_CLEAR_WIN = 0.92
_MOST_OTHER_BYTES = 4 << 10
_NEGLIGIBLE_COPIES = 0.002


class Claim(NamedTuple):
    """Bytes that go to `samples`."""

    start: int
    end: int
    choice: Choice


def claims_of(block: bytes, recordings: list[Recording], level: int) -> list[Claim]:
    """Recordings of one format are judged together, and share a part."""
    groups: defaultdict[Choice, list[Layout]] = defaultdict(list)
    for layout, _ in recordings:
        if layout.count >= layout.channels:
            groups[_choice(layout, level)].append(layout)
    winners = {choice: group for choice, group in groups.items() if _wins(block, group, level)}
    claims = (Claim(*_span(layout), choice) for choice, group in winners.items() for layout in group)
    return sorted(claims, key=lambda claim: claim.start)


def whole_block(block: bytes, recording: Recording, copies: list[Copy], level: int) -> str | None:
    """The spec that codes the block as one stream, if there is little in it but this recording."""
    layout = recording.layout
    copied = sum(end - start for start, end, _ in copies)
    if len(block) - layout.count * layout.width > _MOST_OTHER_BYTES:
        return None
    if copied > _NEGLIGIBLE_COPIES * len(block) and not layout.is_planar:
        return None
    return _spec({} if recording.header == 0 else layout.options(len(block)), level)


def _span(layout: Layout) -> tuple[int, int]:
    """Of the whole frames."""
    return layout.offset, layout.end - layout.count % layout.channels * layout.width


def _choice(layout: Layout, level: int) -> Choice:
    unit = layout._replace(offset=0, count=layout.count if layout.is_planar else layout.channels)
    spec = _spec(unit.options(unit.end), level)
    return Choice("samples", unit.end, spec=spec, place=layout.offset * layout.is_planar)


def _spec(options: dict[str, str], level: int) -> str:
    settings = options | ({"taps": str(_TAPS[level])} if level in _TAPS else {})
    return ":".join(filter(None, [Adaptive.name, ",".join(map("=".join, settings.items()))]))


def _wins(block: bytes, layouts: list[Layout], level: int) -> bool:
    first = layouts[0]
    data = b"".join(memoryview(block)[slice(*_span(layout))] for layout in layouts)
    model = Adaptive(dtype=first.dtype, channels=first.channels, planar=int(first.is_planar), taps=64)
    frame = first.width * first.channels
    # Looking for a picture or a table takes longer than coding a short sound.
    if first.channels <= 2:
        glance = _pieces(data, first, _GLANCE, frame)
        if encoded_size(model, glance) < _CLEAR_WIN * trials.size_under(PLAIN, glance, level):
            return True
    rival = trials.for_binary(data, level)
    least = _LEAST_FRAMES * frame * (first.channels <= MOST_CHANNELS), _LEAST_RECORDS * rival.unit
    length = max(_CLOSE_LOOK, frame, *least)
    sample = _pieces(data, first, length, min(math.lcm(frame, rival.unit), length - length % frame))
    return encoded_size(model, sample) < trials.size_under(rival, sample, level)


def _pieces(data: bytes, layout: Layout, length: int, unit: int) -> bytes:
    """From all over the recording, and of all its channels."""
    if not layout.is_planar:
        return trials.pieces_of(data, length, unit, _PIECES)
    plane = len(data) // layout.channels
    planes = (data[start : start + plane] for start in range(0, len(data), plane))
    return b"".join(
        trials.pieces_of(each, length // layout.channels, layout.width, _PIECES) for each in planes
    )
