"""The checks that a model's lengths are those of a real code."""

import bisect
import itertools
import math
from collections.abc import Callable, Iterable

from mdlzip.coding.alphabet import Alphabet
from mdlzip.lab.check.process import Process
from mdlzip.lab.check.records import Fault, Input, Outcome, Status
from mdlzip.lab.check.subject import Subject
from mdlzip.lab.codewords import Measured

PREFIX_BYTES = 12

_SECONDS_FOR_KRAFT = 2.0
_MOST_STRINGS = 256
_KRAFT_ROUNDING = 1e-6
_ROUNDING_BITS, _ROUNDING_BITS_PER_BYTE = 0.01, 1e-6
_ENDING_BITS = 2  # What it can cost to end a stream.


def first_offset_where(fails: Callable[[Input], bool], given: Input) -> int:
    """The offset of the last byte in the shortest head of this input that fails as the whole does."""
    offsets = range(len(given.data) - 1)
    return given.offset + bisect.bisect_left(offsets, True, key=lambda at: fails(given.head(at + 1)))


def kraft_sum(process: Process, alphabet: Alphabet, effort: float) -> tuple[Outcome, float | None]:
    """Of 2**-length over all the strings of a tiny length. A part of that sum is bound by 1 too."""
    length = max(n for n in range(1, 9) if alphabet.size**n <= _MOST_STRINGS)
    found = process.call(Subject.continuations, b"", length, _SECONDS_FOR_KRAFT * max(effort, 1))
    total = math.fsum(2.0**-lengths.ideal_bits for lengths in found if lengths)
    is_whole = len(found) == alphabet.size**length
    strings = f"{'all' if is_whole else 'the first'} {len(found)} strings of length {length}"
    if total > 1 + _KRAFT_ROUNDING:
        detail = f"the sum is {total:.7g}, over 1, so it sees symbols before it pays for them"
        outcome = Outcome("failed", detail, strings, 0 if length == 1 else None)
    elif not is_whole:
        outcome = Outcome("passed", f"{total:.6g} over {strings}; there was no time for the rest")
    elif total < 1 - _KRAFT_ROUNDING:
        outcome = Outcome("passed", f"{total:.6g} over {strings}: incomplete, so some code space is unused")
    else:
        outcome = Outcome("passed", f"{total:.6f} over {strings}: complete")
    return outcome, total if is_whole else None


def require_prefix_free(process: Process, prefix: Input, effort: float) -> None:
    """Kraft's inequality further on, where a sum would be too small to tell: no two codewords overlap."""
    found = process.call(Subject.continuations, prefix.data, 1, _SECONDS_FOR_KRAFT * effort / 2)
    ranked = sorted((lengths.codeword, symbol) for symbol, lengths in enumerate(found) if lengths)
    for (first, one), (second, other) in itertools.pairwise(ranked):
        if second[: len(first)] == first:
            detail = f"symbols {one} and {other} share code space, so it sees them before it pays"
            raise Fault(detail, prefix.name, len(prefix.data))


def coded_against_ideal(process: Process, inputs: Iterable[Input]) -> Outcome:
    def side(given: Input) -> int:
        return _side(process.call(Subject.measure, given), given)

    def finding(status: Status, given: Input, lengths: Measured, cause: str) -> Outcome:
        sizes = f"the stream has {len(lengths.codeword):,} bits, and reports say {lengths.ideal_bits:,.2f}"
        offset = first_offset_where(lambda head: side(head) == _side(lengths, given), given)
        return Outcome(status, f"{sizes}: {cause}", given.name, offset)

    measured = [(given, lengths) for given in inputs if (lengths := process.call(Subject.measure, given))]
    for given, lengths in measured:
        if _side(lengths, given) > 0:
            return finding("failed", given, lengths, "some bits are not counted")
    for given, lengths in measured:
        if _side(lengths, given) < 0:
            return finding("warning", given, lengths, "a probability is below the coder's floor")
    excess = max((len(lengths.codeword) - lengths.ideal_bits for _, lengths in measured), default=0)
    return Outcome("passed", f"every stream is within {excess:.2f} bits of -log2 P")


def _side(lengths: Measured | None, given: Input) -> int:
    """1 if the stream is longer than its ideal length allows, -1 if it is shorter, or else 0."""
    excess = len(lengths.codeword) - lengths.ideal_bits if lengths else 0
    rounding = _ROUNDING_BITS + _ROUNDING_BITS_PER_BYTE * len(given.data)
    return (excess > _ENDING_BITS + rounding) - (excess < -rounding)
