"""Where to start k-means, and how to get it out of a local optimum.

The search follows Bernd Fritzke's "breathing k-means": add centers where the error is largest, run
k-means, remove the centers that would be missed least, and run it again.
"""

import numpy as np

from .arrays import Floats, Ints
from .compiled import OutIndices, OutMatrix, Table, compiled
from .lloyd import Clustering, assign, lloyd, move

_TRIAL_ITERATIONS = 100
_TRIAL_TOLERANCE = 1e-4
_RESTARTS = 4
_DEEPEST_BREATH = 5


def spread_out_centers(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    """k-means++: draw each center with probability proportional to its squared distance."""
    centers = points[rng.integers(len(points), size=1)]
    distances = assign(points, centers)[1]
    while len(centers) < k:
        cumulative = distances.cumsum()
        chosen = points[[np.searchsorted(cumulative, (1 - rng.random()) * cumulative[-1])]]
        centers = np.vstack([centers, chosen])
        distances = np.minimum(distances, assign(points, chosen)[1])
    return centers


def trial(points: Floats, centers: Floats) -> Clustering:
    """A run that stops once its quality is clear."""
    return lloyd(points, centers, _TRIAL_ITERATIONS, _TRIAL_TOLERANCE)


def best_centers(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    runs = (
        _breathe(points, trial(points, spread_out_centers(points, k, rng)), rng)
        for _ in range(_RESTARTS)
    )
    return min((_polish(points, run) for run in runs), key=lambda run: run.inertia).centers


def _breathe(points: Floats, best: Clustering, rng: np.random.Generator) -> Clustering:
    k = len(best.centers)
    depth, run = min(_DEEPEST_BREATH, k, len(points) - k), best
    while depth > 0 and best.inertia > 0:
        grown = trial(points, np.vstack([run.centers, _extra_centers(points, run, depth, rng)]))
        run = trial(points, _most_useful(points, grown, k))
        if run.inertia > best.inertia * (1 - _TRIAL_TOLERANCE):
            depth -= 1
        best = min(best, run, key=lambda each: each.inertia)
    return best


def _extra_centers(points: Floats, run: Clustering, count: int, rng: np.random.Generator) -> Floats:
    errors = np.bincount(run.labels, assign(points, run.centers)[1], len(run.centers))
    worst = np.argsort(-errors)[:count]
    nudges = rng.standard_normal((count, points.shape[1]))
    return run.centers[worst] + 0.01 * np.sqrt(run.inertia / len(points)) * nudges


def _most_useful(points: Floats, run: Clustering, k: int) -> Floats:
    """Merge the two clusters whose union adds least to the inertia, until k are left."""
    centers = run.centers.copy()
    sizes = np.maximum(np.bincount(run.labels, minlength=len(centers)), 1e-9)
    while len(centers) > k:
        gaps = ((centers[:, None] - centers) ** 2).sum(axis=2)
        costs = gaps * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
        np.fill_diagonal(costs, np.inf)
        i, j = np.unravel_index(costs.argmin(), costs.shape)
        sizes[i] += sizes[j]
        centers[i] += (centers[j] - centers[i]) * sizes[j] / sizes[i]
        centers, sizes = np.delete(centers, j, axis=0), np.delete(sizes, j)
    return centers


def _polish(points: Floats, run: Clustering) -> Clustering:
    k = len(run.centers)
    labels: Ints = lloyd(points, run.centers, _TRIAL_ITERATIONS, 0).labels
    for _ in range(_TRIAL_ITERATIONS):
        if not _move_single_points(points, labels, move(points, labels, k)):
            break
    return trial(points, move(points, labels, k))


@compiled
def _move_single_points(points: Table, labels: OutIndices, centers: OutMatrix) -> bool:
    """Hartigan's step: move a point if that lowers the inertia once both centers have followed."""
    k, d = centers.shape
    sizes = np.zeros(k)
    for label in labels:
        sizes[label] += 1
    moved, costs = False, np.empty(k)
    for t in range(len(points)):
        home = labels[t]
        if sizes[home] == 1:
            continue
        for j in range(k):
            square = 0.0
            for a in range(d):
                square += (points[t, a] - centers[j, a]) ** 2
            costs[j] = square * sizes[j] / (sizes[j] + (-1 if j == home else 1))
        to = costs.argmin()
        if costs[to] < costs[home] * (1 - 1e-9):
            labels[t], moved = to, True
            sizes[home] -= 1
            sizes[to] += 1
            for a in range(d):
                centers[home, a] -= (points[t, a] - centers[home, a]) / sizes[home]
                centers[to, a] += (points[t, a] - centers[to, a]) / sizes[to]
    return moved
