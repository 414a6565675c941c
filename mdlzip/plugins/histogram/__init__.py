"""The MDL histogram, as a code and as a family. docs/bins-and-lags.md is its manual."""

from mdlzip.kit import Family, Model, hookimpl
from mdlzip.plugins.histogram.family import HistogramFamily
from mdlzip.plugins.histogram.model import Histogram


@hookimpl
def mdlzip_models() -> list[type[Model]]:
    return [Histogram]


@hookimpl
def mdlzip_families() -> list[type[Family]]:
    return [HistogramFamily]
