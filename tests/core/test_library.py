import array
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mdlzip
from corpora import sources

DATA = sources.draw(sources.log, 4000)


@pytest.mark.parametrize(
    "wrap", [bytearray, memoryview, lambda d: array.array("i", d), lambda d: np.frombuffer(d, "f4")]
)
def test_any_buffer_is_taken_as_its_bytes(wrap):
    assert mdlzip.decompress(mdlzip.compress(wrap(DATA))) == DATA


@pytest.mark.parametrize("data", ["text", None, 5])
def test_what_is_not_a_buffer_is_refused(data):
    with pytest.raises(TypeError):
        mdlzip.compress(data)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("ktt", "choose from: bayes, .*, ctw, .*, kt, .*, mix, .*, two-part"),
        ("kt:ordr=1", "its options are: order"),
        ("kt:order=9", "an integer from 0 to 8"),
        ("kt:order=1.5", "an integer from 0 to 8"),
        ("mix:use=none", "one of book, text, .* followed by a level"),
        ("kt:order", "name:key=value"),
        ("kt:order=1,order=2", "twice"),
        ("kt@2", "no revision 2"),
    ],
)
def test_a_bad_model_is_refused_with_what_is_valid(model, message):
    with pytest.raises(mdlzip.SpecError, match=message):
        mdlzip.compress(b"", model)


def test_calls_from_several_threads_do_not_disturb_each_other():
    inputs = [sources.draw(sources.log, 30_000, seed) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        archives = list(pool.map(mdlzip.compress, inputs))
    assert archives == list(map(mdlzip.compress, inputs))


def test_importing_loads_neither_a_compiler_nor_numpy():
    program = "import mdlzip, sys; print(*{'numba', 'llvmlite', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""


def test_an_array_of_objects_is_refused_and_not_stored_as_addresses():
    with pytest.raises(TypeError, match="Python objects"):
        mdlzip.compress(np.array(["a", "bc"], dtype=object))
    assert mdlzip.decompress(mdlzip.compress(np.ones(3, dtype=[("Odd", "u1")]))) == b"\1\1\1"


@pytest.mark.parametrize("setting", [{"block_size": "1M"}, {"threads": None}, {"memlimit": 0}])
def test_a_bad_setting_is_a_spec_error(setting):
    with pytest.raises(mdlzip.SpecError):
        mdlzip.compress(DATA, **setting)


def test_the_reports_class_counts_against_the_memory_limit():
    with pytest.raises(mdlzip.LimitError, match="the report needs"):
        mdlzip.report(bytes(1 << 20), "kt", against="markov:order=8", memlimit=20 << 20)
