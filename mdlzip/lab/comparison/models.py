"""A document's trip through one of mdlzip's own codes: `report`'s encode, with each block decoded."""

import contextlib
import io
from collections.abc import Callable
from typing import IO

from mdlzip.archive.blocks import memory_needed, restore
from mdlzip.archive.frames import Frame, read_frames
from mdlzip.archive.reader import Reader
from mdlzip.archive.settings import Settings
from mdlzip.archive.workers import Resources
from mdlzip.archive.writer import Writer, Written
from mdlzip.coding import run
from mdlzip.coding.stopwatch import Stopwatch, aside
from mdlzip.errors import DamagedError, ModelError
from mdlzip.lab.comparison.findings import packed
from mdlzip.lab.comparison.trips import Original, Trip
from mdlzip.lab.ledger import Ledger
from mdlzip.registry import Method

Decoder = Callable[[Frame, Resources], tuple[bytes, float]]


class _Untimed:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def read(self, size: int) -> bytes:
        with aside():
            return self._stream.read(size)


class _Wire:
    """Turns each frame into the archive's bytes and parses those, so that nothing else reaches a decoder."""

    def __init__(self) -> None:
        self._bytes = io.BytesIO()
        self._frames = read_frames(self._bytes)

    def carry(self, frame: Frame) -> Frame:
        self._bytes.seek(0)
        self._bytes.writelines(frame.pieces())
        self._bytes.truncate()
        self._bytes.seek(0)
        return next(self._frames)


def trip(
    source: IO[bytes], again: IO[bytes], writer: Writer, ledger: Ledger, decoder: Decoder | None
) -> Trip:
    """`source` and `again` hold the same bytes, and `writer` is observed by `ledger`."""
    encoding, decode_seconds, findings = Stopwatch(), 0.0, []
    original, wire = Original(again), _Wire()
    with encoding:
        for written in writer.write(_Untimed(source)):
            with aside():
                if written.encoded.findings:
                    findings.append((written.frame.header.offset, packed(written.encoded.findings)))
                ledger.add(written._replace(encoded=written.encoded._replace(findings=())))
                if decoder:
                    frame = wire.carry(written.frame)
                    block, seconds = decoder(_as_coded(frame, written, writer.resources), writer.resources)
                    original.expect(block)
                    decode_seconds += seconds
                    del frame, block
                del written
    if decoder:
        original.expect_end()
    figures = {key: value for key, value in vars(ledger.report()).items() if key not in ("bytes", "findings")}
    return Trip(figures, findings, encoding.seconds, decode_seconds if decoder else None)


def _as_coded(frame: Frame, written: Written, resources: Resources) -> Frame:
    """The archive stores a block that its model enlarges. The ledger still counts the model's stream.

    So that is the stream to decode and to time. The encoder kept none of it, and it is made again.
    """
    header, method, length = frame.header, written.method, written.encoded.length
    if header.spec or not (length and isinstance(method, Method)):
        return frame
    resources.require(memory_needed(method, header.size) + 2 * length, f"model {method.label}")
    block = restore(None, frame)
    filtered = bytes(method.filter.forward(block)) if method.filter else block
    stream = run.encode(method.model, filtered, length + 1, offset=header.offset).stream
    if stream is None or len(stream) != length:
        raise ModelError("it does not encode the same block in the same way twice")
    return Frame(header._replace(spec=method.spec, filtered_size=len(filtered), payload_size=length), stream)


def decode(frame: Frame, resources: Resources) -> tuple[bytes, float]:
    stopwatch = Stopwatch()
    try:
        with stopwatch:
            block = Reader(resources).decoding(frame).finish()
    except DamagedError as error:
        raise ModelError(f"it does not decode what it encoded: {error}") from error
    return block, stopwatch.seconds


def warm_up(settings: Settings, sample: bytes, resources: Resources) -> None:
    """Let a code do what it does on first use. If it fails on this, it may still take the whole document."""
    with contextlib.suppress(Exception):
        for _ in Writer(settings, resources).write(io.BytesIO(sample)):
            pass
