import numpy as np

import mdlzip
from mdlzip import registry
from mdlzip.kit import preamble_bits
from tests.numeric.test_base import coded

FORMS = ("jeffreys", "snml", "two-part", "nml")
COUNT_CODES = [f"{name}:form={form}" for name in ("poisson", "geometric") for form in FORMS]
COUNT_CODES.append("poisson:form=luckiness")
CODES = [*COUNT_CODES, *(f"normal:form={form}" for form in FORMS if form != "snml")]
CODES += [
    f"normal:form={form},unknown={unknown}"
    for form in ("jeffreys", "two-part", "nml")
    for unknown in ("location", "scale")
]


def sample(family, size, mean, sigma=None, seed=1):
    chance = np.random.default_rng(seed)
    if family == "normal":
        return np.round(chance.normal(mean, sigma, size)).astype(np.int64)
    return chance.poisson(mean, size) if family == "poisson" else chance.geometric(1 / (1 + mean), size) - 1


def with_option(spec, option):
    return spec + ("," if ":" in spec else ":") + option


def code_bits(spec, values):
    """Of a stream that was decoded, less what every numeric model pays."""
    values = np.asarray(values, "<i8")
    return coded(registry.method(with_option(spec, "dtype=i8")).model, values.tobytes()) - preamble_bits(
        values
    )


def report(spec, values):
    return mdlzip.report(np.asarray(values, "<i8").tobytes(), with_option(spec, "dtype=i8"))


def finding(measured, title):
    """Its rows, each keyed by column. There are none if the report lacks it."""
    tables = [each for each in measured.findings[0] if each.title.startswith(title)]
    return [dict(zip(table.columns, row, strict=True)) for table in tables for row in table.rows]
