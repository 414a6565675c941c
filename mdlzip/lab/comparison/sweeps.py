"""Expands a spec such as `kt:order=0..4` into one spec for each value."""

import itertools
import math
import re
from collections.abc import Sequence

from mdlzip.errors import SpecError

MAX_CODES = 1000

_VALUE = re.compile(r"(?<==)([^=,:+()/;]+)(?=$|[,:+)/;])")
_RANGE = re.compile(r"([A-Za-z]*)(-?[0-9]{1,18})\.\.(-?[0-9]{1,18})(?:\.\.([0-9]{1,18}))?")


def expanded(spec: str) -> list[str]:
    """Every combination of the sweeps, with the last one changing fastest."""
    parts = _VALUE.split(spec)  # Values are at the odd places.
    choices: list[Sequence[object]] = []
    for place, part in enumerate(parts):
        choices += _choices(spec, part) if place % 2 else [[part]]
    if (count := math.prod(map(len, choices))) > MAX_CODES:
        raise SpecError(f"{spec} stands for {count:,} codes, over the limit of {MAX_CODES:,}")
    return ["".join(map(str, combination)) for combination in itertools.product(*choices)]


def _choices(spec: str, text: str) -> list[Sequence[object]]:
    """For each part of a value. A range may follow letters, as in `text1..9`."""
    if match := _RANGE.fullmatch(text):
        first, last, step = (int(number) for number in match.groups("1")[1:])
        if first > last or not step:
            raise SpecError(f"{spec}: the sweep {text} is empty; write FIRST..LAST or FIRST..LAST..STEP")
        return [[match[1]], range(first, last + 1, step)]
    if re.fullmatch(r"[-0-9.]*[0-9]\.\.[-0-9.]*", text):
        raise SpecError(f"{spec}: a range takes two whole numbers; list other values, as in '0.1|0.5|1'")
    return [text.split("|")]
