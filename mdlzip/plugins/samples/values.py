"""Finds which values occur, and sends them."""

import math

from mdlzip.kit import (
    Channel,
    DamagedError,
    Extent,
    Layout,
    Stored,
    Table,
    bit_length,
    compiled,
    receive_between,
    zeros,
)

WIDEST_LISTED = 1 << 24
MOST_LISTED = 1 << 16
_OCTAVES = 25
_LEARNT_BITS = 4
_BITS_TO_LIST = 2.0  # About what a listed value costs beyond the logarithm of its gap.
_LEAST_SAVING = 0.02  # In bits a sample. A list also takes time.
_LOOKED_AT = 1 << 17


def spacing_of(block: bytes, layout: Layout, extent: Extent) -> int:
    """The greatest number that divides every difference of two samples."""
    stored = Stored(layout)
    return 1 if extent.shift else max(_spacing(memoryview(block), stored, extent.least - stored.bias), 1)


@compiled
def _spacing(block: Table, stored: Stored, least: int) -> int:
    divisor = 0
    for number in range(stored.count):
        rest = stored.read(block, stored.offset + number * stored.width) - least
        while divisor and rest % divisor:
            divisor, rest = rest % divisor, divisor
        divisor = divisor or rest
        if divisor == 1:
            break
    return divisor


def gaps_worth_listing(block: bytes, layout: Layout, extent: Extent, spacing: int) -> list[int]:
    """From each value that occurs to the next, or none if they would not repay their cost."""
    span = (extent.greatest - extent.least) // spacing
    if not 1 < span < WIDEST_LISTED or extent.shift:
        return []
    stored = Stored(layout)
    census = _Census(stored, extent.least - stored.bias, spacing, span)
    return census.gaps[: census.used].tolist() if census.is_worth_a_list(memoryview(block)) else []


class _Census:
    def __init__(self, stored: Stored, least: int, spacing: int, span: int) -> None:
        self._stored, self._least, self._spacing, self._span = stored, least, spacing, span
        self._occurs = zeros(span + 1, "B")
        self.gaps, self.used = zeros(min(span, MOST_LISTED), "i"), 0

    @compiled
    def is_worth_a_list(self, block: Table) -> bool:
        distinct = 0
        for number in range(self._stored.count):
            place = self._place(block, number)
            distinct += 1 - self._occurs[place]
            self._occurs[place] = 1
            if distinct > MOST_LISTED:
                return False
        cost = self._list_gaps()
        step, saved = self._stored.count // _LOOKED_AT | 1, 0.0
        for number in range(0, self._stored.count, step):
            saved += (self._occurs[self._place(block, number)] - 1) / 8
        return step * saved - cost > _LEAST_SAVING * self._stored.count

    def _place(self, block: Table, number: int) -> int:
        above = self._stored.read(block, self._stored.offset + number * self._stored.width) - self._least
        return above // self._spacing if self._spacing > 1 else above

    def _list_gaps(self) -> float:
        """Returns about what they cost. Each value is marked with its saving, in eighths of a bit."""
        previous, last_gap, bits = 0, 1, 0.0
        for place in range(1, self._span + 1):
            if self._occurs[place]:
                gap = self.gaps[self.used] = place - previous
                self.used += 1
                # A lone value, such as silence, is predicted exactly, and gains nothing from a wide cell.
                width = min(0.5 * (gap + last_gap), 2.0 * min(gap, last_gap))
                self._occurs[previous] = 1 + int(8 * math.log2(width) + 0.5)
                bits += math.log2(gap) + _BITS_TO_LIST * (gap != last_gap)
                previous, last_gap = place, gap
        return bits


def receive_places(channel: Channel, span: int) -> Table:
    """The values that occur, from 0 to `span`."""
    if span >= WIDEST_LISTED:
        raise DamagedError("the samples' range is too wide for a list of values")
    places = zeros(min(span, MOST_LISTED) + 1, "i")
    return places[: _GapCode().receive_all(channel, places, span)]


class _GapCode:
    """A gap's bit length, then its bits, as answers whose odds are learnt."""

    def __init__(self) -> None:
        self._length_counts = zeros(2 * _OCTAVES * _OCTAVES, "i")
        self._bit_counts = zeros(2 * _OCTAVES << _LEARNT_BITS, "i")

    @compiled
    def receive_all(self, channel: Channel, places: Table, span: int) -> int:
        used, gap = 1, 1
        while places[used - 1] < span:
            gap = self._receive(channel, bit_length(gap))
            if used == len(places) or places[used - 1] + gap > span:
                raise DamagedError("the list of values does not fit their range")
            places[used] = places[used - 1] + gap
            used += 1
        return used

    def _receive(self, channel: Channel, last_length: int) -> int:
        length = 1
        while length < _OCTAVES - 1 and _ask(
            channel, 1 << length, self._length_counts, last_length * _OCTAVES + length
        ):
            length += 1
        leading, left = 1, length - 1
        while left and not leading >> _LEARNT_BITS:
            left -= 1
            threshold = (2 * leading + 1) << left
            leading = 2 * leading + _ask(
                channel, threshold, self._bit_counts, length << _LEARNT_BITS | leading
            )
        return receive_between(channel, leading << left, ((leading + 1) << left) - 1)


def _ask(channel: Channel, threshold: int, counts: Table, context: int) -> int:
    odds = (counts[2 * context + 1] + 0.5) / (counts[2 * context] + 0.5)
    answer = int(channel.parameter_reaches(threshold, odds))
    counts[2 * context + answer] += 1
    return answer
