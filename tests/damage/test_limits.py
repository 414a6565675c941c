"""False claims and bombs are refused at once, in a process that could not afford to believe them."""

import shutil
import subprocess
import sys
import zlib

import psutil
import pytest

from mdlzip import LimitError, compress, decompress
from mdlzip.archive.frames import MAGIC, Frame, Header
from tests.command import mdlzip
from tests.damage.archives import forged, raw, stored

resource = pytest.importorskip("resource")

GIB = 1 << 30
ZEROS = bytes(900)  # To kt, this payload spells a block of zeros, even of a gibibyte.

LIBRARY = """
import sys, mdlzip
try:
    mdlzip.decompress(sys.stdin.buffer.read(), **eval(sys.argv[1]))
except mdlzip.MdlzipError as error:
    print(type(error).__name__, error)
"""


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (GIB * 3 // 4,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
    resource.setrlimit(resource.RLIMIT_FSIZE, (16 << 20,) * 2)


def claiming(size, offset=0):
    """The header of a stored block, and nothing more."""
    return Frame(Header(offset, True, 0, "", size, size, size, 0), b"").pieces()[0]


# Each is an archive, the library's keywords, its error, and the reason. Flags are named as the keywords.
CASES = {
    "name": (MAGIC + b"\1\1" + b"\xff" * 8 + b"\x7f", {}, "Damaged", "claims a model name of"),
    "name-one-over": (forged("k" * 4097, 9), {}, "Damaged", "claims a model name of 4097 bytes"),
    "block": (forged("kt", 1 << 62), {}, "Damaged", "over the limit of 1 GiB"),
    "filtered-one-over": (forged("x86/kt", 9, filtered_size=GIB + 1), {}, "Damaged", "the limit of 1 GiB"),
    "absent-payload": (claiming(GIB), {"memlimit": 4 * GIB, "max_size": GIB}, "Damaged", "cut short"),
    "order": (forged("kt:order=99", 9), {}, "Unsupported", "from 0 to 8"),
    "table": (
        forged("two-part:order=8", GIB),
        {"memlimit": 64 * GIB, "max_size": GIB},
        "Limit",
        "--memlimit",
    ),
    "one-frame-memory": (
        forged("mix", GIB, ZEROS),
        {"memlimit": GIB, "max_size": GIB},
        "Limit",
        "--memlimit",
    ),
    "one-frame-size": (forged("kt", GIB, ZEROS), {"max_size": GIB - 1}, "Limit", f"expands to {GIB} bytes"),
    "growth": (forged("x86/kt", 999, ZEROS, filtered_size=GIB), {"max_size": 999}, "Limit", "expands to"),
}


def library(archive, keywords):
    command = [sys.executable, "-c", LIBRARY, repr(keywords)]
    return subprocess.run(command, input=archive, capture_output=True, check=True, preexec_fn=capped).stdout


@pytest.mark.parametrize("name", CASES)
def test_a_false_claim_is_refused_before_it_costs_anything(name):
    archive, keywords, error, reason = CASES[name]
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in keywords.items()]

    result = mdlzip("-d", *flags, input=archive, status=1, preexec_fn=capped)
    said = library(archive, keywords).decode()

    assert result.stdout == b""
    assert reason in result.stderr.decode()
    assert said.startswith(f"{error}Error")
    assert reason in said


@pytest.fixture(scope="module")
def bomb():
    """A true archive of a mebibyte of zeros."""
    return compress(bytes(1 << 20), "kt")


def test_by_default_the_library_refuses_a_bomb_that_would_not_fit_in_memory():
    size = 32 << 20
    archive = forged("kt", size, ZEROS, count=psutil.virtual_memory().total // size)
    assert b"LimitError it expands to" in library(archive, {})


def test_by_default_the_command_refuses_a_bomb_that_would_not_fit_on_the_disk(tmp_path):
    count = shutil.disk_usage(tmp_path).free // GIB + 100
    if count > 20_000:
        pytest.skip("this disk has room for any bomb that is quick to build")
    archive = tmp_path / "bomb.mdlz"
    archive.write_bytes(forged("kt", GIB, ZEROS, count=count))
    result = mdlzip("-d", "--memlimit=8GiB", archive, status=1, preexec_fn=capped)
    assert b"free on the disk" in result.stderr
    assert list(tmp_path.iterdir()) == [archive]


@pytest.mark.parametrize("mode", [["-dc"], ["-t"], ["-dc", "--salvage"]], ids=" ".join)
def test_a_bomb_of_many_archives_in_a_file_is_refused_before_any_output(bomb, mode, tmp_path):
    (tmp_path / "bomb.mdlz").write_bytes(bomb * 2000)
    result = mdlzip(*mode, "--max-size=1GiB", tmp_path / "bomb.mdlz", status=1, preexec_fn=capped)
    assert result.stdout == b""
    assert f"over the {GIB} that --max-size allows" in result.stderr.decode()


def test_a_bomb_in_a_pipe_stops_at_the_limit(bomb):
    result = mdlzip("-d", "--max-size=2.5MiB", input=bomb * 2000, status=1)
    assert result.stdout == bytes(2 << 20)
    assert b"that --max-size allows" in result.stderr


def test_max_size_is_exact_and_defaults_to_the_memory_limit(bomb):
    assert decompress(bomb * 2, max_size=2 << 20) == bytes(2 << 20)
    with pytest.raises(LimitError, match="that max_size allows"):
        decompress(bomb * 2, max_size=(2 << 20) - 1)
    with pytest.raises(LimitError, match="that the memory limit allows"):
        decompress(bomb * 9, memlimit=8 << 20)


def test_a_block_that_the_system_cannot_hold_is_an_error_and_not_a_crash():
    archive = forged("kt", GIB, ZEROS)
    result = mdlzip("-t", "--memlimit=8GiB", input=archive, status=1, preexec_fn=capped)
    assert b"memory" in result.stderr


@pytest.mark.parametrize(
    "build",
    [
        lambda: b"".join(claiming(4 << 20, offset) for offset in range(10_000)) + bytes(8 << 20),
        lambda: (MAGIC + b"\1\1\x80\x20") * 10_000,
        lambda: b"".join(reversed(stored(*[b"x"] * 3000))),
        lambda: raw(Frame(Header(1 << 61, True, 0, "", 1, 1, 1, zlib.crc32(b"a")), b"b")),
    ],
    ids=["overlapping-payloads", "overlapping-names", "reversed", "far-offset"],
)
def test_salvage_takes_time_and_space_in_proportion_to_the_file(build):
    result = mdlzip("-d", "--salvage", "-T1", input=build(), status=1, preexec_fn=capped)
    assert b"damaged" in result.stderr or b"no block's header" in result.stderr
