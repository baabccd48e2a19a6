"""Compile plain Python loops with Numba.

A function is compiled for the types in its annotations and no others, when its module is first
imported, and the machine code is cached on disk. So once `lessons lab` has imported the modules,
no input, however it is laid out in memory, makes a reader wait for the compiler.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from hashlib import sha256
from inspect import signature
from pathlib import Path
from types import FunctionType
from typing import Annotated, Any, TypeVar, cast

import numpy as np
from numba import njit, types
from numba.extending import overload, register_jitable

from ..errors import InputError
from .arrays import Floats, Ints, as_numbers, as_points

Function = TypeVar("Function", bound=Callable[..., Any])


def _array(dimensions: int, layout: Any = "A", of: Any = types.float64, out: bool = False) -> Any:
    return types.Array(of, dimensions, layout, readonly=not out)


# What a `compiled` function takes. Axes of one name must be of one length.
PerState = Annotated[Floats, _array(1, "C"), ("K",)]
Square = Annotated[Floats, _array(2, "C"), ("K", "K")]
Table = Annotated[Floats, _array(2), ("n", "K")]
Points = Annotated[Floats, _array(2), ("n", "d")]
Centers = Annotated[Floats, _array(2), ("K", "d")]
# A `kernel` can also ask for arrays that lie row by row in memory, and for ones to write into.
Vector = Annotated[Floats, _array(1, "C")]
Matrix = Annotated[Floats, _array(2, "C")]
Matrices = Annotated[Floats, _array(3, "C")]
Indices = Annotated[Ints, _array(1, "C", types.int64)]
OutVector = Annotated[Floats, _array(1, "C", out=True)]
OutMatrix = Annotated[Floats, _array(2, "C", out=True)]
OutTable = Annotated[Floats, _array(2, out=True)]
OutIndices = Annotated[Ints, _array(1, "C", types.int64, out=True)]

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
# Sums may be reordered, so that they run in vector registers. Infinities keep their meaning.
ANY_ORDER = {"reassoc", "contract", "nsz"}

# Numba notices a change only in a kernel's own file, so its name in the cache covers these too.
_INLINED = "../hmm ../clustering compiled groups lanes logs primitives stretches tiles"
_SOURCES = b"".join(
    (Path(__file__).parent / f"{name}.py").read_bytes() for name in _INLINED.split()
)
_EDITION = sha256(_SOURCES).hexdigest()[:8]


def kernel(function: Function) -> Function:
    """Compile a function for callers that pass exactly the annotated types."""
    annotations = [each.annotation for each in signature(function).parameters.values()]
    renamed = FunctionType(function.__code__, function.__globals__)
    renamed.__qualname__ += f"_{_EDITION}"
    loop = njit(nogil=True, **_OPTIONS)(renamed)
    with suppress(RuntimeError):  # with nowhere to write, compile afresh in each process
        loop.enable_caching()
    loop.compile(tuple(_SCALARS.get(each) or each.__metadata__[0] for each in annotations))
    loop.disable_compile()
    return cast(Function, loop)


def inlined(function: Function) -> Function:
    """Mark a function that is compiled as a part of each caller."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def inlined_sum(function: Function) -> Function:
    """Like `inlined`, for a function whose sums may be added up in any order."""
    options = {"forceinline": True, "fastmath": ANY_ORDER}
    return cast(Function, register_jitable(**options, **_OPTIONS)(function))


def compiled(function: Function) -> Function:
    """Compile a function that a student may call with lists, and a kernel with its own arrays."""
    loop, parameters = kernel(function), signature(function)
    axes = {name: each.annotation.__metadata__[1] for name, each in parameters.parameters.items()}

    @wraps(function)
    def call(*values: Any, **named: Any) -> Any:
        if named or len(values) != len(axes):
            values = parameters.bind(*values, **named).args
        lengths: dict[str, int] = {}
        return loop(
            *(_shaped(v, *axis, lengths) for v, axis in zip(values, axes.items(), strict=True))
        )

    options = {"forceinline": True, **_OPTIONS}
    overload(call, jit_options=options, strict=False)(lambda *types: function)
    return cast(Function, call)


def _shaped(values: Any, name: str, axes: tuple[str, ...], lengths: dict[str, int]) -> Floats:
    """Machine code does not check its indices, so the shapes must be right before it runs."""
    array = as_points(values, name) if "d" in axes else as_numbers(values, name)
    wanted = [lengths.setdefault(*pair) for pair in zip(axes, array.shape, strict=False)]
    if array.ndim != len(axes) or tuple(wanted) != array.shape or not array.size:
        known = "".join(f", {axis} = {lengths[axis]}" for axis in set(axes) if lengths.get(axis))
        raise InputError(f"{name} must be {' × '.join(axes)}{known}; its shape is {array.shape}.")
    return np.ascontiguousarray(array) if set(axes) == {"K"} else array
