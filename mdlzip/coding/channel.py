"""The channel: a model gives it a distribution, and gets the true symbol back.

A model never holds the data, so it cannot see a symbol before paying for it, and one definition
encodes, decodes and measures. Attributes that start with an underscore belong to the host.
"""

import math
from array import array
from collections.abc import Sequence
from typing import Any

from mdlzip.coding.byte_finder import ByteFinder
from mdlzip.coding.coder import CERTAIN, CHOICE_TOTAL, MAX_TOTAL, RangeCoder
from mdlzip.coding.count_tree import TREE_SIZE, tree_build, tree_start, tree_total, tree_weight
from mdlzip.coding.quantiser import Quantiser
from mdlzip.coding.tally import Tally
from mdlzip.errors import DamagedError, ModelError
from mdlzip.jit.primitives import (
    LANES,
    Lanes,
    Table,
    at_least,
    at_most,
    count_nonzero,
    load,
    on_paths,
    pick,
    running_sums,
    shifted,
    store,
    to_int,
    window,
)
from mdlzip.jit.resident import Resident
from mdlzip.jit.tables import scratch, table_of, zeros

MAX_SEGMENTS = 8
_SKEW, _SKEWED_FROM = 320, 1 << 18
_LEAVES_TOTAL = CHOICE_TOTAL - 512.0  # Leaves room for rounding, and for the 1 that each leaf is given.
# For each segment, 17 boundaries on two cache lines.
_EVEN_STARTS = array("i", [CHOICE_TOTAL // LANES * min(n, LANES) for n in range(2 * LANES)] * MAX_SEGMENTS)
_SHARE_SCALES = array("f", [0.0] + [_LEAVES_TOTAL] * (LANES - 1))
_RAREST_BITS = 30  # Rarer than this, an answer is coded at this rarity, and then pays the rest in whole bits.
_MAX_EXPONENT = 1 << 20


class ImpossibleSymbol(ModelError):
    """The model gave probability zero to what came next."""


class Channel:
    """One block on its way through the coder.

    `size` is its length in symbols, and `segments` how many pieces it is cut into.
    `history` holds what has been revealed, and zeros elsewhere.
    The first `primed` symbols are there only to be learnt, and nearly always there are none.
    Over a smaller alphabet, a "byte" here is a symbol's number, which is below `alphabet_size`.
    """

    def __init__(
        self, size: int, coder: RangeCoder, source: bytes, parameters: Sequence[int], alphabet_size: int = 256
    ) -> None:
        self.size = size
        self.alphabet_size = alphabet_size
        self.primed = 0
        self._unused_bits = 8 - (alphabet_size - 1).bit_length()
        self._revealed = zeros(size, "B")
        self.history = self._revealed.toreadonly()
        self._coder = coder
        self._source = memoryview(source).toreadonly()
        self._parameters = parameters if isinstance(parameters, memoryview) else table_of(parameters, "q")
        self._parameters_sent = 0
        self.segments = 1
        # Another thread reads these two for the progress, so neither can be a scratch table.
        self._next_bit = table_of([0] * MAX_SEGMENTS, "q")
        self._end_bit = table_of([8 * size] + [0] * (MAX_SEGMENTS - 1), "q")
        self._last_bit = 0
        self._is_unseen = zeros(256, "q")
        self._scratch_tree = zeros(TREE_SIZE, "q")
        self._nibble_starts = scratch(_EVEN_STARTS, "i")
        self._share_scales = scratch(_SHARE_SCALES, "f")
        self._lane_numbers = scratch(range(LANES), "i")
        self._finder = ByteFinder()
        self._quantiser = Quantiser(size * coder.decoding)
        self._measuring = False
        self._data_cost = Tally()
        self._parameter_cost = Tally()

    def cut(self, segments: int) -> None:
        """Split the block into near-equal segments, each revealed in order. Call it before any symbol."""
        if not 1 <= segments <= MAX_SEGMENTS or self.segments != 1 or self._next_bit[0] != 0:
            raise ModelError("a block is cut once, before its first symbol, into 1 to 8 segments")
        if self.primed and segments > 1:
            raise ModelError("a primed block cannot be cut, since the prime must be learnt first")
        self.segments = segments
        for segment in range(segments):
            self._next_bit[segment] = 8 * self.segment_start(segment)
            self._end_bit[segment] = 8 * self.segment_start(segment + 1)

    def segment_start(self, segment: int) -> int:
        """The offset where a segment starts, and the one before it ends."""
        # Segments a power of two apart would all compete for the same few lines of the CPU's caches.
        skew = _SKEW * (self.size >= _SKEWED_FROM)
        return self.size if segment >= self.segments else segment * (self.size // self.segments - skew)

    def position(self, segment: int = 0) -> int:
        """The offset of the segment's next byte."""
        return self._next_bit[segment] >> 3

    @Resident
    def byte(self, weights: Any, segment: int = 0) -> int:
        """The next byte, from a non-negative weight of any scale for each symbol of the alphabet."""
        at = self._claim(segment, 8)
        if len(weights) != self.alphabet_size:
            raise ModelError(
                "a byte needs exactly 256 weights in one row, or one for each symbol of its alphabet"
            )
        byte = self._quantiser.code(weights, self._peek(at), self._coder)
        self._pay(self._quantiser.probability)
        self._revealed[at >> 3] = byte
        return byte

    def counted_byte(self, tree: Table, segment: int = 0) -> int:
        """The next byte, with exactly the integer weights of a count tree."""
        byte = self._code_byte(tree, self._claim(segment, 8))
        if self._measuring:
            self._pay(tree_weight(tree, byte) / tree_total(tree))
        return byte

    def escaping_byte(self, tree: Table, escape: float, segment: int = 0) -> int:
        """The next byte from a count tree, or with probability `escape` any that has no weight there."""
        if not self._decide(escape, tree_weight(tree, self._peek(self._next(segment, 8))) == 0):
            return self.counted_byte(tree, segment)
        for byte in range(self.alphabet_size):
            self._is_unseen[byte] = int(tree_weight(tree, byte) == 0)
        tree_build(self._scratch_tree, self._is_unseen)
        return self.counted_byte(self._scratch_tree, segment)

    def bit(self, probability: float, segment: int = 0) -> int:
        """The next bit, most significant first, from the probability that it is 1.

        A symbol has only the bits that its alphabet needs: one of 2 symbols has one, and one of 5 has three.
        """
        at = self._claim(segment, 1)
        if self._unused_bits and at & 7 == 0:
            at += self._unused_bits
            self._next_bit[segment] = at + 1
        place = 7 - (at & 7)
        bit = int(self._decide(probability, (self._peek(at) >> place) & 1 == 1))
        self._revealed[at >> 3] |= bit << place
        return bit

    def expect_nibble(self, ones: Lanes, segment: int = 0) -> None:
        """Give the distribution for `nibble`, as a binary tree of probabilities that a bit is 1.

        Lane 1 is the root, and lane n has the children 2n and 2n + 1. Every answer gets at least 2**-30.
        This is a step of its own so that a CPU can overlap it for several segments.
        """
        store(self._starts_of(segment), 0, _starts_of_leaves(at_most(at_least(ones, 0.0), 1.0)))

    def expect_shares(self, shares: Lanes, segment: int = 0) -> None:
        """As `expect_nibble`, from rising lanes: each has the probability of the answers before it."""
        scaled = to_int(at_most(at_least(shares, 0.0), 1.0) * load(self._share_scales, 0))
        if count_nonzero((scaled - shifted(scaled, 0)) >> 31):
            raise ModelError("the shares of a nibble must not fall")
        store(self._starts_of(segment), 0, scaled + load(self._lane_numbers, 0))

    def nibble(self, groups: Table, segment: int = 0) -> int:
        """Which of 16 groups the next byte is in: `groups[byte]`. Ask until it is known, then `settle`."""
        at, starts = self._next(segment, 8), self._starts_of(segment)
        group = groups[self._peek(at)]
        if (not self._coder.decoding) & (group >> 4 != 0):
            raise ImpossibleSymbol("it gave probability zero to the symbol that came")
        nibble = self._coder.choice(starts, group)
        if self._measuring:
            self._pay((starts[nibble + 1] - starts[nibble]) / CHOICE_TOTAL)
        return nibble

    def guess(self, byte: int, chance: int, segment: int = 0) -> bool:
        """Whether the next byte is this one, from the chance out of 2**30 that it is. If so, `settle` it."""
        at = self._next(segment, 8)
        if not 0 < chance < CHOICE_TOTAL:
            raise ModelError("the chance of a guess is a whole number from 1 to 2**30 - 1")
        is_right = self._coder.coarse_binary(chance, self._peek(at) == byte)
        if self._measuring:
            self._pay(pick(is_right, chance, CHOICE_TOTAL - chance) / CHOICE_TOTAL)
        return is_right

    def settle(self, byte: int, segment: int = 0) -> None:
        """Move past the next byte, which the answers so far have shown to be this one. It costs nothing."""
        at = self._claim(segment, 8)
        if not self._coder.decoding and self._peek(at) != byte:
            raise ImpossibleSymbol("it gave probability zero to the symbol that came")
        self._revealed[at >> 3] = byte

    def parameter(self, choices: int) -> int:
        """The next integer that `fit` returned, which lies in [0, choices) and costs log2(choices) bits."""
        if not 1 <= choices <= MAX_TOTAL:
            raise ModelError("a parameter has from 1 to 2**50 choices")
        value = self._coder.target(choices) if self._coder.decoding else self._peek_parameter()
        self._parameters_sent += 1
        if not 0 <= value < choices:
            raise ModelError("fit returned a parameter outside the choices that run gives it")
        self._coder.interval(value, value + 1, choices)
        self._parameter_cost.pay(1.0 / choices)
        return value

    def parameter_reaches(self, threshold: int, odds: float, exponent: int = 0) -> bool:
        """Whether the next integer from `fit` is at least `threshold`, from the odds that it is.

        The odds are `odds * 2**exponent`, and are never floored. Ask until the integer is known, and then
        call `settle_parameter`.
        """
        if not (0.0 < odds < math.inf and -_MAX_EXPONENT <= exponent <= _MAX_EXPONENT):
            raise ModelError("odds must be positive and finite, with an exponent within 2**20 of zero")
        reaches = self._peek_parameter() >= threshold
        mantissa = float(odds)
        while mantissa > 1.0:
            mantissa, exponent = mantissa / 2.0, exponent + 1
        while mantissa <= 0.5:
            mantissa, exponent = mantissa * 2.0, exponent - 1
        if exponent <= 0:
            return self._is_rare(mantissa, -exponent, reaches)
        return not self._is_rare(1.0 / mantissa, exponent, not reaches)

    def settle_parameter(self, value: int) -> None:
        """Move past the next integer from `fit`, which the answers so far have shown to be this one."""
        if not self._coder.decoding and self._peek_parameter() != value:
            raise ModelError("fit returned a parameter that run gives probability zero")
        self._parameters_sent += 1

    def _peek_parameter(self) -> int:
        if self._coder.decoding:
            return 0
        if self._parameters_sent == len(self._parameters):
            raise ModelError("run asks for more parameters than fit returned")
        return self._parameters[self._parameters_sent]

    def _is_rare(self, mantissa: float, halvings: int, actual: bool) -> bool:
        """Code whether something came about whose odds are mantissa / 2**halvings."""
        forced = max(halvings - _RAREST_BITS, 0)
        odds = mantissa / (1 << (halvings - forced))
        probability = odds / (1.0 + odds)
        if not self._coder.binary(fixed_point(probability), actual):
            self._parameter_cost.pay(1.0 if forced else 1.0 - probability)
            return False
        self._parameter_cost.pay(probability)
        for _ in range(forced):
            if not self._coder.binary(CERTAIN // 2, True):
                raise DamagedError("the coded stream is not one that an encoder writes")
            self._parameter_cost.pay(0.5)
        return True

    def _next(self, segment: int, bits: int) -> int:
        """Where the segment's next symbol starts, in bits."""
        if not 0 <= segment < self.segments:
            raise ModelError("there is no such segment")
        at = self._last_bit = self._next_bit[segment]
        if at >= self._end_bit[segment]:
            raise ModelError("it asks for more symbols than there are")
        if at & (bits - 1):
            raise ModelError("it asks for a byte while in the middle of one")
        return at

    def _starts_of(self, segment: int) -> Table:
        return window(self._nibble_starts, segment % MAX_SEGMENTS * 2 * LANES, LANES + 1)

    def _claim(self, segment: int, bits: int) -> int:
        at = self._next(segment, bits)
        self._next_bit[segment] = at + bits
        return at

    def _peek(self, at: int) -> int:
        return 0 if self._coder.decoding else self._source[at >> 3]

    def _pay(self, probability: float) -> None:
        if probability == 0.0:
            raise ImpossibleSymbol("it gave probability zero to the symbol that came")
        if self._measuring:
            self._data_cost.pay_at(self._last_bit >> 3, probability)

    def _decide(self, probability: float, actual: bool) -> bool:
        if not 0.0 <= probability <= 1.0:
            raise ModelError("a probability is NaN, or outside 0 to 1")
        outcome = self._coder.binary(fixed_point(probability), actual)
        self._pay(pick(outcome, float(probability), 1.0 - float(probability)))
        return outcome

    def _code_byte(self, tree: Table, at: int) -> int:
        total = tree_total(tree)
        if not 0 < total <= MAX_TOTAL:
            raise ModelError("the total of a count tree is not from 1 to 2**50")
        byte = self._finder.find(tree, self._coder) if self._coder.decoding else self._peek(at)
        start, weight = tree_start(tree, byte), tree_weight(tree, byte)
        if weight == 0:
            raise ImpossibleSymbol("it gave probability zero to the symbol that came")
        if weight < 0 or start < 0 or start + weight > total:
            raise ModelError("a count tree has a negative weight")
        self._coder.interval(start, start + weight, total)
        self._revealed[at >> 3] = byte
        return byte


def _starts_of_leaves(ones: Lanes) -> Lanes:
    zeros = 1.0 - ones
    upper = on_paths(zeros, ones, 0) * on_paths(zeros, ones, 1)
    lower = on_paths(zeros, ones, 2) * on_paths(zeros, ones, 3)
    weights = to_int(upper * lower * _LEAVES_TOTAL) + 1
    return running_sums(weights) - weights


def fixed_point(probability: float) -> int:
    # The set bit keeps it above zero.
    return min(int(float(probability) * CERTAIN) | 1, CERTAIN - 1)
