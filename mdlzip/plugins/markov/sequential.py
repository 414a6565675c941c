"""The one-pass codes: the Dirichlet mixtures and sequential NML. Counts are never halved or capped."""

from mdlzip.kit import (
    Option,
    Predictor,
    SequentialModel,
)
from mdlzip.parts import ContextCounts, DirichletEstimator, Estimator, SNMLEstimator
from mdlzip.parts.estimators import FINEST_ALPHA
from mdlzip.plugins.markov.base import MarkovCode


class CountingCode(MarkovCode, SequentialModel):
    predicts = "count tree"
    native = True

    def estimator(self) -> Estimator:
        raise NotImplementedError

    def predictor(self, size: int) -> Predictor:
        return ContextCounts(self.estimator(), self.contexts(size), self.alphabet, size)

    def memory(self, size: int) -> int:
        return super().memory(size) + ContextCounts.memory(self.most_contexts(size), size)


class KT(CountingCode):
    """Krichevsky-Trofimov: the Bayes mixture under Jeffreys' prior."""

    name = "kt"

    def estimator(self) -> Estimator:
        return DirichletEstimator(0.5)


class Laplace(CountingCode):
    """Laplace's rule of succession: the Bayes mixture under the uniform prior."""

    name = "laplace"

    def estimator(self) -> Estimator:
        return DirichletEstimator(1.0)


class Dirichlet(CountingCode):
    """The Bayes mixture under a symmetric Dirichlet prior."""

    name = "dirichlet"
    alpha = Option(0.5, "what is added to each count", between=(1 / FINEST_ALPHA, 1000.0), implied=True)

    def estimator(self) -> Estimator:
        return DirichletEstimator(self.alpha)


class SNML(CountingCode):
    """Sequential normalised maximum likelihood: minimax one step at a time."""

    name = "snml"

    def estimator(self) -> Estimator:
        return SNMLEstimator()
