"""Which values can occur. Each has a cell, which holds the probability of the numbers nearest to it."""

from mdlzip.kit import Channel, Samples, Table, pick

_MOST_CELL_BITS = 32


class EveryValue:
    """The range from 0 to `high - low`. In a range of over 32 bits, neighbours share a cell."""

    def __init__(self, low: int, high: int) -> None:
        self._low, self._high = low, high
        self._shift = max((high - low).bit_length() - _MOST_CELL_BITS, 0)
        self.cells = ((high - low) >> self._shift) + 1
        self.last_place = self.cells - 1

    def cell_of(self, value: int) -> int:
        return (value - self._low) >> self._shift

    def place_of(self, cell: int) -> float:
        return float(cell)

    def edge_below(self, cell: int) -> float:
        return cell - 0.5

    def cell_near(self, place: float) -> int:
        return int(min(max(place + 0.5, 0.0), float(self.last_place)))

    def settle(self, channel: Channel, samples: Samples, cell: int) -> None:
        first = self._low + (cell << self._shift)
        if self._shift:
            samples.uniform(channel, first, min(first + (1 << self._shift) - 1, self._high))
        else:
            samples.settle(channel, first)


class ListedValues:
    """Only some values, as in a recording that was made louder, or was once in µ-law."""

    def __init__(self, low: int, places: Table) -> None:
        """`places` rise from 0, and are the values less `low`."""
        self._low, self._places = low, places
        self.cells, self.last_place = len(places), places[-1]

    def cell_of(self, value: int) -> int:
        return self._last_up_to(float(value - self._low))

    def place_of(self, cell: int) -> float:
        return float(self._places[cell])

    def edge_below(self, cell: int) -> float:
        return 0.5 * (self._places[cell - 1] + self._places[cell])

    def cell_near(self, place: float) -> int:
        cell = self._last_up_to(place)
        return cell + int(cell + 1 < self.cells and place > self.edge_below(cell + 1))

    def settle(self, channel: Channel, samples: Samples, cell: int) -> None:
        samples.settle(channel, self._low + self._places[cell])

    def _last_up_to(self, place: float) -> int:
        cell, left = 0, self.cells
        while left > 1:
            half = left >> 1
            cell += pick(self._places[cell + half] <= place, half, 0)
            left -= half
        return cell


Grid = EveryValue | ListedValues
