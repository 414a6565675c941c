"""Runs a model over one block, in either direction. This is the host's side of the channel."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from mdlzip.coding.alphabet import alphabet_of
from mdlzip.coding.channel import Channel, ImpossibleSymbol
from mdlzip.coding.coder import RangeCoder
from mdlzip.coding.findings import Finding, collect
from mdlzip.coding.outside import Outside
from mdlzip.coding.stopwatch import aside
from mdlzip.coding.tally import Tally
from mdlzip.errors import DamagedError, LimitError, ModelError, blaming, describe
from mdlzip.jit.authors import with_authors_line

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Watcher = Callable[[Callable[[], int]], None]
"""Is handed a function that tells, from any thread, how many bytes of the block are done."""


class Code(Protocol):
    """What the coder needs of a model."""

    @property
    def name(self) -> str: ...

    def fit(self, block: bytes) -> Sequence[int]: ...

    def run(self, channel: Channel) -> Iterable[Finding] | None: ...


class Sized(Protocol):
    def memory(self, size: int) -> int: ...


class Encoded(NamedTuple):
    stream: bytes | None
    """None unless it is shorter than the length that it had to beat."""
    length: int = 0
    """The stream's length in bytes, kept or not."""
    data_bits: float = 0.0
    """Counted only when measuring."""
    parameter_bits: float = 0.0
    impossible_at: int | None = None
    """The offset of a byte that had probability zero. Then there is no stream."""
    outside_bytes: int = 0
    outside_bits: float = 0.0
    findings: tuple[Finding, ...] = ()
    byte_bits: NDArray[np.float64] | None = None
    """When itemising, each byte's part of `data_bits` and `outside_bits`. Infinite from `impossible_at`."""

    @property
    def ideal_bits(self) -> float:
        return self.data_bits + self.parameter_bits + self.outside_bits


class Pass:
    """One block's way through a model and a coder. `offset` is its place in the input, for messages."""

    def __init__(
        self,
        model: Code,
        coder: RangeCoder,
        offset: int = 0,
        watch: Watcher | None = None,
        itemises: bool = False,
    ) -> None:
        self._itemises = itemises
        self._model = model
        self._alphabet = alphabet_of(model)
        self._coder = coder
        self._offset = offset
        self._watch = watch
        self._outside: Outside | None = None
        self._outside_bytes = 0
        self._per_byte = 1  # Bare symbols are counted as they are.

    def encode(self, block: bytes, measure: bool, primed: int = 0) -> Encoded:
        """The block's costs. The stream is the coder's to finish. `primed` bytes start it, to be learnt."""
        self._per_byte = self._alphabet.per_byte
        if self._alphabet.is_partial:
            self._code_outside(bytearray(block))
        primed_symbols = len(self._alphabet.symbols_in(block[:primed]))
        encoded = self.encode_symbols(self._alphabet.symbols_in(block), measure, primed_symbols)
        return encoded._replace(byte_bits=self._byte_bits(block, encoded)) if self._itemises else encoded

    def encode_symbols(self, symbols: bytes, measure: bool, primed: int = 0) -> Encoded:
        with blaming(f"model {self._model.name} failed in fit"):
            parameters = self._model.fit(symbols[:primed] or symbols) if symbols else ()
            channel = Channel(len(symbols), self._coder, symbols, parameters, self._alphabet.size)
        channel.primed, channel._measuring = primed, measure
        channel._data_cost = self._data_cost = Tally(len(symbols) * self._itemises)
        try:
            found = self._run(channel)
        except ImpossibleSymbol:
            return Encoded(None, impossible_at=self._place(channel._last_bit))
        with blaming(f"model {self._model.name} failed in its findings"), aside():
            findings = collect(found) if measure else ()
        return Encoded(
            None,
            data_bits=channel._data_cost.bits(),
            parameter_bits=channel._parameter_cost.bits(),
            outside_bytes=self._outside_bytes,
            outside_bits=self._outside.cost.bits() if self._outside else 0.0,
            findings=findings,
        )

    def decode(self, size: int) -> bytes:
        self._per_byte = self._alphabet.per_byte
        if not self._alphabet.is_partial:
            return self._alphabet.spell(self.decode_symbols(size * self._per_byte))
        block = bytearray(size)
        outside = self._code_outside(block)
        outside.fill(memoryview(self._alphabet.spell(self.decode_symbols(size - self._outside_bytes))))
        return bytes(block)

    def decode_symbols(self, count: int) -> bytes:
        channel = Channel(count, self._coder, b"", (), self._alphabet.size)
        self._run(channel)
        return bytes(channel.history)

    def _code_outside(self, block: bytearray) -> Outside:
        self._outside = Outside(self._alphabet, self._coder, memoryview(block), self._itemises)
        self._outside_bytes = len(block) - self._outside.code()
        return self._outside

    def _byte_bits(self, block: bytes, encoded: Encoded) -> NDArray[np.float64]:
        import numpy as np

        bits = self._data_cost.bits_by_place().reshape(-1, self._per_byte).sum(axis=1)
        if self._outside:
            symbol_bits, bits = bits, self._outside.cost.bits_by_place()
            bits[np.isin(np.frombuffer(block, np.uint8), list(self._alphabet.members))] += symbol_bits
        if encoded.impossible_at is not None:
            bits[encoded.impossible_at - self._offset :] = np.inf
        return bits

    def _run(self, channel: Channel) -> Iterable[Finding] | None:
        name = self._model.name
        if self._watch:
            # It must not hold the channel, whose buffers would then outlive the block.
            cursors, ends, per_byte = channel._next_bit, channel._end_bit, self._per_byte
            size = channel.size // per_byte + self._outside_bytes
            self._watch(lambda: size - (sum(ends) - sum(cursors)) // (8 * per_byte))
        try:
            findings = self._model.run(channel) if channel.size else None
        except ImpossibleSymbol:
            if self._coder.decoding:
                raise DamagedError("the coded stream holds a symbol of probability zero") from None
            raise
        except (MemoryError, LimitError):
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, DamagedError) and self._coder.decoding:
                raise
            message = f"model {name} failed at offset {self._place(channel._last_bit)}: {describe(error)}"
            raise ModelError(with_authors_line(message, error)) from error
        for next_bit, end_bit in zip(channel._next_bit, channel._end_bit, strict=True):
            if next_bit < end_bit:
                raise ModelError(f"model {name} stopped early, at offset {self._place(next_bit)}")
        return findings

    def _place(self, channel_bit: int) -> int:
        """The offset in the input of a place in the channel."""
        symbol = channel_bit // 8
        return self._offset + (self._outside.offset_of(symbol) if self._outside else symbol // self._per_byte)


def encode(
    model: Code,
    block: bytes,
    to_beat: int,
    measure: bool = False,
    offset: int = 0,
    watch: Watcher | None = None,
    itemises: bool = False,
) -> Encoded:
    coder = RangeCoder(max(to_beat - 1, 0), None)
    encoded = Pass(model, coder, offset, watch, itemises).encode(block, measure)
    if encoded.impossible_at is not None:
        return encoded
    stream = coder.finish()
    return encoded._replace(stream=None if stream is None else bytes(stream), length=coder.length)


def encoded_size(model: Code, block: bytes) -> int:
    """The bytes that a model takes for a block, or the block's own length if that is less."""
    stream = encode(model, block, len(block)).stream
    return len(block if stream is None else stream)


def decode(model: Code, stream: bytes, size: int, offset: int = 0, watch: Watcher | None = None) -> bytes:
    return Pass(model, RangeCoder(0, stream), offset, watch).decode(size)


def memory(plugin: Sized, size: int) -> int:
    """The bytes that a model or class needs for a block, with the copies that a smaller alphabet takes."""
    alphabet = alphabet_of(plugin)
    symbols = size * alphabet.per_byte
    return int(plugin.memory(symbols)) + (0 if alphabet.size == 256 else 3 * symbols)
