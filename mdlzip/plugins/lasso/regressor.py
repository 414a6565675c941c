"""Runs the solver over one channel's frames, in one kernel."""

import numpy as np

from mdlzip.kit import Table, compiled_unchecked, zeros
from mdlzip.plugins.lags.products import Floats, Integers, add_terms, predict
from mdlzip.plugins.lasso.dictionary import Dictionary
from mdlzip.plugins.lasso.fit import Fit
from mdlzip.plugins.lasso.moments import Moments
from mdlzip.plugins.lasso.series import Series
from mdlzip.plugins.lasso.solver import CAUTION, Solver

_LONG_CELL = 4096
_SWEEPS_IN_FRAME = 8
_SWEEPS, _WORK, _WORK_PER_ROW = 100, 1 << 24, 256  # A sweep counts as a pass over the Gram matrix.


class Regressor:
    """Fits a channel's frames in turn. It leaves their parameters, their bits and the predictions."""

    def __init__(self, series: Series, dictionary: Dictionary, sources: list[int], cell: int, is_l1: bool):
        self.dictionary, self.features = dictionary, series.features(dictionary, sources)
        features, rows = self.features.tolist(), series.grids(dictionary.target).length
        starts = np.array([dictionary.plane(dictionary.target), *map(dictionary.start, features)])
        self.moments = Moments(series.planes, starts, rows, cell)
        groups = np.array(list(map(dictionary.source, features)))
        self.solver = Solver(self.features, groups, Fit(dictionary.size, is_l1))
        self.predictions, self.bits = np.zeros(rows), 0.0
        self._starts, self._coefficients = np.zeros(len(starts), np.int64), np.zeros(len(starts))

    def run(self, cuts: Integers, refits: bool) -> list[int]:
        """The parameters, for frames from each of these cells to the next."""
        side, rows, is_lone = len(self._starts), self.moments.rows, len(cuts) == 2
        parameters = zeros(4 * min(side * len(cuts), rows) + 3 * len(cuts), "q")
        sweeps = _SWEEPS + (_WORK + _WORK_PER_ROW * rows) // side**2 if is_lone else _SWEEPS_IN_FRAME
        return parameters[: self._run(cuts, refits, CAUTION * is_lone, sweeps, parameters)].tolist()

    def no_cuts(self) -> Integers:
        return np.array([0, len(self.moments.weights)])

    @compiled_unchecked
    def _run(self, cuts: Integers, refits: bool, caution: float, sweeps: int, parameters: Table) -> int:
        solver, written = self.solver, 0
        for frame in range(len(cuts) - 1):
            first, stop = self.moments.row_of(cuts[frame]), self.moments.row_of(cuts[frame + 1])
            self.moments.gather(cuts[frame], cuts[frame + 1], solver.gram)
            solver.begin(stop - first)
            if solver.best.is_l1:
                solver.solve_lasso(stop - first, sweeps)
                solver.round_lasso(stop - first)
            if refits:
                solver.refit(stop - first, caution)
            self.bits += solver.best.vector_bits() + solver.best.other_bits()
            written = solver.best.write(parameters, written)
            self._predict(solver.best, first, stop)
        return written

    def _predict(self, fit: Fit, first: int, stop: int) -> None:
        for term in range(fit.count):
            self._starts[term] = self.dictionary.start(fit.features[term]) + first
            self._coefficients[term] = fit.coefficient(term)
        series = self.moments.columns.series
        add_terms(series, self._starts[: fit.count], self._coefficients, self.predictions[first:stop])

    def predictions_of(self, coefficients: Floats) -> Floats:
        """With one for each column, unrounded."""
        used, columns = np.flatnonzero(coefficients), self.moments.columns
        return predict(columns.series, columns.starts[used], coefficients[used], self.moments.rows)


def lone_regressor(series: Series, which: int, is_l1: bool) -> Regressor:
    return Regressor(series, series.whole.of(which), series.sources(which), _LONG_CELL, is_l1)
