"""The CPU that kernels are built for, and loading and calling their machine code."""

import ctypes
import functools
import mmap
import os
import pickle
import re
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite.binding as llvm

ENTRY = "mdlzip_kernel"
RELEASE = "mdlzip_release"
"""In a kernel that makes arrays, the function that frees those left by an exception."""

# The first byte of a stored kernel says what it returns; the object file follows.
_RESULT_TYPES: dict[bytes, Any] = {
    b"n": ctypes.c_void_p,
    b"b": ctypes.c_bool,
    b"i": ctypes.c_int64,
    b"f": ctypes.c_double,
}
_RAISED = 1


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str

    def machine(self) -> Any:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        return llvm.Target.from_triple(self.triple).create_target_machine(
            cpu=self.cpu, features=self.features, opt=3, codemodel="jitdefault", jit=True
        )


@functools.cache
def host() -> Target:
    """This CPU, or the one named by numba's environment variables."""
    cpu = os.environ.get("NUMBA_CPU_NAME")
    features = os.environ.get("NUMBA_CPU_FEATURES")
    if features is None:
        features = "" if cpu else llvm.get_host_cpu_features().flatten()
    return Target(llvm.get_process_triple(), cpu or llvm.get_host_cpu_name(), features)


def _release_llvm_pages() -> None:
    """Loading a kernel makes some 30 MiB of LLVM's code resident, which running it never needs.

    Linux can drop those pages, and reads them from its cache again if another kernel is loaded.
    """
    for start, end in _llvm_code():
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)


@functools.cache
def _llvm_code() -> list[tuple[int, int]]:
    maps = Path("/proc/self/maps")
    spans = re.findall(rb"(\w+)-(\w+) r-xp .*/libllvmlite\.so\n", maps.read_bytes() if maps.exists() else b"")
    return [(int(start, 16), int(end, 16)) for start, end in spans]


class _PickledException(ctypes.Structure):
    """The start of numba's record of a raised exception."""

    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_int32))


def raised_at(address: int) -> BaseException:
    """The exception that a kernel left there."""
    record = _PickledException.from_address(address)
    error_type, arguments, _ = pickle.loads(ctypes.string_at(record.data, record.size))
    return error_type(*arguments or ())


class NativeCode:
    """A loaded kernel. It follows numba's own calling convention, and runs without the GIL."""

    def __init__(self, stored: bytes) -> None:
        self._stored = stored
        self._shared = _Copy(stored)
        self._idle = [self._shared]
        self.address = self._shared.address
        """Only a kernel that makes no arrays can be called there directly."""

    def __call__(self, frame: int) -> Any:
        if not self._shared.release:
            return self._shared.run(frame)
        try:  # It keeps its arrays in a global, so calls at one time each need a copy.
            copy = self._idle.pop()
        except IndexError:
            copy = _Copy(self._stored)
        try:
            return copy.run(frame)
        finally:
            ctypes.CFUNCTYPE(None)(copy.release)()
            self._idle.append(copy)


class _Copy:
    def __init__(self, stored: bytes) -> None:
        self._result_type = _RESULT_TYPES[stored[:1]]
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), host().machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(stored[1:]))
        self._engine.finalize_object()
        _release_llvm_pages()
        prototype = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
        self.address = self._engine.get_function_address(ENTRY)
        self._entry = prototype(self.address)
        self.release = self._engine.get_function_address(RELEASE)

    def run(self, frame: int) -> Any:
        result = self._result_type()
        raised = ctypes.c_uint64()
        if self._entry(ctypes.byref(result), ctypes.byref(raised), frame) != _RAISED:
            return result.value
        raise raised_at(raised.value)
