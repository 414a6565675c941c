"""The Gram matrix of a channel and its features over any run of cells, and where to cut it into frames."""

import math

import numpy as np

from mdlzip.kit import compiled_unchecked
from mdlzip.plugins.lags.products import Columns, Floats, Integers, add_multiple
from mdlzip.plugins.lasso.stepwise import copy, factor

_FREE_VARIANCE = 0.01  # Errors this small hardly ever move a prediction to another integer.
_RIDGE = 1e-14  # Above the rounding of a Gram matrix, so that it stays positive.
_FRAME_BITS, _TERM_BITS = 30.0, 10.0
_LEVELS = 32


class Moments:
    """Column 0 is the target. The rows are in cells, and each has a weight."""

    def __init__(self, planes: Floats, starts: Integers, rows: int, cell: int) -> None:
        self.columns, self.rows, self.cell = Columns(planes, starts), rows, cell
        self.weights = np.ones(max(rows // cell, 1))
        self.skipped = 0
        """The rows at the start that are left out. They must be fewer than a cell's."""
        self._one = np.zeros((len(starts), len(starts)))

    def row_of(self, cell: int) -> int:
        """Where a cell starts. The last one takes the rows that are left over."""
        return cell * self.cell if cell < len(self.weights) else self.rows

    def gather(self, first: int, stop: int, gram: Floats) -> None:
        for row in range(len(gram)):
            gram[row][:] = 0.0
        for cell in range(first, stop):
            start = max(self.row_of(cell), self.skipped)
            rows = self.row_of(cell + 1) - start
            self.columns.fill_gram(start, rows, self._one)
            self._one[0, 0] += _FREE_VARIANCE * rows
            for row in range(len(gram)):
                add_multiple(self.weights[cell], self._one[row], gram[row])
        for row in range(len(gram)):
            gram[row, row] *= 1.0 + _RIDGE


class Cutter:
    """Judges a frame by its best first few features in `order`, which is far quicker than fitting it.

    It weighs each cell by the inverse of its own residual variance. A change of loudness alone then makes no
    cut, as the noise's scale will follow that, and loud cells do not drown the others in a fit.
    """

    def __init__(self, moments: Moments, order: Integers) -> None:
        size = len(order)
        self._moments, self._order, self._triangle = moments, order, np.zeros((size, size))
        self.is_cut = np.ones(len(moments.weights) + 1, np.bool_)
        self._frame_bits, self._rss = np.zeros(len(moments.weights)), 0.0
        # A stack of runs of cells: where each starts, its Gram matrix, and its bits when cut in the best way.
        self._depth, self._firsts = 0, np.zeros(_LEVELS, np.int64)
        self._grams, self._bits = np.zeros((_LEVELS, size, size)), np.zeros(_LEVELS)

    @compiled_unchecked
    def cut(self) -> None:
        self._prune()
        self._join()

    def _prune(self) -> None:
        """Join halves into a binary tree, and keep a cut only where it pays."""
        cells, stop = len(self._moments.weights), 0
        while stop < cells or self._depth > 1:
            is_leaf = self._depth < 2 or not (stop == cells or self._are_halves(self._depth - 1, stop))
            if is_leaf:
                self._push(stop, stop + 1)
                stop += 1
            else:
                self._add_down()
            top = self._depth - 1
            bits = self._length(top, stop)
            if is_leaf:
                bits = self._weigh(top, bits)
            apart = math.inf if is_leaf else self._bits[top] + self._bits[top + 1]
            if bits <= apart:
                self.is_cut[self._firsts[top] + 1 : stop] = False
                self._frame_bits[self._firsts[top]] = bits
            self._bits[top] = min(bits, apart)

    def _join(self) -> None:
        """The tree cuts only at round places. Join each frame to the one before, if that is shorter."""
        self._depth = first = 0
        for stop in range(1, len(self.is_cut)):
            if not self.is_cut[stop] or (first == 0 and stop == len(self.is_cut) - 1):
                continue
            self._push(first, stop)
            if first:
                self._add_down()
                before, bits = self._firsts[0], self._length(0, stop)
                if bits <= self._frame_bits[before] + self._frame_bits[first]:
                    self.is_cut[first], self._frame_bits[before] = False, bits
                else:
                    self._firsts[0] = first
                    for row in range(len(self._order)):
                        copy(self._grams[1, row], self._grams[0, row])
            first = stop

    def _are_halves(self, top: int, stop: int) -> bool:
        return stop - self._firsts[top] == self._firsts[top] - self._firsts[top - 1]

    def _push(self, first: int, stop: int) -> None:
        self._firsts[self._depth] = first
        self._moments.gather(first, stop, self._grams[self._depth])
        self._depth += 1

    def _add_down(self) -> None:
        self._depth -= 1
        for row in range(len(self._order)):
            add_multiple(1.0, self._grams[self._depth, row], self._grams[self._depth - 1, row])

    def _weigh(self, top: int, bits: float) -> float:
        cell = self._firsts[top]
        rows = self._moments.row_of(cell + 1) - self._moments.row_of(cell)
        weight = self._moments.weights[cell] = rows / self._rss
        for row in range(len(self._order)):
            for column in range(len(self._order)):
                self._grams[top, row, column] *= weight
        return bits + rows / 2 * math.log2(weight)

    def _length(self, top: int, stop: int) -> float:
        rows = self._moments.row_of(stop) - self._moments.row_of(self._firsts[top])
        target, gram = len(self._order) - 1, self._grams[top]
        factor(gram, self._order, self._triangle)
        rss, least, charge, step = gram[0, 0], gram[0, 0], 1.0, 2.0 ** (2 * _TERM_BITS / rows)
        self._rss = rss
        for term in range(target):
            rss, charge = max(rss - self._triangle[term, target] ** 2, _RIDGE * gram[0, 0]), charge * step
            if rss * charge < least:
                least, self._rss = rss * charge, rss
        return _FRAME_BITS + rows / 2 * math.log2(least / rows)
