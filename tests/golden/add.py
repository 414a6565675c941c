"""Adds the golden archives and pins that do not exist yet. It never rewrites one."""

import io
import json
import random
import re
import wave

import numpy as np

import mdlzip
from corpora import sources
from mdlzip.plugins.mix import recipes
from tests.built_ins import METHODS, defaults
from tests.golden import EVERY_RECIPE, FOLDER, MANIFEST, PLUGIN, digest, manifest, recipe_digests, streams

CORPORA = FOLDER.parents[1] / "corpora"
KINDS = [sources.prose, sources.log, sources.dna, sources.machine_code, sources.samples, sources.table]


def short():
    """Some of everything, so that every feature of every context varies."""
    return (
        b"".join(sources.draw(kind, 400) for kind in KINDS) + bytes(range(256)) + bytes(2000) + b"\xff" * 300
    )


def long(size):
    """Edited copies of the short input: a small archive that reaches what only long blocks do."""
    rng, piece, data = random.Random(0), bytearray(short()), bytearray()
    while len(data) < size:
        piece[rng.randrange(len(piece))] = rng.randrange(256)
        data += piece
    return bytes(data[:size])


def numeric():
    """Inputs that reach what the codes for numbers do: headers, cuts, lags, outliers and spellings."""
    rng, level = np.random.default_rng(0), np.repeat([0.0, 9.0, 2.0], 300)
    steps = level + rng.normal(0, np.repeat([1.0, 1.0, 6.0], 300))
    steps[700] = 1e5
    rows = "".join(f"{day};{value:.2f}\r\n" for day, value in enumerate(steps)).replace(".", ",")
    tone = np.frombuffer(sources.draw(sources.samples, 4000), "<i2")
    with wave.open(stereo := io.BytesIO(), "wb") as file:
        file.setparams((2, 2, 8000, 0, "NONE", ""))
        file.writeframes(tone.tobytes())
    yield "numbers-r1-csv", f"day;level\r\n{rows}".encode(), "numbers@1:column=level/segments@1"
    yield "numbers-r1-floats", _npy(steps[:300]), "numbers@1/histogram@1"
    yield "numbers-r1-decimals", _npy(steps.round(1).astype(">f4")), "numbers@1/segments@1:cost=mean"
    yield "numbers-r1-stereo", stereo.getvalue(), "numbers@1:column=2/lags@1:max_lag=8"
    yield "lags-r1-wav", stereo.getvalue(), "lags@1"
    yield "lags-r1-short", _npy((100 * steps[:60].cumsum()).astype("i4")), "lags@1:max_lag=4"
    yield "lags-r1-outlier", _npy((100 * steps).astype("i4")), "lags@1:max_lag=4"
    yield "segments-r1-spaced", _npy(steps.astype("i8") * 1000 + 7), "segments@1"
    yield "segments-r1-huge", _npy((steps[:650] * 2.0**58).astype("i8") | 1), "segments@1"
    yield "segments-r1-letters", (CORPORA / "seasons.txt").read_bytes(), "segments@1"
    yield "histogram-r1-many-bins", _npy((100 * steps).astype("i4")), "histogram@1:bins=300"
    yield "markov-r1-letters", (CORPORA / "weather.txt").read_bytes(), "markov@1"
    yield "context-tree-r1-letters", (CORPORA / "tree.txt").read_bytes(), "context-tree@1"
    for model in ("markov@1:order", "context-tree@1:penalty", "segments@1:cost", "lags@1:noise"):
        yield (
            f"{model.partition('@')[0]}-r1-uniform",
            sources.draw(sources.loaded_die, 300),
            f"{model}=uniform",
        )


def of_channels():
    """Inputs that reach the wide curves, outliers, frames, lists of values and each way to store channels."""
    rng = np.random.default_rng(1)
    counts = np.stack(
        [rng.poisson(mean, 400) for mean in (0.2, 30, 900, 3e8)] + [rng.geometric(0.001, 400)], 1
    )
    counts[77, 1] = 2**31 - 1
    for method in METHODS:
        if method.startswith(("poisson", "geometric", "normal", "monotone", "lasso-density")):
            yield f"{_name_of(method)}-channels", _npy(counts), method
    yield "histogram-r1-channels", _npy(np.asfortranarray(counts)), "histogram@1"
    tone = np.frombuffer(sources.draw(sources.samples, 20_000), "<i2").astype(int)
    loudness = np.repeat([1, 40, 0, 3, 200], 600)
    sound = (tone[:3000] * loudness + rng.standard_t(3, 3000) * loudness).astype("i4")
    stereo = np.stack([sound, np.roll(sound, 1) // 2 + rng.integers(0, 9, 3000)], 1)
    for name in ("samples", "lasso"):
        yield f"{name}-r1-long", _npy((tone // 16).astype("i2")), f"{name}@1"
        yield f"{name}-r1-stereo", _npy(stereo.astype(">i4")), f"{name}@1"
        yield f"{name}-r1-planar", _npy(np.asfortranarray(counts)), f"{name}@1"
    yield "samples-r1-listed", _npy((tone[:3000] // 300 * 37.3).astype("i2") * 2), "samples@1"
    yield "samples-r1-wide", _npy(sound[:300].astype("i8") * 2**30 + counts[:300, 3]), "samples@1:taps=2048"
    yield "samples-r1-many-channels", _npy(np.arange(520 * 520).reshape(520, 520)), "samples@1"
    yield "lasso-r1-many-channels", _npy(rng.poisson(3, (120, 20)).cumsum(1)), "lasso@1"
    yield "lasso-logistic-r1-letters", (CORPORA / "weather.txt").read_bytes()[:4000], "lasso-logistic@1"


def _name_of(method):
    return re.sub(r"\W+", "-", method.replace("@", "-r"))


def _npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def wanted():
    """Each archive's name, original, and arguments to `compress`."""
    for method in METHODS:
        name, expands_text = _name_of(method), method.startswith(("poisson", "normal"))
        yield name, sources.draw(sources.loaded_die, 900) if expands_text else short(), {"model": method}
        if method.startswith("mix"):  # Byte trees, four segments, and tables at their largest.
            yield f"{name}-long", long(1_100_003), {"model": method}
        elif "order=0" in method:  # Counts in the hundreds of thousands.
            yield f"{name}-long", short() + bytes(300_000) + short(), {"model": method}
    yield "mix-r1-two-segments", long(600_001), {"model": "mix@1:use=text6"}
    yield "wrt-r1-long", sources.draw(sources.prose, 9000) + "é".encode() * 9, {"model": "wrt@1/kt@1"}
    yield "lms-r1-line", sources.draw(sources.samples, 3001), {"model": "lms@1/mix@1:use=wave6"}
    yield "lms-r1-raster", sources.draw(sources.raster, 16_000), {"model": "lms@1/mix@1:use=wave6"}
    yield from ((name, original, {"model": model}) for name, original, model in (*numeric(), *of_channels()))
    yield "split", (short() + sources.draw(sources.noise, 9000)) * 2 + bytes(9000), {}
    yield "empty", b"", {}
    yield (
        "blocks-stored-and-coded",
        short() + sources.draw(sources.noise, 1500),
        {"model": "kt@1", "block_size": 1000},
    )
    yield "outside", short()[:700] + bytes(500), {"model": "trim/weights", "block_size": 600}


def main():
    mdlzip.load_plugin(PLUGIN)
    frozen = manifest()
    for name, original, arguments in wanted():
        if f"{name}.mdlz" not in frozen["archives"]:
            (FOLDER / f"{name}.mdlz").write_bytes(mdlzip.compress(original, **arguments))
            frozen["archives"][f"{name}.mdlz"] = digest(original)
    if EVERY_RECIPE not in frozen["archives"]:
        original = b"".join(sources.draw(kind, 50) for kind in KINDS) * 3
        archives = (mdlzip.compress(original, f"mix@1:use={name}") for name in recipes.NAMES)
        (FOLDER / EVERY_RECIPE).write_bytes(b"".join(archives))
        frozen["archives"][EVERY_RECIPE] = digest(original * len(recipes.NAMES))
    frozen["recipes"] = recipe_digests() | frozen["recipes"]
    frozen["defaults"] = defaults() | frozen["defaults"]
    digests = {f"{spec} {size}": streams.stream_digest(spec, size) for spec, size in streams.cases()}
    frozen["streams"] = digests | frozen["streams"]
    MANIFEST.write_text(json.dumps(frozen, indent=1) + "\n")


if __name__ == "__main__":
    main()
