"""Penalised regression as real codes: for samples, for bits and for densities. See docs/regression.md."""

from mdlzip.kit import Model, ReferenceClass, hookimpl
from mdlzip.plugins.lasso.density import LassoDensity, LogDensity
from mdlzip.plugins.lasso.logistic import LassoLogistic, Logistic
from mdlzip.plugins.lasso.model import Lasso, Regression


@hookimpl
def mdlzip_models() -> list[type[Model]]:
    return [Lasso, LassoLogistic, LassoDensity]


@hookimpl
def mdlzip_classes() -> list[type[ReferenceClass]]:
    return [Regression, Logistic, LogDensity]
