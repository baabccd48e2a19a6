"""Which word, or which string of words, explains a recording best."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..inference.arrays import Floats, Ints, normalize_logs
from ..inference.families.mixtures import Mixtures
from ..inference.hmm import HMM
from ..inference.viterbi import best_paths
from . import chains
from .audio import Audio, read_audio
from .features import CEPSTRA
from .utterance import Utterance, listen

MOST_STATES = 4000
WARPS = (0.94, 1.0, 1.06, 1.13, 1.2)
WARP_COST = 300.0  # times the squared log of the warp: an unusual throat needs some evidence
SILENCE_COST = 30.0  # for each frame of speech that a path passes off as silence


@dataclass(frozen=True)
class Recognition:
    """`scores` holds each word's best log-probability, together with the recording.

    `alignment[t]` is the chosen word's state in frame t, counted from 0, or −1 for silence.
    `warp` is how much higher than in training the voice's resonances were taken to be.
    """

    word: str
    scores: dict[str, float]
    alignment: Ints = field(repr=False)
    warp: float

    @property
    def probabilities(self) -> dict[str, float]:
        """Bayes' rule, with equal priors. It is overconfident: frames are not independent."""
        table = np.array([list(self.scores.values())])
        normalize_logs(table)
        return dict(zip(self.scores, table[0].tolist(), strict=True))


@dataclass(frozen=True)
class Transcription:
    """`times[i]` holds the seconds at which `words[i]` starts and ends."""

    words: list[str]
    times: list[tuple[float, float]]


class Recognizer:
    """`models[i]` is the HMM of `words[i]`. Its first and last states are the shared silence."""

    def __init__(self, words: Sequence[str], models: Sequence[HMM]) -> None:
        self.words, self.models = list(words), list(models)
        if not 0 < len(set(self.words)) == len(self.words) == len(self.models):
            raise ValueError("A recognizer needs distinct words, and one model for each.")
        emissions = [m.emission for m in self.models if isinstance(m.emission, Mixtures)]
        if len(emissions) < len(self.models) or len({e.weights.shape for e in emissions}) > 1:
            raise ValueError("The word models must be of one size, and emit from mixtures.")
        self.states = len(emissions[0]) - 2
        sounds = [each.mixture(j + 1) for each in emissions for j in range(self.states)]
        self._emission = Mixtures.of([emissions[0].mixture(0), *sounds])
        self._emission.check(np.zeros((1, 2 * CEPSTRA)))

    def __repr__(self) -> str:
        return f"<Recognizer of {', '.join(self.words)}>"

    def recognize(self, audio: Audio, warps: Sequence[float] = WARPS) -> Recognition:
        """The one word that is said in a recording."""
        utterance = listen(read_audio(audio))
        phrase = utterance.main_phrase()
        tables = self._tables(utterance.take(phrase), warps)
        n = len(tables[0])
        table, edges = np.vstack(tables), n * np.arange(len(warps) + 1)
        paths, scores = [], np.empty((len(self.words), len(warps)))
        for w, model in enumerate(self.models):
            columns = [0, *range(1 + w * self.states, 1 + (w + 1) * self.states), 0]
            path, scores[w] = best_paths(model, chains.must_finish(table[:, columns], edges), edges)
            paths.append(path.reshape(len(warps), n))
        scores -= WARP_COST * np.log(warps) ** 2
        best, warp = divmod(int(scores.argmax()), len(warps))
        alignment = np.full(len(utterance.spoken), -1)
        path = paths[best][warp][:: n // (phrase.stop - phrase.start)]
        alignment[phrase] = np.where(path > self.states, 0, path) - 1
        by_word = dict(zip(self.words, scores.max(axis=1).tolist(), strict=True))
        return Recognition(self.words[best], by_word, alignment, warps[warp])

    def transcribe(self, audio: Audio, word_cost: float | None = None) -> Transcription:
        """The words that are said in a recording, however many there are."""
        word_cost = chains.WORD_COST if word_cost is None else word_cost
        utterance = listen(read_audio(audio))
        loop = chains.word_loop(self.models, self._emission, word_cost)
        words, times = [], []
        for phrase in utterance.phrases():
            path = self._through(loop, utterance.take(phrase))
            for w, first, last in chains.visits(path, self.states):
                words.append(self.words[w])
                times.append(((phrase.start + first) / 100, (phrase.start + last) / 100))
        return Transcription(words, times)

    def _through(self, loop: HMM, phrase: Utterance) -> Ints:
        best = []
        for warp, table in zip(WARPS, self._tables(phrase, WARPS), strict=True):
            table[-1, np.arange(table.shape[1]) % self.states > 0] = -np.inf
            path, score = best_paths(loop, table, np.array([0, len(table)]))
            best.append((score[0] - WARP_COST * np.log(warp) ** 2, path))
        return max(best, key=lambda each: each[0])[1][:: len(table) // len(phrase.spoken)]

    def _tables(self, phrase: Utterance, warps: Sequence[float]) -> list[Floats]:
        """For each warp, the log-likelihood of each frame under silence and every word's states."""
        tables = [self._emission.table(phrase.features(warp)) for warp in warps]
        # Silence has no throat: how well it fits must not decide the warp.
        silence = tables[np.abs(np.log(warps)).argmin()][:, 0] - SILENCE_COST * phrase.spoken
        slower = -(-chains.fewest_frames(self.states) // len(silence))
        for table in tables:
            table[:, 0] = silence
        return [table.repeat(slower, axis=0) for table in tables]
