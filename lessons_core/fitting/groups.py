"""Sums over the points that share a label."""

from typing import Any

import numpy as np
from numba.extending import overload
from numpy.typing import ArrayLike

from ..errors import InputError
from .arrays import Floats, Ints, as_points
from .blocks import sum_blocks
from .checks import whole_numbers
from .compiled import Indices, Matrix, inlined, kernel


def group_sums(y: ArrayLike, x: ArrayLike, K: int) -> tuple[Floats, Floats]:
    """For each label from 0 to K − 1: the sum of its points, and their number."""
    points, labels = np.ascontiguousarray(as_points(y, "y")), np.asarray(x)
    if labels.dtype != np.int64:
        labels = whole_numbers(labels, "x", "label")
    n, d = points.shape
    if labels.shape == (n,):
        labels = np.ascontiguousarray(labels)
        sums = sum_blocks(lambda a, b: _group_sums(points[a:b], labels[a:b], K), n, 4 * d + 16)
        if sums[:, d].sum() == n:
            return sums[:, :d], sums[:, d]
    raise InputError(f"x must hold a label from 0 to {K - 1} for each of the {n} points.")


@inlined
def _add_up(y: Floats, x: Ints, K: int) -> Floats:
    """The last column counts the points. A label out of range is not counted."""
    n, d = y.shape
    sums, sizes = np.zeros((K, d + 1)), np.zeros(K, np.int64)
    for t in range(np.uint64(n)):  # unsigned indices spare the test for a negative one
        if 0 <= x[t] < K:
            j = np.uint64(x[t])
            sizes[j] += 1
            for a in range(np.uint64(d)):
                sums[j, a] += y[t, a]
    for label in range(K):
        sums[label, d] = sizes[label]
    return sums


@kernel
def _group_sums(y: Matrix, x: Indices, K: int) -> Floats:
    return _add_up(y, x, K)


@overload(group_sums, strict=False)
def _within_kernels(y: Any, x: Any, K: Any) -> Any:
    def unchecked(y: Any, x: Any, K: Any) -> Any:
        sums = _add_up(y, x, K)
        return sums[:, :-1], sums[:, -1]

    return unchecked
