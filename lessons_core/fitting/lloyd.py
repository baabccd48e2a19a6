"""One run of k-means: assign each point to its nearest center, move each center, repeat."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..clustering import assign, move
from . import checks
from .arrays import Floats, Ints
from .blocks import map_blocks
from .compiled import (
    Centers,
    Matrix,
    OutIndices,
    OutMatrix,
    OutVector,
    Points,
    Vector,
    inlined,
    inlined_sum,
    kernel,
)
from .labels import by_name
from .lanes import LANES
from .progress import Progress
from .summaries import UNFINISHED, Summarized, by_feature, counted, table_of

if TYPE_CHECKING:
    import pandas as pd

_DISTANCES = 16_384  # so many stay in the cache


@dataclass(frozen=True, repr=False)
class Clustering(Summarized):
    """`centers` is (k, d), and `labels[t]` is the center nearest to point t, the lowest in a tie.

    `inertia` is the sum of squared distances to those centers. `history[i]` and `trail[i]` are
    the inertia and the centers after i moves.
    """

    centers: Floats
    labels: Ints
    inertia: float
    converged: bool
    history: Floats
    trail: Floats
    columns: Sequence[str] | None = None  # the names of the features, if they had any

    def predict(self, new: ArrayLike) -> Ints:
        """The center nearest to each new point."""
        return nearest(self._checked(new), self.centers)[0]

    def score(self, new: ArrayLike) -> float:
        """Minus the inertia of new points: k-means has no likelihood, but higher is better."""
        return -float(nearest(self._checked(new), self.centers)[1].sum())

    @property
    def groups(self) -> "pd.DataFrame":
        """A row for each cluster: its share of the points, and its center."""
        shares = np.bincount(self.labels, minlength=len(self.centers)) / len(self.labels)
        return table_of(
            {"share": shares} | by_feature("center", self.centers, self.columns), "cluster"
        )

    def summary(self) -> tuple[str, "pd.DataFrame", Sequence[str]]:
        heading = (
            f"k-means with {counted(len(self.centers), 'cluster')}, fitted to "
            f"{counted(len(self.labels), 'point')}: inertia {self.inertia:,.6g}."
        )
        return heading, self.groups, [] if self.converged else [UNFINISHED]

    def _checked(self, new: ArrayLike) -> Floats:
        centers = checks.parameters(self.centers, "centers", 2)
        return checks.features(by_name(new, self.columns), centers.shape[1])


def lloyd(
    points: Floats,
    centers: Floats,
    max_iterations: int,
    tolerance: float,
    progress: Progress | None = None,
    origin: Floats | float = 0.0,
) -> Clustering:
    """Move and assign in turn, until no point changes its group.

    If the points are measured from an `origin`, centers are rounded as adding it back will do.
    """
    distant, points = np.any(origin), np.ascontiguousarray(points)
    labels = np.full(len(points), -1)
    inertia, _, moved = _update(points, centers, labels)
    history, trail, converged = [inertia], [centers], False
    while not converged and len(history) <= max_iterations:
        centers = _without_empty(points, moved)
        centers = centers + origin - origin if distant else centers
        inertia, changes, moved = _update(points, centers, labels)
        converged = changes == 0 or history[-1] - inertia < tolerance * inertia
        history.append(inertia)
        trail.append(centers)
        if progress:
            progress(inertia)
    return Clustering(centers, labels, inertia, converged, np.array(history), np.array(trail))


def nearest(points: Floats, centers: Floats) -> tuple[Ints, Floats]:
    """`assign`, a block of points at a time."""
    n = len(points)
    labels, distances = np.empty(n, np.int64), np.empty(n)
    map_blocks(
        lambda a, b: _relabel(points[a:b], centers, labels[a:b], distances[a:b]), n, _work(centers)
    )
    return labels, distances


def means_of(points: Floats, labels: Ints, k: int) -> Floats:
    """`move`, with no center left empty."""
    with np.errstate(invalid="ignore"):
        return _without_empty(points, move(points, labels, k))


def _without_empty(points: Floats, centers: Floats) -> Floats:
    """An empty group restarts at the point that is served worst."""
    while (empty := np.isnan(centers[:, 0])).any():
        centers[empty.argmax()] = points[nearest(points, centers[~empty])[1].argmax()]
    return centers


def _work(centers: Floats) -> int:
    return (len(centers) + 16) * (centers.shape[1] + 4) // 2


def _update(points: Floats, centers: Floats, labels: Ints) -> tuple[float, int, Floats]:
    """Assign the points anew. Returns the inertia, how many labels changed, and the next centers.

    Each block is assigned and averaged while it is in the cache.
    """
    blocks = map_blocks(
        lambda a, b: _update_block(points[a:b], centers, labels[a:b]), len(points), _work(centers)
    )
    inertia, changes, means, sizes = blocks[0]
    for block in blocks[1:]:
        inertia, changes = inertia + block[0], changes + block[1]
        _pool(means, sizes, *block[2:])
    return inertia, changes, means


inlined(move)  # so that a kernel can call it


@inlined_sum
def _total(values: Floats) -> float:
    total = 0.0
    for t in range(len(values)):
        total += values[t]
    return total


@kernel
def _relabel(y: Points, mu: Centers, labels: OutIndices, distances: OutVector) -> int:
    """Returns how many labels changed."""
    changes, rows = 0, LANES * max(_DISTANCES // (LANES * len(mu)), 1)
    for first in range(0, len(y), rows):
        x, costs = assign(y[first : first + rows], mu)
        kept_labels, kept_costs = labels[first:], distances[first:]
        for t in range(len(x)):
            changes += kept_labels[t] != x[t]
            kept_labels[t], kept_costs[t] = x[t], costs[t]
    return changes


@kernel
def _update_block(y: Matrix, mu: Centers, x: OutIndices) -> tuple[float, int, Floats, Floats]:
    costs, sizes = np.empty(len(y)), np.zeros(len(mu), np.int64)
    changes = _relabel(y, mu, x, costs)
    for label in x:
        sizes[np.uint64(label)] += 1
    return _total(costs), changes, move(y, x, len(mu)), sizes.astype(np.float64)


@kernel
def _pool(means: OutMatrix, sizes: OutVector, others: Matrix, their_sizes: Vector) -> None:
    """Make these the means and sizes of two blocks together."""
    for j in np.flatnonzero(their_sizes):
        before, sizes[j] = sizes[j], sizes[j] + their_sizes[j]
        for a in range(means.shape[1]):
            pull = (others[j, a] - means[j, a]) * their_sizes[j] / sizes[j]
            means[j, a] = means[j, a] + pull if before else others[j, a]
