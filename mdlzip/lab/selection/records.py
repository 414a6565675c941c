"""What a selection finds. docs/select.md defines each figure."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True)
class Choice:
    """What one criterion chose. Each of its `details`, such as `order` or `cuts`, is an attribute too."""

    dimension: int
    bits: float
    """Measured as it was encoded: the `model_bits` of a report."""
    stream_bytes: int
    """The stream that was decoded again."""
    spec: str
    details: dict[str, Any]

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["details"][name]
        except KeyError:
            raise AttributeError(f"this choice has no {name!r}") from None


@dataclass(frozen=True)
class Scored:
    """One candidate."""

    spec: str
    dimension: int
    fit_bits: float
    mdl_bits: float
    """The length of its code: measured if it `is_encoded`, and otherwise reckoned by the search."""
    is_encoded: bool
    shape: float
    """What the slope heuristics multiplies by its constant."""
    scores: dict[str, float]
    """By criterion, in nats. They are not lengths."""
    details: dict[str, Any]


@dataclass(frozen=True)
class Slopes:
    """The slope heuristics' estimates of the least workable constant, in nats, believed or not."""

    jump_constant: float
    slope_constant: float
    path: list[tuple[float, int]]
    """Each constant at which the choice changes, and the dimension from there up."""


@dataclass(frozen=True)
class Point:
    model_bits: float
    noise_bits: float
    dimension: int
    spec: str


@dataclass(frozen=True)
class Grid:
    """The optimally distinguishable values of the parameters of MDL's choice."""

    parameters: int
    spacing: float
    """In Fisher's metric."""
    models_log2: float
    rounding_bits: float
    """What the data pay on average for the nearest of them in place of the best fit."""
    is_rough: bool
    """Whether `models_log2` is inferred from the code's length, since the family does not count them."""


@dataclass(frozen=True)
class Structure:
    points: list[Point]
    """From the cheapest model up. Each leaves less noise than the one before."""
    sufficient: Point
    grid: Grid | None
    """None if MDL's choice has no parameters."""


@dataclass(frozen=True)
class Selection:
    family: str
    size: int
    """How many bytes or numbers."""
    reading: str
    """Which of those two words."""
    column: str
    """The name of the numbers' column, if it has one."""
    precision: int | None
    notes: tuple[str, ...]
    """What was skipped, rounded or assumed in reading."""
    choices: dict[str, Choice]
    """By criterion. One that has no choice is in `undecided`, with the reason."""
    undecided: dict[str, str]
    inexact: str
    """Why a better candidate may have been missed, if one may."""
    candidates: list[Scored] = field(repr=False)
    slopes: Slopes = field(repr=False)
    structure: Structure = field(repr=False)
    spec: str
    """What `-m` takes to compress the input with MDL's choice."""
    block_size: int | None
    """What `--block-size` must be for the input to be one block, or None if it is anyway."""
    values: NDArray[Any] = field(repr=False, compare=False)
    """The bytes, or the numbers times 10**precision."""
