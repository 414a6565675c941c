"""Where LLVM leaves an operation undefined, or NumPy would widen it, both forms still give the same bits."""

import pytest

from mdlzip import ModelError
from mdlzip.kit import at_least, compiled, load, store, table_of, to_int, zeros


@compiled
def shifts(values, counts, output):
    store(output, 0, load(values, 0) << load(counts, 0))
    store(output, 16, load(values, 0) >> load(counts, 0))


@compiled
def clamped(values, output):
    store(output, 0, (at_least(load(values, 0), 0) * 0.1 + 0.7) * 0.3 + 0.9)


@compiled
def rounded(values, output):
    store(output, 0, to_int(load(values, 0)))


@compiled
def grows(number):
    return number + 1 > number


class Resetting:
    def __init__(self):
        self.count = 1

    @compiled
    def reset(self):
        self.__init__()


def both_ways(kernel, *inputs, typecode):
    outputs = zeros(32, typecode), zeros(32, typecode)
    kernel(*inputs, outputs[0])
    kernel.py_func(*inputs, outputs[1])
    return [output.tolist() for output in outputs]


def test_long_shifts_agree():
    counts = table_of([0, 1, 31, 32, 33, 64, 1000, -1] * 2, "i")
    native, plain = both_ways(shifts, table_of([-77] * 8 + [77] * 8, "i"), counts, typecode="i")
    assert native == plain


def test_an_integer_limit_keeps_float_lanes_narrow():
    native, plain = both_ways(clamped, table_of([n / 7 - 0.5 for n in range(16)], "f"), typecode="f")
    assert native == plain


@pytest.mark.parametrize("kernel", [rounded, rounded.py_func], ids=["compiled", "plain"])
@pytest.mark.parametrize("value", [1e12, -1e12, float("nan")])
def test_a_lane_that_does_not_fit_an_integer_raises(kernel, value):
    with pytest.raises(OverflowError):
        kernel(table_of([1.5] * 15 + [value], "f"), zeros(16, "i"))


def test_compiled_integers_wrap():
    assert grows(2**63 - 2)
    assert not grows(2**63 - 1)


def test_code_that_the_cache_key_cannot_see_is_refused():
    with pytest.raises(ModelError, match="cannot call __init__"):
        Resetting().reset()
