import itertools
import math

import numpy as np
import pytest

from mdlzip.kit import preamble_bits
from tests.parametric import oracles
from tests.parametric.support import COUNT_CODES, code_bits, report, sample

each_family = pytest.mark.parametrize("family", ["poisson", "geometric"])


@each_family
@pytest.mark.parametrize("size", [5, 300, 50_000])
@pytest.mark.parametrize("mean", [0.7, 3, 40, 150, 600, 1e4, 1e6, 1e9])
def test_jeffreys_equals_the_closed_form(family, size, mean):
    x = sample(family, size, mean)
    assert code_bits(family, x) == pytest.approx(oracles.jeffreys_bits(family, x), abs=0.03)


@each_family
def test_jeffreys_equals_the_closed_form_on_rare_events(family):
    x = sample(family, 50_000, 0.001)
    assert code_bits(family, x) == pytest.approx(oracles.jeffreys_bits(family, x), abs=0.001)


@each_family
@pytest.mark.parametrize("mean", [0.05, 1, 7, 200])
def test_sequential_nml_equals_its_definition(family, mean):
    x = sample(family, 300, mean)
    assert code_bits(f"{family}:form=snml", x) == pytest.approx(oracles.snml_bits(family, x), abs=0.002)


@each_family
def test_sequential_nml_is_not_jeffreys(family):
    x = np.array([0, 0, 0, 0, 1, 0, 2, 1])
    assert code_bits(f"{family}:form=snml", x) == pytest.approx(oracles.snml_bits(family, x), abs=1e-3)
    assert abs(oracles.snml_bits(family, x) - oracles.jeffreys_bits(family, x)) > 0.05


@each_family
@pytest.mark.parametrize(("size", "mean"), [(3, 4), (1000, 0.02), (1000, 5), (200, 3000)])
def test_the_two_part_code_sends_the_best_point_of_its_grid(family, size, mean):
    x = sample(family, size, mean)
    assert code_bits(f"{family}:form=two-part", x) == pytest.approx(
        oracles.two_part_bits(family, x), abs=0.005
    )


@each_family
@pytest.mark.parametrize(
    ("size", "mean"), [(2, 90), (7, 2), (20_000, 0.01), (20_000, 3), (400, 500), (20, 2e4)]
)
def test_the_regret_of_restricted_nml_is_the_restricted_shtarkov_sum(family, size, mean):
    x = sample(family, size, mean)
    measured, ideal = report(f"{family}:form=nml", x), oracles.log2_restricted_sum(family, size, x.max())
    assert measured.best_in_class_bits - preamble_bits(x) == pytest.approx(
        oracles.best_bits(family, x), abs=1e-4
    )
    assert (measured.ideal_kind, measured.ideal_regret_bits) == ("bound", pytest.approx(ideal, abs=1e-3))
    assert code_bits(f"{family}:form=nml", x) - oracles.best_bits(family, x) == pytest.approx(ideal, abs=0.01)


@each_family
@pytest.mark.parametrize("mean", [150, 1e9])
def test_the_regret_of_nml_nears_the_asymptote(family, mean):
    measured = report(f"{family}:form=nml", sample(family, 100_000, mean))
    assert measured.regret_bits == pytest.approx(measured.asymptotic_regret_bits, abs=0.05)


@pytest.mark.parametrize("luck", [0.01, 1, 8])
@pytest.mark.parametrize(("size", "mean"), [(2, 90), (50, 0.1), (50, 5), (5000, 5), (50, 1e6)])
def test_the_penalised_regret_of_luckiness_nml_is_lamberts_normaliser(luck, size, mean):
    x = sample("poisson", size, mean)
    b = luck / x.max()
    best_mean = x.sum() / (size + b)
    penalised = oracles.poisson_bits(x, best_mean) + b * best_mean / oracles.LN2
    regret = code_bits(f"poisson:form=luckiness,luck={luck}", x) - penalised
    assert regret == pytest.approx(oracles.log2_luckiness_sum(size, b), abs=0.005)


@pytest.mark.parametrize("spec", COUNT_CODES)
def test_kraft_sums_over_a_range_are_at_most_one(spec):
    strings = [x for x in itertools.product(range(4), repeat=4) if min(x) == 0 and max(x) == 3]
    assert 0.01 < sum(2 ** -code_bits(spec, x) for x in strings) <= 1


@each_family
def test_nml_gives_every_sample_in_a_range_the_same_regret(family):
    strings = [np.array(x) for x in itertools.product(range(6), repeat=3) if min(x) < max(x) == 5]
    regrets = [code_bits(f"{family}:form=nml", x) - oracles.best_bits(family, x) for x in strings]
    # Shtarkov's sum by enumeration, over every sample whose mean is at most 5. All zeros have likelihood 1.
    others = (np.array(x) for x in itertools.product(range(16), repeat=3) if 0 < sum(x) <= 15)
    expected = math.log2(1 + sum(2 ** -oracles.best_bits(family, x) for x in others))
    assert regrets == pytest.approx([expected] * len(strings), abs=1e-4)
