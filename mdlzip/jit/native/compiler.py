"""Turns a kernel into an object file that runs without numba."""

import re
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from mdlzip.errors import ModelError
from mdlzip.jit.frame import Layout
from mdlzip.jit.machine import ENTRY, Target
from mdlzip.jit.native.program import Program
from mdlzip.jit.native.records import RecordType

_RESULT_CODES = {types.none: b"n", types.boolean: b"b", types.int64: b"i", types.float64: b"f"}
_RUNTIME_PREFIXES = ("numba_", "NRT_", "Py", "_Py")


def compile_kernel(function: FunctionType, arguments: Layout, check_bounds: bool, target: Target) -> bytes:
    """What `NativeCode` loads: a byte for the type of the result, then the object file."""
    try:
        assembly, entry = _lower(function, arguments, check_bounds)
    except Exception as error:  # numba reports unsupported code with exceptions of many kinds.
        raise ModelError(f"cannot compile {function.__name__}: {_summary(error, function)}") from error
    result_code = _RESULT_CODES.get(types.unliteral(entry.restype))
    if result_code is None:
        raise ModelError(f"cannot compile {function.__name__}: it must return an int, a float or nothing")

    machine = target.machine()
    module = _optimised(assembly, entry.mangled_name, machine)
    if any(needed.name.startswith(_RUNTIME_PREFIXES) for needed in module.functions):
        raise ModelError(f"cannot compile {function.__name__}: it prints, allocates or formats a message")
    return result_code + bytes(machine.emit_object(module))


def _lower(function: FunctionType, arguments: Layout, check_bounds: bool) -> tuple[str, Any]:
    def entry(frame: Any) -> Any:
        return function(*frame.arguments)

    with global_compiler_lock:
        cpu_target.typing_context.refresh()
        cpu_target.target_context.refresh()
        program = Program(check_bounds)
        frame = RecordType(
            Layout("object", arguments.words, (("arguments", arguments),)), program.method_type
        )
        description = program.lower(entry, (frame,), is_entry=True)  # type: ignore[arg-type]
        # Told that the whole frame can be read, LLVM lifts loads from it out of loops.
        readable = f"dereferenceable({8 * max(arguments.words, 1)}) align 8"
        return re.sub(
            r"(define .* noalias .*)(%arg\.frame\))", rf"\1{readable} \2", program.assembly()
        ), description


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


def _summary(error: Exception, function: FunctionType) -> str:
    """The cause and the innermost source line, out of numba's pages of text."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    lines = (line.strip() for line in text.splitlines())
    cause = next((line for line in lines if line and not line.startswith("Failed in")), type(error).__name__)
    place = re.search(r'File "(.+)", line (\d+)', text)
    file, line = (
        place.groups() if place else (function.__code__.co_filename, function.__code__.co_firstlineno)
    )
    return f"{cause} ({file}, line {line})"
