"""Codes a block that is split into parts. docs/format.md, "Split blocks", defines the payload."""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

from mdlzip import registry
from mdlzip.archive import streams
from mdlzip.archive.frames import MAX_BLOCK_SIZE, PART_MARK, Header, read_varint, varint
from mdlzip.archive.streams import Coded, Place
from mdlzip.coding import run, split
from mdlzip.coding.split import MAX_PARTS, Split, Stretch
from mdlzip.errors import DamagedError, ModelError
from mdlzip.registry import Method


class Parts(NamedTuple):
    """How a split block is coded. A part with no method is stored."""

    methods: Sequence[Method | None]
    stretches: Sequence[Stretch] = ()
    """Known to an encoder only. A decoder finds them in the payload."""

    @classmethod
    def planned(cls, plan: Split, block: bytes) -> "Parts":
        stretches = [Stretch(*stretch) for stretch in plan.stretches]
        if fault := split.fault_in(stretches, len(plan.models), len(block)):
            raise ModelError(fault)
        if (offset := split.first_false_copy(block, stretches)) is not None:
            raise ModelError(f"the bytes at offset {offset} are not the copy that it says they are")
        return cls([None if model is None else registry.method(model) for model in plan.models], stretches)

    @classmethod
    def stored_as(cls, spec: str) -> "Parts":
        texts = spec.split(PART_MARK)[1:]
        if len(texts) > MAX_PARTS:
            raise DamagedError(f"damaged: a header claims {len(texts)} parts, over the limit of {MAX_PARTS}")
        return cls([registry.stored_method(text) if text else None for text in texts])

    @property
    def spec(self) -> str:
        return "".join(PART_MARK + (method.spec if method else "") for method in self.methods)

    @property
    def label(self) -> str:
        labels = [method.label if method else "stored" for method in self.methods]
        return " + ".join(dict.fromkeys(labels + ["copies"] * any(s.distance for s in self.stretches)))

    @property
    def is_outside(self) -> bool:
        return any(method.is_outside for method in self.methods if method)

    def memory(self, size: int) -> int:
        """Parts are coded one after another."""
        return max(streams.memory(method, size) if method else 3 * size for method in self.methods) + size


def encode(parts: Parts, block: bytes, measure: bool, place: Place) -> Coded:
    """The choices, in the spec and in the table, are counted as parameters."""
    dealt, results, done = split.dealt(block, parts.stretches, len(parts.methods)), [], 0
    for method, pieces in zip(parts.methods, dealt, strict=True):
        size = sum(map(len, pieces))
        coded = streams.encode(method, b"".join(pieces), measure, _after(place, done)) if method else None
        results.append(coded if coded and _repays_its_spec(coded, size) else _stored(size))
        done += size
    spec = "".join(PART_MARK + coded.spec for coded in results)
    sizes = (varint(coded.filtered_size) + varint(coded.encoded.length) for coded in results if coded.spec)
    table = _stretch_table(parts) + b"".join(sizes)
    filtered_size = sum(coded.filtered_size for coded in results)
    is_all_stored = spec == PART_MARK and len(parts.stretches) == 1  # Then there is nothing to describe.
    encoded = _summed([coded.encoded for coded in results], 0 if is_all_stored else len(spec) + len(table))
    if place.itemises:
        encoded = encoded._replace(byte_bits=_byte_bits(results, parts.stretches, len(block)))
    if encoded.length < len(block) and filtered_size <= MAX_BLOCK_SIZE:
        payloads = (
            streams.store(b"".join(pieces)) if coded.encoded.stream is None else coded.encoded.stream
            for coded, pieces in zip(results, dealt, strict=True)
        )
        encoded = encoded._replace(stream=b"".join([table, *payloads]))
    return Coded(spec, filtered_size, encoded)


def decode(parts: Parts, header: Header, payload: bytes, place: Place) -> bytes:
    source = io.BytesIO(payload)
    stretches = _read_stretches(source, len(parts.methods), header.size)
    sizes = split.part_sizes(stretches, len(parts.methods))
    claims = [
        (read_varint(source), read_varint(source)) if method else (size, size)
        for method, size in zip(parts.methods, sizes, strict=True)
    ]
    if sum(filtered_size for filtered_size, _ in claims) != header.filtered_size:
        raise DamagedError("its parts' filtered sizes do not add up to the block's")
    if sum(length for _, length in claims) != len(payload) - source.tell():
        raise DamagedError("its parts' streams do not fill the payload")
    decoded: list[bytes] = []
    for method, size, (filtered_size, length) in zip(parts.methods, sizes, claims, strict=True):
        stream, after = source.read(length), _after(place, sum(map(len, decoded)))
        decoded.append(
            streams.decode(method, stream, size, filtered_size, after) if method else streams.unstore(stream)
        )
    if list(map(len, decoded)) != sizes:
        raise DamagedError("a part decodes to the wrong size")
    return split.gathered(decoded, stretches)


def _repays_its_spec(coded: Coded, size: int) -> bool:
    return coded.encoded.stream is not None and coded.encoded.length + len(coded.spec) < size


def _stored(size: int) -> Coded:
    return Coded("", size, run.Encoded(None, length=size, data_bits=8.0 * size))


def _stretch_table(parts: Parts) -> bytes:
    sources = (
        (length, len(parts.methods) - 1 + distance if distance else part)
        for length, part, distance in parts.stretches
    )
    return b"".join(varint(length) + varint(source) for length, source in sources)


def _read_stretches(source: io.BytesIO, parts: int, size: int) -> list[Stretch]:
    stretches: list[Stretch] = []
    left = size
    while left > 0 and len(stretches) <= split.most_stretches(size):
        length, number = read_varint(source), read_varint(source)
        stretches.append(
            Stretch(length, number) if number < parts else Stretch(length, distance=number - parts + 1)
        )
        left -= length
    if fault := split.fault_in(stretches, parts, size):
        raise DamagedError(fault)
    return stretches


def _after(place: Place, done_before: int) -> Place:
    watch = place.watch
    return place if watch is None else place._replace(watch=lambda done: watch(lambda: done_before + done()))


def _byte_bits(results: list[Coded], stretches: Sequence[Stretch], size: int) -> Any:
    """A stored byte costs 8 bits. A copy costs none, since the table has paid for it."""
    import numpy as np

    bits, at, used = np.zeros(size), 0, [0] * len(results)
    for length, part, distance in stretches:
        if not distance:
            costs = results[part].encoded.byte_bits
            bits[at : at + length] = 8.0 if costs is None else costs[used[part] : used[part] + length]
            used[part] += length
        at += length
    return bits


def _summed(results: list[run.Encoded], description: int) -> run.Encoded:
    return run.Encoded(
        None,
        length=description + sum(result.length for result in results),
        data_bits=sum(result.data_bits for result in results),
        parameter_bits=8 * description + sum(result.parameter_bits for result in results),
        outside_bytes=sum(result.outside_bytes for result in results),
        outside_bits=sum(result.outside_bits for result in results),
        findings=tuple(finding for result in results for finding in result.findings),
    )
