"""From a user's options to a finished fit, for any kind of model that EM can learn."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, Generic

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from . import checks
from .arrays import Floats, Ints, Seed, likeliest, one_hot
from .decoding import viterbi
from .em_search import Search, finished, kmeans_weights
from .models import HMM, Mixture, responsibilities
from .problem import UNUSED, Model, Problem
from .progress import Progress, reporting
from .runs import Journal, Optimizer, Run, tight_tolerance
from .sampling import Sample
from .smoothing import forward_backward
from .summaries import UNFINISHED, Summarized, counted, table_of

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Fit(Summarized, Generic[Model]):
    """A fitted model. `history[i]` and `models[i]` are the score and the model after i updates.

    `log_likelihood` and `bic` are those of `models[-1]`. After a search, an HMM in `model` is that
    one softened for new data. `counts[j]` is how many observations group j accounts for.
    """

    model: Model
    labels: Ints
    log_likelihood: float
    bic: float
    history: Floats
    converged: bool
    notes: list[str]
    models: list[Model]
    counts: Floats
    missing: str = "error"

    def predict(self, new: Any, *, lengths: ArrayLike | None = None) -> Ints:
        """The likeliest component of each new point, or the Viterbi path of new observations."""
        if isinstance(self.model, HMM):
            return viterbi(self.model, new, lengths=lengths, missing=self.missing).path
        return likeliest(responsibilities(self._mixture(lengths), new))

    def score(self, new: Any, *, lengths: ArrayLike | None = None) -> float:
        """The total log-likelihood of new data."""
        if isinstance(self.model, HMM):
            posterior = forward_backward(self.model, new, lengths=lengths, missing=self.missing)
            return posterior.log_likelihood
        return self._mixture(lengths).log_likelihood(new)

    @property
    def groups(self) -> "pd.DataFrame":
        """A row for each component or state: its share of the data, and its parameters."""
        shares, model = {"share": self.counts / self.counts.sum()}, self.model
        if not isinstance(model, HMM):
            return table_of(shares | self._mixture(None).components.summary(), "component")
        with np.errstate(divide="ignore"):
            shares["mean duration"] = 1 / (1 - model.transition.diagonal())
        return table_of(shares | model.emission.summary(), "state")

    def summary(self) -> tuple[str, "pd.DataFrame", Sequence[str]]:
        groups, kind = self.groups, "An HMM" if isinstance(self.model, HMM) else "A mixture"
        heading = (
            f"{kind} of {counted(len(groups), str(groups.columns.name))}, fitted to "
            f"{counted(round(self.counts.sum()), 'observation')}: log-likelihood "
            f"{self.log_likelihood:,.3f}, BIC {self.bic:,.1f}."
        )
        unfinished = [] if self.converged else [UNFINISHED]
        return heading, groups, self.notes + unfinished

    def _mixture(self, lengths: ArrayLike | None) -> Mixture:
        if lengths is not None:
            raise InputError("lengths is for sequences, but a mixture's points are independent.")
        assert isinstance(self.model, Mixture)
        return self.model


def fit(
    problem: Problem[Model],
    k: int,
    start: Model | ArrayLike | str | None,
    seed: Seed,
    max_iterations: int,
    tolerance: float | None,
    progress: Progress | None,
    checkpoint: Journal | None,
) -> Fit[Model]:
    """One plain run from `start`, or a search if there is none."""
    max_iterations, tolerance = checked_limits(max_iterations, tolerance)
    if not isinstance(checkpoint, Journal | None):
        raise InputError(f"checkpoint must be Checkpoint(path); it is {brief(checkpoint)}.")
    rng = checks.generator(seed)
    settings = {"k": k, "seed": rng.bit_generator.state, "max_iterations": max_iterations}
    first = None if start is None else first_model(problem, k, start, rng)
    if checkpoint:
        usual = tight_tolerance(problem) if tolerance is None else tolerance
        settings |= problem.settings() | {"start": first, "tolerance": usual}
    with (
        reporting(
            progress, f"Fitting {counted(k, problem.noun.lower())}", "log-likelihood"
        ) as told,
        checkpoint.opened(settings) if checkpoint else nullcontext(),
    ):
        optimizer = Optimizer(max_iterations, tolerance, told, checkpoint)
        if first is not None:
            return report(problem, optimizer.plain(problem, Run([first])), searched=False)
        run = _search(problem, k, rng, optimizer, checkpoint.inherited() if checkpoint else [])
        return report(problem, finished(problem, run, optimizer), searched=True)


def checked_limits(max_iterations: int, tolerance: float | None) -> tuple[int, float | None]:
    limit = checks.count(max_iterations, "max_iterations", least=0)
    return limit, None if tolerance is None else checks.not_negative(tolerance, "tolerance")


def first_model(problem: Problem[Model], k: int, start: Any, rng: np.random.Generator) -> Model:
    """The model that a start stands for: itself, or one made from labels or by a named method."""
    if isinstance(start, problem.model_type):
        return problem.with_family(start, problem.prototype)
    if not isinstance(start, str):
        return problem.model_from(one_hot(problem.checked_labels(start, k), k))
    if checks.option(start, "start", ("random", "kmeans")) == "random":
        return problem.random_model(k, rng)
    return problem.model_from(kmeans_weights(problem.features, k, rng))


def _search(
    problem: Problem[Model], k: int, rng: np.random.Generator, optimizer: Optimizer, held: list[Any]
) -> Run[Model]:
    """`held` are the models in an earlier release's checkpoint. The result is no worse."""
    sample = Sample.of(problem, k, rng)
    held = [each for each in held if len(problem.family(each)) == k]
    held = [problem.adopt(each, problem.blank_family(k)) for each in held]
    found = Search(sample.part, k, rng, optimizer).thorough(held[-1:])
    runs = [sample.carry_over(found, rng, optimizer)]
    for model in held:
        with suppress(InputError):  # it was fitted to a sample, and rules out some other row
            runs.append(optimizer.try_out(problem, Run([model]), 0, 0))
    return min(runs, key=Search(problem, k, rng, optimizer).rank)


def report(problem: Problem[Model], run: Run[Model], searched: bool) -> Fit[Model]:
    """A search's groups are sorted, and its model is made safe for new data."""
    models, counts = run.models, run.counts
    if searched:
        order = problem.family(models[-1]).order()
        models, counts = [model.take(order) for model in models], counts[order]
    labels, log_likelihood, notes, model = problem.conclude(models[-1], soften=searched)
    notes += problem.family(models[-1]).notes(problem.observations, counts, problem.noun)
    notes += [
        f"{problem.noun} {j} is unused: it explains none of the observations."
        for j in np.flatnonzero(counts < UNUSED)
    ]
    bic = problem.penalty(models[-1]) - 2 * log_likelihood
    history, missing = np.array(run.history), problem.missing
    return Fit(
        model, labels, log_likelihood, bic, history, run.converged, notes, models, counts, missing
    )
