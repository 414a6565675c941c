"""Lets plain Python call a compiled method once for every symbol.

Laying an object out for a kernel takes a thousand times as long as coding a byte. So the object moves into
its frame on the first call, and stays there until anything else is asked of it.
"""

from __future__ import annotations

import ctypes
import functools
import os
from collections.abc import Callable
from types import MethodType
from typing import Any

from mdlzip.jit.frame import Frame
from mdlzip.jit.kernel import Kernel
from mdlzip.jit.tables import zeros

_NATIVE_TYPES = "fdbBhHiIlLqQ"


class Resident:
    """Decorates `method(self, weights, segment=0) -> int`, which must leave its public attributes alone."""

    def __init__(self, method: Callable[..., int]) -> None:
        functools.update_wrapper(self, method)
        self.py_func = method
        self.kernel = Kernel(method, check_bounds=False)

    def __call__(self, *arguments: Any) -> int:
        return self.py_func(*arguments)

    def __get__(self, instance: object, owner: type) -> Callable[..., int]:
        if instance is None:
            return self
        if os.environ.get("MDLZIP_PLAIN") == "1":
            return MethodType(self.py_func, instance)
        return _Stay(self, instance).door()


class _Stay:
    """One object's time in a frame."""

    def __init__(self, method: Resident, instance: object) -> None:
        from mdlzip.jit.doorway import Route

        self._method, self._instance = method, instance
        self._class: Any = type(instance)
        self._route = Route()
        self._dtype: Any = None

    def door(self) -> Callable[..., int]:
        from mdlzip.jit.doorway import doorway

        return doorway(self._route, self._call)

    def leave(self) -> None:
        self._route.dtype = 0
        self._instance.__class__ = self._class
        attributes = vars(self._instance)
        del attributes["_stay"], attributes[self._method.py_func.__name__]
        public = dict(attributes)  # A model may have assigned to these meanwhile.
        attributes.clear()
        attributes.update(self._attributes)  # In their first order, which a frame's layout follows.
        self._frame.write_back()
        attributes.update(public)
        del self._door  # It holds this object, and so the instance's memory.

    def _call(self, weights: Any, segment: int = 0) -> int:
        if self._route.raised:
            from mdlzip.jit.machine import raised_at

            error, self._route.raised = raised_at(self._route.raised), 0
            self.leave()
            raise error
        array = _as_array(weights)
        if not self._route.dtype or array.dtype != self._dtype:
            self._enter(array.dtype)
        self._dtype, self._route.dtype = array.dtype, id(array.dtype)
        self._number.value = segment
        try:
            return self._door(array)
        finally:
            self._number.value = 0

    def _enter(self, dtype: Any) -> None:
        self._frame = frame = Frame((self._instance, zeros(0, dtype.char), 0))
        _, table, number = (frame.address + 8 * offset for _, _, offset in frame.layout.placed())
        route = self._route
        route.stride, route.table, route.frame = dtype.itemsize, table, frame.address
        route.kernel = self._method.kernel.code_for(frame.layout).address
        self._number, self._door = ctypes.c_int64.from_address(number), self.door()
        attributes = vars(self._instance)
        self._attributes = dict(attributes)
        attributes.clear()
        attributes.update({name: value for name, value in self._attributes.items() if name[0] != "_"})
        attributes.update({"_stay": self, self._method.py_func.__name__: self._door})
        self._instance.__class__ = _while_away(self._class)


@functools.cache
def _while_away(cls: type) -> type:
    """A subclass whose objects come back from their frame when a missing attribute is wanted."""

    def come_back(instance: Any, name: str = "__dict__") -> Any:
        instance._stay.leave()
        return getattr(instance, name)

    return type(cls.__name__, (cls,), {"__getattr__": come_back, "__dict__": property(come_back)})


def _as_array(numbers: Any) -> Any:
    """Flat, with entries side by side, of a type that compiled code reads."""
    import numpy as np

    numbers = memoryview(numbers) if isinstance(numbers, bytes) else numbers
    array = np.asarray(numbers, float if isinstance(numbers, list | tuple) else None)
    if array.ndim != 1:
        array = np.zeros(0)  # The method refuses that, and knows where it has got to.
    if not (array.dtype.isnative and array.dtype.char in _NATIVE_TYPES):
        array = array.astype(float)
    # NumPy calls an array of under two entries contiguous whatever its stride, so copying is not enough.
    return array if array.strides == (array.itemsize,) else np.pad(array, (0, 1))[:-1]
