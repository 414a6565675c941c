"""The mathematics of universal coding, with no I/O. docs/theory.md is its manual.

Lengths and regrets are in bits, but for the lasso and the complexities, which are in nats. A bad argument
raises ValueError, or TypeError if it is of the wrong kind.
"""

from mdlzip.theory.complexity import CoinLearner, Gibbs, gibbs, massart_bound, rademacher_draw
from mdlzip.theory.families import (
    Bernoulli,
    Family,
    Geometric,
    Multinomial,
    Normal,
    NormalLocation,
    NormalScale,
    Poisson,
)
from mdlzip.theory.lasso import LassoCode, lasso_code, quadratic_loss, round_lasso, solve_lasso
from mdlzip.theory.markov import (
    Figure,
    factorised_regret,
    kt_regret_bound,
    markov_asymptotic_regret,
    markov_exact_regret,
    markov_regret_bounds,
)
from mdlzip.theory.mixture import NmlPrior, nml_prior
from mdlzip.theory.monotone import MonotoneFit, grenander, log2_monotone_shtarkov
from mdlzip.theory.risk import Risk, fisher_grid, two_part_risk
from mdlzip.theory.shtarkov import (
    asymptotic_regret,
    kt_worst_regret,
    laplace_worst_regret,
    log2_shtarkov,
    shtarkov_fraction,
    szpankowski_regret,
)

__all__ = [
    "Bernoulli",
    "CoinLearner",
    "Family",
    "Figure",
    "Geometric",
    "Gibbs",
    "LassoCode",
    "MonotoneFit",
    "Multinomial",
    "NmlPrior",
    "Normal",
    "NormalLocation",
    "NormalScale",
    "Poisson",
    "Risk",
    "asymptotic_regret",
    "factorised_regret",
    "fisher_grid",
    "gibbs",
    "grenander",
    "kt_regret_bound",
    "kt_worst_regret",
    "laplace_worst_regret",
    "lasso_code",
    "log2_monotone_shtarkov",
    "log2_shtarkov",
    "markov_asymptotic_regret",
    "markov_exact_regret",
    "markov_regret_bounds",
    "massart_bound",
    "nml_prior",
    "quadratic_loss",
    "rademacher_draw",
    "round_lasso",
    "shtarkov_fraction",
    "solve_lasso",
    "szpankowski_regret",
    "two_part_risk",
]
