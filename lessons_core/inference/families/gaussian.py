"""Normal distributions in any number of dimensions."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..arrays import Flags, Floats, Ints, frozen
from ..blocks import map_blocks, sum_blocks
from .covariance import SHAPES, CovarianceRule, covariance_rule, pooled
from .family import NO_WEIGHT, Family
from .gaussian_loops import log_densities, weighted_scatter, weighted_sums

# Thinner than this in some direction, as a share of the typical component's variance.
_NEARLY_FLAT = 1e-2


class Gaussian(Family):
    """`means` is (K, d). `covariances` is (K, d, d), or (K, d) for independent features.

    In one dimension both may be given as (K,). The second argument holds variances, σ² and not σ.
    """

    parameter_names = ("means", "covariances")
    # Set by `prepared_for`, for fitting.
    _rule: CovarianceRule
    _constant_columns: Ints
    _flat_directions: int

    def __init__(self, means: ArrayLike, covariances: ArrayLike) -> None:
        centers = checks.parameters(means, "means", 1, 2)
        spreads = checks.parameters(covariances, "covariances", 1, 2, 3)
        centers = centers[:, None] if centers.ndim == 1 else centers
        k, d = centers.shape
        if spreads.shape not in [(k, d), (k, d, d)] + [(k,)] * (d == 1):
            raise ValueError(
                f"With {k} means of {d} features, covariances must have shape {(k, d, d)}, or "
                f"{(k, d)} for independent features; its shape is {spreads.shape}."
            )
        if spreads.ndim == 3:
            _check_matrices(spreads)
        else:
            checks.require(spreads > 0, spreads, "covariances", "a variance must be positive")
            spreads = spreads.reshape(k, d)
        self.means, self.covariances = frozen(centers), frozen(spreads)

    @classmethod
    def standard(cls, d: int) -> Self:
        return cls(np.zeros((1, d)), np.ones((1, d)))

    @property
    def matrices(self) -> Floats:
        """The covariances as (K, d, d), however they are stored."""
        if self.covariances.ndim == 3:
            return self.covariances
        return self.covariances[:, :, None] * np.eye(self.means.shape[1])

    def check(self, observations: ArrayLike) -> Floats:
        points = checks.points(observations)
        if points.shape[1] != self.means.shape[1]:
            raise ValueError(
                f"The model has {self.means.shape[1]} features, but the observations have "
                f"{points.shape[1]} (their shape is {points.shape}; each row is one observation)."
            )
        return points

    def table(self, observations: Floats) -> Floats:
        n, k = len(observations), len(self)
        if self.covariances.ndim == 3:
            roots = np.asarray(np.linalg.cholesky(self.covariances), np.float64)
            scales = roots.diagonal(axis1=1, axis2=2)
        else:
            scales = np.sqrt(self.covariances)
            roots = scales[:, :, None]
        log_peaks = -np.log(np.sqrt(2 * np.pi) * scales).sum(axis=1)
        table = np.empty((k, n))
        map_blocks(
            lambda a, b: log_densities(observations, self.means, roots, log_peaks, a, b, table),
            n,
            roots.size + 8 * k,
        )
        return table.T

    def prepared_for(self, observations: Floats, covariance: str) -> Self:
        """This family, made to obey the shape and the floor that it will keep while it is refit."""
        rule = covariance_rule(observations, checks.option(covariance, "covariance", SHAPES))
        overall = _moments(observations, np.ones((len(observations), 1)), rule.tilted)[2]
        overall = rule.apply(overall, np.ones(1))
        given = self.matrices if rule.tilted else self.matrices.diagonal(axis1=1, axis2=2).copy()
        family = self._with(covariances=rule.apply(given, np.ones(len(self))))
        family._rule = rule
        family._constant_columns = np.flatnonzero((observations == observations[0]).all(axis=0))
        family._flat_directions = int(rule.floored_directions(overall)[0])
        return family

    def refit(self, observations: Floats, weights: Floats) -> Self:
        counts, means, covariances = _moments(observations, weights, self._rule.tilted)
        if counts.min() <= NO_WEIGHT:
            idle = counts <= NO_WEIGHT
            means[idle], covariances[idle] = self.means[idle], self.covariances[idle]
        return self._with(means=means, covariances=self._rule.apply(covariances, counts))

    def collapsed(self, counts: Floats) -> Flags:
        return self._floored() | self._nearly_flat(counts)

    def notes(self, counts: Floats, noun: str) -> list[str]:
        notes = []
        if self._flat_directions:
            notes += [
                f"Column {column} is constant; its variance is held at the floor."
                for column in self._constant_columns
            ]
        if self._flat_directions > len(self._constant_columns):
            notes.append(
                "Some columns are linear combinations of others; the variance across them is "
                "held at the floor."
            )
        floored = self._floored()
        for j in np.flatnonzero(self.collapsed(counts)):
            cause = "its variance is held at the floor" if floored[j] else "it is nearly flat"
            notes.append(f"{noun} {j} collapsed onto {counts[j]:.1f} observations; {cause}.")
        return notes

    def order(self) -> Ints:
        """By the first feature's mean; where that is level, by the next, and then by spread."""
        spreads = np.sqrt(self.matrices.diagonal(axis1=1, axis2=2))
        ranks = []
        for key, spread in zip([*self.means.T, *spreads.T], [*spreads.T] * 2, strict=True):
            ordered = np.sort(key)
            # Two runs that stop near one optimum differ a little. That must not change the order.
            rises = ordered[1:][np.diff(ordered) > 1e-3 * spread.min()]
            ranks.append(np.searchsorted(rises, key, side="right"))
        return np.lexsort(ranks[::-1])

    def free_parameters(self) -> int:
        return self.means.size + self._rule.free_parameters(len(self))

    def features(self, observations: Floats) -> Floats:
        """Standardized, so that the starts of a search do not depend on the units."""
        centered = observations - observations[0]
        spread = centered.std(axis=0)
        if self._rule.shape == "spherical":
            spread = spread.max(keepdims=True)
        return centered / np.where(spread > 0, spread, 1)

    def _floored(self) -> Flags:
        """A direction in which all the data is flat is not held against any one component."""
        return self._rule.floored_directions(self.covariances) > self._flat_directions

    def _nearly_flat(self, counts: Floats) -> Flags:
        few = (counts < 2 * (self.means.shape[1] + 1)) & (counts >= 0.5)
        if not few.any():
            return few
        whiten = np.linalg.inv(np.linalg.cholesky(pooled(self.matrices, counts)))
        return few & (np.linalg.eigvalsh(whiten @ self.matrices @ whiten.T)[:, 0] < _NEARLY_FLAT)

    def _draw(self, hidden: Ints, rng: np.random.Generator) -> Floats:
        points = rng.standard_normal((len(hidden), self.means.shape[1]))
        for j, root in enumerate(np.linalg.cholesky(self.matrices)):
            chosen = hidden == j
            points[chosen] = self.means[j] + points[chosen] @ root.T
        return points


def _moments(points: Floats, weights: Floats, tilted: bool) -> tuple[Floats, Floats, Floats]:
    """The total, the mean and the covariance of the points under each column of weights."""
    (n, d), k = points.shape, weights.shape[1]
    by_component = np.ascontiguousarray(weights.T)
    sums = sum_blocks(lambda *rows: weighted_sums(points, by_component, *rows), n, k * (d + 8))
    counts = np.maximum(sums[:, d], NO_WEIGHT)
    means = points[0] + sums[:, :d] / counts[:, None]
    scatter = sum_blocks(
        lambda *rows: weighted_scatter(points, by_component, means, tilted, *rows),
        n,
        k * (d * (d if tilted else 2) + 8),
    )
    covariances = scatter / counts[:, None, None]
    return counts, means, covariances if tilted else covariances[:, :, 0]


def _check_matrices(covariances: Floats) -> None:
    scales = np.sqrt(np.abs(covariances.diagonal(axis1=1, axis2=2)))
    symmetric = np.abs(covariances - covariances.mT) <= 1e-6 * scales[:, None] * scales[:, :, None]
    checks.require(symmetric, covariances, "covariances", "each matrix must be symmetric")
    for j, matrix in enumerate(covariances):
        try:
            np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            raise ValueError(
                f"Matrix {j} of covariances is not positive definite: in some direction its "
                "variance is zero or negative."
            ) from None
