"""Bare codewords: a code's output to the bit, with no container, check or length."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from mdlzip import registry
from mdlzip.archive.frames import MAX_BLOCK_SIZE
from mdlzip.archive.workers import Resources
from mdlzip.coding import run
from mdlzip.coding.alphabet import Alphabet, alphabet_of
from mdlzip.coding.coder import RangeCoder
from mdlzip.errors import DamagedError, LimitError, ModelError, SpecError, blaming
from mdlzip.model import Model

if TYPE_CHECKING:
    from bitarray import bitarray


class Measured(NamedTuple):
    codeword: bitarray
    ideal_bits: float


class Code:
    """A model as a prefix-free code for the strings of each length.

    `alphabet` is a number m for the integers below m, or what the option `alphabet` takes.
    """

    def __init__(self, model: str, alphabet: int | str | None = None, *, memlimit: int | None = None) -> None:
        wanted = None if alphabet is None else _alphabet(alphabet)
        text = registry.over_alphabet(Model, model, wanted) if wanted else model
        self._model = registry.create(Model, text)
        self.alphabet = alphabet_of(self._model)
        if wanted and wanted.members != self.alphabet.members:
            raise SpecError(f"{model} runs over {self.alphabet}, and not over {wanted}")
        self._resources = Resources(1, memlimit)
        # Bits and integers are the symbols themselves. Letters are text, which may hold other bytes.
        self._is_numeric = self.alphabet.per_byte == 8 or self.alphabet.startswith("below")

    def encode(self, symbols: Any) -> bitarray:
        """The codeword of a bitarray, or of bytes or any flat array of integers."""
        return self._measured(self._string(symbols), measure=False).codeword

    def measure(self, symbols: Any) -> Measured:
        """What `encode` and `ideal_bits` give, in one pass."""
        return self._measured(self._string(symbols), measure=True)

    def ideal_bits(self, symbols: Any) -> float:
        """-log2 of the string's probability. Its codeword is less than 2 bits longer."""
        encoded = self._encode(RangeCoder(0, None), self._string(symbols), measure=True)
        return encoded.ideal_bits if encoded.impossible_at is None else math.inf

    def decode(self, codeword: bitarray, length: int) -> Any:
        """The string of this length whose codeword starts `codeword`.

        It is a bitarray for bits, a NumPy array of uint8 for integers, and otherwise bytes.
        """
        import numpy as np
        from bitarray import bitarray

        if not isinstance(codeword, bitarray):
            raise TypeError(f"a codeword is a bitarray, not {type(codeword).__name__}")
        self._require_room(operator.index(length))
        stream = bitarray(codeword, endian="big")
        coder = RangeCoder(0, stream.tobytes())
        decoder = run.Pass(self._model, coder)
        if self._is_numeric:
            string = decoder.decode_symbols(length)
            self.alphabet.check(string)
        else:
            string = decoder.decode(length) if length else b""
        if not coder.is_settled_by(len(stream)):
            raise DamagedError(f"these bits are too few to be the codeword of {length} symbols")
        if self.alphabet.per_byte == 1:
            return np.frombuffer(bytearray(string), np.uint8) if self._is_numeric else string
        bits = bitarray()
        bits.pack(string)
        return bits

    def _measured(self, string: bytes, measure: bool) -> Measured:
        found = find_codeword(lambda coder: self._encode(coder, string, measure), len(string) * 9 // 8 + 1024)
        if isinstance(found, int):
            raise ModelError(f"model {self._model.name} gives probability zero to the symbol at {found}")
        return found

    def _encode(self, coder: RangeCoder, string: bytes, measure: bool) -> run.Encoded:
        self._require_room(len(string))
        encoder = run.Pass(self._model, coder)
        return (encoder.encode_symbols if self._is_numeric or not string else encoder.encode)(string, measure)

    def _require_room(self, length: int) -> None:
        if length < 0:
            raise ValueError("a length cannot be negative")
        if length > MAX_BLOCK_SIZE:
            raise LimitError(f"a codeword is for at most {MAX_BLOCK_SIZE} symbols")
        with blaming(f"model {self._model.name} failed in memory"):
            memory = int(self._model.memory(length)) + 8 * length
        self._resources.require(memory, f"model {self._model.name}")

    def _string(self, symbols: Any) -> bytes:
        """One byte for each symbol."""
        import numpy as np
        from bitarray import bitarray

        if isinstance(symbols, bitarray):
            if self.alphabet.size != 2 or not self._is_numeric:
                raise SpecError(f"this code runs over {self.alphabet}; for a bitarray, give alphabet='bits'")
            return symbols.unpack()
        array = np.asarray(memoryview(symbols) if isinstance(symbols, bytes) else symbols)
        if array.ndim != 1 or (array.size and array.dtype.kind not in "biu"):
            raise TypeError("symbols are a bitarray, bytes, or a flat array of integers")
        limit = self.alphabet.size if self._is_numeric else 256
        if array.size and not 0 <= int(array.min()) <= int(array.max()) < limit:
            at = int(np.argmax((array < 0) | (array >= limit)))
            raise ValueError(f"symbol {at} is {array[at]}, but this code takes 0 to {limit - 1}")
        return array.astype(np.uint8).tobytes()


def find_codeword(encode: Callable[[RangeCoder], run.Encoded], capacity: int) -> Measured | int:
    """Or the offset of a symbol of probability zero. A stream of over `capacity` bytes takes two passes."""
    from bitarray import bitarray

    coder = RangeCoder(capacity, None)
    encoded = encode(coder)
    if encoded.impossible_at is not None:
        return encoded.impossible_at
    if (stream := coder.finish(granule=1)) is None:
        return find_codeword(encode, 2 * coder.length)
    codeword = bitarray(buffer=bytes(stream), endian="big")[: 8 * coder.length - coder.padding]
    return Measured(codeword, encoded.ideal_bits)


def _alphabet(given: int | str) -> Alphabet:
    try:
        return Alphabet(given if isinstance(given, str) else f"below{given}")
    except ValueError:
        raise SpecError(
            f"an alphabet is a size from 2 to 256, or {Alphabet.SPELLINGS}; not {given!r}"
        ) from None
