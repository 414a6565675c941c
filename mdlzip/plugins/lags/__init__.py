"""Sparse autoregression, as a code and as a family. docs/regression.md is its manual."""

from mdlzip.kit import Family, Model, hookimpl
from mdlzip.plugins.lags.family import LagsFamily
from mdlzip.plugins.lags.model import Lags


@hookimpl
def mdlzip_models() -> list[type[Model]]:
    return [Lags]


@hookimpl
def mdlzip_families() -> list[type[Family]]:
    return [LagsFamily]
