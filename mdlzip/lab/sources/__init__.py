"""Sources with known parameters, named as models are: `bernoulli:p=0.3`. docs/simulate.md lists them."""

from mdlzip import spec
from mdlzip.errors import SpecError
from mdlzip.lab.sources.base import Source, SymbolSource
from mdlzip.lab.sources.contexts import Markov, Tree
from mdlzip.lab.sources.independent import Bernoulli, Die, Geometric, Monotone, Piecewise, Poisson
from mdlzip.lab.sources.regression import Regression

__all__ = ["SOURCES", "Bernoulli", "Monotone", "Regression", "Source", "SymbolSource", "create"]

SOURCES: dict[str, type[Source]] = {
    source.name: source
    for source in (Bernoulli, Die, Markov, Tree, Piecewise, Monotone, Poisson, Geometric, Regression)
}


def create(text: str) -> Source:
    stage, *others = spec.parse(text)
    if others or stage.name not in SOURCES:
        raise SpecError(f"there is no source {text!r}; choose from: {', '.join(SOURCES)}")
    return SOURCES[stage.name](**stage.settings)
