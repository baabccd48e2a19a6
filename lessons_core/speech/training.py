"""Learn a model of each word from recordings of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..families.gaussian import Gaussian
from ..families.mixtures import Mixtures
from ..fitting import checks
from ..fitting.arrays import Floats, Ints, Seed, one_hot
from ..fitting.kmeans import kmeans
from ..fitting.models import Mixture
from ..mixture import m_step
from .audio import Audio
from .examples import Example, by_word, examples_of
from .features import CEPSTRA
from .front_ends import FRONT_END, FrontEnd, settings_of
from .recognizer import MOST_STATES, Recognizer
from .utterance import features_of, floor_of
from .words import Round, left_to_right, train_word

STATES, COMPONENTS, ROUNDS = 16, 4, 4

MOST_COMPONENTS = 64
_MOST_SAMPLED = 1000  # examples are enough to learn what all words share


@dataclass(frozen=True)
class TrainingTrace:
    """One word's `takes` as features, their even `cuts`, and every (model, paths, score) after."""

    takes: list[Floats]
    cuts: list[Ints]
    history: list[Round]


def train(
    paths: Iterable[Audio],
    words: Iterable[str],
    *,
    states: int = STATES,
    components: int = COMPONENTS,
    seed: Seed = 0,
    progress: Callable[[Sequence[Any]], Iterable[Any]] = iter,
    front_end: int = FRONT_END,
) -> Recognizer:
    """Learn to tell the words apart. `words[i]` is what is said, once, in the recording `paths[i]`.

    Each word gets `states` states of `components` Gaussians. `progress` wraps the two long loops
    over the words, as tqdm does. `front_end` numbers the settings with which it hears.
    """
    takes = by_word(paths, words)
    states, components = _checked_states(states, len(takes)), checks.count(components, "components")
    if components > MOST_COMPONENTS:
        raise InputError(f"{components:,} components are past the limit of {MOST_COMPONENTS}.")
    settings, rng = settings_of(front_end), checks.generator(seed)
    examples = [examples_of(takes[word], states, rng, front_end) for word in progress(list(takes))]
    unfitted, silence = _shared_parts(examples, states, components, settings, rng)
    traces = (_learn(each, states, unfitted, silence, rng) for each in progress(examples))
    return Recognizer(list(takes), [trace.history[-1][0] for trace in traces], front_end)


def trace_training(paths: Sequence[Audio], states: int = STATES, seed: Seed = 0) -> TrainingTrace:
    """Every step by which `train` learns a vocabulary of one word from these recordings."""
    (takes,) = by_word(paths, ["word"] * len(paths)).values()
    states, rng = _checked_states(states, 1), checks.generator(seed)
    examples = examples_of(takes, states, rng)
    shared = _shared_parts([examples], states, COMPONENTS, settings_of(FRONT_END), rng)
    return _learn(examples, states, *shared, rng)


def _shared_parts(
    examples: list[list[Example]],
    states: int,
    components: int,
    settings: FrontEnd,
    rng: np.random.Generator,
) -> tuple[Gaussian, Mixture]:
    """Gaussians that will keep to the variance floor when they are fitted; the silence model."""
    every = [example for word in examples for example in word]
    sample = [every[i] for i in rng.permutation(len(every))[:_MOST_SAMPLED]]
    frames, cuts = np.vstack([e.features for e in sample]), np.hstack([e.cuts for e in sample])
    silent = (cuts == 0) | (cuts > states)
    variances = frames[~silent].var(axis=0)
    variances *= ((np.arange(len(variances)) % CEPSTRA + 1) / 4) ** 0.3  # trust fine detail less
    covariance = np.diag(variances) if settings.detailed else variances
    unfitted = Gaussian(np.zeros((components, len(variances))), [covariance] * components)
    unfitted = unfitted.with_floor(settings.variance_floor * variances)
    nothing = features_of(np.log([floor_of(settings)]), np.array([False]), settings)
    quiet = np.vstack([frames[silent], nothing])
    silence = Mixtures.of([_clustered(quiet, components, unfitted, rng)])
    for _ in range(ROUNDS):
        silence = silence.refit(quiet, np.ones((len(quiet), 1)))  # one step of EM
    return unfitted, silence.mixture(0)


def _learn(
    examples: list[Example],
    states: int,
    unfitted: Gaussian,
    silence: Mixture,
    rng: np.random.Generator,
) -> TrainingTrace:
    """Train from even cuts with one Gaussian for each state, and then again with mixtures."""
    trace = TrainingTrace([e.features for e in examples], [e.cuts for e in examples], [])
    frames = np.vstack(trace.takes)
    path = cuts = np.hstack(trace.cuts)
    for size in (1, len(unfitted)):
        # A state that every take has skipped falls back on its frames from the first cuts.
        own = [frames[path == j if j in path else cuts == j] for j in range(1, states + 1)]
        sounds = [_clustered(each, size, unfitted, rng) for each in own]
        first = left_to_right([0.7] * states, Mixtures.of([silence, *sounds, silence]))
        trace.history.extend(train_word(first, trace.takes, ROUNDS))
        path = np.hstack(trace.history[-1][1])
    return trace


def _clustered(frames: Floats, size: int, unfitted: Gaussian, rng: np.random.Generator) -> Mixture:
    """A mixture that uses `size` of its components, from k-means in standard units."""
    points = frames / np.sqrt(unfitted.variances[0])
    labels = np.zeros(len(points), dtype=np.int64)
    if size > 1:
        k = min(size, len(np.unique(points[:, 1])))
        labels = kmeans(points, k, start="kmeans", max_iterations=5, seed=rng).labels
    return Mixture.unchecked(*m_step(unfitted, frames, one_hot(labels, len(unfitted))))


def _checked_states(states: int, words: int) -> int:
    states = checks.count(states, "states")
    if words * states > MOST_STATES:
        raise InputError(
            f"{words} words of {states} states are past the limit of {MOST_STATES:,} states."
        )
    return states
