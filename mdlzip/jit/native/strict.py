"""Under MDLZIP_STRICT=1, an index that is out of bounds, or is negative by computation, names its line."""

from collections.abc import Iterator
from typing import Any

from llvmlite.ir import IntType
from numba import types
from numba.core import cgutils, ir, ir_utils
from numba.core.compiler_machinery import register_pass

from mdlzip.jit.authors import is_the_authors, place
from mdlzip.jit.kernel import NegativeIndex
from mdlzip.jit.native.arrays import LikeNumPy, Lowering
from mdlzip.jit.native.tables import TableType

_WORD = IntType(64)


@register_pass(mutates_CFG=True, analysis_only=False)
class StrictLowering(Lowering):
    _name = "mdlzip_strict_lowering"

    @property
    def lowering_class(self) -> type:
        return _CheckingIndexes


class _CheckingIndexes(LikeNumPy):
    def lower_inst(self, statement: Any) -> None:
        if (access := _access(statement)) and is_the_authors(statement.loc.filename):
            self._check(*access)
        super().lower_inst(statement)

    def _check(self, target: Any, index: Any) -> None:
        kind = self.typeof(target.name)
        if isinstance(kind, TableType):
            lengths = [self.builder.extract_value(self.loadvar(target.name), 1)]
        elif isinstance(kind, types.Array):
            array = self.context.make_array(kind)(self.context, self.builder, self.loadvar(target.name))
            lengths = cgutils.unpack_tuple(self.builder, array.shape)
        else:
            return
        for (value, value_type, is_written_out), length in zip(self._parts(index), lengths, strict=False):
            if isinstance(value_type, types.SliceType):
                continue
            if not isinstance(value_type, types.Integer):  # It may add or skip axes.
                return
            at = self.context.cast(self.builder, value, value_type, types.int64)
            lowest = _WORD(0) if isinstance(kind, TableType) else self.builder.neg(length)
            self._raise_if(">=", at, length, IndexError, "index is out of bounds")
            self._raise_if("<", at, lowest, IndexError, "index is out of bounds")
            if not is_written_out:  # a[-1] is meant.
                self._raise_if("<", at, _WORD(0), NegativeIndex, "a negative index counts from the end")

    def _parts(self, index: Any) -> Iterator[tuple[Any, Any, bool]]:
        """For each axis, the index's value and type, and whether it is a constant."""
        value, kind = self.loadvar(index.name), self.typeof(index.name)
        if not isinstance(kind, types.BaseTuple):
            yield value, kind, isinstance(kind, types.Literal)
            return
        source = ir_utils.guard(ir_utils.get_definition, self.func_ir, index)
        is_built = isinstance(source, ir.Expr) and source.op == "build_tuple"
        for axis, part in enumerate(kind):
            written = self.typeof(source.items[axis].name) if is_built else part
            yield self.builder.extract_value(value, axis), part, isinstance(written, types.Literal)

    def _raise_if(self, comparison: str, left: Any, right: Any, error: type, message: str) -> None:
        with cgutils.if_unlikely(self.builder, self.builder.icmp_signed(comparison, left, right)):
            self.return_exception(error, (f"{message} {place(self.loc.filename, self.loc.line)}",))


def _access(statement: Any) -> tuple[Any, Any] | None:
    """The variables of what a statement indexes, and of the index."""
    if isinstance(statement, ir.SetItem):
        return statement.target, statement.index
    value = statement.value if isinstance(statement, ir.Assign) else None
    return (value.value, value.index) if isinstance(value, ir.Expr) and value.op == "getitem" else None
