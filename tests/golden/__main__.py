"""`python -m tests.golden` decodes every golden archive. It needs no test tools."""

import mdlzip
from mdlzip.jit.machine import host
from tests.golden import FOLDER, PLUGIN, digest, manifest

mdlzip.load_plugin(PLUGIN)
archives = manifest()["archives"]
for name, original in archives.items():
    if digest(mdlzip.decompress((FOLDER / name).read_bytes())) != original:
        raise SystemExit(f"{name} decodes to other bytes")
print(f"{len(archives)} archives decode on {host().triple} {host().cpu}")
