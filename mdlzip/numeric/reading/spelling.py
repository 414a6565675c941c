"""How people write numbers in a cell: signs, decimal marks, thousands and units."""

import re
from collections.abc import Callable, Iterable

from mdlzip.errors import NumbersError
from mdlzip.numeric.reading.request import MARKS, shown

_FULL_WIDTH = {code + 0xFEE0: code for code in b"+,-.0123456789"}
_PLAIN_SIGNS = str.maketrans("\u2212\u2013\u00a0\u202f\u2009\u2019", "--   '") | _FULL_WIDTH
_SHEET_ERRORS = ["#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]
_NO_VALUES = ["", "-", "--", ".", "?", "na", "n/a", "<na>", "none", "null", "nan", "-nan", "inf", "-inf"]
MISSING = frozenset(_SHEET_ERRORS + _NO_VALUES)


def _grammar(mark: str) -> str:
    """A number with this decimal mark, whose thousands may be grouped by the other, a space or '."""
    other = "," if mark == "." else r"\."
    grouped = "|".join(f"[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+" for gap in (other, " ", "'"))
    fraction = r"(?:\.[0-9]*+)?" if mark == "." else "(?:,[0-9]++)?"
    return f"[+-]?(?:(?:[0-9]++|{grouped}){fraction}|[{mark}][0-9]++)(?:[eE][+-]?[0-9]{{1,3}})?"


_NUMBER = {mark: re.compile(_grammar(mark)) for mark in MARKS.values()}
_COLUMN = {mark: re.compile(f"(?:{_grammar(mark)}\n)*+") for mark in MARKS.values()}
_AMOUNT = re.compile(
    r"[+-]?(?P<before>[$\u00a3\u00a5\u20ac\u20b9] ?)?"
    rf"(?:{_grammar('.')}|{_grammar(',')})(?P<after> ?(?:[^\W\d]|[%\u00b0$\u00a3\u00a5\u20ac/]){{1,8}})?"
)


def plain(text: str) -> str:
    """With ASCII for the minus signs, spaces and apostrophes of typography."""
    return text if text.isascii() else text.translate(_PLAIN_SIGNS)


def is_number(cell: str) -> bool:
    return bool(_marks_for(plain(cell)))


def unit_of(cell: str) -> str | None:
    """What stands before or after a number, which may be nothing. None if the cell holds no number."""
    amount = _AMOUNT.fullmatch(plain(cell))
    return amount and (amount["before"] or amount["after"] or "").strip()


def mark_shown_by(cells: Iterable[str]) -> str | None:
    """The decimal mark, if some of the cells can be read with only one, and they agree."""
    marks = {marks for cell in cells if len(marks := _marks_for(plain(cell))) == 1}
    return marks.pop() if len(marks) == 1 else None


def normalised(
    cells: list[str],
    mark: str | None,
    hint: str | None,
    usual: str,
    name: Callable[[int], str],
    notes: list[str],
) -> str:
    """The cells as Python writes numbers, each on a line.

    `mark` is the decimal mark if the user gave it. Failing the cells' own evidence it is `hint`, which other
    columns show, and then what is `usual` with the file's delimiter. `name` gives a cell's line and text.
    """
    column = plain("\n".join(cells)) + "\n"
    if column.count("\n") > len(cells):
        raise NumbersError(
            f"{name(next(i for i, cell in enumerate(cells) if chr(10) in cell))} is not a number"
        )
    if unit := unit_of(cells[0]):
        column = _without_unit(column, unit, name)
        notes.append(f"left out the unit {shown(unit)}")
    reach = {each: _reach(column, each) for each in (mark or ".,")}
    fitting = [each for each in reach if reach[each] == len(cells)]
    if not fitting:
        index = max(reach.values())
        if is_number(column.split("\n")[index]):
            source = "--decimal gives" if mark else "the lines above have"
            raise NumbersError(f"{name(index)} has another decimal mark than {source}; write them all alike")
        raise NumbersError(
            f"{name(index)} is not a number; correct or remove it, or give --header if it names columns"
        )
    mark = fitting[0] if len(fitting) == 1 else _settled(column, hint, usual, name, notes)
    for gap in ".,' ".replace(mark, ""):
        if gap in column:
            notes.append(f"took {gap!r} for a thousands separator, as on {name(_index_of(column, gap))}")
            column = column.replace(gap, "")
    return column.replace(",", ".").lower()


def _marks_for(cell: str) -> str:
    return "".join(mark for mark, number in _NUMBER.items() if number.fullmatch(cell))


def _reach(column: str, mark: str) -> int:
    """How many cells in a row are numbers with this mark."""
    match = _COLUMN[mark].match(column)
    return column.count("\n", 0, match.end() if match else 0)


def _index_of(column: str, part: str) -> int:
    return column.count("\n", 0, column.index(part))


def _without_unit(column: str, unit: str, name: Callable[[int], str]) -> str:
    sign = re.escape(unit)
    fitting = re.match(f"(?:(?:[+-]?{sign}[0-9 ,.'+-]+|[0-9 ,.'eE+-]+{sign})\n)*+", column)
    if fitting and fitting.end() < len(column):
        index = column.count("\n", 0, fitting.end())
        raise NumbersError(
            f"{name(index)} is not a number in {shown(unit)} like those above; "
            "correct it, or give --delimiter if these are two columns"
        )
    bare = column.replace(f" {unit}\n", "\n").replace(f"{unit}\n", "\n")
    return bare if bare != column else column.replace(f"{unit} ", "").replace(unit, "")


def _settled(column: str, hint: str | None, usual: str, name: Callable[[int], str], notes: list[str]) -> str:
    """The decimal mark of a column that either one fits, because every mark has three digits after it."""
    marks = [mark for mark in ".," if mark in column]
    if not marks:
        return "."
    index = _index_of(column, marks[0])
    if len(marks) == 1 and hint:
        return hint
    # Among whole numbers, a few with exactly three decimals are more likely thousands.
    if marks == [usual] and column.count(usual) == column.count("\n"):
        other = "point" if usual == "," else "comma"
        notes.append(
            f"took {usual!r} for the decimal mark, as on {name(index)}; if not, give --decimal {other}"
        )
        return usual
    raise NumbersError(
        f"{name(index)} may have decimals or a thousands separator; "
        "name the decimal mark with --decimal point or --decimal comma"
    )
