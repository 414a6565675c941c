"""Gathers the runs that suit one recipe into one part, and takes the copies out of them."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from mdlzip.kit import MAX_PARTS, Split, Stretch
from mdlzip.plugins.auto import trials
from mdlzip.plugins.auto.looks import BINARY, BOOK, CHUNK, CSV, DNA, EXE, NOISE, TAGS, TEXT, TEXTS
from mdlzip.plugins.auto.repeats import Copy, Repeats
from mdlzip.plugins.auto.runs import Run
from mdlzip.plugins.auto.sampled import Claim
from mdlzip.plugins.auto.trials import PLAIN, Choice

WORDS_FROM = 256 << 10
"""A shorter text does not repay the `wrt` filter's list of words."""
TEXT_KINDS = ("book", "text", "tags", "csv")

_STORED, _FLAT = Choice("stored"), Choice("flat")
_LEFTOVER = -1  # A look for what is not worth a trial.
_CLAIMED = -2
_NEARLY_ALL, _LEVEL_FOR_LEFTOVERS, _DEFAULT_LEVEL = 0.88, 3, 6
_KINDS = {
    BOOK: "book",
    TEXT: "text",
    TAGS: "tags",
    CSV: "csv",
    DNA: "dna",
    EXE: "exe",
    NOISE: "stored",
    _LEFTOVER: "data",
}
_FILTERS = {"exe": "x86/", "wave": "lms/"}
_JUDGED_ALONE = 96 << 10
_LEAST_PART = 24 << 10
_LEAST_STORED = 2 << 10
_LEAST_TIES, _TIED_SHARE = 4, 0.06
_UNMIXABLE = {"samples", "wave", "dna", "stored", "flat"}

# This leaves room for the parts that are never left out: each kind of text, and the general and stored ones.
_MOST_ALONE = MAX_PARTS - len(TEXT_KINDS) - 3
_LARGEST_FILTERED = 1000 << 20  # A filter can add a little, and the result must stay within 1 GiB.


class Piece(NamedTuple):
    length: int
    choice: Choice | None
    """None for a copy."""
    distance: int = 0


def split_of(block: bytes, runs: list[Run], claims: list[Claim], repeats: Repeats, level: int) -> Split | str:
    # Little is at stake, and the rest would take most of the time.
    if _is_nearly_all_noise(runs, len(block)):
        runs = [run if run.look == NOISE else run._replace(look=_LEFTOVER) for run in runs]
        level = min(level, _LEVEL_FOR_LEFTOVERS) if level <= _DEFAULT_LEVEL else level
    runs = sorted([*_unclaimed(runs, claims), *(Run(start, end, _CLAIMED) for start, end, _ in claims)])
    choices = _choices(block, runs, {start: choice for start, _, choice in claims}, repeats, level)
    pieces = list(_pieces(runs, _joined(runs, choices, repeats.ties), repeats.copies))
    hosts = _hosts(_sizes(pieces))
    pieces = [Piece(length, choice and hosts[choice], distance) for length, choice, distance in pieces]
    sizes = _sizes(pieces) or {Choice("text"): 0}
    may_filter = len(block) <= _LARGEST_FILTERED
    models = [choice.spec or _model(choice.kind, size, level, may_filter) for choice, size in sizes.items()]
    stretches = _stretches(pieces, {choice: number for number, choice in enumerate(sizes)})
    return models[0] if len(stretches) <= 1 and models[0] else Split(models, stretches)


def _is_nearly_all_noise(runs: list[Run], size: int) -> bool:
    noise = sum(end - start for start, end, look in runs if look == NOISE)
    return noise > _NEARLY_ALL * size and all(
        look in (NOISE, BINARY) or end - start < _LEAST_PART for start, end, look in runs
    )


def _unclaimed(runs: list[Run], claims: list[Claim]) -> Iterator[Run]:
    waiting = claims[::-1]
    for at, end, look in runs:
        while waiting and waiting[-1].start < end:
            if at < waiting[-1].start:
                yield Run(at, waiting[-1].start, look)
            at = max(at, waiting[-1].end)
            if at > end:
                break
            waiting.pop()
        if at < end:
            yield Run(at, end, look)


def _stretches(pieces: list[Piece], part_of: dict[Choice, int]) -> list[Stretch]:
    alike = groupby(pieces, lambda piece: (part_of[piece.choice] if piece.choice else 0, piece.distance))
    return [Stretch(sum(piece.length for piece in group), *source) for source, group in alike]


def _choices(
    block: bytes, runs: list[Run], claimed: dict[int, Choice], repeats: Repeats, level: int
) -> list[Choice]:
    """Short runs of binary data are judged together."""
    short = (run for run in runs if run.look == BINARY and run.end - run.start < _JUDGED_ALONE)
    pooled = trials.for_binary(b"".join(block[start:end] for start, end, _ in short), level)

    def choice(start: int, end: int, look: int) -> Choice:
        if look == _CLAIMED:
            return claimed[start]
        if look in TEXTS and trials.is_flat(block[start:end], level) and not repeats.has_ties(start, end):
            return _FLAT
        if look == CSV:
            return trials.for_fields(block[start:end], level)
        if look in (TEXT, TAGS):
            return trials.for_text(block[start:end], _KINDS[look], level)
        if look != BINARY:
            return Choice(_KINDS[look])
        return trials.for_binary(block[start:end], level) if end - start >= _JUDGED_ALONE else pooled

    return [choice(*run) for run in runs]


def _joined(runs: list[Run], choices: list[Choice], ties: list[tuple[int, int]]) -> list[Choice]:
    """Parts cannot learn from each other, so one that shares many strings with a larger one joins it."""
    starts = [run.start for run in runs]
    sizes = _sizes([Piece(run.end - run.start, choice) for run, choice in zip(runs, choices, strict=True)])
    ranked = sorted((choice for choice in sizes if choice.kind not in _UNMIXABLE), key=sizes.__getitem__)
    shared = Counter(frozenset(choices[bisect(starts, place) - 1] for place in tie) for tie in ties)
    hosts: dict[Choice, Choice] = {}
    for rank in reversed(range(len(ranked) - 1)):  # The larger first, so that a host's own host is known.
        guest = ranked[rank]
        counts = {
            larger: shared[frozenset((guest, larger))] for larger in ranked[rank + 1 : rank + MAX_PARTS]
        }
        if sum(counts.values()) >= max(_LEAST_TIES, _TIED_SHARE * sizes[guest] / CHUNK):
            closest = max(counts, key=counts.__getitem__)
            hosts[guest] = hosts.get(closest, closest)
    return [hosts.get(choice, choice) for choice in choices]


def _pieces(runs: list[Run], choices: list[Choice], copies: list[Copy]) -> Iterator[Piece]:
    waiting = copies[::-1]
    for (at, end, _), choice in zip(runs, choices, strict=True):
        while waiting and waiting[-1].start < end:
            copy = waiting[-1]
            start = max(copy.start, at)
            if length := (min(copy.end, end) - start) // choice.unit * choice.unit:
                if start > at:
                    yield Piece(start - at, choice)
                yield Piece(length, None, copy.distance)
                at = start + length
            if copy.end > end:
                break
            waiting.pop()
        if at < end:
            yield Piece(end - at, choice)


def _sizes(pieces: list[Piece]) -> dict[Choice, int]:
    sizes: Counter[Choice] = Counter()
    for length, choice, _ in pieces:
        if choice:
            sizes[choice] += length
    return sizes


def _hosts(sizes: dict[Choice, int]) -> dict[Choice, Choice]:
    """Where each choice's data goes. A small part would spend more on learning than its recipe saves."""
    ranked = sorted((choice for choice in sizes if choice != _STORED), key=sizes.__getitem__, reverse=True)
    general = [choice for choice in ranked if choice.kind in (*TEXT_KINDS, "data", "exe")]
    texts = [choice for choice in general if choice.kind in TEXT_KINDS]
    hosts = {_STORED: _STORED if sizes.get(_STORED, 0) >= _LEAST_STORED or not general else general[0]}
    for rank, choice in enumerate(ranked):
        if choice in texts:
            hosts[choice] = choice if sizes[choice] >= WORDS_FROM else texts[0]
        else:
            is_alone = rank == 0 or (sizes[choice] >= _LEAST_PART and rank < _MOST_ALONE)
            hosts[choice] = choice if is_alone else general[0] if general else PLAIN
    return hosts


def _model(kind: str, size: int, level: int, may_filter: bool) -> str | None:
    if kind == _STORED.kind:
        return None
    if kind == _FLAT.kind:
        return "sparse"
    words = "wrt/" if kind in TEXT_KINDS and size >= WORDS_FROM else ""
    return f"{_FILTERS.get(kind, words) if may_filter else ''}mix:use={kind}{level}"
