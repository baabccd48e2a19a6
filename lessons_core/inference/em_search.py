"""The search for EM's best optimum: a race among many starts, then splits and merges.

A poor optimum usually spends two components on one group and one component on two groups. No EM
step mends that, but splitting one component and merging two others does.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic

import numpy as np

from .arrays import Floats, one_hot
from .em import UNUSED, Model, Problem, Progress, Run, climb
from .kmeans_search import spread_out_centers, trial
from .lloyd import assign

_STARTS = 24
_FIRST_HEAT = 5  # iterations before the first elimination; each later heat doubles the total
_FINALISTS = 2
_REAL_GAIN = 1e-3
_MOST_ROUNDS = 50


def kmeans_weights(features: Floats, k: int, rng: np.random.Generator) -> Floats:
    return one_hot(trial(features, spread_out_centers(features, k, rng)).labels, k)


@dataclass
class Search(Generic[Model]):
    problem: Problem[Model]
    rng: np.random.Generator
    max_iterations: int
    tolerance: float
    progress: Progress | None

    def best_run(self, k: int) -> Run[Model]:
        best = self._race(self._starts(k), to_the_end=True)
        for _ in range(_MOST_ROUNDS if k > 1 else 0):
            challenger = self._race(self._rearrangements(best), to_the_end=True)
            if self._rank(challenger, handicap=_REAL_GAIN) >= self._rank(best):
                break
            best = challenger
        return best

    def _starts(self, k: int) -> Iterator[Model]:
        features = self.problem.features
        for attempt in range(_STARTS if k > 1 else 1):
            if attempt % 3 == 0:
                yield self.problem.model_from(kmeans_weights(features, k, self.rng))
            elif attempt % 3 == 1:
                labels = assign(features, spread_out_centers(features, k, self.rng))[0]
                yield self.problem.model_from(0.98 * one_hot(labels, k) + 0.02 / k)
            else:
                yield self.problem.random_model(k, self.rng)

    def _rearrangements(self, run: Run[Model]) -> Iterator[Model]:
        """Split then merge, and merge then split: each finds moves that the other misses."""
        yield from self._merges(self._race(self._splits(run)))
        yield from self._splits(self._race(self._merges(run)))

    def _splits(self, run: Run[Model]) -> Iterator[Model]:
        """Cut each component in two, across its longest axis and into a core and a halo."""
        weights, features = self.problem.expect(run.models[-1]).weights, self.problem.features
        for j in np.flatnonzero(run.counts >= UNUSED):
            shares = weights[:, j] / run.counts[j]
            gaps = features - shares @ features
            along = gaps @ np.linalg.eigh((gaps.T * shares) @ gaps)[1][:, -1]
            radii = (gaps**2).sum(axis=1)
            for side in (along > 0, radii > shares @ radii):
                parted = np.column_stack([weights, weights[:, j] * np.where(side, 0.98, 0.02)])
                parted[:, j] -= parted[:, -1]
                yield self.problem.model_from(parted)

    def _merges(self, run: Run[Model]) -> Iterator[Model]:
        """Fold each component into the one that it overlaps most."""
        weights = self.problem.expect(run.models[-1]).weights
        overlaps = weights.T @ weights
        centers = weights.T @ self.problem.features / np.maximum(run.counts, UNUSED)[:, None]
        overlaps += 1e-6 / (1 + ((centers[:, None] - centers) ** 2).sum(axis=2))
        np.fill_diagonal(overlaps, -1)
        pairs = {(min(i, j), max(i, j)) for i, j in enumerate(overlaps.argmax(axis=1).tolist())}
        for i, j in sorted(pairs):
            merged = np.delete(weights, j, axis=1)
            merged[:, i] += weights[:, j]
            yield self.problem.model_from(merged)

    def _race(self, models: Iterable[Model], to_the_end: bool = False) -> Run[Model]:
        """Give all a few iterations, then drop the worse half and double the iterations."""
        waiting, iterations = [Run([model]) for model in models], _FIRST_HEAT
        dropped: list[Run[Model]] = []
        while True:
            waiting = sorted((self._climb(run, iterations) for run in waiting), key=self._rank)
            if len(waiting) <= _FINALISTS:
                break
            kept = max(_FINALISTS, len(waiting) // 2)
            waiting, dropped = waiting[:kept], waiting[kept:] + dropped
            iterations *= 2
        if not to_the_end:
            return waiting[0]
        # A leader may owe its lead to a collapse in the making; then the next gets its turn.
        finished: list[Run[Model]] = []
        for run in waiting + dropped:
            if len(finished) >= _FINALISTS and min(map(self._rank, finished))[0] == 0:
                break
            finished.append(self._climb(run, self.max_iterations))
        return min(finished, key=self._rank)

    def _climb(self, run: Run[Model], iterations: int) -> Run[Model]:
        if run.converged:
            return run
        limit = min(iterations, self.max_iterations)
        return climb(self.problem, run, limit, self.tolerance, self.progress)

    def _rank(self, run: Run[Model], handicap: float = 0.0) -> tuple[int, float]:
        """Lower is better: first the number of collapsed or unused components, then the score."""
        flawed = self.problem.family(run.models[-1]).collapsed(run.counts) | (run.counts < UNUSED)
        return int(flawed.sum()), handicap - run.history[-1]
