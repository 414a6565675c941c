"""Tables in compiled code: a pointer and a length.

An entry reads as an int64 or a float64, as it does in plain Python, so numba's rules for unsigned and
narrow integers never apply. A negative index is out of bounds.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable


class TableType(types.Type):
    def __init__(self, typecode: str, readonly: bool) -> None:
        self.entry = from_dtype(np.dtype(typecode))
        self.number = types.float64 if isinstance(self.entry, types.Float) else types.int64
        self.readonly = readonly
        super().__init__(f"{'read-only ' * readonly}table of {self.entry}")


@register_model(TableType)
class _TableModel(models.StructModel):
    def __init__(self, manager: Any, table: TableType) -> None:
        super().__init__(manager, table, [("data", types.CPointer(table.entry)), ("length", types.int64)])


def make_table(context: Any, builder: Any, table_type: TableType, data: Any, length: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [data, length], context.get_value_type(table_type))


def entries(context: Any, builder: Any, table_type: TableType, table: Any, start: Any, count: Any) -> Any:
    """A pointer to `count` entries from `start`, which are checked if the kernel checks bounds."""
    if context.enable_boundscheck:
        length = builder.extract_value(table, 1)
        outside = builder.or_(
            builder.icmp_unsigned(">", start, length),
            builder.icmp_unsigned(">", count, builder.sub(length, start)),
        )
        with cgutils.if_unlikely(builder, outside):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))
    entry = context.get_data_type(table_type.entry)
    data = builder.bitcast(builder.extract_value(table, 0), entry.as_pointer())
    return builder.gep(data, [start], inbounds=True)


def _entry(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    index = context.cast(builder, arguments[1], signature.args[1], types.int64)
    return entries(context, builder, signature.args[0], arguments[0], index, ir.IntType(64)(1))


@type_callable(len)
def _type_length(context: Any) -> Any:
    return lambda table: types.int64 if isinstance(table, TableType) else None


@lower_builtin(len, TableType)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], 1)


@type_callable(operator.getitem)
def _type_read(context: Any) -> Any:
    def result(table: Any, index: Any) -> Any:
        return table.number if isinstance(table, TableType) and isinstance(index, types.Integer) else None

    return result


@lower_builtin(operator.getitem, TableType, types.Integer)
def _read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table = signature.args[0]
    value = builder.load(_entry(context, builder, signature, arguments))
    return context.cast(builder, value, table.entry, table.number)


@type_callable(operator.setitem)
def _type_write(context: Any) -> Any:
    def result(table: Any, index: Any, value: Any) -> Any:
        writable = isinstance(table, TableType) and not table.readonly
        return types.none if writable and isinstance(index, types.Integer) else None

    return result


@lower_builtin(operator.setitem, TableType, types.Integer, types.Any)
def _write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    value = context.cast(builder, arguments[2], signature.args[2], signature.args[0].entry)
    builder.store(value, _entry(context, builder, signature, arguments))
    return context.get_dummy_value()
