"""Where LLVM leaves an operation undefined, or NumPy would widen it, both forms still give the same bits."""

from itertools import accumulate

import pytest

from mdlzip import ModelError
from mdlzip.kit import (
    at_least,
    bit_length,
    compiled,
    eight_bytes,
    lane_sum,
    last_lane,
    load,
    running_sums,
    scratch,
    shifted,
    store,
    table_of,
    to_int,
    zeros,
)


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


@compiled
def summed(values, output):
    store(output, 0, running_sums(load(values, 0)))
    store(output, 16, shifted(load(values, 0), last_lane(load(output, 0))))


def test_sums_of_floats_round_alike():
    values = table_of([(-3.7) ** n / 7 for n in range(16)], "f")
    native, plain = both_ways(summed, values, typecode="f")
    assert native == plain
    assert native[:16] == pytest.approx(list(accumulate(values)), rel=1e-6)
    assert native[16:] == [native[15], *values[:15]]


@compiled
def totalled(values, output):
    output[0] = lane_sum(load(values, 0))


def test_the_sum_of_all_lanes_rounds_alike():
    values = table_of([(-3.7) ** n / 7 for n in range(16)], "f")
    native, plain = both_ways(totalled, values, typecode="f")
    assert native == plain
    assert native[0] == pytest.approx(sum(values), rel=1e-6)


@compiled
def words(data, output):
    for at in range(16):
        output[at], output[16 + at] = eight_bytes(data, at), bit_length(eight_bytes(data, at))


def test_eight_bytes_are_signed_and_little_endian():
    data = bytes(9) + b"\x01\x80\xff\x7f" * 4
    numbers = [int.from_bytes(data[at : at + 8], "little", signed=True) for at in range(16)]
    expected = numbers + [64 if number < 0 else number.bit_length() for number in numbers]
    assert both_ways(words, memoryview(data), typecode="q") == [expected, expected]


class Bin:
    def __init__(self, count):
        self.count = count
        self.sums = scratch([0, 0, 0], "h")


@compiled
def filled(bins, last):
    for number in range(last + 1):
        bins[number].count += len(bins)
        bins[number].sums[number] = 7


def test_lists_of_objects_and_scratch_tables_come_back_changed():
    bins = [Bin(10), Bin(20), Bin(30)]
    filled(bins, 1)
    assert [(each.count, each.sums.tolist()) for each in bins] == [
        (13, [7, 0, 0]),
        (23, [0, 7, 0]),
        (30, [0] * 3),
    ]
    with pytest.raises(IndexError):
        filled(bins, 3)


def test_a_list_of_unlike_objects_and_a_shared_scratch_table_are_refused():
    with pytest.raises(ModelError, match="must be alike"):
        filled([Bin(1), Bin(1.5)], 0)
    first, second = Bin(1), Bin(2)
    second.sums = first.sums
    with pytest.raises(ModelError, match="two routes"):
        filled([first, second], 0)
