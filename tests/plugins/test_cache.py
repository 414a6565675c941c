"""The kernel cache never fails a run, and never serves stale code."""

import os
import subprocess
import sys
from importlib.metadata import version
from types import ModuleType

import pytest

from mdlzip.jit import kernel as kernels
from mdlzip.kit import compiled
from tests.command import COMMAND
from tests.plugins.authoring import TEXT

_SCRIPT = """
import math, sys
import numpy as np
from mdlzip.kit import compiled

LARGE = np.arange(200_000)  # numba would refer to an array over a megabyte by its address.

@compiled
def kernel(n):
    return LARGE[n] + round(math.exp(math.lgamma(n)) + 2.0**n)

assert kernel(5) == 5 + 24 + 32
print("cold" if "numba" in sys.modules else "warm")
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MDLZIP_CACHE_DIR", str(tmp_path / "not" / "there"))
    return tmp_path / "not" / "there"


def start(**env):
    return subprocess.Popen([sys.executable, "-c", _SCRIPT], env=os.environ | env, stdout=subprocess.PIPE)


def outcome(process):
    output = process.communicate(timeout=300)[0]
    assert process.returncode == 0
    return output.decode().strip()


def double(n):
    return 2 * n


def test_cold_starts_at_once_fill_a_missing_cache_that_only_this_cpu_uses(folder):
    # One is told to disable numba's JIT, which must not stop it compiling.
    assert "cold" in [outcome(process) for process in [start(), start(), start(NUMBA_DISABLE_JIT="1")]]
    assert len(list(folder.iterdir())) == 1
    assert outcome(start(PYTHONHASHSEED="7")) == "warm"

    other_cpu = (
        {"NUMBA_CPU_NAME": "generic"} if "NUMBA_CPU_NAME" not in os.environ else {"NUMBA_CPU_NAME": ""}
    )
    assert outcome(start(**other_cpu, NUMBA_DISABLE_JIT="1")) == "cold"
    assert len(list(folder.iterdir())) == 2


def test_an_unwritable_cache_is_only_a_miss(folder):
    folder.parent.write_text("a regular file")
    assert compiled(double)(4) == 8


@pytest.mark.parametrize(
    "damage",
    [lambda entry: b"", lambda entry: entry[:-100], lambda entry: entry[:100] + bytes(len(entry) - 100)],
    ids=["empty", "cut", "zeroed"],
)
def test_a_damaged_entry_is_replaced(folder, damage):
    compiled(double)(1)
    (entry,) = folder.iterdir()
    damaged = damage(entry.read_bytes())
    entry.write_bytes(damaged)

    assert compiled(double)(4) == 8
    assert entry.read_bytes() != damaged


def test_an_entry_under_another_key_is_not_run(folder):
    compiled(lambda n: 3 * n)(1)
    (other,) = folder.iterdir()
    compiled(double)(1)
    (entry,) = set(folder.iterdir()) - {other}
    entry.write_bytes(other.read_bytes())
    assert compiled(double)(4) == 8


_OTHER_FILE = """
import numpy as np
RATE, PAIR, STEP = 11, (0, 12), 13
ARRAY = np.zeros(5000)
ARRAY[2500] = 14

def inner(n, extra=15):
    return n + STEP + extra + 16

def callee(n):
    return inner(n)

def adder(amount):
    return lambda n: n + amount

closure = adder(17)

class Base:
    CONSTANT = 21

    def inherited(self):
        return 18 + self.CONSTANT + self.derived + self.static()

    @property
    def derived(self):
        return 22

    @staticmethod
    def static():
        return 23
"""
_KERNEL_FILE = """
import other_file
from other_file import ARRAY, PAIR, Base, callee, closure

class Part(Base):
    def method(self):
        return self.inherited() + 19

class Whole:
    def __init__(self):
        self.parts = (Part(),)

def kernel(whole):
    return callee(0) + closure(0) + other_file.RATE + PAIR[1] + ARRAY[2500] + whole.parts[0].method() + 20
"""


def test_an_edit_to_anything_that_a_kernel_reaches_takes_effect(folder, monkeypatch):
    def result(old="", new=""):
        for name, source in [("other_file", _OTHER_FILE), ("kernel_file", _KERNEL_FILE)]:
            module = ModuleType(name)
            monkeypatch.setitem(sys.modules, name, module)
            exec(source.replace(old, new), vars(module))
        return compiled(module.kernel)(module.Whole())

    numbers = range(11, 24)  # Each stands once in the sources, and the kernel adds them all.
    assert result() == result() == sum(numbers)
    assert len(list(folder.iterdir())) == 1
    for number in numbers:
        assert result(str(number), str(number + 100)) == sum(numbers) + 100, number


@pytest.mark.parametrize("library", ["numba", "llvmlite", "numpy"])
def test_the_key_covers_the_version_of(library):
    assert any(version(library) in file.read_text() for file in kernels._version_files(library))


@pytest.mark.parametrize("model", ["mix", "kt"])
def test_a_warm_run_of_a_built_in_imports_neither_numba_nor_numpy(model):
    for _ in range(2):
        command = [COMMAND[0], "-X", "importtime", *COMMAND[1:], "-m", model]
        log = subprocess.run(command, input=TEXT, capture_output=True, check=True).stderr.decode()
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "llvmlite" in imported
    assert not imported & {"numba", "numpy"}
