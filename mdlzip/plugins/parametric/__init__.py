"""Universal codes for the Poisson, geometric and normal families. docs/parametric.md is their manual."""

from mdlzip.kit import Model, ReferenceClass, hookimpl
from mdlzip.plugins.parametric.models import (
    Geometric,
    GeometricClass,
    Normal,
    NormalClass,
    Poisson,
    PoissonClass,
)


@hookimpl
def mdlzip_models() -> list[type[Model]]:
    return [Poisson, Geometric, Normal]


@hookimpl
def mdlzip_classes() -> list[type[ReferenceClass]]:
    return [PoissonClass, GeometricClass, NormalClass]
