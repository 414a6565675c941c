"""Runs mdlzip beside xz, zpaq, 7z PPMd and bzip3 on the files in some folders.

Each file is compressed on its own, on one thread, and every round trip is checked. Times are the CPU
time of whole commands, the least of several interleaved rounds. Debian has the peers as xz-utils, zpaq,
p7zip-full and bzip3.
"""

import filecmp
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import click
from measure import MDLZIP, Cost, print_table, run


class Tool(NamedTuple):
    """In a command, FILES stands for all the files at once, and {} makes one command for each."""

    name: str
    program: str
    suffix: str
    compress: str
    decompress: str


TOOLS = [
    Tool("mdlzip", MDLZIP, ".mdlz", "-T1 FILES", "-d -T1 FILES"),
    Tool("zpaq -m4", "zpaq", ".zpaq", "a {}.zpaq {} -m4 -t1 -noattributes", "x {} -t1"),
    Tool("xz -9e", "xz", ".xz", "-9e -T1 -k FILES", "-d -T1 -k FILES"),
    Tool("7z PPMd", "7z", ".7z", "a -mmt=1 -mf=off -m0=PPMd:o=6:mem=256m {}.7z {}", "x -mmt=1 {}"),
    Tool("bzip3", "bzip3", ".bz3", "-e -j1 {}", "-d -j1 {}"),
]


class Result(NamedTuple):
    sizes: list[int]
    compress: Cost
    decompress: Cost


def run_on(tool: Tool, template: str, names: list[str], folder: Path) -> Cost:
    if "FILES" in template:
        commands = [template.replace("FILES", " ".join(names))]
    else:
        commands = [template.replace("{}", name) for name in names]
    costs = [run([tool.program, *c.split()], cwd=folder, stderr=subprocess.DEVNULL) for c in commands]
    return Cost(sum(cost.cpu_seconds for cost in costs), max(cost.peak_mib for cost in costs))


def round_trip(tool: Tool, files: list[Path]) -> Result:
    # Numbered copies: names from two folders cannot clash, and none needs quoting.
    names = [str(number) for number in range(len(files))]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for file, name in zip(files, names, strict=True):
            shutil.copyfile(file, folder / name)
        compress = run_on(tool, tool.compress, names, folder)
        for name in names:
            (folder / name).unlink()
        archives = [name + tool.suffix for name in names]
        decompress = run_on(tool, tool.decompress, archives, folder)
        for file, name in zip(files, names, strict=True):
            if not filecmp.cmp(file, folder / name, shallow=False):
                raise click.ClickException(f"{tool.name} did not give {file} back")
        return Result([(folder / archive).stat().st_size for archive in archives], compress, decompress)


def summary(rounds: dict[str, list[Result]], original: int) -> None:
    sizes = {name: sum(results[0].sizes) for name, results in rounds.items()}
    ins = {name: min(result.compress.cpu_seconds for result in results) for name, results in rounds.items()}
    outs = {
        name: min(result.decompress.cpu_seconds for result in results) for name, results in rounds.items()
    }
    print_table(
        ["", "bytes", "/ xz", "/ zpaq", "compress s", "MB/s", "x zpaq", "decompress s", "x zpaq", "peak MiB"],
        (
            [
                name,
                f"{sizes[name]:,}",
                f"{sizes[name] / sizes['xz -9e']:.3f}",
                f"{sizes[name] / sizes['zpaq -m4']:.3f}",
                f"{ins[name]:.2f}",
                f"{original / ins[name] / 1e6:.1f}",
                f"{ins['zpaq -m4'] / ins[name]:.2f}",
                f"{outs[name]:.2f}",
                f"{outs['zpaq -m4'] / outs[name]:.2f}",
                f"{max(cost.peak_mib for result in results for cost in result[1:]):.0f}",
            ]
            for name, results in rounds.items()
        ),
    )


@click.command(help=__doc__)
@click.argument(
    "folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--rounds", default=3, type=click.IntRange(min=1), show_default=True)
@click.option("--by-file", is_flag=True, help="Also print each file's sizes.")
def main(folders: tuple[Path, ...], rounds: int, by_file: bool) -> None:
    if missing := [tool.program for tool in TOOLS if not shutil.which(tool.program)]:
        raise click.ClickException(
            f"{', '.join(missing)} not found: apt install xz-utils zpaq p7zip-full bzip3"
        )
    files = [file for folder in folders for file in sorted(folder.rglob("*")) if file.is_file()]
    if not files:
        raise click.ClickException("the folders hold no files")
    round_trip(TOOLS[0], files)  # Compiles whatever these files need.
    results: dict[str, list[Result]] = {tool.name: [] for tool in TOOLS}
    for _ in range(rounds):
        for tool in TOOLS:
            results[tool.name].append(round_trip(tool, files))
    original = sum(file.stat().st_size for file in files)
    print(f"{len(files)} files, {original:,} bytes\n")
    summary(results, original)
    if by_file:
        print()
        rows = (
            [file.name, *(f"{r[0].sizes[n]:,}" for r in results.values())] for n, file in enumerate(files)
        )
        print_table(["", *results], rows)


if __name__ == "__main__":
    main()
