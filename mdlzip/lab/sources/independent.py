"""Sources whose symbols do not depend on each other."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdlzip.errors import SpecError
from mdlzip.lab.sources.base import Floats, Minimax, Symbols, SymbolSource, symbols_option
from mdlzip.options import Option
from mdlzip.theory.monotone import log2_monotone_shtarkov
from mdlzip.theory.shtarkov import log2_shtarkov

_NEGLIGIBLE = 1e-9


class _Stationary(SymbolSource):
    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        self._set_table(np.array([self._weights()]))

    def _weights(self) -> list[float]:
        raise NotImplementedError

    def draw(self, uniforms: Floats) -> Symbols:
        return self._thresholds[0].searchsorted(uniforms, "right").astype(np.uint8)

    def minimax(self, length: int) -> Minimax:
        return Minimax(log2_shtarkov(self.size, length), "exact")

    def usual_codes(self) -> list[str]:
        return ["kt", "nml", "two-part"]


class Bernoulli(_Stationary):
    """Independent bits."""

    name = "bernoulli"
    p = Option(0.3, "the probability of a 1", between=(0.0, 1.0))

    def _weights(self) -> list[float]:
        return [1 - self.p, self.p]


class Die(_Stationary):
    """Independent throws of a loaded die."""

    name = "die"
    weights = Option("1+1+1+1+1+5", "each face's weight")

    def _weights(self) -> list[float]:
        weights = self._numbers("weights", 1e15)
        if not (2 <= len(weights) <= 256 and weights.any()):
            raise SpecError("die: weights must be 2 to 256 numbers, and not all 0")
        return weights.tolist()


class Monotone(_Stationary):
    """Ranks whose probabilities fall, by Zipf and Mandelbrot's law."""

    name = "monotone"
    symbols = symbols_option(256)
    power = Option(1.0, "symbol i has the weight (i + shift) to minus this power", between=(0.0, 10.0))
    shift = Option(32.0, "the larger, the flatter the start", between=(0.001, 1e6))

    def _weights(self) -> list[float]:
        return [(rank + self.shift) ** -self.power for rank in range(self.symbols)]

    def minimax(self, length: int) -> Minimax:
        try:
            return Minimax(log2_monotone_shtarkov(self.size, length), "exact")
        except ValueError:
            return Minimax(log2_shtarkov(self.size, length), "bound")

    def usual_codes(self) -> list[str]:
        return ["kt", "two-part"]


class _Counts(_Stationary):
    """The alphabet ends where the rest has a negligible probability."""

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        self.dimension = 1

    def _probabilities(self) -> Iterator[float]:
        raise NotImplementedError

    def _weights(self) -> list[float]:
        weights: list[float] = []
        probabilities = self._probabilities()
        while math.fsum(weights) < 1 - _NEGLIGIBLE:
            weights.append(next(probabilities))
        return weights

    def minimax(self, length: int) -> Minimax:
        return Minimax(None, "none")  # The Shtarkov sum over all means is infinite.

    def usual_codes(self) -> list[str]:
        return ["kt", "sparse", "two-part"]


class Poisson(_Counts):
    """Counts of rare events."""

    name = "poisson"
    mean = Option(4.0, "the mean", between=(0.001, 150.0))

    def _probabilities(self) -> Iterator[float]:
        first = math.exp(-self.mean)
        return itertools.accumulate(itertools.count(1), lambda last, k: last * self.mean / k, initial=first)


class Geometric(_Counts):
    """Counts of failures before a success."""

    name = "geometric"
    mean = Option(2.0, "the mean", between=(0.001, 11.0))

    def _probabilities(self) -> Iterator[float]:
        return ((self.mean / (1 + self.mean)) ** k / (1 + self.mean) for k in itertools.count())


class Piecewise(SymbolSource):
    """Independent symbols whose probabilities change at a few places."""

    name = "piecewise"
    usual_replicates = 20  # Each takes a search for its cuts.
    symbols = symbols_option(2)
    p = Option("0.1+0.7+0.3", "for each piece, the probabilities of the symbols from 1 up")
    cuts = Option("", "where they change, as shares of the length; by default, evenly", implied=True)

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        self._set_table(self._stated_rows(self.symbols))
        pieces = len(self.table)
        self._shares = self._numbers("cuts", 1) if self.cuts else np.arange(1, pieces) / pieces
        if len(self._shares) != pieces - 1 or np.any(np.diff(self._shares) <= 0):
            raise SpecError(f"piecewise: cuts must be {pieces - 1} rising numbers, for {pieces} pieces")
        self.dimension += 2 * (pieces - 1)  # A cut costs log n, as two probabilities do.

    def draw(self, uniforms: Floats) -> Symbols:
        pieces = zip(self._thresholds, np.split(uniforms, self._places(len(uniforms))), strict=True)
        return np.concatenate([row.searchsorted(piece, "right") for row, piece in pieces]).astype(np.uint8)

    def rows(self, symbols: Symbols) -> NDArray[np.intp]:
        return self._places(len(symbols)).searchsorted(np.arange(len(symbols)), "right")

    def minimax(self, length: int) -> Minimax:
        pieces = min(len(self.table), length)
        bits = math.log2(math.comb(length - 1, pieces - 1)) + pieces * log2_shtarkov(self.size, length)
        return Minimax(min(bits, length * math.log2(self.size)), "bound" if pieces > 1 else "exact")

    def usual_codes(self) -> list[str]:
        return ["segments", "kt"]

    def _places(self, length: int) -> NDArray[np.intp]:
        return np.rint(self._shares * length).astype(np.intp)
