"""`mdlzip report`."""

from typing import TYPE_CHECKING

import click

from mdlzip.archive.meter import Meter
from mdlzip.archive.settings import Settings
from mdlzip.archive.workers import Resources
from mdlzip.cli import console, inputs, options, pages
from mdlzip.lab.ledger import Ledger, Report, measure

if TYPE_CHECKING:
    from mdlzip.lab.portrait import Portrait

_EXAMPLES = """\b
Examples:
  mdlzip report book.txt -m kt
  mdlzip report book.txt -m snml:order=2 --json
  mdlzip report book.txt --against markov:order=3
  mdlzip report book.txt --html book.html
"""

_MOST_IN_FULL = 5  # Of the files on a page.


@click.command(epilog=_EXAMPLES, context_settings=options.HELP_NAMES)
@click.argument("names", nargs=-1, required=True, metavar="FILE...")
@options.coding
@click.option("--json", "wants_json", is_flag=True, help="Print one JSON object for each file.")
@click.option("-r", "--recursive", is_flag=True, help="Report on the files inside folders.")
@pages.options
@options.running
def report(
    names: tuple[str, ...],
    model: str | None,
    planner: str | None,
    block_size: int | None,
    level: int | None,
    against: str | None,
    wants_json: bool,
    recursive: bool,
    html: str | None,
    plot: str | None,
    force: bool,
    threads: int,
    memlimit: int | None,
) -> int:
    """Really encode each FILE (- for standard input), and show where every bit goes. No archive is kept."""
    from mdlzip.render.ledger import as_json, as_tables

    output = console.text_output()
    settings, resources = Settings(model, planner, block_size, level), Resources(threads, memlimit)
    Ledger(against)  # A bad class is bad usage, and not the failure of one file.
    wanted = pages.Pages(html, plot, force, inputs=names)
    reports: list[tuple[str, Report]] = []
    portraits: list[Portrait] = []

    def measured(source: inputs.Input, meter: Meter) -> Report:
        if not wanted.has_figures or len(portraits) == _MOST_IN_FULL:
            return measure(source.stream, settings, resources, against, meter)
        from mdlzip.lab.portrait import portray

        portraits.append(portray(source.name, source.stream, settings, resources, against, meter))
        return portraits[-1].report

    def show(name: str, result: Report) -> None:
        if wants_json:
            print(as_json(name, result), file=output)
        else:
            console.show(as_tables(name, result), output)

    def report_on(source: inputs.Input) -> None:
        meter = Meter(source.size)
        with console.progress(source.name, meter, source.stream):
            result = measured(source, meter)
        if wanted.has_figures:
            reports.append((source.name, result))
        else:
            show(source.name, result)

    status = inputs.for_each(inputs.listed(names, (lambda path: True) if recursive else None), report_on)
    if reports:
        from mdlzip.render import report_page

        try:
            wanted.write(report_page.page_title(reports), report_page.sections(reports, portraits))
        finally:  # The files come first, since a reader such as `head` may close the output.
            for each in reports:
                show(*each)
    return status
