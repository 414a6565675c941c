import pytest

import mdlzip
from mdlzip import discovery
from tests.plugins.authoring import write_plugin


@pytest.fixture(autouse=True)
def _no_plugin_files(monkeypatch):
    monkeypatch.setattr(discovery, "_files", {})


@pytest.fixture
def load(tmp_path):
    """Loads source into this process as `mine.py`, in place of any earlier source."""
    return lambda *source: mdlzip.load_plugin(write_plugin(tmp_path / "mine.py", *source))
