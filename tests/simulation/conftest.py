import pytest

from mdlzip import discovery

PLUGIN = '''
from mdlzip.kit import AlphabetOption, Model, hookimpl


class Coin(Model):
    """A fixed coin."""

    name = "coin"
    alphabet = AlphabetOption("below2")

    def run(self, channel):
        for _ in range(channel.size):
            channel.bit(BIAS)


@hookimpl
def mdlzip_models():
    return [Coin]
'''


@pytest.fixture
def coin(tmp_path, monkeypatch):
    """Writes a plugin whose probability of a 1 is this expression."""
    monkeypatch.setattr(discovery, "_files", {})

    def write(bias):
        (tmp_path / "coin.py").write_text(PLUGIN.replace("BIAS", str(bias)))
        return tmp_path / "coin.py"

    return write
