"""The logistic loss, and what the model, its class and its report do with it."""

import math
from collections.abc import Iterator

import numpy as np

from mdlzip.kit import Finding, compiled_unchecked
from mdlzip.plugins.lags.products import Floats, Integers, dot, gram_of, predict
from mdlzip.plugins.lasso.dictionary import Dictionary
from mdlzip.plugins.lasso.fit import Fit
from mdlzip.plugins.lasso.fits import Fits
from mdlzip.plugins.lasso.promise import promise_finding
from mdlzip.plugins.lasso.smooth import SmoothSearch, account, likeliest

_SEARCHED_BITS, _EXCERPTS = 1 << 18, 32
_RECORD = 24  # Excerpts keep in step with records whose length divides this.
_HESSIAN_ROWS = 2048


class LogisticLoss:
    curvature, restraint = 0.25, 1.0

    def __init__(self, planes: Floats, dictionary: Dictionary) -> None:
        self.rows, self._planes = dictionary.stride - dictionary.reach, planes
        self._starts = np.array(list(map(dictionary.start, range(dictionary.size))))
        self._signs = planes[dictionary.plane(dictionary.target) :][: self.rows]
        self.groups = np.array(list(map(dictionary.source, range(dictionary.size))))
        # A bit that never changes can say only what the constant does.
        varies = np.ptp(planes.reshape(-1, dictionary.stride)[:, dictionary.reach :], axis=1) > 0
        usable = varies[self.groups] & varies[dictionary.target]
        self.features = np.append(np.flatnonzero(usable), dictionary.size - 1)
        self._key, self._nats, self._misses = b"", 0.0, np.zeros(0)

    def nats(self, coefficients: Floats) -> float:
        self._evaluate(coefficients)
        return self._nats

    def pulls(self, coefficients: Floats, used: Integers) -> Floats:
        self._evaluate(coefficients)
        pulls = np.zeros(len(used))
        _correlate(self._misses * self._signs, self._planes, self._starts[used], pulls)
        return pulls

    def hessian(self, coefficients: Floats, used: Integers) -> Floats:
        """Of many rows it draws some, each with a chance in proportion to its weight."""
        self._evaluate(coefficients)
        weights = self._misses * (1.0 - self._misses)
        rows, doubt = np.arange(min(self.rows, _HESSIAN_ROWS)), 0.0
        if self.rows > _HESSIAN_ROWS:
            sums = np.cumsum(weights)
            doubt = sums[-1] / len(rows)  # What one more row would add, so that no direction looks flat.
            rows = np.searchsorted(sums[:-1], (rows + np.random.default_rng(0).random(len(rows))) * doubt)
            weights = np.full(len(rows), doubt)
        design = np.empty((len(used), len(rows)))
        _gather(self._planes, self._starts[used], rows, np.sqrt(weights), design)
        return gram_of(design.ravel(), len(rows) * np.arange(len(used)), len(rows)) + doubt * np.eye(
            len(used)
        )

    def _evaluate(self, coefficients: Floats) -> None:
        if coefficients.tobytes() != self._key:
            used, self._key = np.flatnonzero(coefficients), coefficients.tobytes()
            margins = predict(self._planes, self._starts[used], coefficients[used], self.rows) * self._signs
            odds = np.exp(-np.abs(margins))
            self._nats = float(np.log1p(odds).sum() - margins.clip(None, 0.0).sum())
            self._misses = np.where(margins > 0, odds, 1.0) / (1.0 + odds)


@compiled_unchecked
def _correlate(errors: Floats, planes: Floats, starts: Integers, products: Floats) -> None:
    for column in range(len(starts)):
        products[column] = dot(errors, planes[starts[column] :])


@compiled_unchecked
def _gather(planes: Floats, starts: Integers, rows: Integers, factors: Floats, design: Floats) -> None:
    for column in range(len(starts)):
        for at in range(len(rows)):
            design[column, at] = planes[starts[column] + rows[at]] * factors[at]


def losses(symbols: bytes, whole: Dictionary) -> Iterator[LogisticLoss]:
    """One for each place in a symbol. There may be fewer symbols than the dictionary was made for."""
    whole = whole.of(0)
    whole.stride = whole.reach + len(symbols)
    planes, numbers = np.zeros((whole.channels + 1, whole.stride)), np.frombuffer(symbols, np.uint8)
    for place in range(whole.channels):
        planes[place, whole.reach :] = 2.0 * (numbers >> whole.channels - 1 - place & 1) - 1.0
    planes[-1] = 1.0
    return (LogisticLoss(planes.ravel(), whole.of(place)) for place in range(whole.channels))


def _excerpts(symbols: bytes, whole: Dictionary) -> bytes:
    """All of a short block, and evenly spread stretches of a long one."""
    length = _SEARCHED_BITS // whole.channels // _EXCERPTS // _RECORD * _RECORD
    if len(symbols) <= 2 * length * _EXCERPTS:
        return symbols
    starts = np.linspace(0, len(symbols) - length, _EXCERPTS).astype(int) // _RECORD * _RECORD
    return b"".join(symbols[start : start + length] for start in starts)


def _searches(symbols: bytes, whole: Dictionary, is_l1: bool) -> Iterator[SmoothSearch]:
    for loss in losses(_excerpts(symbols, whole), whole):
        yield SmoothSearch(loss, loss.features, loss.groups, is_l1)


def search(symbols: bytes, whole: Dictionary, is_l1: bool, refits: bool) -> list[int]:
    found = [each.shortest(refits) for each in _searches(symbols, whole, is_l1)]
    if refits and len(_excerpts(symbols, whole)) < len(symbols):
        # The excerpts chose the terms, but their values and their precision need all the rows.
        for place, loss in enumerate(losses(symbols, whole)):
            start = found[place].coefficients
            used = np.union1d(np.flatnonzero(start), loss.features[-1:])
            found[place] = next(SmoothSearch(loss, used, loss.groups, is_l1).refitted(start))
    return [parameter for each in found for parameter in each.parameters]


def likeliest_bits(symbols: bytes, whole: Dictionary) -> float:
    nats = 0.0
    for loss in losses(symbols, whole):
        nats += loss.nats(likeliest(loss, np.zeros(len(loss.groups)), loss.features, 1e-6))
    return nats / math.log(2)


def describe(symbols: bytes, whole: Dictionary, fits: Fits, is_l1: bool) -> Iterator[Finding]:
    rows: list[tuple[int | float | None, ...]] = []
    accounts = []
    for place, (loss, each) in enumerate(
        zip(losses(symbols, whole), _searches(symbols, whole, is_l1), strict=True)
    ):
        dictionary = whole.of(place)
        fit = Fit(dictionary.size, is_l1)
        fits.recall(place, dictionary, fit)
        accounts.append(account(fit, loss, each))
        for term in range(fit.count):
            is_constant = fit.groups[term] == whole.channels
            feature = (None, None) if is_constant else (fit.groups[term], dictionary.lag(fit.features[term]))
            rows.append((place, *feature, fit.coefficient(term), fit.steps[term]))
    yield Finding(
        "The coefficients, as they were sent",
        ("bit", "source", "lag", "coefficient", "steps"),
        rows,
        "A coefficient adds to the log odds of a 1 if its source bit was 1 that many symbols before, and "
        "otherwise takes from them. Bit 0 is the most significant. A term with no source is a constant.",
    )
    yield promise_finding("bit", accounts, is_l1)
