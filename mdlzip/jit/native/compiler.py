"""Turns a kernel into an object file that runs without numba."""

import contextlib
import re
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import intrinsic, register_jitable
from numba.np import arrayobj

from mdlzip.errors import ModelError
from mdlzip.jit import reach
from mdlzip.jit.authors import is_the_authors, place
from mdlzip.jit.frame import Layout
from mdlzip.jit.machine import ENTRY, RELEASE, Target
from mdlzip.jit.native import refusals, runtime
from mdlzip.jit.native.program import Program
from mdlzip.jit.native.records import RecordType

_RESULT_CODES = {types.none: b"n", types.boolean: b"b", types.int64: b"i", types.float64: b"f"}
_ONE_NUMBER = "it must return one number or nothing; to compile a predictor, set native = True on its model"
_RUNTIME_PREFIXES = ("numba_", "_numba_", "NRT_", "Py", "_Py")

_PLACE = re.compile(r'File "(.+)", line (\d+)|(?:During: .* at|Raised from) (.+) \((\d+)\)$', re.MULTILINE)
_NEEDS_HEAP = re.compile("NRT required|Only accept returning of array")


def compile_kernel(
    function: FunctionType, arguments: Layout, check_bounds: bool, target: Target, strict: bool = False
) -> bytes:
    """What `NativeCode` loads: a byte for the type of the result, then the object file."""
    blamed = _authors_function(function, arguments)
    for allocates in (False, True):  # Only a kernel that makes arrays pays for counting references.
        try:
            assembly, entry = _lower(function, arguments, check_bounds, strict, allocates)
            break
        except Exception as error:  # numba reports unsupported code with exceptions of many kinds.
            text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
            if allocates or not _NEEDS_HEAP.search(text):
                raise _refusal(blamed, refusals.cause(text) or type(error).__name__, text) from error
    result_code = _RESULT_CODES.get(types.unliteral(entry.restype))
    if result_code is None:
        raise _refusal(blamed, _ONE_NUMBER)

    machine = target.machine()
    module = llvm.parse_assembly(assembly)
    module.link_in(llvm.parse_assembly(runtime.RESHAPE + runtime.HEAP * allocates))
    _optimise(module, entry.mangled_name, machine)
    for needed in (*module.functions, *module.global_variables):
        if needed.is_declaration and needed.name.startswith(_RUNTIME_PREFIXES):
            raise _refusal(blamed, f"a library function in it needs numba's runtime, for {needed.name}")
    return result_code + bytes(machine.emit_object(module))


@intrinsic
def _widened(typing: Any, narrow: Any) -> Any:
    """A number of any width as an int64 or a float64. Anything else stays as it is."""
    wide = narrow
    if isinstance(narrow, types.Integer | types.Float):
        wide = types.int64 if isinstance(narrow, types.Integer) else types.float64
    return wide(narrow), lambda context, builder, call, values: context.cast(builder, *values, narrow, wide)


def _lower(
    function: FunctionType, arguments: Layout, check_bounds: bool, strict: bool, allocates: bool
) -> tuple[str, Any]:
    def entry(frame: Any) -> Any:
        return _widened(function(*frame.arguments))

    with global_compiler_lock, _jit_enabled(), _constant_messages():
        cpu_target.typing_context.refresh()
        cpu_target.target_context.refresh()
        program = Program(check_bounds, strict, allocates)
        frame = RecordType(Layout("object", arguments.words, (("arguments", arguments),)), program)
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


@register_jitable
def _refuse_shapes(source: Any, destination: Any) -> None:
    raise ValueError("cannot assign an array to a slice of another shape")


@contextlib.contextmanager
def _constant_messages() -> Iterator[None]:
    """numba spells out the shapes when `a[:] = b` fails, which only the interpreter could do."""
    original, arrayobj.raise_with_shape_context = arrayobj.raise_with_shape_context, _refuse_shapes
    try:
        yield
    finally:
        arrayobj.raise_with_shape_context = original


def _optimise(module: Any, entry_name: str, machine: Any) -> None:
    module.triple = machine.triple
    module.data_layout = str(machine.target_data)
    for value in (*module.functions, *module.global_variables):
        if value.name == entry_name:
            value.name = ENTRY
        elif not value.is_declaration and not value.name.startswith(("llvm.", RELEASE)):
            value.linkage = "internal"  # So that it is dropped once it has been inlined.
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.slp_vectorization = True
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)


def _authors_function(kernel: FunctionType, arguments: Layout) -> FunctionType:
    """The kernel, unless that is a loop of mdlzip's own over an author's predictor."""
    classes = (base for cls in arguments.classes() for base in cls.__mro__)
    members = (member for cls in classes for name, member in vars(cls).items() if not name.startswith("__"))
    functions = filter(None, map(reach.member_function, (kernel, *members)))
    return next((function for function in functions if is_the_authors(function.__code__.co_filename)), kernel)


def _refusal(function: FunctionType, cause: str, report: str = "") -> ModelError:
    """The error, with the innermost line in numba's report that the kernel's author wrote."""
    places = ((match[1] or match[3], match[2] or match[4]) for match in _PLACE.finditer(report))
    start = function.__code__.co_filename, function.__code__.co_firstlineno
    file, line = next((at for at in places if is_the_authors(at[0])), start)
    return ModelError(f"cannot compile {function.__name__}: {cause} {place(file, line)}")
