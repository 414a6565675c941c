"""`mdlzip plugin check` fails each kind of broken plugin, in the right check and at the right offset."""

import json
import subprocess
import sys

import pytest

from mdlzip import SpecError
from mdlzip.kit import Model, Option
from mdlzip.lab.check.checker import CHECKS, check
from mdlzip.testing import CheckFailed, check_model
from tests.command import mdlzip
from tests.plugins.authoring import TEXT, counting, install, write_plugin

QUICK = 0.05
STASH = "stash = []\ndef fit(self, block): self.stash[:] = [block]; return ()"


def kernel(step, decorator="compiled", table="zeros(256, 'q')"):
    """The source of a compiled model, whose `step` on line 10 may use the last byte to set `chance`."""
    return f"""
        import numpy as np
        @{decorator}
        def code(channel, table):
            state, chance, byte = 1, 0.5, 0
            for at in range(8 * channel.size):
                byte = (2 * byte + channel.bit(chance)) & 255
                {step}
        class Mine(Model):
            name = "mine"
            def run(self, channel):
                code(channel, {table})
    """


@pytest.fixture
def verdict(tmp_path):
    def of(*source, spec="mine", samples=(), **settings):
        plugins = [write_plugin(tmp_path / "mine.py", *source)]
        return check(spec, samples, plugins=plugins, effort=QUICK, **settings)

    return of


def only_failure(verdict, name):
    assert list(verdict.failures) == [name], verdict
    return verdict.failures[name]


@pytest.mark.parametrize(
    "source",
    [
        counting(start="[0.01 + random.random() for _ in range(256)]"),
        counting(start="self.shared", members="shared = [0.05] * 256"),
    ],
    ids=["randomness", "shared-state"],
)
def test_a_model_that_does_not_repeat_itself_fails_the_round_trips(verdict, source):
    failure = verdict(source).failures["round_trips"]
    assert "decod" in failure.detail
    assert failure.offset is not None


def test_a_hash_of_text_fails_only_in_the_fresh_process(verdict):
    source = counting("weights = [1] * 256; weights[hash('text') % 256] += 1e4 * (at == 5)")
    assert only_failure(verdict(source), "fresh_process").offset == 5


@pytest.mark.parametrize(
    ("fault", "detail", "offset"),
    [
        ("weights[3] = math.nan", "NaN", 7),
        ("return", "it stopped early", 7),
        ("1 / 0", "ZeroDivisionError: division by zero (mine.py, line 10)", 6),  # The last that it drew.
    ],
)
def test_a_broken_contract_is_named_with_its_offset(verdict, fault, detail, offset):
    failure = only_failure(verdict(counting(f"if at == 7: {fault}")), "round_trips")
    assert detail in failure.detail
    assert (failure.input, failure.offset) == ("text", offset)


@pytest.mark.parametrize(
    ("fault", "detail"),
    [
        ("os._exit(7)", "exit status 7"),
        ("print('last words', flush=True); os.abort()", "died: Aborted, after printing 'last words'"),
        ("breakpoint()", "BdbQuit"),
    ],
)
def test_a_crash_fails_the_check_and_spares_the_checker(verdict, monkeypatch, fault, detail):
    monkeypatch.delenv("PYTHONBREAKPOINT", raising=False)
    assert detail in only_failure(verdict(counting(f"if at == 7: {fault}")), "round_trips").detail


def test_a_hang_is_stopped_and_placed(verdict):
    failure = only_failure(verdict(counting("while at == 7: time.sleep(1)"), timeout=5), "round_trips")
    assert "hangs" in failure.detail
    assert failure.offset == 7


@pytest.mark.parametrize("source", ["os._exit(0)", "import no_such_module"])
def test_a_plugin_that_does_not_load_fails(verdict, source):
    assert only_failure(verdict(source, counting()), "round_trips").input is None


def test_a_package_that_does_not_load_is_named(tmp_path):
    env = install(tmp_path, "ada", "1 / 0", counting())
    assert b"ada is skipped: ZeroDivisionError" in mdlzip("plugin", "check", "mine", env=env, status=2).stderr


def test_an_overflow_makes_plain_python_differ(verdict):
    # 3**40 is the first power past 2**63. The 40th bit ends byte 4, so it first counts for byte 5.
    source = kernel("state *= 3; chance = 0.5 if 0 < state < 3**39 + 1 else 0.1 + state % 7 / 10")
    assert only_failure(verdict(source), "plain_python").offset == 5


@pytest.mark.parametrize(
    "peek", ["self.stash[0][at]", "(channel._source or self.stash[0])[at]"], ids=["fit", "private-member"]
)
def test_peeking_breaks_the_kraft_sum(verdict, peek):
    result = verdict(counting(f"weights = [1] * 256; weights[{peek}] = 255", members=STASH))
    assert result.checks["round_trips"].status == "passed"
    assert set(result.failures) == {"fresh_process", "kraft_sum"}
    assert result.kraft_sum == pytest.approx(256 * 255 / 510)


def test_peeking_only_later_makes_codewords_overlap(verdict):
    result = verdict(counting("weights[self.stash[0][at]] += 1e6 * (at > 3)", members=STASH))
    assert "share code space" in result.failures["kraft_sum"].detail


def test_a_code_that_wastes_space_passes_as_incomplete(verdict):
    members = "def fit(self, block): return [0]"
    result = verdict(counting("at or channel.parameter(4)", members=members))
    assert result.passed
    assert result.kraft_sum == pytest.approx(1 / 4)
    assert "incomplete" in result.checks["kraft_sum"].detail


@pytest.mark.parametrize(
    ("step", "status"),
    [
        ("weights = [1e-30 if at == 9 and b else 1 for b in range(256)]", "warning"),
        ("channel._measuring &= at != 9", "failed"),
    ],
    ids=["below-the-coder", "off-the-books"],
)
def test_a_length_that_is_not_the_streams_is_placed(verdict, step, status):
    outcome = verdict(counting(step)).checks["ideal_length"]
    assert (outcome.status, outcome.offset) == (status, 9)


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (kernel("table[byte + 1] = 0", "compiled_unchecked"), 10),
        (counting("weights[256 * (channel.history[at - 1] == 255)] += 0"), 10),
    ],
    ids=["unchecked", "plain"],
)
def test_an_index_out_of_bounds_is_named_with_its_line(verdict, source, line):
    failure = verdict(source).failures["bounds"]
    assert failure.detail.endswith(f"(mine.py, line {line})")
    assert failure.input.startswith("0xff")


def test_a_negative_index_that_wraps_is_a_warning(verdict):
    result = verdict(kernel("table[byte - 1] += 1", table="np.zeros(256)"))
    assert result.passed
    assert result.checks["bounds"].status == "warning"
    assert "negative index counts from the end (mine.py, line 10)" in result.checks["bounds"].detail


def test_trusting_a_decoded_parameter_is_a_warning(verdict):
    members = "def fit(self, block): return [0]"
    outcome = verdict(counting("at or weights[channel.parameter(10**6)]", members=members)).checks["bounds"]
    assert (outcome.status, outcome.input) == ("warning", "a stream of random bits")


def test_a_model_of_few_bytes_is_tried_on_strings_of_its_own(verdict):
    step = "if at == 15 and channel.history[14]: weights[65] = random.random()"
    result = verdict(counting(step, start="[float(byte in b'ACGT') for byte in range(256)]"))
    assert result.failures["round_trips"].input == "a string that it drew itself"


def test_a_count_that_wraps_round_is_a_warning(verdict):
    outcome = verdict(counting("weights[0] %= 32", start="[1] * 256")).checks["round_trips"]
    assert (outcome.status, outcome.input, outcome.offset) == ("warning", "a run of 0x00", 31)


def test_a_sample_that_it_cannot_code_is_a_warning(verdict):
    result = verdict(counting(start="[float(b != 33) for b in range(256)]"), samples=[TEXT, b"no!"])
    assert (result.checks["round_trips"].status, result.checks["round_trips"].input) == (
        "warning",
        "sample 1",
    )


def test_a_stream_many_times_its_input_is_still_decoded(verdict):
    members = "def fit(self, block): return [0] * 900"
    step = "[channel.parameter(2**50) for _ in range(300 * (at < 3))]"
    assert verdict(counting(step, members=members)).passed


def test_a_model_that_codes_nothing_does_not_pass(verdict):
    result = verdict(counting(members="def memory(self, size): raise LimitError('never')"))
    assert "refuses every input" in only_failure(result, "round_trips").detail


def test_a_lossy_filter_fails(verdict):
    lossy = """
        class Lossy(Filter):
            name = "lossy"
            def forward(self, block): return block[:2] + block[2:].upper()
            def backward(self, filtered, size): return filtered
    """
    failure = only_failure(verdict(counting(), lossy, spec="lossy/mine"), "round_trips")
    assert (failure.input, failure.offset) == ("0x616263", 2)


def test_the_command_checks_every_block_of_a_file_and_exits_1(tmp_path):
    step = "if channel.history[max(at - 4, 0) : at] == b'rare': return"
    plugin = write_plugin(tmp_path / "mine.py", counting(step, members="def block_size(self): return 200"))
    (tmp_path / "[b]own").write_bytes(TEXT + b"rare bytes")
    command = "plugin", "check", "--plugin", plugin, "--effort", str(QUICK), "mine"

    passing = json.loads(mdlzip(*command, "--json").stdout)
    failing = mdlzip(*command, "[b]own", cwd=tmp_path, status=1)

    assert passing["passed"]
    assert {name: outcome["status"] for name, outcome in passing["checks"].items()} == dict.fromkeys(
        CHECKS, "passed"
    )
    assert passing["speed"]["decode_bytes_per_second"] > 0
    for output in (failing.stdout, failing.stderr):
        assert f"on [b]own, at offset {len(TEXT) + 4}: it stopped early".encode() in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], b"Missing command"),
        (["check", "nonesuch"], b"no model"),
        (["check", "kt", "--effort=0"], b"above 0"),
    ],
)
def test_bad_usage_exits_2(arguments, message):
    assert message in mdlzip("plugin", *arguments, status=2).stderr


class Flat(Model):
    name = "flat"
    last = Option(10**6, "the last offset that it draws")

    def run(self, channel):
        for _ in range(8 * min(channel.size, self.last + 1)):
            channel.bit(0.5)


def test_check_model_takes_a_class_or_an_instance():
    assert check_model(Flat, [TEXT], effort=QUICK).model == "flat"
    with pytest.raises(
        AssertionError, match=r"flat:last=8 fails.*\n  round_trips: on text, at offset 9"
    ) as caught:
        check_model(Flat(last=8), effort=QUICK)
    assert isinstance(caught.value, CheckFailed)


def test_check_model_knows_the_files_that_were_loaded(load):
    load(counting())
    assert check_model("mine", effort=QUICK).passed


def test_a_class_that_no_other_process_can_load_is_refused():
    class Local(Flat):
        pass

    with pytest.raises(SpecError, match="top level of a file"):
        check_model(Local)


@pytest.mark.parametrize(("guard", "status"), [("__name__ == '__main__'", 0), ("True", 1)])
def test_a_script_can_check_its_own_model_but_never_starts_checks_without_end(tmp_path, guard, status):
    last_lines = f"from mdlzip.testing import *\nif {guard}: check_model(Countingmine1, effort={QUICK})"
    script = write_plugin(tmp_path / "script.py", counting(), last_lines)
    result = subprocess.run([sys.executable, script], capture_output=True, timeout=300)
    assert result.returncode == status
    assert (b"starts a check" in result.stderr) == bool(status)
