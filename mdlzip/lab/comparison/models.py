"""A document's trip through one of mdlzip's own codes: `report`'s encode, with each block decoded."""

import contextlib
import io
from collections.abc import Callable
from typing import IO

from mdlzip.archive.frames import Frame, read_frames
from mdlzip.archive.reader import Reader
from mdlzip.archive.settings import Settings
from mdlzip.archive.workers import Resources
from mdlzip.archive.writer import Writer
from mdlzip.coding.stopwatch import Stopwatch, aside
from mdlzip.errors import DamagedError, ModelError
from mdlzip.lab.comparison.findings import packed
from mdlzip.lab.comparison.trips import Original, Trip
from mdlzip.lab.ledger import Ledger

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
                    block, seconds = decoder(wire.carry(written.frame), writer.resources)
                    original.expect(block)
                    decode_seconds += seconds
                    del block
                del written
    if decoder:
        original.expect_end()
    figures = {key: value for key, value in vars(ledger.report()).items() if key not in ("bytes", "findings")}
    return Trip(figures, findings, encoding.seconds, decode_seconds if decoder else None)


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
