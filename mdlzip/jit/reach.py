"""Finds everything that a kernel's source can reach, so that any edit changes its cache key."""

import hashlib
import inspect
import sys
from collections.abc import Iterable, Iterator
from os.path import basename
from types import CodeType, FunctionType, ModuleType
from typing import Any

from mdlzip.jit import primitives

_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba"}


def source_function(value: object) -> FunctionType | None:
    """The Python function that must be compiled for a kernel to call this value, if there is one."""
    function = getattr(value, "py_func", value) if callable(value) else None
    if not isinstance(function, FunctionType) or function.__module__ == primitives.__name__:
        return None
    return None if _is_library(function.__globals__.get("__spec__")) else function


def is_source_module(value: object) -> bool:
    """Whether this is a module whose functions we compile, rather than one that numba knows."""
    return isinstance(value, ModuleType) and not _is_library(value.__spec__)


def _is_library(spec: Any) -> bool:
    return spec is not None and spec.name.partition(".")[0] in _LIBRARIES


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that this code, or code nested in it, mentions."""
    nested = [name for item in code.co_consts if isinstance(item, CodeType) for name in names_in(item)]
    return [*code.co_names, *nested]


def member_function(member: object) -> FunctionType | None:
    """The function behind a method, a static method or a property."""
    if isinstance(member, property):
        return source_function(member.fget)
    return source_function(member.__func__ if isinstance(member, staticmethod) else member)


def is_class_constant(member: object) -> bool:
    if isinstance(member, tuple):
        return all(map(is_class_constant, member))
    return isinstance(member, int | float)


def fingerprint(function: FunctionType, classes: Iterable[type], with_lines: bool) -> bytes:
    """A hash of the function, the classes' members, and the code and constants that they use."""
    members = [
        (cls, name, type(member), member_function(member) or member)
        for cls in classes
        for base in cls.__mro__
        for name, member in vars(base).items()
        if not name.startswith("__") and (member_function(member) or is_class_constant(member))
    ]
    seen: dict[object, int] = {}
    facts = list(_facts((function, *members), [], seen))
    if with_lines:
        codes = (key.__code__ for key in seen if isinstance(key, FunctionType))
        facts += (repr((basename(c.co_filename), c.co_firstlineno, c.co_linetable)) for c in codes)
    return hashlib.sha256("\0".join(facts).encode(errors="backslashreplace")).digest()


def _facts(value: Any, names: list[str], seen: dict[object, int]) -> Iterator[str]:
    function = source_function(value)
    if function or is_source_module(value):
        # What matters in a module depends on which names the code at hand looks up in it.
        key = function or (value, tuple(names))
        is_new = key not in seen
        yield f"#{seen.setdefault(key, len(seen))}"
        if is_new:
            yield from _function_facts(function, seen) if function else _lookups(vars(value), names, seen)
    elif isinstance(value, tuple):
        yield f"{getattr(value, '_fields', '')}{len(value)}"
        for item in value:
            yield from _facts(item, names, seen)
    elif isinstance(value, CodeType):
        yield repr((value.co_code, value.co_names, value.co_varnames, value.co_exceptiontable))
        yield from _facts(value.co_consts, names, seen)
    else:
        yield _describe(value)


def _function_facts(function: FunctionType, seen: dict[object, int]) -> Iterator[str]:
    names = names_in(function.__code__)
    captured = tuple(cell.cell_contents for cell in function.__closure__ or ())
    defaults = (function.__defaults__, *(function.__kwdefaults__ or {}).items())
    yield from _facts((function.__code__, defaults, captured), names, seen)
    yield from _lookups(function.__globals__, names, seen)


def _lookups(namespace: dict[str, Any], names: list[str], seen: dict[object, int]) -> Iterator[str]:
    for name in names:
        if name in namespace:
            yield name
            yield from _facts(namespace[name], names, seen)


def _describe(value: Any) -> str:
    if isinstance(value, type) and hasattr(value, "__members__"):  # An enum's values are compiled in.
        return repr(value.__members__)
    if isinstance(value, type) or inspect.isroutine(value):
        fields = getattr(value, "_fields", "")
        return f"{getattr(value, '__module__', '')}.{value.__qualname__}{fields}"
    if hasattr(value, "__array_interface__"):  # The repr of a long array leaves out its middle.
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, frozenset):  # Its order changes with the hash seed.
        return repr(sorted(map(repr, value)))
    return repr(value)
