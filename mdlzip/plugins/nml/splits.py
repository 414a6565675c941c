"""Codes how the occurrences of some symbols divide between the lower and the upper half of them.

With i and j symbols in the halves, k of r occurrences go to the lower with weight A_i(k) A_j(r - k). The
weights span thousands of bits, so each sum has an exponent of its own. They are summed a chunk at a time,
and only the chunk that is chosen is worked out again, so no table is as long as the block.
"""

from mdlzip.kit import Channel, Table, zeros
from mdlzip.plugins.nml.masses import CHUNK, STEP, STEP_BITS, Masses, longest_chunk

_NEGLIGIBLE_STEPS = 3


class WideNumbers:
    """Positive numbers, each a value from 1 to STEP, times STEP**steps."""

    def __init__(self, capacity: int) -> None:
        self._values = zeros(capacity, "d")
        self._steps = zeros(capacity, "q")

    def set(self, index: int, value: float, steps: int) -> None:
        while value < 1.0:
            value, steps = value * STEP, steps - 1
        while value >= STEP:
            value, steps = value / STEP, steps + 1
        self._values[index], self._steps[index] = value, steps

    def copy(self, source: int, target: int) -> None:
        self._values[target], self._steps[target] = self._values[source], self._steps[source]

    def choose(self, channel: Channel, first: int, values: int, parts: int) -> int:
        """Which part holds the parameter, of `values` from `first` on. Each part has its number's weight."""
        low, high = 0, parts
        while high - low > 1:
            middle = (low + high) // 2
            below, below_steps = self._sum(low, middle)
            above, above_steps = self._sum(middle, high)
            exponent = STEP_BITS * (above_steps - below_steps)
            if channel.parameter_reaches(first + _part_start(middle, values, parts), above / below, exponent):
                low = middle
            else:
                high = middle
        return low

    def _sum(self, start: int, stop: int) -> tuple[float, int]:
        most_steps = self._steps[start]
        for index in range(start, stop):
            most_steps = max(most_steps, self._steps[index])
        total = 0.0
        for index in range(start, stop):
            value = self._values[index]
            for _ in range(min(most_steps - self._steps[index], _NEGLIGIBLE_STEPS)):
                value /= STEP
            total += value
        return total, most_steps


class Splitter:
    def __init__(self, symbols: int, size: int) -> None:
        self._lower, self._upper = Masses(), Masses()
        self._weights = zeros(CHUNK, "d")
        self._numbers = WideNumbers(_most_numbers(symbols, size))

    @staticmethod
    def memory(symbols: int, size: int) -> int:
        return 16 * _most_numbers(symbols, size) + 8 * 8 * CHUNK

    def split(self, channel: Channel, lower_symbols: int, upper_symbols: int, occurrences: int) -> int:
        """How many of the occurrences are of the lower symbols."""
        values, chunks = occurrences + 1, _chunks(lower_symbols + upper_symbols, occurrences)
        if chunks > 1:
            self._weigh_chunks(lower_symbols, upper_symbols, values, chunks)
        chunk = self._numbers.choose(channel, 0, values, chunks)
        first, stop = _part_start(chunk, values, chunks), _part_start(chunk + 1, values, chunks)
        self._weigh(lower_symbols, upper_symbols, values, first, stop)
        for index in range(stop - first):
            self._numbers.set(index, self._weights[index], 0)
        in_lower = first + self._numbers.choose(channel, first, stop - first, stop - first)
        channel.settle_parameter(in_lower)
        return in_lower

    def _weigh_chunks(self, lower_symbols: int, upper_symbols: int, values: int, chunks: int) -> None:
        for chunk in range(chunks):
            if lower_symbols == upper_symbols and chunk > chunks // 2:
                self._numbers.copy(chunks - 1 - chunk, chunk)
            else:
                first, stop = _part_start(chunk, values, chunks), _part_start(chunk + 1, values, chunks)
                self._weigh(lower_symbols, upper_symbols, values, first, stop)
                steps = self._lower.steps + self._upper.steps
                self._numbers.set(chunk, _total(self._weights, stop - first), steps)

    def _weigh(self, lower_symbols: int, upper_symbols: int, values: int, first: int, stop: int) -> None:
        """Fill in the weights of having from `first` up to `stop` occurrences in the lower half."""
        count = stop - first
        self._lower.compute(lower_symbols, first, count)
        self._upper.compute(upper_symbols, values - stop, count)
        _multiply_reversed(self._lower.values, self._upper.values, self._weights, count)


def _chunks(symbols: int, occurrences: int) -> int:
    """An odd number, so that the chunks mirror each other. So do their weights, if the halves are equal."""
    return (occurrences // longest_chunk((symbols + 1) // 2) + 1) | 1


def _part_start(part: int, values: int, parts: int) -> int:
    """values * part / parts, to the nearest integer."""
    return (2 * part * values + parts) // (2 * parts)


def _most_numbers(symbols: int, size: int) -> int:
    return max(_chunks(symbols, size), CHUNK)


def _multiply_reversed(forwards: Table, backwards: Table, products: Table, count: int) -> None:
    for index in range(count):
        products[index] = forwards[index] * backwards[count - 1 - index]


def _total(values: Table, count: int) -> float:
    """Added in pairs, which vectorises where a running total cannot. It overwrites the values."""
    while count > 1:
        half = count // 2
        count -= half
        for index in range(half):
            values[index] += values[count + index]
    return values[0]
