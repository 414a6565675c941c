import math
import os
import signal
import subprocess
import sys

import psutil
import pytest

import mdlzip
from mdlzip.errors import WorkerError
from mdlzip.lab import executors
from mdlzip.lab.cluster import cluster
from mdlzip.lab.executors import ProcessPool, run_tasks


def process_of(task):
    print("a stray line")
    return task, os.getpid()


def coin_redundancy(executor):
    [row] = mdlzip.simulate("bernoulli:p=1", "coin", n=10, replicates=2, executor=executor).codes
    return row.redundancy_bits.mean


def test_workers_start_only_when_the_work_proves_long(monkeypatch):
    monkeypatch.setattr(executors, "_PATIENCE_SECONDS", math.inf)
    assert list(run_tasks(process_of, range(3), workers=2)) == [(task, os.getpid()) for task in range(3)]
    monkeypatch.setattr(executors, "_PATIENCE_SECONDS", -1)
    tasks, processes = zip(*run_tasks(process_of, range(1500), workers=2), strict=True)
    assert tasks == tuple(range(1500))
    assert os.getpid() not in processes
    assert not any(map(psutil.pid_exists, set(processes)))


def test_a_task_that_fails_or_crashes_fails_alone():
    with ProcessPool(1) as pool:
        crash, error, fine = pool.submit(os._exit, 7), pool.submit(int, "x"), pool.submit(int, "11", base=2)
    with pytest.raises(WorkerError, match="exit status 7"):
        crash.result()
    with pytest.raises(ValueError, match="invalid literal"):
        error.result()
    assert fine.result() == 3


def test_workers_get_plugin_files_as_they_now_are(coin):
    mdlzip.load_plugin(coin(0.5))
    with ProcessPool(1) as pool:
        assert coin_redundancy(pool) == pytest.approx(10)
        coin(0.25)
        assert coin_redundancy(pool) == coin_redundancy(None) == pytest.approx(20)


def test_workers_need_no_shared_disk(coin):
    class Elsewhere(ProcessPool):
        def submit(self, *arguments):
            file.unlink()
            return super().submit(*arguments)

    mdlzip.load_plugin(coin(0.5))
    with Elsewhere(1) as pool:
        for bias, bits in (0.5, 10), (0.25, 20):
            file = coin(bias)
            assert coin_redundancy(pool) == pytest.approx(bits)


UNGUARDED_SCRIPT = """
import time
from mdlzip.lab.executors import run_tasks
print("started", flush=True)
try:
    for _ in run_tasks(time.sleep, [0.6, 0, 600, 600, 600], workers=2):
        print("done", flush=True)
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize(("number", "words"), [(signal.SIGINT, "interrupted\n"), (signal.SIGKILL, "")])
def test_a_script_runs_once_and_leaves_no_worker_when_it_is_stopped(tmp_path, number, words):
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as script:
        assert [script.stdout.readline() for _ in range(3)] == ["started\n", "done\n", "done\n"]
        assert psutil.Process(script.pid).children()
        os.killpg(script.pid, number)
        assert script.communicate(timeout=60) == (words, "")  # A living worker would hold its stderr open.


def test_a_dask_cluster_gives_the_same_figures(coin):
    dask = pytest.importorskip("distributed")
    mdlzip.load_plugin(coin(0.25))
    asked = {"source": "bernoulli", "models": ["coin", "kt"], "n": [10, 100], "replicates": 60}
    here = dict.fromkeys(("dashboard_address", "worker_dashboard_address"), "127.0.0.1:0")
    with (
        dask.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", protocol="tcp://", **here
        ) as local,
        cluster(local.scheduler_address) as executor,
    ):
        assert mdlzip.simulate(**asked, executor=executor) == mdlzip.simulate(**asked, threads=1)
