"""A plugin that breaks its contract is named, and never leaves an archive that does not open."""

import contextlib
import math
import subprocess
import time

import psutil
import pytest

from mdlzip import ModelError, compress, decompress, report
from tests.command import COMMAND, mdlzip
from tests.plugins.authoring import TEXT, counting, write_plugin

UNREPEATABLE = {
    "randomness": counting(start="[0.01 + random.random() for _ in range(256)]"),
    "shared-state": counting(start="self.shared", members="shared = [0.05] * 256"),
    "string-hash": counting(start="[0.01 + hash(str(b)) % 100 / 100 for b in range(256)]"),
    "peeking": counting(start="[0.01 + (b in self.seen) for b in range(256)]")
    + "    seen = b''\n    def fit(self, block):\n        self.seen = block\n        return ()",
}


@pytest.mark.parametrize("source", UNREPEATABLE.values(), ids=UNREPEATABLE)
def test_a_model_that_decodes_differently_is_caught_while_compressing(tmp_path, source):
    plugin, text = write_plugin(tmp_path / "mine.py", source), tmp_path / "text"
    text.write_bytes(2 * TEXT)

    result = mdlzip("--plugin", plugin, "-m", "mine", "-T1", f"--block-size={len(TEXT)}", text, status=1)

    assert b"model mine does not decode what it encoded, in a fresh process" in result.stderr
    assert set(tmp_path.iterdir()) == {plugin, text}


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ("print('noise', end=''); 1 / 0", r"ZeroDivisionError: division by zero \(mine.py, line 10\)$"),
        ("os._exit(7)", "status 7$"),
    ],
)
def test_the_cause_of_a_failure_in_the_fresh_process_is_given(load, failure, cause):
    only_encoders_fit = "def fit(self, block): self.fitted = True; return ()"
    load(counting(f"if not hasattr(self, 'fitted'): {failure}", members=only_encoders_fit))
    with pytest.raises(ModelError, match=f"in a fresh process: .*{cause}"):
        compress(TEXT, "mine")


def test_the_fresh_process_does_not_outlive_the_command(tmp_path):
    stall = "if not hasattr(self, 'fitted'): open('pid', 'w').write(f'{os.getpid()}\\n'); time.sleep(60)"
    source = counting(stall, members="def fit(self, block): self.fitted = True; return ()")
    (tmp_path / "text").write_bytes(TEXT)
    arguments = ["--plugin", write_plugin(tmp_path / "mine.py", source), "-m", "mine", "text"]
    pid = tmp_path / "pid"
    with subprocess.Popen([*COMMAND, *arguments], cwd=tmp_path) as command:
        while not (pid.exists() and pid.read_text()):
            assert command.poll() is None
            time.sleep(0.02)
        child = psutil.Process(int(pid.read_text()))
        command.terminate()

    deadline = time.monotonic() + 20
    with contextlib.suppress(psutil.NoSuchProcess):
        while child.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)


def test_a_sound_plain_model_can_start_on_several_threads_at_once(tmp_path):
    arguments = "--plugin", write_plugin(tmp_path / "mine.py", counting()), "-T2"
    archive = mdlzip(*arguments, "-m", "mine", "--block-size=64KiB", input=500 * TEXT).stdout
    assert mdlzip(*arguments, "-d", input=archive).stdout == 500 * TEXT


def test_rm_with_an_outside_model_needs_force(tmp_path):
    plugin, text = write_plugin(tmp_path / "mine.py", counting()), tmp_path / "text"
    text.write_bytes(TEXT)
    arguments = "--plugin", plugin, "-m", "mine", "--rm", text

    assert b"needs -f" in mdlzip(*arguments, status=1).stderr
    assert set(tmp_path.iterdir()) == {plugin, text}

    mdlzip(*arguments, "-f")
    assert set(tmp_path.iterdir()) == {plugin, tmp_path / "text.mdlz"}


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("weights[3] = math.nan", "negative or NaN"),
        ("weights[3] = -1", "negative or NaN"),
        ("weights[3] = math.inf", "infinite"),
        ("weights = [0] * 256", "all zero"),
        ("weights.pop()", "exactly 256 weights"),
        ("weights.append(1)", "exactly 256 weights"),
        ("return", "stopped early"),
    ],
)
def test_bad_weights_and_stopping_early_name_the_model_and_the_offset(load, fault, reason):
    load(counting(f"if at == 7 and channel.size < 100: {fault}"))
    with pytest.raises(ModelError, match=r"model mine .*at offset 207\b") as caught:
        compress(TEXT, "mine", block_size=200)
    assert reason in str(caught.value)


def test_shares_that_fall_are_refused(load):
    # Or two answers would own the same stretch, and both seem cheap.
    load(counting("channel.expect_shares(load(table_of([0, 0.9] * 8, 'f'), 0))"))
    with pytest.raises(ModelError, match="shares of a nibble must not fall"):
        compress(TEXT, "mine")


def test_weight_zero_on_a_byte_that_comes_stores_the_block(load):
    load(counting(start="[float(byte in b'ACGT') for byte in range(256)]"))
    bases = b"GATTACA" * 10 + b"N" + b"GATTACA"

    assert decompress(compress(bases, "mine")) == bases
    result = report(bases, "mine")
    assert (result.stored_blocks, result.model_bits, result.impossible_at) == (1, math.inf, 70)


def test_printing_while_coding_does_not_reach_the_data(tmp_path):
    plugin = write_plugin(tmp_path / "mine.py", counting("print('noise'); os.write(1, b'noise')"))
    archive = mdlzip("--plugin", plugin, "-m", "mine", input=TEXT).stdout
    assert mdlzip("--plugin", plugin, "-d", input=archive).stdout == TEXT


@pytest.mark.parametrize(
    ("forward", "message"),
    [
        ("block[:5] + block[5:].upper()", "lossy/mine does not decode .* wrong byte is at offset 5"),
        ("block[:-1]", f"lossy/mine does not decode .* wrong byte is at offset {len(TEXT) - 1}"),
        ("None", "filter lossy failed: TypeError"),
    ],
)
def test_a_lossy_filter_is_caught(load, forward, message):
    lossy = f"""
        class Lossy(Filter):
            name = "lossy"
            def forward(self, block): return {forward}
            def backward(self, filtered, size): return filtered
    """
    load(counting(), lossy)
    with pytest.raises(ModelError, match=message):
        compress(TEXT, "lossy/mine")


@pytest.mark.parametrize(
    "plan",
    ["Plan(0, 'kt')", "Plan(-1, 'kt')", "Plan(len(ahead) + 1, 'kt')", "Plan(1.5, 'kt')", "None", "1 / 0"],
)
def test_a_bad_planner_is_named(load, plan):
    load(f"class Bad(Planner):\n  name = 'bad'\n  def plan(self, ahead): return {plan}")
    with pytest.raises(ModelError, match="planner bad failed"):
        compress(TEXT, planner="bad")


@pytest.mark.parametrize("failure", ["raise OSError('no table')", "sys.exit('no table')"])
def test_a_constructor_that_fails_is_named(tmp_path, failure):
    plugin = write_plugin(tmp_path / "mine.py", counting(members=f"def __init__(self): {failure}"))
    message = mdlzip("--plugin", plugin, "-m", "mine", input=TEXT, status=1).stderr
    assert b"model mine failed in its constructor" in message
    assert message.endswith(b"no table\n")


def test_a_predictor_must_say_what_it_predicts(load):
    load("class Typo(SequentialModel): name = 'typo'; predicts = 'weight'")
    with pytest.raises(ModelError, match="predicts must be 'weights', 'count tree' or 'bits', not 'weight'"):
        compress(TEXT, "typo")
