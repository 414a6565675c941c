"""Allocates the tables that kernels work on. A kernel cannot allocate."""

import contextlib
import ctypes
import mmap
import struct
from array import array
from collections.abc import Iterable

from mdlzip.jit.primitives import Table

_CACHE_LINE = 64
_HUGE_PAGE = 2 << 20
# Below this, tables come from the heap. Fresh pages take longer to touch than a small block takes to code,
# and if each table began a page, all would compete for one cache set.
_SMALL = 1 << 20


def zeros(length: int, typecode: str) -> Table:
    """A table of zeros that starts on a cache line, with a typecode of the `array` module.

    The system provides a large table's pages on first use, so it costs only what is touched.
    """
    size = length * struct.calcsize(typecode)
    memory = _from_heap(size) if size < _SMALL else _from_pages(size)
    return memory[:size].cast(typecode)  # type: ignore[call-overload]


def table_of(values: Iterable[float], typecode: str) -> Table:
    """A table that holds these values."""
    items = array(typecode, values)
    table = zeros(len(items), typecode)
    table[:] = items
    return table


class _ScratchMemory(bytearray):
    """Marks the memory of a scratch table."""


def scratch(values: Iterable[float], typecode: str) -> Table:
    """A small table that only one object holds. A kernel reaches it with no pointer, and knows its length."""
    return memoryview(_ScratchMemory(array(typecode, values))).cast(typecode)  # type: ignore[call-overload]


def is_scratch(table: Table) -> bool:
    return isinstance(table.obj, _ScratchMemory)


def _from_heap(size: int) -> memoryview:
    memory = bytearray(size + _CACHE_LINE)
    return memoryview(memory)[-ctypes.addressof(ctypes.c_char.from_buffer(memory)) % _CACHE_LINE :]


def _from_pages(size: int) -> memoryview:
    huge = size >= _HUGE_PAGE and hasattr(mmap, "MADV_HUGEPAGE")
    # Linux aligns a mapping to huge pages only when its size is a multiple of one.
    try:
        pages = mmap.mmap(-1, size + -size % _HUGE_PAGE if huge else size, access=mmap.ACCESS_COPY)
    except OSError as error:
        raise MemoryError from error
    if huge:
        with contextlib.suppress(OSError):  # Only a hint, and some kernels are built without it.
            pages.madvise(mmap.MADV_HUGEPAGE)
    return memoryview(pages)
