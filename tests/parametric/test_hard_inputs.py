import hashlib
import io
import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mdlzip
from mdlzip import registry
from mdlzip.coding.run import encode
from tests.histogram.support import peak_memory, refusals_of_damage
from tests.numeric.test_base import coded
from tests.parametric.support import CODES, COUNT_CODES, code_bits, finding, report, sample

each_code = pytest.mark.parametrize("spec", CODES)


def ordinary(spec, size=2000):
    family = spec.partition(":")[0]
    return sample(family, size, 0, 1) if family == "normal" else sample(family, size, 3)


@each_code
@pytest.mark.parametrize(("place", "outlier"), [(0, 2**31), (1, -(2**31)), (1000, 2**31), (2000, 10_000)])
def test_an_outlier_costs_only_itself(spec, place, outlier):
    x = ordinary(spec)
    extra = code_bits(spec, np.insert(x, place, outlier)) - code_bits(spec, x)
    # The flag, its count, its place among 2001, its value, and the two ends of the fence.
    assert 0 < extra < 16 + 4 + 11 + 3 * math.log2(abs(outlier) + 30)


@each_code
def test_the_report_names_outliers_and_fits_the_rest(spec):
    x = ordinary(spec)
    measured = report(spec, np.insert(x, [5, 900], [2**31, -(2**20)]))
    (fitted,) = finding(measured, "Fitted")
    assert (fitted["outliers"], fitted["mean"]) == (2, pytest.approx(x.mean(), abs=0.15))
    assert [(row["kind"], row["samples"]) for row in finding(measured, "Departures")] == [("outliers", 2)]
    assert math.isfinite(measured.regret_bits)
    assert not finding(report(spec, x), "Departures")


def test_the_report_counts_samples_that_the_floor_made_cheaper():
    x = np.append(sample("normal", 2000, 0, 100), 850)
    assert [(row["kind"], row["samples"]) for row in finding(report("normal", x), "Departures")] == [
        ("capped", 1)
    ]


def test_nml_says_when_a_sum_is_too_great_to_send():
    x = sample("geometric", 2000, 2.0**49)
    assert finding(report("geometric:form=nml", x), "Departures")[0]["kind"] == "overflow"
    assert code_bits("geometric:form=nml", x) == code_bits("geometric", x)


@each_code
@pytest.mark.parametrize(("value", "size"), [(0, 5000), (10**9, 5000), (-5, 1), (2**63 - 1, 2)])
def test_constant_samples_cost_nothing_beside_their_range(spec, value, size):
    assert code_bits(spec, [value] * size) == pytest.approx(0, abs=1e-9)


@each_code
def test_a_constant_channel_is_cheap_beside_another(spec):
    x = ordinary(spec)
    both = np.stack([x, np.full_like(x, 9)], axis=1)
    assert code_bits(spec + ",channels=2", both.ravel()) - code_bits(spec, x) < 40


@each_code
def test_nearly_constant_samples_are_cheap(spec):
    assert code_bits(spec, [200] * 5000 + [199, 203] + [200] * 100) < 70


@pytest.mark.parametrize("spec", COUNT_CODES)
def test_one_negative_count_does_not_shift_the_rest(spec):
    x = ordinary(spec)
    assert code_bits(spec, np.append(x, -3)) < code_bits(spec, x) + 45


@pytest.mark.parametrize("spec", COUNT_CODES)
def test_one_channels_negative_counts_do_not_shift_another(spec):
    x = ordinary(spec)
    both = np.stack([x - 2, x - 1000], axis=1).ravel()
    assert code_bits(spec + ",channels=2", both) < 2 * code_bits(spec, x) + 60


@pytest.mark.parametrize("spec", COUNT_CODES)
def test_counts_that_go_below_zero_are_measured_from_the_least(spec):
    x = ordinary(spec)
    assert code_bits(spec, x - 1000) == pytest.approx(code_bits(spec, x))
    assert finding(report(spec, x - 1000), "Fitted")[0]["origin"] == -1000
    assert report(spec, x - 1000).regret_bits == pytest.approx(report(spec, x).regret_bits)


@pytest.mark.parametrize("spec", [spec for spec in CODES if "unknown" not in spec])
@pytest.mark.parametrize("order", "CF")
def test_each_channel_has_its_own_parameters(spec, order):
    family, file = spec.partition(":")[0], io.BytesIO()
    columns = [sample(family, 3000, mean, mean / 2, seed) for seed, mean in enumerate([2, 50, 9000])]
    np.save(file, np.stack(columns, axis=1).astype(">i4", order=order))
    measured = mdlzip.report(file.getvalue(), spec)
    means = [row["mean"] for row in finding(measured, "Fitted")]
    assert means == pytest.approx([x.mean() for x in columns], rel=0.05)
    assert 0 < measured.regret_bits < 3 * 40
    assert mdlzip.decompress(mdlzip.compress(file.getvalue(), spec)) == file.getvalue()


@st.composite
def awkward_blocks(draw):
    dtype = np.dtype(draw(st.sampled_from(["u1", "i2", "u4", "i4", "u8", "i8"])))
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    edges = [edge for edge in (least, most, 2**53, -(2**53), 2**53 - 1) if least <= edge <= most]
    values = st.sampled_from(edges) | st.integers(0, 3) | st.integers(least, most)
    runs = draw(st.lists(st.tuples(values, st.sampled_from([1, 1, 2, 300])), min_size=1, max_size=8))
    block = np.array([value for value, times in runs for _ in range(times)], dtype).tobytes()
    return f"dtype={dtype.str[1:]},channels={draw(st.sampled_from([1, 2, 7]))}", block + draw(
        st.binary(max_size=2)
    )


@each_code
@settings(max_examples=12)
@given(case=awkward_blocks())
def test_any_block_comes_back_and_has_a_finite_regret(spec, case):
    options, block = case
    coded(registry.method(f"{spec},{options}").model, block)
    assert math.isfinite(mdlzip.report(block, f"{spec},{options}").regret_bits)


@pytest.mark.parametrize("spec", ["poisson:form=nml", "geometric", "normal:form=two-part"])
def test_damage_is_refused_by_name(spec):
    assert "a channel has too many outliers" in refusals_of_damage(
        spec, [3, 1, 4, 1, 5, 9000, 2, 6] + [1, 2] * 9
    )


@pytest.mark.parametrize("spec", ["poisson:form=nml,dtype=u3", "normal:dtype=u2", "geometric:channels=3000"])
def test_it_stays_within_the_memory_that_it_declares(spec):
    block, model = (
        np.random.default_rng(1).bytes(6000 if "channels" in spec else 300_000),
        registry.method(spec).model,
    )
    assert peak_memory(lambda: encode(model, block, 0)) < model.memory(len(block)) + 2 * len(block)


def digest():
    """Of streams that between them reach every curve. The samples come from integers alone."""
    noise = (
        np.frombuffer(hashlib.shake_128(b"noise").digest(4 * 330), "u1")
        .reshape(-1, 4)
        .sum(axis=1, dtype="<i8")
    )
    hashed = hashlib.sha256()
    for spec in CODES:
        for x in noise // 300, noise // 9, noise * 40 + 10**7, np.append(noise**3, -(2**40)):
            hashed.update(encode(registry.method(spec + ",dtype=i8").model, x.tobytes(), 1 << 20).stream)
    return hashed.hexdigest()


@pytest.mark.parametrize(
    "environment",
    [
        {"MDLZIP_PLAIN": "1"},
        {"NUMBA_CPU_NAME": "generic", "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4"},
    ],
    ids=["plain", "generic"],
)
def test_streams_are_the_same_on_other_machines(environment):
    script = f"from {__name__} import digest; print(digest())"
    options = {"cwd": Path(__file__).parents[2], "env": os.environ | environment, "text": True}
    assert subprocess.check_output([sys.executable, "-c", script], **options).strip() == digest()
