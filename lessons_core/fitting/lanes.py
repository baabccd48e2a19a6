"""A type for compiled code: many numbers that the processor adds, subtracts or multiplies at once.

With one point in each lane, a formula that is written for one point works on them all.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_model,
    type_callable,
)

# Two sets of sums and their terms must fit in the vector registers.
_FEATURES = config.CPU_FEATURES or get_host_cpu_features()
LANES = 64 if "+avx512f" in _FEATURES else 16

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_EIGHT = ir.VectorType(ir.DoubleType(), 8)
_INTERLEAVED = [
    ir.VectorType(ir.IntType(32), 8)([half + k // 2 + k % 2 * 8 for k in range(8)])
    for half in (0, 4)
]


class LanesType(types.Type):
    pass


_lanes = LanesType("lanes")
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _spread(builder: Any, value: Any) -> Any:
    """A plain number stands for itself in every lane."""
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(operation: Any, instruction: str) -> None:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = (_spread(builder, value) for value in values)
        return getattr(builder, instruction)(*operands, flags=["contract"])

    type_callable(operation)(lambda context: lambda a, b: _lanes if a == _lanes else None)
    for other in LanesType, types.float64:
        lower_builtin(operation, LanesType, other)(emit)


for _operation in operator.add, operator.iadd:
    _define(_operation, "fadd")
for _operation in operator.sub, operator.isub:
    _define(_operation, "fsub")
_define(operator.mul, "fmul")


def _address(context: Any, builder: Any, kind: Any, values: Any, of: Any = _VECTOR) -> Any:
    array = context.make_array(kind)(context, builder, values[0])
    first = cgutils.get_item_pointer(context, builder, kind, array, values[1:3])
    return builder.bitcast(first, of.as_pointer())


@intrinsic
def every_lane(typing: Any, number: Any) -> Any:
    return _lanes(types.float64), lambda context, builder, _, values: _spread(builder, values[0])


@intrinsic
def load(typing: Any, matrix: Any, i: Any, j: Any) -> Any:
    """The numbers that lie in memory from matrix[i, j] on, one to a lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, matrix, values), align=8)

    return _lanes(matrix, types.intp, types.intp), emit


@intrinsic
def store(typing: Any, matrix: Any, i: Any, j: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[3], _address(context, builder, matrix, values), align=8)
        return context.get_dummy_value()

    return types.none(matrix, types.intp, types.intp, _lanes), emit


@intrinsic
def transpose(typing: Any, source: Any, i: Any, j: Any, target: Any, column: Any) -> Any:
    """target[j:j + 8, column:column + 8] = source[i:i + 8, j:j + 8].T, for rows without gaps."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def row(array: int, i: Any, j: Any, down: int) -> Any:
            place = [values[array], builder.add(i, i.type(down)), j]
            return _address(context, builder, signature.args[array], place, _EIGHT)

        _, i, j, _, column = values
        rows = [builder.load(row(0, i, j, down), align=8) for down in range(8)]
        for _ in range(3):  # three perfect shuffles turn rows into columns
            rows = [
                builder.shuffle_vector(rows[r], rows[r + 4], _INTERLEAVED[half])
                for r in range(4)
                for half in (0, 1)
            ]
        for down in range(8):
            builder.store(rows[down], row(3, j, column, down), align=8)
        return context.get_dummy_value()

    return types.none(source, types.intp, types.intp, target, types.intp), emit


@intrinsic
def prefetch(typing: Any, matrix: Any, i: Any, j: Any) -> Any:
    """Begin to bring matrix[i, j] into the cache. It may lie past the end."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, word = _address(context, builder, matrix, values, ir.IntType(8)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(fetch, [address, word(0), word(2), word(1)])  # data, to be read, soon
        return context.get_dummy_value()

    return types.none(matrix, types.intp, types.intp), emit


@intrinsic
def if_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then if a < b else otherwise`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *values[:2]), *values[2:])

    return _lanes(*[_lanes] * 4), emit


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        double = ir.DoubleType()
        name = f"llvm.vector.reduce.fadd.v{LANES}f64"
        add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(double, [double, _VECTOR]), name
        )
        return builder.call(add, [double(-0.0), values[0]], fastmath=["reassoc", "contract"])

    return types.float64(_lanes), emit
