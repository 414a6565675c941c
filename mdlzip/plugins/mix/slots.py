"""The hash table of what each context has seen.

A slot is 16 lanes of 16 bits: a check, then the 15 nodes of one choice's binary tree. A node is a 13-bit
probability above a 3-bit count. Two slots make a bucket, which is one cache line.
"""

from mdlzip.kit import (
    LANES,
    Constant,
    Lanes,
    load,
    lookup,
    pick,
    prefetch,
    store,
    table_of,
    to_float,
    to_int,
    where,
    zeros,
)
from mdlzip.plugins.mix.recipe import Recipe

COUNT = 7
"""Masks a node's count."""
HALF = 1 << 15
"""The node with probability one half and no count."""

_BUCKET = 2 * LANES
_ROOT = 1
_BUCKETS_IN_PAGE = 64
_MAX_BUCKET_BITS = 21
_RATE_BITS = 15
_DITHER_BITS = 6


class Probe:
    """One segment's slots: those being fetched for its next choice, and those in use for this one."""

    def __init__(self) -> None:
        self.hashes = zeros(LANES, "i")
        self.buckets = zeros(LANES, "i")
        self.next_checks = zeros(LANES, "i")
        self.checks = zeros(LANES, "i")
        self.sources = zeros(LANES, "i")
        """Where each slot is read: the blank slot, for a context not found."""
        self.targets = zeros(LANES, "i")
        """Where each is written."""


class Slots:
    def __init__(self, recipe: Recipe, size: int) -> None:
        rates = recipe.rates
        self._contexts = Constant(len(recipe.contexts))
        self._bucket_bits = _bucket_bits(recipe, size)
        self._blank = _BUCKET * _buckets(recipe, size)
        self._table = zeros(self._blank + LANES, "H")
        self._table[self._blank :] = table_of([HALF] * LANES, "H")
        inertias = (rates.inertia + n * rates.inertia_slope + rates.inertia_tail * 2**n for n in range(LANES))
        self._rates = table_of((int(2**_RATE_BITS / max(inertia, 1.0)) for inertia in inertias), "i")
        self._inheritance = rates.inheritance
        self._first_step = rates.first_step
        rarities = (_DITHER_BITS - draw.bit_length() for draw in range(1 << _DITHER_BITS))
        self._ceilings = table_of((min(recipe.certain_counts + rarity, COUNT) for rarity in rarities), "B")
        self._ceiling = COUNT

    @staticmethod
    def memory(recipe: Recipe, size: int) -> int:
        return 2 * _BUCKET * _buckets(recipe, size)

    def pace(self, step: int) -> None:
        """Draw how high counts may rise now. Rising by chance lets 3 bits count to several dozen."""
        self._ceiling = self._ceilings[(step * 0x9E3779B1 >> (32 - _DITHER_BITS)) & (len(self._ceilings) - 1)]

    def aim_at_byte(self, probe: Probe, hashes: Lanes) -> None:
        """Start fetching the slots for a byte's first choice."""
        store(probe.hashes, 0, hashes)
        spread = hashes * 0x6F4A7C15
        top_27_bits = (spread >> 5) & 0x7FFFFFF
        buckets = (top_27_bits * 3) >> (29 - self._bucket_bits)
        self._aim(probe, buckets * _BUCKET, spread)

    def aim_at_node(self, probe: Probe, node: int) -> None:
        """Start fetching those for a later choice. They lie in the same page, which spares the TLB."""
        mixed = (load(probe.hashes, 0) + node * 0x3D4D51C) * 0x2C1B3C6D
        spread = (mixed ^ (mixed >> 15)) * 0x6F4A7C15
        within_page = (spread >> 26) & (_BUCKETS_IN_PAGE - 1)
        self._aim(probe, load(probe.buckets, 0) ^ within_page * _BUCKET, spread)

    def find(self, probe: Probe) -> int:
        """Take the fetched slots into use, and return how many contexts have been seen before."""
        table, found = self._table, 0
        for context in range(self._contexts):
            first, check = probe.buckets[context], probe.next_checks[context]
            second = first + LANES
            source = pick(table[first] == check, first, pick(table[second] == check, second, self._blank))
            less_used = pick(table[second + _ROOT] & COUNT < table[first + _ROOT] & COUNT, second, first)
            probe.sources[context] = source
            probe.targets[context] = pick(source == self._blank, less_used, source)
            found += source != self._blank
        store(probe.checks, 0, load(probe.next_checks, 0))
        return found

    def nodes(self, probe: Probe, context: int) -> Lanes:
        return load(self._table, probe.sources[context])

    def visits(self, probe: Probe, context: int) -> int:
        return self._table[probe.sources[context] + _ROOT] & COUNT

    def learn(self, probe: Probe, on_path: Lanes, bits: Lanes, mixed: Lanes) -> None:
        """Move the four nodes on the path towards their bits. A new node starts from the mixed prediction."""
        # A little inside 0 to 65535, so that rounding never wraps a node round.
        goal = to_int(bits * 65488.0 + 24.0)
        inherited = (mixed - 0.5) * (self._inheritance * 65000.0) + float(HALF)
        newborn = to_int(inherited + (to_float(goal) - inherited) * self._first_step) & ~COUNT | 1
        rates = load(self._rates, 0)
        for context in range(self._contexts):
            nodes = self.nodes(probe, context)
            counts = nodes & COUNT
            step = ((goal - nodes) * lookup(rates, counts) + (4 << _RATE_BITS)) >> _RATE_BITS
            minus_one_if_below_ceiling = (counts - self._ceiling) >> 31
            moved = nodes + (step & ~COUNT) - minus_one_if_below_ceiling
            target = probe.targets[context]
            store(self._table, target, where(on_path, where(counts, moved, newborn), nodes))
            self._table[target] = probe.checks[context]

    def _aim(self, probe: Probe, buckets: Lanes, spread: Lanes) -> None:
        store(probe.buckets, 0, buckets)
        store(probe.next_checks, 0, spread & 0xFFFF | 1)  # Never 0, which an unused slot holds.
        for context in range(self._contexts):
            prefetch(self._table, probe.buckets[context])


def _bucket_bits(recipe: Recipe, size: int) -> int:
    wanted = max(size * len(recipe.contexts) // 2, 2 * _BUCKETS_IN_PAGE)
    return min(wanted.bit_length(), _MAX_BUCKET_BITS)


def _buckets(recipe: Recipe, size: int) -> int:
    """Three quarters of a power of two: at most 96 MiB, which keeps a whole thread under 256 MiB."""
    return 3 << _bucket_bits(recipe, size) - 2
