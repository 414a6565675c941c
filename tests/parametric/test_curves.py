"""The portable functions and curves, against SciPy's."""

import math

import numpy as np
import pytest
from scipy import special, stats

from mdlzip.plugins.parametric import portable
from mdlzip.plugins.parametric.bell import Student
from mdlzip.plugins.parametric.katz import Katz
from mdlzip.plugins.parametric.waiting import Waiting


def test_the_elementary_functions_are_right_to_a_few_last_places():
    for x in np.geomspace(1e-18, 690, 400).tolist():
        assert portable.exp_minus(x) == pytest.approx(math.exp(-x), rel=1e-15, abs=0)
        assert portable.log1p(x**4) == pytest.approx(math.log1p(x**4), rel=2e-15, abs=0)
        assert portable.atan(-x * x) == pytest.approx(math.atan(-x * x), rel=2e-15, abs=0)


def test_the_ratios_of_factorials():
    for m in range(60):
        power = special.xlogy(m, m) - m
        assert portable.peak_mass(float(m)) == pytest.approx(math.exp(power - math.lgamma(m + 1)), rel=1e-12)
        tilt = math.sqrt(2 * math.pi) * math.exp(power - math.lgamma(m + 0.5))
        assert portable.tilt(float(m)) == pytest.approx(tilt, rel=1e-8)


def aimed(kind, *arguments):
    curve = kind()
    curve.aim(*arguments)
    return curve


CURVES = {
    "narrow Poisson": (aimed(Katz, 143.0, 0.0, -1.0), stats.poisson(143)),
    "wide Poisson": (aimed(Katz, 145.0, 0.0, -1.0), stats.poisson(145)),
    "narrow negative binomial": (aimed(Katz, 323.75, 0.5, -1.0), stats.nbinom(647.5, 0.5)),
    "wide negative binomial": (aimed(Katz, 324.25, 0.5, -1.0), stats.nbinom(648.5, 0.5)),
    "binomial": (aimed(Katz, 600.0, -1.0, -1.0), stats.binom(600, 0.5)),
    "geometric": (aimed(Waiting, 77.0, 1.0, 0.0, False), stats.nbinom(1, 1 / 78)),
    "beta-geometric": (aimed(Waiting, 0.5, 3.0, 1.0, False), stats.betanbinom(1, 3, 0.5)),
    "long beta-geometric": (aimed(Waiting, 2000.5, 255.0, 1.0, False), stats.betanbinom(1, 255, 2000.5)),
    "smooth beta-geometric": (aimed(Waiting, 2000.5, 256.0, 1.0, False), stats.betanbinom(1, 256, 2000.5)),
    "share": (aimed(Waiting, 500.0, 9.0, -1.0, False), stats.betabinom(500, 1, 9)),
    "smooth share": (aimed(Waiting, 2000.0, 256.0, -1.0, False), stats.betabinom(2000, 1, 256)),
}


@pytest.mark.parametrize("name", CURVES)
def test_a_count_curve_gives_each_value_its_mass(name):
    curve, exact = CURVES[name]
    values = np.arange(int(exact.mean() + 7 * exact.std()))
    masses, expected = np.diff([curve.below(value) for value in range(len(values) + 1)]), exact.pmf(values)
    likely = expected > 1e-9
    errors = np.log(masses[likely] / expected[likely])
    assert math.sqrt(expected[likely] @ errors**2) < 1e-4
    assert abs(errors).max() < 0.05


@pytest.mark.parametrize("freedom", [1, 2, 3, 30, 254, 255, 256, 1e4, math.inf])
def test_students_curve_gives_each_cell_its_mass(freedom):
    curve, values = aimed(Student, 0.3, 20.0, float(freedom)), np.arange(-90, 91)
    expected = np.diff(stats.t.cdf((values - 0.8) / 20, freedom))
    assert np.diff([curve.below(value) for value in values.tolist()]) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("name", ["narrow Poisson", "wide Poisson", "geometric", "smooth beta-geometric"])
def test_a_decoders_guess_is_nearly_always_the_quantile(name):
    (curve, exact), shares = CURVES[name], np.linspace(0.001, 0.999, 200)
    assert np.mean([curve.near(share) for share in shares.tolist()] == exact.ppf(shares)) > 0.97
    assert curve.near(0.0) <= curve.near(0.5) <= curve.near(1.0)


RISING = [curve for curve, _ in CURVES.values()]
RISING += [aimed(Student, 0.0, 8000.0, float(freedom)) for freedom in (1, 7, 100, 254, 255, 256, math.inf)]
RISING += [aimed(Waiting, 0.5, 1.0, 1.0, True), aimed(Waiting, 1e15, 40.0, 1.0, True)]
RISING += [aimed(Waiting, 2.0**60, 200.0, -1.0, False), aimed(Katz, 2.0**53, 0.0, -1.0)]


@pytest.mark.parametrize("curve", RISING, ids=lambda curve: type(curve).__name__)
def test_rounding_never_makes_a_curve_fall_by_as_much_as_the_ladders_floor(curve):
    distances = [*np.geomspace(1, 2.0**54, 400), *np.linspace(0, 15 * curve.scale, 600)]
    values = sorted({curve.centre + side * int(distance) for distance in distances for side in (-1, 1)})
    shares = np.array([curve.below(value) for value in values])
    assert shares.min() > -(2.0**-47)
    assert shares.max() < 1 + 2.0**-47
    assert (np.maximum.accumulate(shares) - shares).max() < 2.0**-47
