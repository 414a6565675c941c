"""Runs a family's search, and holds what it returns to the contract."""

import json
import math
import operator
from collections.abc import Mapping
from typing import Any

from mdlzip import registry
from mdlzip.archive.workers import Resources
from mdlzip.errors import ModelError, blaming
from mdlzip.family import Candidate, Family, Search
from mdlzip.lab.selection.sample import Sample

_RESERVED = ("dimension", "bits", "stream_bytes", "spec", "details")


def search(family: Family, sample: Sample, resources: Resources) -> Search:
    """Its candidates are sorted by dimension, so the simplest wins a tie."""
    with blaming(f"family {family.name} failed in memory"):
        memory = int(family.memory(sample.size))
    resources.require(memory + 2 * len(sample.coded), f"family {family.name}")
    with blaming(f"family {family.name} failed"):
        if sample.precision is None:
            found = family.search_bytes(sample.coded)
        else:
            found = family.search_numbers(sample.values, sample.precision)
        if not isinstance(found, Search):
            raise ModelError(f"its search must return a Search, and not {type(found).__name__}")
        candidates = sorted(map(_checked, found.candidates), key=lambda each: (each.dimension, each.mdl_bits))
        if not candidates or candidates[0].dimension:
            raise ModelError("it needs a candidate of dimension 0, or it would find a pattern in any noise")
    return Search(candidates, str(found.inexact))


def all_details(family: Family, candidate: Candidate) -> dict[str, Any]:
    with blaming(f"family {family.name} failed"):
        return {**candidate.details, **_plain(candidate.more_details() if candidate.more_details else {})}


def _checked(candidate: Candidate) -> Candidate:
    if not isinstance(candidate, Candidate):
        raise ModelError(f"a Search holds Candidates, and not {type(candidate).__name__}")
    registry.method(candidate.spec)
    figures: dict[str, Any] = {"dimension": operator.index(candidate.dimension)}
    figures |= {key: float(getattr(candidate, key)) for key in ("fit_bits", "mdl_bits", "rivals_bits")}
    figures |= {key: float(value) for key in ("rss", "grid_bits") if (value := getattr(candidate, key))}
    for key, value in figures.items():
        if not (math.isfinite(value) and (value >= 0 or key.endswith("_bits"))):
            raise ModelError(f"the {key} of {candidate.spec} cannot be {value}")
    return candidate._replace(details=_plain(candidate.details), **figures)


def _plain(details: Mapping[str, Any]) -> dict[str, Any]:
    if taken := [key for key in _RESERVED if key in details]:
        raise ModelError(f"a detail cannot be called {taken[0]!r}")
    plain = json.loads(json.dumps(dict(details), allow_nan=False, default=_listed))
    if not isinstance(plain.get("skipped", 0), int):
        raise ModelError("skipped must be a number of samples")
    for key in ("cuts", "means", "edges"):  # These are plotted.
        numbers = plain.get(key, [])
        if not (isinstance(numbers, list) and {type(number) for number in numbers} <= {int, float}):
            raise ModelError(f"{key} must be a list of numbers")
        if key != "means" and numbers != sorted(numbers):
            raise ModelError(f"{key} must rise")
    return plain


def _listed(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise ModelError(f"details must be plain data, and not {type(value).__name__}")
    return value.tolist()
