"""A file's structure function over the candidates of a family."""

from collections.abc import Sequence

from mdlzip.family import Candidate
from mdlzip.lab.selection.records import Grid, Point, Scored, Structure
from mdlzip.theory import structure as theory


def structure(candidates: Sequence[Scored], winner: int, chosen: Candidate, size: int) -> Structure:
    """`winner` is the place of MDL's choice, which is `chosen`."""
    points = list(map(_point, candidates))
    sufficient = points[winner]
    # What the candidate with no parameters pays, and the choice among rivals, name no parameter.
    parameter_bits = sufficient.model_bits - points[0].model_bits - chosen.rivals_bits
    # A length that is only reckoned cannot displace the one that was measured.
    points = [sufficient, *(point for point in points if not _is_as_good(point, sufficient))]
    steps = theory.structure_function([p.model_bits for p in points], [p.noise_bits for p in points])
    grid = _grid(chosen, parameter_bits, size) if chosen.dimension and size else None
    return Structure([points[step] for step in steps], sufficient, grid)


def _point(candidate: Scored) -> Point:
    noise_bits = min(candidate.fit_bits, candidate.mdl_bits)
    return Point(candidate.mdl_bits - noise_bits, noise_bits, candidate.dimension, candidate.spec)


def _is_as_good(point: Point, other: Point) -> bool:
    return point.model_bits <= other.model_bits and point.noise_bits <= other.noise_bits


def _grid(chosen: Candidate, parameter_bits: float, size: int) -> Grid:
    coarseness = theory.best_coarseness(chosen.dimension)
    rough = theory.cube_bits(parameter_bits, chosen.dimension, coarseness)
    return Grid(
        chosen.dimension,
        theory.distinguishable_spacing(size),
        max(rough if chosen.grid_bits is None else chosen.grid_bits, 0.0),
        theory.rounding_bits(coarseness),
        is_rough=chosen.grid_bits is None,
    )
