"""Turns one block into a payload and back, with the check of the original."""

import zlib
from typing import NamedTuple

from mdlzip import registry
from mdlzip.archive import splits, streams
from mdlzip.archive.frames import PART_MARK, Frame, Header
from mdlzip.archive.splits import Parts
from mdlzip.archive.streams import Place
from mdlzip.archive.workers import Resources
from mdlzip.coding import run
from mdlzip.errors import DamagedError, ModelError
from mdlzip.registry import Method

Coding = Method | Parts
"""How a block is coded, unless it is stored."""


class Packed(NamedTuple):
    """A coded block that has no place in an archive yet."""

    spec: str
    size: int
    filtered_size: int
    payload: bytes
    data_check: int
    encoded: run.Encoded

    def frame(self, previous: Header | None, is_last: bool) -> Frame:
        offset, link = (previous.end, previous.check) if previous else (0, 0)
        sizes = self.size, self.filtered_size, len(self.payload)
        return Frame(Header(offset, is_last, link, self.spec, *sizes, self.data_check), self.payload)


def stored_coding(header: Header) -> Coding | None:
    if header.is_split:
        return Parts.stored_as(header.spec)
    return registry.stored_method(header.spec) if header.spec else None


def methods_of(coding: Coding) -> list[Method]:
    return [method for method in coding.methods if method] if isinstance(coding, Parts) else [coding]


def require_memory(coding: Coding | None, size: int, resources: Resources) -> int:
    """The bytes that one block needs in either direction. Raises LimitError if that is not allowed."""
    memory = memory_needed(coding, size)
    if not resources.allows(memory):
        resources.require(memory, f"model {coding.label}" if coding else "a stored block")
    return memory


def memory_needed(coding: Coding | None, size: int) -> int:
    if coding is None:
        return 2 * size
    return coding.memory(size) if isinstance(coding, Parts) else streams.memory(coding, size)


def pack(coding: Coding, block: bytes, measure: bool, place: Place) -> Packed:
    if isinstance(coding, Parts):
        spec, filtered_size, encoded = splits.encode(coding, block, measure, place)
    else:
        spec, filtered_size, encoded = streams.encode(coding, block, measure, place)
    check = zlib.crc32(block)
    if encoded.stream is None:
        return Packed("", len(block), len(block), streams.store(block), check, encoded)
    return Packed(spec, len(block), filtered_size, encoded.stream, check, encoded)


def restore(coding: Coding | None, frame: Frame, watch: run.Watcher | None = None) -> bytes:
    """The block, with no check of the result."""
    header, place = frame.header, Place(frame.header.offset, watch)
    if coding is None:
        return streams.unstore(frame.payload)
    if isinstance(coding, Parts):
        return splits.decode(coding, header, frame.payload, place)
    return streams.decode(coding, frame.payload, header.size, header.filtered_size, place)


def unpack(coding: Coding | None, frame: Frame, watch: run.Watcher | None) -> bytes:
    try:
        block = restore(coding, frame, watch)
    except (DamagedError, ModelError) as error:
        raise DamagedError(_wrong_decoding(coding, frame.header, str(error))) from error
    if len(block) != frame.header.size or zlib.crc32(block) != frame.header.data_check:
        raise DamagedError(_wrong_decoding(coding, frame.header, "the result fails its check"))
    return block


def _wrong_decoding(coding: Coding | None, header: Header, cause: str) -> str:
    """The frame passed its own checks, so the fault most likely lies with the model."""
    message = f"the block at offset {header.offset} is intact but does not decode ({cause})"
    specs = filter(None, header.spec.split(PART_MARK))
    for method, spec in zip(methods_of(coding) if coding else (), specs, strict=False):
        for written in method.edited_since(spec):
            message += f"; {written.name} has been edited or replaced since {written.origin} wrote it"
    return message
