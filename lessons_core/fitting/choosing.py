"""Choose the number of groups: fit each number, and compare the fits.

Each number starts from the fit of the one before. Only those that might win are searched further.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from inspect import signature
from itertools import islice
from typing import TYPE_CHECKING, Any, Generic

import numpy as np

from ..errors import InputError
from . import checks
from .arrays import Seed
from .em_search import Search, finished, flaws
from .fits import Fit, checked_limits, report
from .hmm_fit import chain_problem, fit_hmm
from .mixture_fit import fit_mixture, mixture_problem
from .problem import Model, Problem
from .progress import Progress, reporting
from .runs import MAX_ITERATIONS, Optimizer, Run
from .sampling import Sample
from .summaries import Summarized

if TYPE_CHECKING:
    import pandas as pd

MOST_CHOICES = 200

_PROBLEMS: dict[Any, Callable[..., Problem[Any]]] = {
    fit_mixture: mixture_problem,
    fit_hmm: chain_problem,
}
_CONTENDER = 10  # within this of the lowest BIC
_PATIENCE = 3  # rounds of the search without a gain
_NOTABLE = 1  # in log-likelihood
_FOLDS = 5
_ENOUGH_HELD_OUT = 20_000


@dataclass(frozen=True, repr=False)
class Choice(Summarized, Generic[Model]):
    """`fits[k]` is the fit with k groups. `best` has `k` of them."""

    k: int
    by: str
    fits: dict[int, Fit[Model]]
    flawed: list[int]  # the numbers whose fit has a group that collapsed or is unused
    held_out: dict[int, float]

    @property
    def best(self) -> Fit[Model]:
        return self.fits[self.k]

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each k: its log-likelihood, its BIC, any held-out score, and its flaws."""
        import pandas as pd

        rows = {k: {"log_likelihood": f.log_likelihood, "bic": f.bic} for k, f in self.fits.items()}
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("k")
        if self.held_out:
            table["held_out"] = pd.Series(self.held_out)
        return table.assign(flawed=table.index.isin(self.flawed))

    def summary(self) -> tuple[str, "pd.DataFrame", Sequence[str]]:
        judge = "BIC" if self.by == "bic" else "The held-out log-likelihood"
        notes = []
        if 0 < len(self.flawed) < len(self.fits):
            notes.append(
                "A flawed fit has a group that collapsed or is unused, and is passed over."
            )
        if self.k == max(self.fits) and len(self.fits) > 1:
            notes.append("That is the largest k that was tried, so a larger one may be better.")
        return f"{judge} chooses k = {self.k}.", self.table, notes


def choose_k(
    fit_function: Callable[..., Fit[Model]],
    observations: Any,
    ks: Iterable[int],
    by: str = "bic",
    *,
    seed: Seed = 0,
    max_iterations: int = MAX_ITERATIONS,
    tolerance: float | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Choice[Model]:
    """Fit each number of groups in `ks` with `fit_mixture` or `fit_hmm`, and choose one.

    `by` is "bic", or "held-out" for the log-likelihood of each fifth of the data under a fit to
    the rest. The other options are those of the fit, but for `start` and `checkpoint`.
    """
    checks.option(by, "by", ("bic", "held-out"))
    numbers, rng = _checked_numbers(ks), checks.generator(seed)
    problem = _problem(fit_function, observations, numbers[-1], options)
    with reporting(progress, "Choosing k", "log-likelihood") as told:
        optimizer = Optimizer(*checked_limits(max_iterations, tolerance), told)
        held_out = _held_out(problem, numbers, rng, optimizer) if by == "held-out" else {}
        sweep = _Sweep(Sample.of(problem, numbers[-1], rng), numbers, rng, optimizer)

        def badness(k: int) -> tuple[bool, float]:
            run = sweep.runs[k]
            bic = problem.penalty(run.models[-1]) - 2 * run.history[-1]
            return flaws(problem, run) > 0, -held_out[k] if held_out else bic

        while True:
            best = min(numbers, key=badness)
            close = [k for k in numbers if badness(k) <= (False, badness(best)[1] + _CONTENDER)]
            if waiting := sorted({best, *([] if held_out else close)} - sweep.searched):
                sweep.search_further(waiting[0])
            elif not sweep.shrink(best):
                break
        sweep.runs[best] = finished(problem, sweep.runs[best], optimizer)
    fits = {k: report(problem, run, searched=True) for k, run in sweep.runs.items()}
    return Choice(best, by, fits, [k for k in numbers if badness(k)[0]], held_out)


class _Sweep(Generic[Model]):
    """A run on all the observations for each k, from a brief search of the sample."""

    def __init__(
        self,
        sample: Sample[Model],
        numbers: list[int],
        rng: np.random.Generator,
        optimizer: Optimizer,
    ) -> None:
        self.sample, self.rng, self.optimizer = sample, rng, optimizer
        self.found: dict[int, Run[Model]] = {}  # on the sample
        self.runs: dict[int, Run[Model]] = {}
        self.searched: set[int] = set()
        for k in numbers:
            self._grow(k)

    def search_further(self, k: int) -> None:
        self.searched.add(k)
        before = self.found[k].history[-1]
        self._keep(k, self._search(k).improve(self.found[k], _PATIENCE, _NOTABLE))
        # If that has made up more than a spare component gains, those that grew from it start anew.
        while k + 1 in self.found and self.found[k].history[-1] > max(
            before + _NOTABLE, self.found[k + 1].history[-1]
        ):
            k, before = k + 1, -np.inf
            self._grow(k)

    def shrink(self, k: int) -> bool:
        """Whether a merge within this fit does better than the fit with one group fewer."""
        if (before := self.found.get(k - 1)) is None:
            return False
        found = self._search(k - 1).from_larger(before, self.found[k])
        self._keep(k - 1, found)
        return found.history[-1] > before.history[-1] + _NOTABLE

    def _grow(self, k: int) -> None:
        smaller = self.found[k - 1].models[-1] if k - 1 in self.found else None
        self._keep(k, self._search(k).brief(smaller))

    def _search(self, k: int) -> Search[Model]:
        return Search(self.sample.part, k, self.rng, self.optimizer)

    def _keep(self, k: int, found: Run[Model]) -> None:
        if found is self.found.get(k):
            return
        whole, run = self.sample.whole, self.sample.carry_over(found, self.rng, self.optimizer)
        tolerance = max(0.05, 3e-6 * len(whole.observations))
        self.found[k] = found
        self.runs[k] = self.optimizer.try_out(whole, run, MAX_ITERATIONS, tolerance)


def _held_out(
    problem: Problem[Model], numbers: list[int], rng: np.random.Generator, optimizer: Optimizer
) -> dict[int, float]:
    """Cross-validation. A series is cut into consecutive fifths, and points are dealt at random."""
    n = len(problem.observations)
    if n < _FOLDS * numbers[-1]:
        raise InputError(f"{n} observations are too few to hold some out from k = {numbers[-1]}.")
    rows = np.arange(n) if problem.stretch > 1 else rng.permutation(n)
    folds = np.array_split(rows, _FOLDS)[: -(-_FOLDS * _ENOUGH_HELD_OUT // n)]
    totals = dict.fromkeys(numbers, 0.0)
    for fold in folds:
        test, rest = problem.subset(np.sort(fold)), problem.subset(np.setdiff1d(rows, fold))
        sweep = _Sweep(Sample.of(rest, numbers[-1], rng), numbers, rng, optimizer)
        for k, run in sweep.runs.items():
            totals[k] += test.log_likelihood(rest.softened(run.models[-1], run.counts))
    return totals


def _problem(fit_function: Any, observations: Any, k: int, options: dict[str, Any]) -> Problem[Any]:
    if not callable(fit_function) or fit_function not in _PROBLEMS:
        raise InputError(
            "choose_k compares likelihoods, so its first argument must be lc.fit_mixture or "
            'lc.fit_hmm. For round groups, as in k-means, add covariance="spherical".'
        )
    make = _PROBLEMS[fit_function]
    if unknown := options.keys() - ({*signature(make).parameters} - {"start", "k"}):
        raise InputError(f"choose_k with {fit_function.__name__} has no option {min(unknown)}.")
    return make(observations, k, **options)


def _checked_numbers(ks: Iterable[int]) -> list[int]:
    given = [*islice(ks, MOST_CHOICES + 1)] if isinstance(ks, Iterable) else []
    if not 0 < len(given) <= MOST_CHOICES:
        raise InputError(f"ks must list from 1 to {MOST_CHOICES} numbers, such as range(1, 7).")
    return sorted({checks.count(k, "Each k") for k in given})
