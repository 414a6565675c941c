"""The family's list of candidates."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Candidate, Extent, Search, preamble_bits, subset_bits
from mdlzip.plugins.segments.choosing import EXACT_UP_TO, best_survey, codes_for, with_penalty
from mdlzip.plugins.segments.codes import CHOICE_BITS, Code, Integers, Uniform
from mdlzip.plugins.segments.findings import means_and_deviations
from mdlzip.plugins.segments.model import Request

_MERGED = "the cuts were found by merging segments and moving cuts, since {}"


def search(stored: NDArray[Any], precision: int, request: Request, **layout: str) -> Search:
    """`request` is in the data's own units. `layout` is what the model must be told of the samples."""
    if not len(stored):
        return Search([Candidate("segments:cost=uniform", 0, 0.0, 0.0, {"order": 0, "cuts": []})])
    listing = _Listing(stored, precision, request, layout)
    values, request, uniform = listing.values, listing.request, listing.uniform()
    if request.cost == "uniform" or values.min() == values.max():
        return Search([uniform])
    if request.penalty:
        code = next(codes_for(values, request))
        cuts, is_exact = with_penalty(code, request.penalty)
        inexact = "" if is_exact else _MERGED.format("they are too far apart for PELT")
        return Search([uniform, listing.of_cuts(code, cuts)], inexact)
    survey = best_survey(values, request)
    candidates = [
        listing.of_count(survey.code, count, cost, length, partial(survey.cuts, count))
        for count, (cost, length) in enumerate(
            zip(survey.costs.tolist(), survey.lengths.tolist(), strict=True), 1
        )
    ]
    if survey.length < min(survey.lengths.min(), CHOICE_BITS + uniform.fit_bits - listing.shifted_bits):
        candidates.insert(len(survey.shortest) + 1, listing.of_cuts(survey.code, survey.shortest))
    inexact = "" if len(values) <= EXACT_UP_TO else _MERGED.format(f"there are over {EXACT_UP_TO:,} samples")
    return Search([uniform, *candidates], inexact)


class _Listing:
    """Goes between the data's units, and those of the samples that the model sees."""

    def __init__(
        self, stored: NDArray[Any], precision: int, request: Request, layout: dict[str, str]
    ) -> None:
        extent = Extent.of(stored)
        self.values, self.shifted_bits = extent.seen(stored), extent.shift * len(stored)
        self._stored, self._unit, self._layout = stored, 10.0**precision, layout
        self._preamble_bits = preamble_bits(stored)
        self._squared_unit = (self._unit / (1 << extent.shift)) ** 2
        penalty = request.penalty * (self._squared_unit if request.cost == "mean" else 1)
        self.request = request._replace(floor=request.floor * self._squared_unit, penalty=penalty)

    def uniform(self) -> Candidate:
        spec, bits = Request("uniform", 0, 0.0, 0.0).spec(**self._layout), Uniform(self.values).fit_bits
        length = self._preamble_bits + CHOICE_BITS + bits
        return Candidate(spec, 0, bits + self.shifted_bits, length, {"order": 0, "cuts": []})

    def of_count(
        self, code: Code, count: int, cost: float, length: float, cuts: Callable[[], Integers]
    ) -> Candidate:
        return Candidate(
            self.request._replace(cost=code.name, segments=count).spec(**self._layout),
            code.dimension(count),
            code.fit_bits(cost) + self.shifted_bits,
            self._preamble_bits + length,
            _Details(self._stored, self._unit, code.name, cuts),
            subset_bits(code.size - 1, count - 1),
            cost / self._squared_unit if code.name == "mean" else None,
        )

    def of_cuts(self, code: Code, cuts: Integers) -> Candidate:
        """The one that the model finds when it is given no count."""
        candidate = self.of_count(code, len(cuts) + 1, code.cost(cuts), code.length(cuts), lambda: cuts)
        return candidate._replace(spec=self.request._replace(cost=code.name).spec(**self._layout))


class _Details(Mapping[str, Any]):
    """Worked out when they are read. The cuts of every candidate at once would take quadratic memory."""

    _KEYS = ("cost", "cuts", "means", "deviations")

    def __init__(self, stored: NDArray[Any], unit: float, cost: str, cuts: Callable[[], Integers]) -> None:
        self._stored, self._unit, self._cost, self._cuts = stored, unit, cost, cuts

    def __getitem__(self, key: str) -> Any:
        if key not in self._KEYS:
            raise KeyError(key)
        if key == "cost":
            return self._cost
        if key == "cuts":
            return self._cuts().tolist()
        edges = np.concatenate([[0], self._cuts(), [len(self._stored)]])
        means, deviations = means_and_deviations(self._stored, edges) / self._unit
        return (means if key == "means" else deviations).tolist()

    def __iter__(self) -> Iterator[str]:
        return iter(self._KEYS)

    def __len__(self) -> int:
        return len(self._KEYS)

    def __repr__(self) -> str:
        return repr(dict(self))
