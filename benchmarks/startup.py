"""Times mdlzip on the first 10 kB of a file, cold and warm, beside a trivial numba script with cache=True."""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import click
from measure import MDLZIP, print_table, run

TRIVIAL = "import numba\n\n@numba.njit(cache=True)\ndef add(a, b):\n    return a + b\n\nadd(1, 2)\n"
ROUNDS = 21


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(file: Path) -> None:
    commands = {
        "numba script": [sys.executable, "trivial.py"],
        "mdlzip": [MDLZIP, "-qf", "small"],
        "mdlzip -d": [MDLZIP, "-qdc", "small.mdlz"],
        "mdlzip -l": [MDLZIP, "-l", "small.mdlz"],
        "mdlzip --help": [MDLZIP, "--help"],
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "trivial.py").write_text(TRIVIAL)
        Path(scratch, "small").write_bytes(file.read_bytes()[:10_000])
        for _ in range(1 + ROUNDS):
            for name, command in commands.items():
                start = time.perf_counter()
                run(command, cwd=scratch, env=os.environ | {"MDLZIP_CACHE_DIR": f"{scratch}/cache"})
                seconds[name].append(time.perf_counter() - start)
    warm = {name: statistics.median(times[1:]) for name, times in seconds.items()}
    print_table(
        ["", "first run s", "warm s", "/ numba script"],
        (
            [name, f"{seconds[name][0]:.2f}", f"{warm[name]:.3f}", f"{warm[name] / warm['numba script']:.2f}"]
            for name in commands
        ),
    )


if __name__ == "__main__":
    main()
