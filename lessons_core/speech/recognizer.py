"""Which word, or which string of words, explains a recording best."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ..bayes import normalize_logs
from ..errors import InputError
from ..families.mixtures import Mixtures
from ..fitting import checks
from ..fitting.arrays import Floats, Ints
from ..fitting.models import HMM
from ..hmm import best_path, costs_to_go
from .adaptation import adapted
from .audio import Audio
from .examples import by_word
from .features import CEPSTRA, FRAMES_PER_SECOND
from .front_ends import FRONT_END, settings_of
from .utterance import Utterance, find_speech
from .words import align, choose_word, word_loop

MOST_STATES = 2000
WARPS = (0.94, 1.0, 1.06, 1.13, 1.2, 1.27, 1.35)
# Costs are negative log-probabilities.
SILENCE_COST = 30.0  # for each frame of speech that a path passes off as silence
WORD_COST = 80  # for each word in a string
MOST_WORD_COST = 1_000_000

TEMPERATURE = 25  # frames are not independent: this many count as one
USUAL_MISFIT = 0.45

_BLUR = 4  # so that a frame which many states fit fairly well counts against each of them
_FRAMES_TO_CHOOSE_WARP = 300
_STRIDE = 4  # neighboring frames overlap, and say much the same about the throat
_BLOCK = 512  # frames whose Gaussians are worked out together, so that they stay in the cache


@dataclass(frozen=True)
class Recognition:
    """`scores` holds, for each word, the log-probability of the recording and its best path.

    `alignments[word][t]` is that path's state in frame t, counted from 0, or −1 for silence.
    `warp` is how much higher than in training the voice's resonances were taken to be.
    `misfit` is 0 if only the word's own states fit the frames, and 1 if any would do as well.
    `doubtful` is whether that is so high that the recording may be none of the words.
    """

    word: str
    scores: dict[str, float]
    warp: float
    misfit: float
    doubtful: bool
    alignments: dict[str, Ints] = field(repr=False)

    @property
    def alignment(self) -> Ints:
        return self.alignments[self.word]

    @property
    def probabilities(self) -> dict[str, float]:
        """Bayes' rule, with equal priors. At the TEMPERATURE, so as not to be overconfident."""
        return dict(zip(self.scores, _choose(list(self.scores.values()))[1].tolist(), strict=True))


@dataclass(frozen=True)
class Transcription:
    """`times[i]` holds the seconds at which `words[i]` starts and ends."""

    words: list[str]
    times: list[tuple[float, float]]


class Recognizer:
    """`models[i]` is the HMM of `words[i]`. Its first and last states are the shared silence."""

    def __init__(
        self, words: Sequence[str], models: Sequence[HMM], front_end: int = FRONT_END
    ) -> None:
        self.words, self.models, self.front_end = list(words), list(models), front_end
        self._settings = settings_of(front_end)
        if not 0 < len(set(self.words)) == len(self.words) == len(self.models):
            raise InputError("A recognizer needs distinct words, and one model for each.")
        emissions = [m.emission for m in self.models if isinstance(m.emission, Mixtures)]
        if len(emissions) < len(self.models) or len({e.weights.shape for e in emissions}) > 1:
            raise InputError("The word models must be of one size, and emit from mixtures.")
        self.states = len(emissions[0]) - 2
        sounds = [each.mixture(j + 1) for each in emissions for j in range(self.states)]
        self._emission = Mixtures.of([emissions[0].mixture(0), *sounds])
        self._emission.check(np.zeros((1, CEPSTRA * (3 if self._settings.detailed else 2))))

    def __repr__(self) -> str:
        return f"<Recognizer of {', '.join(self.words)}>"

    def recognize(self, audio: Audio, warps: Sequence[float] = WARPS) -> Recognition:
        """The one word that is said in a recording. Each of the `warps` is tried."""
        factors = checks.series(warps, "warps")
        checks.require(abs(factors - 1) <= 0.5, factors, "warps", "a warp is from 0.5 to 1.5")
        utterance = find_speech(audio, self.front_end)
        phrase, K = utterance.main_phrase(), self.states
        part = utterance.take(phrase)
        factors = self._worth_trying(part, factors)
        tables = self._tables(part, factors)
        frames = phrase.stop - phrase.start
        scores, chosen, alignments = {}, {}, {}
        for w, (word, model) in enumerate(zip(self.words, self.models, strict=True)):
            columns = [0, *range(1 + w * K, 1 + (w + 1) * K), 0]
            paths, by_warp = align(model, tables[:, :, columns])
            by_warp -= self._warp_costs(factors)
            a = by_warp.argmax()
            scores[word], chosen[word] = float(by_warp[a]), float(factors[a])
            x = _at_true_speed(paths[a], frames)
            alignments[word] = np.full(len(utterance.spoken), -1)
            alignments[word][phrase] = np.where(x > K, 0, x) - 1
        best = self.words[w := _choose(list(scores.values()))[0]]
        sounds = _at_true_speed(tables[list(factors).index(chosen[best]), :, 1:], frames)
        misfit = _misfit(sounds, np.hsplit(sounds, len(self.words))[w], alignments[best][phrase])
        # An average over many frames strays less from the usual.
        limit = USUAL_MISFIT + self._settings.most_excess / np.sqrt(np.sum(alignments[best] >= 0))
        return Recognition(best, scores, chosen[best], misfit, bool(misfit > limit), alignments)

    def transcribe(self, audio: Audio, word_cost: float = WORD_COST) -> Transcription:
        """The words that are said in a recording. A higher `word_cost` favors fewer of them."""
        if not abs(word_cost) <= (most := MOST_WORD_COST):
            raise InputError(f"word_cost must be from −{most:,} to {most:,}; it is {word_cost}.")
        utterance = find_speech(audio, self.front_end)
        start, d = word_loop(self.models, word_cost)
        # The share of its word that is still to come after each state. Silence has none.
        to_come = -np.arange(len(start)) % self.states / self.states
        words, times = [], []
        for phrase in utterance.phrases():
            part = utterance.take(phrase)
            warps = self._worth_trying(part.take(slice(_FRAMES_TO_CHOOSE_WARP)), np.array(WARPS))
            if len(warps) > 1 and len(part.spoken) > _FRAMES_TO_CHOOSE_WARP:
                # The opening may stop within a word, which then pays only its share of the cost.
                opening = part.take(slice(_FRAMES_TO_CHOOSE_WARP))
                warps = warps[[self._decode(opening, warps, start, d, -word_cost * to_come)[1]]]
            x, _ = self._decode(part, warps, start, d, np.where(to_come > 0, np.inf, 0))
            for w, *frames in _words_on(x, self.states):
                begins, ends = (phrase.start + np.array(frames)) / FRAMES_PER_SECOND
                words.append(self.words[w])
                times.append((float(begins), float(ends)))
        return Transcription(words, times)

    def adapt(self, paths: Iterable[Audio], words: Iterable[str]) -> "Recognizer":
        """A new recognizer, moved toward the one speaker who says `words[i]` in `paths[i]`."""
        takes = by_word(paths, words)
        if unknown := [word for word in takes if word not in self.words]:
            raise InputError(
                f"The recognizer does not know the word {unknown[0]!r}. To add words, use train."
            )
        models = [
            adapted(model, takes[word], self.front_end) if word in takes else model
            for word, model in zip(self.words, self.models, strict=True)
        ]
        return Recognizer(self.words, models, self.front_end)

    def _decode(
        self, phrase: Utterance, warps: Floats, start: Floats, d: Floats, end: Floats
    ) -> tuple[Ints, int]:
        """The best path through the loop and its warp's index, given the cost of each `end`."""
        c = np.negative(self._tables(phrase, warps), order="C")
        c[:, -1] += end
        V = [costs_to_go(d, each) for each in c]
        best = int(np.argmin([(start + each[0]).min() for each in V] + self._warp_costs(warps)))
        return _at_true_speed(best_path(start, d, V[best]), len(phrase.spoken)), best

    def _worth_trying(self, phrase: Utterance, warps: Floats) -> Floats:
        """All the warps or, if the words share one, that which brings the frames near any state."""
        if not self._settings.shares_warp:
            return warps
        frames = phrase.features(warps)[_STRIDE // 2 :: _STRIDE]
        fits = self._emission.table(np.concatenate(frames))[:, 1:].max(axis=1)
        scores = _STRIDE * fits.reshape(-1, len(warps)).sum(axis=0) - self._warp_costs(warps)
        return warps[[scores.argmax()]]

    def _tables(self, phrase: Utterance, warps: Floats) -> Floats:
        """For each warp, the frames' log-likelihoods under silence and every word's states."""
        n = len(phrase.spoken)
        frames = np.concatenate(phrase.features(warps).swapaxes(0, 1))
        blocks = np.array_split(frames, len(frames) // _BLOCK + 1)
        tables = np.vstack([self._emission.table(b) for b in blocks]).reshape(len(warps), n, -1)
        # Silence has no throat: how well it fits must not decide the warp.
        plain = tables[np.abs(warps - 1).argmin()]
        silence = np.maximum(plain[:, 0], plain.max(axis=1) - self._settings.stray_cost)
        tables[:, :, 0] = np.where(phrase.certain, plain[:, 0] - SILENCE_COST, silence)
        quickest = self.states // 2 + 1  # a shorter phrase is slowed down, or no word would fit
        return tables if n >= quickest else tables.repeat(-(-quickest // n), axis=1)

    def _warp_costs(self, warps: Floats) -> Floats:
        settings = self._settings
        return np.minimum(settings.warp_cost * np.log(warps) ** 2, settings.most_warp_cost)


def _choose(scores: list[float]) -> tuple[int, Floats]:
    return choose_word(scores, prior=np.full(len(scores), 1 / len(scores)), temperature=TEMPERATURE)


def _misfit(sounds: Floats, own: Floats, alignment: Ints) -> float:
    """How far the word's `own` states fall short of all the `sounds` together, along its path.

    Half is the average over frames, which notices a sound that the word lacks. Half is the
    average over states, which notices a part of the word that was hurried over or skipped.
    """
    t = np.flatnonzero(alignment >= 0)
    anything = _BLUR * normalize_logs(sounds[t] / _BLUR)[1]
    shortfall, x = anything[:, None] - own[t], alignment[t]
    distance = np.abs(x[:, None] - np.arange(own.shape[1]))
    by_state = np.average(shortfall, axis=0, weights=distance == distance.min(axis=0))
    by_chance = _BLUR * np.log(max(2, sounds.shape[1]))  # if every state fitted equally well
    return float((shortfall[np.arange(len(x)), x].mean() + by_state.mean()) / 2 / by_chance)


def _at_true_speed(rows: np.ndarray, frames: int) -> np.ndarray:
    return rows[:: len(rows) // frames]


def _words_on(path: Ints, states: int) -> list[tuple[int, int, int]]:
    """The words on a path through the loop: each one's number, first frame and end."""
    word, state = np.divmod(path - 1, states)  # silence becomes word −1
    changes = np.flatnonzero((np.diff(word) != 0) | (np.diff(state) < 0)) + 1
    edges = [0, *changes.tolist(), len(path)]
    return [(int(word[a]), a, b) for a, b in pairwise(edges) if word[a] >= 0]
