"""The model under test, in the process that runs it. Whatever goes wrong leaves here as a Fault."""

import contextlib
import itertools
import random
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from mdlzip.archive import blocks
from mdlzip.archive.fresh_process import first_difference
from mdlzip.archive.workers import Resources
from mdlzip.coding import run
from mdlzip.coding.alphabet import alphabet_of
from mdlzip.coding.channel import Channel
from mdlzip.coding.coder import RangeCoder
from mdlzip.coding.findings import Finding
from mdlzip.errors import LimitError, MdlzipError, blaming, describe
from mdlzip.jit.authors import with_authors_line
from mdlzip.jit.kernel import Kernel, NegativeIndex
from mdlzip.lab.check.records import BadIndex, Fault, Input, Stream, WrappedIndex
from mdlzip.lab.codewords import Measured, find_codeword
from mdlzip.model import Model
from mdlzip.registry import Method

_CALL_COMPILED = Kernel.__call__
_OFFSET = re.compile(r"^model \S+ (?:failed|(stopped early),) at offset (\d+):? ?")


class _Watched:
    """A model whose last channel can be looked at afterwards."""

    def __init__(self, model: Model) -> None:
        self.name, self.alphabet, self._model = model.name, alphabet_of(model), model
        self.channel: Channel | None = None
        self.is_fitting = False

    def fit(self, block: bytes) -> Sequence[int]:
        self.is_fitting = True
        try:
            return self._model.fit(block)
        finally:
            self.is_fitting = False

    def run(self, channel: Channel) -> Iterable[Finding] | None:
        self.channel = channel
        return self._model.run(channel)


class Subject:
    def __init__(self, method: Method) -> None:
        self._method = method
        self._model = _Watched(method.model)
        self._alphabet = self._model.alphabet
        self._has_kernels = False
        self._runs = 0
        self._drawn: Callable[[], int] | None = None

    def describe(self) -> tuple[str, str, int]:
        """Its label, alphabet and block size."""
        with _faults(), blaming(f"model {self._model.name} failed in block_size"):
            return self._method.label, str(self._alphabet), int(self._method.model.block_size())

    def progress(self) -> tuple[int, int | None]:
        """For any thread: how many times the model has run, and how many bytes it has drawn this time."""
        drawn = self._drawn
        return self._runs, drawn() if drawn else None

    def forget_progress(self) -> None:
        self._drawn = None

    def be_plain(self) -> None:
        """Run as if nothing had the decorator. MDLZIP_PLAIN would slow the coder too much for long inputs."""

        def call_plainly(kernel: Kernel[..., Any], *arguments: Any, **keywords: Any) -> Any:
            if self._model.is_fitting:  # No decoder runs that, so it may differ, and a search would be slow.
                return _CALL_COMPILED(kernel, *arguments, **keywords)
            self._has_kernels = True
            return kernel.py_func(*arguments, **keywords)

        Kernel.__call__ = call_plainly  # type: ignore[assignment]

    def be_compiled(self) -> None:
        Kernel.__call__ = _CALL_COMPILED  # type: ignore[method-assign]

    def has_kernels(self) -> bool:
        """Whether being plain has made any difference."""
        return self._has_kernels

    def encode(self, given: Input) -> Stream | None:
        """None if the model refuses this size, or gives these bytes probability zero."""
        with _faults(given):
            try:
                blocks.require_memory(self._method, len(given.data), Resources())
                start, block = time.process_time(), self._filtered(given.data)
                encode = partial(run.encode, self._model, block, offset=given.offset, watch=self._watch)
                encoded = encode(_room(len(block)))
                while encoded.stream is None and encoded.impossible_at is None:
                    encoded = encode(2 * encoded.length)
            except LimitError:
                return None
        seconds = time.process_time() - start
        return None if encoded.stream is None else Stream(encoded.stream, len(block), seconds)

    def decode(self, given: Input, stream: Stream) -> float:
        """The seconds that it takes to get the input back."""
        start, self._model.channel = time.process_time(), None
        try:
            with _faults(given):
                data = run.decode(
                    self._model, stream.payload, stream.filtered_size, given.offset, self._watch
                )
                if self._method.filter:
                    with blaming(f"filter {self._method.filter.name} failed"):
                        data = bytes(self._method.filter.backward(data, len(given.data)))
        except Fault as fault:
            # A decoder that has gone astray fails only some way on.
            cause, name, offset = fault.args
            astray = self._first_wrong_symbol(given)
            offset = offset if astray is None else given.offset + astray
            raise type(fault)(f"decoding goes wrong, and ends in: {cause}", name, offset) from None
        if data != given.data:
            offset = given.offset + first_difference(data, given.data)
            raise Fault("it decodes to other bytes", given.name, offset)
        return time.process_time() - start

    def measure(self, given: Input) -> Measured | None:
        with _faults(given):
            try:
                return self._lengths(self._filtered(given.data), are_symbols=False)
            except LimitError:
                return None

    def draw(self, blank: Input) -> bytes:
        """What random bits decode to: a string of that size which the model itself expects."""
        size = len(blank.data)
        with _faults(blank):
            blocks.require_memory(self._method, size, Resources())
            return run.decode(self._model, random.Random(size).randbytes(_room(size)), size, 0, self._watch)

    def continuations(self, prefix: bytes, length: int, seconds: float) -> list[Measured | None]:
        """The model's own lengths for the prefix with each string of symbols after it, while time lasts."""
        symbols, found = self._alphabet.symbols_in(prefix), []
        deadline = time.process_time() + seconds
        for tail in itertools.product(range(self._alphabet.size), repeat=length):
            string = symbols + bytes(tail)
            with _faults(Input(f"the symbols 0x{string.hex()}", string)):
                try:
                    found.append(self._lengths(string, are_symbols=True))
                except LimitError:
                    break
            if time.process_time() > deadline and len(found) > 3:
                break
        return found

    def _watch(self, drawn: Callable[[], int]) -> None:
        self._runs, self._drawn = self._runs + 1, drawn

    def _lengths(self, block: bytes, are_symbols: bool) -> Measured | None:
        def encode(coder: RangeCoder) -> run.Encoded:
            encoder = run.Pass(self._model, coder, watch=self._watch)
            return (encoder.encode_symbols if are_symbols else encoder.encode)(block, True)

        found = find_codeword(encode, _room(len(block)))
        return found if isinstance(found, Measured) else None

    def _filtered(self, data: bytes) -> bytes:
        if self._method.filter is None:
            return data
        with blaming(f"filter {self._method.filter.name} failed"):
            return bytes(self._method.filter.forward(data))

    def _first_wrong_symbol(self, given: Input) -> int | None:
        """Its offset in the input, after a decoding that failed."""
        channel, alphabet = self._model.channel, self._alphabet
        if channel is None or self._method.filter:
            return None
        wrong = first_difference(bytes(channel.history), alphabet.symbols_in(given.data))
        wrong = min(wrong, channel.position(channel.segments - 1))
        if not alphabet.is_partial:
            return wrong // alphabet.per_byte
        offsets = (at for at, byte in enumerate(given.data) if byte in alphabet.members)
        return next(itertools.islice(offsets, wrong, None), None)


def _room(size: int) -> int:
    """Bytes enough for most streams."""
    return 4 * size + 4096


@contextlib.contextmanager
def _faults(given: Input | None = None) -> Iterator[None]:
    try:
        yield
    except (MdlzipError, MemoryError) as error:
        cause, offset = describe(error), None
        if place := _OFFSET.match(cause):
            cause, offset = cause[place.end() :] or f"it {place[1]}", int(place[2])
        kinds = {NegativeIndex: WrappedIndex, IndexError: BadIndex}
        kind = next((kinds[base] for base in kinds if isinstance(error.__cause__, base)), Fault)
        raise kind(with_authors_line(cause, error), given and given.name, offset) from None
