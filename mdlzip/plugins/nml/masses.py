"""The masses A_j(s) = C(j, s) s**s / (e**s s!), where C is the Shtarkov sum for j symbols and length s.

A_j(s) is the weight that NML gives to j symbols having s occurrences between them. Only + - * / and sqrt
are used, so every machine gets the same bits. An error in a mass changes a length, and never a decoding.

The loops take their tables as plain variables. Read from `self` each time round, they are not vectorised.
"""

import functools
import math

from mdlzip.kit import Table, table_of, zeros

CHUNK = 512
STEP_BITS = 64
STEP = 2.0**STEP_BITS
_TABULATED = 128
# A_128(2**30) is about 2**1540, so the recurrence starts near the bottom of a double's range.
_START_STEPS = 14
_START = 1.0 / 2 ** (STEP_BITS * _START_STEPS)
# With more symbols the masses would overflow, so they are brought down by a power of two, which is exact.
_CEILING_STEPS = 11
_CEILING = float(2 ** (STEP_BITS * _CEILING_STEPS))


def longest_chunk(symbols: int) -> int:
    """How many successive masses stay within 2**500 of each other, for up to 2**13 symbols."""
    return CHUNK if symbols <= 128 else 64


class Masses:
    """A chunk of successive masses at a time, which stay in the cache. Each is `values` * STEP**`steps`."""

    def __init__(self) -> None:
        self.values = zeros(CHUNK, "d")
        self.steps = 0
        self._others = zeros(CHUNK, "d")
        self._lengths = zeros(CHUNK, "d")
        self._small_ones, self._small_twos = _small_masses()

    def compute(self, symbols: int, first: int, count: int) -> None:
        """A_symbols(first) and the count - 1 after it."""
        # Each pass takes both tables two symbols further, so the answer must start in the right one.
        odd, even = (self.values, self._others) if symbols & 1 else (self._others, self.values)
        self._start(odd, even, first, count)
        self.steps = _START_STEPS
        for done in range(2, symbols, 2):
            _two_more_symbols(odd, even, self._lengths, count, done)
            if even[count - 1] > _CEILING:
                _multiply(odd, count, 1.0 / _CEILING)
                _multiply(even, count, 1.0 / _CEILING)
                self.steps += _CEILING_STEPS
        self._rescale(count)

    def _start(self, ones: Table, twos: Table, first: int, count: int) -> None:
        _from_series(ones, twos, self._lengths, first, count)
        for index in range(min(count, _TABULATED - first)):
            ones[index] = _START * self._small_ones[first + index]
            twos[index] = _START * self._small_twos[first + index]

    def _rescale(self, count: int) -> None:
        """Bring the last mass to within a step above 1. No other is more than 2**500 from it."""
        last, scale = self.values[count - 1], 1.0
        while last < 1.0:
            self.steps, last, scale = self.steps - 1, last * STEP, scale * STEP
        while last >= STEP:
            self.steps, last, scale = self.steps + 1, last / STEP, scale / STEP
        _multiply(self.values, count, scale)


def _multiply(values: Table, count: int, scale: float) -> None:
    for index in range(count):
        values[index] *= scale


def _from_series(ones: Table, twos: Table, lengths: Table, first: int, count: int) -> None:
    """Those of Stirling and Ramanujan, right to one part in 10**10 past the tabulated lengths."""
    for index in range(count):
        lengths[index] = float(first + index)
        z = 1.0 / max(first + index, 1)
        one = math.sqrt(z * (0.5 / math.pi)) / (1.0 + z * (1 / 12 + z * (1 / 288 - z * (139 / 51840))))
        ones[index] = _START * one
        twos[index] = _START * (0.5 + one * (2 / 3 - z * (4 / 135 - z * (8 / 2835))))


def _two_more_symbols(odd: Table, even: Table, lengths: Table, count: int, done: int) -> None:
    """Kontkanen and Myllymaki's recurrence, twice: A_{j+2}(s) = A_{j+1}(s) + s A_j(s) / j."""
    per_odd, per_even = 1.0 / (done - 1), 1.0 / done
    for index in range(count):
        odd[index] = even[index] + lengths[index] * per_odd * odd[index]
        even[index] = odd[index] + lengths[index] * per_even * even[index]


@functools.cache
def _small_masses() -> tuple[Table, Table]:
    """A_1(s) = s**s / (e**s s!) and A_2(s) = (the sum of s**i / i! up to s) / e**s, from integers."""
    unit = math.factorial(30)
    e = sum(unit // math.factorial(term) for term in range(31))
    ones, twos = [], []
    for s in range(_TABULATED):
        scale, denominator = unit**s, e**s * math.factorial(s)
        ones.append(s**s * scale / denominator)
        twos.append(sum(s**i * math.perm(s, s - i) for i in range(s + 1)) * scale / denominator)
    return table_of(ones, "d"), table_of(twos, "d")
