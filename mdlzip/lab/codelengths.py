"""What each byte costs, with or without other bytes learnt first."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdlzip import registry
from mdlzip.archive import blocks
from mdlzip.archive.blocks import Coding
from mdlzip.archive.buffers import BufferSource, Data, byte_view
from mdlzip.archive.frames import MAX_BLOCK_SIZE
from mdlzip.archive.packing import checked_plan
from mdlzip.archive.settings import Settings
from mdlzip.archive.workers import Resources
from mdlzip.archive.writer import Writer
from mdlzip.coding import run
from mdlzip.coding.alphabet import alphabet_of
from mdlzip.coding.coder import RangeCoder
from mdlzip.errors import LimitError, ModelError, SpecError
from mdlzip.model import can_be_primed
from mdlzip.registry import Method


class CodeLengths(np.ndarray[Any, np.dtype[np.float64]]):
    """An array of the bits paid for each byte. What is computed from it is an ordinary array or number."""

    parameter_bits: float
    """What belongs to no one byte. With the array's sum, it makes a report's `model_bits`."""
    model: str

    def __array_finalize__(self, source: Any) -> None:
        vars(self).update(getattr(source, "__dict__", {}))

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return result[()] if return_scalar else result

    def __reduce__(self) -> tuple[Any, ...]:
        return _labelled, (np.asarray(self), self.parameter_bits, self.model)

    def __repr__(self) -> str:
        return f"CodeLengths({np.asarray(self)}, parameter_bits={self.parameter_bits}, model={self.model!r})"


def codelengths(
    data: Data,
    model: str | None = None,
    *,
    prime: Data | None = None,
    level: int | None = None,
    planner: str | None = None,
    block_size: int | None = None,
    threads: int = 0,
    memlimit: int | None = None,
) -> CodeLengths:
    """The bits that the model pays for each byte of `data`, having first learnt `prime` free of charge."""
    settings = Settings(model, planner, block_size, level, verify=False)
    resources = Resources(threads, memlimit)
    view, learnt = byte_view(data), byte_view(b"" if prime is None else prime)
    resources.require(8 * len(view), "the array of lengths")
    if learnt:
        if block_size is not None:
            raise SpecError("the prime and the data are one block, so give prime or block_size, not both")
        return _after_priming(view, learnt, settings, resources)
    written = Writer(settings, resources, observer=Itemiser()).write(BufferSource(view))
    return _joined(len(view), ((each.method, each.encoded) for each in written))


class Itemiser:
    """A Writer's observer that wants nothing but each byte's cost."""

    itemises = True

    def memory(self, method: Coding, size: int) -> int:
        return (
            blocks.memory_needed(method, size)
            + max(map(_room_for_costs, blocks.methods_of(method)), default=8) * size
        )

    def observe(self, method: Coding, block: bytes, offset: int) -> None:
        pass


def _room_for_costs(method: Method) -> int:
    """In bytes for each byte of a block: a double for each symbol, and a few for the byte."""
    return 8 * alphabet_of(method.model).per_byte + 32


def _after_priming(
    data: memoryview, prime: memoryview, settings: Settings, resources: Resources
) -> CodeLengths:
    size = len(prime) + len(data)
    if size > MAX_BLOCK_SIZE:
        raise LimitError("the prime and the data are one block, which holds at most 1 GiB")
    method = _method_to_prime(data[: settings.full_block].tobytes(), settings)
    resources.require(Itemiser().memory(method, size), f"model {method.label}")
    encoder = run.Pass(method.model, RangeCoder(0, None), itemises=True)
    encoded = encoder.encode(b"".join([prime, data]), True, primed=len(prime))
    if (at := encoded.impossible_at) is not None and at < len(prime):
        raise ModelError(f"model {method.label} gives probability zero to the prime's byte at offset {at}")
    assert encoded.byte_bits is not None
    return _labelled(encoded.byte_bits[len(prime) :].copy(), 0.0, method.label)


def _method_to_prime(data: bytes, settings: Settings) -> Method:
    """A planner sees only the data, so that its lengths after different primes are those of one model."""
    planned = blocks.methods_of(checked_plan(settings.new_planner(), data)[1])
    method = planned[0] if planned else registry.method(settings.model_spec)
    if method.filter and not settings.has_planner:
        raise SpecError(
            f"{method.label} cannot be primed, since a filter looks at all the data; leave it out"
        )
    if not can_be_primed(type(method.model)):
        names = sorted({plugin.name for plugin, _ in registry.available() if can_be_primed(plugin)})
        raise SpecError(
            f"{method.model.name} cannot be primed, since it sends parameters and does not learn as it goes; "
            f"choose from: {', '.join(names)}"
        )
    return method._replace(filter=None, stages=method.stages[-1:])


def _joined(size: int, coded: Iterable[tuple[Coding, run.Encoded]]) -> CodeLengths:
    bits, at = np.empty(size), 0
    parameter_bits, labels = [], {}
    for method, encoded in coded:
        labels.update(dict.fromkeys(method.label.split(" + ")))
        if encoded.byte_bits is not None:
            bits[at : at + len(encoded.byte_bits)] = encoded.byte_bits
            at += len(encoded.byte_bits)
        parameter_bits.append(encoded.parameter_bits)
    return _labelled(bits, math.fsum(parameter_bits), " + ".join(labels))


def _labelled(bits: NDArray[np.float64], parameter_bits: float, model: str) -> CodeLengths:
    lengths = bits.view(CodeLengths)
    lengths.parameter_bits, lengths.model = parameter_bits, model
    return lengths
