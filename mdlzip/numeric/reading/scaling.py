"""Turns numbers into integers at one precision.

A float stands for the shortest decimal that gives it, so an array and the text saved from it agree.
"""

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlzip.errors import NumbersError
from mdlzip.numeric.reading.request import MAX_PRECISION, counted

LIMIT = 1 << 53
STEP_DIGITS = 3
"""Floats that fill all their digits are rounded so that a typical step is about 10**STEP_DIGITS units."""

_GLANCE = 256


class Scaled(NamedTuple):
    values: NDArray[np.int64]
    precision: int


def scale(
    numbers: NDArray[Any], precision: int | None, name: Callable[[int], str], notes: list[str]
) -> Scaled:
    """`name` says where a number is and how it is written, for a message."""
    if not len(numbers):
        raise NumbersError("it holds no numbers")
    floats = numbers.astype(np.float64)
    _check_size(floats, precision or 0, name)
    exact = _exact(numbers) if numbers.dtype.kind == "f" else Scaled(numbers.astype(np.int64), 0)
    if exact:
        if precision in (None, exact.precision):
            return exact
        floats = exact.values / _unit(exact.precision)  # A narrow float's 0.1 is not a wide one's.
    if precision is not None:
        result, reason = _rounded(floats, precision), ""
    else:
        result = _trimmed(_rounded(floats, _suited_precision(floats)))
        reason = ", since not all their digits fit; --precision sets how many"
    if changed := np.count_nonzero(result.values / _unit(result.precision) != floats):
        notes.append(
            f"rounded {changed:,} of {counted(len(floats), 'number')} "
            f"to {counted(result.precision, 'decimal')}{reason}"
        )
    return result


def _unit(precision: int) -> float:
    return float(10**precision)


def _check_size(floats: NDArray[np.float64], precision: int, name: Callable[[int], str]) -> None:
    index = int(np.abs(floats).argmax())
    largest = abs(float(floats[index]))
    if largest >= LIMIT:
        raise NumbersError(f"{name(index)} is too large: numbers must stay below 2^53; rescale them")
    fitting = max(p for p in range(precision + 1) if Fraction(repr(largest)) * 10**p < LIMIT - 0.5)
    if fitting < precision:
        raise NumbersError(
            f"{name(index)} is too large for {counted(precision, 'decimal')}: with them, numbers must stay "
            f"below 2^53; give --precision {fitting} or less"
        )


def _exact(numbers: NDArray[Any]) -> Scaled | None:
    """At the fewest decimals that give every float back, if their type can tell those decimals apart."""
    floats = numbers.astype(np.float64)
    largest, reach = np.abs(floats).max(), 2.0 ** min(np.finfo(numbers.dtype).nmant, 52)

    def is_exact(unit: float, part: slice) -> bool:
        rebuilt = np.rint(floats[part] * unit) / unit
        return np.array_equal(rebuilt.astype(numbers.dtype), numbers[part])

    for precision in range(MAX_PRECISION + 1):
        unit = _unit(precision)
        if precision and largest * unit >= reach:
            break
        if is_exact(unit, slice(_GLANCE)) and is_exact(unit, slice(None)):
            return Scaled(np.rint(floats * unit).astype(np.int64), precision)
    return None


def _suited_precision(floats: NDArray[np.float64]) -> int:
    """By the median step between neighbours, which neither an offset nor a few jumps can move."""
    steps, largest = np.abs(np.diff(floats)), float(np.abs(floats).max())
    step = float(np.median(steps[steps > 0])) if steps.any() else largest
    if step * _unit(MAX_PRECISION) < 1:
        raise NumbersError(f"its numbers differ by less than {MAX_PRECISION} decimals can show; rescale them")
    wanted = STEP_DIGITS - round(math.log10(step))
    return max(0, min(wanted, MAX_PRECISION, 14 - math.floor(math.log10(largest))))


def _rounded(floats: NDArray[np.float64], precision: int) -> Scaled:
    """To the nearest, and halves to even, as decimal arithmetic would."""
    product = floats * _unit(precision)
    values = np.rint(product)
    # The product is off by its last bit at most, which matters only this near to a half.
    unsure = np.flatnonzero(0.5 - np.abs(product - values) <= np.abs(product) * 2.0**-51)
    values[unsure] = [round(_shifted(repr(number), precision)) for number in floats[unsure].tolist()]
    return Scaled(values.astype(np.int64), precision)


def _shifted(spelling: str, places: int) -> Decimal:
    """Built from text, since Decimal's arithmetic obeys whatever context the caller has set."""
    digits, _, exponent = spelling.partition("e")
    return Decimal(f"{digits}e{int(exponent or 0) + places}")


def _trimmed(scaled: Scaled) -> Scaled:
    values, precision = scaled
    while precision and not (values % 10).any():
        values, precision = values // 10, precision - 1
    return Scaled(values, precision)
