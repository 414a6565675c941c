"""The `mdlzip` command."""

import sys

from mdlzip.cli import console, process
from mdlzip.cli.compress import compress, decompress, root
from mdlzip.cli.models import models
from mdlzip.cli.report import report

_SUBCOMMANDS = {command.name: command for command in (compress, decompress, report, models)}


def main() -> None:
    arguments = sys.argv[1:]
    command, name = root, "mdlzip"
    if arguments and arguments[0] in _SUBCOMMANDS:
        name += f" {arguments[0]}"
        command = _SUBCOMMANDS[arguments.pop(0)]
    process.run(lambda: console.run_command(command, name, arguments))
