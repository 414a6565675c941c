"""Lanes in compiled code: LLVM vectors, which it maps onto whatever the CPU has.

No operation carries a fast-math flag, so none is fused or reordered, and every CPU gives the same bits.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from mdlzip.jit.primitives import LANES


class LanesType(types.Type):
    def __init__(self, number: Any, element: Any) -> None:
        self.number = number
        self.vector = ir.VectorType(element, LANES)
        super().__init__(f"{number} lanes")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, lanes.vector)


FLOATS = LanesType(types.float32, ir.FloatType())
INTEGERS = LanesType(types.int32, ir.IntType(32))


def as_lanes(context: Any, builder: Any, value: Any, value_type: Any, lanes: LanesType) -> Any:
    """The value itself, or a number copied into every lane."""
    if isinstance(value_type, LanesType):
        return value
    return broadcast(builder, context.cast(builder, value, value_type, lanes.number))


def broadcast(builder: Any, number: Any) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, LANES)(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, INTEGERS.vector(None))


# As in NumPy, a count outside 0 to 31 shifts every bit out. LLVM leaves that undefined.
_LONGEST_SHIFT = INTEGERS.vector([31] * LANES)


def _shift_left(builder: Any, lanes: Any, counts: Any) -> Any:
    in_range = builder.icmp_unsigned("<=", counts, _LONGEST_SHIFT)
    return builder.select(in_range, builder.shl(lanes, counts), INTEGERS.vector(None))


def _shift_right(builder: Any, lanes: Any, counts: Any) -> Any:
    in_range = builder.icmp_unsigned("<=", counts, _LONGEST_SHIFT)
    return builder.ashr(lanes, builder.select(in_range, counts, _LONGEST_SHIFT))


# What emits each operator, for the kinds of lanes that have it.
_EMITTERS = {
    operator.add: {FLOATS: ir.IRBuilder.fadd, INTEGERS: ir.IRBuilder.add},
    operator.sub: {FLOATS: ir.IRBuilder.fsub, INTEGERS: ir.IRBuilder.sub},
    operator.mul: {FLOATS: ir.IRBuilder.fmul, INTEGERS: ir.IRBuilder.mul},
    operator.truediv: {FLOATS: ir.IRBuilder.fdiv},
    operator.and_: {INTEGERS: ir.IRBuilder.and_},
    operator.or_: {INTEGERS: ir.IRBuilder.or_},
    operator.xor: {INTEGERS: ir.IRBuilder.xor},
    operator.lshift: {INTEGERS: _shift_left},
    operator.rshift: {INTEGERS: _shift_right},
}


def _define(operation: Any, emitters: dict[LanesType, Any]) -> None:
    def result(left: Any, right: Any) -> Any:
        lanes, other = (left, right) if isinstance(left, LanesType) else (right, left)
        number = types.Number if lanes == FLOATS else types.Integer
        return lanes if lanes in emitters and (other == lanes or isinstance(other, number)) else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = signature.return_type
        operands = zip(arguments, signature.args, strict=True)
        left, right = (as_lanes(context, builder, value, kind, lanes) for value, kind in operands)
        return emitters[lanes](builder, left, right)

    type_callable(operation)(lambda context: result)
    for operand_types in ((LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)):
        lower_builtin(operation, *operand_types)(lower)


for _operation, _emitters in _EMITTERS.items():
    _define(_operation, _emitters)
