"""The two passes over the data that a Gaussian family makes: log-densities and moments.

Both copy a tile of points into one row for each feature, so that the innermost loop runs along
the points, in vector registers. Both subtract a mean before they square: expanding (x − μ)² would
be quicker to write, and would lose every digit for data far from the origin.
"""

import numpy as np

from ..arrays import Floats
from ..compiled import Matrices, Matrix, OutMatrix, Table, Vector, helper, vectorized

_TILE = 256


@helper
def _load_tile(points: Table, start: int, size: int, tile: OutMatrix) -> None:
    block = points[start : start + size]
    for a in range(points.shape[1]):
        for t in range(size):
            tile[a, t] = block[t, a]


@vectorized
def log_densities(
    points: Table,
    means: Matrix,
    roots: Matrices,
    log_peaks: Vector,
    first: int,
    last: int,
    out: OutMatrix,
) -> None:
    """out[j, t] = log_peaks[j] − |z|²/2, where L z = points[t] − means[j].

    `roots[j]` is the Cholesky factor L or, for independent features, a column of its diagonal.
    """
    k, d = means.shape
    tilted = roots.shape[2] > 1
    tile, z = np.empty((d, _TILE)), np.empty((d, _TILE))
    for start in range(first, last, _TILE):
        size = min(_TILE, last - start)
        _load_tile(points, start, size, tile)
        for j in range(k):
            total, root, peak = out[j, start : start + size], roots[j], log_peaks[j]
            for t in range(size):
                total[t] = peak
            for a in range(d):
                x, row, mean = tile[a], z[a], means[j, a]
                if not tilted:
                    scale = 1 / root[a, 0]
                    for t in range(size):
                        total[t] -= 0.5 * ((x[t] - mean) * scale) ** 2
                    continue
                for t in range(size):
                    row[t] = x[t] - mean
                for b in range(0, a - 3, 4):  # four at a time, to store a quarter as often
                    w0, w1, w2, w3 = root[a, b], root[a, b + 1], root[a, b + 2], root[a, b + 3]
                    for t in range(size):
                        row[t] -= (
                            w0 * z[b, t] + w1 * z[b + 1, t] + w2 * z[b + 2, t] + w3 * z[b + 3, t]
                        )
                for b in range(a - a % 4, a):
                    w0 = root[a, b]
                    for t in range(size):
                        row[t] -= w0 * z[b, t]
                scale = 1 / root[a, a]
                for t in range(size):
                    row[t] *= scale
                    total[t] -= 0.5 * row[t] ** 2


@vectorized
def weighted_sums(points: Table, weights: Matrix, first: int, last: int) -> Floats:
    """For each row of weights: Σ w (x − points[0]) for each feature, followed by Σ w."""
    k, d = len(weights), points.shape[1]
    sums, tile = np.zeros((k, d + 1)), np.ones((d + 1, _TILE))
    for start in range(first, last, _TILE):
        size = min(_TILE, last - start)
        _load_tile(points, start, size, tile)
        for a in range(d):
            origin = points[0, a]
            for t in range(size):
                tile[a, t] -= origin
        for j in range(k):
            w = weights[j, start : start + size]
            for a in range(d + 1):
                total = 0.0
                for t in range(size):
                    total += w[t] * tile[a, t]
                sums[j, a] += total
    return sums


@vectorized
def weighted_scatter(
    points: Table, weights: Matrix, means: Matrix, tilted: bool, first: int, last: int
) -> Floats:
    """For each row of weights: Σ w (x − μ)(x − μ)ᵀ, or a column of its diagonal if not tilted."""
    k, d = means.shape
    scatter = np.zeros((k, d, d if tilted else 1))
    tile, gaps, weighted = np.empty((d, _TILE)), np.empty((d, _TILE)), np.empty(_TILE)
    for start in range(first, last, _TILE):
        size = min(_TILE, last - start)
        _load_tile(points, start, size, tile)
        for j in range(k):
            w = weights[j, start : start + size]
            for a in range(d):
                mean, total = means[j, a], 0.0
                for t in range(size):
                    gap = tile[a, t] - mean
                    gaps[a, t], weighted[t] = gap, w[t] * gap
                    total += w[t] * gap * gap
                scatter[j, a, a if tilted else 0] += total
                for b in range(a if tilted else 0):
                    total = 0.0
                    for t in range(size):
                        total += weighted[t] * gaps[b, t]
                    scatter[j, a, b] += total
                    scatter[j, b, a] = scatter[j, a, b]
    return scatter
