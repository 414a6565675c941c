"""A built-in Python function that hands one NumPy array to a kernel, in a tenth of the time of ctypes.

It reads the array's fields where NumPy's C interface puts them. Whatever it does not expect, in the
arguments or from the kernel, it leaves to a Python function.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir

from mdlzip.jit.machine import host

_WORD, _INT = ir.IntType(64), ir.IntType(32)
_TYPE = object.__basicsize__ - 8
_DATA, _AXES, _SHAPE, _STRIDES, _BASE, _DTYPE = range(object.__basicsize__, object.__basicsize__ + 48, 8)
_FAST_CALL_WITH_KEYWORDS = 0x82


class Route(ctypes.Structure):
    """Addresses, but for the stride. While `dtype` is 0, every call goes to the Python function."""

    _fields_ = tuple(
        (name, ctypes.c_uint64)
        for name in ("dtype", "stride", "table", "kernel", "frame", "result", "raised")
    )


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def doorway(route: Route, otherwise: Callable[..., int]) -> Callable[..., int]:
    """A function that puts its array's address and length at `route.table`, and runs `route.kernel`."""
    create = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    held = ctypes.addressof(route), otherwise, route
    return create(("PyCFunction_NewEx", ctypes.pythonapi))(ctypes.byref(_DEFINITION), held, None)


def _loaded() -> tuple[_MethodDefinition, Any]:
    """With the engine that owns the code."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(str(_Function().module)), host().machine())
    engine.finalize_object()
    return _MethodDefinition(b"byte", engine.get_function_address("door"), _FAST_CALL_WITH_KEYWORDS), engine


class _Function:
    def __init__(self) -> None:
        self.module = ir.Module()
        function = ir.Function(self.module, ir.FunctionType(_WORD, [_WORD] * 4), "door")
        held, arguments, count, keywords = function.args
        self._builder = builder = ir.IRBuilder(function.append_basic_block())
        self._unexpected = function.append_basic_block()
        self._route = self._python("PyLong_AsVoidPtr", self._python("PyTuple_GetItem", held, _WORD(0)))

        self._expect(count, _WORD(1))
        self._expect(keywords, _WORD(0))
        self._pass_array(self._read(arguments))
        result, raised = (
            builder.add(self._route, _WORD(field.offset)) for field in (Route.result, Route.raised)
        )
        self._expect(self._call(self._field("kernel"), _INT, result, raised, self._field("frame")), _INT(0))
        builder.ret(self._python("PyLong_FromLongLong", self._field("result")))

        builder.position_at_end(self._unexpected)
        otherwise = self._python("PyTuple_GetItem", held, _WORD(1))
        builder.ret(self._python("PyObject_Vectorcall", otherwise, arguments, count, keywords))

    def _pass_array(self, array: Any) -> None:
        self._expect(self._read(array, _TYPE), _WORD(id(np.ndarray)))
        self._expect(self._read(array, _DTYPE), self._field("dtype"))
        self._expect(self._read(array, _AXES, _INT), _INT(1))
        self._expect(self._read(self._read(array, _STRIDES)), self._field("stride"))
        for offset, word in ((0, self._read(array, _DATA)), (8, self._read(self._read(array, _SHAPE)))):
            self._builder.store(word, self._pointer(self._field("table"), offset, _WORD))

    def _expect(self, value: Any, wanted: Any) -> None:
        onward = self._builder.append_basic_block()
        self._builder.cbranch(self._builder.icmp_unsigned("==", value, wanted), onward, self._unexpected)
        self._builder.position_at_end(onward)

    def _field(self, name: str) -> Any:
        return self._read(self._route, getattr(Route, name).offset)

    def _pointer(self, address: Any, offset: int, kind: Any) -> Any:
        return self._builder.inttoptr(self._builder.add(address, _WORD(offset)), kind.as_pointer())

    def _read(self, address: Any, offset: int = 0, kind: Any = _WORD) -> Any:
        return self._builder.load(self._pointer(address, offset, kind), typ=kind)

    def _call(self, address: Any, result: Any, *words: Any) -> Any:
        return self._builder.call(
            self._pointer(address, 0, ir.FunctionType(result, [_WORD] * len(words))), words
        )

    def _python(self, name: str, *words: Any) -> Any:
        return self._call(_WORD(ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value), _WORD, *words)


# On import, which happens once. Two threads could each fill a cache, and one's code would then be freed.
_DEFINITION, _ENGINE = _loaded()
