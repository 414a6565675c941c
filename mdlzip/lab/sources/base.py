"""What sources have in common."""

import math
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlzip.errors import SpecError
from mdlzip.options import Option, Plugin
from mdlzip.spec import Stage

Floats = NDArray[np.float64]
Symbols = NDArray[np.uint8]
MinimaxKind = Literal["exact", "bound", "none"]


class Minimax(NamedTuple):
    """The least worst-case regret of any code, for a source's class. A bound is from above."""

    bits: float | None
    kind: MinimaxKind


class Source(Plugin):
    kind = "source"

    dimension: int
    """The d of the law (d/2) log n."""
    usual_replicates = 100

    def __str__(self) -> str:
        settings = {key: str(value) for key, value in self.settings().items()}
        return str(Stage(self.name, None, settings))


class SymbolSource(Source):
    """Each symbol is drawn from one row of a table of probabilities."""

    size: int
    """The symbols are the numbers below this."""
    table: Floats
    _thresholds: Floats

    def draw(self, uniforms: Floats) -> Symbols:
        """One symbol for each number from 0 up to 1, so that any generator of those will do."""
        raise NotImplementedError

    def rows(self, symbols: Symbols) -> NDArray[np.intp]:
        """The row in force at each place."""
        return np.zeros(len(symbols), np.intp)

    def minimax(self, length: int) -> Minimax:
        return Minimax(None, "none")

    def usual_codes(self) -> list[str]:
        raise NotImplementedError

    def bits(self, symbols: Symbols) -> float:
        """-log2 of the string's true probability."""
        return float(self._costs[self.rows(symbols), symbols].sum())

    def _set_table(self, weights: Floats) -> None:
        sums = np.cumsum(weights, axis=1)
        self.table, self._thresholds = weights / sums[:, -1:], sums / sums[:, -1:]
        with np.errstate(divide="ignore"):
            self._costs = -np.log2(self.table)
        self.size = weights.shape[1]
        self.dimension = len(weights) * (self.size - 1)

    def _numbers(self, key: str, most: float) -> Floats:
        """An option's value, as numbers joined by +."""
        text = getattr(self, key)
        try:
            numbers = [float(item) for item in text.split("+")]
        except ValueError:
            numbers = [math.nan]
        if not all(0 <= number <= most for number in numbers):
            raise SpecError(
                f"{self.name}: {key} must be numbers from 0 to {most:g} joined by +, not {text!r}"
            )
        return np.array(numbers)

    def _stated_rows(self, symbols: int, rows: int | None = None) -> Floats:
        """The rows that the option `p` states. Symbol 0 takes what the others leave."""
        given = self._numbers("p", 1)
        wanted = (symbols - 1) * (rows or math.ceil(len(given) / (symbols - 1)))
        if len(given) != wanted:
            raise SpecError(f"{self.name}: p needs {wanted} numbers, {symbols - 1} a row, not {len(given)}")
        others = given.reshape(-1, symbols - 1)
        rest = 1 - others.sum(axis=1)
        if rest.min() < -1e-9:
            raise SpecError(f"{self.name}: a row of p adds up to more than 1")
        return np.column_stack([rest.clip(0), others])


def symbols_option(default: int, most: int = 256) -> Option[int]:
    return Option(default, "the size of the alphabet", between=(2, most))
