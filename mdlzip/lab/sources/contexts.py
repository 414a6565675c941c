"""Sources in which each symbol depends on the last few. The past is all zeros, as it is for the codes."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdlzip.errors import SpecError
from mdlzip.jit.kernel import compiled
from mdlzip.lab.sources.base import Floats, Minimax, Symbols, SymbolSource, symbols_option
from mdlzip.options import Option
from mdlzip.theory.markov import kt_regret_bound, markov_exact_regret

_MOST_CONTEXTS = 4096


class _Contextual(SymbolSource):
    _depth: int
    _row_of: NDArray[np.intp]
    """For each context, read as a number whose last digit is the latest symbol."""

    def draw(self, uniforms: Floats) -> Symbols:
        symbols = np.zeros(len(uniforms), np.uint8)
        _walk(self._thresholds, self._row_of, uniforms, symbols)
        return symbols

    def rows(self, symbols: Symbols) -> NDArray[np.intp]:
        contexts = np.zeros(len(symbols), np.intp)
        for lag in range(1, self._depth + 1):
            contexts[lag:] += symbols[:-lag].astype(np.intp) * self.size ** (lag - 1)
        return self._row_of[contexts]

    def minimax(self, length: int) -> Minimax:
        # KT's worst regret in a context is concave in its visits, so even visits are the worst of all.
        visits = [(length + row) // len(self.table) for row in range(len(self.table))]
        return Minimax(min(kt_regret_bound(self.size, visits).bits, length * math.log2(self.size)), "bound")

    def _contexts(self, symbols: int) -> NDArray[np.intp]:
        if symbols**self._depth > _MOST_CONTEXTS:
            raise SpecError(
                f"{self.name}: {symbols} symbols to a depth of {self._depth} make too many contexts; "
                f"the limit is {_MOST_CONTEXTS:,}"
            )
        return np.arange(symbols**self._depth)


class Markov(_Contextual):
    """A Markov chain."""

    name = "markov"
    symbols = symbols_option(2)
    order = Option(1, "symbols of context", between=(1, 12))
    stay = Option(0.9, "the probability of repeating the context's oldest symbol", between=(0.0, 1.0))
    p = Option("", "or, for each context, the probabilities of the symbols from 1 up", implied=True)

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        if self.p and "stay" in given:
            raise SpecError("markov: give stay or p, not both")
        self._depth = self.order
        self._row_of = contexts = self._contexts(self.symbols)
        is_oldest = contexts[:, None] // self.symbols ** (self.order - 1) == np.arange(self.symbols)
        sticky = np.where(is_oldest, self.stay, (1 - self.stay) / (self.symbols - 1))
        self._set_table(self._stated_rows(self.symbols, len(contexts)) if self.p else sticky)

    def settings(self) -> dict[str, Any]:
        return {key: value for key, value in super().settings().items() if not (self.p and key == "stay")}

    def minimax(self, length: int) -> Minimax:
        try:
            return Minimax(markov_exact_regret(self.size, self.order, length).bits, "exact")
        except ValueError:
            return super().minimax(length)

    def usual_codes(self) -> list[str]:
        return [f"kt:order={self.order}", f"two-part:order={self.order}", "ctw"]


class Tree(_Contextual):
    """A tree source: its contexts have different lengths."""

    name = "tree"
    symbols = symbols_option(2, most=10)
    leaves = Option("1+10+00", "the contexts, in digits, each with its latest symbol last")
    p = Option("0.1+0.3+0.5", "for each leaf, the probabilities of the symbols from 1 up")

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        leaves = self.leaves.split("+")
        if not all(leaf and set(leaf) <= set("0123456789"[: self.symbols]) for leaf in leaves):
            raise SpecError(f"tree: leaves must be strings of digits below {self.symbols}, joined by +")
        self._depth = max(map(len, leaves))
        contexts = self._contexts(self.symbols)
        ends_in = np.array(
            [contexts % self.symbols ** len(leaf) == int(leaf, self.symbols) for leaf in leaves]
        )
        for context in np.flatnonzero(ends_in.sum(axis=0) != 1):
            past = np.base_repr(int(context), self.symbols).zfill(self._depth)
            raise SpecError(f"tree: the past {past} must end in exactly one of the leaves")
        self._row_of = ends_in.argmax(axis=0)
        self._set_table(self._stated_rows(self.symbols, len(leaves)))

    def usual_codes(self) -> list[str]:
        return ["ctw", "tree", f"kt:order={self._depth}"]


@compiled
def _walk(thresholds: Floats, row_of: NDArray[np.intp], uniforms: Floats, symbols: Symbols) -> None:
    context = 0
    for at in range(len(uniforms)):
        symbol = 0
        while thresholds[row_of[context], symbol] <= uniforms[at]:
            symbol += 1
        symbols[at] = symbol
        context = (context * thresholds.shape[1] + symbol) % len(row_of)
