"""The family's list of candidates."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Candidate, Extent, Search, integer_bits, preamble_bits, subset_bits
from mdlzip.plugins.segments.choosing import EXACT_UP_TO, Problem, with_penalty
from mdlzip.plugins.segments.codes import NO_CUTS, Code, Integers
from mdlzip.plugins.segments.findings import commonest_and_shares, means_and_deviations
from mdlzip.plugins.segments.model import Request

_UNIFORM = Request("uniform", 0, 0.0, 0.0)
_MERGED = "the cuts were found by merging segments and moving cuts, since "


def search(stored: NDArray[Any], precision: int, request: Request, **layout: str) -> Search:
    """`request` is in the data's own units. `layout` is what the model must be told of the samples."""
    if not len(stored):
        return Search([Candidate(_UNIFORM.spec(), 0, 0.0, 0.0, {"segments": 0, "order": 0, "cuts": []})])
    listing = _Listing(stored, precision, request, layout)
    problem, candidates = listing.problem, [listing.uniform()]
    if problem.is_trivial:
        return Search(candidates)
    if request.penalty:
        code = next(problem.codes())
        cuts, is_exact = with_penalty(code, problem.request.penalty)
        inexact = "" if is_exact else _MERGED + "they are too far apart for PELT"
        return Search([*candidates, listing.of_cuts(code, lambda: cuts)], inexact)
    survey = problem.survey()
    for count, (cost, length) in enumerate(np.transpose([survey.costs, survey.lengths]).tolist(), 1):
        candidates.append(listing.of_count(survey.code, count, cost, length, partial(survey.cuts, count)))
    if survey.length < min(survey.lengths.min(), problem.uniform.length):
        # It holds the whole survey, for the model to reuse.
        candidates.insert(len(survey.shortest) + 2, listing.of_cuts(survey.code, lambda: survey.shortest))
    inexact = "" if len(stored) <= EXACT_UP_TO else f"{_MERGED}there are over {EXACT_UP_TO:,} samples"
    return Search(candidates, inexact)


class _Listing:
    """Goes between the data's units and the model's."""

    def __init__(
        self, stored: NDArray[Any], precision: int, request: Request, layout: dict[str, str]
    ) -> None:
        extent = Extent.of(stored)
        self._stored, self._unit, self._layout = stored, 10.0**precision, layout
        self._request = request.in_units(self._unit / (1 << extent.shift))
        self.problem = Problem(extent.seen(stored), self._request)
        self._step = (self.problem.divisor << extent.shift) / self._unit
        self._preamble_bits = preamble_bits(stored) + integer_bits(self.problem.divisor - 1)
        self._shifted_bits = extent.shift * len(stored)

    def uniform(self) -> Candidate:
        return Candidate(
            _UNIFORM.spec(**self._layout),
            0,
            self._shifted_bits + self.problem.uniform.fit_bits,
            self._preamble_bits + self.problem.uniform.length,
            {"segments": 1, "order": 0, "cuts": []},
            more_details=partial(self._details, "uniform", lambda: NO_CUTS),
        )

    def of_count(
        self, code: Code, count: int, cost: float, length: float, cuts: Callable[[], Integers]
    ) -> Candidate:
        return Candidate(
            self._request._replace(cost=code.name, segments=count).spec(**self._layout),
            code.dimension(count),
            self._shifted_bits + code.fit_bits(cost),
            self._preamble_bits + length,
            {"segments": count},
            subset_bits(code.size - 1, count - 1),
            cost * self._step**2 if code.name == "mean" else None,
            more_details=partial(self._details, code.name, cuts),
        )

    def of_cuts(self, code: Code, find_cuts: Callable[[], Integers]) -> Candidate:
        """The one that the model finds when it is given no count."""
        cuts = find_cuts()
        candidate = self.of_count(code, len(cuts) + 1, code.cost(cuts), code.length(cuts), find_cuts)
        return candidate._replace(spec=self._request._replace(cost=code.name).spec(**self._layout))

    def _details(self, cost: str, find_cuts: Callable[[], Integers]) -> dict[str, Any]:
        cuts = find_cuts().tolist()
        edges = np.array([0, *cuts, len(self._stored)])
        if self._stored.dtype == np.uint8 and cost in (
            "symbols",
            "uniform",
        ):  # A mean of letters says nothing.
            letters, shares = commonest_and_shares(self._stored, edges)
            return {"cost": cost, "cuts": cuts, "commonest": list(map(chr, letters)), "shares": shares}
        means, deviations = (means_and_deviations(self._stored, edges) / self._unit).tolist()
        return {"cost": cost, "cuts": cuts, "means": means, "deviations": deviations}
