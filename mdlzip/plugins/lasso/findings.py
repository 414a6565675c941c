"""What a report shows of `lasso`. All but the promise is read from what the stream sent."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from mdlzip.kit import Finding, Samples
from mdlzip.plugins.lags.products import Floats, predict
from mdlzip.plugins.lasso.dictionary import Dictionary
from mdlzip.plugins.lasso.fit import Fit
from mdlzip.plugins.lasso.fits import Fits
from mdlzip.plugins.lasso.noise import NORMAL, SHAPES
from mdlzip.plugins.lasso.noise_search import Choice, sample_bits, sigma_place
from mdlzip.plugins.lasso.promise import Account, l0_penalty_bits, promise_finding
from mdlzip.plugins.lasso.regressor import lone_regressor
from mdlzip.plugins.lasso.series import Series
from mdlzip.plugins.lasso.stream import Header

Row = tuple[str | int | float | None, ...]


def describe(
    samples: Samples, whole: Dictionary, headers: list[Header], fits: Fits, is_l1: bool
) -> Iterator[Finding]:
    series = Series(np.asarray(samples.history), whole, [header.level for header in headers])
    firsts = itertools.accumulate((len(header.frames) for header in headers), initial=0)
    channels = [
        _Sent(series, header, fits, first, is_l1) for header, first in zip(headers, firsts, strict=False)
    ]
    yield Finding(
        "The fits",
        ("channel", "centre", "fits", "terms", "K", "noise", "sigma", "other_bits"),
        [each.summary(samples.zero, samples.unit) for each in channels],
        "Other bits are for the first sample, the centre, the cuts, K, the steps' sizes and the noise.",
    )
    if whole.channels > 1:
        edges = [edge for each in channels for edge in each.edges()]
        note = "Lag 0 is the same instant, at which a channel can depend only on an earlier one."
        yield Finding(
            "Which channel depends on which",
            ("channel", "depends_on", "lags", "fits"),
            edges,
            note if edges else "None depends on another.",
        )
    terms = [row for each in channels for row in each.rows(samples.unit)]
    note = "They apply to distances from the centres. A term with no source is a constant."
    yield Finding(
        "The coefficients, as they were sent",
        ("channel", "from_row", "source", "lag", "coefficient", "steps"),
        terms,
        note if terms else "No term pays for itself.",
    )
    unsettled = sum(not each.is_settled for each in channels)
    note = f" In {unsettled} of the channels, the lasso stopped short of its minimum." * bool(unsettled)
    yield promise_finding("channel", [each.account for each in channels], is_l1, note)


class _Sent:
    """One channel."""

    def __init__(self, series: Series, header: Header, fits: Fits, first_frame: int, is_l1: bool) -> None:
        self._header, self._which, self.is_settled = header, header.dictionary.target, True
        self._grids, self._values = series.grids(self._which), series.samples(self._which)[1:]
        self._terms: list[tuple[int, int, int, float, int]] = []
        described = header.described(self._grids, series.whole.of(self._which))
        self._other_bits = math.log2(self._grids.cells) + sum(bits for _, bits in described)
        fit, predictions, start = Fit(header.dictionary.size, is_l1), [], 0
        vector_bits = l0_bits = 0.0
        for frame, rows in enumerate(header.frames, first_frame):
            fits.recall(frame, header.dictionary, fit)
            self._terms += self._listed(fit, start)
            vector_bits, l0_bits = vector_bits + fit.vector_bits(), l0_bits + l0_penalty_bits(fit, rows)
            self._other_bits += fit.other_bits()
            starts, coefficients = map(np.array, fits.terms(frame))
            predictions.append(predict(series.planes, starts + start, coefficients, rows))
            start += rows
        noise = Choice(header.shape, header.memory, header.sigma_place)
        paid = vector_bits + self._bits(np.concatenate(predictions), noise)
        self.account = Account(vector_bits, l0_bits, paid)
        if is_l1:
            self._add_promise(series)

    def _listed(self, fit: Fit, start: int) -> Iterator[tuple[int, int, int, float, int]]:
        for term in range(fit.count):
            lag = self._header.dictionary.lag(fit.features[term])
            yield start + 1, fit.groups[term], lag, fit.coefficient(term), fit.steps[term]

    def _bits(self, predictions: Floats, noise: Choice) -> float:
        return float(
            sample_bits(self._values, predictions + self._header.level.centre, self._grids, [noise])[0]
        )

    def _add_promise(self, series: Series) -> None:
        regressor = lone_regressor(series, self._which, True)
        regressor.run(regressor.no_cuts(), False)
        solver = regressor.solver
        penalty = float(solver.descent.penalties @ np.abs(solver.lasso)) / solver.sigma**2 / math.log(2)
        noise = Choice(NORMAL, 0, sigma_place(solver.sigma, self._grids))
        promised = penalty + self._bits(regressor.predictions_of(solver.lasso), noise)
        self.account = self.account._replace(penalty_bits=penalty, promised_bits=promised)
        self.is_settled = solver.is_settled

    def summary(self, zero: float, unit: float) -> Row:
        header, norm = self._header, sum(abs(term[-1]) for term in self._terms)
        noise = "normal" if header.shape == NORMAL else SHAPES[header.shape].name
        noise += f", following {header.memory}" * bool(header.memory)
        noise += ", fenced" * (header.level[1:] != (self._grids.low, self._grids.high))
        sigma = None if header.memory else unit * header.setting(self._grids).sigma
        centre = round(zero + unit * header.level.centre)
        return self._which, centre, len(header.frames), len(self._terms), norm, noise, sigma, self._other_bits

    def rows(self, unit: float) -> Iterator[Row]:
        for row, source, lag, coefficient, steps in self._terms:
            if source == self._header.dictionary.channels:
                yield self._which, row, None, None, unit * coefficient, steps
            else:
                yield self._which, row, source, lag, coefficient, steps

    def edges(self) -> Iterator[Row]:
        sources = {term[1] for term in self._terms} - {self._which, self._header.dictionary.channels}
        for source in sorted(sources):
            terms = [term for term in self._terms if term[1] == source]
            lags = ", ".join(map(str, sorted({term[2] for term in terms})))
            yield self._which, source, lags, len({term[0] for term in terms})
