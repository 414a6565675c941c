"""The step for typed samples. Like the channel, it shows a model no sample before it is paid for."""

from typing import Protocol

from mdlzip.coding.channel import Channel, ImpossibleSymbol
from mdlzip.coding.coder import MAX_TOTAL
from mdlzip.errors import DamagedError, ModelError
from mdlzip.jit.tables import zeros
from mdlzip.numeric.extent import Extent
from mdlzip.numeric.layout import Layout
from mdlzip.numeric.stored import Stored

_WIDEST_STEP = 1 << 40  # The coder would round the shares of more values than this by a visible amount.


class Cells(Protocol):
    """Integer weights for some numbered sets of values."""

    cells: int

    def below(self, cell: int) -> int:
        """The weight of the cells before this one: from 0 for the first, to at most 2**50 for `cells`."""

    def cell_of(self, value: int) -> int: ...


class GuessingCells(Cells, Protocol):
    def cell_near(self, share: float) -> int:
        """The cell at about this share of the total weight. A wrong one costs only time."""


class Samples:
    """`count` integers from `low` to `high`, both included, in `channels` sequences that take turns.

    Ask about the next one until it is known, and then `settle` it. `history` holds the first `drawn`.
    A sample stands for about `zero + unit * sample` in the file, which is nearly always itself.
    """

    def __init__(self, layout: Layout, extent: Extent, keeps_history: bool = True) -> None:
        self.count, self.channels = layout.count, layout.channels
        self.low, self.high = extent.low, extent.high
        self.drawn = 0
        self.zero, self.unit = float(extent.origin << extent.shift), float(1 << extent.shift)
        self._divisor, self._remainder = 1, 0
        self._revealed = zeros(layout.count * keeps_history, "q")
        self.history = self._revealed.toreadonly()
        self._stored, self._shift = Stored(layout), extent.shift
        self._origin = extent.origin - (self._stored.bias >> extent.shift)
        self._peeked, self._place, self._actual, self._shifted_out = -1, 0, 0, 0

    def divide(self, divisor: int) -> None:
        """Take each sample // divisor in its place, where all have one remainder.

        Call it at most once, before any is drawn, and outside compiled code.
        """
        if (self.high - self.low) % divisor:
            raise DamagedError("the samples' range is not a multiple of their spacing")
        self._divisor, self._remainder = divisor, self.low % divisor
        self.low, self.high = self.low // divisor, self.high // divisor
        self.zero, self.unit = self.zero + self.unit * self._remainder, self.unit * divisor

    def reaches(self, channel: Channel, threshold: int, probability: float) -> bool:
        """Whether the next sample is at least `threshold`, from the probability that it is."""
        return channel._decide(probability, self._peek(channel) >= threshold)

    def is_between(self, channel: Channel, low: int, high: int, probability: float) -> bool:
        """Whether the next sample is from `low` to `high`, from the probability that it is."""
        return channel._decide(probability, low <= self._peek(channel) <= high)

    def cell(self, channel: Channel, cells: Cells) -> int:
        """Which cell the next sample is in, in one step of the coder."""
        value, total = self._peek(channel), _total_of(cells)
        is_decoding = channel._coder.decoding
        cell = _owner(cells, channel._coder.target(total)) if is_decoding else cells.cell_of(value)
        start, stop = _bounds(cells, cell)
        _take(channel, start, stop, total)
        return cell

    def guessed_cell(self, channel: Channel, cells: GuessingCells) -> tuple[int, int, int]:
        """As `cell`, but a decoder tries a guess before it searches. Also gives `below` at both its ends."""
        value, total, coder = self._peek(channel), _total_of(cells), channel._coder
        cell = cells.cell_near(coder.place()) if coder.decoding else cells.cell_of(value)
        start, stop = _bounds(cells, cell)
        if coder.decoding and not coder.points_into(start, stop, total):
            cell = _owner(cells, coder.target(total))
            start, stop = _bounds(cells, cell)
        _take(channel, start, stop, total)
        return cell, start, stop

    def uniform(self, channel: Channel, low: int, high: int) -> int:
        """Draw and settle the next sample, with one probability for each value from `low` to `high`."""
        while high - low >= _WIDEST_STEP:
            middle = low + (high - low + 1) // 2
            if self.reaches(channel, middle, float(high - middle + 1) / float(high - low + 1)):
                low = middle
            else:
                high = middle - 1
        value = low + _one_of(channel, self._peek(channel) - low, high - low + 1)
        self.settle(channel, value)
        return value

    def settle(self, channel: Channel, value: int) -> None:
        """Move past the next sample, which the answers so far have shown to be this one. It costs nothing."""
        actual = self._peek(channel)
        if not self.low <= value <= self.high or (value != actual and not channel._coder.decoding):
            raise ImpossibleSymbol("it gave probability zero to the symbol that came")
        stored = value * self._divisor + self._remainder + self._origin << self._shift
        if self._shift:
            stored += _one_of(channel, self._shifted_out, 1 << self._shift)
        self._stored.write(channel._revealed, self._place, stored)
        channel._next_bit[0] += 8 * self._stored.width
        if len(self._revealed):
            self._revealed[self.drawn] = value
        self.drawn += 1

    def _peek(self, channel: Channel) -> int:
        """The next sample, or 0 for a decoder."""
        if self._peeked != self.drawn:
            if self.drawn == self.count:
                raise ModelError("it asks for more samples than there are")
            channel._next(0, 8)
            self._peeked, self._place = self.drawn, self._stored.place(self.drawn)
            channel._last_bit = 8 * self._place  # Costs are booked at this place.
            if not channel._coder.decoding:
                self._load(self._stored.read(channel._source, self._place))
        return self._actual

    def _load(self, stored: int) -> None:
        self._actual = (stored >> self._shift) - self._origin
        self._shifted_out = stored & (1 << self._shift) - 1
        if self._divisor > 1:
            if self._actual % self._divisor != self._remainder:
                raise ModelError("the samples have different remainders")
            self._actual //= self._divisor


def _total_of(cells: Cells) -> int:
    total = cells.below(cells.cells)
    if not 0 < total <= MAX_TOTAL:
        raise ModelError("the total weight of the cells is not from 1 to 2**50")
    return total


def _bounds(cells: Cells, cell: int) -> tuple[int, int]:
    if not 0 <= cell < cells.cells:
        raise ImpossibleSymbol("it gave probability zero to the symbol that came")
    return cells.below(cell), cells.below(cell + 1)


def _take(channel: Channel, start: int, stop: int, total: int) -> None:
    if not 0 <= start <= stop <= total:
        raise ModelError("a cell has a negative weight")
    if channel._measuring or start == stop:
        channel._pay((stop - start) / total)
    channel._coder.interval(start, stop, total)


def _one_of(channel: Channel, choice: int, choices: int) -> int:
    if choices == 1:
        return 0
    if channel._coder.decoding and choices > 0:
        choice = channel._coder.target(choices)
    if not 0 <= choice < choices:
        raise ImpossibleSymbol("it gave probability zero to the symbol that came")
    channel._coder.interval(choice, choice + 1, choices)
    channel._pay(1.0 / choices)
    return choice


def _owner(cells: Cells, point: int) -> int:
    low, high = 0, cells.cells
    while high - low > 1:
        middle = (low + high) >> 1
        if cells.below(middle) <= point:
            low = middle
        else:
            high = middle
    return low
