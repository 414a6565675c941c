"""What compiled code may contain: it agrees with plain Python, or is refused at the author's line."""

import runpy
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import numpy as np
import psutil
import pytest

from mdlzip import ModelError, compress, decompress
from mdlzip.jit.kernel import NegativeIndex
from mdlzip.kit import Constant, compiled, compiled_unchecked, pick, zeros
from tests.plugins.authoring import TEXT

_KERNEL = """\
import math, numpy as np, mdlzip.kit as kit
TABLE = memoryview(bytearray(4))
def helper(a, n, state, channel):
    n += 0
    {}
def kernel(a, n, state, channel=0):
    return helper(a, n, state, channel)
"""


class State:
    RATES = (0.5, 0.25)
    NAMES = "text"

    def __init__(self):
        self.weights = np.ones(3)
        self.seen = bytearray(b"abc")
        self.names = {"unusable, and no fault": "until it is used"}
        self.count = 1
        self.flag = np.True_
        self.width = Constant(4)
        self.table = zeros(4, "q")
        self.narrow = np.array([7, 9], "int32")

    @property
    def doubled(self):
        return 2 * self.count

    @staticmethod
    def squared(n):
        return n * n

    @compiled
    def bump(self, by=2):
        self.count += by


@pytest.fixture
def kernel(tmp_path):
    def with_line(line):
        (tmp_path / "author.py").write_text(_KERNEL.format(line))
        return runpy.run_path(str(tmp_path / "author.py"))["kernel"]

    return with_line


def grid():
    return np.arange(12.0).reshape(3, 4)


@pytest.mark.parametrize(
    "line",
    [
        "a[0, :] = n; a[1, 1:3][1] += 2; return a[-1, -1] + a.T[1, 2] + len(a) + a.shape[1]",
        "a[0].fill(2); return np.sum(a[1]) + a[:, 1].sum() + a.mean() + np.argmax(a[2])",
        "return math.sqrt(n) + math.log(n) + math.exp(n) + np.log2(a[1, 1]) + n**0.5 + math.floor(n / 2)",
        "state.bump(); state.bump(n); return state.count * state.width + state.flag",
        "return state.narrow[1]",
        "state.seen[1] += n; return state.doubled + state.squared(n) + state.RATES[1] + state.seen[1]",
        "w = np.full((2, 4), 0.5); w[1] += a[2]; a[0] = w[1] / w.sum(); state.weights *= 3; a[1:] = a[:-1]",
        "return a.max() + a[1].min() + a.reshape(2, 6)[1, 1] + a.reshape(12)[7]",
    ],
    ids=[
        "slices",
        "reductions",
        "math",
        "methods",
        "narrow-result",
        "class-members",
        "new-arrays",
        "reshaping",
    ],
)
def test_usual_code_agrees_with_plain_python(kernel, monkeypatch, line):
    native, plain, states = grid(), grid(), (State(), State())
    result = compiled(kernel(line))(native, 3, state=states[0])
    monkeypatch.setenv("MDLZIP_PLAIN", "1")
    assert result == pytest.approx(compiled(kernel(line))(plain, 3, states[1]))
    assert (native == plain).all()
    assert (states[0].weights == states[1].weights).all()


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("return [n, 2][0]", "cannot make a list"),
        ("counts = {}", "cannot use a dict"),
        ("return state.names[n]", "State.names is a dict"),
        ("return state.NAMES[0]", "'NAMES' is the class's"),
        ("return np.zeroes(3)", "no attribute 'zeroes'"),
        ("return np.random.random()", "cannot draw random numbers"),
        ("return a[0] @ a[1]", "no matrix product"),
        ("np.add(a[0], a[1], a[2])", "cannot give add an output"),
        ("return a.astype(int)[0, 0]", "as a dtype, write np.int64"),
        ("return kit.window(a[0], 1, 2)[0]", "window takes a table, not an array"),
        ("kit.prefetch(a[0], n)", "prefetch takes a table"),
        ("return a[n / 2, 0]", "an index is a float"),
        ("return state.table[1:][0]", "a table has no slices"),
        ("return state.bump(1, 2)", "wrong arguments: too many"),
        ("state.fresh = 1", "fresh must be set in __init__"),
        ("state.weights = state.weights * 2", r"write weights\[:\] ="),
        ("raise ValueError(f'{n}')", "cannot make text"),
        ("print(n)", "cannot print"),
        ("import os", "cannot import"),
        ("return missing", "name 'missing' is not defined"),
        ("return state.missing", "Unknown attribute 'missing'"),
        ("return sum(state.table)", r"has no sum\(table of int64\)"),
        ("return a.flat[99]", r"cannot use \.flat"),
        ("return TABLE[0]", "cannot use a global table"),
        ("state.count = 0.5", "'count' starts as int but is given float64"),
        ("state.flag = n", "'flag' starts as bool but is given int64"),
        ("state.width = n", "cannot assign to 'width'"),
        ("state.table = a", "cannot assign to 'table'"),
        ("return helper(a, n, state, channel)", "cannot be recursive"),
    ],
)
def test_other_code_is_refused_in_a_line_that_points_at_it(kernel, line, reason):
    with pytest.raises(
        ModelError, match=rf"^cannot compile kernel: .*{reason}.* \(author.py, line 5\)$"
    ) as caught:
        compiled(kernel(line))(grid(), 3, State())
    assert len(str(caught.value)) < 250


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("return a[0].dot(a[1])", "needs numba's runtime"),
        ("state.narrow /= 2", "integers is changed in place to floats"),
        ("return n, n", "one number or nothing"),
    ],
)
def test_a_fault_of_the_whole_kernel_points_at_its_start(kernel, line, reason):
    with pytest.raises(ModelError, match=rf"{reason}.* \(author.py, line 6\)"):
        compiled(kernel(line))(grid(), 3, State())


def test_try_is_refused_since_a_caught_exception_would_leak_arrays(kernel):
    with pytest.raises(ModelError, match=r"no try statement \(author.py, line 6\)"):
        compiled(kernel("try: n //= n\n    except Exception: n = 0"))(grid(), 3, State())


def test_a_wrong_argument_to_the_channel_points_at_the_call(load):
    load("""\
        class Mine(Model):
            name = "mine"
            @compiled
            def run(self, channel):
                channel.byte(0.5)
    """)
    with pytest.raises(ModelError, match=r"model mine .* cannot compile run: .* \(mine.py, line 7\)"):
        compress(TEXT, "mine")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("return self.table", "self.table", r"is a return missing\? \(mine.py, line 5\)"),
        ("update", "updaet", r"Unknown attribute 'update' .* \(mine.py, line 5\)"),
        ("+= 1", "+= one", r"'one' is not defined \(mine.py, line 6\)"),
        ("class Counts", "@compiled\nclass Counts", "sets native = True"),
    ],
)
def test_a_fault_in_a_predictor_points_at_the_predictor(load, old, new, message):
    source = dedent("""\
        class Counts:
            def __init__(self): self.table = table_of([1] * 256, "q")
            def predict(self): return self.table
            def update(self, byte): self.table[byte] += 1
        class Mine(SequentialModel):
            name, native = "mine", True
            def predictor(self, size): return Counts()
    """)
    with pytest.raises(ModelError, match=message):  # noqa: PT012 - it may fail at either step
        load(source.replace(old, new))
        compress(TEXT, "mine")


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (2**63, "State.extra does not fit the signed 64 bits"),
        (np.ones(4)[::2], "State.extra must be contiguous"),
    ],
)
def test_an_attribute_that_cannot_be_passed_is_named(value, message):
    state = State()
    state.extra = value
    with pytest.raises(ModelError, match=message):
        state.bump()


@compiled
def touch(a, table, row, column, entry):
    a[row][column] = a[row, column] + table[entry]


@pytest.mark.parametrize("indexes", [(3, 0, 0), (0, 4, 0), (-4, 0, 0), (0, 0, 4), (0, 0, -1), (0, 0, 2**62)])
def test_an_index_out_of_bounds_is_an_error(indexes):
    touch(grid(), zeros(4, "q"), 2, 3, 3)
    with pytest.raises(IndexError):
        touch(grid(), zeros(4, "q"), *indexes)


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("a[n, 0] = 1", IndexError),
        ("return a[0][n + 1]", IndexError),
        ("return state.table[2 - n]", IndexError),
        ("return a[-1, 2 - n]", NegativeIndex),
    ],
)
def test_strict_mode_names_the_line_of_a_bad_index_even_in_unchecked_code(kernel, monkeypatch, line, error):
    monkeypatch.setenv("MDLZIP_STRICT", "1")
    strict = compiled_unchecked(kernel(line))
    strict(grid(), 2, State())
    with pytest.raises(IndexError, match=r"\(author.py, line 5\)") as caught:
        strict(grid(), 3, State())
    assert caught.type is error


@compiled
def subtract(target, source):
    target -= source


@pytest.mark.parametrize(
    "operands",
    [lambda a: (a, a[0]), lambda a: (a[1:], a[:-1]), lambda a: (a, a[:, :1].copy()), lambda a: (a[0], a[1])],
    ids=["its-own-row", "shifted", "broadcast", "apart"],
)
def test_a_change_in_place_reads_the_old_values_as_numpy_does(operands):
    native, plain = grid(), grid()
    subtract(*operands(native))
    subtract.py_func(*operands(plain))
    assert (native == plain).all()


@pytest.mark.parametrize(("target", "source"), [(4, 3), (1, 4), ((3, 4), 3), (4, (1, 4))])
def test_a_change_in_place_needs_shapes_that_fit(target, source):
    for function in subtract, subtract.py_func:
        with pytest.raises(ValueError, match="shape"):
            function(np.ones(target), np.ones(source))


@compiled
def sums(a, results):
    results[0], results[1], results[2], results[3] = a.sum(), np.sum(a[::-2]), a.mean(), (a * a).sum()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_floats_add_up_to_the_same_last_bit_as_in_numpy(dtype):
    numbers = np.random.default_rng(1).normal(size=8192).astype(dtype)
    native, plain = np.zeros((2, 4), dtype)
    for length in (*range(1, 600), 4093, 8192):
        sums(numbers[:length], native)
        sums.py_func(numbers[:length], plain)
        assert (native == plain).all(), length


@compiled
def fill_and_fail(size, rounds, fail):
    kept = np.ones(size)
    for _ in range(rounds):
        kept = kept + 1
    if fail:
        raise ValueError("with an array alive")
    return kept[size - 1]


def test_arrays_are_freed_even_after_an_exception():
    fill_and_fail(1, 1, False)
    before = psutil.Process().memory_info().rss
    assert fill_and_fail(1 << 20, 30, False) == 31  # Each array has 8 MiB.
    for _ in range(30):
        with pytest.raises(ValueError, match="alive"):
            fill_and_fail(1 << 20, 0, True)
    assert psutil.Process().memory_info().rss - before < 64 << 20


@compiled
def pick_an_array(size, first):
    chosen = pick(first, np.full(size, 1.0), np.full(size, 2.0))
    later = np.full(size, 10.0), np.full(size, 20.0)  # These would reuse its memory, were it freed.
    return chosen[size - 1] + later[0][0] + later[1][0]


def test_a_picked_array_stays_alive():
    assert (pick_an_array(300, True), pick_an_array(300, False)) == (31, 32)


def test_threads_make_arrays_side_by_side():
    with ThreadPoolExecutor(4) as threads:
        results = threads.map(lambda rounds: fill_and_fail(8, rounds, False), range(100_000, 100_016))
    assert list(results) == list(range(100_001, 100_017))


def test_every_channel_method_gives_the_same_bytes_plain_and_compiled(load, monkeypatch):
    load("""
        @compiled
        def code(channel, weights, tree, ones, high, low):
            channel.cut(2)
            favourite = channel.parameter(256)
            tree_fill(tree, 1)
            for step in range(channel.segment_start(1)):
                for segment in range(2):
                    if step % 4 == 0:
                        weights[channel.byte(weights, segment)] += 1.0
                    elif step % 4 == 1:
                        tree_add(tree, channel.counted_byte(tree, segment), 30)
                    elif step % 4 == 2:
                        for place in range(8):
                            channel.bit(0.01 if place == 0 else 0.4, segment)
                    elif channel.guess(favourite, 400_000_000, segment):
                        channel.settle(favourite, segment)
                    else:
                        channel.expect_nibble(load(ones, 0), segment)
                        byte = 16 * channel.nibble(high, segment)
                        channel.expect_shares(running_sums(splat(0.06)), segment)
                        channel.settle(byte + channel.nibble(low, segment), segment)

        class Everything(Model):
            name = "everything"

            def fit(self, block):
                return [max(block, key=block.count)]

            def run(self, channel):
                high, low = (table_of([byte >> shift & 15 for byte in range(256)], "B") for shift in (4, 0))
                ones = table_of([0.5, 0.01] + [0.7] * 14, "f")
                code(channel, table_of([0.05] * 256, "d"), zeros(TREE_SIZE, "q"), ones, high, low)
    """)
    archive = compress(TEXT, "everything")
    assert b"everything" in archive  # Not a stored block.

    monkeypatch.setenv("MDLZIP_PLAIN", "1")
    assert compress(TEXT, "everything") == archive
    assert decompress(archive) == TEXT
