"""What a fitted covariance may be: one of four shapes, and never thinner than a floor.

Without a floor, a Gaussian can shrink onto one point and send the likelihood to infinity. A floor
in absolute units would change the fit when the units change, and one tied to the overall variance
would blur tight clusters that lie far apart. Ours follows the data's spread where it is densest.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints

SHAPES = ("full", "diagonal", "spherical", "tied")

_FLOOR_OVER_SPREAD = 1e-4
_FLOOR_OVER_RANGE = 1e-12  # values closer than this differ by rounding alone
_WINDOW = 10
_SMALLEST_FLOOR = 1e-150


def variance_floor(points: Floats) -> Floats:
    """For each column, the smallest variance that a fit may give it."""
    floors = []
    for column in points.T:
        values = np.unique(column)
        if len(values) == 1:
            floors.append(_FLOOR_OVER_SPREAD)
            continue
        step = min(_WINDOW, len(values) - 1)
        # The range that the column would have if it were everywhere as dense as at its densest.
        spread = (values[step:] - values[:-step]).min() * (len(values) - 1) / step
        extent = values[-1] - values[0]
        floors.append(max(_FLOOR_OVER_SPREAD * spread, _FLOOR_OVER_RANGE * extent, _SMALLEST_FLOOR))
    return np.square(floors)


@dataclass(frozen=True)
class CovarianceRule:
    shape: str
    floor: Floats

    @property
    def tilted(self) -> bool:
        """Whether covariances are (K, d, d) matrices rather than (K, d) variances."""
        return self.shape in ("full", "tied")

    def apply(self, covariances: Floats, counts: Floats) -> Floats:
        """The likeliest allowed covariances, given the unconstrained estimates.

        Being the exact constrained maximum is what keeps EM's likelihood from falling.
        """
        if self.shape == "tied":
            covariances = np.repeat(pooled(covariances, counts)[None], len(counts), axis=0)
        elif self.shape == "spherical":
            covariances = covariances.mean(axis=1, keepdims=True)
        if not self.tilted:
            return np.maximum(covariances, self.floor)
        try:
            np.linalg.cholesky(covariances * self._margin() - np.diag(self.floor))
        except np.linalg.LinAlgError:
            return self._raised(covariances)
        return covariances

    def floored_directions(self, covariances: Floats) -> Ints:
        """In how many directions each covariance rests on the floor."""
        if not self.tilted:
            return (covariances <= self.floor).sum(axis=1)
        variances = np.linalg.eigvalsh(covariances / self._units())
        return (variances <= 1.01 + 1e-13 * variances[:, -1:]).sum(axis=1)

    def free_parameters(self, k: int) -> int:
        d = len(self.floor)
        matrix = d * (d + 1) // 2
        return {"full": k * matrix, "tied": matrix, "diagonal": k * d, "spherical": k}[self.shape]

    def _units(self) -> Floats:
        return np.outer(np.sqrt(self.floor), np.sqrt(self.floor))

    def _margin(self) -> Floats:
        """Shrinks a diagonal just enough to expose a matrix that only rounding keeps invertible."""
        return 1 - 1e-14 * np.eye(len(self.floor))

    def _raised(self, covariances: Floats) -> Floats:
        """Lift every principal variance that lies below the floor up to it."""
        variances, axes = np.linalg.eigh(covariances / self._units())
        floor = np.maximum(1, 1e-14 * variances[:, -1:])
        lift = (axes * np.maximum(floor - variances, 0)[:, None, :]) @ axes.mT
        return covariances + (lift + lift.mT) / 2 * self._units()


def covariance_rule(points: Floats, shape: str) -> CovarianceRule:
    floor = variance_floor(points)
    if shape == "spherical":  # one variance serves all columns, so one floor does too
        varying = np.ptp(points, axis=0) > 0
        floor = np.full_like(floor, floor[varying].max() if varying.any() else floor[0])
    return CovarianceRule(shape, floor)


def pooled(covariances: Floats, counts: Floats) -> Floats:
    return np.einsum("j,j...->...", counts / counts.sum(), covariances)
