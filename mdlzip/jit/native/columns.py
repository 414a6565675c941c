"""The instructions of `add_columns`: one pass of vector additions over 256 weights of any type."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from mdlzip.jit.native.tables import TableType
from mdlzip.jit.primitives import LANES

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_DOUBLES, _WORDS = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(_I64, LANES)
# Integers are added as they are, since AVX2 cannot convert them. Below this, doubles have the same sums.
_EXACT_BELOW = 1 << 48
_SIGN = 1 << 63
_TWO_TO_52 = 0x433 << 52  # As a double's bits.


def emit_column_totals(
    context: Any, builder: Any, weights_type: Any, weights: Any, totals: Any, checks_signs: bool
) -> Any:
    entry, data = _contiguous(context, builder, weights_type, weights)
    is_float = entry in (types.float32, types.float64)
    if not (is_float or isinstance(entry, types.Integer)):
        return cgutils.false_bit
    stored = ir.VectorType(context.get_data_type(entry), LANES)
    first = builder.bitcast(data, stored.as_pointer())
    widen = builder.fpext if is_float else builder.sext if entry.signed else builder.zext
    sums, bits = None, _WORDS(None)
    for number in range(LANES):
        row = builder.load(builder.gep(first, [_I64(number)]), align=1, typ=stored)
        row = widen(row, _DOUBLES if is_float else _WORDS)
        sums = row if sums is None else (builder.fadd if is_float else builder.add)(sums, row)
        bits = builder.or_(bits, builder.bitcast(row, _WORDS))
    running = _running_totals(builder, sums if is_float else _as_doubles(builder, sums))
    builder.store(running, builder.bitcast(totals, _DOUBLES.as_pointer()), align=1)
    if not checks_signs and (is_float or entry.bitwidth < 64):
        return cgutils.true_bit
    unfit = builder.icmp_unsigned(">=", bits, _WORDS([_SIGN if is_float else _EXACT_BELOW] * LANES))
    return builder.icmp_unsigned("==", builder.bitcast(unfit, ir.IntType(LANES)), ir.IntType(LANES)(0))


def _contiguous(context: Any, builder: Any, weights_type: Any, weights: Any) -> tuple[Any, Any]:
    """The type and the address of the entries, if they lie side by side."""
    if isinstance(weights_type, TableType):
        return weights_type.entry, builder.extract_value(weights, 0)
    if isinstance(weights_type, types.Array) and weights_type.ndim == 1 and weights_type.is_contig:
        return weights_type.dtype, context.make_array(weights_type)(context, builder, weights).data
    return None, None


def _as_doubles(builder: Any, integers: Any) -> Any:
    """Each is below 2**52, so it can be written as the fraction of a double."""
    raised = builder.bitcast(builder.or_(integers, _WORDS([_TWO_TO_52] * LANES)), _DOUBLES)
    return builder.fsub(raised, _DOUBLES([2.0**52] * LANES))


def _running_totals(builder: Any, sums: Any) -> Any:
    nothing = _DOUBLES([-0.0] * LANES)  # Adding it changes no double, so LLVM leaves those additions out.
    for half in (1, 2, 4, 8):
        sources = [lane - lane % half - 1 if lane & half else LANES for lane in range(LANES)]
        sums = builder.fadd(sums, builder.shuffle_vector(sums, nothing, ir.VectorType(_I32, LANES)(sources)))
    return sums
