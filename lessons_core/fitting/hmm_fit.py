"""Learning a hidden Markov model: EM, with the smoother or Viterbi as its E-step."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..families.categorical import Categorical
from ..families.covariance import SHAPES
from ..families.family import Family, add_pseudocount, soften
from ..families.gaussian import Gaussian
from ..hmm import reestimate
from . import checks
from .arrays import Floats, Ints, Seed, one_hot, or_else, proportions
from .decoding import decode
from .fits import Fit, fit
from .joining import join
from .models import HMM
from .problem import UNUSED, Expectation, Problem
from .progress import Progress
from .prototypes import KINDS, prototype
from .runs import MAX_ITERATIONS, Journal
from .sequences import Sequences, read_sequences
from .smoothing import smooth

_LASTING = 40  # steps


@dataclass
class ChainProblem(Problem[HMM]):
    prototype: Family
    sequences: Sequences
    covariance: str
    hard: bool = False
    missing: str = "error"
    pseudocount: float = 0

    model_type = HMM
    noun = "State"
    stretch = 100
    patience, gain_by_chance, slow_to_show = 20, 0.65, True

    def __post_init__(self) -> None:
        self.observations = self.sequences.observations

    def effort(self, worth: float) -> float:
        return 160 + 150 * worth**3

    def expect(self, model: HMM) -> Expectation:
        """How often each state is expected to start, to follow each other one, and to emit."""
        if self.hard:
            best = decode(model, self.sequences)
            counts = self.counts_along(best.path, one_hot(best.path, len(model.initial)))
            return replace(counts, log_likelihood=best.log_probability + self._log_prior(model))
        posterior = smooth(model, self.sequences)
        score = posterior.log_likelihood + self._log_prior(model)
        return self._counts(score, posterior.smoothed, posterior.moves)

    def maximize(self, model: HMM, expectation: Expectation) -> HMM:
        starts, moves = expectation.extra
        F = add_pseudocount(starts, self.pseudocount, model.initial)
        N = add_pseudocount(moves, self.pseudocount, model.transition)
        pi, A, emission = reestimate(F, N, model.emission, self.observations, expectation.weights)
        return HMM.unchecked(pi, np.ascontiguousarray(or_else(A, model.transition)), emission)

    def counts_along(self, path: Ints, weights: Floats) -> Expectation:
        k = weights.shape[1]
        pairs = np.delete(path[:-1] * k + path[1:], self.sequences.edges[1:-1] - 1)
        moves = np.bincount(pairs, minlength=k * k).reshape(k, k).astype(np.float64)
        return self._counts(0, weights, moves)

    def _counts(self, score: float, weights: Floats, moves: Floats) -> Expectation:
        starts = weights[self.sequences.edges[:-1]].sum(axis=0)
        return Expectation(score, self.sequences.observed_rows(weights), (starts, moves))

    def _log_prior(self, model: HMM) -> float:
        """Pseudocounts are observations too, and EM climbs the likelihood of both kinds."""
        if not self.pseudocount:
            return 0.0
        tables = [model.initial, model.transition]
        tables += [model.emission.probabilities] if isinstance(model.emission, Categorical) else []
        return self.pseudocount * sum(float(np.log(each[each > 0]).sum()) for each in tables)

    @cached_property
    def surroundings(self) -> Floats:
        """Two states may emit alike, and differ in what comes before and after them."""
        return np.hstack([np.roll(self.features, lag, axis=0) for lag in (0, 1, -1)])

    @cached_property
    def views(self) -> list[Floats]:
        """A state that lasts long shows in a running mean, even if no one step stands out."""
        from scipy.ndimage import uniform_filter1d

        return [self.features, uniform_filter1d(self.features, _LASTING, axis=0)]

    def subset(self, rows: Ints) -> Self:
        return replace(self, sequences=self.sequences.subset(rows))

    def model_from(self, weights: Floats) -> HMM:
        # EM can never leave a probability of 0, so a first guess must not contain one.
        k = weights.shape[1]
        moves = weights[:-1].T @ weights[1:] + 1 / k
        if isinstance(self.prototype, Categorical):
            weights = 0.9 * weights + 0.1 * weights.mean(axis=0)
        emission = self.blank_family(k).refit(self.observations, weights)
        return HMM.unchecked(np.full(k, 1 / k), moves / moves.sum(axis=1, keepdims=True), emission)

    def random_model(self, k: int, rng: np.random.Generator) -> HMM:
        """Each state favors a random direction in the data; the chain may or may not be sticky."""
        scores = self.features @ rng.standard_normal((self.features.shape[1], k))
        scores -= scores.mean(axis=0)
        weights = np.exp(np.clip(scores / (scores.std() or 1), -5, 5))
        emission = self.blank_family(k).refit(self.observations, weights)
        stay = rng.choice([0, 0.8])
        transition = stay * np.eye(k) + (1 - stay) * rng.dirichlet(np.ones(k), size=k)
        return HMM.unchecked(np.full(k, 1 / k), transition, emission)

    def checked_labels(self, labels: Any, k: int) -> Ints:
        steps = int(self.sequences.edges[-1])
        labels = checks.labels(join(labels, None, 1, letters=False)[0], steps, k)
        return checks.labels(self.sequences.observed_rows(labels), len(self.observations), k)

    def family(self, model: HMM) -> Family:
        return model.emission

    def with_family(self, model: HMM, family: Family) -> HMM:
        return HMM.unchecked(model.initial, model.transition, family)

    def softened(self, model: HMM, counts: Floats) -> HMM:
        """As if one more sequence had begun, anywhere; and what was not seen is rare."""
        sequences, shares = len(self.sequences.edges) - 1, (counts + 1) / (counts + 1).sum()
        initial = (sequences * model.initial + shares) / (sequences + 1)
        transition = soften(model.transition, counts)
        return HMM.unchecked(initial, transition, model.emission.softened(counts))

    def variations(self, model: HMM, counts: Floats) -> list[list[HMM]]:
        """Each first state has its own optimum, and so has each choice of the moves never made."""
        soft, k = self.softened(model, counts), len(counts)
        firsts = 0.99 * np.eye(k) + 0.01 / k if len(self.sequences.edges) == 2 else [soft.initial]
        blurred, sharpened = 0.95 * soft.transition + 0.05 / k, model.transition**3 + 1e-4
        return [
            [HMM.unchecked(pi, blurred, soft.emission) for pi in firsts],
            [HMM.unchecked(soft.initial, proportions(sharpened), soft.emission)],
        ]

    def log_likelihood(self, model: HMM) -> float:
        return smooth(model, self.sequences).log_likelihood

    def free_parameters(self, model: HMM) -> int:
        k = len(model.initial)
        return (k - 1) + k * (k - 1) + model.emission.free_parameters()

    def conclude(self, model: HMM, soften: bool) -> tuple[Ints, float, list[str], HMM]:
        posterior = smooth(model, self.sequences)
        visits = posterior.smoothed.sum(axis=0)
        notes = [
            f"State {j} occurs only at the end of a sequence, so its row of the transition matrix "
            "is unused: the data says nothing about it."
            for j in np.flatnonzero((posterior.moves.sum(axis=1) < 0.01) & (visits >= UNUSED))
        ]
        model = self.softened(model, visits) if soften else model
        return decode(model, self.sequences).path, posterior.log_likelihood, notes, model

    def settings(self) -> dict[str, Any]:
        family, sequences = self.prototype, self.sequences
        data = (
            family.decode(self.observations)
            if isinstance(family, Categorical)
            else self.observations
        )
        return {
            "model": "HMM",
            "data": data if data.dtype.kind in "if" else [*map(str, data)],
            "emission": type(family).__name__,
            "covariance": self.covariance,
            "hard": self.hard,
            "lengths": sequences.edges,
            "gaps": sequences.observed,
        } | ({"pseudocount": self.pseudocount} if self.pseudocount else {})


def chain_problem(
    observations: Any,
    k: int,
    emission: str | Family | None = None,
    lengths: ArrayLike | None = None,
    covariance: str = "full",
    hard: bool = False,
    missing: str = "error",
    pseudocount: float = 0,
    start: object = None,
) -> ChainProblem:
    """Check the data and the options that say what is to be fitted."""
    checks.option(covariance, "covariance", SHAPES)
    pseudocount = checks.not_negative(pseudocount, "pseudocount", most=1e100)
    if isinstance(start, HMM):
        if isinstance(emission, str) and not isinstance(start.emission, KINDS.get(emission, ())):
            found = type(start.emission).__name__
            raise InputError(f"emission is {emission!r}, but the emission of start is {found}.")
        if len(start.initial) != k:
            raise InputError(f"start has {len(start.initial)} states, but k = {k}.")
        emission = start.emission
    emission = "gaussian" if emission is None else emission
    if isinstance(emission, str):
        observations, lengths = join(
            observations, lengths, None if emission == "gaussian" else 1, None
        )
    family = prototype(observations, emission, "emission", covariance)
    sequences = read_sequences(family, observations, lengths, missing)
    seen = sequences.observations
    if len(seen) == 0:
        raise InputError("Every observation is missing, so there is no data to fit.")
    checks.table_size(max(int(sequences.edges[-1]), k), k)
    if not isinstance(start, HMM):
        if k > len(seen):
            raise InputError(f"k = {k} is more than the {len(seen)} observations.")
        if isinstance(family, Gaussian):
            checks.enough_distinct(seen, k)
    family = family.prepared_for(seen, covariance)
    if isinstance(family, Categorical):
        family = family.with_pseudocount(pseudocount)
    sequences = replace(sequences, observations=np.asfortranarray(seen))
    return ChainProblem(family, sequences, covariance, bool(hard), missing, pseudocount)


def fit_hmm(
    observations: Any,
    k: int,
    emission: str | Family | None = None,
    lengths: ArrayLike | None = None,
    *,
    covariance: str = "full",
    hard: bool = False,
    missing: str = "error",
    pseudocount: float = 0,
    seed: Seed = 0,
    start: HMM | ArrayLike | str | None = None,
    max_iterations: int = MAX_ITERATIONS,
    tolerance: float | None = None,
    progress: Progress | None = None,
    checkpoint: Journal | None = None,
) -> Fit[HMM]:
    """Fit an HMM of k states. `labels` in the result is the fitted model's Viterbi path.

    `emission` is "gaussian" (the default, unless `start` is a model of another kind),
    "categorical", "poisson", or an example of any family. `pseudocount` is added to the expected
    count of every first state, move and symbol. With `hard=True` each E-step commits to the best
    path. `history` holds what is climbed, which those two options change.
    `lengths` and `missing` are as in `viterbi`, and the other options as in `fit_mixture`.
    """
    k = checks.count(k, "k")
    problem = chain_problem(
        observations, k, emission, lengths, covariance, hard, missing, pseudocount, start
    )
    return fit(problem, k, start, seed, max_iterations, tolerance, progress, checkpoint)
