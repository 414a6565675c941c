"""Turns bytes into one coded stream and back, by a filter and a model. Or it stores them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from mdlzip.archive.frames import MAX_BLOCK_SIZE
from mdlzip.coding import run
from mdlzip.errors import DamagedError, ModelError, blaming
from mdlzip.model import Filter
from mdlzip.registry import Method

# A stored byte is written one higher, so that an archive stored inside another shows no frames to salvage.
_STORE = bytes([*range(1, 256), 0])
_UNSTORE = bytes([255, *range(255)])


class Place(NamedTuple):
    """Where the bytes are in the input, for messages and for progress."""

    offset: int
    watch: run.Watcher | None = None
    itemises: bool = False
    """Whether the cost of each is wanted."""


class Coded(NamedTuple):
    spec: str
    filtered_size: int
    encoded: run.Encoded
    """Its stream is None unless it is shorter than the bytes themselves."""


def store(data: bytes) -> bytes:
    return data.translate(_STORE)


def unstore(payload: bytes) -> bytes:
    return payload.translate(_UNSTORE)


def memory(method: Method, size: int) -> int:
    """The model's bytes, with those of the block, its history, and its stream."""
    with blaming(f"model {method.model.name} failed in memory"):
        return run.memory(method.model, size) + (5 if method.filter else 4) * size


def encode(method: Method, data: bytes, measure: bool, place: Place) -> Coded:
    filtered = _filtered(method, method.filter.forward, data) if method.filter else data
    watch = _scaled(place.watch, len(data), len(filtered))
    if not data:
        return Coded(method.spec, len(filtered), run.Encoded(None))
    encoded = run.encode(method.model, filtered, len(data), measure, place.offset, watch, place.itemises)
    if method.filter and place.itemises:
        encoded = _traced_back(encoded, method.filter, data, filtered)
    return Coded(method.spec, len(filtered), encoded)


def decode(method: Method, stream: bytes, size: int, filtered_size: int, place: Place) -> bytes:
    watch = _scaled(place.watch, size, filtered_size)
    data = run.decode(method.model, stream, filtered_size, place.offset, watch)
    try:
        return _filtered(method, method.filter.backward, data, size) if method.filter else data
    except ModelError as error:
        if isinstance(error.__cause__, DamagedError):  # The filter is at no fault for refusing.
            raise DamagedError(str(error.__cause__)) from None
        raise


def _filtered(method: Method, transform: Callable[..., bytes], *arguments: object) -> bytes:
    with blaming(f"filter {method.stages[0].name} failed"):
        result = bytes(transform(*arguments))
        if len(result) > MAX_BLOCK_SIZE:
            raise ModelError("its result is over the limit of 1 GiB")
    return result


def _traced_back(encoded: run.Encoded, transform: Filter, data: bytes, filtered: bytes) -> run.Encoded:
    """With the filtered bytes' costs moved to their origins. What the filter added counts as parameters."""
    import numpy as np

    with blaming(f"filter {transform.name} failed"):
        origins = transform.origins(filtered, len(data))
        if origins is None:
            raise ModelError("it has no method origins, to say which byte each of its own stands for")
        bits: Any = np.bincount(np.asarray(origins, np.int64) + 1, encoded.byte_bits, len(data) + 1)
        if len(bits) > len(data) + 1:
            raise ModelError("it gives an origin beyond the block")
    added = float(bits[0])
    return encoded._replace(
        byte_bits=bits[1:], parameter_bits=encoded.parameter_bits + added, data_bits=encoded.data_bits - added
    )


def _scaled(watch: run.Watcher | None, size: int, filtered_size: int) -> run.Watcher | None:
    """Progress is counted in bytes of the original."""
    if watch is None:
        return None
    return lambda done: watch(lambda: done() * size // max(filtered_size, 1))
