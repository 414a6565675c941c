"""Ordinary Python objects in compiled code: each is a pointer into the call's frame (see `frame.py`)."""

import operator
from typing import Any, Protocol

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils, errors
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

from mdlzip.jit.frame import Layout
from mdlzip.jit.native.tables import TableType, entries, make_table

_WORD = ir.IntType(64)
_WORDS = TableType("q", readonly=False)
_NUMBERS = {"bool": types.boolean, "int": types.int64, "float": types.float64}
_STORED_AS = {"bool": types.int64, "int": types.int64, "float": types.float64}
_HOLDS = {
    "bool": (types.Boolean,),
    "int": (types.Boolean, types.Integer),
    "float": (types.Boolean, types.Integer, types.Float),
}


class Classes(Protocol):
    """Knows what a record has from its class: methods, properties and constants."""

    def member_type(self, record: "RecordType", name: str) -> Any: ...

    def member(self, context: Any, builder: Any, record: "RecordType", base: Any, name: str) -> Any: ...


class RecordType(types.Type):
    def __init__(self, layout: Layout, classes: Classes) -> None:
        self.layout = layout
        self.classes = classes
        self.fields = {name: (member, offset) for name, member, offset in layout.placed()}
        super().__init__(layout.cls.__name__ if layout.cls else "arguments")

    @property
    def key(self) -> Any:
        return self.layout, self.classes

    def assignment_fault(self, name: str, value: Any) -> str | None:
        """Why an attribute cannot be given a value of this type. numba would silently round it."""
        if name not in self.fields:
            return f"compiled code cannot assign to {name!r}, which is the class's: set it in __init__"
        field = self.fields[name][0]
        if field.kind == "array":
            return f"compiled code cannot assign to {name!r}, only to its entries: write {name}[:] = ..."
        if field.kind not in _HOLDS or field.constant is not None:
            return f"compiled code cannot assign to {name!r}, which is a Constant or not a number"
        if not isinstance(value, _HOLDS[field.kind]):
            return f"{name!r} starts as {field.kind} but is given {types.unliteral(value)}: start it as that"
        return None


register_model(RecordType)(models.OpaqueModel)


class ListType(types.Type):
    """Objects of one layout, side by side. Kernels can index them and take their number."""

    def __init__(self, item: RecordType) -> None:
        self.item = item
        super().__init__(f"list of {item}")

    @property
    def key(self) -> Any:
        return self.item


@register_model(ListType)
class _ListModel(models.StructModel):
    def __init__(self, manager: Any, items: ListType) -> None:
        super().__init__(manager, items, [("words", _WORDS)])


@type_callable(len)
def _type_length(context: Any) -> Any:
    return lambda items: types.int64 if isinstance(items, ListType) else None


@lower_builtin(len, ListType)
def _length(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], [0, 1])


@type_callable(operator.getitem)
def _type_item(context: Any) -> Any:
    def result(items: Any, index: Any) -> Any:
        return items.item if isinstance(items, ListType) and isinstance(index, types.Integer) else None

    return result


@lower_builtin(operator.getitem, ListType, types.Integer)
def _item(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
    words = builder.extract_value(arguments[0], 0)
    index = context.cast(builder, arguments[1], call.args[1], types.int64)
    entries(context, builder, _WORDS, words, index, _WORD(1))  # For its check of the index.
    start = builder.mul(index, _WORD(call.return_type.layout.words))
    return builder.bitcast(builder.gep(builder.extract_value(words, 0), [start]), cgutils.voidptr_t)


def _type_of(layout: Layout, classes: Classes) -> Any:
    if layout.kind == "refused":
        raise errors.TypingError(layout.refusal)
    if layout.kind == "list":
        return ListType(RecordType(layout.members[0][1], classes))
    if layout.kind in ("table", "scratch"):
        return TableType(layout.typecode, layout.readonly)
    if layout.kind == "array":
        return types.Array(from_dtype(np.dtype(layout.typecode)), layout.words - 1, "C", layout.readonly)
    if layout.kind == "tuple":
        return types.BaseTuple.from_types([_type_of(member, classes) for _, member in layout.members])
    return RecordType(layout, classes) if layout.kind == "object" else _NUMBERS[layout.kind]


def _word(builder: Any, base: Any, offset: int, stored_as: Any) -> Any:
    words = builder.bitcast(base, _WORD.as_pointer())
    return builder.bitcast(builder.gep(words, [_WORD(offset)], inbounds=True), stored_as.as_pointer())


def _load(context: Any, builder: Any, layout: Layout, value_type: Any, base: Any, offset: int) -> Any:
    if layout.kind == "object":
        return _word(builder, base, offset, ir.IntType(8))
    if layout.kind == "tuple":
        members = zip(layout.placed(), value_type, strict=True)
        items = [
            _load(context, builder, member, kind, base, offset + at) for (_, member, at), kind in members
        ]
        return context.make_tuple(builder, value_type, items)
    if layout.kind == "list":
        words = _load(context, builder, layout._replace(kind="table"), _WORDS, base, offset)
        return cgutils.make_anonymous_struct(builder, [words])
    if layout.kind == "scratch":
        data = _word(builder, base, offset, context.get_data_type(value_type.entry))
        return make_table(context, builder, value_type, data, _WORD(layout.constant))
    if layout.constant is not None:
        return context.get_constant(value_type, layout.constant)
    if layout.kind in _NUMBERS:
        stored_as = _STORED_AS[layout.kind]
        value = builder.load(_word(builder, base, offset, context.get_value_type(stored_as)))
        return context.cast(builder, value, stored_as, value_type)
    entry = context.get_data_type(value_type.entry if layout.kind == "table" else value_type.dtype)
    data = builder.load(_word(builder, base, offset, entry.as_pointer()))
    shape = [builder.load(_word(builder, base, offset + axis, _WORD)) for axis in range(1, layout.words)]
    if layout.kind == "table":
        return make_table(context, builder, value_type, data, shape[0])
    return _make_array(context, builder, value_type, data, shape, _WORD(context.get_abi_sizeof(entry)))


def _make_array(context: Any, builder: Any, array_type: Any, data: Any, shape: Any, item_size: Any) -> Any:
    strides = [item_size]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(array_type)(context, builder)
    shape, strides = (cgutils.pack_array(builder, words, _WORD) for words in (shape, strides))
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=item_size, meminfo=None)
    return array._getvalue()


@infer_getattr
class _Attributes(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        if name in record.fields:
            return _type_of(record.fields[name][0], record.classes)
        return record.classes.member_type(record, name)


@lower_getattr_generic(RecordType)
def _get_attribute(context: Any, builder: Any, record: RecordType, base: Any, name: str) -> Any:
    if name not in record.fields:
        return record.classes.member(context, builder, record, base, name)
    layout, offset = record.fields[name]
    return _load(context, builder, layout, _type_of(layout, record.classes), base, offset)


@lower_setattr_generic(RecordType)
def _set_attribute(context: Any, builder: Any, call: Any, arguments: Any, name: str) -> None:
    layout, offset = call.args[0].fields[name]
    stored_as = _STORED_AS[layout.kind]
    value = context.cast(builder, arguments[1], call.args[1], stored_as)
    builder.store(value, _word(builder, arguments[0], offset, value.type))
