"""Where to start k-means, and how to get it out of a local optimum.

The search challenges its best clustering again and again. Most challengers come from a "breath",
after Bernd Fritzke's breathing k-means: add some centers, let them settle, and merge away as many.
A challenger is often better in one region and worse in another, so each region is judged alone.
"""

from dataclasses import dataclass

import numpy as np

from ..clustering import spread_out_centers
from .arrays import Flags, Floats, Ints
from .assigning import nearest
from .hartigan import move_single_points
from .lloyd import Clustering, lloyd, means_of
from .progress import Progress

_TRIAL_ITERATIONS = 100
_TRIAL_TOLERANCE = 1e-4
_HANDOVER = 2e-3  # the tolerance at which Hartigan takes over from Lloyd
_REAL_GAIN = 3e-5
_MOST_CHALLENGES = 250
_SAMPLE = 20_000
_FEW_FEATURES = 4


def trial(points: Floats, centers: Floats) -> Clustering:
    """A run that stops once its quality is clear."""
    return lloyd(points, centers, _TRIAL_ITERATIONS, _TRIAL_TOLERANCE)


@dataclass(frozen=True)
class Partition:
    centers: Floats
    labels: Ints
    errors: Floats  # each cluster's share of the inertia


@dataclass
class CenterSearch:
    rng: np.random.Generator
    max_iterations: int
    progress: Progress | None

    def best_centers(self, points: Floats, k: int, patience: int) -> Floats:
        """Search until `patience` challenges in a row fail; for many points, a sample first."""
        n, points = len(points), np.ascontiguousarray(points)
        if n > max(_SAMPLE, 50 * k):
            rows = np.sort(self.rng.choice(n, max(_SAMPLE, 50 * k), replace=False))
            start = self.best_centers(points[rows], k, patience)
            patience = 3 + patience * _SAMPLE // n
        else:
            start = spread_out_centers(points, k, self.rng)
        best, failures, returned = self._settle(points, start), 0, False
        for attempt in range(1, min(_MOST_CHALLENGES, self.max_iterations + 1)):
            inertia = best.errors.sum()
            if failures >= patience or inertia == 0 or k == 1:
                break
            fresh = returned or attempt % (2 + k // 3) == 0
            start = spread_out_centers(points, k, self.rng) if fresh else self._breath(points, best)
            rivals = [best, self._settle(points, start)]
            if (mixed := _best_of_each_region(*rivals)) is not None:
                rivals.append(self._settle(points, mixed))
            # A challenger that finds its way back counts double, and the next starts afresh.
            returned = abs(rivals[1].errors.sum() / inertia - 1) < 1e-9
            failures += 1 + returned
            # Rounding must not decide between equals, or other units would take another course.
            best = min(rivals, key=lambda each: round(each.errors.sum() / inertia, 9))
            if best.errors.sum() < inertia * (1 - _REAL_GAIN):
                failures = 0
        return best.centers

    def _settle(self, points: Floats, centers: Floats) -> Partition:
        """Hartigan's steps go further than Lloyd's, but are as cheap only in few dimensions."""
        n, d = points.shape
        cheap = d <= _FEW_FEATURES and n <= _SAMPLE
        moves, sweeps = (1, _TRIAL_ITERATIONS) if cheap else (_TRIAL_ITERATIONS, _SAMPLE // n)
        moves, sweeps = min(moves, self.max_iterations), min(sweeps, self.max_iterations)
        tolerance = _HANDOVER if n <= _SAMPLE else _TRIAL_TOLERANCE
        labels = lloyd(points, centers, moves, tolerance, self.progress).labels
        centers = means_of(points, labels, len(centers))
        return Partition(centers, labels, move_single_points(points, labels, centers, sweeps))

    def _breath(self, points: Floats, best: Partition) -> Floats:
        k = len(best.centers)
        count = int(self.rng.integers(1 + k // 6, 2 + k // 2))
        labels, distances = nearest(points, best.centers)
        # With many features all distances look alike, so the far points must be favored more.
        power = min(1 + points.shape[1] // (_FEW_FEATURES + 1), 4)
        cumulative = ((distances / (distances.max() or 1)) ** power).cumsum()
        drawn = cumulative.searchsorted((1 - self.rng.random(count)) * cumulative[-1])
        extra = points[drawn]
        if points.shape[1] > _FEW_FEATURES:  # a center on one point would attract no others
            extra += (best.centers[labels[drawn]] - extra) * self.rng.uniform(0.2, 0.8, (count, 1))
        return self._merged(lloyd(points, np.vstack([best.centers, extra]), 2, 0), count)

    def _merged(self, grown: Clustering, count: int) -> Floats:
        """Merge `count` pairs of clusters, mostly those whose union adds least to the inertia."""
        centers, k = grown.centers.copy(), len(grown.centers)
        sizes = np.bincount(grown.labels, minlength=k) + 1e-9
        costs = sum(np.subtract.outer(feature, feature) ** 2 for feature in centers.T)
        costs *= self.rng.lognormal(0, 0.3, (k, k)) / np.add.outer(1 / sizes, 1 / sizes)
        np.fill_diagonal(costs, np.inf)
        kept = np.ones(k, bool)
        for _ in range(count):
            i, j = divmod(costs.argmin(), k)
            centers[i] += (centers[j] - centers[i]) * sizes[j] / (sizes[i] + sizes[j])
            costs[i] = costs[j] = costs[:, i] = costs[:, j] = np.inf
            kept[j] = False
        return centers[kept]


def _best_of_each_region(old: Partition, new: Partition) -> Floats | None:
    """Centers from `new` where it is better and from `old` elsewhere, or None if it nowhere is.

    A region is a set of points that both partitions divide into whole clusters.
    """
    k = len(old.centers)
    shared = np.bincount(old.labels * k + new.labels, minlength=k * k).reshape(k, k) > 0
    in_old, previous = np.arange(k), np.full(k, -1)
    while not np.array_equal(in_old, previous):  # each region takes its lowest old label
        in_new = np.where(shared, in_old[:, None], k - 1).min(axis=0)
        previous, in_old = in_old, np.where(shared, in_new, in_old[:, None]).min(axis=1)
    gains = np.bincount(in_old, old.errors, k) - np.bincount(in_new, new.errors, k)
    surplus = np.bincount(in_new, minlength=k) - np.bincount(in_old, minlength=k)
    taken: Flags = (surplus == 0) & (gains > 1e-9 * old.errors.sum())
    ranked = np.argsort(-gains)  # a region can have one more center if another has one fewer
    for more, fewer in zip(
        ranked[surplus[ranked] == 1], ranked[surplus[ranked] == -1], strict=False
    ):
        taken[[more, fewer]] = gains[more] + gains[fewer] > 0
    if not taken.any():
        return None
    return np.vstack([old.centers[~taken[in_old]], new.centers[taken[in_new]]])
