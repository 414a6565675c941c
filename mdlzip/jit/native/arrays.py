"""NumPy's own results, where numba's would differ: sums of floats, and `a += b`."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, lowering
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering
from numba.core.typing.templates import signature
from numba.extending import intrinsic, register_jitable
from numba.np import arrayobj

_LONGEST_RUN = 128  # NumPy splits anything longer in two.
_MOST_HALVINGS = 64


class LikeNumPy(lowering.Lower):
    def lower_expr(self, result: Any, expression: Any) -> Any:
        if expression.op == "inplace_binop":
            operands = expression.lhs, expression.rhs
            if all(isinstance(self.typeof(operand.name), types.Array) for operand in operands):
                return self._call(_in_place(expression.fn), result, *operands)
        elif expression.op == "call" and (reduction := self._reduction(expression)):
            return self._call(reduction, result, *expression.args or [expression.func])
        return super().lower_expr(result, expression)

    def _reduction(self, call: Any) -> Callable[..., Any] | None:
        """What stands in for the sum or mean of a whole array of floats."""
        callee = self.typeof(call.func.name)
        is_method = isinstance(callee, types.BoundFunction)
        if call.kws or call.vararg or len(call.args) + is_method != 1:
            return None
        array = self._type(call.func if is_method else call.args[0])
        is_floats = isinstance(array, types.Array) and isinstance(array.dtype, types.Float)
        if not (is_floats and (array.ndim == 1 or array.layout == "C")):
            return None
        return _REDUCTIONS.get(getattr(callee, "typing_key", None))

    def _call(self, function: Callable[..., Any], result: Any, *variables: Any) -> Any:
        call = signature(result, *map(self._type, variables))
        values = [self.loadvar(variable.name) for variable in variables]
        return self.context.compile_internal(self.builder, function, call, values)

    def _type(self, variable: Any) -> Any:
        """A bound method is just its object."""
        kind = self.typeof(variable.name)
        return kind.this if isinstance(kind, types.BoundFunction) else kind


@register_pass(mutates_CFG=True, analysis_only=False)
class Lowering(NativeLowering):
    _name = "mdlzip_lowering"

    @property
    def lowering_class(self) -> type:
        return LikeNumPy


@functools.cache
def _in_place(change: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def checked(target: Any, source: Any) -> Any:
        for axis in range(1, source.ndim + 1):
            if axis > target.ndim or source.shape[-axis] not in (1, target.shape[-axis]):
                raise ValueError("an array is changed in place by one of another shape")
        if _may_overlap(target, source):
            return change(target, source.copy())
        return change(target, source)

    return checked


@intrinsic
def _may_overlap(typing: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, values: Any) -> Any:
        ends = []
        for kind, value in zip(call.args, values, strict=True):
            array = context.make_array(kind)(context, builder, value)
            shape, strides = (cgutils.unpack_tuple(builder, x) for x in (array.shape, array.strides))
            ends += arrayobj.get_array_memory_extents(
                context, builder, kind, array, shape, strides, array.data
            )
        return arrayobj.extents_may_overlap(context, builder, *ends)

    return types.boolean(first, second), generate


def _mean(array: Any) -> Any:
    return _sum(array) / array.size


@register_jitable
def _sum(array: Any) -> Any:
    """Each half on its own, down to short runs. It is a loop, since numba's recursion needs its runtime."""
    first_halves, waiting, done = _stack_for(array), 0, 0
    while True:
        start, stop, second_halves = 0, array.size, 0
        while stop - start > _LONGEST_RUN:
            middle = start + (stop - start) // 16 * 8
            if done < middle:
                stop, second_halves = middle, 0
            else:
                start, second_halves = middle, second_halves + 1
        total = _sum_by_eights(array.flat, start, stop, array.dtype.type(0))
        for _ in range(second_halves):
            waiting -= 1
            total += first_halves[waiting]
        if stop == array.size:
            return total
        first_halves[waiting] = total
        waiting, done = waiting + 1, stop


@intrinsic
def _stack_for(typing: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, values: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(array.dtype), size=_MOST_HALVINGS)

    return types.CPointer(array.dtype)(array), generate


@register_jitable
def _sum_by_eights(values: Any, start: int, stop: int, zero: Any) -> Any:
    a = b = c = d = e = f = g = h = zero
    rest = stop - (stop - start) % 8
    for at in range(start, rest, 8):
        a, b, c, d = a + values[at], b + values[at + 1], c + values[at + 2], d + values[at + 3]
        e, f, g, h = e + values[at + 4], f + values[at + 5], g + values[at + 6], h + values[at + 7]
    total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for at in range(rest, stop):
        total += values[at]
    return total


_REDUCTIONS: dict[Any, Callable[[Any], Any]] = {
    np.sum: _sum,
    (types.Array, "sum"): _sum,
    np.mean: _mean,
    (types.Array, "mean"): _mean,
}
