"""Lowers a kernel, and each plain function and method that it calls, into one LLVM module.

numba would optimise and emit every helper on its own, and again inside each caller, which takes several
times as long. It would also remember helpers between kernels, and so miss an edit.
"""

import inspect
from types import CellType, FunctionType, ModuleType
from typing import Any

from numba import typeof, types
from numba.core import codegen, compiler, errors, ir
from numba.core.registry import cpu_target
from numba.core.typing.templates import fold_arguments, signature
from numba.extending import models, register_model

from mdlzip.jit import primitives, reach
from mdlzip.jit.native import primitives as native_primitives
from mdlzip.jit.native.records import RecordType


class _UnoptimisedLibrary(codegen.AOTCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass


class Program:
    def __init__(self, check_bounds: bool) -> None:
        self._check_bounds = check_bounds
        self._library = _UnoptimisedLibrary(codegen.AOTCPUCodegen("mdlzip"), "kernel")
        self._lowered: dict[tuple[FunctionType, tuple[Any, ...]], Any] = {}
        self._in_progress: set[FunctionType] = set()

    def lower(self, function: FunctionType, argument_types: tuple[Any, ...], is_entry: bool = False) -> Any:
        """Add the function to the module, and return numba's description of it."""
        key = function, argument_types
        if key not in self._lowered:
            if function in self._in_progress:
                raise errors.TypingError("compiled code cannot be recursive")
            self._in_progress.add(function)
            try:
                self._lowered[key] = self._lower(self._rebound(function), argument_types, is_entry)
            finally:
                self._in_progress.remove(function)
        return self._lowered[key]

    def method_type(self, record: RecordType, name: str) -> Any:
        method = reach.source_function(inspect.getattr_static(record.layout.cls, name, None))
        return method and _Routine(self, method, record)

    def assembly(self) -> str:
        self._library.finalize()
        return str(self._library.get_llvm_str())

    def _lower(self, function: FunctionType, argument_types: tuple[Any, ...], is_entry: bool) -> Any:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.nrt = False  # numba's runtime is absent when cached code is loaded.
        flags.error_model = "python" if self._check_bounds else "numpy"
        flags.boundscheck = self._check_bounds
        flags.forceinline = not is_entry
        flags.noalias = is_entry  # Lets LLVM keep the frame's words in registers.
        typing, target = cpu_target.typing_context, cpu_target.target_context
        result = compiler.compile_extra(
            typing, target, function, argument_types, None, flags, {}, library=self._library
        )
        _refuse_truncation(result.type_annotation)
        target.insert_user_function(result.fndesc, result.fndesc)
        return result.fndesc

    def _rebound(self, function: FunctionType) -> FunctionType:
        """A copy that sees something numba can call wherever the original sees a plain function."""
        names = reach.names_in(function.__code__)
        namespace = self._translated_names(function.__globals__, names)
        cells = tuple(CellType(self._translated(c.cell_contents, names)) for c in function.__closure__ or ())
        return FunctionType(function.__code__, namespace, function.__name__, function.__defaults__, cells)

    def _translated_names(self, namespace: dict[str, Any], names: list[str]) -> dict[str, Any]:
        return namespace | {
            name: self._translated(namespace[name], names) for name in names if name in namespace
        }

    def _translated(self, value: Any, names: list[str]) -> Any:
        if isinstance(value, FunctionType) and value.__module__ == primitives.__name__:
            return getattr(native_primitives, value.__name__)
        if function := reach.source_function(value):
            return _Global(_Routine(self, function, None))
        if reach.is_source_module(value):
            module = ModuleType(value.__name__)
            # On demand, since modules may import each other.
            vars(module)["__getattr__"] = lambda name: self._translated(getattr(value, name), names)
            return module
        return value


def _refuse_truncation(typed: Any) -> None:
    """numba would silently round a float assigned to an integer attribute; plain Python would not."""
    for statement, call in typed.calltypes.items():
        if not isinstance(statement, ir.SetAttr) or isinstance(call.args[1], types.Float):
            continue
        if isinstance(typed.typemap[statement.value.name], types.Float):
            message = f"{statement.attr!r} starts as an integer but is given a float: start it as a float"
            raise errors.TypingError(message, loc=statement.loc)


class _Routine(types.Callable, types.Dummy):
    """The type of a plain function, or of a method bound to a record. Typing a call lowers it."""

    def __init__(self, program: Program, function: FunctionType, receiver: RecordType | None) -> None:
        self._program = program
        self._function = function
        self._receiver = receiver
        super().__init__(function.__qualname__)

    @property
    def key(self) -> Any:
        return self._program, self._function, self._receiver

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        declared = inspect.signature(self._function)
        if self._receiver:
            declared = declared.replace(parameters=list(declared.parameters.values())[1:])
        given = fold_arguments(
            declared,
            arguments,
            dict(keywords),
            lambda index, parameter, value: types.unliteral(value),
            lambda index, parameter, default: typeof(default),
            lambda index, parameter, values: types.StarArgTuple(values),
        )
        lowered = self._program.lower(self._function, (self._receiver, *given) if self._receiver else given)
        return signature(lowered.restype, *given, recvr=self._receiver).replace(pysig=declared)

    def get_call_signatures(self) -> Any:
        return [], True

    def get_impl_key(self, call: Any) -> Any:
        return self._program.lower(self._function, call.as_function().args)


register_model(_Routine)(models.OpaqueModel)


class _Global:
    def __init__(self, routine: _Routine) -> None:
        self._numba_type_ = routine
