"""Every run of one fit goes through an Optimizer, which applies its options and keeps its journal.

A fit is decided by its data, options and seed. So to resume one, it is enough to start it again and
to look up each update that the journal already holds, instead of working it out.
"""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import islice
from math import inf, isclose
from typing import Any, Generic, NamedTuple

import numpy as np

from ..em import em
from ..errors import InputError
from .acceleration import leap
from .arrays import Floats
from .problem import Expectation, Model, Problem
from .progress import Progress

MAX_ITERATIONS = 10_000
TOLERANCE = 1e-8  # the default for up to 10,000 observations

_MOST_KEPT = 100_000  # a paused run keeps its E-step if that has no more numbers than this


@dataclass
class Run(Generic[Model]):
    """One climb, which can be paused and resumed. `history[i]` belongs to `models[i]`."""

    models: list[Model]
    history: list[float] = field(default_factory=list)
    counts: Floats = field(default_factory=lambda: np.empty(0))
    converged: bool = False
    expectation: Expectation | None = None
    flaws: int | None = None  # components that have collapsed or are unused, once counted
    spare: bool = False  # whether some components were seen to fit only noise


class Update(NamedTuple):
    """One update: the scores before and after it, and its model."""

    before: float
    after: float
    converged: bool
    model: Any


class Journal(ABC):
    """Somewhere to keep a fit's updates, such as `lessons_core.Checkpoint`."""

    @abstractmethod
    def opened(self, settings: dict[str, Any]) -> AbstractContextManager[None]:
        """Begin, or go on with, the fit that has these settings. Any other is an InputError."""

    @abstractmethod
    def recall(self, climb: int) -> list[Update]:
        """What has been recorded of the climb with this number."""

    @abstractmethod
    def inherited(self) -> list[Any]:
        """The last model of each run that an earlier release's search left here."""

    @abstractmethod
    def record(self, climb: int, update: Update) -> None: ...


@dataclass
class Optimizer:
    max_iterations: int
    tolerance: float | None
    progress: Progress
    journal: Journal | None = None
    climbs: int = 0

    def plain(self, problem: Problem[Model], run: Run[Model]) -> Run[Model]:
        """Textbook EM, to the user's own limits."""
        tolerance = tight_tolerance(problem) if self.tolerance is None else self.tolerance
        return self._climb(problem, run, self.max_iterations, tolerance, leaping=False)

    def finish(self, problem: Problem[Model], run: Run[Model]) -> Run[Model]:
        """Climb to the top. By default, a run that creeps ends at a gain too small to matter."""
        run.converged, n = False, len(problem.observations)
        if self.tolerance is not None:
            return self._climb(problem, run, self.max_iterations, self.tolerance)
        if run.spare:
            return self._climb(problem, run, self.max_iterations, max(0.05, 1e-6 * n))
        soon = len(run.history) + min(max(300_000 // n, 2), 100)
        self._climb(problem, run, min(soon, self.max_iterations), tight_tolerance(problem))
        if run.converged or len(run.history) > self.max_iterations:
            return run
        return self._climb(problem, run, self.max_iterations, max(1e-3, 1e-6 * n))

    def try_out(
        self, problem: Problem[Model], run: Run[Model], updates: int, tolerance: float
    ) -> Run[Model]:
        """Climb only far enough to compare this run with others."""
        limit, tolerance = min(updates, self.max_iterations), max(self.tolerance or 0, tolerance)
        if len(run.history) > 1 and run.history[-1] - run.history[-2] <= tolerance:
            return run
        run.converged = False
        return run if len(run.history) > limit else self._climb(problem, run, limit, tolerance)

    def _climb(
        self,
        problem: Problem[Model],
        run: Run[Model],
        limit: int,
        tolerance: float,
        leaping: bool = True,
    ) -> Run[Model]:
        self.climbs += 1
        if self.journal:
            _replay(problem, run, self.journal.recall(self.climbs))
        known, expectation = run.models[-1], run.expectation or problem.expect(run.models[-1])
        run.expectation = None

        def e_step(model: Model) -> tuple[Expectation, float]:
            nonlocal expectation
            if model is not known:
                expectation = problem.expect(model)
            return expectation, expectation.log_likelihood

        def leaping_m_step(model: Model, expected: Expectation) -> Model:
            nonlocal known, expectation
            known, expectation = leap(problem, model, expected, 2.0 ** min(len(run.history), 10))
            return known

        m_step = leaping_m_step if leaping and not problem.hard else problem.maximize
        rounds = em(e_step, m_step, known, tolerance or -inf)
        run.history[-1:] = [next(rounds)[1]]
        left = 0 if run.converged else max(limit + 1 - len(run.history), 0)
        for model, score in islice(rounds, left):
            before = run.history[-1]
            run.converged = tolerance > 0 and score - before <= tolerance
            run.models.append(model)
            run.history.append(score)
            if self.journal:
                self.journal.record(self.climbs, Update(before, score, run.converged, model))
            self.progress(score)
        run.counts, run.flaws = expectation.weights.sum(axis=0), None
        run.expectation = expectation if expectation.weights.size <= _MOST_KEPT else None
        return run


def tight_tolerance(problem: Problem[Model]) -> float:
    """A total over many observations is rounded more coarsely, and each update costs more.

    From a million on, a fit ends at a gain of 0.01, which no comparison of models can notice.
    """
    return TOLERANCE * min(max(len(problem.observations) / 10_000, 1), 100) ** 3


def _replay(problem: Problem[Model], run: Run[Model], updates: list[Update]) -> None:
    if not updates:
        return
    if not run.history:
        run.history.append(problem.expect(run.models[0]).log_likelihood)
    if not isclose(run.history[-1], updates[0].before, rel_tol=1e-9):
        raise InputError(
            "The checkpoint belongs to a fit with a different start, or another version of the "
            "library or kind of computer wrote it. Finish it there, or delete it to start again."
        )
    for update in updates:
        run.models.append(problem.adopt(update.model, problem.family(run.models[0])))
        run.history.append(update.after)
        run.converged, run.expectation = update.converged, None
