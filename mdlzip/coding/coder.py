"""Range coder: turns integer probabilities into bytes and back.

Nothing here knows about models or files. Two things to know before editing:

* A carry can change bytes already written, so output is final only after `finish`.
* The rounding is part of the file format (docs/format.md, "Coder"). A more accurate split still
  round-trips, and makes every existing file unreadable.
"""

from mdlzip.errors import DamagedError
from mdlzip.jit.primitives import LANES, Table, count_nonzero, float_bits, load, multiply_high, pick, to_float
from mdlzip.jit.tables import zeros

# Two bits short of 64: one for the carry, and one because compiled integers are signed.
_WINDOW_BITS = 62
_KEPT_BITS = _WINDOW_BITS - 8
_NARROWEST = 1 << _KEPT_BITS
# A coarse step can do with less, so it moves bytes a third as often. Each move costs a mispredicted branch.
_NARROWEST_FOR_COARSE = 1 << 38
_NARROWEST_FOR_SHARING = 1 << 40
_READ_AHEAD = 9

PROBABILITY_BITS = 48
CERTAIN = 1 << PROBABILITY_BITS
CHOICE_BITS = 30
CHOICE_TOTAL = 1 << CHOICE_BITS
MAX_TOTAL = 1 << 50


class RangeCoder:
    """One class for both directions, so that they cannot round differently.

    A step first widens the interval, to 2**54 <= width <= 2**62.
    Encoding, `_low` is the interval's lower end; decoding, it is
    the distance from that end to the number that the stream spells.
    """

    def __init__(self, capacity: int, payload: bytes | None) -> None:
        """Decode `payload`, or without one encode up to `capacity` bytes and only count the rest."""
        self.decoding = payload is not None
        self.length = 0
        self.padding = 0
        self._capacity = capacity if payload is None else len(payload)
        self._stream = zeros(self._capacity + _READ_AHEAD, "B")
        self._width = 1 << _WINDOW_BITS
        self._low = 0
        if payload is not None:
            self._stream[: len(payload)] = payload
            self._low = int.from_bytes(self._stream[:8], "big") >> 2

    def binary(self, one: int, bit: bool) -> bool:
        """Code a bit that is set with probability one / CERTAIN. Decoding ignores `bit` and returns it."""
        self._widen()
        return self._split(multiply_high(self._width, one << (64 - PROBABILITY_BITS)), bit)

    def coarse_binary(self, one: int, bit: bool) -> bool:
        """As `binary` but quicker, for a probability of one / CHOICE_TOTAL."""
        if self._width < _NARROWEST_FOR_COARSE:
            self._widen()
        return self._split(self._coarse_boundary(one), bit)

    def choice(self, starts: Table, choice: int) -> int:
        """Code one of 16 choices, which owns [starts[choice], starts[choice + 1]) out of CHOICE_TOTAL."""
        if self._width < _NARROWEST_FOR_COARSE:
            self._widen()
        if self.decoding:
            choice = self._find_choice(starts)
        lower = self._coarse_boundary(starts[choice])
        self.keep(lower, self._coarse_boundary(starts[choice + 1]) - lower)
        return choice

    def interval(self, start: int, stop: int, total: int) -> None:
        """Code the symbol that owns [start, stop) out of `total`, which is at most MAX_TOTAL."""
        scale = self._scale(total)
        lower = self._boundary(start, scale)
        self.keep(lower, self._boundary(stop, scale) - lower)

    def room(self) -> int:
        """Start a step whose caller shares out the interval itself. Returns the width, at least 2**40."""
        if self._width < _NARROWEST_FOR_SHARING:
            self._widen()
        return self._width

    def keep(self, offset: int, width: int) -> None:
        """End a step, by narrowing the interval to this part of it."""
        self._low += -offset if self.decoding else offset
        self._width = width

    def lies_within(self, start: int, stop: int) -> bool:
        """Decoding: whether the stream's number is in this part of the interval."""
        return start <= self._low < stop

    def place(self) -> float:
        """Decoding: roughly where the stream's number lies in the interval, from 0 to 1."""
        return float(self._low) / float(self._width)

    def points_into(self, start: int, stop: int, total: int) -> bool:
        """Decoding: whether the symbol that owns [start, stop) comes next."""
        scale = self._scale(total)
        return self.lies_within(self._boundary(start, scale), self._boundary(stop, scale))

    def target(self, total: int) -> int:
        """Decoding: the point of [0, total) whose symbol comes next."""
        scale = self._scale(total)
        point = min(int(self.place() * float(total)), total - 1)
        # The quotient was rounded, so it can be a step off.
        while self._boundary(point, scale) > self._low:
            point -= 1
        while point < total - 1 and self._boundary(point + 1, scale) <= self._low:
            point += 1
        if self._boundary(point + 1, scale) <= self._low:
            raise DamagedError("the coded stream is not one that an encoder writes")
        return point

    def is_settled_by(self, bits: int) -> bool:
        """Decoding: whether the stream's first `bits` bits, which zeros follow, fix all that was decoded."""
        self._widen()
        unknown_bits = _WINDOW_BITS + 8 * self.length - bits
        return self._low + (1 << max(unknown_bits, 0)) <= self._width

    def finish(self, granule: int = 8) -> Table | None:
        """End the encoding, and return the stream unless it outgrew its capacity.

        The stream ends on the fewest granules of bits whose every continuation stays inside the interval.
        So streams are prefix-free, and never shorter than the ideal length. `padding` counts the zeros
        that fill the last byte.
        """
        self._widen()
        unit = 1 << _WINDOW_BITS
        while self._low + -self._low % unit + unit > self._low + self._width:
            unit >>= granule
        self._low += -self._low % unit
        self._carry()
        last_bits = _WINDOW_BITS + 1 - unit.bit_length()
        self.padding = -last_bits % 8
        for _ in range((last_bits + self.padding) // 8):
            self._write_byte()
        return self._stream[: self.length] if self.length <= self._capacity else None

    def _scale(self, total: int) -> float:
        self._widen()
        # Scaling in doubles wastes 2**-53 of the interval, where `width // total` would waste up to
        # total / 2**54: whole bits over a long block, which a report would then show as regret.
        return float(self._width) / float(total)

    def _boundary(self, count: int, scale: float) -> int:
        return min(int(float(count) * scale), self._width)

    def _coarse_boundary(self, count: int) -> int:
        return multiply_high(self._width << 1, count << (63 - CHOICE_BITS))

    def _find_choice(self, starts: Table) -> int:
        room = float(self._low) - to_float(load(starts, 0)) * (float(self._width) / CHOICE_TOTAL)
        choice = LANES - 1 - count_nonzero(float_bits(room) >> 31)
        # That was in single precision, so it can be off.
        while self._coarse_boundary(starts[choice]) > self._low:
            choice -= 1
        while self._coarse_boundary(starts[choice + 1]) <= self._low:
            choice += 1
        return choice

    def _split(self, split: int, bit: bool) -> bool:
        if self.decoding:
            bit = self._low < split
        self.keep(pick(bit, 0, split), pick(bit, split, self._width - split))
        return bit

    def _widen(self) -> None:
        while self._width < _NARROWEST:
            self._width <<= 8
            if self.decoding:
                self._read_byte()
            else:
                self._carry()
                self._write_byte()

    def _read_byte(self) -> None:
        if self.length == self._capacity:
            raise DamagedError("the coded stream ends too soon")
        # The window is two bits short of a whole number of bytes, so each refill straddles two.
        pair = self._stream[self.length + 7] << 8 | self._stream[self.length + 8]
        self._low = self._low << 8 | (pair >> 2) & 255
        self.length += 1

    def _carry(self) -> None:
        if self._low >> _WINDOW_BITS and self.length <= self._capacity:
            # The interval never leaves [0, 1), so the carry stops at the first byte at the latest.
            at = self.length - 1
            while self._stream[at] == 255:
                self._stream[at] = 0
                at -= 1
            self._stream[at] += 1

    def _write_byte(self) -> None:
        if self.length < self._capacity:
            self._stream[self.length] = (self._low >> _KEPT_BITS) & 255
        self._low = (self._low & (_NARROWEST - 1)) << 8
        self.length += 1
