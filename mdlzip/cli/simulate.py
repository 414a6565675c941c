"""`mdlzip simulate`."""

import contextlib
from typing import Any, get_args

import click

from mdlzip.archive.meter import Meter
from mdlzip.cli import console, options, pages
from mdlzip.lab import simulation
from mdlzip.lab.cluster import cluster
from mdlzip.lab.simulation.records import StudyName
from mdlzip.lab.sources import SOURCES
from mdlzip.render.simulation import as_json, sections

_SOURCES = "\n".join(f"  {source()}" for source in SOURCES.values())
_EPILOG = f"""\b
Sources, with their defaults:
{_SOURCES}

\b
Examples:
  mdlzip simulate bernoulli:p=0.3 -m kt -m nml -n 10..100000 --html coin.html
  mdlzip simulate markov:symbols=3,order=2 --replicates 50 --json
  mdlzip simulate bernoulli --study risk
  mdlzip simulate bernoulli --study complexity --eta 0.5 --points 0.2,0.5,0.8
"""


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]


@click.command(epilog=_EPILOG, context_settings=options.HELP_NAMES)
@click.argument("source")
@click.option(
    "-m", "--model", "models", metavar="SPEC", multiple=True, help="A code to try. Repeat it for more."
)
@click.option(
    "-n",
    metavar="SIZES",
    default="10..10000",
    show_default=True,
    help="Sample sizes: a range, or 100,200,400.",
)
@click.option(
    "--replicates", metavar="N", type=int, help="Samples of each size. Default: 100, or 20 for piecewise."
)
@click.option(
    "--seed", metavar="N", default=0, show_default=True, help="The same seed gives the same figures."
)
@click.option(
    "--study",
    type=click.Choice(get_args(StudyName)),
    help="Default: risk for regression, regret for monotone, and otherwise redundancy.",
)
@click.option("--eta", type=float, metavar="RATE", help="Complexity: the learning rate. Default: 0.5.")
@click.option("--points", type=_numbers, metavar="P,P,...", help="Complexity: a finite class of coins.")
@click.option(
    "--luckiness", type=_numbers, metavar="A,B", help="Complexity: imagined ones and zeros. Default: 1,1."
)
@click.option("--json", "wants_json", is_flag=True, help="Print one JSON object.")
@pages.options
@click.option("--scheduler", metavar="tcp://HOST:PORT", help="Run the replicates on a Dask cluster.")
@options.running
def simulate(
    source: str,
    wants_json: bool,
    html: str | None,
    plot: str | None,
    force: bool,
    scheduler: str | None,
    **asked: Any,
) -> None:
    """Draw seeded samples from a known SOURCE, and measure the redundancy and risk of codes on them."""
    output, wanted, meter = console.text_output(), pages.Pages(html, plot, force), Meter()
    with (
        contextlib.nullcontext() if scheduler is None else cluster(scheduler) as executor,
        console.progress(source, meter, in_bytes=False),
    ):
        result = simulation.simulate(source, **asked, executor=executor, meter=meter)
    if wants_json:
        print(as_json(result), file=output)
    else:
        pages.show(sections(result), output)
    wanted.write(
        f"{result.study.capitalize()} on the source {result.source.partition(':')[0]}", sections(result)
    )
