"""Distances and densities of many points, a tile at a time.

A tile holds a point in each lane, with a row for each feature. Every formula subtracts a center
before it squares: expanding (y − μ)² would lose every digit for data far from the origin.
"""

import numpy as np

from .arrays import Floats, Ints
from .compiled import Centers, Matrices, OutTable, Points, inlined, kernel
from .lanes import LANES, every_lane, if_less, load, prefetch, store, transpose

_FEATURES = 40  # a tile of so many stays in the nearest cache


@inlined
def new_tile(rows: int, width: int = LANES) -> Floats:
    """It begins on a cache line."""
    space = np.empty(rows * width + 8)
    skip = 8 - np.int64(space.ctypes.data) // 8 % 8
    return space[skip : skip + rows * width].reshape(rows, width)


@inlined
def fill_tile(tile: Floats, table: Floats, first: int) -> None:
    """Copy in the table's rows from `first` on. Lanes past its end hold 0."""
    size, d = min(LANES, len(table) - first), len(tile)
    if size == LANES and table.strides[0] == 8:
        for a in range(d):
            store(tile, a, 0, load(table, first, a))
    elif size == LANES and table.strides[1] == 8 and d >= 8:
        for t in range(0, LANES, 8):
            for a in range(0, d, 8):
                transpose(table, first + t, min(a, d - 8), tile, t)
    else:
        for a in range(d):
            store(tile, a, 0, every_lane(0.0))
            column = table[first:, a]
            for t in range(size):
                tile[a, t] = column[t]


@inlined
def write_lanes(table: Floats, first: int, j: int, lanes: float, spare: Floats) -> None:
    """Put the lanes into column j from row `first` on, as far as the table goes."""
    if first + LANES <= len(table) and table.strides[0] == 8:
        store(table, first, j, lanes)
    else:
        store(spare, 0, 0, lanes)
        for t in range(min(LANES, len(table) - first)):
            table[first + t, j] = spare[0, t]


@inlined
def squared_distances(y: Floats, mu: Floats) -> Floats:
    """The (n, K) table of ‖y[t] − mu[j]‖²."""
    n, d = y.shape
    parts = -(-d // _FEATURES)
    tile, D = new_tile(-(-d // parts)), new_tile(len(mu), -(-n // LANES) * LANES)
    for first in range(0, n, LANES):
        for part in range(parts):
            a, b = d * part // parts, d * (part + 1) // parts
            _add_squares(y[:, a:b], first, mu[:, a:b], tile[: b - a], D, part > 0)
    return D.T[:n]


@inlined
def _add_squares(y: Floats, first: int, mu: Floats, tile: Floats, D: Floats, begun: bool) -> None:
    """Add one tile's terms to D. Two centers go together, to load each point half as often."""
    fill_tile(tile, y, first)
    for j in range(0, len(mu), 2):
        k = min(j + 1, len(mu) - 1)
        to_j = load(D, j, first) if begun else every_lane(0.0)
        to_k = load(D, k, first) if begun else every_lane(0.0)
        for a in range(len(tile)):
            if 8 * j < LANES:  # the next tile's numbers arrive meanwhile
                prefetch(y, first + LANES + 8 * j + a % 8, a)
                prefetch(y, first + LANES + 8 * j + a % 8 + 8, a)
            point = load(tile, a, 0)
            to_j += (point - mu[j, a]) * (point - mu[j, a])
            to_k += (point - mu[k, a]) * (point - mu[k, a])
        store(D, j, first, to_j)
        store(D, k, first, to_k)


@inlined
def least_in_rows(D: Floats) -> tuple[Ints, Floats]:
    """For a table from `squared_distances`: where each row is first least, and that least."""
    found = np.empty((2, len(D) + LANES))
    for first in range(0, len(D), LANES):
        label, least = every_lane(0.0), load(D, first, 0)
        for j in range(1, D.shape[1]):
            rival = load(D, first, j)
            label = if_less(rival, least, every_lane(j), label)
            least = if_less(rival, least, rival, least)
        store(found, 0, first, label)
        store(found, 1, first, least)
    return found[0, : len(D)].astype(np.int64), found[1, : len(D)]


@kernel
def log_densities(y: Points, mu: Centers, roots: Matrices, out: OutTable) -> None:
    """Write log N(y[t]; mu[j], C Cᵀ) into out[t, j].

    `roots[j]` is the Cholesky factor C or, for independent features, one row: its diagonal.
    """
    (K, d), full = mu.shape, roots.shape[1] > 1
    scales, peaks = np.empty((K, d)), np.zeros(K)
    for j in range(K):
        for a in range(d):
            sigma = roots[j, a if full else 0, a]
            scales[j, a] = 1 / sigma
            peaks[j] -= np.log(np.sqrt(2 * np.pi) * sigma)
    tile, z = new_tile(d), new_tile(d)
    for first in range(0, len(y), LANES):
        fill_tile(tile, y, first)
        for j in range(K):
            squares = every_lane(0.0)
            for a in range(d):  # solve C z = y − μ, one feature after another
                gap = load(tile, a, 0) - mu[j, a]
                if full:
                    for b in range(a):
                        gap -= load(z, b, 0) * roots[j, a, b]
                gap = gap * scales[j, a]
                if full:
                    store(z, a, 0, gap)
                squares += gap * gap
            write_lanes(out, first, j, squares * -0.5 + peaks[j], z)
