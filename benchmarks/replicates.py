"""The speed of `mdlzip simulate`: its workers against one, and its cost against that of the bare encodings.

python benchmarks/replicates.py
"""

import os
import time
from collections.abc import Callable
from functools import partial

import click
import numpy as np
from measure import print_table, rounds_option

import mdlzip

JOBS = {"tiny": (100, 20), "many short samples": (100, 4000), "few long samples": (1_000_000, 60)}


def bare_loop(n: int, replicates: int) -> None:
    """What one would write by hand: one encoding of each sample, with no ideal length and no decoding."""
    code, rng = mdlzip.Code("kt", 2), np.random.default_rng(0)
    for _ in range(replicates):
        code.encode(rng.random(n) < 0.3)


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


@click.command()
@rounds_option
@click.option("--workers", default=os.cpu_count(), type=click.IntRange(min=2), show_default=True)
def main(rounds: int, workers: int) -> None:
    mdlzip.simulate("bernoulli", "kt", n=10, replicates=2)  # Compiles.
    rows = []
    for name, (n, replicates) in JOBS.items():
        simulate = partial(mdlzip.simulate, "bernoulli", "kt", n=n, replicates=replicates)
        jobs = (
            partial(bare_loop, n, replicates),
            partial(simulate, threads=1),
            partial(simulate, threads=workers),
        )
        bare, one, many = np.min([[seconds(job) for job in jobs] for _ in range(rounds)], axis=0)
        rows.append(
            [f"{name}: {replicates:,} of {n:,} bits", f"{one:.2f}", f"{one / bare:.2f}", f"{one / many:.2f}"]
        )
    print_table(["job", "seconds, 1 worker", "times a bare loop", f"speed-up with {workers}"], rows)


if __name__ == "__main__":
    main()
