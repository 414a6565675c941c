"""Codes the bytes that are outside a model's alphabet, such as a FASTA file's header and newlines.

They go first in the stream, each as the gap of symbols before it and then its value. A gap or value that
repeats the last one soon costs almost nothing. Every step is part of the file format.
"""

from mdlzip.coding.alphabet import Alphabet
from mdlzip.coding.channel import fixed_point
from mdlzip.coding.coder import RangeCoder
from mdlzip.coding.tally import Tally
from mdlzip.errors import DamagedError
from mdlzip.jit.kernel import compiled
from mdlzip.jit.primitives import Table
from mdlzip.jit.tables import table_of, zeros

# So small that a block with no outside byte costs the m-ary code's length, to within 1e-7 bit.
_ANY_OUTSIDE = 2.0**-24
_MAX_GAP_BITS = 32

# The first of each group of yes-or-no questions. Each question has a KT estimate of its own.
_HAS_GAP = 0
_SAME_GAP = _HAS_GAP + 4
_LONGER_GAP = _SAME_GAP + 2
_SAME_BYTE = _LONGER_GAP + _MAX_GAP_BITS
_BYTE_BITS = _SAME_BYTE + 4
_QUESTIONS = _BYTE_BITS + 2 * 256


class Outside:
    """One block's outside bytes. Decoding, `block` starts blank, and is complete after `fill`."""

    def __init__(self, alphabet: Alphabet, coder: RangeCoder, block: Table, itemises: bool = False) -> None:
        self.cost = Tally(len(block) * itemises)
        self._payer = 0
        self._coder = coder
        self._block = block
        self._is_member = table_of((byte in alphabet.members for byte in range(256)), "B")
        self._placeholder = alphabet.members[0]
        self._counts = zeros(2 * _QUESTIONS, "q")
        self._had_gaps = 0
        self._last_gap = 0
        self._gap_repeated = 0
        # These two are kept apart for bytes that follow a gap, and bytes that follow each other.
        self._last_byte = zeros(2, "q")
        self._byte_repeated = zeros(2, "q")

    @compiled
    def code(self) -> int:
        """Code them all, and return how many symbols the block has."""
        size = len(self._block)
        self._charge(self._gap_at(0))
        any_outside = self._decide(_ANY_OUTSIDE, self._gap_at(0) < size)
        at = symbols = 0
        while at < size:
            gap = self._gap_at(at)
            self._charge(at + gap)
            gap = self._code_gap(gap) if any_outside else size
            if gap > size - at:
                raise DamagedError("the coded stream places a byte beyond its block")
            for place in range(at, at + gap if self._coder.decoding else at):
                self._block[place] = self._placeholder
            at, symbols = at + gap, symbols + gap
            if at < size:
                self._block[at] = self._code_byte(self._block[at], int(gap > 0))
                if self._is_member[self._block[at]]:
                    raise DamagedError("the coded stream has a symbol among the bytes outside the alphabet")
                at += 1
        return symbols

    @compiled
    def fill(self, spelled: Table) -> None:
        """Decoding: put the symbols' bytes in their places."""
        used = 0
        for at in range(len(self._block)):
            if self._is_member[self._block[at]]:
                self._block[at] = spelled[used]
                used += 1

    @compiled
    def offset_of(self, symbol: int) -> int:
        """Where in the block the symbol with this index lies."""
        for at in range(len(self._block)):
            symbol -= self._is_member[self._block[at]]
            if symbol < 0:
                return at
        return len(self._block)

    def _charge(self, place: int) -> None:
        """A gap is paid for by the byte that ends it, or else by the block's last."""
        self._payer = max(min(place, len(self._block) - 1), 0)

    def _gap_at(self, start: int) -> int:
        at = start
        while not self._coder.decoding and at < len(self._block) and self._is_member[self._block[at]]:
            at += 1
        return at - start

    def _code_gap(self, gap: int) -> int:
        has_gap = self._ask(_HAS_GAP + self._had_gaps, gap > 0)
        self._had_gaps = (2 * self._had_gaps + has_gap) & 3
        if not has_gap:
            return 0
        self._gap_repeated = self._ask(_SAME_GAP + self._gap_repeated, gap == self._last_gap)
        if not self._gap_repeated:
            self._last_gap = self._code_number(gap)
        return self._last_gap

    def _code_number(self, number: int) -> int:
        """Elias' gamma code, which learns the lengths."""
        length = 1
        while length < _MAX_GAP_BITS and self._ask(_LONGER_GAP + length, number >> length > 0):
            length += 1
        coded = 1
        for shift in range(length - 2, -1, -1):
            coded = 2 * coded + self._decide(0.5, (number >> shift) & 1 == 1)
        return coded

    def _code_byte(self, byte: int, after_gap: int) -> int:
        question = _SAME_BYTE + 2 * after_gap + self._byte_repeated[after_gap]
        self._byte_repeated[after_gap] = self._ask(question, byte == self._last_byte[after_gap])
        if not self._byte_repeated[after_gap]:
            node = 1
            for shift in range(7, -1, -1):
                node = 2 * node + self._ask(_BYTE_BITS + 256 * after_gap + node, (byte >> shift) & 1 == 1)
            self._last_byte[after_gap] = node - 256
        return self._last_byte[after_gap]

    def _ask(self, question: int, actual: bool) -> int:
        noes, yeses = self._counts[2 * question], self._counts[2 * question + 1]
        answer = self._decide((yeses + 0.5) / (noes + yeses + 1), actual)
        self._counts[2 * question + answer] += 1
        return answer

    def _decide(self, probability: float, actual: bool) -> int:
        answer = self._coder.binary(fixed_point(probability), actual)
        self.cost.pay_at(self._payer, probability if answer else 1.0 - probability)
        return int(answer)


def outside_bits(alphabet: Alphabet, block: bytes) -> float:
    """What the block's outside bytes cost."""
    if not (alphabet.is_partial and block):
        return 0.0
    outside = Outside(alphabet, RangeCoder(0, None), memoryview(bytearray(block)))
    outside.code()
    return outside.cost.bits()
