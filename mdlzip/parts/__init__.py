"""What the built-in models are made of, for any plugin to use. See docs/parts.md."""

from mdlzip.parts.contexts import ContextNumbers, Contexts, KeyNumbers
from mdlzip.parts.counts import ContextCounts
from mdlzip.parts.estimators import DirichletEstimator, Estimator, PlainCounts, SeenKTEstimator, SNMLEstimator
from mdlzip.parts.hashes import GOLDEN, fold, slot_of
from mdlzip.parts.mixer import LOGIT_UNIT, Mixer, Mixture, Rate, stretch
from mdlzip.parts.paths import Paths

__all__ = [
    "GOLDEN",
    "LOGIT_UNIT",
    "ContextCounts",
    "ContextNumbers",
    "Contexts",
    "DirichletEstimator",
    "Estimator",
    "KeyNumbers",
    "Mixer",
    "Mixture",
    "Paths",
    "PlainCounts",
    "Rate",
    "SNMLEstimator",
    "SeenKTEstimator",
    "fold",
    "slot_of",
    "stretch",
]
