"""What a check finds, and what passes between its processes."""

from typing import Literal, NamedTuple

Status = Literal["passed", "warning", "failed", "skipped"]


class Outcome(NamedTuple):
    status: Status
    detail: str
    input: str | None = None
    """The name of the input that shows the fault."""
    offset: int | None = None
    """Where in that input things first differ."""

    def __str__(self) -> str:
        offset = "" if self.offset is None else f", at offset {self.offset}"
        return f"on {self.input}{offset}: {self.detail}" if self.input else self.detail


class Speed(NamedTuple):
    """In CPU time, on one block, without compiling."""

    bytes: int
    encode_bytes_per_second: float
    decode_bytes_per_second: float


class Verdict(NamedTuple):
    model: str
    checks: dict[str, Outcome]
    kraft_sum: float | None = None
    """Over all the strings of one tiny length. None if they were not all tried."""
    speed: Speed | None = None

    @property
    def failures(self) -> dict[str, Outcome]:
        return {name: outcome for name, outcome in self.checks.items() if outcome.status == "failed"}

    @property
    def passed(self) -> bool:
        return not self.failures


class Input(NamedTuple):
    name: str
    data: bytes
    offset: int = 0
    """Its place in a file of several blocks."""

    def head(self, size: int) -> "Input":
        return self._replace(data=self.data[:size])


class Stream(NamedTuple):
    """What the coder wrote, however long."""

    payload: bytes
    filtered_size: int
    seconds: float


class Fault(Exception):
    """The model went wrong. Its arguments are those of an Outcome, after the status."""

    def outcome(self, status: Status = "failed") -> Outcome:
        return Outcome(status, *self.args)


class BadIndex(Fault):
    pass


class WrappedIndex(Fault):
    pass


class Died(Fault):
    """The model's process is gone."""


class Hung(Died):
    pass
