"""The checks that code inputs and get them back. Each returns its outcome, or raises a Fault."""

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from mdlzip.coding.alphabet import Alphabet
from mdlzip.lab.check import inputs
from mdlzip.lab.check.lengths import first_offset_where
from mdlzip.lab.check.process import Process
from mdlzip.lab.check.records import BadIndex, Died, Fault, Input, Outcome, Speed, Stream
from mdlzip.lab.check.subject import Subject

# At an effort of 1:
_SECONDS_FOR_AN_INPUT = 0.05
_SECONDS_FOR_PLAIN = 3.0
_LONGEST = 140_000  # Past where 16-bit counts overflow, even if each symbol adds only a half.
_LONGEST_TIMED = 1 << 20

_SHORTEST_LONG = 300  # Past where 8-bit counts do. It may take ten times an input's seconds.
_FIRST_TIMED = 16
_NOISE = "a stream of random bits"


class Pace(NamedTuple):
    """The longest input that was timed."""

    given: Input
    stream: Stream
    seconds_per_byte: float

    def affordable(self, seconds: float) -> int:
        size = int(seconds / self.seconds_per_byte)
        rounded = 2 ** (max(size, _FIRST_TIMED).bit_length() - 1)  # So that most runs choose the same.
        return max(rounded, min(_SHORTEST_LONG, int(10 * seconds / self.seconds_per_byte)))


class Trips:
    """The inputs that have been tried, and their streams."""

    def __init__(self, alphabet: Alphabet, block_size: int, effort: float) -> None:
        self.tried: list[Input] = []
        self.coded: list[tuple[Input, Stream]] = []
        self.speed: Speed | None = None
        self._takes_text = True
        self._alphabet, self._block_size, self._effort = alphabet, block_size, effort

    def typical(self, process: Process, size: int) -> Input:
        return inputs.text(size, self._alphabet) if self._takes_text else _drawn(process, size)

    def in_one_process(self, process: Process, samples: Iterable[Input]) -> Outcome:
        for given in inputs.tiny(self._alphabet):
            self._trip(process, given)
        self._takes_text = self._encode(process, self.typical(process, _FIRST_TIMED)) is not None
        size = _SHORTEST_LONG
        if pace := self._pace(process, lambda given: self._encode(process, given)):
            timed, seconds = len(pace.given.data), process.call(Subject.decode, pace.given, pace.stream)
            self.speed = Speed(timed, timed / max(pace.stream.seconds, 1e-9), timed / max(seconds, 1e-9))
            size = min(pace.affordable(_SECONDS_FOR_AN_INPUT * self._effort), int(_LONGEST * self._effort))
            size = min(max(size, _FIRST_TIMED), self._block_size)
        stopped = [given for given in inputs.long(size, self._alphabet) if not self._trip(process, given)]
        for drawn_size in (1, 2, _FIRST_TIMED, size):
            if (drawn := _drawn(process, drawn_size)).data:
                self._trip(process, drawn)
        blocks = (block for file in samples for block in self._blocks(file))
        uncoded = [block for block in blocks if not self._trip(process, block)]
        if not self.coded:
            raise Fault("it refuses every input, or gives it probability zero")
        if uncoded:
            return Outcome("warning", "it refuses a block, or gives it probability zero", uncoded[0].name)
        return _overflow(process, stopped) or self._summary()

    def in_a_fresh_process(self, process: Process) -> Outcome:
        # In another order, so that state which one run leaves to the next cannot match by luck.
        for given, stream in sorted(self.coded, key=lambda pair: -len(pair[0].data)):
            process.call(Subject.decode, given, stream)
        return Outcome("passed", f"all {len(self.coded)} streams decode there, under another hash seed")

    def as_plain_python(self, process: Process) -> Outcome:
        def encode(given: Input) -> Stream | None:
            with _plain(process):
                return process.call(Subject.encode, given)

        def differs(given: Input) -> bool:
            with _plain(process):
                plain = process.call(Subject.measure, given)
            native = process.call(Subject.measure, given)
            return (plain and plain.codeword) != (native and native.codeword)

        pace = self._pace(process, encode)
        if pace and not process.call(Subject.has_kernels):
            return Outcome("passed", "nothing is compiled")
        size = pace.affordable(2 * _SECONDS_FOR_AN_INPUT * self._effort) if pace else _SHORTEST_LONG
        deadline, count, longest = time.monotonic() + _SECONDS_FOR_PLAIN * self._effort, 0, 0
        for whole, _ in sorted(self.coded, key=lambda pair: -min(len(pair[0].data), size)):
            if differs(given := whole.head(size)):
                raise Fault("plain Python writes other bits", given.name, first_offset_where(differs, given))
            count, longest = count + 1, max(longest, len(given.data))
            if count >= 3 and time.monotonic() > deadline:
                break
        return Outcome("passed", f"the same bits both ways, on {count} inputs of up to {longest:,} bytes")

    def with_indexes_checked(self, process: Process) -> Outcome:
        for given in self.tried:
            if stream := process.call(Subject.encode, given):
                process.call(Subject.decode, given, stream)
        for size in sorted({len(given.data) for given in self.tried if len(given.data) <= _LONGEST}):
            try:
                process.call(Subject.draw, Input(_NOISE, bytes(size)))
            except Died:
                raise
            except BadIndex as fault:  # Harmless in checked code, where it only reports the damage.
                return fault.outcome("warning")
            except Fault:
                continue
        return Outcome("passed", "every index is in bounds, in unchecked code too")

    def _encode(self, process: Process, given: Input) -> Stream | None:
        """If it fails, the input stays among those tried."""
        self.tried.append(given)
        stream = process.call(Subject.encode, given)
        self.tried.pop()
        return stream

    def _trip(self, process: Process, given: Input) -> bool:
        """Whether the model codes it at all."""
        self.tried.append(given)
        if stream := process.call(Subject.encode, given):
            self.coded.append((given, stream))
            process.call(Subject.decode, given, stream)
        return stream is not None

    def _pace(self, process: Process, encode: Callable[[Input], Stream | None]) -> Pace | None:
        """Time ever longer inputs, until the bytes cost more than setting the model up."""
        pace, size, setup = None, _FIRST_TIMED, None
        while size <= min(_LONGEST_TIMED, self._block_size):
            given = self.typical(process, size)
            if not given.data or (stream := encode(given)) is None:
                break
            setup = stream.seconds if setup is None else min(setup, stream.seconds)
            pace = Pace(given, stream, max(stream.seconds - setup, stream.seconds / 2, 1e-9) / size)
            if stream.seconds - setup > _SECONDS_FOR_AN_INPUT * self._effort:
                break
            size *= 4
        return pace

    def _blocks(self, file: Input) -> Iterator[Input]:
        for offset in range(0, len(file.data), self._block_size):
            yield Input(file.name, file.data[offset : offset + self._block_size], offset)

    def _summary(self) -> Outcome:
        longest = max(len(given.data) for given, _ in self.coded)
        detail = f"{len(self.coded)} inputs of up to {longest:,} bytes come back"
        if others := len(self.tried) - len(self.coded):
            detail += f"; it refuses {others} more, or gives them probability zero"
        return Outcome("passed", detail)


def _overflow(process: Process, stopped: list[Input]) -> Outcome | None:
    """A warning, if one of these inputs is a run that the model follows for a while and then gives up."""

    def stops(given: Input) -> bool:
        return process.call(Subject.encode, given) is None

    for given in stopped:
        if len(set(given.data)) == 1 and not stops(given.head(_FIRST_TIMED)):
            detail = "the byte's probability falls to zero; does a count overflow?"
            return Outcome("warning", detail, given.name, first_offset_where(stops, given))
    return None


def _drawn(process: Process, size: int) -> Input:
    """It is empty if the model refuses those bits."""
    try:
        data = process.call(Subject.draw, Input(_NOISE, bytes(size)))
    except Died:
        raise
    except Fault:
        data = b""
    return Input("a string that it drew itself", data)


@contextlib.contextmanager
def _plain(process: Process) -> Iterator[None]:
    process.call(Subject.be_plain)
    try:
        yield
    except Fault as fault:
        raise type(fault)(f"as plain Python, {fault.args[0]}", *fault.args[1:]) from None
    process.call(Subject.be_compiled)
