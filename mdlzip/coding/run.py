"""Runs a model over one block, in either direction. This is the host's side of the channel."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from mdlzip.coding.channel import Channel, ImpossibleSymbol
from mdlzip.coding.coder import RangeCoder
from mdlzip.errors import DamagedError, ModelError, blaming, describe

Watcher = Callable[[Callable[[], int]], None]
"""Is handed a function that tells, from any thread, how many bytes of the block are done."""


class Code(Protocol):
    """What the coder needs of a model."""

    @property
    def name(self) -> str: ...

    def fit(self, block: bytes) -> Sequence[int]: ...

    def run(self, channel: Channel) -> None: ...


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


def encode(
    model: Code,
    block: bytes,
    to_beat: int,
    measure: bool = False,
    offset: int = 0,
    watch: Watcher | None = None,
) -> Encoded:
    """Encode a block. `offset` is its place in the input, for messages."""
    coder = RangeCoder(max(to_beat - 1, 0), None)
    with blaming(f"model {model.name} failed in fit"):
        parameters = model.fit(block)
        channel = Channel(len(block), coder, block, parameters)
    channel._measuring = measure
    try:
        _run(model, channel, offset, watch)
    except ImpossibleSymbol:
        return Encoded(None, impossible_at=offset + channel._last_bit // 8)
    stream = coder.finish()
    costs = channel._data_cost.bits(), channel._parameter_cost.bits()
    return Encoded(None if stream is None else bytes(stream), coder.length, *costs)


def encoded_size(model: Code, block: bytes) -> int:
    """The bytes that a model takes for a block, or the block's own length if that is less."""
    stream = encode(model, block, len(block)).stream
    return len(block if stream is None else stream)


def decode(model: Code, stream: bytes, size: int, offset: int = 0, watch: Watcher | None = None) -> bytes:
    channel = Channel(size, RangeCoder(0, stream), b"", ())
    _run(model, channel, offset, watch)
    return bytes(channel.history)


def _run(model: Code, channel: Channel, offset: int, watch: Watcher | None) -> None:
    if watch:
        # It must not hold the channel, whose buffers would then outlive the block.
        cursors, ends, size = channel._next_bit, channel._end_bit, channel.size
        watch(lambda: size - (sum(ends) - sum(cursors)) // 8)
    try:
        model.run(channel)
    except (ImpossibleSymbol, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, DamagedError) and channel._coder.decoding:
            raise
        where = offset + channel._last_bit // 8
        raise ModelError(f"model {model.name} failed at offset {where}: {describe(error)}") from error
    for next_bit, end_bit in zip(channel._next_bit, channel._end_bit, strict=True):
        if next_bit < end_bit:
            raise ModelError(f"model {model.name} stopped early, at offset {offset + next_bit // 8}")
