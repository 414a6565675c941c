"""The cost of choosing a Markov order or a context tree, beside counting the orders with NumPy.

    python benchmarks/orders.py FOLDER...

The command's time includes encoding and decoding every choice. The peer only finds each order's likelihood,
by one np.unique for each, as the reference class of a report does.
"""

import random
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import click
from measure import MDLZIP, files_argument, print_table, repeated, run

from mdlzip import registry
from mdlzip.family import Family
from mdlzip.model import ReferenceClass

_MARKOV = "markov:max_order=8"


def cpu_seconds(work: Callable[[bytes], object], data: bytes) -> float:
    work(data[:1000])  # Compiles.
    start = time.process_time()
    work(data)
    return time.process_time() - start


def count_with_numpy(data: bytes) -> None:
    for order in range(9):
        registry.create(ReferenceClass, f"markov:order={order}").hindsight(data)


def command_rows(name: str, data: bytes, file: Path) -> Iterator[list[str]]:
    for family in (_MARKOV, "tree:max_depth=8"):
        command: list[str | Path] = [MDLZIP, "select", file, "--family", family]
        file.write_bytes(data[:100_000])
        run(command)  # Compiles.
        file.write_bytes(data)
        start, cost = time.perf_counter(), run(command)
        seconds = time.perf_counter() - start, cost.cpu_seconds
        yield [f"{name}, {family}", *(f"{each:.1f}" for each in seconds), f"{cost.peak_mib:.0f}"]


def search_row(name: str, data: bytes) -> list[str]:
    peer = cpu_seconds(count_with_numpy, data)
    search = cpu_seconds(registry.create(Family, _MARKOV).search_bytes, data)
    return [name, f"{peer:.2f}", f"{search:.2f}", f"{peer / search:.1f}"]


@click.command(help=__doc__)
@files_argument
@click.option("--size", default=10_000_000, type=click.IntRange(min=1), show_default=True)
def main(files: list[Path], size: int) -> None:
    noise = random.Random(0).randbytes(size)
    inputs = {
        "the files": b"".join(repeated(files, size)),
        "random bytes": noise,
        "random ACGT": noise.translate(b"ACGT" * 64),
    }
    with tempfile.TemporaryDirectory() as folder:  # First, since a child's peak starts at its parent's.
        rows = [
            row for name, data in inputs.items() for row in command_rows(name, data, Path(folder, "input"))
        ]
    print_table(["the command", "wall s", "CPU s", "peak MiB"], rows)
    print()
    headings = ["orders 0 to 8", "NumPy CPU s", "search CPU s", "times faster"]
    print_table(headings, [search_row(name, data) for name, data in inputs.items()])


if __name__ == "__main__":
    main()
