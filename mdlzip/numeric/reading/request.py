"""What a user may say about how to read a file, and the choice of a column."""

import re
from collections.abc import Sequence
from numbers import Integral
from typing import NamedTuple

from mdlzip.errors import NumbersError, SpecError

MAX_PRECISION = 22  # The last power of ten that a float holds exactly.
DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " ", "none": "\n"}
MARKS = {"point": ".", "comma": ","}
MISSING = ("refuse", "skip")

_MOST_LISTED = 12


class Request(NamedTuple):
    """The keywords of `read_numbers`. None leaves a matter to the reader."""

    column: str | int | None = None
    precision: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: int | None = None
    missing: str | None = None

    def check(self) -> None:
        for key, choices in (("delimiter", DELIMITERS), ("decimal", MARKS), ("missing", MISSING)):
            if getattr(self, key) not in (None, *choices):
                raise SpecError(f"{key} must be one of {', '.join(choices)}, not {getattr(self, key)!r}")
        for key, most in (("precision", MAX_PRECISION), ("header", 1 << 30)):
            value = getattr(self, key)
            if value is not None and not (isinstance(value, Integral) and 0 <= int(value) <= most):
                raise SpecError(f"{key} must be an integer from 0 to {most}, not {value!r}")

    def settings(self, precision: int) -> dict[str, str]:
        """The options with which the `numbers` filter reads the same."""
        given = self._replace(precision=precision)._asdict()
        if isinstance(self.column, Integral):
            given["column"] = f"number:{self.column}"
        return {key: str(value) for key, value in given.items() if value is not None}

    @property
    def name(self) -> str | None:
        """The column's name, if that is surely what was given."""
        is_name = isinstance(self.column, str) and not re.fullmatch("(number:)?[0-9]{1,9}", self.column)
        return str(self.column).removeprefix("name:") if is_name else None

    def index_among(self, names: Sequence[str], numeric: Sequence[int], noun: str = "column") -> int:
        """The chosen column, from 0. A column without a name has an empty one."""
        if self.column is None:
            if len(numeric) == 1:
                return numeric[0]
            if not numeric:
                raise NumbersError(f"no {noun} holds numbers")
            raise NumbersError(
                f"it has {len(numeric)} {noun}s of numbers; choose with --column: {_listed(names, numeric)}"
            )
        given = str(self.column) if self.name is None else self.name
        found = places_of(given, names) if isinstance(self.column, str) else []
        if self.name is None and given.removeprefix("number:") in map(str, range(1, len(names) + 1)):
            index = int(given.removeprefix("number:")) - 1
            if found not in ([], [index]):
                raise NumbersError(
                    f"{given} is the name of {noun} {found[0] + 1} and the number of another; "
                    f"give --column name:{given} or --column number:{given}"
                )
            return index
        if len(found) > 1:
            raise NumbersError(
                f"several {noun}s are called {shown(given)}; give --column a number: {_listed(names, found)}"
            )
        if not found:
            raise NumbersError(
                f"it has no {noun} {shown(given)}; --column takes {_listed(names, range(len(names)))}"
            )
        return found[0]


def places_of(name: str, names: Sequence[str]) -> list[int]:
    """The columns of this name. Case and spacing count only where they tell columns apart."""
    exact = [index for index, other in enumerate(names) if other == name]
    return exact or [index for index, other in enumerate(names) if _folded(other) == _folded(name)]


def label_of(names: Sequence[str], index: int, noun: str = "column") -> str:
    return names[index] or (f"{noun} {index + 1}" if len(names) > 1 else "")


def shown(text: str) -> str:
    """A piece of the file, short and safe enough for a message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def note_skipped(noun: str, skipped: Sequence[tuple[int, str]], notes: list[str]) -> None:
    """`skipped` has the line and the text of each."""
    if skipped:
        line, text = skipped[0]
        where = f"line {line}" if len(skipped) == 1 else f"first on line {line}"
        notes.append(f"skipped {counted(len(skipped), noun)} ({where}{text and ': ' + shown(text)})")


def _folded(name: str) -> list[str]:
    return name.casefold().split()


def _listed(names: Sequence[str], indexes: Sequence[int]) -> str:
    items = [f"{i + 1} {shown(names[i])}" if names[i] else str(i + 1) for i in indexes[:_MOST_LISTED]]
    return ", ".join(items) + (f" ... {indexes[-1] + 1}" if len(indexes) > _MOST_LISTED else "")
