"""Flags, subcommands, the listing and the exit status."""

import io
import re
from pathlib import Path

import pytest

import mdlzip as library
from mdlzip.archive.frames import Frame, read_frames
from mdlzip.cli.compress import root
from mdlzip.cli.options import Size
from tests.cli.support import ARCHIVE, KT, TEXT, complaint, names, unpacked
from tests.command import mdlzip

FLAGS = [
    "-d --decompress", "-c --stdout", "-o --output", "-k --keep", "-f --force", "-r --recursive", "-t --test",
    "-l --list", "-T --threads", "-v --verbose", "-q --quiet", "-M --memlimit", "-V --version", "-m --model",
]  # fmt: skip


def test_help_shows_examples_and_each_flag_short_and_long():
    text = mdlzip("--help").stdout.decode()
    assert "Examples:" in text
    assert [pair for pair in FLAGS if pair.replace(" ", ", ") not in text] == []


def test_the_manual_lists_every_flag():
    manual = (Path(__file__).parents[2] / "docs" / "command.md").read_text()
    flags = [flag for option in root.params for flag in option.opts if flag.startswith("-")]
    assert [flag for flag in flags if not re.search(f"`{flag}[` ]", manual)] == []


def test_version_names_the_release():
    assert mdlzip("--version").stdout == f"mdlzip {library.__version__}\n".encode()


def test_the_default_model_round_trips_and_writes_what_the_library_does(notes):
    mdlzip("notes")
    assert Path("notes.mdlz").read_bytes() == library.compress(TEXT)
    assert mdlzip("-dc", "notes.mdlz").stdout == TEXT


def test_the_spelled_out_commands_and_long_flags_round_trip(notes):
    mdlzip("compress", "--model", "kt", "--keep", "--rm", "--force", "--output", "packed", "notes")
    assert mdlzip("decompress", "--stdout", "packed").stdout == TEXT
    assert names() == ["notes", "packed"]


def test_models_lists_the_built_ins():
    assert {"mix", "kt", "snml", "two-part"} <= set(mdlzip("models").stdout.decode().split())


def test_a_file_named_like_a_command_is_not_passed_over_in_silence(notes):
    Path("compress").write_bytes(TEXT)
    assert "./compress" in complaint(mdlzip("compress", "notes", *KT))
    mdlzip(*KT, "compress")
    assert unpacked("compress.mdlz") == TEXT


def test_t_checks_and_writes_nothing(archive):
    result = mdlzip("-t", archive)
    assert result.stdout + result.stderr == b""
    Path("cut.mdlz").write_bytes(ARCHIVE[:-1])
    lines = mdlzip("--test", "--verbose", "cut.mdlz", archive, status=1).stderr.decode().splitlines()
    assert lines[0].startswith("mdlzip: cut.mdlz: damaged")
    assert lines[1:] == [f"mdlzip: notes.mdlz: intact, {len(TEXT):,} bytes"]
    assert names() == ["cut.mdlz", "notes.mdlz"]


def test_v_gives_both_sizes(notes):
    assert f"notes: {len(TEXT):,} bytes to {len(ARCHIVE):,}," in complaint(mdlzip(*KT, "-v", "notes"))


def test_q_hides_warnings_and_not_errors(notes):
    assert "missing" in complaint(mdlzip(*KT, "-qc", "--rm", "notes", "missing", status=1))


def test_the_report_flag_prints_the_commands_report_on_stderr_and_leaves_the_archive_alone(notes):
    result = mdlzip(*KT, "-c", "--report", "notes")
    assert result.stdout == ARCHIVE
    assert result.stderr == mdlzip("report", *KT, "notes").stdout != b""


def test_the_listing_shows_the_blocks_that_block_size_asks_for(notes):
    mdlzip(*KT, "--block-size", "4KiB", "notes")
    rows = [line.split() for line in mdlzip("-lv", "notes.mdlz").stdout.decode().splitlines()[1:]]
    assert [(row[0], int(row[2])) for row in rows] == [
        ("#1", 4096),
        ("#2", len(TEXT) - 4096),
        ("2", len(TEXT)),
    ]
    assert int(rows[0][1]) + int(rows[1][1]) == int(rows[2][1]) == Path("notes.mdlz").stat().st_size
    assert rows[2][4].startswith("kt@1")


def test_the_listing_needs_neither_the_plugin_nor_a_payload_that_decodes():
    ((header, payload),) = read_frames(io.BytesIO(ARCHIVE))
    foreign = b"".join(Frame(header._replace(spec="absent@7"), bytes(len(payload))).pieces())
    row = mdlzip("--list", input=foreign).stdout.decode().splitlines()[1].split()
    assert row[:3] + row[4:] == ["1", str(len(foreign)), str(len(TEXT)), "absent@7", "(stdin)"]


@pytest.mark.parametrize("arguments", ["--help", "-l notes.mdlz"])
def test_help_and_the_listing_load_no_compiler(archive, arguments):
    imports = mdlzip(*arguments.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert b"click" in imports
    assert not re.search(b"numba|llvmlite", imports)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("--nonsense", "--nonsense"),
        ("-m nonsense", "nonsense"),
        ("-m kt:order=x", "order"),
        ("-T -1", "--threads"),
        ("--block-size 0", "block size"),
        ("--memlimit lots", "lots"),
        ("-c -o out", "-o"),
        ("-o out notes", "one input"),
        ("-t -l", "-l"),
        ("-d --report", "--report"),
        ("--report --against nonsense", "nonsense"),
    ],
)
def test_bad_usage_exits_2_with_one_line_and_touches_nothing(notes, arguments, named):
    result = mdlzip(*arguments.split(), "notes", status=2)
    assert named in complaint(result)
    assert (result.stdout, names()) == (b"", ["notes"])


@pytest.mark.parametrize(
    ("text", "size"), [("4096", 4096), ("64k", 64 << 10), ("2MB", 2 << 20), ("1.5GiB", 3 << 29)]
)
def test_every_size_suffix_is_a_power_of_1024(text, size):
    assert Size().convert(text, None, None) == size
