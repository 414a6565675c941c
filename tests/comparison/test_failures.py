import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import mdlzip
from mdlzip.lab.comparison import dispatcher
from tests.command import COMMAND
from tests.comparison.support import plugin, rows, text, wait_until

FAULTS = {
    "raises": ("raise ValueError('no luck')", "no luck"),
    "exits": ("os._exit(0)", "exit status 0"),
    "crashes": ("os.kill(os.getpid(), signal.SIGSEGV)", "Segmentation fault"),
    "hangs-up": ("os.closerange(3, 100); time.sleep(600)", "died"),
    "interrupts": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "asks": ("input()", "EOFError"),
}


def test_a_cell_fails_alone_however_it_fails(corpus):
    arguments = []
    for name, (fault, _) in FAULTS.items():
        arguments += "--plugin", plugin(name, f"if channel.size == 1500: {fault}"), "-m", name
    for row in rows(corpus, "-m", "kt", *arguments, "--no-verify", status=1):
        if row["bytes"] == 1500 and row["spec"] in FAULTS:
            assert FAULTS[row["spec"]][1] in row["error"]
        else:
            assert row["file_bits"] < 8 * row["bytes"] + 400


def test_a_cell_that_hangs_is_stopped_at_the_timeout(corpus):
    mdlzip.load_plugin(plugin("hangs", "time.sleep(600)"))
    results = mdlzip.compare(corpus / "a", ["hangs"], baselines=["sleep 600", "gzip"], timeout=1.5)
    assert [result.error for result in results] == ["it took over 1.5 s"] * 2 + [None]


def test_loading_a_plugin_in_a_new_worker_is_no_part_of_a_cells_time(corpus):
    mdlzip.load_plugin(plugin("heavy", more=f"if os.getpid() != {os.getpid()}: time.sleep(2.1)"))
    (result,) = mdlzip.compare(corpus / "a", "heavy", timeout=2)
    assert (result.error, result.verified) == (None, True)


def test_a_crash_in_a_batch_costs_only_its_own_cell(corpus, monkeypatch):
    monkeypatch.setattr(dispatcher, "_BATCH_SECONDS", 1000)
    for size in range(600, 620):
        (corpus / str(size)).write_bytes(text(size))
    mdlzip.load_plugin(plugin("crashes", "if channel.size == 605: os._exit(3)"))
    with ThreadPoolExecutor(1) as executor:
        results = mdlzip.compare(corpus, "crashes", executor=executor, threads=1, verify=False)
    assert [result.bytes for result in results if result.error] == [605]


CHEAT = """
class Cheat(Model):
    name = "cheat"

    def fit(self, block):
        Cheat.seen = block
        return []

    def run(self, channel):
        for byte in Cheat.seen:
            channel.byte([1.0 if each == byte else 1e-9 for each in range(256)])
"""


def test_a_plugin_that_only_its_own_process_can_decode_is_never_verified(corpus):
    mdlzip.load_plugin(plugin("hashes", "weights[32] += hash('x') % 9999 / 99", CHEAT))
    mdlzip.load_plugin(
        plugin("counts", "Plugin.n = weights[32] = getattr(Plugin, 'n', 9) + channel.size / 99")
    )
    results = mdlzip.compare(corpus, ["cheat", "hashes", "counts"], threads=1)
    assert all("does not decode" in result.error for result in results)


def test_a_stream_that_is_too_long_for_the_archive_is_decoded_all_the_same(corpus):
    (corpus / "a").write_bytes(bytes(range(128, 256)) * 9)  # The plugins give these bytes 13 bits.
    mdlzip.load_plugin(plugin("sound"))
    mdlzip.load_plugin(plugin("hashes", "weights[32] += hash('x') % 9999 / 99"))
    *good, bad = mdlzip.compare(corpus / "a", ["sound", "x86/sound", "hashes"], block_size=500, threads=1)
    assert [(result.stored_blocks, result.verified) for result in good] == [(3, True)] * 2
    assert "does not decode" in bad.error


GREEDY = """
class Greedy(Plugin):
    name = "greedy"

    def memory(self, size):
        return {900: 1, 1500: 600, 3000: 600}.get(size, 2000) << 20
"""


def test_cells_that_would_not_fit_together_take_turns(corpus):
    (corpus / "d").write_bytes(text(4000))
    body = "if channel.size > 1000: os.mkdir('turn'); time.sleep(0.5); os.rmdir('turn')"
    mdlzip.load_plugin(plugin("base", body, GREEDY))
    *fitting, too_large = mdlzip.compare(corpus, "greedy", threads=2, memlimit=1 << 30, verify=False)
    assert [result.error for result in fitting] == [None] * 3
    assert "over the limit of 1024 MiB" in too_large.error


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_nothing_behind_and_goes_on_where_it_stopped(corpus, tmp_path, number):
    script = (
        'wc -c < "$1" >> "$LOG"; [ $(wc -c < "$1") = 900 -a -e stall ] && touch stalled && sleep 600; echo x'
    )
    Path("script").write_text(script)
    Path("stall").touch()
    Path("temporary").mkdir()
    arguments = [corpus, "-m", "kt", "--baseline", "sh script {in}", "-T1"]
    environment = {"TMPDIR": str(tmp_path / "temporary"), "LOG": "log"}
    with subprocess.Popen(
        [*COMMAND, "compare", *arguments],
        env=os.environ | environment,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        wait_until(Path("stalled").exists)
        helpers = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(number)
        assert (command.communicate(timeout=60)[1], command.returncode) == (b"", -number)
    wait_until(lambda: not any(map(_is_alive, helpers)))
    assert not os.listdir("temporary")
    Path("stall").unlink()
    resumed = [row["resumed"] for row in rows(*arguments, env=environment)]
    assert resumed == [True, False] + [True] * 4
    assert Path("log").read_text().split() == ["3000", "1500", "900", "900"]


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
