"""The length of a leaf's symbols, from their counts alone. No decoder needs it, so it may use libm."""

import math

from mdlzip.kit import Table, table_of, zeros

TIE = 1e-9  # Of two trees this close the smaller wins, whatever libm's last digit says.
_TABULATED = 64
_BITS_PER_NAT = 1 / math.log(2)


class Histogram:
    """Counts a few symbols without touching all 256 counts."""

    def __init__(self) -> None:
        self.counts = zeros(256, "q")
        self.seen = zeros(256, "q")
        self.distinct = 0

    def clear(self) -> None:
        for index in range(self.distinct):
            self.counts[self.seen[index]] = 0
        self.distinct = 0

    def add(self, symbol: int) -> None:
        if not self.counts[symbol]:
            self._insert_in_order(symbol)
        self.counts[symbol] += 1

    def _insert_in_order(self, symbol: int) -> None:
        index = self.distinct
        while index and self.seen[index - 1] > symbol:
            self.seen[index] = self.seen[index - 1]
            index -= 1
        self.seen[index] = symbol
        self.distinct += 1


class LeafCosts:
    def __init__(self, symbols: int, alpha: float) -> None:
        self._of_a_count = _RisingFactorial(alpha)
        self._of_the_total = _RisingFactorial(symbols * alpha)

    def coded_bits(self, histogram: Histogram, total: int) -> float:
        """Under the Dirichlet mixture."""
        nats = self._of_the_total.log(total)
        for index in range(histogram.distinct):
            nats -= self._of_a_count.log(histogram.counts[histogram.seen[index]])
        return nats * _BITS_PER_NAT

    def best_bits(self, histogram: Histogram, total: int) -> float:
        """Under the distribution that fits them best."""
        nats = 0.0
        for index in range(histogram.distinct):
            count = histogram.counts[histogram.seen[index]]
            nats += count * math.log(total / count)
        return nats * _BITS_PER_NAT


class BitCosts:
    """The same for a leaf of noughts and ones, with what CTW's bound charges for its flag."""

    def __init__(self, alpha: float, floor: float) -> None:
        self._of_a_count, self._of_the_total = _RisingFactorial(alpha), _RisingFactorial(2 * alpha)
        self._floor = floor
        self._logs: Table = table_of((math.log2(count or 1) for count in range(_TABULATED)), "d")

    def coded_bits(self, noughts: int, ones: int) -> float:
        of_the_counts = self._of_a_count.log(noughts) + self._of_a_count.log(ones)
        return (self._of_the_total.log(noughts + ones) - of_the_counts) * _BITS_PER_NAT

    def best_bits(self, noughts: int, ones: int) -> float:
        total = self._log2(noughts + ones)
        return noughts * (total - self._log2(noughts)) + ones * (total - self._log2(ones))

    def flag_bits(self, visits: int) -> float:
        return (visits > 1) * (1.0 + self._floor * (_BITS_PER_NAT + self._log2(visits)))

    def _log2(self, count: int) -> float:
        return self._logs[count] if count < _TABULATED else math.log2(count)


class _RisingFactorial:
    """start (start + 1) ... for some steps. Compiled code has no lgamma."""

    def __init__(self, start: float) -> None:
        self._start = start
        self._log_gamma = math.lgamma(start)
        self._small: Table = table_of(
            (math.lgamma(start + steps) - self._log_gamma for steps in range(_TABULATED)), "d"
        )

    def log(self, steps: int) -> float:
        if steps < _TABULATED:
            return self._small[steps]
        x = self._start + steps
        stirling = (x - 0.5) * math.log(x) - x + math.log(2 * math.pi) / 2 + (1 - 1 / (30 * x * x)) / (12 * x)
        return stirling - self._log_gamma
