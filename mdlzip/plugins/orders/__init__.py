"""The families `markov` and `tree`, and the two-part codes that pay for a choice among their candidates."""

from mdlzip.kit import Family, Model, hookimpl
from mdlzip.plugins.orders.markov import Markov, MarkovFamily
from mdlzip.plugins.orders.tree import ContextTree, TreeFamily


@hookimpl
def mdlzip_models() -> list[type[Model]]:
    return [Markov, ContextTree]


@hookimpl
def mdlzip_families() -> list[type[Family]]:
    return [MarkovFamily, TreeFamily]
