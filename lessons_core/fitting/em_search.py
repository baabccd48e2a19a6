"""The search for EM's best optimum: a race among many starts, then splits and merges.

A poor optimum usually spends two components on one group and one component on two groups. No EM
step mends that, but splitting one component and merging two others does. Once a component is seen
to be spare, all that is left to find is a better fit to the noise, and the search ends early.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Generic

import numpy as np

from ..bayes import normalize_logs
from ..clustering import spread_out_centers
from .arrays import Floats, log, one_hot
from .assigning import nearest
from .kmeans_search import CenterSearch, trial
from .problem import UNUSED, Model, Problem
from .regrouping import carvings, merges, splits, swap, thin
from .runs import Optimizer, Run

_FIRST_STARTS, _STARTS = 7, 12
_FIRST_HEAT = 2  # updates before the first elimination; each later heat doubles the total
_LONGEST_TRIAL = 100
_FINALISTS = 3
_REAL_GAIN = 1e-2
_MOST_ROUNDS = 60
_CLOSE = 8  # in log-likelihood
_EFFORT = 20  # updates, as a multiple of one run's
_SWAPS, _THINNINGS = 18, 10
_ROUGH, _FINE = 0.1, 2e-3
_ROUGH_FOR_EACH = 5e-5  # observation, where there are many
_CATCHING_UP = 20  # a run that needs more updates than this to reach the leader is given up


def kmeans_weights(features: Floats, k: int, rng: np.random.Generator) -> Floats:
    return one_hot(trial(features, spread_out_centers(features, k, rng)).labels, k)


def flaws(problem: Problem[Model], run: Run[Model]) -> int:
    """How many components have collapsed or are unused."""
    if run.flaws is None:
        collapsed = problem.family(run.models[-1]).collapsed(problem.observations, run.counts)
        run.flaws = int((collapsed | (run.counts < UNUSED)).sum())
    return run.flaws


def finished(problem: Problem[Model], run: Run[Model], optimizer: Optimizer) -> Run[Model]:
    """The run climbed to its top, or as it was if the way on leads to a collapse."""
    onward = replace(run, models=[*run.models], history=[*run.history])
    optimizer.finish(problem, onward)
    return run if flaws(problem, onward) > flaws(problem, run) else onward


@dataclass
class Search(Generic[Model]):
    """Its runs are climbed far enough to be compared, but not to the very top."""

    problem: Problem[Model]
    k: int
    rng: np.random.Generator
    optimizer: Optimizer
    updates: int = 0  # spent so far
    baseline: float = 0.0  # the first score seen
    finalists: list[float] = field(default_factory=list)  # their scores
    careful: bool = False  # whether runs are judged after more updates, and finely

    @property
    def precision(self) -> float:
        """The gain at which a leading run is judged."""
        rough = max(_ROUGH, _ROUGH_FOR_EACH * len(self.problem.observations))
        return _FINE if self.careful else rough

    def thorough(self, rivals: Sequence[Model] = ()) -> Run[Model]:
        if self.k == 1:
            return self._only_run()
        features = self.problem.features
        search = CenterSearch(self.rng, _LONGEST_TRIAL, None)
        centers = search.best_centers(features, self.k, patience=self.k // 3)
        clustered = self.problem.model_from(one_hot(nearest(features, centers)[0], self.k))
        best = self.race([*rivals, clustered, *self._starts(_FIRST_STARTS)])
        return self.improve(best, self.problem.patience)

    def brief(self, smaller: Model | None) -> Run[Model]:
        """Split a component of a model that has one fewer, or start afresh."""
        if self.k == 1:
            return self._only_run()
        self.careful = self.problem.slow_to_show
        if smaller is None:
            return self.race(self._starts(_STARTS))
        weights = self.problem.expect(smaller).weights
        grown = chain(*(splits(weights, view) for view in self.problem.views))
        starts, finalists = (_STARTS, _FINALISTS) if self.careful else (3, 1)
        models = chain(map(self.problem.model_from, grown), self._starts(starts))
        return self.race(models, finalists=finalists)

    def from_larger(self, best: Run[Model], larger: Run[Model]) -> Run[Model]:
        """Challenge a run by merging two components of one that has one more."""
        if self.k == 1:
            return best
        return min(best, self._chase(self._best_of(merges, larger), best), key=self.rank)

    def improve(self, best: Run[Model], patience: int, notable: float = 0.0) -> Run[Model]:
        """Challenge the best run, first with the likeliest moves and then with random ones.

        After a gain of more than `notable`, the challenges begin again.
        """
        if self.k == 1:
            return best
        failures, longest, worth = 0, len(best.history), np.inf
        for _ in range(_MOST_ROUNDS):
            if failures == 0:
                merged = self._best_of(merges, best)
                worth = self._worth(best, merged)
            if worth > 1:
                self.careful = True
                self._climb(best, _LONGEST_TRIAL)
            challenger = self._challenge(best, merged, failures)
            failures += 1
            if self.rank(challenger, handicap=max(_REAL_GAIN, self.precision)) < self.rank(best):
                worth += (challenger.history[-1] - best.history[-1]) / self._noise(best, merged) / 2
                if self.rank(challenger, handicap=notable) < self.rank(best):
                    failures = 0
                best, longest = challenger, max(longest, len(challenger.history))
            # Components that add little more than chance would have no one right place.
            if self.updates > self.problem.effort(max(worth, 0)):
                break
            # Close rivals hint at more optima nearby. Where there are none and EM converges at
            # once, the groups are clear, and a long search would be wasted.
            rugged = any(0.3 < best.history[-1] - score < _CLOSE for score in self.finalists)
            clear = not rugged and failures > 1 and self.updates > _EFFORT * (longest + 2)
            if clear or failures >= (patience if rugged else min(patience - 1, 4)):
                break
        for variations in self.problem.variations(best.models[-1], best.counts):
            best = min(best, self.race(variations, best, finalists=2), key=self.rank)
        best.spare = worth <= 1 and self.k > 2
        return best

    def race(
        self, models: Iterable[Model], leader: Run[Model] | None = None, finalists: int = _FINALISTS
    ) -> Run[Model]:
        """The best run from these starts. One that cannot catch up with `leader` is cut short."""
        runs = self._heats(models, _LONGEST_TRIAL, finalists)
        best = runs[0]
        for place, run in enumerate(runs):
            # The first may have owed their lead to a collapse in the making; then others may try.
            if place < finalists or self.rank(run)[0] < self.rank(best)[0]:
                self._chase(run, leader)
                best = min(best, run, key=self.rank)
                leader = min(leader or run, run, key=self.rank)
                self.finalists.append(run.history[-1])
        return best

    def rank(self, run: Run[Model], handicap: float = 0.0) -> tuple[int, float]:
        """Lower is better: first the number of flaws, then the score."""
        # Rounding must not decide between equals, or other units would take another course.
        self.baseline = self.baseline or run.history[-1]
        return flaws(self.problem, run), round(self.baseline - run.history[-1] + handicap, 5)

    def _worth(self, best: Run[Model], merged: Run[Model]) -> float:
        """What the two weakest components add to the score, as a multiple of what chance would."""
        without = self._best_of(merges, merged) if self.k > 2 else merged
        return (best.history[-1] - without.history[-1]) / self._noise(best, without)

    def _noise(self, larger: Run[Model], smaller: Run[Model]) -> float:
        more, fewer = (self.problem.free_parameters(each.models[-1]) for each in (larger, smaller))
        return self.problem.gain_by_chance * max(more - fewer, 1)

    def _chase(self, run: Run[Model], leader: Run[Model] | None) -> Run[Model]:
        length = 0
        while length < len(run.history) <= _LONGEST_TRIAL:
            length, behind = len(run.history), 0.0
            if leader and self.rank(leader)[0] <= self.rank(run)[0]:
                behind = leader.history[-1] - run.history[-1]
            self._climb(run, min(2 * length, _LONGEST_TRIAL), behind / _CATCHING_UP)
        return run

    def _only_run(self) -> Run[Model]:
        everything = np.ones((len(self.problem.observations), 1))
        return self._climb(Run([self.problem.model_from(everything)]), 0)

    def _starts(self, count: int) -> Iterator[Model]:
        features, k = self.problem.features, self.k
        for attempt in range(count):
            if attempt % 3 == 2:
                yield self.problem.model_from(kmeans_weights(features, k, self.rng))
            elif attempt % 3 == 1:
                labels = nearest(features, spread_out_centers(features, k, self.rng))[0]
                yield self.problem.model_from(0.98 * one_hot(labels, k) + 0.02 / k)
            else:
                yield self.problem.random_model(k, self.rng)

    def _challenge(self, best: Run[Model], merged: Run[Model], failures: int) -> Run[Model]:
        """In turn: merge and split, split and merge, merge and carve, and moves at random."""
        problem, features, rng = self.problem, self.problem.features, self.rng

        def race(
            tables: Iterable[Floats], starts: int = 0, finalists: int = _FINALISTS
        ) -> Run[Model]:
            models = chain(map(problem.model_from, tables), self._starts(starts))
            return self.race(models, best, finalists)

        if failures == 0:
            return race(splits(self._weights(merged), features))
        if failures == 1:
            return race(merges(self._weights(self._best_of(splits, best)), features))
        if failures == 2:
            log_densities = problem.family(merged.models[-1]).table(problem.observations)
            log_densities = normalize_logs(log_densities + log(merged.counts))[1]
            if carved := [*carvings(self._weights(merged), features, log_densities)]:
                return race(carved)
        weights = self._weights(best)
        if failures > 2 and failures % 2 == 0:
            # None is dropped early, since those that lead at first are on their way back.
            return race((thin(weights, features, rng) for _ in range(_THINNINGS)), 0, _THINNINGS)
        return race((swap(weights, problem.surroundings, rng) for _ in range(_SWAPS)), _STARTS // 2)

    def _best_of(
        self, moves: Callable[[Floats, Floats], Iterable[Floats]], run: Run[Model]
    ) -> Run[Model]:
        models = map(self.problem.model_from, moves(self._weights(run), self.problem.features))
        return self._climb(self._heats(models, _FIRST_HEAT, 1)[0], 3 * _FIRST_HEAT)

    def _heats(self, models: Iterable[Model], longest: int, finalists: int) -> list[Run[Model]]:
        """Give all a few updates, then drop the worse half and double the updates.

        Returns every run, those that lasted longest first.
        """
        runs = [Run([model]) for model in models]
        careful = self.careful and len(runs) <= 2 * _STARTS
        left, updates = len(runs), _FIRST_HEAT if careful else 1
        while updates <= longest:
            runs[:left] = sorted((self._climb(run, updates) for run in runs[:left]), key=self.rank)
            left, updates = min(left // 2, _STARTS), 2 * updates
            if left <= finalists:
                break
        return runs

    def _climb(self, run: Run[Model], updates: int, gain: float = 0.0) -> Run[Model]:
        before = len(run.history)
        self.optimizer.try_out(self.problem, run, updates, max(gain, self.precision))
        self.updates += len(run.history) - max(before, 1)
        return run

    def _weights(self, run: Run[Model]) -> Floats:
        return (run.expectation or self.problem.expect(run.models[-1])).weights
