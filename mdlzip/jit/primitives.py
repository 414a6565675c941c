"""Operations that a kernel needs and Python's syntax lacks, in their plain form.

Each has a twin of the same name in `native/primitives.py` that gives the same bits.
"""

from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

# A Table is a flat array of numbers, which kernels index and take the length of.
# Lanes are 16 float32 or 16 int32 values: one vector register when compiled.
if TYPE_CHECKING:
    from numpy.typing import NDArray

    Table: TypeAlias = memoryview[Any]
    Lanes: TypeAlias = NDArray[Any]
else:  # Importing NumPy would double the start-up time, so only the plain forms do it.
    Table, Lanes = memoryview, Any

LANES = 16

T = TypeVar("T")


def wrapping_multiply(a: int, b: int) -> int:
    """The product, reduced to a signed 64-bit integer."""
    return (a * b + 2**63) % 2**64 - 2**63


def multiply_high(a: int, b: int) -> int:
    """The high half of the product of two unsigned 64-bit integers. It must be below 2**63."""
    return a * b >> 64


def bit_length(value: int) -> int:
    """As `int.bit_length`, for 64 bits read as unsigned: a negative value has 64."""
    return (value % 2**64).bit_length()


def eight_bytes(table: Table, start: int) -> int:
    """Eight entries of a table of bytes, as a signed little-endian integer."""
    return sum(table[start + place] << 8 * place for place in range(8)) - (table[start + 7] >> 7 << 64)


def pick(condition: bool, if_true: T, if_false: T) -> T:
    """A choice made without a branch, for conditions that a CPU cannot predict."""
    return if_true if condition else if_false


def window(table: Table, start: int, length: int) -> Table:
    """Part of a table, sharing its memory."""
    return table[start : start + length]


def prefetch(table: Table, index: int) -> None:
    """Hint that `table[index]` is needed soon."""


def row_add(row: Table, first: int, amount: int) -> None:
    """Add to the entries from `first` on, in a table of 16 int64."""
    for column in range(first, LANES):
        row[column] += amount


def row_rank(row: Table, value: float) -> int:
    """How many of a table's 16 int64 or float64 entries are at most this value."""
    return sum(row[column] <= value for column in range(LANES))


def add_columns(weights: Any, totals: Table, checks_signs: bool) -> bool:
    """Add 256 weights as 16 rows of 16 doubles, and give `totals` the running totals of the 16 columns.

    Their order of additions suits vectors, yet never lets them fall. False means that a weight may be
    negative, if that is checked, or that compiled code wants them again as a table of doubles.
    """
    for column in range(LANES):
        totals[column] = 0.0
    for symbol in range(LANES * LANES):
        totals[symbol % LANES] += float(weights[symbol])
    for half in (1, 2, 4, 8):
        for column in filter(half.__and__, range(LANES)):
            totals[column] += totals[column - column % half - 1]
    return not (checks_signs and min(weights) < 0)


def load(table: Table, start: int) -> Lanes:
    """16 entries of a table: float32 lanes from floats, int32 lanes from integers."""
    import numpy as np

    return np.array(table[start : start + LANES]).astype("float32" if table.format == "f" else "int32")


def store(table: Table, start: int, lanes: Lanes) -> None:
    """Write 16 entries, dropping the high bits that do not fit."""
    table[start : start + LANES] = lanes.astype(table.format).data


def splat(value: float) -> Lanes:
    """The same value in every lane."""
    import numpy as np

    return np.full(LANES, value).astype("float32" if isinstance(value, float) else "int32")


def where(mask: Lanes, if_set: Lanes, if_zero: Lanes) -> Lanes:
    """For each lane, `if_set` where the integer mask is not zero."""
    import numpy as np

    return np.where(mask, if_set, if_zero)


def at_most(lanes: Lanes, limit: float) -> Lanes:
    """Each lane capped at the limit. NaN becomes the limit."""
    limits = splat(limit).astype(lanes.dtype)
    return where(lanes < limits, lanes, limits)


def at_least(lanes: Lanes, limit: float) -> Lanes:
    """Each lane raised to the limit. NaN becomes the limit."""
    limits = splat(limit).astype(lanes.dtype)
    return where(lanes > limits, lanes, limits)


def lookup(choices: Lanes, indexes: Lanes) -> Lanes:
    """For each lane, one of the first 8 choices. Only the low 3 bits of an index count."""
    return choices[indexes & 7]


def running_sums(lanes: Lanes) -> Lanes:
    """For each lane, the sum of those up to it. Floats add lanes 1, 2, 4 and then 8 apart."""
    import numpy as np

    for distance in (1, 2, 4, 8):
        lanes = lanes + np.concatenate([np.zeros(distance, lanes.dtype), lanes[:-distance]])
    return lanes


def lane_sum(lanes: Lanes) -> Any:
    """The sum of all 16. Floats add the upper half to the lower, four times over."""
    for half in (8, 4, 2, 1):
        lanes = lanes[:half] + lanes[half:]
    return lanes.item()


def shifted(lanes: Lanes, first: float) -> Lanes:
    """Each value one lane higher, with a new one in lane 0."""
    import numpy as np

    return np.concatenate([splat(first).astype(lanes.dtype)[:1], lanes[:-1]])


def last_lane(lanes: Lanes) -> Any:
    """The number in lane 15."""
    return lanes[-1].item()


def on_paths(zeros: Lanes, ones: Lanes, depth: int) -> Lanes:
    """For each of a binary tree's 16 leaves, the value of the edge at this depth on the way to it.

    Lane n of `zeros` and `ones` has the edges from node n to nodes 2n and 2n + 1. The root is node 1.
    """
    import numpy as np

    child = np.arange(LANES, 2 * LANES) >> (3 - depth)
    return np.where(child & 1, ones[child >> 1], zeros[child >> 1])


def count_nonzero(lanes: Lanes) -> int:
    """How many integer lanes are not zero."""
    return int((lanes != 0).sum())


def to_float(lanes: Lanes) -> Lanes:
    """Integer lanes as the nearest floats."""
    return lanes.astype("float32")


def to_int(lanes: Lanes) -> Lanes:
    """Float lanes rounded towards zero. They must fit an int32, since CPUs differ on the rest."""
    if not (abs(lanes) < 2.0**31).all():
        raise OverflowError("a lane does not fit an int32")
    return lanes.astype("int32")


def float_bits(lanes: Lanes) -> Lanes:
    """The IEEE 754 bit patterns of float lanes."""
    return lanes.view("int32")


def from_bits(lanes: Lanes) -> Lanes:
    """The floats that have these bit patterns."""
    return lanes.view("float32")
