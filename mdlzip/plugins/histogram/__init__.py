"""The MDL histogram and the Grenander fit, with their classes. docs/histograms.md is their manual."""

from mdlzip.kit import Family, Model, ReferenceClass, hookimpl
from mdlzip.plugins.histogram.classes import HistogramClass, MonotoneClass
from mdlzip.plugins.histogram.family import HistogramFamily
from mdlzip.plugins.histogram.model import Histogram, Monotone


@hookimpl
def mdlzip_models() -> list[type[Model]]:
    return [Histogram, Monotone]


@hookimpl
def mdlzip_classes() -> list[type[ReferenceClass]]:
    return [HistogramClass, MonotoneClass]


@hookimpl
def mdlzip_families() -> list[type[Family]]:
    return [HistogramFamily]
