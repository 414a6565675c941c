"""Count trees: integer weights for the 256 bytes, with quick updates and cumulative sums.

A tree is TREE_SIZE entries of an int64 table, in 17 rows of 17 running totals that start from zero.
Row 0 runs over the 16 high nibbles, and row 1 + h over the bytes with high nibble h. Each loop has
16 independent steps, which compile to a few vector instructions.
"""

from mdlzip.jit.primitives import Table

_ROW = 17
TREE_SIZE = _ROW * _ROW


def tree_fill(tree: Table, weight: int) -> None:
    """Give every byte the same weight."""
    for column in range(_ROW):
        tree[column] = 16 * weight * column
    for row in range(1, _ROW):
        for column in range(_ROW):
            tree[row * _ROW + column] = weight * column


def tree_build(tree: Table, weights: Table) -> None:
    """Give the bytes these 256 weights."""
    for high in range(16):
        row = (1 + high) * _ROW
        within_row = 0
        for low in range(16):
            within_row += weights[16 * high + low]
            tree[row + low + 1] = within_row
        tree[high + 1] = tree[high] + within_row


def tree_add(tree: Table, byte: int, amount: int) -> None:
    _add_after(tree, 0, byte >> 4, amount)
    _add_after(tree, _row_of(byte), byte & 15, amount)


def tree_total(tree: Table) -> int:
    return tree[16]


def tree_start(tree: Table, byte: int) -> int:
    """The total weight of the smaller bytes."""
    return tree[byte >> 4] + tree[_row_of(byte) + (byte & 15)]


def tree_weight(tree: Table, byte: int) -> int:
    at = _row_of(byte) + (byte & 15)
    return tree[at + 1] - tree[at]


def tree_find(tree: Table, point: int) -> int:
    """The byte that owns this point of [0, total)."""
    high = _count_up_to(tree, 0, point)
    return 16 * high + _count_up_to(tree, (1 + high) * _ROW, point - tree[high])


def _row_of(byte: int) -> int:
    return (1 + (byte >> 4)) * _ROW


def _add_after(tree: Table, row: int, nibble: int, amount: int) -> None:
    for column in range(16):
        tree[row + 1 + column] += amount if column >= nibble else 0


def _count_up_to(tree: Table, row: int, point: int) -> int:
    count = 0
    for column in range(16):
        count += tree[row + 1 + column] <= point
    return count
