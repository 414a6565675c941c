"""Sets `segments` beside ruptures' PELT for the same cost and penalty, and then times long inputs.

Each time is that of all of `mdlzip.select`: the search, and encoding and decoding every choice.
"""

import math
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import click
import numpy as np
import ruptures
from measure import print_table
from numpy.typing import NDArray

import mdlzip

PRECISION = 6
PEERS = {"l2": "cost=mean,min_size=2", "normal": "cost=normal,floor=1e-6"}


def planted_lengths(size: int, cuts: int) -> NDArray[np.int64]:
    step = size // (cuts + 1)
    jitter = np.random.default_rng(cuts).integers(-step // 3, step // 3, cuts)
    return np.diff([0, *(step * np.arange(1, cuts + 1) + jitter), size])


def numbers(size: int, cuts: int, model: str) -> NDArray[np.float64]:
    turns = np.repeat(np.arange(cuts + 1), planted_lengths(size, cuts))
    deviations = 1 + 1.5 * (turns % 3 == 1) * (model == "normal")
    return np.random.default_rng(size).normal(2.0 * (turns % 2), deviations).round(PRECISION)


def letters(size: int, cuts: int, symbols: int) -> bytes:
    chance = np.random.default_rng(size)
    pieces = (
        chance.choice(symbols, length, p=chance.dirichlet([1] * symbols)).astype(np.uint8).tobytes()
        for length in planted_lengths(size, cuts)
    )
    return b"".join(pieces)


def timed(job: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return job(), time.process_time() - start


def our_cuts(data: Any, family: str) -> list[int]:
    reading = {} if isinstance(data, bytes) else {"precision": PRECISION}
    return mdlzip.select(data, family, **reading).choices["mdl"].details["cuts"]


def beside_ruptures(size: int) -> Iterator[list[str]]:
    for model, options in PEERS.items():
        for cuts in (size // 500, size // 100):
            signal, penalty = numbers(size, cuts, model), 3 * math.log(size)
            ours = partial(our_cuts, signal, f"segments:{options},penalty={penalty}")
            ours()  # Compiles.
            found, seconds = timed(ours)
            expected, peer_seconds = timed(partial(ruptures.Pelt(model, jump=1).fit_predict, signal, penalty))
            agreement = "yes" if found == expected[:-1] else "NO"
            times = f"{peer_seconds:.1f}", f"{seconds:.3f}", f"{peer_seconds / seconds:.0f}"
            yield [model, str(cuts), str(len(found)), agreement, *times]


def long_inputs(size: int) -> Iterator[list[str]]:
    sources: dict[str, Callable[[int, int], Any]] = {
        "numbers, mean": partial(numbers, model="l2"),
        "numbers, mean and variance": partial(numbers, model="normal"),
        "bytes, 4 symbols": lambda size, cuts: letters(10 * size, cuts, 4),
        "bytes, 256 symbols": lambda size, cuts: letters(10 * size, cuts, 256),
    }
    for name, source in sources.items():
        our_cuts(source(5000, 3), "segments")  # Compiles.
        for cuts in (0, 5, size // 1000):
            data = source(size, cuts)
            found, seconds = timed(partial(our_cuts, data, "segments"))
            yield [name, f"{len(data):,}", str(cuts), str(len(found)), f"{seconds:.1f}"]


@click.command(help=__doc__)
@click.option("--short", default=10_000, show_default=True, help="Numbers for the comparison.")
@click.option(
    "--long", default=1_000_000, show_default=True, help="Numbers in a long input; ten times the bytes."
)
def main(short: int, long: int) -> None:
    warnings.filterwarnings("ignore", "New behaviour")  # ruptures announces its variance floor.
    headings = ["cost", "planted", "found", "same cuts", "ruptures CPU s", "mdlzip CPU s", "times as fast"]
    print_table(headings, beside_ruptures(short))
    print()
    print_table(["input", "samples", "planted", "found", "CPU s"], long_inputs(long))


if __name__ == "__main__":
    main()
