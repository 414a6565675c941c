"""What the built-in models are made of, for any plugin to use. See docs/parts.md."""

from mdlzip.parts.hashes import GOLDEN, fold, slot_of
from mdlzip.parts.mixer import LOGIT_UNIT, Mixer, Mixture, Rate, stretch
from mdlzip.parts.paths import Paths

__all__ = ["GOLDEN", "LOGIT_UNIT", "Mixer", "Mixture", "Paths", "Rate", "fold", "slot_of", "stretch"]
