"""Learn a model of each word from recordings of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inference import checks
from ..inference.arrays import Floats, Ints, Seed, one_hot
from ..inference.baum_welch import ChainProblem
from ..inference.em import Expectation, Run, climb
from ..inference.families.family import Family
from ..inference.families.gaussian import Gaussian
from ..inference.families.mixtures import Mixtures
from ..inference.hmm import HMM, Sequences
from ..inference.kmeans import kmeans
from ..inference.mixture import Mixture, MixtureProblem, m_step
from ..inference.viterbi import decode
from .audio import Audio, read_audio
from .chains import left_to_right, must_finish
from .features import BANDS, CEPSTRA, describe
from .recognizer import MOST_STATES, Recognizer
from .utterance import FLOOR, Utterance, listen
from .variation import elsewhere, random_warp

STATES, COMPONENTS, ITERATIONS = 16, 4, 4
FEWEST_EXAMPLES = 30  # of each word; varied copies make up the number
VARIANCE_FLOOR = 0.3  # as a share of each feature's variance over all speech
LIFT = 0.5
STAYS = (0.3, 0.95)

MOST_COMPONENTS = 64
_MOST_SAMPLED = 1000  # examples are enough to learn what all words share


@dataclass(frozen=True)
class Example:
    """A take's features, and a first guess at each frame's state."""

    features: Floats
    guess: Ints


def train(
    paths: Iterable[Audio],
    words: Iterable[str],
    *,
    states: int = STATES,
    components: int = COMPONENTS,
    seed: Seed = 0,
    progress: Callable[[Sequence[Any]], Iterable[Any]] = iter,
) -> Recognizer:
    """Learn to tell the words apart. `words[i]` is what is said, once, in the recording `paths[i]`.

    Each word gets `states` states of `components` Gaussians. `progress` wraps the two long loops
    over the words, as tqdm does.
    """
    takes = _by_word(paths, words)
    states, components = checks.count(states, "states"), checks.count(components, "components")
    if len(takes) * states > MOST_STATES:
        raise ValueError(
            f"{len(takes)} words of {states} states are past the limit of {MOST_STATES:,} states."
        )
    if components > MOST_COMPONENTS:
        raise ValueError(f"{components:,} components are past the limit of {MOST_COMPONENTS}.")
    rng = checks.generator(seed)
    examples = [examples_of(takes[word], states, rng) for word in progress(list(takes))]
    blank, silence = shared_parts(examples, states, components, rng)
    runs = (train_word(each, states, blank, silence, rng) for each in progress(examples))
    return Recognizer(list(takes), [run.models[-1] for run in runs])


def examples_of(takes: Sequence[Audio], states: int, rng: np.random.Generator) -> list[Example]:
    """The takes as they are, followed by varied copies of them."""
    originals, copies = [], []
    for take in takes:
        original = listen(read_audio(take))
        originals.append(_example(original, 1.0, states))
        power = original.power[original.main_phrase()]
        for _ in range(max(1, FEWEST_EXAMPLES // len(takes) - 1)):
            varied = Utterance.of(elsewhere(power, rng))
            if varied.spoken.any():
                copies.append(_example(varied, random_warp(rng), states))
    return originals + copies


def shared_parts(
    examples: list[list[Example]], states: int, components: int, rng: np.random.Generator
) -> tuple[Gaussian, Mixture]:
    """Gaussians that will keep to the variance floor when they are fitted; the silence model."""
    every = [example for word in examples for example in word]
    sample = [every[i] for i in rng.permutation(len(every))[:_MOST_SAMPLED]]
    frames, guess = np.vstack([e.features for e in sample]), np.hstack([e.guess for e in sample])
    silent = (guess == 0) | (guess > states)
    variances = frames[~silent].var(axis=0)
    variances *= np.resize((np.arange(CEPSTRA) + 1) / 4, len(variances)) ** LIFT
    blank = Gaussian(np.zeros((components, len(variances))), [variances] * components)
    blank = blank.prepared_for(frames[:100], "diagonal")
    blank._rule.floor = VARIANCE_FLOOR * variances  # far higher than a fit to a table would want
    hush = describe(np.full((1, BANDS), np.log(FLOOR)), spoken=np.array([False]))
    quiet = np.vstack([frames[silent], hush])
    run = climb(MixtureProblem(blank, quiet), Run([_clustered(quiet, blank, rng)]), ITERATIONS, 0)
    return blank, run.models[-1]


def train_word(
    examples: list[Example],
    states: int,
    blank: Gaussian,
    silence: Mixture,
    rng: np.random.Generator,
) -> Run[HMM]:
    """Cut each take evenly, start each state by k-means, and then align and refit in turn."""
    frames = np.vstack([example.features for example in examples])
    guess = np.hstack([example.guess for example in examples])
    edges = np.cumsum([0] + [len(example.guess) for example in examples])
    sounds = [_clustered(frames[guess == j], blank, rng) for j in range(1, states + 1)]
    emission = Mixtures.of([silence, *sounds, silence])
    first = left_to_right(np.full(states, 0.7), emission)
    problem = _WordProblem(emission, _WholeWords(frames, edges), hard=True)
    return climb(problem, Run([first]), ITERATIONS, tolerance=0)


def align(model: HMM, features: Floats) -> Ints:
    """The state of each frame, on the best path that says the whole word."""
    return decode(model, _WholeWords(features, np.array([0, len(features)]))).path


class _WholeWords(Sequences):
    def table(self, emission: Family) -> Floats:
        return must_finish(super().table(emission), self.edges)


class _WordProblem(ChainProblem):
    def maximize(self, model: HMM, expectation: Expectation) -> HMM:
        expectation.weights[:, [0, -1]] = 0  # all words share the silence, so it stays as it is
        refit = super().maximize(model, expectation)
        return left_to_right(refit.transition.diagonal()[1:-1].clip(*STAYS), refit.emission)


def _clustered(frames: Floats, blank: Gaussian, rng: np.random.Generator) -> Mixture:
    """A first mixture, from k-means on the frames in standard units."""
    points = frames / np.sqrt(blank.covariances[0])
    k = min(len(blank), len(np.unique(points[:, 1])))
    labels = kmeans(points, k, start="kmeans", max_iterations=5, seed=rng).labels
    return m_step(blank, frames, one_hot(labels, len(blank)))


def _example(utterance: Utterance, warp: float, states: int) -> Example:
    word = utterance.take(utterance.main_phrase())
    features = word.features(warp)
    first, last = np.flatnonzero(word.spoken)[[0, -1]]
    slower = -(-states // (last + 1 - first))  # so that every state gets a frame
    frames = np.arange(len(features) * slower)
    guess = 1 + (frames - first * slower) * states // ((last + 1 - first) * slower)
    return Example(features[frames // slower], guess.clip(0, states + 1))


def _by_word(paths: Iterable[Audio], words: Iterable[str]) -> dict[str, list[Audio]]:
    if any(
        isinstance(each, str | bytes) or not isinstance(each, Iterable) for each in (paths, words)
    ):
        raise ValueError("Give a list of recordings and a list of words, one for each recording.")
    recordings, labels = list(paths), list(words)
    if len(recordings) != len(labels) or not labels:
        raise ValueError(
            f"There are {len(recordings)} recordings and {len(labels)} words; training needs at "
            "least one recording, and one word for each."
        )
    takes: dict[str, list[Audio]] = {}
    for i, (recording, word) in enumerate(zip(recordings, labels, strict=True)):
        if not isinstance(word, str) or not word.strip():
            raise ValueError(f"Word {i} (counting from 0) is {word!r}; each must be some text.")
        takes.setdefault(str(word), []).append(recording)
    return takes
