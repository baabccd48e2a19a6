"""What chapter 6 claims. Claims about recordings are checked on both collections of voices."""

import os
import re
from functools import cache
from itertools import product
from math import e, exp, log, log10, sqrt

import numpy as np
import pytest
import scipy.signal
from pytest import approx

import lessons_core as lc
from lessons_core import speech
from lessons_core.speech import chains, features, fsdd, training
from lessons_core.speech.utterance import listen
from tests.chapters.quoting import drawn, offered, quoter
from tests.chapters.running import chapter

NAME = "06_speech_recognizer"
says = quoter(NAME)
MEANS = {"up": np.array([0, 2]), "down": np.array([2, 0])}


@cache
def with_voices(kind):
    voices = speech.synthetic_voices()
    if kind == "real":
        if not os.environ.get(fsdd.VARIABLE):
            pytest.skip(f"{fsdd.VARIABLE} is not set")
        voices = speech.best_voices()
    if chapter(NAME).voices.synthetic == voices.synthetic:
        return chapter(NAME)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lessons_core.speech.best_voices", lambda: voices)
        return chapter.__wrapped__(NAME)


@pytest.fixture(
    params=["synthetic", pytest.param("real", marks=[pytest.mark.fsdd, pytest.mark.slow])]
)
def ch(request):
    return with_voices(request.param)


def result(explorer, **changes):
    extras = {"seed": 1, "progress": iter}
    defaults = explorer.arguments() | {n: offered(explorer, n)[1] for n in explorer.controls}
    return explorer.experiment(**{k: extras.get(k, v) for k, v in defaults.items()} | changes)


def percentages(plot):
    return [float(each) for each in re.findall(r"([\d.]+)%", plot.sentence)]


def costs(word, heard):
    """Of each path from the word's first state to its last."""
    paths = [[0] * i + [1] * (len(heard) - i) for i in range(len(heard) - 1, 0, -1)]
    return [((MEANS[word][path] - heard) ** 2).sum() / 2 for path in paths]


def test_the_collections(ch):
    says("in eight **synthetic** voices", "six men, each saying each digit 50 times")
    voices = ch.voices
    size = len(voices.speakers), len(voices.training + voices.test)
    assert size == ((8, 400) if voices.synthetic else (6, 6 * 10 * 50))
    assert not set(voices.training) & set(voices.test)


def test_frames_and_mels():
    says("200 samples", "80 samples (10 ms)", "129 frequencies", "26 overlapping", "48 of them")
    assert (features.WINDOW, features.HOP, features.BANDS) == (200, 80, 26)
    assert features.spectrogram(np.ones(4000)).shape == (48, 129)
    assert max(range(0, 4000 - 199, 80)) == 3760
    says("= 107$ mels", "only 28")
    assert np.diff(features.mels([300, 400, 3300, 3400]))[::2].round().tolist() == [107, 28]
    assert np.ptp(np.diff(features.mels(features.band_corners()))) < 1e-9


def test_seven_has_two_vowels_and_a_faint_start(ch):
    says("Two, one for each vowel", 'The "s" is faint at best')
    level = listen(speech.read_audio(ch.voices.clip("seven", ch.voices.speakers[0]))).power.sum(1)
    decibels = 10 * np.log10(np.convolve(level, np.ones(5), "same") / level.max() / 5)
    assert len(scipy.signal.find_peaks(decibels, height=-15, prominence=5)[0]) == 2
    assert decibels[:5].max() < -20


def test_cepstra(ch):
    says("sums to $B/2$", "$c_0 = 2$ and $c_1 = 0.707$", "a point in 26 dimensions", "Only $c_0$")
    assert features.cosines().T @ features.cosines() == approx(np.diag([26] + [13] * 25))
    pair = np.cos(np.pi * (np.arange(2) + 0.5) / 2)
    assert pair @ [3, 1] / 2 == approx(0.707, abs=5e-4)
    assert 2 + 2 * 0.707 * pair == approx([3, 1], abs=1e-3)
    heard = [listen(speech.read_audio(clip)) for clip in ch.voices.test[:60]]
    bands, spoken = heard[0].log_bands(), heard[0].spoken
    change = features.describe(bands + log(2), spoken) - features.describe(bands, spoken)
    assert change == approx(np.tile([log(2)] + [0] * 25, (len(bands), 1)))

    def correlation(tables):
        matrix = np.corrcoef(np.vstack(tables).T)
        return np.abs(matrix[np.triu_indices(len(matrix), 1)]).mean()

    says("far less correlated", "with all 26 the line meets every dot")
    cepstra = [each.features()[:, :13] for each in heard]
    assert correlation(cepstra) < correlation([each.log_bands() for each in heard]) / 2
    whole = result(ch.keep_the_outline, kept=26)
    assert drawn(whole, "rebuilt from 26 cepstra")[0] == approx(drawn(whole, "the marked frame")[0])
    assert (
        np.ptp(drawn(result(ch.keep_the_outline, kept=1), "rebuilt from 1 cepstrum")[0][:, 1]) == 0
    )


def test_the_chain(ch):
    says("16 states in a row", "**mixture** of four Gaussians", "= 161$ states", "four more rounds")
    model = ch.recognizer.models[0]
    assert (model.emission.weights.shape, training.ITERATIONS) == ((18, 4), 4)
    assert set(np.diff(np.argwhere(model.transition)).ravel()) == {0, 1, 2}
    loop = chains.word_loop(ch.recognizer.models, ch.recognizer._emission, word_cost=0)
    assert loop.transition.sum(axis=1) == approx(np.ones(161))


def test_the_tiny_language():
    says("| up | 0, 1, 1 | 0, 2, 2 | 2 |", "| down | 0, 0, 1 | 2, 2, 0 | 6 |", "= 0.982$")
    up, down = costs("up", [0, 0, 2]), costs("down", [0, 0, 2])
    assert (up, down) == ([0, 2], [6, 4])
    summed = sum(exp(-c) for c in up) / sum(exp(-c) for c in up + down)
    assert [1 / (1 + exp(-4)), summed] == approx([0.982] * 2, abs=5e-4)
    says("at cost 2", "two words if $C < 2$")
    assert costs("up", [0, 2, 0, 2]) == [2, 4, 2] and costs("up", [0, 2]) == [0]

    says("the means $0$ and $4/3$", "$A_{00} = 3/4$")
    take = [0, 0, 0, 0, 2, 2]
    first = lc.HMM([1, 0], [[0.5, 0.5], [0, 1]], lc.Gaussian([0, np.mean(take[3:])], [1, 1]))
    assert first.emission.means[1] == approx(4 / 3)
    assert lc.viterbi(first, take).path.tolist() == [0, 0, 0, 0, 1, 1]
    assert sum(m * 0.75 ** (m - 1) * 0.25 for m in range(1, 200)) == approx(4)


def test_other_arithmetic():
    says("has 44 digits", "or 2 points", "583, 1,750 and 2,917 Hz", "15 = 1.17$")
    assert int(100 * log10(e)) + 1 == 44
    assert (114 / 120, sqrt(0.95 * 0.05 / 120)) == approx((0.95, 0.02), abs=2e-4)
    formants = [round(odd * 350 / (4 * d)) for d, odd in product([0.175, 0.15], [1, 3, 5])]
    assert formants == [500, 1500, 2500, 583, 1750, 2917]


@pytest.mark.parametrize("word", ["zero", "four", "seven"])
def test_training_climbs_most_at_first(ch, word):
    says("The first gains the most", "neither aligning nor refitting can lower")
    steps = result(ch.learn_a_word, word=word)
    sentences = [steps.frame(i).sentence.replace("−", "-") for i in range(steps.count)]
    scores = [float(re.search(r"is (\S+) a frame", each)[1]) for each in sentences]
    single, mixtures = np.diff(np.reshape(scores, (2, 5)))
    assert single.argmax() == 0 and min(*single, *mixtures) >= 0


def test_leads_are_huge_and_the_last_word_lingers(ch):
    says("A lead of 100 is common", "lingers in whichever fits least badly")
    results = [ch.recognizer.recognize(clip) for clip in ch.voices.test[:60]]
    assert np.mean([np.diff(sorted(r.scores.values()))[-1] > 100 for r in results]) > 0.7

    def longest_stay(r, pick):
        path = r.alignments[pick(r.scores, key=r.scores.get)]
        return np.bincount(path[path >= 0]).max()

    assert np.median([longest_stay(r, min) / longest_stay(r, max) for r in results]) > 1.25


def test_noise_states_and_takes(ch):
    says("The noise. One state", "still gets most digits right", "even one take by each speaker")
    (one_state,) = percentages(result(ch.confusions, decibels=None, states=1))
    (one_take,) = percentages(result(ch.confusions, decibels=None, training_takes=1))
    noisy = result(ch.confusions, decibels=0)
    assert percentages(noisy)[0] < one_state and one_state > 70 and one_take > 90
    says("They gather in a few cells")
    axes = noisy.layout.make_axes()
    noisy.draw(*axes)
    wrong = sorted(int(t.get_text()) for t in axes[0].texts if t.get_fontweight() == "bold")
    assert sum(wrong[-9:]) > sum(wrong) / 2  # a tenth of the cells off the diagonal


def test_the_best_warp_follows_the_voice(ch):
    says("the peak of the true word's score follows it")
    plots = [result(ch.smaller_throat, faster=faster) for faster in (1, 1.2, 1.4)]
    peaks = [max(drawn(plot, "“seven”")[0].tolist(), key=lambda p: p[1])[0] for plot in plots]
    assert peaks == approx([1, 1.2, 1.4], abs=0.11) and np.diff(peaks).min() > 0


@pytest.mark.slow
def test_real_strangers_do_worse(ch):
    says("voices lose almost nothing", "lose about one word in ten", "one or two words in ten")
    plot = result(ch.strangers)
    known, unseen = (drawn(plot, label)[0][:, 1] for label in ("known", "unseen"))
    lost = known - unseen
    if ch.voices.synthetic:
        assert lost.mean() < 3
    else:
        assert 7 < lost.mean() < 13 and lost.min() < 5 and 10 <= lost.max() < 25


def test_the_word_cost_deletes_and_inserts(ch):
    says("A high cost causes *deletions*", "causes *insertions*")

    def found(cost):
        plots = [result(ch.a_string_of_digits, word_cost=cost, seed=seed) for seed in range(4)]
        return sum(len(plot.sentence.split("“")[1].split("”")[0].split()) for plot in plots)

    assert found(2000) < found(80) == 16 < found(-500)


@pytest.mark.fsdd
@pytest.mark.slow
def test_synthetic_training_often_fails_on_people():
    says("has never heard a human being, and will often be wrong")
    real, synthetic = with_voices("real"), with_voices("synthetic")
    assert real.accuracy(synthetic.recognizer, real.voices.test) < 0.8
