import os
from pathlib import Path

import pytest

from tests.cli.support import ARCHIVE, TEXT


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    # A relative cache folder would move with the working folder.
    monkeypatch.setenv("MDLZIP_CACHE_DIR", os.path.abspath(os.environ["MDLZIP_CACHE_DIR"]))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def notes():
    path = Path("notes")
    path.write_bytes(TEXT)
    return path


@pytest.fixture
def archive():
    path = Path("notes.mdlz")
    path.write_bytes(ARCHIVE)
    return path
