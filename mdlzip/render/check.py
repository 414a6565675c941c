"""What `mdlzip plugin check` prints."""

import json
from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from mdlzip.lab.check.records import Speed, Verdict
from mdlzip.render.text import printable

_MARKS = {
    "passed": Text("ok", "green"),
    "warning": Text("warning", "yellow"),
    "failed": Text("FAILED", "bold red"),
    "skipped": Text("skipped", "dim"),
}


def as_json(verdict: Verdict) -> str:
    return json.dumps(
        {
            "model": verdict.model,
            "passed": verdict.passed,
            "checks": {name: outcome._asdict() for name, outcome in verdict.checks.items()},
            "kraft_sum": verdict.kraft_sum,
            "speed": verdict.speed and verdict.speed._asdict(),
        }
    )


def as_table(verdict: Verdict) -> Iterator[RenderableType]:
    yield Text.assemble((printable(verdict.model), "bold"), " passes" if verdict.passed else " fails")
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for name, outcome in verdict.checks.items():
        table.add_row(name.replace("_", " "), _MARKS[outcome.status], Text(printable(str(outcome))))
    if verdict.speed:
        table.add_row("speed", "", _speed(verdict.speed))
    yield table


def _speed(speed: Speed) -> str:
    encoding, decoding = _rate(speed.encode_bytes_per_second), _rate(speed.decode_bytes_per_second)
    return f"encodes at {encoding} and decodes at {decoding}, on {speed.bytes:,} bytes"


def _rate(bytes_per_second: float) -> str:
    return (
        f"{bytes_per_second / 1e6:.1f} MB/s"
        if bytes_per_second >= 1e6
        else f"{bytes_per_second / 1e3:.3g} kB/s"
    )
