"""The pluggy hooks. They serve discovery only, and are never called while coding."""

from collections.abc import Iterable

import pluggy

from mdlzip.family import Family
from mdlzip.model import Filter, Model, Planner, ReferenceClass

hookspec = pluggy.HookspecMarker("mdlzip")
hookimpl = pluggy.HookimplMarker("mdlzip")


@hookspec
def mdlzip_models() -> Iterable[type[Model]]:
    """The models that this plugin provides, with every released revision of each."""
    return ()


@hookspec
def mdlzip_filters() -> Iterable[type[Filter]]:
    """The filters that this plugin provides, with every released revision of each."""
    return ()


@hookspec
def mdlzip_planners() -> Iterable[type[Planner]]:
    """The planners that this plugin provides."""
    return ()


@hookspec
def mdlzip_classes() -> Iterable[type[ReferenceClass]]:
    """The reference classes that this plugin provides."""
    return ()


@hookspec
def mdlzip_families() -> Iterable[type[Family]]:
    """The families for `mdlzip select` that this plugin provides."""
    return ()
