"""Decodes a block in a new interpreter, to catch an outside plugin that would not read its own output.

A new process has none of the encoder's state, and another hash seed. This module is also that process.
"""

import os
import secrets
import subprocess
import sys
import threading

from mdlzip import discovery
from mdlzip.archive import blocks
from mdlzip.archive.frames import Frame, Header
from mdlzip.archive.stdout import claim_stdout
from mdlzip.archive.workers import die_with
from mdlzip.errors import ModelError, describe

_FAILED = 3
"""The exit status when the output is a cause and not a block. Standard error is the plugin's to litter."""


def command(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", module]


def environment() -> dict[str, str]:
    """It finds the modules that this process does, and hashes text differently."""
    hash_seed = str(1 + secrets.randbelow(2**31))
    return os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)}


def first_difference(one: bytes, other: bytes) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def confirm(method: blocks.Coding, packed: blocks.Packed, block: bytes, offset: int) -> None:
    """Raise ModelError unless the payload decodes to the block."""
    arguments = map(str, [packed.spec, packed.size, packed.filtered_size, offset, *discovery.plugin_files()])
    child = subprocess.run(
        [*command(__name__), *arguments], input=packed.payload, capture_output=True, env=environment()
    )
    if child.returncode == _FAILED and child.stdout:
        cause = child.stdout.decode(errors="replace")
    elif child.returncode:
        last_words = child.stderr.decode(errors="replace").splitlines()[-1:]
        cause = ": ".join([f"exit status {child.returncode}", *last_words])
    elif child.stdout != block:
        cause = f"the first wrong byte is at offset {offset + first_difference(block, child.stdout)}"
    else:
        return
    raise ModelError(f"model {method.label} does not decode what it encoded, in a fresh process: {cause}")


def _main(spec: str, size: str, filtered_size: str, offset: str, *plugin_files: str) -> None:
    threading.Thread(target=die_with, args=(os.getppid(),), daemon=True).start()
    with claim_stdout() as output:
        try:
            for file in plugin_files:
                discovery.load_plugin(file)
            payload = sys.stdin.buffer.read()
            header = Header(int(offset), True, 0, spec, int(size), int(filtered_size), len(payload), 0)
            output.write(blocks.restore(blocks.stored_coding(header), Frame(header, payload)))
        except Exception as error:
            output.write(describe(error).encode(errors="backslashreplace"))
            sys.exit(_FAILED)


if __name__ == "__main__":
    _main(*sys.argv[1:])
