"""CSV and JSON, with a row for each file and code."""

import csv
import dataclasses
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from mdlzip.lab.comparison.records import Result
from mdlzip.render.ledger import as_fields
from mdlzip.render.text import encodable, printable

_FORMULA = re.compile(r"\s*[-+=@＝＋－＠]")  # noqa: RUF001 - some spreadsheets take the wide forms too
_LONGEST_CELL = 32_767  # What a spreadsheet holds.


def as_json(results: Iterable[Result]) -> str:
    return "".join(json_pieces(results))


def as_csv(results: Iterable[Result]) -> str:
    return "".join(csv_pieces(results))


def json_pieces(results: Iterable[Result]) -> Iterator[str]:
    """An array with an object on each line, a row at a time, since findings can be long."""
    yield "["
    for number, result in enumerate(results):
        yield "," * bool(number) + "\n" + json.dumps(_fields(result))
    yield "\n]\n"


def csv_pieces(results: Iterable[Result]) -> Iterator[str]:
    columns = [field.name for field in dataclasses.fields(Result)]
    yield ",".join(columns) + "\n"
    for fields in map(_fields, results):
        fields["findings"] = _in_one_cell(fields["findings"])
        line = io.StringIO()
        # All text is quoted, or a spreadsheet that also splits at ";" would find a formula after one.
        writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerow(_inert(fields[column]) for column in columns)
        yield line.getvalue()


def _fields(result: Result) -> dict[str, Any]:
    fields = as_fields(result.file, result)
    return {key: encodable(value) if isinstance(value, str) else value for key, value in fields.items()}


def _in_one_cell(findings: list[dict[str, Any]]) -> str:
    text = json.dumps(findings)
    return text if len(text) <= _LONGEST_CELL else "too long for a cell; see --json"


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return "'" + text if _FORMULA.match(text) else text
