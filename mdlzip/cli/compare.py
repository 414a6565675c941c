"""`mdlzip compare`."""

import os
from typing import Any

import click

from mdlzip.archive.stdout import claim_stdout
from mdlzip.archive.workers import Resources
from mdlzip.cli import console, options, pages
from mdlzip.lab.comparison import libraries, own_outputs
from mdlzip.lab.comparison.codes import DEFAULT_MODELS
from mdlzip.lab.comparison.comparer import Comparison
from mdlzip.lab.comparison.crews import local_crew
from mdlzip.lab.comparison.records import Result
from mdlzip.render.text import counted

_EPILOG = f"""\b
With no -m or --planner, the codes are:
  {" ".join(DEFAULT_MODELS)}

\b
Examples:
  mdlzip compare corpora/
  mdlzip compare corpora/ -m kt:order=0..4 -m ctw --csv results.csv
  mdlzip compare data.tar.gz --baseline --html results.html
  mdlzip compare data.zip --planner auto:level=1..9 --baseline zstd:level=3
  mdlzip compare book.txt -m mix --baseline 'brotli -c :: brotli -dc'
"""
_OUTPUTS = ("csv", "json", "markdown", "latex", "html", "plot")
_FAILURES_TOLD = 5


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A bare --baseline may stand before a PATH. A file is never run unless = ties it to the option."""
        end = args.index("--") if "--" in args else len(args)
        for place, (word, following) in enumerate(zip(args[:end], [*args[1:], "-"], strict=False)):
            if word == "--baseline" and (following.startswith("-") or os.path.lexists(following)):
                args[place] += "=" + ",".join(libraries.NAMES)
                if os.path.isfile(following) and os.access(following, os.X_OK):
                    console.log.warning(
                        "%s is taken as a PATH; to run it, write --baseline=%s", *[following] * 2
                    )
        return super().parse_args(ctx, args)


@click.command(cls=_Command, epilog=_EPILOG, context_settings=options.HELP_NAMES)
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "-m",
    "--model",
    "models",
    metavar="SPEC",
    multiple=True,
    help="A code, or a sweep such as kt:order=0..4. Repeat it.",
)
@click.option("--planner", "planners", metavar="SPEC", multiple=True, help="A planner, such as auto:level=9.")
@click.option(
    "--baseline",
    "baselines",
    metavar="[WHICH]",
    multiple=True,
    help="Add gzip, bzip2, xz and zstd; or those named; or a command, as 'COMPRESS :: DECOMPRESS'.",
)
@click.option("--against", metavar="CLASS", help="One reference class for all. Default: each code's own.")
@click.option("--block-size", type=options.Size(), help="Bytes in a block. Default: each code's own.")
@click.option("--whole", is_flag=True, help="Take a tar or zip archive as one file.")
@click.option("--no-verify", is_flag=True, help="Do not decode the streams.")
@click.option("--fresh", is_flag=True, help="Measure every cell anew, and take none from an earlier run.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Fail a cell that takes longer.")
@pages.comparison_options
@click.option("--scheduler", metavar="tcp://HOST:PORT", help="Run the cells on a Dask cluster.")
@options.running
def compare(
    paths: tuple[str, ...],
    models: tuple[str, ...],
    planners: tuple[str, ...],
    baselines: tuple[str, ...],
    against: str | None,
    block_size: int | None,
    whole: bool,
    no_verify: bool,
    fresh: bool,
    timeout: float | None,
    scheduler: str | None,
    threads: int,
    memlimit: int | None,
    **outputs: Any,
) -> int:
    """Really encode and decode every file under every code, and rank the codes.

    A PATH is a file, a folder, or a tar or zip archive. An interrupted run goes on where it stopped.
    """
    written = [outputs[option] for option in _OUTPUTS if outputs[option] not in (None, "-")]
    resources = Resources(threads, memlimit)
    with local_crew(resources, starts_early=scheduler is None) as crew:
        comparison = Comparison(
            paths,
            models or None,
            planners=planners,
            baselines=baselines,
            against=against,
            block_size=block_size,
            whole=whole,
            verify=not no_verify,
            fresh=fresh,
            timeout=timeout,
            resources=resources,
            crew=crew,
            exclude=[*own_outputs.among(written), claim_stdout().fileno(), 2],
        )
        wanted = pages.ComparisonOutputs({document.path for document in comparison.documents}, **outputs)
        with console.progress("comparing", comparison.meter, in_bytes=False):
            results = comparison.run(scheduler)
        _tell_of(results)
        wanted.write(results, lambda: comparison.curves(results))
    own_outputs.remember(written)
    return int(any(result.error is not None for result in results))


def _tell_of(results: list[Result]) -> None:
    if resumed := sum(result.resumed for result in results):
        cells = counted(len(results), "cell")
        console.log.warning(
            f"{resumed:,} of {cells} came from an earlier run, speeds too; --fresh measures anew"
        )
    specs_by_failure: dict[tuple[str, str], list[str]] = {}
    for result in results:
        if result.error is not None:
            specs_by_failure.setdefault((result.file, result.error), []).append(result.spec)
    for (file, error), specs in list(specs_by_failure.items())[:_FAILURES_TOLD]:
        console.say(f"{file}: {specs[0]}: {error}" if len(specs) == 1 else f"{file}: {error}")
    if len(specs_by_failure) > _FAILURES_TOLD:
        console.say(f"{counted(sum(map(len, specs_by_failure.values())), 'cell')} failed in all")
