import importlib
import os
import sys
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, settings

# Seeded, so that a failure can be repeated. No deadline, since a first call compiles.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Keep out of the user's own cache, and share compiled kernels between workers and subprocesses.
os.environ.setdefault("MDLZIP_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache" / "kernels"))

# Its bytecode would be one more file in `mdlzip compare corpora/`.
with mock.patch.object(sys, "dont_write_bytecode", True):
    importlib.import_module("corpora.sources")
