"""The Bayes code for sparse alphabets: a uniform size, a uniform subset of that size, and KT inside it.

Every subset that is still possible gives the seen symbols weights in proportion to count + 1/2. So the
whole mixture is KT on the seen symbols with an escape, whose probability depends only on how many symbols
have come and how many of them differ.
"""

import functools
import math

from mdlzip.kit import (
    Alphabet,
    Channel,
    Predictor,
    SequentialModel,
    Table,
    compiled_unchecked,
    table_of,
    tree_total,
    tree_weight,
    window,
    zeros,
)
from mdlzip.parts import ContextCounts, Contexts, SeenKTEstimator
from mdlzip.plugins.markov.base import MarkovCode

_NEGLIGIBLE = 2.0**-40
_TABULATED = 512
_BATCH = 16
_REMEMBERED = 1 << 13


class Sparse(MarkovCode, SequentialModel):
    """The Bayes mixture over subsets of the alphabet: pays little for symbols that never occur."""

    name = "sparse"
    native = True

    def predictor(self, size: int) -> Predictor:
        return SparseCounts(self.contexts(size), self.alphabet, size)

    def run(self, channel: Channel) -> None:
        # The probabilities of `predict`, without writing out a weight for every symbol.
        _code(channel, SparseCounts(self.contexts(channel.size), self.alphabet, channel.size))

    def memory(self, size: int) -> int:
        contexts = self.most_contexts(size)
        escapes = 2 * contexts + 8 * (_BATCH + 2) * _REMEMBERED
        return super().memory(size) + ContextCounts.memory(contexts, size) + escapes


class SparseCounts:
    def __init__(self, contexts: Contexts, alphabet: Alphabet, size: int) -> None:
        self.counts = ContextCounts(SeenKTEstimator(), contexts, alphabet, size)
        self._distinct = zeros(contexts.capacity, "H")
        self._escapes = Escapes(alphabet.size, size)
        self._weights = zeros(alphabet.size, "d")

    def predict(self) -> Table:
        seen = self.counts.predict()
        escape = self.escape(seen)
        each_unseen = escape / max(len(self._weights) - self._distinct[self.counts.contexts.current], 1)
        scale = (1.0 - escape) / max(tree_total(seen), 1)
        for symbol in range(len(self._weights)):
            weight = tree_weight(seen, symbol)
            self._weights[symbol] = weight * scale if weight else each_unseen
        return self._weights

    def update(self, byte: int) -> None:
        self.learn(self.counts.predict(), byte)

    def escape(self, seen: Table) -> float:
        return self._escapes.probability(tree_total(seen), self._distinct[self.counts.contexts.current])

    def learn(self, seen: Table, byte: int) -> None:
        self._distinct[self.counts.contexts.current] += int(tree_weight(seen, byte) == 0)
        self.counts.update(byte)


class Escapes:
    """The probability of a new symbol, after t symbols of which u differ, from u and the total 2t + u.

    Size d has a posterior in proportion to B(d, u) G(d/2) / G(t + d/2), with G the gamma function, and
    escapes with probability (d - u) / (2t + d). Computed afresh, no size's weight can underflow for good.
    """

    def __init__(self, symbols: int, size: int) -> None:
        self._symbols = symbols
        self._half_steps = _half_steps()
        self._reciprocals = table_of((1 / ((spare + 1) * (spare + 2)) for spare in range(symbols + 1)), "d")
        self._keys = zeros(min(_REMEMBERED, 1 << size.bit_length()), "q")
        self._values = zeros(len(self._keys) * _BATCH, "d")
        self._work = zeros(4 * _BATCH, "d")

    def probability(self, total: int, distinct: int) -> float:
        if distinct == 0:
            return 1.0
        if distinct == self._symbols:
            return 0.0
        # A batch is the same u at successive t, which vectorises and is what this context needs next.
        batch, lane = (total >> 1) // _BATCH, (total >> 1) % _BATCH
        key, slot = batch << 8 | distinct, (batch + 157 * distinct) & (len(self._keys) - 1)
        if self._keys[slot] != key:
            self._keys[slot] = key
            self._sum_over_sizes(total - 2 * lane, distinct, window(self._values, slot * _BATCH, _BATCH))
        return self._values[slot * _BATCH + lane]

    def _sum_over_sizes(self, first_total: int, distinct: int, results: Table) -> None:
        # The weights of sizes d and d + 2 have a rational ratio, so two of them take turns.
        weight, following = window(self._work, 0, _BATCH), window(self._work, _BATCH, _BATCH)
        weights, escapes = window(self._work, 2 * _BATCH, _BATCH), window(self._work, 3 * _BATCH, _BATCH)
        scale = (distinct + 1) / self._half_step(distinct)
        for lane in range(_BATCH):
            weight[lane], weights[lane], escapes[lane] = 1.0, 0.0, 0.0
            following[lane] = scale * self._half_step(max(first_total + 2 * lane, distinct))
        for spare in range(self._symbols - distinct + 1):
            size = distinct + spare
            growth = size * (size + 1) * (size + 2) * self._reciprocals[spare]
            for lane in range(_BATCH):
                share = weight[lane] / max(first_total + 2 * lane + spare, size)
                weights[lane] += weight[lane]
                escapes[lane] += spare * share
                weight[lane], following[lane] = following[lane], growth * share
            if weight[0] < _NEGLIGIBLE * weights[0]:  # The first lane is the slowest to die away.
                break
        for lane in range(_BATCH):
            results[lane] = escapes[lane] / weights[lane]

    def _half_step(self, n: int) -> float:
        """G(n/2) / G(n/2 + 1/2)."""
        if n < _TABULATED:
            return self._half_steps[n]
        z = 2.0 / n
        return math.sqrt(z) * (1.0 + z * (1 / 8 + z * (1 / 128 - z * (5 / 1024 + z * (21 / 32768)))))


@functools.cache
def _half_steps() -> Table:
    steps = [math.inf, math.sqrt(math.pi), 2 / math.sqrt(math.pi)]
    for n in range(1, _TABULATED - 2):
        steps.append(steps[n] * n / (n + 1))
    return table_of(steps, "d")


@compiled_unchecked
def _code(channel: Channel, sparse: SparseCounts) -> None:
    for _ in range(channel.size):
        seen = sparse.counts.predict()
        sparse.learn(seen, channel.escaping_byte(seen, sparse.escape(seen)))
