"""Turns a kernel into an object file that runs without numba."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from mdlzip.errors import ModelError
from mdlzip.jit.frame import Layout
from mdlzip.jit.machine import ENTRY, Target
from mdlzip.jit.native.program import Program
from mdlzip.jit.native.records import RecordType

_RESULT_CODES = {types.none: b"n", types.boolean: b"b", types.int64: b"i", types.float64: b"f"}
_RUNTIME_PREFIXES = ("numba_", "_numba_", "NRT_", "Py", "_Py")

_PLACE = re.compile(r'File "(.+)", line (\d+)|(?:During: .* at|Raised from) (.+) \((\d+)\)$', re.MULTILINE)
_MDLZIP = Path(__file__).resolve().parents[2]
_NOT_THE_AUTHORS = (Path(numba.__file__).resolve().parent, _MDLZIP / "jit", _MDLZIP / "coding")


def compile_kernel(function: FunctionType, arguments: Layout, check_bounds: bool, target: Target) -> bytes:
    """What `NativeCode` loads: a byte for the type of the result, then the object file."""
    try:
        assembly, entry = _lower(function, arguments, check_bounds)
    except Exception as error:  # numba reports unsupported code with exceptions of many kinds.
        text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        raise _refusal(function, _cause(text) or type(error).__name__, text) from error
    result_code = _RESULT_CODES.get(types.unliteral(entry.restype))
    if result_code is None:
        raise _refusal(function, "it must return one number or nothing")

    machine = target.machine()
    module = _optimised(assembly, entry.mangled_name, machine)
    for needed in (*module.functions, *module.global_variables):
        if needed.is_declaration and needed.name.startswith(_RUNTIME_PREFIXES):
            raise _refusal(function, f"it calls something that needs numba's runtime: {needed.name}")
    return result_code + bytes(machine.emit_object(module))


@intrinsic
def _widened(typing: Any, narrow: Any) -> Any:
    """A number of any width as an int64 or a float64. Anything else stays as it is."""
    wide = narrow
    if isinstance(narrow, types.Integer | types.Float):
        wide = types.int64 if isinstance(narrow, types.Integer) else types.float64
    return wide(narrow), lambda context, builder, call, values: context.cast(builder, *values, narrow, wide)


def _lower(function: FunctionType, arguments: Layout, check_bounds: bool) -> tuple[str, Any]:
    def entry(frame: Any) -> Any:
        return _widened(function(*frame.arguments))

    with global_compiler_lock, _jit_enabled():
        cpu_target.typing_context.refresh()
        cpu_target.target_context.refresh()
        program = Program(check_bounds)
        frame = RecordType(
            Layout("object", arguments.words, (("arguments", arguments),)), program.method_type
        )
        description = program.lower(entry, (frame,), is_entry=True)  # type: ignore[arg-type]
        return _adjusted(program.assembly(), arguments), description


def _adjusted(assembly: str, arguments: Layout) -> str:
    """Two changes for which numba has no setting."""
    # Signed overflow wraps. With this flag it is undefined, and could differ between CPUs.
    assembly = re.sub(r"(= (?:add|sub|mul|shl)) nsw ", r"\1 ", assembly)
    # Told that the whole frame can be read, LLVM lifts loads from it out of loops.
    readable = f"dereferenceable({8 * max(arguments.words, 1)}) align 8"
    return re.sub(r"(define .* noalias .*)(%arg\.frame\))", rf"\1{readable} \2", assembly)


@contextlib.contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is meant for the user's own code, but stops numba compiling its own helpers."""
    numba.config.reload_config()  # Or numba may do so midway, and undo this.
    disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
    try:
        yield
    finally:
        numba.config.DISABLE_JIT = disabled


def _optimised(assembly: str, entry_name: str, machine: Any) -> Any:
    module = llvm.parse_assembly(assembly)
    module.triple = machine.triple
    module.data_layout = str(machine.target_data)
    for value in (*module.functions, *module.global_variables):
        if value.name == entry_name:
            value.name = ENTRY
        elif not value.is_declaration and not value.name.startswith("llvm."):
            value.linkage = "internal"  # So that it is dropped once it has been inlined.
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.slp_vectorization = True
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    return module


def _refusal(function: FunctionType, cause: str, report: str = "") -> ModelError:
    """The error, with the innermost line in numba's report that the kernel's author wrote."""
    places = ((match[1] or match[3], match[2] or match[4]) for match in _PLACE.finditer(report))
    start = function.__code__.co_filename, function.__code__.co_firstlineno
    file, line = next((place for place in places if _is_the_authors(place[0])), start)
    return ModelError(f"cannot compile {function.__name__}: {cause} ({Path(file).name}, line {line})")


def _is_the_authors(file: str) -> bool:
    return not file.startswith(("<", "unknown")) and not any(
        map(Path(file).resolve().is_relative_to, _NOT_THE_AUTHORS)
    )


def _cause(report: str) -> str:
    """One line out of numba's pages of text."""
    if re.search("NRT required|Only accept returning of array", report):
        return "compiled code cannot make or return an array, a list or a string; pass arrays in, and loop"
    if call := re.search(r"No implementation of function .*\s+>>> (.*)", report):
        return f"compiled code has no {call[1]}"
    lines = (line.strip() for line in report.splitlines())
    return next((line for line in lines if line and not line.startswith(("Failed in", "- Resolution"))), "")
