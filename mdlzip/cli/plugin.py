"""`mdlzip plugin check` and `mdlzip plugin new`."""

import os
import shlex
from pathlib import Path

import click

from mdlzip.cli import console, options
from mdlzip.lab.check.checker import TIMEOUT
from mdlzip.lab.check.checker import check as check_model
from mdlzip.render.text import printable

_CHECK_EXAMPLES = """\b
Examples:
  mdlzip plugin check --plugin my_model.py mine
  mdlzip plugin check kt:order=2 book.txt --json
"""


@click.group(context_settings=options.HELP_NAMES, no_args_is_help=False)
def plugin() -> None:
    """Start a plugin, or check one."""


@plugin.command(epilog=_CHECK_EXAMPLES, short_help="Test a model, and exit with 1 if it fails.")
@click.argument("spec")
@click.argument("samples", nargs=-1, metavar="[FILE]...")
# Not the usual option, which would load the file here, where it could take the checker down.
@click.option("--plugin", "plugins", multiple=True, metavar="FILE", help="Load models from a Python file.")
@click.option("--effort", default=1.0, metavar="X", help="Spend X times as long, on longer inputs.")
@click.option(
    "--timeout",
    default=TIMEOUT,
    metavar="SECONDS",
    help=f"With no progress for this long, the model has hung. Default: {TIMEOUT:g}.",
)
@click.option("--json", "wants_json", is_flag=True, help="Print one JSON object.")
def check(
    spec: str,
    samples: tuple[str, ...],
    plugins: tuple[str, ...],
    effort: float,
    timeout: float,
    wants_json: bool,
) -> int:
    """Test the model SPEC, as -m takes it, on awkward inputs and on each FILE. Exits 1 if it fails."""
    from mdlzip.render.check import as_json, as_table

    if spec.endswith(".py") and os.path.isfile(spec):
        raise click.UsageError(f"give the file as --plugin {spec}, and then the name of its model")
    output = console.text_output()
    verdict = check_model(spec, samples, plugins=plugins, effort=effort, timeout=timeout)
    if wants_json:
        print(as_json(verdict), file=output)
    else:
        console.show(as_table(verdict), output)
    for name, outcome in list(verdict.failures.items())[:1]:
        console.say(f"{verdict.model} fails the check of {name.replace('_', ' ')}: {outcome}")
    return int(not verdict.passed)


@plugin.command(short_help="Write an installable package with a working model.")
@click.argument("folder", metavar="NAME", type=click.Path(path_type=Path))
@options.plugin
def new(folder: Path) -> None:
    """Write an installable package in the folder NAME, with a working model called NAME and a test."""
    from mdlzip.lab.new_plugin import write_package

    output = console.text_output()
    lines = [
        f"The model is in {write_package(folder)}. Next:",
        f"  pip install --editable {shlex.quote(os.path.join(os.curdir, folder))}",
        f"  mdlzip plugin check {folder.name}",
        f"  mdlzip report -m {folder.name} FILE",
    ]
    print(*map(printable, lines), sep="\n", file=output)
