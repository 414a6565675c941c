"""Sends a long stream through `mdlzip | mdlzip -d`, compares it, and prints each side's peak memory.

The stream is the files in some folders, over and over. Each side has one thread.
"""

import hashlib
import itertools
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import IO, Any

import click
from measure import MDLZIP, print_table, wait_for


def feed(files: list[Path], size: int, pipe: IO[bytes], digest: Any) -> None:
    with pipe:
        for file in itertools.cycle(files):
            with file.open("rb") as source:
                while piece := source.read(min(size, 1 << 20)):
                    pipe.write(piece)
                    digest.update(piece)
                    size -= len(piece)
            if not size:
                return


def through_pipe(files: list[Path], size: int, archive: Path) -> list[str]:
    compress = subprocess.Popen([MDLZIP, "-qT1"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    tee = subprocess.Popen(["tee", archive], stdin=compress.stdout, stdout=subprocess.PIPE)
    decompress = subprocess.Popen([MDLZIP, "-qdT1"], stdin=tee.stdout, stdout=subprocess.PIPE)
    sent = hashlib.sha256()
    feeder = threading.Thread(target=feed, args=(files, size, compress.stdin, sent), daemon=True)
    feeder.start()
    received = hashlib.file_digest(decompress.stdout, "sha256")
    compress_cost, _, decompress_cost = map(wait_for, (compress, tee, decompress))
    listed = subprocess.check_output([MDLZIP, "-l", archive], text=True).splitlines()[1].split()
    if received.digest() != sent.digest() or listed[1:3] != [str(archive.stat().st_size), str(size)]:
        raise click.ClickException("the stream did not come back, or -l gives wrong sizes")
    figures = [figure for cost in (compress_cost, decompress_cost) for figure in cost]
    return [f"{size:,}", f"{archive.stat().st_size:,}", *(f"{figure:.0f}" for figure in figures)]


@click.command(help=__doc__)
@click.argument(
    "folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--mib",
    multiple=True,
    type=click.IntRange(min=1),
    default=[100, 4200],
    show_default=True,
    help="Lengths to try.",
)
def main(folders: tuple[Path, ...], mib: tuple[int, ...]) -> None:
    files = [f for folder in folders for f in sorted(folder.rglob("*")) if f.is_file() and f.stat().st_size]
    with tempfile.TemporaryDirectory() as scratch:
        through_pipe(files, min(mib) << 20, Path(scratch, "archive"))  # Compiles whatever is needed.
        rows = [through_pipe(files, size << 20, Path(scratch, "archive")) for size in mib]
    print_table(["bytes", "archive", "compress s", "peak MiB", "decompress s", "peak MiB"], rows)


if __name__ == "__main__":
    main()
