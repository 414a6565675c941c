"""Lowers a kernel, and each plain function and method that it calls, into one LLVM module.

numba would optimise and emit every helper on its own, and again inside each caller, which takes several
times as long. It would also remember helpers between kernels, and so miss an edit.
"""

import inspect
from types import CellType, FunctionType, ModuleType
from typing import Any

from numba import typeof, types
from numba.core import codegen, compiler, errors
from numba.core.extending import _Intrinsic
from numba.core.registry import cpu_target
from numba.core.typed_passes import NativeLowering, NopythonTypeInference
from numba.core.typing.templates import fold_arguments, signature
from numba.extending import models, register_model

from mdlzip.jit import primitives, reach
from mdlzip.jit.native import primitives as native_primitives
from mdlzip.jit.native.arrays import Lowering
from mdlzip.jit.native.records import RecordType
from mdlzip.jit.native.refusals import RefuseSurprises, refuse_by_bytecode
from mdlzip.jit.native.strict import StrictLowering


class _UnoptimisedLibrary(codegen.AOTCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass


class Program:
    def __init__(self, check_bounds: bool, strict: bool, allocates: bool) -> None:
        self._check_bounds = check_bounds
        self._pipeline = _StrictPipeline if strict else _Pipeline
        self._allocates = allocates
        self._library = _UnoptimisedLibrary(codegen.AOTCPUCodegen("mdlzip"), "kernel")
        self._lowered: dict[tuple[FunctionType, tuple[Any, ...]], Any] = {}
        self._in_progress: set[tuple[FunctionType, tuple[Any, ...]]] = set()

    def lower(self, function: FunctionType, argument_types: tuple[Any, ...], is_entry: bool = False) -> Any:
        """Add the function to the module, and return numba's description of it."""
        key = function, argument_types
        if key not in self._lowered:
            if key in self._in_progress:  # A method may still call itself on an object of another layout.
                raise errors.TypingError("compiled code cannot be recursive")
            self._in_progress.add(key)
            try:
                self._lowered[key] = self._lower(self._rebound(function), argument_types, is_entry)
            finally:
                self._in_progress.remove(key)
        return self._lowered[key]

    def member_type(self, record: RecordType, name: str) -> Any:
        if name.startswith("__"):  # The cache key leaves these out, and would miss an edit.
            raise errors.TypingError(f"compiled code cannot call {name}")
        member = inspect.getattr_static(record.layout.cls, name, None)
        if function := reach.member_function(member):
            if isinstance(member, property):
                return self.lower(function, (record,)).restype
            return _Routine(self, function, None if isinstance(member, staticmethod) else record)
        if reach.is_class_constant(member):
            return typeof(member)
        if isinstance(member, classmethod):
            raise errors.TypingError("compiled code cannot call a class method")
        if member is not None:
            raise errors.TypingError(f"{name!r} is the class's, and not a number: set it in __init__")
        return None

    def member(self, context: Any, builder: Any, record: RecordType, base: Any, name: str) -> Any:
        member = inspect.getattr_static(record.layout.cls, name)
        if reach.is_class_constant(member):
            return context.get_constant_generic(builder, typeof(member), member)
        if isinstance(member, property) and (function := reach.member_function(member)):
            getter = self.lower(function, (record,))
            return context.call_internal(builder, getter, signature(getter.restype, record), [base])
        return base  # A bound method is just its object.

    def assembly(self) -> str:
        self._library.finalize()
        return str(self._library.get_llvm_str())

    def _lower(self, function: FunctionType, argument_types: tuple[Any, ...], is_entry: bool) -> Any:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.nrt = self._allocates  # numba's runtime is absent when it runs, but see runtime.py.
        flags.error_model = "python" if self._check_bounds else "numpy"
        flags.boundscheck = self._check_bounds
        flags.forceinline = not is_entry
        flags.noalias = is_entry  # Lets LLVM keep the frame's words in registers.
        # Or a large global array is compiled in as its address, which means nothing to the next process.
        target = cpu_target.target_context.subtarget(allow_dynamic_globals=False)
        result = compiler.compile_extra(
            cpu_target.typing_context,
            target,
            function,
            argument_types,
            None,
            flags,
            {},
            library=self._library,
            pipeline_class=self._pipeline,
        )
        target.insert_user_function(result.fndesc, result.fndesc)
        return result.fndesc

    def _rebound(self, function: FunctionType) -> FunctionType:
        """A copy that sees something numba can call wherever the original sees a plain function."""
        refuse_by_bytecode(function)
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
        if isinstance(value, _Intrinsic) and not value.__module__.startswith(__package__):
            # The cache key cannot see into one.
            raise errors.TypingError("compiled code cannot use numba's intrinsics")
        return value


class _Pipeline(compiler.CompilerBase):
    lowering = Lowering

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(RefuseSurprises, NopythonTypeInference)
        passes.passes = [(self.lowering if p is NativeLowering else p, text) for p, text in passes.passes]
        passes.finalize()
        return [passes]


class _StrictPipeline(_Pipeline):
    lowering = StrictLowering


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
