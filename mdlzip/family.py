"""The contract of a family: the candidate models among which `mdlzip select` chooses."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from mdlzip.errors import SpecError
from mdlzip.options import Plugin

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Candidate(NamedTuple):
    """One model of a family, fitted to the data."""

    spec: str
    """What `-m` takes to code with this very model. The stream must pay for the choice."""
    dimension: int
    """How many parameters it has."""
    fit_bits: float
    """-log2 of the data's greatest likelihood under it."""
    mdl_bits: float
    """The length of that stream, as the search reckons it."""
    details: Mapping[str, Any]
    """What was chosen, as plain data: `order`, `cuts`, `edges` or `lags`."""
    rivals_bits: float = 0.0
    """log2 of how many models of this dimension the family holds."""
    rss: float | None = None
    """The residual sum of squares, for a regression with one variance."""
    grid_bits: float | None = None
    """log2 of how many values of its parameters the data can tell apart. Without it, that is estimated."""
    more_details: Callable[[], Mapping[str, Any]] | None = None
    """Details that cost too much to list for every candidate. It is called only for one that is chosen."""


class Search(NamedTuple):
    """The best candidates of each dimension, from one with no parameters upwards."""

    candidates: Sequence[Candidate]
    inexact: str = ""
    """Why a better candidate may have been missed, if one may."""


class Family(Plugin):
    """A set of models to choose among. It defines one or both of the searches."""

    kind = "family"

    def search_bytes(self, data: bytes) -> Search:
        raise SpecError(f"family {self.name} takes numbers, and not bytes")

    def search_numbers(self, values: NDArray[np.int64], precision: int) -> Search:
        """Each value is a number times 10**precision."""
        raise SpecError(f"family {self.name} takes bytes, and not numbers")

    def memory(self, size: int) -> int:
        """The most bytes that a search allocates for this many bytes or numbers."""
        return 0
