"""Keeps stray prints out of a stream of data."""

import functools
import os
from typing import BinaryIO


@functools.cache
def claim_stdout() -> BinaryIO:
    """The real standard output. From now on, whatever else is printed to it goes to standard error."""
    output = open(os.dup(1), "wb")  # noqa: SIM115 - it stays open for the life of the process
    os.dup2(2, 1)
    return output
