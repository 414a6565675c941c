"""The conformance check, for pytest. See docs/checking.md."""

from __future__ import annotations

from collections.abc import Iterable

from mdlzip.archive.buffers import Data
from mdlzip.errors import ModelError
from mdlzip.lab.check.checker import TIMEOUT, PathName, check
from mdlzip.lab.check.records import Outcome, Speed, Verdict
from mdlzip.model import Model

__all__ = ["CheckFailed", "Outcome", "Speed", "Verdict", "check_model"]


class CheckFailed(ModelError, AssertionError):
    """A model failed some of the checks in `verdict`."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict

    def __str__(self) -> str:
        lines = (f"  {name}: {outcome}" for name, outcome in self.verdict.failures.items())
        return "\n".join([f"model {self.verdict.model} fails its check", *lines])


def check_model(
    model: str | type[Model] | Model,
    samples: Iterable[PathName | Data] = (),
    *,
    plugins: Iterable[PathName] = (),
    effort: float = 1.0,
    timeout: float = TIMEOUT,
) -> Verdict:
    """Do what `mdlzip plugin check` does, and raise CheckFailed unless the model passes.

    The model is a spec, as `-m` takes it, or a class or instance of one defined at the top level of a file.
    """
    __tracebackhide__ = True
    verdict = check(model, samples, plugins=plugins, effort=effort, timeout=timeout)
    if not verdict.passed:
        raise CheckFailed(verdict)
    return verdict
