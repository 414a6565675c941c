"""The one place where a symbol's real weights become integers. Every rounding is part of the file format."""

import math
from typing import Any

from mdlzip.coding.byte_finder import Hunches
from mdlzip.coding.coder import RangeCoder
from mdlzip.errors import DamagedError, ModelError
from mdlzip.jit.primitives import add_columns, row_rank, window
from mdlzip.jit.tables import scratch, zeros

_SIDE = 16
_SYMBOLS = _SIDE * _SIDE
_TINY = 2.0**-900  # Dividing by a smaller total could overflow.


class Quantiser:
    """Lays 256 weights out as a square, and shares out the coder's interval among them by columns.

    One pass of vector additions sums the columns. After that, only the symbol's own column is read.
    """

    def __init__(self, symbols_to_decode: int) -> None:
        self.probability = 1.0
        """Of the last symbol."""
        self._before_column = scratch([0.0] * (_SIDE + 1), "d")
        self._doubles = zeros(_SYMBOLS, "d")
        self._hunches = Hunches(symbols_to_decode)

    def code(self, weights: Any, symbol: int, coder: RangeCoder) -> int:
        """Decoding ignores `symbol` and returns it. It trusts the signs, which the encoder has checked."""
        room = coder.room()
        if coder.decoding:
            symbol = self._hunches.at(coder.place())
        if len(weights) == _SYMBOLS and self._add_up(weights, coder.decoding) and self._total() >= _TINY:
            return self._code(weights, symbol, coder, room)
        self._add_up_copy(weights, 1.0)
        if self._total() < _TINY:
            self._add_up_copy(weights, 1.0 / _TINY)
        return self._code(self._doubles, symbol, coder, room)

    def _add_up_copy(self, weights: Any, factor: float) -> None:
        for symbol in range(len(weights)):
            if not weights[symbol] >= 0:
                raise ModelError("a weight is negative or NaN")
            self._doubles[symbol] = float(weights[symbol]) * factor
        self._add_up(self._doubles, True)

    def _add_up(self, weights: Any, trusts_signs: bool) -> bool:
        if trusts_signs:
            return add_columns(weights, self._column_ends(), False)
        return add_columns(weights, self._column_ends(), True)

    def _column_ends(self) -> Any:
        return window(self._before_column, 1, _SIDE)

    def _total(self) -> float:
        return self._before_column[_SIDE]

    def _code(self, weights: Any, symbol: int, coder: RangeCoder, room: int) -> int:
        total = self._total()
        if not 0.0 < total < math.inf:
            raise ModelError("the weights are all zero, or their sum is infinite")
        # What is held back pays for rounding, and for the 1 that each symbol gets on top of its share.
        scale = float(room - _SYMBOLS - (room >> 50)) / total
        start, stop = self._span(weights, symbol, scale)
        attempts = 0
        while coder.decoding and not coder.lies_within(start, stop):
            if attempts > _SYMBOLS:
                raise DamagedError("the coded stream is not one that an encoder writes")
            # Rounding can mislead the search, though hardly ever. Then every symbol is tried.
            symbol = attempts - 1 if attempts else self._search(weights, coder.place() * total)
            start, stop = self._span(weights, symbol, scale)
            attempts += 1
        if coder.decoding:
            self._hunches.learn(symbol)
        coder.keep(start, stop - start)
        self.probability = float(weights[symbol]) / total
        return symbol

    def _search(self, weights: Any, point: float) -> int:
        symbol = min(row_rank(self._column_ends(), point), _SIDE - 1)
        reached = self._before_column[symbol] + float(weights[symbol])
        while reached <= point and symbol < _SYMBOLS - _SIDE:
            symbol += _SIDE
            reached += float(weights[symbol])
        return symbol

    def _span(self, weights: Any, symbol: int, scale: float) -> tuple[int, int]:
        row, column, above = (symbol >> 4) & 15, symbol & 15, 0.0
        for higher in range(row):
            above += float(weights[_SIDE * higher + column])
        start, stop = self._reached(column, above), self._reached(column, above + float(weights[symbol]))
        rank = _SIDE * column + row
        return rank + int(start * scale), rank + 1 + int(stop * scale)

    def _reached(self, column: int, within: float) -> float:
        # The columns' totals were added in another order, so this sum can overshoot the next.
        return min(self._before_column[column] + within, self._before_column[column + 1])
