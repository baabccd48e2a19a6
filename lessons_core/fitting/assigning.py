"""Run k-means' two steps on many points: in blocks, on every core, and only where needed."""

import numpy as np

from ..clustering import assign, move
from .arrays import Floats, Ints
from .blocks import map_blocks
from .compiled import (
    Centers,
    Indices,
    Matrix,
    OutIndices,
    OutMatrix,
    OutVector,
    Points,
    inlined,
    inlined_sum,
    kernel,
)
from .lanes import LANES

_DISTANCES = 16_384  # so many stay in the cache
_FEW = 4_000  # points, which are always averaged afresh

inlined(move)  # so that a kernel can call it


def nearest(points: Floats, centers: Floats) -> tuple[Ints, Floats]:
    """`assign`, a block of points at a time."""
    n = len(points)
    labels, distances = np.empty(n, np.int64), np.empty(n)
    map_blocks(
        lambda a, b: _assign(points[a:b], centers, labels[a:b], distances[a:b]), n, _work(centers)
    )
    return labels, distances


class Groups:
    """The points' labels, and each group's mean, which is NaN while the group is empty.

    Once few points change groups, only those are averaged, and the means are corrected by theirs.
    """

    def __init__(self, points: Floats, k: int) -> None:
        self.points, n = np.ascontiguousarray(points), len(points)
        self.labels, self.changes, self.inertia = np.full(n, -1), n, np.inf
        self.means, self._sizes = np.empty((k, points.shape[1])), np.zeros(k, np.int64)

    def assign_to(self, centers: Floats) -> None:
        y, x, before = self.points, self.labels, self.inertia
        afresh = 10 * self.changes + _FEW > len(y)
        blocks = map_blocks(
            lambda a, b: _update(y[a:b], centers, x[a:b], afresh), len(y), _work(centers)
        )
        if afresh:
            self.means[:], self._sizes[:] = np.nan, 0
        self.inertia, self.changes = 0.0, 0
        for inertia, changes, means, sizes in blocks:
            self.inertia, self.changes = self.inertia + inertia, self.changes + changes
            _pool(self.means, self._sizes, means, sizes)
        # Taking a distant point out of a mean loses digits. If one has left, the inertia shows it.
        if not afresh and self.inertia < before / 2:
            with np.errstate(invalid="ignore"):
                self.means = move(y, x, len(centers))


def _work(centers: Floats) -> int:
    return (len(centers) + 16) * (centers.shape[1] + 4) // 2


@kernel
def _assign(y: Points, mu: Centers, labels: OutIndices, distances: OutVector) -> None:
    rows = LANES * max(_DISTANCES // (LANES * len(mu)), 1)
    for first in range(0, len(y), rows):
        x, costs = assign(y[first : first + rows], mu)
        kept_labels, kept_costs = labels[first:], distances[first:]
        for t in range(len(x)):
            kept_labels[t], kept_costs[t] = x[t], costs[t]


@inlined_sum
def _total(values: Floats) -> float:
    total = 0.0
    for t in range(len(values)):
        total += values[t]
    return total


@inlined
def _movers(y: Floats, old: Ints, new: Ints, count: int, K: int) -> tuple[Floats, Ints]:
    """Each point whose label changes, twice: with its new label, and with K + its old one."""
    points, groups, i = np.empty((2 * count, y.shape[1])), np.empty(2 * count, np.int64), 0
    for t in range(len(y)):
        if old[t] != new[t]:
            groups[i], groups[i + 1] = new[t], K + old[t]
            for a in range(y.shape[1]):
                points[i, a] = points[i + 1, a] = y[t, a]
            i += 2
    return points, groups


@kernel
def _update(y: Matrix, mu: Centers, x: OutIndices, afresh: bool) -> tuple[float, int, Floats, Ints]:
    """Relabel a block. Returns its inertia, its number of changes, and some means and sizes.

    Row j is of the points that join group j, and row K + j of those that leave. Afresh, all join.
    """
    K, labels, costs = len(mu), np.empty(len(y), np.int64), np.empty(len(y))
    _assign(y, mu, labels, costs)
    changes = 0
    for t in range(len(y)):
        changes += labels[t] != x[t]
    points, groups = (y, labels) if afresh else _movers(y, x, labels, changes, K)
    for t in range(len(y)):
        x[t] = labels[t]
    sizes = np.zeros(K if afresh else 2 * K, np.int64)
    for group in groups:
        sizes[np.uint64(group)] += 1
    return _total(costs), changes, move(points, groups, len(sizes)), sizes


@kernel
def _pool(means: OutMatrix, sizes: OutIndices, others: Matrix, counts: Indices) -> None:
    """Correct the groups' means and sizes for the points that join and leave."""
    for row in range(len(counts)):
        if counts[row] == 0:
            continue
        j, count = row % len(means), counts[row] if row < len(means) else -counts[row]
        was_empty, sizes[j] = sizes[j] == 0, sizes[j] + count
        share = count / sizes[j] if sizes[j] else np.nan
        for a in range(means.shape[1]):
            pulled = means[j, a] + (others[row, a] - means[j, a]) * share
            means[j, a] = others[row, a] if was_empty else pulled
