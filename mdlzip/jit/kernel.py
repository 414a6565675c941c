"""The `compiled` decorator."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib.util
import inspect
import logging
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar, cast

from mdlzip.errors import ModelError
from mdlzip.jit import cache, reach
from mdlzip.jit.frame import Frame, Layout

if TYPE_CHECKING:
    from mdlzip.jit.machine import NativeCode

P = ParamSpec("P")
R = TypeVar("R")

_log = logging.getLogger(__name__)
_loading = threading.Lock()

while_loading: list[Callable[[], contextlib.AbstractContextManager[None]]] = []
"""Each is entered while a kernel is compiled or loaded, for those who measure the work without that."""


class NegativeIndex(IndexError):
    """Under MDLZIP_STRICT=1: an index into a NumPy array came out negative, which NumPy allows."""


class Kernel(Generic[P, R]):
    """A function that runs as machine code, with every function and method that it calls."""

    def __init__(self, function: Callable[P, R], check_bounds: bool) -> None:
        if isinstance(function, type):
            raise ModelError("@compiled goes on a function or a method; a SequentialModel sets native = True")
        functools.update_wrapper(self, function)
        self.py_func = cast(FunctionType, function)
        self._check_bounds = check_bounds
        self._loaded: dict[Layout, NativeCode] = {}

    def __get__(self, instance: object, owner: type) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        if keywords:
            bound = inspect.signature(self.py_func).bind(*arguments, **keywords)
            bound.apply_defaults()
            if bound.kwargs:
                raise TypeError("a compiled function cannot have keyword-only parameters")
            return self(*bound.args)  # type: ignore[call-arg]
        if os.environ.get("MDLZIP_PLAIN") == "1":
            return cast(R, self.py_func(*arguments))
        frame = Frame(arguments)
        code = self.code_for(frame.layout)
        try:
            return cast(R, code(frame.address))
        finally:
            frame.write_back()

    def code_for(self, layout: Layout) -> NativeCode:
        return self._loaded.get(layout) or self._load(layout)

    def _load(self, layout: Layout) -> NativeCode:
        from mdlzip.jit.machine import NativeCode

        with contextlib.ExitStack() as entered:
            for context in while_loading:
                entered.enter_context(context())
            entered.enter_context(_loading)
            if layout not in self._loaded:
                self._loaded[layout] = NativeCode(self._machine_code(layout))
            return self._loaded[layout]

    def _machine_code(self, layout: Layout) -> bytes:
        from mdlzip.jit.machine import host

        override = os.environ.get("NUMBA_BOUNDSCHECK")  # numba obeys a 0 too, whatever it is asked for.
        strict = os.environ.get("MDLZIP_STRICT") == "1"
        check_bounds = self._check_bounds or override == "1" or strict
        build = repr((layout, check_bounds, override, strict, host(), _toolchain())).encode()
        key = hashlib.sha256(build + reach.fingerprint(self.py_func, layout.classes(), strict)).hexdigest()
        code = cache.read(key)
        if code is None:
            _log.info("compiling for this CPU; later runs skip this")
            from mdlzip.jit.native.compiler import compile_kernel

            code = compile_kernel(self.py_func, layout, check_bounds, host(), strict)
            cache.write(key, code)
        return code


def is_loading() -> bool:
    """Whether any thread is compiling a kernel, or reading one from the cache."""
    return _loading.locked()


def compiled(function: Callable[P, R]) -> Kernel[P, R]:
    """Run this function as machine code. An index outside an array raises IndexError."""
    return Kernel(function, check_bounds=True)


def compiled_unchecked(function: Callable[P, R]) -> Kernel[P, R]:
    """As `compiled`, but faster: indexes are checked only under NUMBA_BOUNDSCHECK=1 or MDLZIP_STRICT=1."""
    return Kernel(function, check_bounds=False)


@functools.cache
def _toolchain() -> tuple[Any, ...]:
    """Whatever turns source into machine code, found without importing the compiler."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    for library in ("numba", "llvmlite", "numpy"):
        sources += _version_files(library)
    return sys.version, hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()


def _version_files(library: str) -> list[Path]:
    """Where a library states its version. Asking importlib.metadata would add 20 ms to every start."""
    spec = importlib.util.find_spec(library)
    return sorted(Path(spec.origin).parent.glob("*version.py")) if spec and spec.origin else []
