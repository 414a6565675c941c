"""Builds archives frame by frame, sound or not."""

import functools
import io
import zlib

from corpora import sources
from mdlzip import registry
from mdlzip.archive import blocks
from mdlzip.archive.frames import Frame, Header
from mdlzip.archive.reader import OutputLimit, Reader
from mdlzip.archive.salvage import salvage
from mdlzip.archive.workers import Resources

BLOCK = 160
_EVERY_KIND = [
    ("mix", sources.log),
    ("kt:order=1", sources.weather),
    ("kt", sources.noise),  # Which is stored.
    ("x86/kt", sources.machine_code),
    ("two-part", sources.loaded_die),
]


def raw(frame):
    return b"".join(frame.pieces())


def framed(parts):
    """The frames of one archive, from pairs of a model and a block."""
    frames = []
    for number, (model, block) in enumerate(parts, 1):
        packed = blocks.pack(registry.method(model), block, False, blocks.Place(0))
        frames.append(packed.frame(frames[-1].header if frames else None, number == len(parts)))
    return frames


@functools.cache
def sample(seed=0):
    """Five blocks, each coded another way, and the bytes of their frames."""
    parts = [(model, sources.draw(source, BLOCK, seed)) for model, source in _EVERY_KIND]
    return tuple(block for _, block in parts), tuple(map(raw, framed(parts)))


def stored(*originals):
    """The bytes of the frames of one archive of stored blocks. It needs no kernel to write or read."""
    frames, previous = [], None
    for number, block in enumerate(originals, 1):
        payload = bytes((byte + 1) % 256 for byte in block)
        packed = blocks.Packed("", len(block), len(block), payload, zlib.crc32(block), None)
        frames.append(packed.frame(previous, number == len(originals)))
        previous = frames[-1].header
    return list(map(raw, frames))


def forged(spec, size, payload=b"", *, filtered_size=None, data_check=0, count=1):
    """An archive that passes its header and payload checks, whatever it claims."""
    frames, offset, link = [], 0, 0
    sizes = size, size if filtered_size is None else filtered_size, len(payload)
    for number in range(1, count + 1):
        header = Header(offset, number == count, link, spec, *sizes, data_check)
        frames.append(raw(Frame(header, payload)))
        offset, link = header.end, header.check
    return b"".join(frames)


def flipped(data, at, bit=0):
    changed = bytearray(data)
    changed[at] ^= 1 << bit
    return bytes(changed)


def small_reader():
    return Reader(Resources(1, 256 << 20), OutputLimit(4 << 20, "that the tests allow"))


def salvaged(archive):
    """What salvage writes, and what it lists as lost."""
    losses = []
    return b"".join(salvage(io.BytesIO(archive), small_reader(), losses)), losses


def without(losses, *originals):
    """The originals of joined archives, less the ranges that salvage lists."""
    kept = [bytearray(original) for original in originals]
    for archive, start, end in reversed(losses):
        del kept[archive - 1][start:end]
    return b"".join(kept)
