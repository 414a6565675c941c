"""An outside model under `codelengths`, and without its check."""

import math

import pytest

import mdlzip
from tests.command import mdlzip as command
from tests.plugins.authoring import TEXT, counting, write_plugin

UNSEEDED = counting("weights[0] += random.random()")


def test_a_model_that_owns_its_loop_can_be_primed(load):
    load(counting(start="[1] * 256"))
    assert list(mdlzip.codelengths(b"ab", "mine", prime=b"aa")) == pytest.approx(
        [math.log2(258 / 3), math.log2(259)]
    )


def test_probability_zero_costs_infinity_from_there_on(load):
    load(counting(start="[0] * 97 + [1, 1] + [0] * 157"))
    assert list(mdlzip.codelengths(b"aNb", "mine")) == [1, math.inf, math.inf]
    assert list(mdlzip.codelengths(b"bN", "mine", prime=b"ab")) == [1, math.inf]
    with pytest.raises(mdlzip.ModelError, match="prime's byte at offset 1"):
        mdlzip.codelengths(b"a", "mine", prime=b"aN")


def test_a_model_that_cuts_its_block_cannot_be_primed(load):
    load(counting("at or channel.cut(2)"))
    with pytest.raises(mdlzip.ModelError, match="a primed block cannot be cut"):
        mdlzip.codelengths(TEXT, "mine", prime=TEXT)


def test_a_filter_that_changes_the_length_must_give_origins(load):
    load("""
        class Longer(Filter):
            name = "longer"
            def forward(self, block): return b"!" + block
            def backward(self, filtered, size): return filtered[1:]

        class Traced(Longer):
            name = "traced"
            def origins(self, filtered, size): return range(-1, size)
    """)
    with pytest.raises(mdlzip.ModelError, match=r"filter longer .* origins"):
        mdlzip.codelengths(b"!", "longer/laplace")
    bits = mdlzip.codelengths(b"!", "traced/laplace")
    assert (bits.parameter_bits, *bits) == pytest.approx((8, math.log2(257 / 2)))


def test_only_verify_false_lets_a_faulty_model_write(load):
    load(UNSEEDED)
    with pytest.raises(mdlzip.ModelError, match="fresh process"):
        mdlzip.compress(TEXT, "mine")
    with pytest.raises(mdlzip.DamagedError):
        mdlzip.decompress(mdlzip.compress(TEXT, "mine", verify=False))


def test_no_verify_never_removes_the_input(tmp_path):
    plugin, file = write_plugin(tmp_path / "mine.py", UNSEEDED), tmp_path / "text"
    file.write_bytes(TEXT)
    command("--plugin", plugin, "-m", "mine", "--no-verify", "--rm", "-f", file, status=2)
    command("--plugin", plugin, "-m", "mine", "--no-verify", file)
    assert file.read_bytes() == TEXT


def test_a_filter_may_leave_nothing_for_a_partial_alphabet(load):
    load("""
        class Trim(Filter):
            name = "trim"
            def forward(self, block): return block.rstrip(b"\\0")
            def backward(self, filtered, size): return filtered.ljust(size, b"\\0")
    """)
    assert mdlzip.decompress(mdlzip.compress(bytes(500), "trim/kt:alphabet=ACGT")) == bytes(500)


def test_a_plain_models_exception_names_its_line(load):
    load(counting("1 / (at - 5)"))
    with pytest.raises(mdlzip.ModelError, match=r"offset 4: ZeroDivisionError.* \(mine.py, line 10\)"):
        mdlzip.compress(TEXT, "mine")
