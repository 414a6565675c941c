"""Runs mdlzip beside flac, wavpack and general compressors on recordings.

Each PATH, a file or a folder of them, is one set of WAV or .npy files. Each file is compressed on its own, on
one thread. Times are the CPU time of whole commands, the least of several interleaved rounds. Debian has the
peers as flac, wavpack, zpaq and bzip3.
"""

from pathlib import Path

import click
from measure import MDLZIP, print_table, rounds_option
from peers import PEERS, Tool, Total, round_trip

GENERAL = {peer.name: peer for peer in PEERS}
FLAC = Tool("flac -8", "flac", ".flac", "-8 --no-padding -s -o {}.flac {}", "-d -s {}", keeps_headers=False)
WAVPACK = Tool("wavpack -hh -x6", "wavpack", ".wv", "-hh -x6 -q {} -o {}.wv", "-q {}", "wvunpack", False)
# For each kind of file, the peers for size, and those for speed.
RIVALS = {
    ".wav": ([FLAC, WAVPACK], [WAVPACK, GENERAL["zpaq -m4"]]),
    ".npy": ([GENERAL["bzip3"], GENERAL["zpaq -m5"]], [GENERAL["bzip3"], GENERAL["zpaq -m5"]]),
}


def measured(tools: list[Tool], files: list[Path], kind: str, rounds: int) -> dict[Tool, Total]:
    round_trip(tools[0], files, kind)  # Compiles whatever these files need.
    results = [{tool: round_trip(tool, files, kind) for tool in tools} for _ in range(rounds)]
    return {tool: Total.of([each[tool] for each in results]) for tool in tools}


def summed(totals: list[Total]) -> Total:
    return Total(*map(sum, zip(*totals, strict=True)))


def row(name: str, original: int, ours: Tool, totals: dict[Tool, Total], kind: str) -> list[str]:
    for_size, for_speed = ([totals[peer] for peer in peers] for peers in RIVALS[kind])
    own = totals[ours]
    sizes = (f"{own.size / peer.size:.3f}" for peer in for_size)
    speeds = (f"{p.compress / own.compress:.2f}, {p.decompress / own.decompress:.2f}" for p in for_speed)
    rates = f"{original / own.compress / 1e6:.1f}, {original / own.decompress / 1e6:.1f}"
    return [name, f"{original:,}", f"{own.size:,}", *sizes, rates, *speeds]


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--flags", default="", help="More flags for mdlzip, such as '-9' or '-m lasso'.")
@rounds_option
def main(paths: tuple[Path, ...], flags: str, rounds: int) -> None:
    ours = Tool("mdlzip", MDLZIP, ".mdlz", f"{flags} -T1 FILES", "-d -T1 FILES")
    for kind, (for_size, for_speed) in RIVALS.items():
        tools = list(dict.fromkeys([ours, *for_size, *for_speed]))
        sets = {path.name: sorted(f for f in (path, *path.rglob("*")) if f.suffix == kind) for path in paths}
        totals = {name: measured(tools, files, kind, rounds) for name, files in sets.items() if files}
        originals = {name: sum(file.stat().st_size for file in sets[name]) for name in totals}
        rows = [row(name, originals[name], ours, totals[name], kind) for name in totals]
        if len(rows) > 1:
            sums = {tool: summed([each[tool] for each in totals.values()]) for tool in tools}
            rows.append(row("total", sum(originals.values()), ours, sums, kind))
        if rows:
            sizes, speeds = (f"/ {p.name}" for p in for_size), (f"x {p.name}" for p in for_speed)
            print_table([kind, "bytes", "compressed", *sizes, "MB/s", *speeds], rows)
            print("\nEach pair of speeds is for compressing, then for decompressing.\n")


if __name__ == "__main__":
    main()
