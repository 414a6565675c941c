"""What `mdlzip compare` costs beyond its kernels: python benchmarks/compare.py CALGARY_FOLDER

It needs two idle cores. Every run is `--fresh`, with kernels already compiled.
"""

import contextlib
import itertools
import json
import subprocess
import tarfile
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import click
import psutil
from measure import MDLZIP, excerpts, files_argument, print_table, repeated, rounds_option

import mdlzip
from mdlzip.archive import writer
from mdlzip.coding.run import Pass
from mdlzip.lab.comparison.codes import DEFAULT_MODELS, named

SPECS = [code.spec for code in named(DEFAULT_MODELS, (), ())]
MIB = 1 << 20


class Run(NamedTuple):
    seconds: float
    peak_mib: float
    """Of the command and its workers together. Looking costs time, so it is 0 unless asked for."""


def compare(*arguments: object, watches_memory: bool = False) -> Run:
    command = [MDLZIP, "compare", "--fresh", "-f", *map(str, arguments)]
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while watches_memory and process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
            time.sleep(0.02)
        if status := process.wait():
            raise subprocess.CalledProcessError(status, command)
    return Run(time.perf_counter() - started, peak / MIB)


def kernel_seconds(contents: list[bytes]) -> float:
    """The time inside the models' `run`, in plain compression and decompression in this process."""
    run, total = Pass._run, 0.0

    def timed(*arguments: Any) -> Any:
        nonlocal total
        started = time.perf_counter()
        findings = run(*arguments)
        total += time.perf_counter() - started
        return findings

    plan = mock.patch.object(Pass, "_run", run)(writer.checked_plan)  # A planner's trials count as overhead.
    with mock.patch.object(Pass, "_run", timed), mock.patch.object(writer, "checked_plan", plan):
        for spec, data in itertools.product(SPECS, contents):
            mdlzip.decompress(mdlzip.compress(data, spec, threads=1), threads=1)
    return total


def coding_seconds(table: Path) -> float:
    return sum(row["encode_seconds"] + row["decode_seconds"] for row in json.loads(table.read_text()))


def speed(files: list[Path], rounds: int, scratch: Path) -> None:
    contents, table = [file.read_bytes() for file in files], scratch / "speed.json"
    compare(*files)  # It compiles.
    kernel_seconds(contents)  # It loads the kernels.
    trials = []
    for _ in range(rounds):
        one = compare(*files, "-T1", "--json", table).seconds
        trials.append((kernel_seconds(contents), coding_seconds(table), one, compare(*files, "-T2").seconds))
    kernels, coding, one, two = map(min, zip(*trials, strict=True))
    rows = [
        ["one worker", f"{one:.2f}", "", ""],
        ["the kernels alone", f"{kernels:.2f}", f"one worker takes {one / kernels - 1:.1%} more", "15%"],
        ["the cells' own times", f"{coding:.2f}", f"one worker takes {one / coding - 1:.1%} more", ""],
        ["two workers", f"{two:.2f}", f"{one / two:.2f} times the speed of one", "1.7"],
    ]
    print_table([f"the default set, {len(files)} files", "seconds", "ratio", "target"], rows)


def many_files(files: list[Path], count: int, scratch: Path) -> None:
    folder, archive, table = scratch / "many", scratch / "many.tar.gz", scratch / "many.json"
    folder.mkdir()
    for number, data in enumerate(excerpts(files, 1000, count)):
        (folder / f"{number:05}").write_bytes(data)
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(folder, "")
    alone = compare(folder / "00000", "-T1").seconds
    rows = [["one such file", f"{alone:.2f}", f"{1000 * alone:.1f}", ""]]
    for label, arguments in {
        "a folder": [folder, "-T1"],
        "a .tar.gz": [archive, "-T1"],
        "a folder, two workers": [folder, "-T2"],
        "the same with --html": [folder, "-T2", "--html", scratch / "many.html"],
    }.items():
        seconds = compare(*arguments, "--json", table).seconds
        coding = coding_seconds(table)
        rows.append(
            [label, f"{seconds:.2f}", f"{1000 * seconds / count:.1f}", f"{1000 * coding / count:.1f}"]
        )
    print_table([f"the default set, {count:,} files of 1 kB", "seconds", "ms a file", "ms of coding"], rows)
    print(f"\nThe page takes {(scratch / 'many.html').stat().st_size / MIB:.1f} MiB.")


def memory(files: list[Path], scratch: Path) -> None:
    def peak(count: int, size: int, *arguments: str) -> str:
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            for number in range(count):
                with Path(folder, str(number)).open("wb") as file:
                    file.writelines([b"%d" % number, *repeated(files, size)])
            return f"{compare(folder, '-T2', *arguments, watches_memory=True).peak_mib:.0f}"

    cases = [
        ("files of 1 MB: 50, then 500", (50, 10**6), (500, 10**6), ["-m", "kt"]),
        (
            "one file: 50 MB, then 500 MB",
            (1, 50 * 10**6),
            (1, 500 * 10**6),
            ["-m", "kt", "--baseline=zstd:level=1"],
        ),
        ("findings of `tree`: 20 files of 200 kB, then 200", (20, 200_000), (200, 200_000), ["-m", "tree"]),
    ]
    rows = [
        [label, peak(*small, *arguments), peak(*large, *arguments)]
        for label, small, large, arguments in cases
    ]
    print_table(["peak MiB, two workers", "corpus", "ten times that"], rows)


@click.command(help=__doc__)
@files_argument
@rounds_option
@click.option("--count", default=5000, type=click.IntRange(min=1), show_default=True, help="Small files.")
@click.option("--only", type=click.Choice(["speed", "many", "memory"]))
def main(files: list[Path], rounds: int, count: int, only: str | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        parts = {
            "speed": lambda: speed(files, rounds, Path(scratch)),
            "many": lambda: many_files(files, count, Path(scratch)),
            "memory": lambda: memory(files, Path(scratch)),
        }
        for name in [only] if only else parts:
            parts[name]()
            print(flush=True)


if __name__ == "__main__":
    main()
