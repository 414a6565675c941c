"""Runs the real command."""

import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "mdlzip"]


def mdlzip(*arguments, input=b"", env=None, status=0, command=COMMAND, **options):
    """Run it, and check its exit status and that it shows no traceback. `env` adds to the environment."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | (
        {} if "stdin" in options else {"input": input}
    )
    result = subprocess.run(
        [*command, *arguments], env=os.environ | (env or {}), timeout=300, **streams | options
    )
    assert result.returncode == status, result.stderr
    assert b"Traceback" not in (result.stderr or b"")
    return result
