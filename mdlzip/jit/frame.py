"""Flattens a kernel's arguments into one run of 8-byte words that machine code can read.

A number takes one word, an array takes its address and then its shape, and a tuple or an object takes
its members in order. `native/records.py` reads the same layout from the other side.
"""

from __future__ import annotations

import ctypes
import numbers
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from mdlzip.errors import ModelError


class Constant(int):
    """An integer that is compiled in, so that loops over it unroll. Each value gets its own machine code."""


class Layout(NamedTuple):
    """The type of a value, as far as compiled code depends on it."""

    kind: str  # bool, int, float, table, array, tuple or object
    words: int = 1
    members: tuple[tuple[str, Layout], ...] = ()
    cls: type | None = None
    typecode: str = ""
    readonly: bool = False
    constant: int | None = None

    def classes(self) -> Iterator[type]:
        """The classes whose methods a kernel can reach through this value."""
        if self.cls is not None:
            yield self.cls
        for _, member in self.members:
            yield from member.classes()


_NUMBER_TYPES: dict[str, type] = {"bool": bool, "int": int, "float": float}


class Frame:
    """The words for one call."""

    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self._values: list[float] = []
        self._format = "="
        self._attributes: list[tuple[object, str, type, int]] = []
        self._objects: set[int] = set()
        self.layout = self._add(arguments, "an argument")
        self.words = ctypes.create_string_buffer(struct.pack(self._format, *self._values))

    def write_back(self) -> None:
        """Copy the numbers that the kernel may have assigned into the objects that own them."""
        values = struct.unpack_from(self._format, self.words)
        for owner, name, kind, index in self._attributes:
            vars(owner)[name] = kind(values[index])

    def _add(self, value: Any, name: str) -> Layout:
        if isinstance(value, Constant):
            return Layout("int", 0, constant=int(value))
        if kind := _number_kind(value):
            if kind == "int" and not -(2**63) <= int(value) < 2**63:
                raise ModelError(f"{name} does not fit the signed 64 bits of an integer in compiled code")
            return self._add_word(kind, _NUMBER_TYPES[kind](value))
        if isinstance(value, memoryview) or hasattr(value, "__array_interface__"):
            return self._add_array(value, name)
        if type(value) is tuple:
            members = tuple((str(index), self._add(item, name)) for index, item in enumerate(value))
            return Layout("tuple", _words_in(members), members)
        if hasattr(value, "__dict__") and not callable(value):
            return self._add_object(value)
        raise ModelError(
            f"{name} is a {type(value).__name__}, but compiled code takes "
            "only numbers, arrays, and tuples and objects made of them"
        )

    def _add_word(self, kind: str, value: float) -> Layout:
        self._values.append(value)
        self._format += "d" if kind == "float" else "q"
        return Layout(kind)

    def _add_array(self, value: Any, name: str) -> Layout:
        view = memoryview(value)
        if not view.c_contiguous:
            raise ModelError(f"{name} must be contiguous for compiled code: use numpy.ascontiguousarray")
        for word in (_address(view), *(view.shape or ())):
            self._add_word("int", word)
        kind = "table" if isinstance(value, memoryview) and view.ndim == 1 else "array"
        return Layout(kind, 1 + view.ndim, typecode=view.format, readonly=view.readonly)

    def _add_object(self, owner: object) -> Layout:
        if id(owner) in self._objects:
            # The two copies would drift apart, where plain Python has one object.
            raise ModelError(f"one {type(owner).__name__} reaches compiled code by two routes")
        self._objects.add(id(owner))
        members = []
        for name, value in vars(owner).items():
            layout = self._add(value, f"{type(owner).__name__}.{name}")
            if layout.kind in _NUMBER_TYPES and layout.constant is None:
                self._attributes.append((owner, name, type(value), len(self._values) - 1))
            members.append((name, layout))
        return Layout("object", _words_in(tuple(members)), tuple(members), type(owner))


def _number_kind(value: object) -> str | None:
    if type(value).__name__ == "bool":  # NumPy's too, which is no kind of number.
        return "bool"
    if isinstance(value, numbers.Integral):
        return "int"
    return "float" if isinstance(value, numbers.Real) else None


def _words_in(members: tuple[tuple[str, Layout], ...]) -> int:
    return sum(layout.words for _, layout in members)


def _address(view: memoryview) -> int:
    # ctypes gives no address for a read-only buffer, so ask for its Py_buffer, which starts with one.
    py_buffer = (ctypes.c_void_p * 11)()
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(view), py_buffer, 0)
    address = py_buffer[0]
    ctypes.pythonapi.PyBuffer_Release(py_buffer)
    return int(address or 0)
