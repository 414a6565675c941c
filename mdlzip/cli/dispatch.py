"""Chooses the subcommand that the first word names, or else the main command."""

import os
import sys

from mdlzip.cli import console, process
from mdlzip.cli.compress import compress, decompress, root
from mdlzip.cli.models import models
from mdlzip.cli.report import report

_SUBCOMMANDS = {command.name: command for command in (compress, decompress, report, models)}


def dispatch() -> None:
    arguments = sys.argv[1:]
    command, name = root, "mdlzip"
    if arguments and arguments[0] in _SUBCOMMANDS:
        word = arguments.pop(0)
        command, name = _SUBCOMMANDS[word], f"mdlzip {word}"
        if os.path.isfile(word):  # As after `mdlzip *`, which would otherwise pass over it in silence.
            console.say(f"{word} is taken as a command; for the file of that name, write ./{word}")
    process.run(lambda: console.run_command(command, name, arguments))
