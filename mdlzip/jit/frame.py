"""Flattens a kernel's arguments into one run of 8-byte words that machine code can read.

A number takes one word, an array takes its address and then its shape, a scratch table takes its
entries, and a tuple or an object takes its members in order. A list takes the address of a frame of its
own, and its length. `native/records.py` reads the same layout from the other side.
"""

from __future__ import annotations

import ctypes
import functools
import numbers
import struct
from array import array
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, NamedTuple

from mdlzip.errors import ModelError
from mdlzip.jit.tables import is_scratch, zeros

_LINE_WORDS = 8
_ALIGNED_KINDS = ("scratch", "tuple", "object")  # These start a cache line, so that vectors never span two.


class Constant(int):
    """An integer that is compiled in, so that loops over it unroll. Each value gets its own machine code."""


class Layout(NamedTuple):
    """The type of a value, as far as compiled code depends on it."""

    kind: str  # bool, int, float, table, scratch, array, tuple, list, object or refused
    words: int = 1
    members: tuple[tuple[str, Layout], ...] = ()
    cls: type | None = None
    typecode: str = ""
    readonly: bool = False
    constant: int | None = None
    """A Constant's value, or a scratch table's length."""
    refusal: str = ""
    """Why compiled code cannot use the value. That is an error only on the line that tries."""

    def placed(self) -> Iterator[tuple[str, Layout, int]]:
        """Each member, with its offset in words."""
        offset = 0
        for name, member in self.members:
            offset += -offset % _LINE_WORDS if member.kind in _ALIGNED_KINDS else 0
            yield name, member, offset
            offset += member.words

    def classes(self) -> Iterator[type]:
        """The classes whose methods a kernel can reach through this value."""
        if self.cls is not None:
            yield self.cls
        for _, member in self.members:
            yield from member.classes()


_NUMBER_TYPES: dict[str, type] = {"bool": bool, "int": int, "float": float}
_NUMBER_LAYOUTS = {kind: Layout(kind) for kind in _NUMBER_TYPES}
_BUFFERS = bytes, bytearray, array
_shared_layout = functools.lru_cache(1024)(Layout)  # Making and comparing them is much of a short call.


class Frame:
    """The words for one call."""

    def __init__(self, arguments: tuple[Any, ...], objects: set[int] | None = None) -> None:
        self._values: list[float | bytes] = []
        self._format = ["="]
        self._length = 0
        self._attributes: list[tuple[object, str, type, int]] = []
        self._scratch_tables: list[tuple[memoryview, int]] = []
        self._lists: list[Frame] = []
        self._objects = set() if objects is None else objects
        self.layout = self._add(arguments, "an argument")
        self._words = zeros(8 * max(self._length, 1), "B")
        self._packing = struct.Struct("".join(self._format))
        self._packing.pack_into(self._words, 0, *self._values)
        self.address = _address(self._words)

    def write_back(self) -> None:
        """Copy what the kernel may have assigned into the objects that own it."""
        values = self._packing.unpack_from(self._words)
        for owner, name, kind, index in self._attributes:
            vars(owner)[name] = kind(values[index])
        for table, index in self._scratch_tables:
            table.cast("B")[:] = values[index]
        for frame in self._lists:
            frame.write_back()

    def _add(self, value: Any, name: str) -> Layout:
        if type(value) is memoryview:
            return self._add_scratch(value) if is_scratch(value) else self._add_array(value, name)
        if isinstance(value, _BUFFERS):
            return self._add_array(memoryview(value), name)
        if isinstance(value, Constant):
            return _shared_layout("int", 0, constant=int(value))
        if kind := _number_kind(type(value)):
            return self._add_number(value, kind, name)
        if hasattr(value, "__array_interface__"):
            return self._add_array(value, name)
        if type(value) is tuple:
            start = self._align()
            members = tuple((str(index), self._add(item, name)) for index, item in enumerate(value))
            return Layout("tuple", self._length - start, members)
        if type(value) is list and value and hasattr(value[0], "__dict__"):
            return self._add_list(value, name)
        if hasattr(value, "__dict__") and not (callable(value) or isinstance(value, dict | ModuleType)):
            return self._add_object(value)
        refusal = (
            f"{name} is a {type(value).__name__}, but compiled code takes only numbers, "
            "NumPy arrays, tables, tuples and objects made of them, and lists of such objects"
        )
        return Layout("refused", 0, refusal=refusal)

    def _add_number(self, value: Any, kind: str, name: str = "") -> Layout:
        number = _NUMBER_TYPES[kind](value)
        if kind == "int" and not -(2**63) <= number < 2**63:
            raise ModelError(f"{name} does not fit the signed 64 bits of an integer in compiled code")
        self._values.append(number)
        self._format.append("d" if kind == "float" else "q")
        self._length += 1
        return _NUMBER_LAYOUTS[kind]

    def _align(self) -> int:
        padding = -self._length % _LINE_WORDS
        self._format.append(f"{8 * padding}x")
        self._length += padding
        return self._length

    def _add_array(self, value: Any, name: str) -> Layout:
        view = memoryview(value)
        if not view.c_contiguous:
            raise ModelError(f"{name} must be contiguous for compiled code: use numpy.ascontiguousarray")
        self._values += (_address(view), *(view.shape or ()))
        self._format.append("q" * (1 + view.ndim))
        self._length += 1 + view.ndim
        kind = "table" if isinstance(value, memoryview) and view.ndim == 1 else "array"
        return _shared_layout(kind, 1 + view.ndim, typecode=view.format, readonly=view.readonly)

    def _add_scratch(self, table: memoryview) -> Layout:
        self._claim(table.obj, "scratch table")
        self._align()
        self._scratch_tables.append((table, len(self._values)))
        self._values.append(table.tobytes())
        self._format.append(f"{table.nbytes}s{-table.nbytes % 8}x")
        words = -(-table.nbytes // 8)
        self._length += words
        return _shared_layout("scratch", words, typecode=table.format, constant=len(table))

    def _add_list(self, items: list[Any], name: str) -> Layout:
        frame = Frame(tuple(items), self._objects)
        item, *others = (layout for _, layout in frame.layout.members)
        if any(other != item for other in others) or item.kind != "object":
            raise ModelError(f"{name} is a list, so its objects must be alike: use a tuple")
        self._lists.append(frame)
        self._add_number(frame.address, "int")
        self._add_number(len(items), "int")
        return Layout("list", 2, (("item", item._replace(words=item.words + -item.words % _LINE_WORDS)),))

    def _add_object(self, owner: object) -> Layout:
        self._claim(owner, type(owner).__name__)
        start, members, prefix = self._align(), [], type(owner).__name__ + "."
        for name, value in vars(owner).items():
            if kind := _number_kind(type(value)):
                self._attributes.append((owner, name, type(value), len(self._values)))
                layout = self._add_number(value, kind, prefix + name)
            else:
                layout = self._add(value, prefix + name)
            members.append((name, layout))
        return Layout("object", self._length - start, tuple(members), type(owner))

    def _claim(self, value: object, name: str) -> None:
        if id(value) in self._objects:
            # The two copies would drift apart, where plain Python has one object.
            raise ModelError(f"one {name} reaches compiled code by two routes")
        self._objects.add(id(value))


def _kind_of_number(cls: type) -> str | None:
    """None for a Constant too, which takes no word."""
    if cls.__name__ in _NUMBER_TYPES:  # NumPy's bool too, which is no kind of number.
        return cls.__name__
    if issubclass(cls, numbers.Integral):
        return None if issubclass(cls, Constant) else "int"
    return "float" if issubclass(cls, numbers.Real) else None


_number_kind: Callable[[type], str | None] = functools.lru_cache(1024)(_kind_of_number)


def _address(view: memoryview) -> int:
    if view.nbytes and not view.readonly:
        return ctypes.addressof(ctypes.c_char.from_buffer(view))
    # ctypes gives no address for a read-only buffer, so ask for its Py_buffer, which starts with one.
    py_buffer = (ctypes.c_void_p * 11)()
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(view), py_buffer, 0)
    address = py_buffer[0]
    ctypes.pythonapi.PyBuffer_Release(py_buffer)
    return int(address or 0)
