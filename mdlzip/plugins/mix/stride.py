"""Finds the length of fixed-size records: samples, pixels, rows. Only encoders run this."""

from typing import NamedTuple

from mdlzip.kit import Table, compiled_unchecked, zeros

MAX_STRIDE = 4096
_PIECES = 8
_PIECE_SIZE = 1024
_NEARLY = 0.9


class Stride(NamedTuple):
    length: int
    contrast: float
    """How much more often bytes repeat at this distance than at the distances beside it, from 0 to 1."""


def find_stride(block: bytes) -> Stride:
    longest = min(MAX_STRIDE, len(block) // 8)
    if longest < 2:
        return Stride(1, 0.0)
    repeats = zeros(longest + 2, "q")
    piece = min(_PIECE_SIZE, len(block) // 2)
    starts = [longest + 1 + (len(block) - longest - 1 - piece) * n // (_PIECES - 1) for n in range(_PIECES)]
    for start in starts:
        _count_repeats(memoryview(block), start, start + piece, repeats)
    peaks = [repeats[at] - max(repeats[at - 1], repeats[at + 1]) for at in range(2, longest + 1)]
    best = max(peaks)
    # Multiples of the record length score about as well as the length itself.
    length = next((at for at, peak in enumerate(peaks, 2) if peak >= _NEARLY * best), 1)
    return Stride(length, max(best, 0) / (piece * _PIECES))


@compiled_unchecked
def _count_repeats(block: Table, start: int, end: int, repeats: Table) -> None:
    for distance in range(1, len(repeats)):
        count = 0
        for at in range(start, end):
            count += block[at] == block[at - distance]
        repeats[distance] += count
