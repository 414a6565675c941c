"""Sets the parametric codes beside constriction, coding the same samples with the same kind of model.

For a two-part code constriction gets the fitted distribution, and does not pay for it. For Jeffreys' mixture
it gets each sample's predictive distribution, worked out in Python one sample at a time, as its decoder
needs. It is then timed on a short stretch. mdlzip's figures are of whole archives, on one thread.
"""

import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import click
import constriction
import numpy as np
from measure import print_table, rounds_option
from numpy.typing import NDArray

import mdlzip

SOURCES = [("poisson", 3), ("poisson", 100), ("poisson", 10**6), ("geometric", 3), ("geometric", 1000)]
SOURCES += [("normal", 3), ("normal", 100), ("normal", 10_000)]
STRETCH = 5000

model, queue = constriction.stream.model, constriction.stream.queue
Integers = NDArray[np.int32]


def draw(family: str, scale: int, size: int) -> Integers:
    """With this mean, or for the normal this sigma."""
    chance = np.random.default_rng(scale)
    if family == "normal":
        return chance.normal(0, scale, size).round().astype(np.int32)
    counts = (
        chance.poisson(scale, size) if family == "poisson" else chance.geometric(1 / (1 + scale), size) - 1
    )
    return counts.astype(np.int32)


def peer_model(
    family: str, low: int, high: int, seen: int, total: float, squares: float, learns: bool
) -> Any:
    """For the samples less `low`. constriction has no Student, so a normal stands in."""
    if family == "normal":
        mean = total / seen
        return model.QuantizedGaussian(0, high - low, mean - low, math.sqrt(max(squares / seen - mean**2, 1)))
    j = np.arange(low, high)
    if family == "poisson":
        ratios = (total + 0.5 + j) / (seen + 1) / (j + 1) if learns else total / seen / (j + 1)
    else:
        ratios = (total + 0.5 + j * learns) / (total + seen + 1.5 + j * learns)
    logs = np.concatenate([[0.0], np.log(ratios).cumsum()])
    return model.Categorical(np.exp(logs - logs.max()), perfect=False)


def fitted_peer(family: str, x: Integers) -> tuple[Callable[[], Any], Callable[[Any], Any]]:
    def encode() -> Any:
        fitted = int(x.min()), int(x.max()), len(x), float(x.sum()), float(np.square(x, dtype=float).sum())
        encoder = queue.RangeEncoder()
        encoder.encode(x - fitted[0], peer_model(family, *fitted, learns=False))
        return encoder.get_compressed(), fitted

    def decode(encoded: Any) -> Any:
        words, fitted = encoded
        return queue.RangeDecoder(words).decode(peer_model(family, *fitted, learns=False), len(x)) + fitted[0]

    return encode, decode


def learning_peer(family: str, x: Integers) -> tuple[Callable[[], Any], Callable[[Any], Any]]:
    low, high, first = int(x.min()), int(x.max()), int(x[0])

    def run(step: Callable[[int, Any], int]) -> list[int]:
        values, total, squares = [first], first, first**2
        for seen in range(1, len(x)):
            values.append(low + step(seen, peer_model(family, low, high, seen, total, squares, learns=True)))
            total, squares = total + values[-1], squares + values[-1] ** 2
        return values

    def encode() -> Any:
        encoder, symbols = queue.RangeEncoder(), (x - low).tolist()
        run(lambda at, distribution: encoder.encode(symbols[at], distribution) or symbols[at])
        return encoder.get_compressed(), None

    def decode(encoded: Any) -> Any:
        decoder = queue.RangeDecoder(encoded[0])
        return run(lambda _, distribution: decoder.decode(distribution))

    return encode, decode


def rates(encode: Callable[[], Any], decode: Callable[[Any], Any], x: Integers, rounds: int) -> list[float]:
    """Millions of samples in a CPU second, each way."""
    seconds = []
    for _ in range(rounds):
        start = time.process_time()
        encoded = encode()
        middle = time.process_time()
        decoded = decode(encoded)
        seconds.append((middle - start, time.process_time() - middle))
        assert np.array_equal(decoded, x)
    return [len(x) / 1e6 / least for least in np.min(seconds, axis=0)]


def row(family: str, scale: int, form: str, size: int, rounds: int) -> list[str]:
    x, spec = draw(family, scale, size), f"{family}:form={form},dtype=i4"
    data = x.astype("<i4").tobytes()
    measured = mdlzip.report(data, spec)  # Compiles.
    ours = rates(
        lambda: mdlzip.compress(data, spec, threads=1),
        lambda archive: np.frombuffer(mdlzip.decompress(archive, threads=1), "<i4"),
        x,
        rounds,
    )
    figures = [spec.removesuffix(",dtype=i4"), f"{scale:,}", f"{measured.regret_bits:.1f}"]
    figures += [f"{rate:.1f}" for rate in ours]
    if form == "two-part":
        encode, decode = fitted_peer(family, x)
        theirs, extra = (
            rates(encode, decode, x, rounds),
            f"{4 * len(encode()[0]) - measured.file_bits // 8:+,}",
        )
    elif form == "jeffreys":
        theirs, extra = rates(*learning_peer(family, x[:STRETCH]), x[:STRETCH], rounds), ""
    else:
        return [*figures, "", "", ""]
    return [*figures, *(f"{our / their:.2f}" for our, their in zip(ours, theirs, strict=True)), extra]


def rows(size: int, rounds: int) -> Iterator[list[str]]:
    for family, scale in SOURCES:
        for form in "two-part", "jeffreys", "snml", "nml":
            yield row(family, scale, form, size, rounds)


@click.command(help=__doc__)
@click.option("--size", default=1_000_000, show_default=True, help="Samples from each source.")
@rounds_option
def main(size: int, rounds: int) -> None:
    headings = ["code", "mean or sigma", "regret bits", "encode M/s", "decode M/s"]
    print_table([*headings, "encode ratio", "decode ratio", "peer's extra bytes"], rows(size, rounds))


if __name__ == "__main__":
    main()
