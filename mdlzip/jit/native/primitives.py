"""The compiled twins of `mdlzip.jit.primitives`, which documents them.

Each takes its arguments' types, and returns its signature and a function that emits the instructions.
"""

import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic

from mdlzip.jit.native.columns import emit_column_totals
from mdlzip.jit.native.lanes import FLOATS, INTEGERS, LanesType, as_lanes, broadcast
from mdlzip.jit.native.tables import TableType, entries, make_table
from mdlzip.jit.primitives import LANES

_INT = types.int64
_I32, _I64, _I128 = ir.IntType(32), ir.IntType(64), ir.IntType(128)


@intrinsic
def wrapping_multiply(typing: Any, a: Any, b: Any) -> Any:
    return _INT(_INT, _INT), lambda context, builder, signature, values: builder.mul(*values)


@intrinsic
def multiply_high(typing: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        product = builder.mul(*(builder.zext(value, _I128) for value in values))
        return builder.trunc(builder.lshr(product, _I128(64)), _I64)

    return _INT(_INT, _INT), emit


@intrinsic
def bit_length(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sub(_I64(64), builder.ctlz(values[0], cgutils.false_bit))

    return _INT(_INT), emit


@intrinsic
def eight_bytes(typing: Any, table: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = entries(context, builder, table, values[0], values[1], _I64(8))
        word = builder.load(builder.bitcast(first, _I64.as_pointer()), align=1, typ=_I64)
        return word if sys.byteorder == "little" else builder.bswap(word)

    return (_INT(table, _INT), emit) if table.entry == types.uint8 else None


@intrinsic
def pick(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choice = builder.select(*values)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))  # Or LLVM makes it a branch.
        return impl_ret_borrowed(context, builder, result, choice)  # Or an array would be freed twice.

    result = typing.unify_types(types.unliteral(if_true), types.unliteral(if_false))
    return result(types.boolean, result, result), emit


@intrinsic
def window(typing: Any, table: Any, start: Any, length: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return make_table(context, builder, table, entries(context, builder, table, *values), values[2])

    return (table(table, _INT, _INT), emit) if isinstance(table, TableType) else None


@intrinsic
def prefetch(typing: Any, table: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        entry = entries(context, builder, table, values[0], values[1], _I64(1))
        address = builder.bitcast(entry, cgutils.voidptr_t)
        hint_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        hint = cgutils.get_or_insert_function(builder.module, hint_type, "llvm.prefetch.p0")
        for_writing, all_cache_levels, data_cache = _I32(1), _I32(3), _I32(1)
        builder.call(hint, [address, for_writing, all_cache_levels, data_cache])

    return (types.none(table, _INT), emit) if isinstance(table, TableType) else None


def _vector_at(context: Any, builder: Any, table: Any, values: Any) -> tuple[Any, Any]:
    vector = ir.VectorType(context.get_data_type(table.entry), LANES)
    first = entries(context, builder, table, values[0], values[1], _I64(LANES))
    return builder.bitcast(first, vector.as_pointer()), vector


@intrinsic
def row_add(typing: Any, row: Any, first: Any, amount: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, vector = _vector_at(context, builder, row, [values[0], _I64(0)])
        first, amount = (broadcast(builder, value) for value in values[1:])
        amounts = builder.select(
            builder.icmp_signed(">=", vector(list(range(LANES))), first), amount, vector(None)
        )
        builder.store(builder.add(builder.load(pointer, align=1, typ=vector), amounts), pointer, align=1)

    return (types.none(row, _INT, _INT), emit) if row.entry == _INT and not row.readonly else None


@intrinsic
def row_rank(typing: Any, row: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, vector = _vector_at(context, builder, row, [values[0], _I64(0)])
        totals = builder.load(pointer, align=1, typ=vector)
        compare = builder.icmp_signed if row.entry == _INT else builder.fcmp_ordered
        return _count_true(builder, compare("<=", totals, broadcast(builder, values[1])))

    return (_INT(row, row.entry), emit) if row.entry == row.number else None


@intrinsic(prefer_literal=True)
def add_columns(typing: Any, weights: Any, totals: Any, checks_signs: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = entries(context, builder, totals, values[1], _I64(0), _I64(LANES))
        return emit_column_totals(context, builder, weights, values[0], first, checks_signs.literal_value)

    return types.boolean(weights, totals, checks_signs), emit


def _count_true(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.ctpop(builder.bitcast(flags, ir.IntType(LANES))), _I64)


def _lanes_of(table: Any) -> LanesType:
    return {types.float32: FLOATS, types.int32: INTEGERS, types.uint16: INTEGERS}[table.entry]


@intrinsic
def load(typing: Any, table: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, vector = _vector_at(context, builder, table, values)
        lanes = builder.load(pointer, align=1, typ=vector)
        return builder.zext(lanes, INTEGERS.vector) if table.entry == types.uint16 else lanes

    return _lanes_of(table)(table, _INT), emit


@intrinsic
def store(typing: Any, table: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, vector = _vector_at(context, builder, table, values)
        narrowed = builder.trunc(values[2], vector) if table.entry == types.uint16 else values[2]
        builder.store(narrowed, pointer, align=1)

    return None if table.readonly else (types.none(table, _INT, _lanes_of(table)), emit)


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    lanes = FLOATS if isinstance(value, types.Float) else INTEGERS

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return as_lanes(context, builder, values[0], value, lanes)

    return lanes(value), emit


def _is_set(builder: Any, mask: Any) -> Any:
    return builder.icmp_signed("!=", mask, INTEGERS.vector(None))


@intrinsic
def where(typing: Any, mask: Any, if_set: Any, if_zero: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(_is_set(builder, values[0]), values[1], values[2])

    return if_set(INTEGERS, if_set, if_set), emit


def _limited(lanes: LanesType, limit: Any, keep_if: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        limits = as_lanes(context, builder, values[1], limit, lanes)
        compare = builder.fcmp_ordered if lanes == FLOATS else builder.icmp_signed
        return builder.select(compare(keep_if, values[0], limits), values[0], limits)

    return lanes(lanes, limit), emit


@intrinsic
def at_most(typing: Any, lanes: Any, limit: Any) -> Any:
    return _limited(lanes, limit, "<")


@intrinsic
def at_least(typing: Any, lanes: Any, limit: Any) -> Any:
    return _limited(lanes, limit, ">")


@intrinsic
def lookup(typing: Any, choices: Any, indexes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # LLVM has no permute by variable indexes, but turns this pattern into one.
        # The choices must fit one register, or AVX2 goes through memory for each lane.
        eight = builder.shuffle_vector(values[0], values[0], ir.VectorType(_I32, 8)(list(range(8))))
        indexes = builder.and_(values[1], INTEGERS.vector([7] * LANES))
        found = choices.vector(ir.Undefined)
        for lane in map(_I32, range(LANES)):
            entry = builder.extract_element(eight, builder.extract_element(indexes, lane))
            found = builder.insert_element(found, entry, lane)
        return found

    return choices(choices, INTEGERS), emit


def _shifted_up(builder: Any, lanes: Any, filling: Any, distance: int) -> Any:
    return builder.shuffle_vector(
        filling, lanes, INTEGERS.vector([LANES + n - distance for n in range(LANES)])
    )


@intrinsic
def running_sums(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums, add = values[0], builder.fadd if lanes == FLOATS else builder.add
        for distance in (1, 2, 4, 8):
            sums = add(sums, _shifted_up(builder, sums, lanes.vector(None), distance))
        return sums

    return lanes(lanes), emit


@intrinsic
def lane_sum(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums, add = values[0], builder.fadd if lanes == FLOATS else builder.add
        for half in (8, 4, 2, 1):
            halves = (ir.VectorType(_I32, half)(list(range(at, at + half))) for at in (0, half))
            sums = add(*(builder.shuffle_vector(sums, sums, chosen) for chosen in halves))
        number = builder.extract_element(sums, _I32(0))
        return context.cast(builder, number, lanes.number, signature.return_type)

    return (types.float64 if lanes == FLOATS else _INT)(lanes), emit


@intrinsic
def shifted(typing: Any, lanes: Any, first: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _shifted_up(builder, values[0], as_lanes(context, builder, values[1], first, lanes), 1)

    return lanes(lanes, first), emit


@intrinsic
def last_lane(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        number = builder.extract_element(values[0], _I32(LANES - 1))
        return context.cast(builder, number, lanes.number, signature.return_type)

    return (types.float64 if lanes == FLOATS else _INT)(lanes), emit


@intrinsic(prefer_literal=True)
def on_paths(typing: Any, zeros: Any, ones: Any, depth: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        children = [leaf >> (3 - depth.literal_value) for leaf in range(LANES, 2 * LANES)]
        edges = [(child & 1) * LANES + (child >> 1) for child in children]
        return builder.shuffle_vector(values[0], values[1], INTEGERS.vector(edges))

    return (zeros(zeros, zeros, depth), emit) if isinstance(depth, types.IntegerLiteral) else None


@intrinsic
def count_nonzero(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _count_true(builder, _is_set(builder, values[0]))

    return _INT(INTEGERS), emit


def _converted(source: LanesType, result: LanesType, instruction: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(values[0], result.vector)

    return result(source), emit


@intrinsic
def to_float(typing: Any, lanes: Any) -> Any:
    return _converted(INTEGERS, FLOATS, "sitofp")


@intrinsic
def to_int(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if context.enable_boundscheck:
            below = builder.fcmp_ordered("<", values[0], FLOATS.vector([2.0**31] * LANES))
            above = builder.fcmp_ordered(">", values[0], FLOATS.vector([-(2.0**31)] * LANES))
            fitting = _count_true(builder, builder.and_(below, above))
            with cgutils.if_unlikely(builder, builder.icmp_signed("<", fitting, _I64(LANES))):
                context.call_conv.return_user_exc(builder, OverflowError, ("a lane does not fit an int32",))
        return builder.fptosi(values[0], INTEGERS.vector)

    return INTEGERS(FLOATS), emit


@intrinsic
def float_bits(typing: Any, lanes: Any) -> Any:
    return _converted(FLOATS, INTEGERS, "bitcast")


@intrinsic
def from_bits(typing: Any, lanes: Any) -> Any:
    return _converted(INTEGERS, FLOATS, "bitcast")
