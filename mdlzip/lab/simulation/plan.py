"""Checks what was asked for, and fills in what was not, before any work is done."""

import itertools
import math
import numbers
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import cast

from mdlzip import theory
from mdlzip.errors import LimitError, SpecError
from mdlzip.lab import sources
from mdlzip.lab.simulation import codes
from mdlzip.lab.simulation.records import Learner, StudyName
from mdlzip.lab.sources import Bernoulli, Monotone, Regression, Source, SymbolSource
from mdlzip.theory.checks import real, whole
from mdlzip.theory.risk import MOST_TRIALS

Sizes = int | str | Iterable[int]

_SOURCES_OF: dict[str, tuple[type[Source], ...]] = {  # A source's first study is its default.
    "regret": (Monotone,),
    "redundancy": (SymbolSource,),
    "risk": (Bernoulli, Regression),
    "complexity": (Bernoulli,),
}
_LONGEST = 10**7
_MOST_SIZES = 100
_MOST_POINTS = 1000
_MOST_SAMPLES = 10**6
_MOST_WORK = 10**10
_BYTES_A_VALUE = 48


@dataclass(frozen=True)
class Plan:
    """Plain data, which a worker can be sent."""

    source: str
    study: StudyName
    models: tuple[str, ...]
    sizes: tuple[int, ...]
    replicates: int
    seed: int
    learner: Learner | None
    memlimit: int | None

    def work(self, n: int) -> int:
        """The values that one replicate draws or encodes."""
        source = sources.create(self.source)
        return n * (source.features if isinstance(source, Regression) else max(len(self.models), 1))

    def memory(self) -> int:
        """The bytes that one worker needs."""
        source, n = sources.create(self.source), self.sizes[-1]
        if isinstance(source, SymbolSource):
            return _BYTES_A_VALUE * n + max(
                (codes.memory(model, source, n) for model in self.models), default=0
            )
        return _BYTES_A_VALUE * n + 17 * self.work(n)


def checked_plan(
    text: str,
    study: str | None,
    models: Sequence[str],
    sizes: Sizes,
    replicates: int | None,
    seed: int,
    learner: Learner | None,
    memlimit: int | None,
) -> Plan:
    source = sources.create(text)
    name = _study(source, study or ("complexity" if learner else None))
    if learner and name != "complexity":
        raise SpecError("eta, points and luckiness belong to the study of complexity")
    if models and not isinstance(source, SymbolSource):
        raise SpecError(f"{source.name} gives real numbers, which no model codes")
    try:
        plan = Plan(
            str(source),
            name,
            tuple(dict.fromkeys(models)) or _usual_codes(source, name),
            _sizes(sizes, MOST_TRIALS if name in ("risk", "complexity") else _LONGEST),
            source.usual_replicates if replicates is None else whole("replicates", replicates, 2),
            whole("seed", seed, 0),
            _learner(source, learner or Learner()) if name == "complexity" else None,
            memlimit,
        )
    except (TypeError, ValueError) as error:
        raise SpecError(str(error)) from None
    samples, work = plan.replicates * len(plan.sizes), plan.replicates * plan.work(sum(plan.sizes))
    for amount, most, what in (samples, _MOST_SAMPLES, "samples"), (work, _MOST_WORK, "values in all"):
        if amount > most:
            raise LimitError(f"that is {amount:,} {what}, and the limit is {most:,}; use fewer replicates")
    return plan


def _study(source: Source, wanted: str | None) -> StudyName:
    possible = [study for study, kinds in _SOURCES_OF.items() if isinstance(source, kinds)]
    if wanted not in (None, *possible):
        raise SpecError(f"{source.name} has no study {wanted!r}; choose from: {', '.join(possible)}")
    return cast(StudyName, wanted or possible[0])


def _usual_codes(source: Source, study: StudyName) -> tuple[str, ...]:
    if study == "complexity" or not isinstance(source, SymbolSource):
        return ()
    return ("two-part",) if study == "risk" else tuple(source.usual_codes())


def _learner(source: Source, given: Learner) -> Learner:
    assert isinstance(source, Bernoulli)
    luckiness = [real("luckiness", count, 0.001, 1000) for count in given.luckiness]
    if len(luckiness) != 2:
        raise ValueError("luckiness must be two numbers")
    points = None if given.points is None else tuple(dict.fromkeys(map(float, given.points)))
    if len(points or ()) > _MOST_POINTS:
        raise ValueError(f"a class has at most {_MOST_POINTS:,} points")
    learner = Learner(real("eta", given.eta, 0.001, 10), points, (luckiness[0], luckiness[1]))
    theory.CoinLearner(source.p, learner.eta, points)  # It checks the rest.
    return learner


def _sizes(given: Sizes, longest: int) -> tuple[int, ...]:
    if isinstance(given, str):
        listed: Iterable[object] = [n for item in given.split(",") for n in _spelled_sizes(item, longest)]
    else:
        listed = (
            [given] if isinstance(given, numbers.Number | int) else itertools.islice(given, _MOST_SIZES + 1)
        )
    sizes = [whole("n", n, 1, longest) for n in listed]
    if not 1 <= len(sizes) <= _MOST_SIZES:
        raise ValueError(f"n must be 1 to {_MOST_SIZES} sizes")
    return tuple(sorted(set(sizes)))


def _spelled_sizes(text: str, longest: int) -> list[int]:
    """`100`, `1e4`, or `10..1000` for its ends and each 1, 3, 10, 30, ... between them."""
    try:
        ends = [float(end) for end in text.split("..")]
    except ValueError:
        ends = [math.nan]
    if len(ends) > 2 or ends != sorted(ends) or not all(end.is_integer() for end in ends):
        raise ValueError(f"cannot read {text!r} as n: write 1000, 100,200,400 or 10..10000")
    whole_ends = [whole("n", int(end), 1, longest) for end in ends]
    steps = (digit * 10**power for power in range(len(str(longest))) for digit in (1, 3))
    return [*whole_ends, *(step for step in steps if ends[0] < step < ends[-1])]
