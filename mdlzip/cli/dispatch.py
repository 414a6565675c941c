"""Chooses the subcommand that the first word names, or else the main command."""

import importlib
import os
import sys

from mdlzip.cli import console, process
from mdlzip.cli.compress import root

# Each is imported only when it is named, so that none slows the others' start.
_MODULE_OF = {
    "compare": "compare",
    "compress": "compress",
    "corpus": "corpus",
    "decompress": "compress",
    "models": "models",
    "plugin": "plugin",
    "report": "report",
    "select": "select",
    "simulate": "simulate",
}


def dispatch() -> None:
    arguments = sys.argv[1:]
    command, name = root, "mdlzip"
    if arguments and arguments[0] in _MODULE_OF:
        word = arguments.pop(0)
        module = importlib.import_module(f"mdlzip.cli.{_MODULE_OF[word]}")
        command, name = getattr(module, word), f"mdlzip {word}"
        if os.path.isfile(word):  # As after `mdlzip *`, which would otherwise pass over it in silence.
            console.say(f"{word} is taken as a command; for the file of that name, write ./{word}")
    process.run(lambda: console.run_command(command, name, arguments))
