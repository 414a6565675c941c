"""`mdlzip select`."""

from typing import Any

import click

from mdlzip.archive.workers import Resources
from mdlzip.cli import console, inputs, options, pages
from mdlzip.lab.selection import Selector
from mdlzip.render.selection import as_json, sections

_EXAMPLES = """\b
Examples:
  mdlzip select genome.txt --family markov
  mdlzip select genome.txt --family tree:max_depth=6 --json
  mdlzip select flow.csv --family segments --column level --html flow.html
"""

_reading = options.together(
    click.option("--column", metavar="NAME|N", help="Read the numbers in this column or channel, from 1."),
    click.option("--precision", type=int, metavar="N", help="Keep this many decimals."),
    click.option("--delimiter", metavar="NAME", help="comma, semicolon, tab, space, pipe or none."),
    click.option("--decimal", metavar="MARK", help="The decimal mark: point or comma."),
    click.option("--header", type=int, metavar="LINE", help="The line that names the columns, or 0."),
    click.option("--missing", metavar="WHAT", help="skip leaves out empty cells and NaN. Default: refuse."),
    click.option("--bytes", "as_bytes", is_flag=True, help="Read bytes, even if the file holds numbers."),
)


@click.command(epilog=_EXAMPLES, context_settings=options.HELP_NAMES)
@click.argument("name", metavar="FILE", type=click.Path(dir_okay=False, readable=False, allow_dash=True))
@click.option(
    "--family",
    required=True,
    metavar="SPEC",
    help="markov, tree, segments, histogram or lags, with :KEY=VALUE,... as `mdlzip models` lists.",
)
@_reading
@click.option("--json", "wants_json", is_flag=True, help="Print one JSON object.")
@pages.options
@options.running
def select(
    name: str,
    family: str,
    wants_json: bool,
    html: str | None,
    plot: str | None,
    force: bool,
    threads: int,
    memlimit: int | None,
    **reading: Any,
) -> int:
    """Let MDL, AIC, BIC and others choose a model for FILE (- for standard input), and encode each choice."""
    output = console.text_output()
    selector = Selector(family, Resources(threads, memlimit), **reading)
    wanted = pages.Pages(html, plot, force, inputs=[name])

    def select_for(source: inputs.Input) -> None:
        selection = selector.of_file(source.stream)
        # The files come first, since a reader such as `head` may close the output.
        wanted.write(
            f"Model selection for {source.name}", sections(source.name, selection, with_figures=True)
        )
        if wants_json:
            print(as_json(source.name, selection), file=output)
        else:
            pages.show(sections(source.name, selection), output)

    return inputs.for_each(inputs.listed([name]), select_for)
