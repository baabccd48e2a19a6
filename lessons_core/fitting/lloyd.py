"""One run of k-means: assign each point to its nearest center, move each center, repeat."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..clustering import move
from . import checks
from .arrays import Floats, Ints
from .assigning import Groups, nearest
from .labels import by_name
from .progress import Progress
from .summaries import UNFINISHED, Summarized, by_feature, counted, table_of

if TYPE_CHECKING:
    import pandas as pd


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
    distant, groups = np.any(origin), Groups(points, len(centers))
    groups.assign_to(centers)
    history, trail, converged = [groups.inertia], [centers], False
    while not converged and len(history) <= max_iterations:
        centers = _without_empty(points, groups.means.copy())
        centers = centers + origin - origin if distant else centers
        groups.assign_to(centers)
        stalled = history[-1] - groups.inertia < tolerance * groups.inertia
        converged = stalled or groups.changes == 0
        history.append(groups.inertia)
        trail.append(centers)
        if progress:
            progress(groups.inertia)
    return Clustering(
        centers, groups.labels, groups.inertia, converged, np.array(history), np.array(trail)
    )


def means_of(points: Floats, labels: Ints, k: int) -> Floats:
    """`move`, with no center left empty."""
    with np.errstate(invalid="ignore"):
        return _without_empty(points, move(points, labels, k))


def _without_empty(points: Floats, centers: Floats) -> Floats:
    """An empty group restarts at the point that is served worst."""
    while (empty := np.isnan(centers[:, 0])).any():
        centers[empty.argmax()] = points[nearest(points, centers[~empty])[1].argmax()]
    return centers
