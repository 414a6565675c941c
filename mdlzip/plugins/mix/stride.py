"""Finds the length of fixed-size records: samples, pixels, rows."""

from mdlzip.kit import Table, compiled_unchecked, zeros

MAX_STRIDE = 4096  # Part of the format. The search itself is the encoder's, and free to change.
_PIECES = 16
_PIECE_SIZE = 512
_NEAR = 16
_GOOD_ENOUGH = 0.8


def find_stride(block: bytes) -> int:
    """The distance at which bytes are most alike, compared with the distances beside it."""
    longest = min(MAX_STRIDE, len(block) // 32)
    if longest < 2:
        return 1
    likeness = zeros(longest + 2, "q")
    piece = min(_PIECE_SIZE, len(block) // _PIECES)
    room = len(block) - len(likeness) - piece
    for number in range(_PIECES):
        start = len(likeness) + room * number // (_PIECES - 1)
        _add_likeness(memoryview(block), start, start + piece, likeness)
    peaks = [likeness[at] - max(likeness[at - 1], likeness[at + 1]) for at in range(2, longest + 1)]
    # Multiples of the record length score about as well as the length itself, so take the first.
    good = _GOOD_ENOUGH * max(peaks)
    return next((length for length, peak in enumerate(peaks, 2) if peak >= good), 1)


@compiled_unchecked
def _add_likeness(block: Table, start: int, end: int, likeness: Table) -> None:
    for distance in range(1, len(likeness)):
        total = 0
        for at in range(start, end):
            difference = ((block[at] - block[at - distance] + 128) & 255) - 128
            total += max(_NEAR - abs(difference), 0)
        likeness[distance] += total
