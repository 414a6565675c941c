"""What compiled code cannot do, in an author's words and at the author's line."""

import builtins
import dis
import itertools
import re
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core import errors, ir, ir_utils
from numba.core.compiler_machinery import FunctionPass, register_pass

from mdlzip.jit.native.records import RecordType

_NO_LISTS = "compiled code cannot make a list, or use a global one: use a NumPy array or a tuple"
_NO_DICTS = "compiled code cannot use a dict or a set: index an array, with a hash if need be"
_NO_TEXT = "compiled code cannot make text"
_NO_CHANCE = "compiled code cannot draw random numbers: make them outside, from a seed"
_NO_PRODUCTS = "compiled code has no matrix product, whose result differs between CPUs: write the loop"
_DTYPES = "as a dtype, write np.int64, np.float64 or np.bool_"

_STEPS = {
    **dict.fromkeys(("BUILD_MAP", "BUILD_CONST_KEY_MAP", "BUILD_SET"), _NO_DICTS),
    **dict.fromkeys(("FORMAT_VALUE", "FORMAT_SIMPLE", "FORMAT_WITH_SPEC"), _NO_TEXT),
    "BEFORE_WITH": "compiled code has no with statement",
    "POP_EXCEPT": "compiled code has no try statement",  # Each exception that it caught would leak arrays.
    "IMPORT_NAME": "compiled code cannot import: do so at the top of the file",
    "STORE_GLOBAL": "compiled code cannot assign to a global",
    "YIELD_VALUE": "compiled code cannot yield: call it from a plain generator",
}
_NAMES = {
    **dict.fromkeys(("builtins.dict", "builtins.set"), _NO_DICTS),
    **dict.fromkeys(("collections.Counter", "collections.defaultdict"), _NO_DICTS),
    **dict.fromkeys(("builtins.list", "builtins.sorted"), _NO_LISTS),
    **dict.fromkeys(("builtins.str", "builtins.repr"), _NO_TEXT),
    **dict.fromkeys(("numpy.dot", "numpy.vdot", "numpy.matmul"), _NO_PRODUCTS),
    **dict.fromkeys(("numpy.sort", "numpy.argsort"), "compiled code cannot sort"),
    "numpy.where": "compiled code has no numpy.where: write the loop",
    "numpy.random": _NO_CHANCE,
    "builtins.print": "compiled code cannot print; MDLZIP_PLAIN=1 runs it as plain Python",
}
_REWORDINGS = {
    r"Untyped global name '\w+'.*<class '(?:collections\.\w+|dict|set)'>": _NO_DICTS,
    r"Untyped global name '(\w+)'.*<class 'type'>": r"compiled code cannot make a new \1: pass one in",
    r"Untyped global name '(\w+)'": r"compiled code cannot use the global \1: pass it as an argument",
    r"Cannot resolve setattr: \(\w+\)\.(\w+) =": r"\1 must be set in __init__, and then keep its type",
    r"Cannot unify (.*) for '": r"one variable is given both \1",
    r'Cannot bind .* due to "TypeError: (.*)"': r"this call has the wrong arguments: \1",
    r"use of yield in a closure": "compiled code has no generator expressions: write the loop",
    r"getiter with parameters \((?:read-only )?table": "loop over range(len(table)), and not over a table",
    r">>> [gs]etitem\((?:read-only )?table[^,]*, slice": "a table has no slices: use window, or a loop",
    r">>> [gs]etitem\([^(,]*(?:\(.*?\))?, (?:\w*Tuple\()?float": "an index is a float: use // or int()",
    r">>> (window|prefetch|eight_bytes|load|store)\((?:readonly )?array": r"\1 takes a table, not an array",
    r">>> setitem\(read-?only": "this is read-only, as history and global arrays are",
    r">>> (?:len|float)\(none\)": "None is given in place of a value: is a return missing?",
    r"(?:>>> |parameters ).*Function\(<class '(?:int|float|bool)'>\)": _DTYPES,
    r"^'NoneType' object has no attribute 'args'": "an array of integers is changed in place to floats",
    r"No implementation of function .*\s+>>> (.*)": r"compiled code has no \1",
}


def cause(report: str) -> str:
    """One line out of numba's pages of text."""
    for pattern, wording in _REWORDINGS.items():
        if match := re.search(pattern, report):
            return match.expand(wording)
    lines = (line.strip() for line in report.splitlines())
    return next((line for line in lines if line and not line.startswith(("Failed in", "- Resolution"))), "")


def refuse_by_bytecode(function: FunctionType) -> None:
    """For these, numba's own error names the caller's line, or no cause that an author would know."""
    line = function.__code__.co_firstlineno
    for step, following in itertools.pairwise(dis.get_instructions(function)):
        line = (step.positions and step.positions.lineno) or line
        fault = _STEPS.get(step.opname)
        if step.opname == "LOAD_GLOBAL":
            is_dotted = following.opname in ("LOAD_ATTR", "LOAD_METHOD")
            fault = _global_fault(function, step.argval, following.argval if is_dotted else None)
        elif step.opname == "BINARY_OP" and step.argrepr.startswith("@"):
            fault = _NO_PRODUCTS
        if fault:
            raise errors.TypingError(fault, loc=ir.Loc(function.__code__.co_filename, line))


def _global_fault(function: FunctionType, name: str, attribute: str | None) -> str | None:
    if name not in function.__globals__:
        return _NAMES.get(f"builtins.{name}") if name in vars(builtins) else f"name {name!r} is not defined"
    value = function.__globals__[name]
    if isinstance(value, ModuleType) and attribute:
        if not hasattr(value, attribute):
            return f"module {value.__name__!r} has no attribute {attribute!r}"
        return _NO_CHANCE if value.__name__ == "random" else _NAMES.get(f"{value.__name__}.{attribute}")
    if isinstance(value, FunctionType) and value.__module__ == "mdlzip.jit.tables":
        return f"compiled code cannot call {name}: make the table outside, or use a NumPy array"
    return None


@register_pass(mutates_CFG=False, analysis_only=False)
class RefuseSurprises(FunctionPass):
    """Refuses statements that numba would run differently from plain Python, or fail on without a line."""

    _name = "mdlzip_refuse_surprises"

    def __init__(self) -> None:  # Abstract in the base class.
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            block.body = [statement for statement in block.body if not _is_put_back(statement, state)]
            for statement in block.body:
                if fault := _fault(statement, state.typemap):
                    raise errors.TypingError(fault, loc=statement.loc)
        return True


def _is_put_back(statement: Any, state: Any) -> bool:
    """Whether this ends `self.array *= 2`, by assigning to an attribute the array that it already holds."""
    if not (
        isinstance(statement, ir.SetAttr) and isinstance(state.typemap[statement.value.name], types.Array)
    ):
        return False
    change = ir_utils.guard(ir_utils.get_definition, state.func_ir, statement.value)
    if getattr(change, "op", None) != "inplace_binop":
        return False
    source = ir_utils.guard(ir_utils.get_definition, state.func_ir, change.lhs)
    is_attribute = getattr(source, "op", None) == "getattr"
    return is_attribute and (source.value.name, source.attr) == (statement.target.name, statement.attr)


def _fault(statement: Any, type_of: dict[str, Any]) -> str | None:
    if isinstance(statement, ir.SetAttr) and isinstance(record := type_of[statement.target.name], RecordType):
        return record.assignment_fault(statement.attr, type_of[statement.value.name])
    if isinstance(statement, ir.Assign):
        value = type_of.get(statement.target.name)
        if isinstance(value, types.NumpyFlatType):
            return "compiled code cannot use .flat, whose indexes numba does not check"
        if isinstance(value, types.List):
            return _NO_LISTS
        if isinstance(value, types.MemoryView):
            return "compiled code cannot use a global table: pass it as an argument"
        if getattr(statement.value, "op", None) == "call":
            return _call_fault(statement.value, type_of)
    return None


def _call_fault(call: Any, type_of: dict[str, Any]) -> str | None:
    """numba compares neither the shape of a ufunc's output nor its place with those of the inputs."""
    callee = getattr(type_of[call.func.name], "typing_key", None)
    if isinstance(callee, np.ufunc) and len(call.args) + len(call.kws) > callee.nin:
        return f"compiled code cannot give {callee.__name__} an output: write out[:] = ..."
    return None
