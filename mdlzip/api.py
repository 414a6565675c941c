"""The Python library: its one-shot functions, and the names that it takes from below."""

import io

from mdlzip.archive.buffers import BufferSource, Data, byte_view
from mdlzip.archive.compressor import Encoder, MdlzipCompressor
from mdlzip.archive.decompressor import MdlzipDecompressor
from mdlzip.archive.file_object import MdlzipFile, open
from mdlzip.archive.meter import Meter
from mdlzip.archive.reader import OutputLimit, Reader
from mdlzip.archive.settings import Settings
from mdlzip.archive.workers import Resources
from mdlzip.coding.findings import Finding
from mdlzip.discovery import load_plugin
from mdlzip.lab.codewords import Code
from mdlzip.lab.ledger import Report, measure

__all__ = [
    "Code",
    "Finding",
    "MdlzipCompressor",
    "MdlzipDecompressor",
    "MdlzipFile",
    "Report",
    "compress",
    "decompress",
    "load_plugin",
    "open",
    "report",
]


def compress(
    data: Data,
    model: str | None = None,
    *,
    level: int | None = None,
    planner: str | None = None,
    block_size: int | None = None,
    verify: bool = True,
    threads: int = 0,
    memlimit: int | None = None,
) -> bytes:
    """The archive of `data`: the same bytes that the command writes, for any number of threads."""
    output = io.BytesIO()
    encoder = Encoder(
        Settings(model, planner, block_size, level, verify), Resources(threads, memlimit), output.write
    )
    encoder.write(data)
    encoder.finish()
    return output.getvalue()


def decompress(
    data: Data, *, max_size: int | None = None, threads: int = 0, memlimit: int | None = None
) -> bytes:
    """The original of one archive, or of several joined.

    A result over `max_size` bytes is refused before any decoding. That defaults to the memory limit.
    """
    resources = Resources(threads, memlimit)
    limit = OutputLimit.of(max_size) or OutputLimit(resources.memory(), "that the memory limit allows")
    source = io.BytesIO(
        data if isinstance(data, bytes) else byte_view(data)
    )  # It shares the memory of bytes.
    output = io.BytesIO()
    output.writelines(Reader(resources, limit).read(source))
    return output.getvalue()


def report(
    data: Data,
    model: str | None = None,
    *,
    against: str | None = None,
    level: int | None = None,
    planner: str | None = None,
    block_size: int | None = None,
    verify: bool = True,
    threads: int = 0,
    memlimit: int | None = None,
) -> Report:
    """Compress `data`, and account for every bit of the result."""
    settings, resources = Settings(model, planner, block_size, level, verify), Resources(threads, memlimit)
    return measure(BufferSource(data), settings, resources, against, Meter())
