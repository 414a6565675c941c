"""Turns one block into a payload and back: filter, model, and the check of the original."""

import zlib
from collections.abc import Callable
from typing import NamedTuple

from mdlzip import spec
from mdlzip.archive.frames import MAX_BLOCK_SIZE, Frame, Header
from mdlzip.archive.workers import Resources
from mdlzip.coding import run
from mdlzip.errors import DamagedError, ModelError, blaming
from mdlzip.registry import Method

# A stored byte is written one higher, so that an archive stored inside another shows no frames to salvage.
_STORE = bytes([*range(1, 256), 0])
_UNSTORE = bytes([255, *range(255)])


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


def require_memory(method: Method | None, size: int, resources: Resources) -> int:
    """The bytes that one block needs in either direction. Raises LimitError if that is not allowed."""
    memory = memory_needed(method, size)
    resources.require(memory, f"model {method.label}" if method else "a stored block")
    return memory


def memory_needed(method: Method | None, size: int) -> int:
    """The model's bytes, with those of the block, its history, and its stream."""
    if method is None:
        return 2 * size
    with blaming(f"model {method.model.name} failed in memory"):
        return int(method.model.memory(size)) + (5 if method.filter else 4) * size


def pack(method: Method, block: bytes, offset: int, measure: bool, watch: run.Watcher | None) -> Packed:
    filtered = _apply(method, method.filter.forward, block) if method.filter else block
    encoded = (
        run.encode(method.model, filtered, len(block), measure, offset, watch) if block else run.Encoded(None)
    )
    check = zlib.crc32(block)
    if encoded.stream is None:
        return Packed("", len(block), len(block), block.translate(_STORE), check, encoded)
    return Packed(method.spec, len(block), len(filtered), encoded.stream, check, encoded)


def restore(method: Method, stream: bytes, size: int, offset: int, watch: run.Watcher | None = None) -> bytes:
    """Decode a stream to `size` bytes and undo the filter, with no check of the result."""
    filtered = run.decode(method.model, stream, size, offset, watch)
    return _apply(method, method.filter.backward, filtered) if method.filter else filtered


def unpack(method: Method | None, frame: Frame, watch: run.Watcher | None) -> bytes:
    header = frame.header
    try:
        if method is None:
            block = frame.payload.translate(_UNSTORE)
        else:
            block = restore(method, frame.payload, header.filtered_size, header.offset, watch)
    except (DamagedError, ModelError) as error:
        raise DamagedError(_wrong_decoding(method, header, str(error))) from error
    if len(block) != header.size or zlib.crc32(block) != header.data_check:
        raise DamagedError(_wrong_decoding(method, header, "the result fails its check"))
    return block


def _apply(method: Method, transform: Callable[[bytes], bytes], block: bytes) -> bytes:
    with blaming(f"filter {method.stages[0].name} failed"):
        result = bytes(transform(block))
        if len(result) > MAX_BLOCK_SIZE:
            raise ModelError("its result is over the limit of 1 GiB")
    return result


def _wrong_decoding(method: Method | None, header: Header, cause: str) -> str:
    """The frame passed its own checks, so the fault most likely lies with the model."""
    message = f"the block at offset {header.offset} is intact but does not decode ({cause})"
    for written, installed in zip(spec.parse(header.spec), method.stages, strict=True) if method else ():
        if written.origin != installed.origin:
            message += f"; {written.name} has been edited or replaced since {written.origin} wrote it"
    return message
