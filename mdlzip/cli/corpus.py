"""`mdlzip corpus list` and `mdlzip corpus fetch`."""

import os

import click

from mdlzip.archive.meter import Meter
from mdlzip.archive.stdout import claim_stdout
from mdlzip.cli import console, options
from mdlzip.lab.corpora import corpus_named, fetch_corpus, list_corpora
from mdlzip.render.text import printable

_FETCH_EXAMPLES = """\b
Examples:
  mdlzip compare "$(mdlzip corpus fetch calgary)"
  mdlzip corpus fetch silesia --into data
  mdlzip corpus fetch silesia --mirror ~/Downloads/silesia.zip
"""


@click.group(context_settings=options.HELP_NAMES, no_args_is_help=False)
def corpus() -> None:
    """List the standard corpora, or fetch one."""


@corpus.command("list", short_help="List the corpora, or the files of one.")
@click.argument("name", required=False)
@click.option("--json", "wants_json", is_flag=True, help="Print each manifest, with its hashes, as JSON.")
def list_(name: str | None, wants_json: bool) -> None:
    """List the corpora, or the addresses and files of the one called NAME."""
    from mdlzip.cli import pages
    from mdlzip.render.corpora import as_json, details, overview

    output = console.text_output()
    corpora = [corpus_named(name)] if name else list_corpora()
    if wants_json:
        print(*map(as_json, corpora), sep="\n", file=output)
    else:
        pages.show(details(corpora[0]) if name else overview(corpora), output)


@corpus.command(epilog=_FETCH_EXAMPLES, short_help="Download a corpus, and print its folder.")
@click.argument("name")
@click.option("--into", metavar="DIR", help="Put it in DIR/NAME. Default: your cache folder.")
@click.option("--mirror", metavar="URL", help="Use this archive, or a folder that has it. A path will do.")
def fetch(name: str, into: str | None, mirror: str | None) -> None:
    """Download the corpus NAME unless it is there, check each file's hash, and print its folder."""
    output, meter = claim_stdout(), Meter()
    with console.progress(name, meter):
        folder = str(fetch_corpus(name, into, mirror=mirror, meter=meter))
    # Another command needs the path's very bytes.
    output.write(os.fsencode(printable(folder) if output.isatty() else folder) + b"\n")
    output.flush()
