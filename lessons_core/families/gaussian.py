"""Normal distributions in any number of dimensions."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..fitting import checks
from ..fitting.arrays import Flags, Floats, Ints, as_points, frozen, new_table
from ..fitting.blocks import map_blocks
from ..fitting.labels import by_name, checked_columns
from ..fitting.summaries import by_feature
from ..fitting.tiles import log_densities
from ..mixture import fit_gaussians
from .covariance import SHAPES, CovarianceRule, pooled
from .family import NO_WEIGHT, Family
from .spikes import FEWEST, is_real_spike

# Thinner than this in some direction, as a share of the typical component's variance.
_NEARLY_FLAT = 1e-2


class Gaussian(Family):
    """`means` is (K, d). `covariances` is (K, d, d), or (K, d) for independent features.

    In one dimension both may be given as (K,). The second argument holds variances, σ² and not σ.
    If `columns` names the features, a table with named columns is read by those names.
    """

    parameter_names = ("means", "covariances")
    _rule: CovarianceRule  # set by `prepared_for`, for fitting

    def __init__(
        self, means: ArrayLike, covariances: ArrayLike, columns: Iterable[str] | None = None
    ) -> None:
        centers = checks.parameters(means, "means", 1, 2)
        spreads = checks.parameters(covariances, "covariances", 1, 2, 3)
        centers = checks.points(centers, "means")
        k, d = centers.shape
        if spreads.shape not in [(k, d), (k, d, d)] + [(k,)] * (d == 1):
            raise InputError(
                f"With {k} means of {d} features, covariances must have shape {(k, d, d)}, or "
                f"{(k, d)} for independent features; its shape is {spreads.shape}."
            )
        if spreads.ndim == 3:
            _check_matrices(spreads)
        else:
            checks.require(spreads > 0, spreads, "covariances", "a variance must be positive")
            spreads = spreads.reshape(k, d)
        self.means, self.covariances = frozen(centers), frozen(spreads)
        self.columns = checked_columns(columns, d)

    @property
    def features_taken(self) -> int:
        return self.means.shape[1]

    @property
    def variances(self) -> Floats:
        """The (K, d) variances of the features, however the covariances are stored."""
        return (
            self.covariances.diagonal(0, 1, 2) if self.covariances.ndim == 3 else self.covariances
        )

    @property
    def matrices(self) -> Floats:
        """The covariances as (K, d, d), however they are stored."""
        if self.covariances.ndim == 3:
            return self.covariances
        return self.covariances[:, :, None] * np.eye(self.means.shape[1])

    def encode(self, observations: Any) -> ArrayLike:
        return by_name(observations, self.columns)

    def check(self, observations: ArrayLike) -> Floats:
        return checks.features(observations, self.features_taken)

    def table(self, observations: Floats) -> Floats:
        k, d = self.means.shape
        full = self.covariances.ndim == 3
        roots: Any = (
            np.linalg.cholesky(self.covariances) if full else np.sqrt(self.covariances)[:, None]
        )
        table = new_table(len(observations), k)
        map_blocks(
            lambda a, b: log_densities(observations[a:b], self.means, roots, table[a:b]),
            len(observations),
            k * (d + 4) * (d + 4 if full else 4) // 4 + 4 * d,
        )
        return table

    def prepared_for(self, observations: Floats, covariance: str) -> Self:
        """This family, made to obey the shape and the floor that it will keep while it is refit."""
        shape = checks.option(covariance, "covariance", SHAPES)
        return self._under(CovarianceRule.for_points(shape, observations))

    def with_floor(self, variances: ArrayLike) -> Self:
        """This family, with covariances of its present shape that no refit takes below these."""
        shape = "full" if self.covariances.ndim == 3 else "diagonal"
        return self._under(CovarianceRule(shape, checks.parameters(variances, "variances", 1)))

    def refit(self, observations: ArrayLike, weights: ArrayLike) -> Self:
        if "_rule" not in vars(self):
            shape = "full" if self.covariances.ndim == 3 else "diagonal"
            return self.prepared_for(self.check(observations), shape).refit(observations, weights)
        rule, y, counts = self._rule, as_points(observations), np.sum(weights, axis=0)
        with np.errstate(invalid="ignore"):  # a distribution with no weight has no mean
            y = y if rule.origin is None else y - rule.origin
            means, covariances = fit_gaussians(y, weights, diagonal=not rule.has_matrices)
        if rule.origin is not None:
            means += rule.origin
        if not counts.min() > NO_WEIGHT:
            idle = ~(counts > NO_WEIGHT)
            means[idle], covariances[idle] = self.means[idle], self.covariances[idle]
        return self.replace(means=means, covariances=rule.apply(covariances, counts))

    def collapsed(self, observations: Floats, counts: Floats) -> Flags:
        floored = self._floored(counts)[0]
        return (floored | self._nearly_flat(counts)) & ~self._spikes(observations, floored, counts)

    def notes(self, observations: Floats, counts: Floats, noun: str) -> list[str]:
        floored, flat_directions = self._floored(counts)
        held = "; its variance is held at the floor" if flat_directions else ""
        notes = [f"Column {column} is constant{held}." for column in self._rule.constant_columns]
        if flat_directions > len(notes):
            notes.append(
                "Some columns are linear combinations of others; the variance across them is "
                "held at the floor."
            )
        for j in np.flatnonzero(self._spikes(observations, floored, counts)):
            notes.append(
                f"{noun} {j} is a spike of {counts[j]:,.0f} observations "
                f"{self._shared(observations, int(j))}; its variance is held at the floor."
            )
        for j in np.flatnonzero(self.collapsed(observations, counts)):
            cause = "its variance is held at the floor" if floored[j] else "it is nearly flat"
            notes.append(f"{noun} {j} collapsed onto {counts[j]:.1f} observations; {cause}.")
        return notes

    def order(self) -> Ints:
        """By the first feature's mean; where that is level, by the next, and then by spread."""
        spreads = np.sqrt(self.variances)
        ranks = []
        for key, spread in zip([*self.means.T, *spreads.T], [*spreads.T] * 2, strict=True):
            ordered = np.sort(key)
            # Two runs that stop near one optimum differ a little. That must not change the order.
            rises = ordered[1:][np.diff(ordered) > 1e-3 * spread.min()]
            ranks.append(np.searchsorted(rises, key, side="right"))
        return np.lexsort(ranks[::-1])

    def free_parameters(self) -> int:
        return self.means.size + self._rule.free_parameters(len(self))

    def summary(self) -> dict[str, Any]:
        spreads = np.sqrt(self.variances)
        means = np.where(np.abs(self.means) < 1e-9 * spreads, 0, self.means)  # not 1e-47
        return by_feature("mean", means, self.columns) | by_feature("sd", spreads, self.columns)

    def features(self, observations: Floats) -> Floats:
        """Standardized, so that the starts of a search do not depend on the units."""
        centered = observations - observations[0]
        spread = centered.std(axis=0)
        if self._rule.shape == "spherical":
            spread = spread.max(keepdims=True)
        return centered / np.where(spread > 0, spread, 1)

    def _under(self, rule: CovarianceRule) -> Self:
        given = self.matrices if rule.has_matrices else self.variances.copy()
        family = self.replace(covariances=rule.apply(given, np.ones(len(self))))
        family._rule = rule
        return family

    def _floored(self, counts: Floats) -> tuple[Flags, int]:
        """Which components rest on the floor, and in how many directions all the data is flat.

        Those directions are not held against any one component.
        """
        directions = self._rule.floored_directions(self.covariances)
        flat = int(directions[counts > NO_WEIGHT].min())
        if flat:
            gaps = self.means - self.means[counts.argmax()]
            gaps -= pooled(gaps, counts)
            between = gaps[:, :, None] * gaps[:, None] if self._rule.has_matrices else gaps**2
            overall = pooled(self.covariances + between, counts)
            flat = min(flat, int(self._rule.floored_directions(overall[None])[0]))
        return directions > flat, flat

    def _floored_columns(self, j: int) -> Flags:
        floored = self.variances[j] <= 1.01 * self._rule.floor
        floored[list(self._rule.constant_columns)] = False
        return floored

    def _shared(self, points: Floats, j: int) -> str:
        """What the rows of a spike have in common."""
        columns = self._floored_columns(j)
        if not columns.any():
            return "in which some columns are linear combinations of others"
        a = int(columns.argmax())
        value = points[np.abs(points[:, a] - self.means[j, a]).argmin(), a]
        place = f" in column {repr(self.columns[a]) if self.columns else a}"
        return f"at exactly {value:.12g}" + place * (self.features_taken > 1)

    def _spikes(self, points: Floats, floored: Flags, counts: Floats) -> Flags:
        """Which of the floored components are real groups, of rows that share one value."""
        spikes = np.zeros(len(self), bool)
        for j in np.flatnonzero(floored):
            columns, gaps = self._floored_columns(int(j)), points - self.means[j]
            if columns.any():
                spikes[j] = is_real_spike(gaps, np.sqrt(self.variances[j]), columns)
            elif self._rule.has_matrices and counts[j] >= FEWEST * self.features_taken:
                axes, variances = self._rule.flat_axes(self.covariances[j])
                gaps = (gaps @ axes).round()  # ties along a slanted axis differ by rounding
                flat = (variances <= 1.01) & gaps.any(axis=0)
                spikes[j] = flat.any() and is_real_spike(gaps, np.sqrt(variances), flat)
        return spikes

    def _nearly_flat(self, counts: Floats) -> Flags:
        few = (counts < 2 * (self.means.shape[1] + 1)) & (counts >= 0.5)
        if not few.any():
            return few
        if self.covariances.ndim == 2:
            return few & (
                (self.covariances / pooled(self.covariances, counts)).min(axis=1) < _NEARLY_FLAT
            )
        whiten = np.linalg.inv(np.linalg.cholesky(pooled(self.matrices, counts)))
        return few & (np.linalg.eigvalsh(whiten @ self.matrices @ whiten.T)[:, 0] < _NEARLY_FLAT)

    def draw(self, hidden: Ints, rng: np.random.Generator) -> Floats:
        points = rng.standard_normal((len(hidden), self.means.shape[1]))
        if self.covariances.ndim == 2:
            return self.means[hidden] + points * np.sqrt(self.covariances)[hidden]
        for j, root in enumerate(np.linalg.cholesky(self.matrices)):
            chosen = hidden == j
            points[chosen] = self.means[j] + points[chosen] @ root.T
        return points


def _check_matrices(covariances: Floats) -> None:
    scales = np.sqrt(np.abs(covariances.diagonal(axis1=1, axis2=2)))
    symmetric = np.abs(covariances - covariances.mT) <= 1e-6 * scales[:, None] * scales[:, :, None]
    checks.require(symmetric, covariances, "covariances", "each matrix must be symmetric")
    for j, matrix in enumerate(covariances):
        try:
            np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            raise InputError(
                f"Matrix {j} of covariances is not positive definite: in some direction its "
                "variance is zero or negative."
            ) from None
