import re
from pathlib import Path

import pytest

from mdlzip import discovery

ROOT = Path(__file__).parents[2]


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs/select.md").read_text("utf-8"), re.DOTALL)


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Loads the manual's plugin, with each piece of its text replaced by the next."""
    monkeypatch.setattr(discovery, "_files", {})

    def load(*edits):
        source = blocks("python")[-1]
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in source
            source = source.replace(old, new)
        (tmp_path / "coins.py").write_text(source)
        discovery.load_plugin(tmp_path / "coins.py")

    return load
