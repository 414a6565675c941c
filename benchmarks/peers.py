"""Runs mdlzip's levels beside zpaq, 7z PPMd, bzip3, xz and zstd on the files in some folders.

Each file is compressed on its own, on one thread, and every round trip is checked. Times are the CPU
time of whole commands, the least of several interleaved rounds. Debian has the peers as xz-utils, zpaq,
p7zip-full, bzip3 and zstd.
"""

import filecmp
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import click
from measure import MDLZIP, Cost, files_argument, levels_option, print_table, rounds_option, run


class Tool(NamedTuple):
    """In a command, FILES stands for all the files at once, and {} makes one command for each."""

    name: str
    program: str
    suffix: str
    compress: str
    decompress: str
    unpacker: str = ""
    """The program that decompresses, if that is another."""
    keeps_headers: bool = True
    """If not, its round trip cannot be checked byte for byte."""


PEERS = [
    Tool("zpaq -m5", "zpaq", ".zpaq", "a {}.zpaq {} -m5 -t1 -noattributes", "x {} -t1"),
    Tool("zpaq -m4", "zpaq", ".zpaq", "a {}.zpaq {} -m4 -t1 -noattributes", "x {} -t1"),
    Tool("xz -9e", "xz", ".xz", "-9e -T1 -k FILES", "-d -T1 -k FILES"),
    Tool("7z PPMd", "7z", ".7z", "a -mmt=1 -mf=off -m0=PPMd:o=6:mem=256m {}.7z {}", "x -mmt=1 {}"),
    Tool("bzip3", "bzip3", ".bz3", "-e -j1 {}", "-d -j1 {}"),
    Tool("zstd -19", "zstd", ".zst", "-19 -q --single-thread FILES", "-d -q FILES"),
]
# For a level, the peer that it is set against, and the most size and least speed as ratios to that peer's.
TARGETS = {1: ("7z PPMd", 1.0, 1.5), 6: ("zpaq -m4", 0.96, 4.0), 9: ("zpaq -m5", 0.97, 5.0)}


def at_level(level: int) -> Tool:
    return Tool(f"mdlzip -{level}", MDLZIP, ".mdlz", f"-{level} -T1 FILES", "-d -T1 FILES")


class Result(NamedTuple):
    sizes: list[int]
    compress: Cost
    decompress: Cost


def run_on(program: str, template: str, names: list[str], folder: Path) -> Cost:
    if "FILES" in template:
        commands = [template.replace("FILES", " ".join(names))]
    else:
        commands = [template.replace("{}", name) for name in names]
    costs = [run([program, *c.split()], cwd=folder, stderr=subprocess.DEVNULL) for c in commands]
    return Cost(sum(cost.cpu_seconds for cost in costs), max(cost.peak_mib for cost in costs))


def round_trip(tool: Tool, files: list[Path], extension: str = "") -> Result:
    # Numbered copies: names from two folders cannot clash, and none needs quoting.
    names = [f"{number}{extension}" for number in range(len(files))]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for file, name in zip(files, names, strict=True):
            shutil.copyfile(file, folder / name)
        compress = run_on(tool.program, tool.compress, names, folder)
        for name in names:
            (folder / name).unlink()
        archives = [name + tool.suffix for name in names]
        decompress = run_on(tool.unpacker or tool.program, tool.decompress, archives, folder)
        for file, name in zip(files, names, strict=True):
            if tool.keeps_headers and not filecmp.cmp(file, folder / name, shallow=False):
                raise click.ClickException(f"{tool.name} did not give {file} back")
        return Result([(folder / archive).stat().st_size for archive in archives], compress, decompress)


class Total(NamedTuple):
    size: int
    compress: float
    decompress: float
    peak_mib: float

    @classmethod
    def of(cls, rounds: list[Result]) -> "Total":
        times = (min(result[direction].cpu_seconds for result in rounds) for direction in (1, 2))
        return cls(
            sum(rounds[0].sizes), *times, max(cost.peak_mib for result in rounds for cost in result[1:])
        )


def print_totals(totals: dict[str, Total], original: int) -> None:
    print_table(
        ["", "bytes", "/ xz", "compress s", "MB/s", "decompress s", "MB/s", "peak MiB"],
        (
            [
                name,
                f"{total.size:,}",
                f"{total.size / totals['xz -9e'].size:.3f}",
                *(text for time in total[1:3] for text in (f"{time:.2f}", f"{original / time / 1e6:.1f}")),
                f"{total.peak_mib:.0f}",
            ]
            for name, total in totals.items()
        ),
    )


def print_targets(totals: dict[str, Total]) -> None:
    rows = []
    for level, (peer, size, speed) in TARGETS.items():
        if (ours := totals.get(at_level(level).name)) and (theirs := totals.get(peer)):
            speeds = (f"{theirs[direction] / ours[direction]:.2f}" for direction in (1, 2))
            rows.append([f"-{level}", peer, f"{ours.size / theirs.size:.3f}", f"{size}", *speeds, f"{speed}"])
    print_table(
        ["level", "against", "size", "at most", "compress speed", "decompress speed", "at least"], rows
    )


def plot(totals: dict[str, Total], original: int, file: Path) -> None:
    import matplotlib.pyplot as plt

    figure, panels = plt.subplots(1, 2, figsize=(10, 4.4), sharey=True, layout="constrained")
    for panel, direction in zip(panels, ("compress", "decompress"), strict=True):
        points = {name: (original / getattr(t, direction) / 1e6, t.size / 1e6) for name, t in totals.items()}
        ours = [point for name, point in points.items() if name.startswith("mdlzip")]
        panel.plot(*zip(*ours, strict=True), "o-", color="tab:blue", markersize=4, label="mdlzip, by level")
        for name, point in points.items():
            if point not in ours:
                panel.plot(*point, "s", color="dimgray", markersize=4)
            colour = "tab:blue" if point in ours else "dimgray"
            label = name.removeprefix("mdlzip ")
            is_below = point in ours[::2]  # Neighbouring levels lie close, so their labels change sides.
            panel.annotate(
                label,
                point,
                xytext=(5, -8) if is_below else (-5, 3),
                ha="left" if is_below else "right",
                textcoords="offset points",
                color=colour,
                size=8,
            )
        panel.set(xscale="log", xlabel=f"speed to {direction}, MB/s of CPU time")
        panel.xaxis.set_major_formatter("{x:g}")
        panel.margins(x=0.2, y=0.06)
        panel.grid(alpha=0.25)
    panels[0].set_ylabel(f"compressed size in MB, from {original / 1e6:.1f}")
    panels[0].legend(loc="upper right")
    figure.suptitle("Lower is smaller, and further right is faster")
    figure.savefig(file, dpi=110)


@click.command(help=__doc__)
@files_argument
@levels_option(*TARGETS)
@rounds_option
@click.option(
    "--without", multiple=True, type=click.Choice([peer.name for peer in PEERS if peer.program != "xz"])
)
@click.option("--by-file", is_flag=True, help="Also print each file's sizes.")
@click.option(
    "--plot", "plot_file", type=click.Path(path_type=Path), help="Draw size against speed. Needs matplotlib."
)
def main(
    files: list[Path],
    levels: tuple[int, ...],
    rounds: int,
    without: tuple[str, ...],
    by_file: bool,
    plot_file: Path | None,
) -> None:
    peers = [peer for peer in PEERS if peer.name not in without]
    if missing := {peer.program for peer in peers if not shutil.which(peer.program)}:
        raise click.ClickException(
            f"{', '.join(missing)} not found: apt install xz-utils zpaq p7zip-full bzip3 zstd"
        )
    tools = [*map(at_level, levels), *peers]
    for tool in tools[: len(levels)]:
        round_trip(tool, files)  # Compiles whatever these files need.
    results: dict[str, list[Result]] = {tool.name: [] for tool in tools}
    for _ in range(rounds):
        for tool in tools:
            results[tool.name].append(round_trip(tool, files))
    original = sum(file.stat().st_size for file in files)
    totals = {name: Total.of(rounds) for name, rounds in results.items()}
    print(f"{len(files)} files, {original:,} bytes\n")
    print_totals(totals, original)
    print()
    print_targets(totals)
    if by_file:
        print()
        rows = (
            [file.name, *(f"{r[0].sizes[n]:,}" for r in results.values())] for n, file in enumerate(files)
        )
        print_table(["", *results], rows)
    if plot_file:
        plot(totals, original, plot_file)


if __name__ == "__main__":
    main()
