import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mdlzip
from mdlzip import theory
from tests.simulation.oracles import agrees, chance, coin_bits, over_ones, shtarkov, strings

POINTS = [0.15, 0.45, 0.8]


@pytest.mark.parametrize("points", [None, POINTS])
@pytest.mark.parametrize("luckiness", [(0, 0), (1, 2.5)])
@pytest.mark.parametrize("eta", [0.3, 1, 2])
def test_the_complexity_makes_the_exponential_identity_hold(eta, luckiness, points):
    n, p, (a, b) = 7, 0.35, luckiness
    learner, best = theory.CoinLearner(p, eta, points, luckiness), 0.45 if points else p
    total, complexity = 0, learner.complexity(n)
    for x in strings(n):
        [coin] = learner.estimates(np.array([sum(x)]), n)
        rivals = points or np.linspace(0, 1, 21)
        merits = [chance(x, rival) ** eta * rival**a * (1 - rival) ** b for rival in [coin, *rivals]]
        assert merits[0] >= max(merits) * (1 - 1e-12)
        c = sum(chance(y, p) * (chance(y, coin) / chance(y, best)) ** eta for y in strings(n))
        assert learner.annealed_risk(n, np.array(coin)) == pytest.approx(-math.log(c) / eta)
        tilt = (chance(x, coin) / chance(x, best)) ** eta * coin**a * (1 - coin) ** b
        total += chance(x, p) * tilt / c * math.exp(-eta * complexity)
    assert total == pytest.approx(1)


@pytest.mark.parametrize("n", [1, 2, 10])
def test_at_rate_one_it_is_the_minimax_regret(n):
    assert theory.CoinLearner(0.3).complexity(n) == pytest.approx(math.log(shtarkov(2, n)))
    finite = sum(max(chance(x, coin) for coin in POINTS) for x in strings(n))
    assert theory.CoinLearner(0.8, 1, POINTS).complexity(n) == pytest.approx(math.log(finite))


@given(st.floats(0.001, 0.999), st.floats(0.01, 5), st.integers(1, 500))
def test_no_rate_takes_it_above_the_minimax_regret(p, eta, n):
    minimax = math.log(theory.shtarkov_fraction(2, n))
    assert eta * theory.CoinLearner(p, eta).complexity(n) <= minimax + 1e-9


@given(st.integers(0, 999), st.floats(0.05, 4))
def test_the_gibbs_posterior_attains_the_pac_bayes_minimum(seed, eta):
    rng = np.random.default_rng(seed)
    losses, prior = rng.uniform(0, 9, 5), rng.dirichlet(np.ones(5))
    found = theory.gibbs(losses, eta, np.log(3 * prior))

    def objective(rho):
        return rho @ losses + rho @ np.log(rho / prior) / eta

    assert found.loss == pytest.approx(found.posterior @ losses)
    assert found.loss + found.complexity == pytest.approx(objective(found.posterior))
    assert objective(found.posterior) == pytest.approx(-math.log(prior @ np.exp(-eta * losses)) / eta)
    assert objective(found.posterior) <= min(map(objective, rng.dirichlet(np.ones(5), 30)))


def test_at_rate_one_that_minimum_is_the_length_of_the_real_mixture():
    x = [0, 1, 1, 0, 1, 1, 1, 0, 1, 1, 1, 1]
    parts = [mdlzip.Code(model, 2).ideal_bits(x) * math.log(2) for model in ("kt", "kt:order=1")]
    found, mixture = theory.gibbs(parts), mdlzip.Code("bayes:of=kt+kt:order=1", 2)
    assert found.loss + found.complexity == pytest.approx(mixture.ideal_bits(x) * math.log(2), abs=1e-5)


def rademacher_draws(ones, n):
    losses = [[-math.log(coin if t < ones else 1 - coin) for t in range(n)] for coin in POINTS]
    return np.max((2 * np.array(strings(n)) - 1) @ np.transpose(losses), axis=1)


@pytest.mark.parametrize("ones", [0, 3, 8])
def test_the_rademacher_complexity_is_the_mean_over_all_signs_and_within_massarts_bound(ones):
    losses, counts = -np.log([[1 - coin, coin] for coin in POINTS]), [8 - ones, ones]
    exact, rng = rademacher_draws(ones, 8), np.random.default_rng(0)
    sampled = np.mean([theory.rademacher_draw(losses, counts, rng) for _ in range(2500)])
    assert sampled == pytest.approx(exact.mean(), abs=4 * exact.std() / 50)
    longest = max(math.hypot(*np.repeat(row, counts)) for row in losses)
    assert exact.mean() <= theory.massart_bound(losses, counts)
    assert theory.massart_bound(losses, counts) == pytest.approx(math.sqrt(2 * math.log(3)) * longest)


def test_the_study_matches_exact_sums_over_the_ones():
    n, p, eta, replicates = 8, 0.35, 0.5, 800
    asked = {"eta": eta, "points": POINTS, "luckiness": (1, 2), "replicates": replicates, "threads": 1}
    [row] = mdlzip.simulate(f"bernoulli:p={p}", n=n, **asked).complexity
    luck = {coin: coin * (1 - coin) ** 2 for coin in POINTS}

    def loss(ones, coin):
        return coin_bits(ones, n, coin) * math.log(2)

    def weights(ones):
        return {coin: luck[coin] * math.exp(-eta * loss(ones, coin)) for coin in POINTS}

    def chosen(ones):
        return max(POINTS, key=weights(ones).get)

    def pac_bayes(ones):
        rho = {coin: weight / sum(weights(ones).values()) for coin, weight in weights(ones).items()}
        return sum(rho[coin] * math.log(rho[coin] / luck[coin] * sum(luck.values())) for coin in POINTS) / eta

    comp = theory.CoinLearner(p, eta, POINTS, (1, 2)).complexity(n)
    for figure, of_ones in [
        (row.excess_risk_nats, lambda k: loss(n * p, chosen(k)) - loss(n * p, 0.45)),
        (row.lucky_comp_nats, lambda k: comp - math.log(luck[chosen(k)]) / eta),
        (row.risk_bound_nats, lambda k: comp - math.log(weights(k)[chosen(k)]) / eta - loss(k, 0.45)),
        (row.pac_bayes_nats, pac_bayes),
    ]:
        assert agrees(figure, over_ones(n, p, of_ones), replicates)
    rademacher, _ = over_ones(n, p, lambda k: rademacher_draws(k, n).mean())
    assert row.rademacher_nats.mean == pytest.approx(rademacher, abs=4 * row.rademacher_nats.error)
    assert row.comp_nats == theory.CoinLearner(p, eta, POINTS).complexity(n)
    assert row.annealed_risk_nats.mean < row.risk_bound_nats.mean
