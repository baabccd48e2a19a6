"""Learning a mixture: its two steps, tied to the points."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..families.covariance import SHAPES
from ..families.family import Family
from ..mixture import m_step
from . import checks
from .arrays import Floats, Ints, Seed, likeliest, one_hot
from .fits import Fit, fit
from .models import Mixture, explained, share_out
from .problem import Expectation, Problem
from .progress import Progress
from .prototypes import prototype
from .runs import MAX_ITERATIONS, Journal


@dataclass
class MixtureProblem(Problem[Mixture]):
    prototype: Family
    observations: np.ndarray
    covariance: str

    model_type = Mixture
    noun = "Component"
    patience, gain_by_chance, slow_to_show = 7, 1.4, False

    def effort(self, worth: float) -> float:
        return 70 * worth**4

    def expect(self, model: Mixture) -> Expectation:
        r, log_likelihood = explained(*share_out(model, self.observations))
        return Expectation(log_likelihood, r)

    def maximize(self, model: Mixture, expectation: Expectation) -> Mixture:
        return Mixture.unchecked(*m_step(model.components, self.observations, expectation.weights))

    def subset(self, rows: Ints) -> Self:
        return replace(self, observations=np.asfortranarray(self.observations[rows]))

    def model_from(self, weights: Floats) -> Mixture:
        blank = self.blank_family(weights.shape[1])
        return Mixture.unchecked(*m_step(blank, self.observations, weights))

    def random_model(self, k: int, rng: np.random.Generator) -> Mixture:
        return self.model_from(one_hot(rng.permutation(len(self.observations)) % k, k))

    def family(self, model: Mixture) -> Family:
        return model.components

    def with_family(self, model: Mixture, family: Family) -> Mixture:
        return Mixture.unchecked(model.weights, family)

    def softened(self, model: Mixture, counts: Floats) -> Mixture:
        family = model.components.softened(counts)
        return model if family is model.components else self.with_family(model, family)

    def log_likelihood(self, model: Mixture) -> float:
        return share_out(model, self.observations)[1]

    def free_parameters(self, model: Mixture) -> int:
        return len(model.weights) - 1 + model.components.free_parameters()

    def conclude(self, model: Mixture, soften: bool) -> tuple[Ints, float, list[str], Mixture]:
        found = self.expect(model)
        model = self.softened(model, found.weights.sum(axis=0)) if soften else model
        return likeliest(found.weights), found.log_likelihood, [], model

    def settings(self) -> dict[str, Any]:
        return {"model": "Mixture", "data": self.observations, "covariance": self.covariance}


def mixture_problem(
    points: Any,
    k: int,
    covariance: str = "full",
    family: str | Family = "gaussian",
    start: object = None,
) -> MixtureProblem:
    """Check the data and the options that say what is to be fitted."""
    checks.option(covariance, "covariance", SHAPES)
    if isinstance(start, Mixture):
        if len(start.weights) != k:
            raise InputError(f"start has {len(start.weights)} components, but k = {k}.")
        family = start.components
    components = prototype(points, family, "family", covariance)
    observations = np.asfortranarray(components.check(components.encode(points)))
    checks.enough_distinct(observations, k)
    checks.table_size(len(observations), k)
    return MixtureProblem(
        components.prepared_for(observations, covariance), observations, covariance
    )


def fit_mixture(
    points: ArrayLike,
    k: int,
    covariance: str = "full",
    *,
    family: str | Family = "gaussian",
    seed: Seed = 0,
    start: Mixture | ArrayLike | str | None = None,
    max_iterations: int = MAX_ITERATIONS,
    tolerance: float | None = None,
    progress: Progress | None = None,
    checkpoint: Journal | None = None,
) -> Fit[Mixture]:
    """Fit k Gaussians by EM. `covariance` is "full", "diagonal", "spherical" or "tied".

    `family` may also be "poisson", or an example of any family. By default this searches for the
    best optimum that has not collapsed, and sorts the components by their means. A `start` asks
    for one run of textbook EM instead, from a Mixture, from a label for each point, from "random"
    labels, or from "kmeans". A run ends when the total log-likelihood gains no more than
    `tolerance`; at 0 it does all `max_iterations` updates. After every update, the search's
    included, `progress` is called with the log-likelihood, and a `Checkpoint` is written.
    """
    k = checks.count(k, "k")
    problem = mixture_problem(points, k, covariance, family, start)
    return fit(problem, k, start, seed, max_iterations, tolerance, progress, checkpoint)
