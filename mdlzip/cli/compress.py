"""The main command, and its spelled-out forms `compress` and `decompress`."""

import os
from typing import Any

import click

from mdlzip.archive.settings import Settings
from mdlzip.archive.workers import Resources
from mdlzip.cli import inputs, options
from mdlzip.cli.jobs import Jobs
from mdlzip.cli.outputs import Outputs, is_archive_name, is_stdout
from mdlzip.lab.ledger import Ledger
from mdlzip.version import __version__

_EXAMPLES = """\b
Examples:
  mdlzip notes.txt                   write notes.txt.mdlz
  mdlzip -d notes.txt.mdlz           get notes.txt back
  mdlzip -9 notes.txt                smallest; -1 is fastest
  mdlzip -m kt:order=2 notes.txt     use another model
  tar -I mdlzip -cf src.tar.mdlz src
  mdlzip -d --salvage broken.mdlz    recover the intact blocks

\b
Commands, which come first and have their own --help:
  mdlzip report FILE [--json]        show where every bit goes
  mdlzip compare PATH...             rank codes on files, folders and archives
  mdlzip select FILE --family F      choose a model by MDL, AIC, BIC and more
  mdlzip simulate SOURCE             redundancy and risk on a known source
  mdlzip corpus list|fetch NAME      get Calgary, Canterbury or Silesia
  mdlzip plugin new|check NAME       start a model of your own, or check one
  mdlzip models                      list the models and their options
  mdlzip compress, mdlzip decompress
"""


def _output_name(context: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
    """Runs eagerly, because /dev/stdout names another file once standard output has been claimed."""
    return inputs.STANDARD if name and is_stdout(name) else name


_files = options.together(
    click.argument("names", nargs=-1, metavar="[FILE]..."),
    click.option("-c", "--stdout", is_flag=True, help="Write to standard output."),
    click.option(
        "-o", "--output", metavar="FILE", is_eager=True, callback=_output_name, help="Write to this file."
    ),
    click.option(
        "-k", "--keep", is_flag=True, help="Keep the input. This is the default, and it overrides --rm."
    ),
    click.option("--rm", is_flag=True, help="Remove the input once its output is checked and on disk."),
    click.option(
        "-f",
        "--force",
        is_flag=True,
        help="Replace outputs; allow terminals, and --rm with an outside model.",
    ),
    click.option("-r", "--recursive", is_flag=True, help="Work on the files inside folders."),
    click.option("-v", "--verbose", is_flag=True, help="Show sizes; with -l, every block."),
)
_compressing = options.together(
    options.coding,
    click.option("--report", is_flag=True, help="Also show where the bits went, on standard error."),
    click.option("--no-verify", is_flag=True, help="Skip decoding a plugin's blocks in a fresh process."),
)
_decompressing = options.together(
    click.option("--salvage", is_flag=True, help="Write the intact blocks of a damaged archive."),
    click.option(
        "--max-size",
        type=options.Size(),
        help="Refuse to decompress more than this. Default: the disk's free space.",
    ),
)


@click.command(epilog=_EXAMPLES, context_settings=options.HELP_NAMES)
@click.option("-d", "--decompress", is_flag=True, help="Decompress.")
@click.option("-t", "--test", is_flag=True, help="Decode and check, writing nothing.")
@click.option("-l", "--list", "list_", is_flag=True, help="Show sizes and models, without decoding.")
@options.together(_files, _compressing, _decompressing, options.running)
@click.version_option(__version__, "-V", "--version", message="mdlzip %(version)s")
def root(**flags: Any) -> int:
    """Compress each FILE to FILE.mdlz, or standard input to standard output."""
    return _run(**flags)


@click.command(context_settings=options.HELP_NAMES)
@options.together(_files, _compressing, options.running)
def compress(**flags: Any) -> int:
    """Compress each FILE to FILE.mdlz, or standard input to standard output."""
    return _run(**flags)


@click.command(context_settings=options.HELP_NAMES)
@options.together(_files, _decompressing, options.running)
def decompress(**flags: Any) -> int:
    """Decompress each FILE.mdlz to FILE, or standard input to standard output."""
    return _run(decompress=True, **flags)


def _run(
    *,
    names: tuple[str, ...],
    stdout: bool,
    output: str | None,
    keep: bool,
    rm: bool,
    force: bool,
    recursive: bool,
    verbose: bool,
    threads: int,
    memlimit: int | None,
    decompress: bool = False,
    test: bool = False,
    list_: bool = False,
    model: str | None = None,
    planner: str | None = None,
    block_size: int | None = None,
    level: int | None = None,
    against: str | None = None,
    report: bool = False,
    no_verify: bool = False,
    salvage: bool = False,
    max_size: int | None = None,
) -> int:
    writes = not (test or list_)
    reads_archives = decompress or not writes
    conflicts = {
        "-t and -l cannot be combined": test and list_,
        "-o cannot be combined with -c, -t or -l": output is not None and (stdout or not writes),
        "-o needs a file name": output is not None and not os.path.basename(output),
        "-o takes one input, and not -r": output is not None and (len(names) > 1 or recursive),
        "--salvage goes with -d, and not with -t or -l": salvage and not (decompress and writes),
        "--report is for compressing": report and reads_archives,
        "--rm cannot be combined with --no-verify": rm and no_verify and not reads_archives,
        "--against goes with --report": against is not None and not report,
    }
    for message in filter(conflicts.get, conflicts):
        raise click.UsageError(message)
    Ledger(against)  # A bad class is bad usage, and not the failure of one file.

    stdout = stdout or output == inputs.STANDARD
    outputs = Outputs(reads_archives, stdout, None if stdout else output, force, rm and not keep)
    # tar passes the same flags both ways, so those for compressing are ignored when reading.
    settings = Settings() if reads_archives else Settings(model, planner, block_size, level, not no_verify)
    entries = inputs.listed(
        names, (lambda path: is_archive_name(path) == reads_archives) if recursive else None
    )
    jobs = Jobs(settings, Resources(threads, memlimit), outputs, max_size, report, against, verbose, entries)
    modes = [
        (list_, jobs.list_blocks),
        (test, jobs.test),
        (salvage, jobs.salvage),
        (decompress, jobs.decompress),
    ]
    job = next((job for is_chosen, job in modes if is_chosen), jobs.compress)
    return inputs.for_each(entries, job, outputs.check if writes else lambda name: None)
