import json
import os
import re
import signal
import subprocess
import sys
import threading

import pytest

from mdlzip import list_corpora
from tests.command import mdlzip
from tests.corpora.support import FILES, held_in, tar_of
from tests.test_docs import ROOT


@pytest.fixture
def command(server, tmp_path):
    """The real command, with the server's manifest."""
    script = (
        "import pathlib, mdlzip.cli, mdlzip.lab.corpora.manifests as manifests\n"
        f"manifests.MANIFESTS = pathlib.Path({str(tmp_path / 'manifests')!r})\n"
        "mdlzip.cli.main()"
    )
    return [sys.executable, "-c", script]


def test_fetch_prints_the_exact_path_and_nothing_else(command, tmp_path):
    into = tmp_path / "my données"
    result = mdlzip(
        "corpus", "fetch", "toy", "--into", into, command=command, env={"PYTHONIOENCODING": "ascii"}
    )
    assert (result.stdout, result.stderr) == (os.fsencode(into / "toy") + b"\n", b"")
    assert held_in(into / "toy") == FILES


def test_a_stop_during_the_download_leaves_nothing(server, command, tmp_path):
    started, stopped = threading.Event(), threading.Event()
    server.breaks_at, server.after_sending = 100_000, lambda: (started.set(), stopped.wait(60))
    with subprocess.Popen([*command, "corpus", "fetch", "toy"]) as process:
        assert started.wait(60)
        process.terminate()
    stopped.set()
    assert process.returncode == -signal.SIGTERM
    assert held_in(tmp_path / "cache") == {}


def test_a_false_calgary_fails_in_one_line(server, tmp_path):
    server.pages["/false.tar.gz"] = tar_of({"bib": b"not the bibliography"})
    mirror = f"{server.url}/false.tar.gz"
    result = mdlzip("corpus", "fetch", "calgary", "--mirror", mirror, status=1)
    assert result.stderr.decode() == f"mdlzip: cannot fetch calgary: {mirror}: bib has the wrong hash\n"
    assert result.stdout == b""
    assert held_in(tmp_path / "cache") == {}


def test_list_gives_the_published_totals_and_the_credit():
    rows = [line.split(maxsplit=3) for line in mdlzip("corpus", "list").stdout.decode().splitlines()]
    assert ["calgary", "14", "3,141,622", "Ian Witten, Tim Bell and John Cleary"] in rows
    assert ["canterbury", "11", "2,810,784", "Ross Arnold and Tim Bell"] in rows
    assert ["silesia", "12", "211,938,580", "Sebastian Deorowicz"] in rows
    assert re.search(
        rb"corpus/silesia.zip\n.*mozilla +51,220,480", mdlzip("corpus", "list", "silesia").stdout, re.S
    )
    assert b"choose from: calgary" in mdlzip("corpus", "list", "enwik", status=2).stderr


def test_the_manifests_have_a_hash_for_each_file():
    manifests = map(json.loads, mdlzip("corpus", "list", "--json").stdout.splitlines())
    hashes = {file["name"]: file["sha256"] for manifest in manifests for file in manifest["files"]}
    assert all(re.fullmatch("[0-9a-f]{64}", digest) for digest in hashes.values())
    assert hashes["pic"] == hashes["ptt5"]  # The one file that two corpora share.
    assert len(set(hashes.values())) == 14 + 11 + 12 - 1


def test_the_manual_lists_every_address():
    manual = (ROOT / "docs/corpora.md").read_text(encoding="utf-8")
    addresses = {address for corpus in list_corpora() for address in (corpus.page, *corpus.addresses)}
    assert set(re.findall("`(https://.+?)`", manual)) == addresses
