import math
import random
import shutil
import subprocess

import numpy as np
import pytest
from scipy import stats
from scipy.signal import lfilter

import mdlzip
from mdlzip import registry
from mdlzip.coding.run import decode, encode
from mdlzip.errors import DamagedError, SpecError
from tests.histogram.support import peak_memory
from tests.lasso.sources import autoregression, graph, reported
from tests.numeric.test_base_layout import npy, wav

LAGS = {1: 0.5, 7: -0.3, 24: 0.2}
EDGES = {(1, 0, 0): 0.7, (3, 1, 0): -0.5, (3, 2, 0): 0.4, (5, 3, 0): 0.5, (0, 4, 2): 0.3, (2, 2, 1): 0.6}
SERIES = autoregression(LAGS, 4000, 0)


def size(values, model="lasso"):
    data = values if isinstance(values, bytes) else npy(values)
    archive = mdlzip.compress(data, model=model)
    assert mdlzip.decompress(archive) == data
    return len(archive)


@pytest.mark.parametrize("model", ["lasso", "lasso:penalty=l0"])
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("planted", [LAGS, {1: 1.5, 2: -0.7, 12: 0.1}, {3: 0.3, 60: 0.3}], ids=str)
def test_planted_lags_are_recovered_by_one_plain_fit(planted, seed, model):
    _, found = reported(autoregression(planted, 5000, seed), model)
    assert {row["lag"]: row["coefficient"] for row in found["The coefficients"]} == pytest.approx(
        planted, abs=0.07
    )
    [fit] = found["The fits"]
    assert (fit["fits"], fit["noise"], fit["sigma"]) == (1, "normal", pytest.approx(40, rel=0.06))


def test_noise_has_no_terms():
    for seed in range(5):
        assert reported(autoregression({1: 0.0}, 3000, seed), "lasso")[1]["The coefficients"] == []


@pytest.mark.parametrize(("channels", "seed"), [(6, 0), (6, 1), (6, 2), (6, 3), (24, 4)])
def test_the_edges_of_a_planted_graph_are_recovered(channels, seed):
    _, found = reported(graph(EDGES, channels, 2000, seed), "lasso")
    edges = {(row["channel"], row["depends_on"], int(row["lags"])) for row in found["Which channel"]}
    assert edges == {edge for edge in EDGES if edge[0] != edge[1]}


def test_the_graph_is_that_of_the_precision_matrix_in_either_memory_order():
    precision = np.eye(5) - 0.4 * (np.eye(5, k=1) + np.eye(5, k=-1))
    table = np.random.default_rng(1).multivariate_normal(np.zeros(5), 1e4 * np.linalg.inv(precision), 3000)
    for order in "CF":
        _, found = reported(np.array(np.rint(table), np.int16, order=order), "lasso")
        edges = [(row["channel"], row["depends_on"], row["lags"]) for row in found["Which channel"]]
        assert edges == [(1, 0, "0"), (2, 1, "0"), (3, 2, "0"), (4, 3, "0")]


def test_the_listed_coefficients_give_the_length_of_the_samples():
    report, found = reported(SERIES.tobytes(), "lasso:dtype=i4")
    [fit], means = found["The fits"], np.zeros(len(SERIES))
    padded = np.append(np.full(64, SERIES[0]), SERIES) - fit["centre"]
    for row in found["The coefficients"]:
        means += row["coefficient"] * padded[64 - row["lag"] :][: len(SERIES)]
    noise, values = stats.norm(means[1:] + fit["centre"], fit["sigma"]), SERIES[1:]
    above = np.where(values == SERIES.max(), 1, noise.cdf(values + 0.5))
    bits = -np.log2(above - np.where(values == SERIES.min(), 0, noise.cdf(values - 0.5))).sum()
    first = math.log2(np.ptp(SERIES) + 1)
    assert report.model_bits - report.parameter_bits == pytest.approx(bits + first, abs=0.3)


def changing(seed):
    return np.concatenate([autoregression(LAGS, 3073, seed), autoregression({1: -0.8}, 5000, seed)])


@pytest.mark.parametrize("options", ["", ",penalty=l0", ",refit=no"])
def test_the_findings_account_for_every_bit(options):
    table = np.stack([changing(1), changing(2) + changing(1) // 2], axis=1)
    table[1000::900, 1] = 10**6
    report, found = reported(table.tobytes(), "lasso:dtype=i4,channels=2" + options)
    constant, _ = reported(np.int32([table.min(), table.max()]).tobytes(), "lags:dtype=i4,noise=uniform")
    listed = sum(row["paid_bits"] for row in found["Paid and"]) + sum(
        r["other_bits"] for r in found["The fits"]
    )
    # The base's own bits: one channel more and its order, against the flag that lags sends; and the divisor.
    base = constant.parameter_bits - 1 + (math.log2(6) + 1 - 1) + 1 + 1
    assert report.model_bits == pytest.approx(listed + base, abs=0.01)
    assert found["The fits"][0]["fits"] > 1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("model", ["lasso", "lasso:refit=no,frames=one,noise=normal"])
def test_no_channel_pays_more_than_was_promised(model, seed):
    for row in reported(graph(EDGES, 6, 500, seed), model)[1]["Paid and"]:
        assert row["paid_bits"] <= row["promised_bits"] + 1e-6


@pytest.mark.parametrize("loudness", [1, 5 * 10**6])
def test_a_change_of_coefficients_makes_one_cut_at_its_place(loudness):
    values = changing(1) * loudness + np.random.default_rng(1).integers(0, loudness, 8073, "i4")
    rows = reported(values, "lasso")[1]["The coefficients"]
    assert [(row["from_row"], row["lag"]) for row in rows] == [(1, 1), (1, 7), (1, 24), (3073, 1)]
    assert reported(changing(1), "lasso:frames=one")[1]["The fits"][0]["fits"] == 1


def test_the_noise_has_heavy_tails_or_follows_when_that_is_shorter():
    heavy = autoregression(LAGS, 8000, 1, noise=lambda rng, n: rng.standard_t(5, n))
    loud = autoregression(
        LAGS, 8000, 1, noise=lambda rng, n: rng.normal(size=n) * 3 ** np.sin(np.arange(n) / 200)
    )
    for values, word in (heavy, "Student 5"), (loud, "following"):
        _, found = reported(values, "lasso")
        assert word in found["The fits"][0]["noise"]
        assert [row["lag"] for row in found["The coefficients"]] == list(LAGS)
        assert size(values) < size(values, "lasso:noise=normal") - 30
    entropy = stats.t(5, scale=40).entropy() * len(heavy) / math.log(2)
    assert reported(heavy.tobytes(), "lasso:dtype=i4")[0].model_bits == pytest.approx(entropy, rel=0.007)


def test_the_class_is_least_squares_on_every_lag():
    padded = np.append(np.full(7, SERIES[0]), SERIES).astype(float)
    design = np.column_stack([np.ones(3999), *(padded[8 - lag : -lag] for lag in range(1, 9))])
    variance = np.linalg.lstsq(design, padded[8:])[1][0] / 3999
    report, _ = reported(SERIES.tobytes(), "lasso:dtype=i4,max_lag=8")
    empty = mdlzip.report(
        np.int32([SERIES.min(), SERIES.max()]).tobytes(), model="lags:dtype=i4,noise=uniform"
    )
    expected = 3999 / 2 * math.log2(2 * math.pi * math.e * variance) + math.log2(np.ptp(SERIES) + 1)
    assert report.against.startswith("regression")
    # The two extreme samples gain a few bits each, since they also have the tails.
    assert -12 < report.best_in_class_bits - (empty.parameter_bits - 1) - expected < 0
    assert 0 < report.regret_bits < 100


@pytest.mark.skipif(not shutil.which("flac"), reason="flac is not installed")
@pytest.mark.parametrize(("width", "channels"), [(2, 1), (3, 2)])
def test_a_sound_of_changing_resonances_is_smaller_than_with_flac(width, channels, tmp_path):
    rng, pieces = np.random.default_rng(width), []
    for _ in range(20):
        poles = 0.97 * np.exp(1j * rng.uniform(0.1, 2.5, 4))
        shocks = rng.laplace(size=(2000, channels)) * np.hanning(2000)[:, None] * 2.0 ** (8 * width - 13)
        sound = lfilter([1], np.poly([*poles, *poles.conj()]).real, shocks.cumsum(axis=1), axis=0)
        pieces.append(sound * min(1, 2.0 ** (8 * width - 2) / np.abs(sound).max()))
    frames = np.concatenate(pieces).astype("<i4").view("u1").reshape(-1, 4)[:, :width].tobytes()
    (path := tmp_path / "sound.wav").write_bytes(wav(frames, width, channels))
    flac = subprocess.run(["flac", "-8sc", "--no-padding", path], capture_output=True, check=True).stdout
    assert size(path.read_bytes()) < 0.97 * len(flac)


def test_awkward_data_cost_little_more_than_what_they_hold():
    plain, other = size(SERIES), autoregression({1: 0.9}, 4000, 1)
    wild, run = SERIES.copy(), SERIES.copy()
    wild[[0, 500, 2000]], run[700:720] = [2**31 - 1, -(2**31), 9999], 99999
    assert size(wild) < plain + 60
    assert size(run) < plain + 120
    assert size(SERIES * 256) < plain + 8
    assert size(np.concatenate([SERIES[:2000], np.zeros(20000, "i4"), SERIES[2000:]])) < plain * 1.04
    assert size(np.stack([SERIES, SERIES, 5 - SERIES, 0 * SERIES], axis=1)) < plain + 50
    assert size(np.stack([SERIES, other, 3 * SERIES - other], axis=1)) < plain + size(other) + 20
    assert size(np.tile(SERIES[:200, None], 150)) < size(SERIES[:200]) + 150 * 12
    assert size(np.full(10**5, 7, "i2")) < 50
    assert size(np.arange(10**4, dtype="i4") * 1000) < 70
    assert size(np.tile(SERIES[:50], 200)) < 260


def test_a_copy_of_extreme_samples_is_free():
    values = np.random.default_rng(1).integers(-(2**31), 2**31, 2000).astype("i4")
    assert size(np.stack([values, values], axis=1)) < 1.02 * values.nbytes


@pytest.mark.parametrize("model", ["lasso", "lasso:penalty=l0", "lasso:max_lag=200,cross_lag=64"])
def test_tiny_and_ragged_inputs_come_back(model):
    rng = np.random.default_rng(1)
    for count in (*range(1, 7), 31, 32, 33, 47, 50, 129, 130, 259):
        for channels, dtype in (1, "u1"), (2, "i8"), (3, "u2"):
            coder = registry.method(f"{model}{',' if ':' in model else ':'}dtype={dtype},channels={channels}")
            block = (rng.integers(-(2**62), 2**62, count) >> rng.integers(0, 62)).astype(dtype).tobytes()
            assert decode(coder.model, encode(coder.model, block, 10**5).stream, len(block)) == block


@pytest.mark.parametrize("model", ["lasso", "lasso:penalty=l0", "lasso-density", "lasso-logistic"])
def test_any_stream_is_decoded_or_refused_as_damaged(model):
    coder, rng, causes = registry.method(model).model, random.Random(1), set()
    block = (changing(1)[2900:3300] // 8 + 128).astype("u1").tobytes()
    stream = encode(coder, block, 10**4).stream
    for _ in range(150):
        at = rng.randrange(len(stream) // 8)
        try:
            decode(coder, stream[:at] + rng.randbytes(600), len(block))
        except DamagedError as error:
            causes.add(str(error))
    assert causes


@pytest.mark.parametrize(
    "model", ["lasso:max_lag=8", "lasso-density", "lasso-logistic:max_lag=4,cross_lag=1"]
)
def test_plain_python_decodes_what_compiled_code_wrote(model, monkeypatch):
    values = changing(1)[2700:3500] * (1 + np.arange(800) // 100) // 16
    block, coder = npy(np.stack([values, values[::-1]], axis=1).astype("i2")), registry.method(model).model
    stream = encode(coder, block, 10**5).stream
    monkeypatch.setenv("MDLZIP_PLAIN", "1")
    assert decode(coder, stream, len(block)) == block


@pytest.mark.parametrize(
    "model",
    ["lasso", "lasso:channels=40", "lasso:max_lag=300", "lasso-density", "lasso-logistic:alphabet=bits"],
)
def test_the_stated_memory_is_enough(model):
    block, coder = (np.tile(changing(1), 5) // 8 + 128).astype("u1").tobytes(), registry.method(model).model
    assert peak_memory(lambda: encode(coder, block, len(block))) < coder.memory(
        len(block) * (1 + 7 * ("bits" in model))
    )


def test_the_l0_code_has_no_answer_without_a_refit():
    with pytest.raises(SpecError, match="needs penalty=l1"):
        registry.method("lasso:penalty=l0,refit=no")
