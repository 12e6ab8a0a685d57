"""Sixteen numbers that Numba kernels work on at once.

These are LLVM's generic vectors, so each processor runs them on the SIMD unit that it has.
Numba's own vectoriser does not keep several sums and masks in registers through a loop.
Numba's cache does not see changes to this file or to splits.py: delete `__pycache__` after one.
"""

import operator
from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import DTypeLike

WIDTH = 16
CACHE_LINE = 64
_INT32 = ir.IntType(32)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = prod(shape) * np.dtype(dtype).itemsize
    padded = np.zeros(size + CACHE_LINE, np.uint8)
    return padded[-padded.ctypes.data % CACHE_LINE :][:size].view(dtype).reshape(shape)


class Lanes(types.Type):
    def __init__(self, dtype: types.Number) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, WIDTH))


INTEGERS, REALS = Lanes(types.int32), Lanes(types.float32)


def _operation(result: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make an intrinsic of `build(builder, *values)`.

    Arrays arrive as a pointer to their data. `result` is a Numba type, or a function from the
    first operand's type to one.
    """

    def declare(build: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(signature.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True)
            operands = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in pairs
            ]
            built = build(builder, *operands)
            return context.get_dummy_value() if result is types.none else built

        def typed(typing_context: Any, *operands: Any) -> Any:
            kind = result if isinstance(result, types.Type) else result(operands[0])
            return kind(types.StarArgTuple.from_types(operands)), generate

        return intrinsic(typed)

    return declare


def _vector_at(builder: Any, data: Any, index: Any) -> Any:
    vector = ir.VectorType(data.type.pointee, WIDTH)
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    """A scalar in every lane, as int32 or float32."""
    if isinstance(value.type, ir.VectorType):
        return value
    if isinstance(value.type, ir.IntType):
        value = builder.trunc(value, _INT32)
    blank = ir.VectorType(value.type, WIDTH)(ir.Undefined)
    first = builder.insert_element(blank, value, _INT32(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(_INT32, WIDTH)(None))


def _call(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)


@_operation(INTEGERS)
def load(builder: Any, data: Any, index: Any) -> Any:
    """From a contiguous uint8 or int32 array, at a flat index."""
    vector = builder.load(_vector_at(builder, data, index), align=1)
    return builder.zext(vector, ir.VectorType(_INT32, WIDTH))


@_operation(lambda array: Lanes(array.dtype))
def load_reals(builder: Any, data: Any, index: Any) -> Any:
    """From a contiguous float32 or float64 array, at a flat index."""
    return builder.load(_vector_at(builder, data, index), align=1)


@_operation(lambda array: Lanes(array.dtype))
def zeros_like(builder: Any, data: Any) -> Any:
    return ir.VectorType(data.type.pointee, WIDTH)(None)


@_operation(lambda vector: vector)
def add_product(builder: Any, sums: Any, left: Any, right: Any) -> Any:
    return builder.fadd(sums, builder.fmul(left, right, flags=["contract"]), flags=["contract"])


@_operation(lambda vector: vector.dtype)
def total(builder: Any, vector: Any) -> Any:
    """The sum of reals, by halves."""
    for half in (8, 4, 2, 1):
        turned = ir.VectorType(_INT32, WIDTH)([lane ^ half for lane in range(WIDTH)])
        vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, turned))
    return builder.extract_element(vector, _INT32(0))


@_operation(types.none)
def store(builder: Any, data: Any, index: Any, vector: Any) -> None:
    builder.store(vector, _vector_at(builder, data, index), align=1)


@_operation(types.none)
def prefetch(builder: Any, data: Any, index: Any) -> None:
    """Ask for a cache line ahead of its use. The index may lie outside the array."""
    address = builder.bitcast(builder.gep(data, [index]), cgutils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT32(0), _INT32(3), _INT32(1))


@_operation(INTEGERS)
def zeros(builder: Any) -> Any:
    return ir.VectorType(_INT32, WIDTH)(None)


@_operation(INTEGERS)
def positions(builder: Any) -> Any:
    """0, 1, ... 15."""
    return ir.VectorType(_INT32, WIDTH)(list(range(WIDTH)))


@_operation(INTEGERS)
def where_at_most(builder: Any, left: Any, right: Any, chosen: Any, otherwise: Any) -> Any:
    mask = builder.icmp_signed("<=", left, _spread(builder, right))
    return builder.select(mask, chosen, otherwise)


@_operation(INTEGERS)
def maximum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.icmp_signed(">", left, right), left, right)


@_operation(types.int32)
def largest(builder: Any, vector: Any) -> Any:
    return _call(builder, f"llvm.vector.reduce.smax.v{WIDTH}i32", _INT32, vector)


@_operation(types.int32)
def pick(builder: Any, vector: Any, lane: Any) -> Any:
    return builder.extract_element(vector, lane)


@_operation(REALS)
def as_reals(builder: Any, vector: Any) -> Any:
    return builder.sitofp(vector, ir.VectorType(ir.FloatType(), WIDTH))


@_operation(INTEGERS)
def bits_of(builder: Any, vector: Any) -> Any:
    """Reals as their bit patterns, which for non-negative numbers sort the same way."""
    return builder.bitcast(vector, ir.VectorType(_INT32, WIDTH))


def _define(symbol: Callable[..., Any], lanes: Lanes, instruction: str) -> None:
    """An operator whose left side is lanes, and whose right side is lanes or a scalar."""

    @_operation(lanes)
    def apply(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, instruction)(left, _spread(builder, right))

    @overload(symbol)
    def choose(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: apply(left, right)) if left == lanes else None


_define(operator.add, INTEGERS, "add")
_define(operator.sub, INTEGERS, "sub")
_define(operator.and_, INTEGERS, "and_")
_define(operator.or_, INTEGERS, "or_")
_define(operator.rshift, INTEGERS, "ashr")
_define(operator.add, REALS, "fadd")
_define(operator.sub, REALS, "fsub")
_define(operator.mul, REALS, "fmul")
_define(operator.truediv, REALS, "fdiv")
