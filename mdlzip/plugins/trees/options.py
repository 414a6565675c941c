"""The options that the tree codes share with their reference classes."""

from typing import NamedTuple

from mdlzip.kit import Alphabet, AlphabetOption, Model, Option
from mdlzip.parts import DirichletEstimator
from mdlzip.parts.estimators import FINEST_ALPHA

MAX_DEPTH = 256


class BitsOption(AlphabetOption):
    """The alphabet of a code that is defined for two symbols only."""

    @property
    def allowed(self) -> str:
        return "bits, bits-lsb, below2, or two symbols such as HT"

    def checked(self, given: object) -> Alphabet:
        alphabet = super().checked(given)
        if alphabet.size != 2:
            raise ValueError(given)
        return alphabet


class ZeroOrRange(Option[float]):
    """A number that has a meaning of its own at zero, and cannot be coded with just above it."""

    def __init__(self, default: float, help: str, least: float, most: float) -> None:
        self._least, self._most = least, most
        super().__init__(default, help, between=(0.0, most), implied=True)

    @property
    def allowed(self) -> str:
        return f"0, or a number from {self._least} to {self._most}"

    def checked(self, given: object) -> float:
        value = super().checked(given)
        if 0 < value < self._least:
            raise ValueError(given)
        return value


def depth_option(default: int) -> Option[int]:
    return Option(default, "the most symbols of context", between=(0, MAX_DEPTH))


def bit_alpha_option() -> Option[float]:
    return Option(
        1 / 16, "what is added to each count; 0.5 is KT", between=(1 / FINEST_ALPHA, 1000.0), implied=True
    )


def floor_option() -> Option[float]:
    meaning = "keeps the odds for or against a split above floor / visits, or with 0 leaves them exact"
    return ZeroOrRange(0.25, meaning, 1e-9, 1.0)


def class_like(name: str, model: Model) -> str:
    """The reference class of this name, with the model's own settings."""
    return name + ":" + ",".join(f"{key}={value}" for key, value in model.settings().items())


class TreePrior(NamedTuple):
    """A prior on tree sources, and so the cost of describing one."""

    depth: int
    split_bits: int
    """A context above the full depth is split with probability 2**-split_bits."""
    alpha: float


class TreeOptions:
    """For a plugin over one tree of whole symbols. On bits its defaults are those of the literature."""

    depth = depth_option(32)
    alpha = ZeroOrRange(0.0, "what is added to each count, or with 0, 1 / symbols", 1 / FINEST_ALPHA, 1000.0)
    split = Option(0, "the bits that a split costs, or with 0, a symbol's", between=(0, 255), implied=True)
    alphabet = AlphabetOption()

    def prior(self) -> TreePrior:
        estimator = DirichletEstimator(self.alpha or 1 / self.alphabet.size)
        alpha = estimator.unseen / estimator.increment(0)  # As the estimator rounds it.
        return TreePrior(self.depth, self.split or self.alphabet.width, alpha)
