"""`mdlzip models`."""

import click

from mdlzip import registry
from mdlzip.cli import console, options


@click.command(context_settings=options.HELP_NAMES)
@options.plugin
def models() -> None:
    """List the models and other plugins, with their options and origins."""
    from mdlzip.render.plugins import catalogue

    output = console.text_output()
    console.show(catalogue(registry.available()), output)
