"""What a fitted covariance may be: one of four shapes, and never thinner than a floor.

Without a floor, a Gaussian can shrink onto one point and send the likelihood to infinity. A floor
in absolute units would change the fit when the units change, and one tied to the overall variance
would blur tight clusters that lie far apart. Ours follows the data's spread where it is densest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..errors import InputError
from ..fitting.arrays import Flags, Floats, Ints, distant_origin
from ..fitting.blocks import map_items
from ..fitting.checks import SMALLEST_RANGE

SHAPES = ("full", "diagonal", "spherical", "tied")

_FLOOR_OVER_SPREAD = 1e-4
_FLOOR_OVER_RANGE = 1e-12  # values closer than this differ by rounding alone
_THINNEST = 1e-12  # a matrix cannot hold a direction with a smaller share of its variance
_WINDOW = 10
# Every component of dependent columns rests on the floor. Were that as low as usual, rounding in
# the thin direction would show as noise in the likelihood.
_DEPENDENT_FLOOR = 30


def _least_spread(column: Floats) -> float:
    """The smallest standard deviation that a fit may give this column; 0 if it is constant."""
    values = np.unique(column)
    if len(values) == 1:
        return 0.0
    extent = values[-1] - values[0]
    if extent < SMALLEST_RANGE:
        raise InputError(f"A column varies by only {extent:g}, too little to square. Rescale it.")
    step = min(_WINDOW, len(values) - 1)
    gap = (values[step:] - values[:-step]).min() / step
    if len(values) < 1000:  # with few values, every window may straddle two clusters
        gap = min(gap, _WINDOW * np.sort(values[1:] - values[:-1])[len(values) // 4])
    # The range that the column would have if it were everywhere as dense as at its densest.
    spread = gap * (len(values) - 1)
    return max(_FLOOR_OVER_SPREAD * spread, _FLOOR_OVER_RANGE * extent)


def _dependent_columns(points: Floats) -> Flags:
    """Which columns take part in an exact linear relation. Any sample of the rows shows that."""
    gaps = points[:: len(points) // 200 + 1] - points[0]
    lengths = np.sqrt((gaps**2).sum(axis=0))
    gaps /= np.where(lengths > 0, lengths, 1)
    variances, axes = np.linalg.eigh(gaps.T @ gaps)
    return (lengths > 0) & ((axes[:, variances < _THINNEST] ** 2).sum(axis=1) > 1e-6)


@dataclass(frozen=True)
class CovarianceRule:
    """The shape of fitted covariances, and each column's least variance."""

    shape: str
    floor: Floats
    constant_columns: Sequence[int] = ()
    origin: Floats | None = None  # to measure the points from, if they lie far from 0

    @classmethod
    def for_points(cls, shape: str, points: Floats) -> Self:
        n, d = points.shape
        spreads = np.array(map_items(_least_spread, points.T, 100 * n))
        constant, origin = np.flatnonzero(spreads == 0).tolist(), distant_origin(points)
        if shape == "spherical":  # one variance serves all columns, so one floor does too
            spreads[:] = spreads.max()
        elif shape != "diagonal" and 1 < d < n:
            spreads[_dependent_columns(points)] *= _DEPENDENT_FLOOR
        floor = np.where(spreads > 0, spreads, _FLOOR_OVER_SPREAD) ** 2
        return cls(shape, floor, constant, origin if origin.any() else None)

    @property
    def has_matrices(self) -> bool:
        """Whether covariances are (K, d, d) matrices, rather than (K, d) variances."""
        return self.shape in ("full", "tied")

    def apply(self, covariances: Floats, counts: Floats) -> Floats:
        """The likeliest allowed covariances, given the unconstrained estimates.

        Being the exact constrained maximum is what keeps EM's likelihood from falling.
        """
        if self.shape == "tied":
            covariances = np.repeat(pooled(covariances, counts)[None], len(counts), axis=0)
        elif self.shape == "spherical":
            covariances = covariances.mean(axis=1, keepdims=True)
        if not self.has_matrices:
            return np.maximum(covariances, self.floor)
        try:
            np.linalg.cholesky(covariances * self._margin - self._floor_matrix)
        except np.linalg.LinAlgError:
            return self._raised(covariances)
        return covariances

    def floored_directions(self, covariances: Floats) -> Ints:
        """In how many directions each covariance rests on the floor."""
        if not self.has_matrices:
            return (covariances <= 1.01 * self.floor).sum(axis=1)
        return (np.linalg.eigvalsh(covariances / self._units(covariances)) <= 1.01).sum(axis=1)

    def flat_axes(self, covariance: Floats) -> tuple[Floats, Floats]:
        """Axes in which this matrix is diagonal and its floor is 1, and its variances there."""
        units = self._units(covariance[None])[0]
        variances, axes = np.linalg.eigh(covariance / units)
        return axes / np.sqrt(units.diagonal())[:, None], variances

    def free_parameters(self, k: int) -> int:
        d = len(self.floor)
        matrix = d * (d + 1) // 2
        return {"full": k * matrix, "tied": matrix, "diagonal": k * d, "spherical": k}[self.shape]

    @cached_property
    def _floor_matrix(self) -> Floats:
        return np.diag(self.floor)

    @cached_property
    def _margin(self) -> Floats:
        return 1 - _THINNEST * np.eye(len(self.floor))

    def _units(self, covariances: Floats) -> Floats:
        """Divided by these, a matrix that rests on the floor has a principal variance of 1."""
        spreads = np.sqrt(np.maximum(self.floor, _THINNEST * covariances.diagonal(0, 1, 2)))
        return spreads[:, :, None] * spreads[:, None]

    def _raised(self, covariances: Floats) -> Floats:
        """Lift every principal variance that lies below the floor up to it."""
        units = self._units(covariances)
        variances, axes = np.linalg.eigh(covariances / units)
        lift = (axes * np.maximum(1 - variances, 0)[:, None, :]) @ axes.mT
        return covariances + (lift + lift.mT) / 2 * units


def pooled(covariances: Floats, counts: Floats) -> Floats:
    return np.einsum("j,j...->...", counts / counts.sum(), covariances)
