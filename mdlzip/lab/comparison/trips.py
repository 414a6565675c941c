"""What every kind of code gives for a document, and the check of what it decodes."""

from typing import IO, Any, NamedTuple

from mdlzip.archive.fresh_process import first_difference
from mdlzip.errors import ModelError

PIECE_SIZE = 1 << 20


class Trip(NamedTuple):
    """It is plain data, and is stored as JSON."""

    figures: dict[str, Any]
    """Fields of a Result."""
    findings: list[tuple[int, str]] | None
    encode_seconds: float
    decode_seconds: float | None
    """None unless it was decoded, and found equal."""

    @classmethod
    def of_baseline(
        cls, name: str, length: int, encode_seconds: float, decode_seconds: float | None
    ) -> "Trip":
        return cls({"model": name, "file_bits": 8 * length}, None, encode_seconds, decode_seconds)


class Original:
    """Is shown what was decoded, piece by piece."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._offset = stream, 0

    def expect(self, decoded: bytes) -> None:
        true = self._stream.read(len(decoded))
        if decoded != true:
            offset = self._offset + first_difference(true, decoded)
            raise ModelError(
                f"it does not decode what it encoded: the first wrong byte is at offset {offset}"
            )
        self._offset += len(decoded)

    def expect_end(self) -> None:
        if self._stream.read(1):
            raise ModelError(f"it does not decode what it encoded: the result ends at offset {self._offset}")
