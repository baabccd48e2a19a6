"""Moves that EM cannot make. Each takes an (n, K) table of weights and proposes new tables."""

from collections.abc import Iterator

import numpy as np

from .arrays import Flags, Floats
from .problem import UNUSED

_FEW_FEATURES = 4  # with more, no points are close together
_CARVINGS = 4  # of each size


def splits(weights: Floats, features: Floats) -> Iterator[Floats]:
    """Cut each component in two, across its longest axis and into a core and a halo."""
    for j in np.flatnonzero(weights.sum(axis=0) >= UNUSED).tolist():
        shares = weights[:, j] / weights[:, j].sum()
        gaps = features - shares @ features
        along = gaps @ np.linalg.eigh((gaps.T * shares) @ gaps)[1][:, -1]
        radii = np.einsum("ta,ta->t", gaps, gaps)
        yield _split(weights, j, along > 0)
        yield _split(weights, j, radii > shares @ radii)


def merges(weights: Floats, features: Floats) -> Iterator[Floats]:
    """Fold each component into the one that it overlaps most."""
    partners = _affinities(weights, features).argmax(axis=1).tolist()
    for i, j in sorted({(min(pair), max(pair)) for pair in enumerate(partners)}):
        yield _merge(weights, i, j)


def swap(weights: Floats, features: Floats, rng: np.random.Generator) -> Floats:
    """Fold a random component into a neighbor, and cut a random one in a random place."""
    k = weights.shape[1]
    j = int(rng.integers(k))
    i = int((_affinities(weights, features)[j] * rng.lognormal(size=k)).argmax())
    merged = _merge(weights, i, j)
    sizes = merged.sum(axis=0)
    cut = int(rng.choice(k - 1, p=sizes / sizes.sum()))
    along = features @ rng.standard_normal(features.shape[1])
    through = rng.choice(len(along), p=merged[:, cut] / sizes[cut])
    return _split(merged, cut, along >= along[through])


def thin(weights: Floats, features: Floats, rng: np.random.Generator) -> Floats:
    """Leave each component a random handful of its points, which shakes all of them a little."""
    n, k = weights.shape
    kept = 2 * (features.shape[1] + 1) * k / n
    return weights * rng.gamma(kept, 1 / kept, (k, n)).T


def carvings(weights: Floats, features: Floats, log_densities: Floats) -> Iterator[Floats]:
    """Give a new component to a few points that lie much closer together than the model expects."""
    from scipy.spatial import KDTree

    n, d = features.shape
    sizes = [size for size in (2 * d + 2, 3 * d + 4, 6 * d + 6, 12 * d + 12) if size < n / 4]
    if not sizes or d > _FEW_FEATURES:
        return
    radii, neighbors = KDTree(features).query(features, sizes[-1])
    for size in sizes:
        radius = radii[:, size - 1]
        expected = log_densities + d * np.log(np.where(radius > 0, radius, np.inf))
        for _ in range(_CARVINGS):
            members = neighbors[expected.argmin(), :size]
            expected[members] = np.inf
            carved = np.vstack([weights.T, np.zeros(n)]).T
            carved[members] = np.eye(carved.shape[1])[-1]
            yield carved


def _affinities(weights: Floats, features: Floats) -> Floats:
    """How much each two components overlap or, if they don't, how near they are."""
    centers = weights.T @ features / np.maximum(weights.sum(axis=0), UNUSED)[:, None]
    affinities = weights.T @ weights + 1e-6 / (1 + ((centers[:, None] - centers) ** 2).sum(axis=2))
    np.fill_diagonal(affinities, -1)
    return affinities


def _split(weights: Floats, j: int, side: Flags) -> Floats:
    parted = np.vstack([weights.T, weights[:, j] * np.where(side, 0.98, 0.02)])
    parted[j] -= parted[-1]
    return parted.T


def _merge(weights: Floats, i: int, j: int) -> Floats:
    merged = weights.T.copy()
    merged[i] += merged[j]
    return np.delete(merged, j, axis=0).T
