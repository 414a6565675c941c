import pytest

from mdlzip import discovery
from mdlzip.lab.comparison import store
from tests.comparison.support import text


@pytest.fixture(autouse=True)
def apart(tmp_path, monkeypatch):
    """The library starts with no results and no plugins, in a folder of its own."""
    monkeypatch.setattr(store, "_path", lambda: tmp_path / "store.sqlite")
    monkeypatch.setattr(discovery, "_files", {})
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def corpus(tmp_path):
    """The command shares its store among tests, so each test's files are its own."""
    folder = tmp_path / "corpus"
    folder.mkdir()
    for name, size in ("a", 900), ("b", 3000), ("c", 1500):
        (folder / name).write_bytes(text(size, f"{tmp_path}{name}{tmp_path.stat().st_ctime_ns}"))
    return folder
