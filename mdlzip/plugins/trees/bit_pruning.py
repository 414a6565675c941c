"""Prunes the tree of every bit of a symbol, all in one walk through the block's contexts.

A *bit* is numbered as in a heap, by a 1 and then the symbol's earlier bits. The trees are priced so that
their total bounds CTW's length. All trees under a context that is visited once or never predict alike, so
CTW pays nothing to choose one. With a floor, any other context costs floor * log2(e * its visits) more.

Most contexts are visited once, which costs exactly one bit. Lengths are kept as their excess over one bit
a visit, so that those need no work.
"""

from mdlzip.kit import Alphabet, Constant, bit_length, compiled_unchecked, pick, zeros
from mdlzip.plugins.trees.leaf_costs import TIE, BitCosts

_BITS = 256


class _Tally:
    """Counts symbols, and lists those that it has seen."""

    def __init__(self) -> None:
        self.counts = zeros(_BITS, "I")
        self.seen = zeros(_BITS + 1, "H")

    def add(self, distinct: int, symbol: int) -> int:
        """Takes and returns how many are listed. It has no branch, since that would be hard to predict."""
        self.seen[distinct] = symbol
        distinct += self.counts[symbol] == 0
        self.counts[symbol] += 1
        return distinct

    def clear(self, distinct: int) -> None:
        for index in range(distinct):
            self.counts[self.seen[index]] = 0


class BitPruner:
    """`bits` is the bound. `best_bits` is the length with the best distribution at each leaf."""

    def __init__(self, block: bytes, alphabet: Alphabet, depth: int, alpha: float, floor: float) -> None:
        self.bits = self.best_bits = 0.0
        self._symbols, self._width, self._depth = alphabet.size, Constant(alphabet.width), depth
        self._costs = BitCosts(alpha, floor)
        self._padded = zeros(depth + len(block), "B")
        self._padded[depth:] = block
        # A visit holds its position, then the symbol of its past that it was last sorted by, then its own.
        self._visits, self._unsorted = zeros(len(block), "q"), zeros(len(block), "q")
        self._start, self._next, self._stop = (zeros(depth + 1, "q") for _ in range(3))
        self._tally = _Tally()
        self._counts = zeros(2 * _BITS, "I")  # Those of the bits, and then of the symbols.
        self._revisited = zeros(_BITS + 1, "H")
        # By level and bit: the sums over the children of the context that is open at the level above.
        self._excess, self._best = zeros((depth + 2) * _BITS, "d"), zeros((depth + 2) * _BITS, "d")

    @staticmethod
    def memory(depth: int, size: int) -> int:
        return 17 * size + 17 * _BITS * (depth + 8)

    @compiled_unchecked
    def prune(self) -> None:
        size, level = len(self._visits), 0
        for at in range(size):
            self._visits[at] = at << 16 | self._padded[self._depth + at]
        self._open(0, 0, size)
        while level >= 0:
            start = stop = self._next[level]
            if start == self._stop[level]:
                self._close(level)
                level -= 1
                continue
            past, end, differences = self._visits[start] & 0xFF00, self._stop[level], 0
            while stop < end and self._visits[stop] & 0xFF00 == past:
                differences |= self._visits[stop] ^ self._visits[start]
                stop += 1
            self._next[level] = stop
            if stop - start == 2:
                self._add_pair(level + 1, self._visits[start], self._visits[start + 1])
            elif differences & 0xFF:
                level += 1
                self._open(level, start, stop)
            elif stop - start > 1:
                self._add_repeats(level + 1, self._visits[start] & 0xFF, stop - start, 0)
        self._add_up_roots()

    def _open(self, level: int, start: int, stop: int) -> None:
        self._start[level], self._next[level], self._stop[level] = start, stop, stop
        if level < self._depth:
            self._next[level] = start
            self._sort(level, start, stop)

    def _sort(self, level: int, start: int, stop: int) -> None:
        """Gather the visits of each child."""
        tally, children, back = self._tally, 0, self._depth - 1 - level
        for index in range(start, stop):
            visit = self._visits[index]
            past = self._padded[(visit >> 16) + back]
            self._unsorted[index - start] = visit & ~0xFF00 | past << 8
            children = tally.add(children, past)
        places, place = tally.counts, start
        for index in range(children):
            count, places[tally.seen[index]] = places[tally.seen[index]], place
            place += count
        for index in range(stop - start):
            visit = self._unsorted[index]
            self._visits[places[visit >> 8 & 0xFF]] = visit
            places[visit >> 8 & 0xFF] += 1
        tally.clear(children)

    def _add_repeats(self, level: int, symbol: int, visits: int, last_bits: int) -> None:
        """The visits agree on all but the last bits, so for the others the context is a leaf."""
        excess = self._costs.coded_bits(visits, 0) + self._flag_bits(level, visits) - visits
        for shift in range(1, self._width + 1):
            bit = (1 << self._width | symbol) >> shift
            self._excess[level * _BITS + bit] += pick(shift > last_bits, excess, 0.0)

    def _add_pair(self, level: int, one: int, other: int) -> None:
        """A short cut for two visits. The bit that differs is split until they part, or not at all."""
        last_bits = bit_length((one ^ other) & 0xFF)
        self._add_repeats(level, one & 0xFF, 2, last_bits)
        if last_bits:
            as_leaf, as_split, back = self._costs.coded_bits(1, 1) - 2, 0.0, self._depth - 1 - level
            while back >= 0 and self._padded[(one >> 16) + back] == self._padded[(other >> 16) + back]:
                as_split += self._costs.flag_bits(2)
                back -= 1
            splits = (back >= 0) & (as_split < as_leaf - TIE)
            at = level * _BITS + ((1 << self._width | one & 0xFF) >> last_bits)
            self._excess[at] += pick(splits, as_split, as_leaf) + self._flag_bits(level, 2)
            self._best[at] += pick(splits, 0.0, 2.0)

    def _close(self, level: int) -> None:
        counts, here, below = self._counts, level * _BITS, (level + 1) * _BITS
        kinds = self._count_symbols(self._start[level], self._stop[level])
        for index in range(self._count_bits(kinds)):
            bit = self._revisited[index]
            noughts, ones = counts[2 * bit], counts[2 * bit + 1]
            visits = noughts + ones
            excess, best = (
                self._costs.coded_bits(noughts, ones) - visits,
                self._costs.best_bits(noughts, ones),
            )
            splits = (
                (level < self._depth)
                & (noughts > 0)
                & (ones > 0)
                & (self._excess[below + bit] < excess - TIE)
            )
            self._excess[here + bit] += pick(splits, self._excess[below + bit], excess) + self._flag_bits(
                level, visits
            )
            self._best[here + bit] += pick(splits, self._best[below + bit], best)
            self._excess[below + bit] = self._best[below + bit] = 0.0
        for index in range(kinds):
            for shift in range(self._width + 1):
                counts[(1 << self._width | self._tally.seen[index]) >> shift] = 0
        self._tally.clear(kinds)

    def _count_symbols(self, start: int, stop: int) -> int:
        kinds = 0
        for index in range(start, stop):
            kinds = self._tally.add(kinds, self._visits[index] & 0xFF)
        return kinds

    def _count_bits(self, kinds: int) -> int:
        """Count each bit's visits, and list those that have several. Returns how many do."""
        counts, listed = self._counts, 0
        for index in range(kinds):
            symbol = self._tally.seen[index]
            leaf, visits = 1 << self._width | symbol, self._tally.counts[symbol]
            counts[leaf] = visits
            for shift in range(1, self._width + 1):
                before = counts[leaf >> shift]
                counts[leaf >> shift] = before + visits
                self._revisited[listed] = leaf >> shift
                listed += (before < 2) & (before + visits >= 2)
        return listed

    def _flag_bits(self, level: int, visits: int) -> float:
        """What it costs to say whether a context is split."""
        return 0.0 if level == self._depth else self._costs.flag_bits(visits)

    def _add_up_roots(self) -> None:
        self._count_bits(self._count_symbols(0, len(self._visits)))
        for shift in range(self._width):
            first = 1 << self._width - 1 - shift
            for bit in range(first, 2 * first):
                if (2 * (bit - first) + 1) << shift < self._symbols:  # Or the alphabet leaves it no choice.
                    self.bits += self._excess[bit] + self._counts[bit]
                    self.best_bits += self._best[bit]
