import itertools
import math

import numpy as np
import pytest

import mdlzip
from mdlzip.kit import SpecError, preamble_bits
from tests.parametric import oracles
from tests.parametric.support import FORMS, code_bits, finding, report, sample


def known(unknown, mean, sigma):
    """The model's options, and the oracle's."""
    given = {"both": {}, "location": {"sigma": sigma}, "scale": {"mean": mean}}[unknown]
    return f"normal:unknown={unknown}" + "".join(f",{key}={value}" for key, value in given.items()), given


each_unknown = pytest.mark.parametrize("unknown", ["both", "location", "scale"])


@each_unknown
@pytest.mark.parametrize(("mean", "sigma"), [(0.25, 4), (-700.5, 30), (1e9, 5000), (3, 1e7)])
def test_jeffreys_gives_each_cell_its_mass_under_students_curve(unknown, mean, sigma):
    x, (spec, given) = sample("normal", 2000, mean, sigma), known(unknown, mean, sigma)
    assert code_bits(spec, x) == pytest.approx(oracles.normal_jeffreys_bits(x, **given), abs=0.005)


@pytest.mark.parametrize("sigma", [20, 1000, 1e8])
def test_sequential_nml_is_jeffreys_and_both_are_the_closed_form_for_densities(sigma):
    x = sample("normal", 100_000, 17, sigma)
    assert code_bits("normal:form=snml", x) == code_bits("normal", x)
    assert code_bits("normal", x) == pytest.approx(oracles.normal_marginal_bits(x), abs=0.05)


@pytest.mark.parametrize(("size", "sigma"), [(3, 500), (40, 60), (40, 1e6), (20_000, 60)])
def test_the_penalised_regret_of_luckiness_nml_is_its_normaliser(size, sigma):
    x = sample("normal", size, -1234, sigma)
    half, spread = np.ptp(x) / 2, 2.0 ** round(math.log2(x.std()))
    spread_bits = math.log2(int(np.ptp(x)).bit_length() + 1)
    regret = code_bits("normal:form=nml", x) - oracles.normal_penalised_bits(x, x.min() + half, half, spread)
    assert regret - spread_bits == pytest.approx(
        oracles.log2_normal_luckiness_sum(size, half, spread), abs=0.01
    )


@each_unknown
@pytest.mark.parametrize(
    ("mean", "sigma"), [(0.3, 0.25), (5, 0.6), (7, 2.7), (-2.5, 3), (100, 4.5), (9, 2000)]
)
def test_the_class_is_the_best_rounded_normal(unknown, mean, sigma):
    x, (spec, given) = sample("normal", 1000, mean, sigma), known(unknown, mean, sigma)
    best = report(spec, x).best_in_class_bits - preamble_bits(x)
    assert best == pytest.approx(oracles.best_normal_bits(x, **given), abs=0.002)


def test_the_class_is_exact_far_into_the_tail():
    x = np.append(sample("normal", 3000, 0, 1), 400)
    best = report("normal", x).best_in_class_bits - preamble_bits(x)
    assert best == pytest.approx(oracles.best_normal_bits(x), abs=0.01)


@each_unknown
@pytest.mark.parametrize(("mean", "sigma"), [(0.3, 0.3), (-40, 7), (1e6, 3e4)])
def test_the_two_part_code_is_its_grid_and_the_normal_that_it_reports(unknown, mean, sigma):
    x, (spec, given) = sample("normal", 5000, mean, sigma), known(unknown, mean, sigma)
    (sent,) = finding(report(spec + ",form=two-part", x), "Fitted")
    span = math.ceil(abs(x - mean).max()) if unknown == "scale" else np.ptp(x)
    sigmas = 1 if unknown == "location" else math.ceil(math.log(16 * span) / math.sqrt(6 / len(x)))
    means = 1 if unknown == "scale" else math.ceil(np.ptp(x) / sent["sigma"] / math.sqrt(12 / len(x)))
    data_bits = oracles.cell_bits(x, sent["mean"], sent["sigma"])
    assert code_bits(spec + ",form=two-part", x) == pytest.approx(
        data_bits + math.log2(sigmas * means), abs=0.01
    )
    # Half a step from the best member costs 1.5 nats in each parameter.
    assert 0 <= data_bits - oracles.best_normal_bits(x, **given) < (2 - len(given)) * 1.5 / oracles.LN2


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("sigma", [1, 3, 300])
def test_rounding_adds_no_regret_that_grows_with_the_length(form, sigma):
    measured = report(f"normal:form={form}", sample("normal", 200_000, 0.4, sigma))
    assert measured.ideal_kind == "asymptotic"
    assert abs(measured.regret_bits - measured.ideal_regret_bits) < 12


@each_unknown
@pytest.mark.parametrize("form", ["jeffreys", "two-part", "nml"])
def test_kraft_sums_over_a_range_are_at_most_one(form, unknown):
    strings = [x for x in itertools.product(range(-1, 3), repeat=3) if min(x) == -1 and max(x) == 2]
    assert 0.005 < sum(2 ** -code_bits(f"normal:form={form},unknown={unknown}", x) for x in strings) <= 1


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("normal:sigma=3", "sigma needs unknown=location"),
        ("normal:unknown=location,mean=0", "mean needs unknown=scale"),
        ("normal:unknown=location,sigma=0", "sigma must be"),
        ("normal:unknown=scale,mean=nan", "mean must be"),
        ("poisson:luck=2", "luck needs form=luckiness"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(spec, cause):
    with pytest.raises(SpecError, match=cause):
        mdlzip.compress(b"abc", spec)


@pytest.mark.parametrize("options", ["unknown=scale,mean=-9e15", "unknown=location,sigma=9e15"])
def test_known_values_pass_through_archives_and_reach_the_class(options):
    data = bytes(range(40)) * 50
    assert mdlzip.decompress(mdlzip.compress(data, f"normal:{options}")) == data
    assert "unknown=" in mdlzip.report(data, f"normal:{options}").against
