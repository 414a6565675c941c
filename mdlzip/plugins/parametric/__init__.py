"""Universal codes for the Poisson, geometric and normal families. docs/parametric.md is their manual."""

from mdlzip.kit import Model, ReferenceClass, hookimpl
from mdlzip.plugins.parametric.classes import GeometricClass, NormalClass, PoissonClass
from mdlzip.plugins.parametric.models import Geometric, Normal, Poisson


@hookimpl
def mdlzip_models() -> list[type[Model]]:
    return [Poisson, Geometric, Normal]


@hookimpl
def mdlzip_classes() -> list[type[ReferenceClass]]:
    return [PoissonClass, GeometricClass, NormalClass]
