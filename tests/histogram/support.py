"""What the tests of the histogram and of the lags share."""

import random
import tracemalloc

import numpy as np

from mdlzip import registry
from mdlzip.coding.run import decode, encode
from mdlzip.errors import DamagedError
from mdlzip.kit import Family
from tests.numeric.test_base import coded


def integers(values):
    values = np.asarray(values)
    return (np.round(values) if values.dtype.kind == "f" else values).astype(np.int64)


def search(family, values, precision=0):
    return registry.create(Family, family).search_numbers(integers(values), precision)


def shortest(found):
    return min(found.candidates, key=lambda candidate: candidate.mdl_bits)


def model_for_int64(spec):
    return registry.method(spec + ("," if ":" in spec else ":") + "dtype=i8").model


def real_bits(spec, values):
    """Of a stream that was decoded."""
    return coded(model_for_int64(spec), integers(values).astype("<i8").tobytes())


def peak_memory(function):
    function()  # Imports and compiling are not its own.
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def refusals_of_damage(spec, values):
    """The messages for streams with one of their first bytes changed. Any other exception escapes."""
    model, block, rng = model_for_int64(spec), integers(values).tobytes(), random.Random(1)
    stream, messages = encode(model, block, len(block)).stream, set()
    for _ in range(300):
        damaged = bytearray(stream)
        damaged[rng.randrange(1, 16)] = rng.randrange(256)
        try:
            decode(model, bytes(damaged), len(block))
        except DamagedError as error:
            messages.add(str(error))
    return messages
