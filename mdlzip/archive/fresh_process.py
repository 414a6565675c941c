"""Decodes a block in a new interpreter, to catch an outside plugin that would not read its own output.

A new process has none of the encoder's state, and another hash seed. This module is also that process.
"""

import os
import secrets
import subprocess
import sys

from mdlzip import discovery, registry
from mdlzip.archive import blocks
from mdlzip.archive.stdout import claim_stdout
from mdlzip.errors import ModelError, describe


def confirm(method: registry.Method, packed: blocks.Packed, block: bytes, offset: int) -> None:
    """Raise ModelError unless the payload decodes to the block."""
    arguments = [packed.spec, str(packed.filtered_size), str(offset), *map(str, discovery.plugin_files())]
    environment = {
        "PYTHONHASHSEED": str(1 + secrets.randbelow(2**31)),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__, *arguments],
        input=packed.payload,
        capture_output=True,
        env=os.environ | environment,
    )
    if child.returncode:
        cause = (child.stderr.decode(errors="replace").splitlines() or [f"exit status {child.returncode}"])[
            -1
        ]
    elif child.stdout != block:
        differing = (at for at, (a, b) in enumerate(zip(block, child.stdout, strict=False)) if a != b)
        first = next(differing, min(len(block), len(child.stdout)))
        cause = f"the first wrong byte is at offset {offset + first}"
    else:
        return
    raise ModelError(f"model {method.label} does not decode what it encoded, in a fresh process: {cause}")


def _main(spec: str, size: str, offset: str, *plugin_files: str) -> None:
    with claim_stdout() as output:
        try:
            for file in plugin_files:
                discovery.load_plugin(file)
            output.write(
                blocks.restore(registry.stored_method(spec), sys.stdin.buffer.read(), int(size), int(offset))
            )
        except Exception as error:
            sys.exit(describe(error))


if __name__ == "__main__":
    _main(*sys.argv[1:])
