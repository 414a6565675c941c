"""On a real scheduler and two workers, which have folders of their own."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest

import mdlzip
from mdlzip.lab import cluster as clusters
from tests.comparison.support import plugin, rows, text, wait_until

dask = pytest.importorskip("distributed")


class Started(NamedTuple):
    address: str
    workers: list[subprocess.Popen]


@pytest.fixture(scope="module")
def staff(tmp_path_factory):
    """Starts a scheduler, and gives what brings its workers up to two."""
    folder, processes = tmp_path_factory.mktemp("cluster"), []
    here = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *here]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    def workers():
        return [process for process in processes[1:] if process.poll() is None]

    def staffed():
        with dask.Client(address, set_as_default=False, timeout=120) as client:
            wait_until(lambda: len(client.nthreads()) == len(workers()))
            for _ in range(2 - len(workers())):
                start("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", folder)
            client.wait_for_workers(2, timeout=120)
        return Started(address, workers())

    try:
        start("scheduler", "--port", "0", "--scheduler-file", "address.json")
        file = folder / "address.json"
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        yield staffed
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(staff):
    """Some tests kill workers, and tests may run in any order."""
    return staff()


def lengths(results):
    return [(each.file, each.spec, each.file_bits, each.model_bits, each.verified) for each in results]


def test_the_lengths_are_those_of_a_local_run_with_no_shared_disk(cluster, corpus):
    (corpus / "large").write_bytes(text(100_000) * 12)
    arguments = ["corpus", "-m", "kt:order=0..1", "--baseline", "gzip:level=1", "--fresh"]  # A relative path.
    local, remote = rows(*arguments), rows(*arguments, "--scheduler", cluster.address)
    for row in *local, *remote:
        assert row.pop("encode_seconds") > 0 < row.pop("decode_seconds")
    assert local == remote


def test_a_plugin_file_goes_along_and_its_crash_costs_no_worker(cluster, corpus, monkeypatch):
    file = plugin("sent", "if channel.size == 1500: os.kill(os.getpid(), signal.SIGSEGV)")
    mdlzip.load_plugin(file)
    expected = mdlzip.report((corpus / "a").read_bytes(), "sent", verify=False).model_bits
    with clusters.cluster(cluster.address) as executor:
        submit = executor.submit
        monkeypatch.setattr(executor, "submit", lambda *task: file.unlink(missing_ok=True) or submit(*task))
        a, b, c = mdlzip.compare(corpus, "sent", executor=executor)
    assert (a.model_bits, a.verified, b.verified) == (expected, True, True)
    assert "Segmentation fault" in c.error
    assert [worker.poll() for worker in cluster.workers] == [None, None]


def test_a_worker_that_lacks_a_plugin_says_so(cluster, corpus):
    plugin("mine")
    Path("my_models-1.0.dist-info").mkdir()
    Path("my_models-1.0.dist-info/METADATA").write_text("Name: my-models\nVersion: 1.0\n")
    Path("my_models-1.0.dist-info/entry_points.txt").write_text("[mdlzip]\nmine = mine\n")
    mine, kt = rows(corpus / "a", "-m", "mine", "-m", "kt", "--scheduler", cluster.address, status=1)
    assert "lacks the plugin my-models 1.0" in mine["error"]
    assert kt["verified"]


def test_a_worker_killed_midway_changes_no_length(cluster, corpus):
    for size in range(600, 610):
        (corpus / str(size)).write_bytes(text(size))
    mark, victim = Path("stalled").absolute(), cluster.workers[0]
    body = f"if os.getppid() == {victim.pid}: open({str(mark)!r}, 'w'); time.sleep(600)"
    body += f"\nwhile not os.path.exists({str(mark)!r}): time.sleep(0.02)"  # Or the other might do it all.
    mdlzip.load_plugin(plugin("stalls", body))
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(mdlzip.compare, corpus, ["kt", "stalls"], scheduler=cluster.address)
        wait_until(mark.exists)
        victim.kill()
        assert lengths(run.result(120)) == lengths(mdlzip.compare(corpus, ["kt", "stalls"], fresh=True))
    assert all(result.verified for result in run.result())


def test_a_result_that_never_comes_holds_up_no_other(cluster, monkeypatch):
    """As when its worker dies just after finishing it."""
    fetch, is_stuck, is_over = dask.Future.result, threading.Event(), threading.Event()

    def result(task):
        if not is_stuck.is_set():
            is_stuck.set()
            is_over.wait()
        return fetch(task)

    with clusters.cluster(cluster.address) as executor:
        monkeypatch.setattr(dask.Future, "result", result)
        try:
            first = executor.submit(abs, -1)
            wait_until(is_stuck.is_set)
            assert executor.submit(abs, -2).result(60) == 2
        finally:
            is_over.set()
        assert first.result(60) == 1


def test_a_cluster_that_loses_every_worker_is_given_up(cluster, corpus, monkeypatch):
    monkeypatch.setattr(clusters, "_DESERTED_SECONDS", 0.5)
    with clusters.cluster(cluster.address) as executor:
        for worker in cluster.workers:
            worker.kill()
            worker.wait()
        with pytest.raises(mdlzip.WorkerError, match="no workers"):
            mdlzip.compare(corpus, "kt", executor=executor)
