import json
import random
import textwrap
import time
from pathlib import Path

from tests.command import mdlzip

_WORDS = b"the code of a source is as short as its model lets it be".split()
_PLUGIN = """
import os, signal, sys, time
from mdlzip.kit import Model

class Plugin(Model):
    name = "{name}"

    def run(self, channel):
        weights = [1.0] * 128 + [0.01] * 128
{body}
        for _ in range(channel.size):
            channel.byte(weights)
"""


def text(size, seed=0):
    return b" ".join(random.Random(seed).choices(_WORDS, k=size))[:size]


def plugin(name, body="", more=""):
    """Writes a model with fixed weights, which first runs `body`."""
    path = Path(f"{name}.py").absolute()
    path.write_text(_PLUGIN.format(name=name, body=textwrap.indent(body, " " * 8)) + more)
    return path


def rows(*arguments, **options):
    """Those that the command prints as JSON."""
    return json.loads(mdlzip("compare", "--json", "-", *arguments, **options).stdout)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
