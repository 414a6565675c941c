"""What a simulation gives. Every figure is a total over the n symbols, in the unit that its name ends in."""

import math
from dataclasses import dataclass, field
from typing import Literal, Self

from mdlzip.lab.sources.base import Floats, MinimaxKind

StudyName = Literal["redundancy", "risk", "complexity", "regret"]


@dataclass(frozen=True)
class Mean:
    """An expectation and its standard error, which is 0 if it is exact or all the replicates agree."""

    mean: float
    error: float = 0.0

    @classmethod
    def of(cls, replicates: Floats) -> Self:
        return cls(float(replicates.mean()), float(replicates.std(ddof=1)) / math.sqrt(len(replicates)))


@dataclass(frozen=True)
class CodeRow:
    """One code at one sample size."""

    n: int
    model: str
    redundancy_bits: Mean
    """The code's ideal length, less -log2 of the sample's true probability."""
    codeword_redundancy_bits: Mean
    """The same for its codeword, which is whole bits."""
    decoded: int
    """How many of the codewords were decoded and compared."""
    minimax_regret_bits: float | None
    minimax_kind: MinimaxKind
    law_bits: float
    """(d/2) log2 n."""


@dataclass(frozen=True)
class RiskRow:
    """Diagnostics, and not lengths. Each is at most the next."""

    n: int
    estimator: Literal["two-part", "lasso"]
    risk_bits: Mean
    redundancy_bits: Mean
    resolvability_bits: Mean
    rounded_bits: Mean | None = None
    """The redundancy of the rounded lasso as a two-part description, by formula."""


@dataclass(frozen=True)
class Learner:
    """The settings of a study of complexity."""

    eta: float = 0.5
    points: tuple[float, ...] | None = None
    """The coins of a finite class. None is every coin."""
    luckiness: tuple[float, float] = (1.0, 1.0)


@dataclass(frozen=True)
class ComplexityRow:
    """Diagnostics, and not lengths."""

    n: int
    comp_nats: float
    """COMP_eta of maximum likelihood, exactly. The rest are for the learner that heeds the luckiness."""
    lucky_comp_nats: Mean
    pac_bayes_nats: Mean
    rademacher_nats: Mean
    massart_nats: Mean
    """An upper bound on the last."""
    excess_risk_nats: Mean
    annealed_risk_nats: Mean
    risk_bound_nats: Mean
    """The excess loss on the sample plus the lucky COMP, whose expectation bounds the annealed risk's."""


@dataclass(frozen=True)
class RegretRow:
    """Regret against the monotone distribution that fits the sample best."""

    n: int
    name: str
    kind: Literal["floor", "formula", "encoded"]
    """No code's expected regret is below the floor, which is the regret of the true source itself."""
    regret_bits: Mean


@dataclass(frozen=True)
class Simulation:
    source: str
    study: StudyName
    seed: int
    replicates: int
    dimension: int
    codes: list[CodeRow]
    slopes: dict[str, Mean]
    """For each code, the bits by which its redundancy grows as n doubles. The law says d/2."""
    risk: list[RiskRow] = field(default_factory=list)
    complexity: list[ComplexityRow] = field(default_factory=list)
    learner: Learner | None = None
    regret: list[RegretRow] = field(default_factory=list)
    exponents: dict[str, Mean] = field(default_factory=dict)
    """For each name in `regret`, the a that makes n**a fit it best."""
