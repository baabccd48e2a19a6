"""What chapter 6 claims. Claims about recordings are checked on both collections of voices."""

import os
import re
from functools import cache
from math import exp, log

import numpy as np
import pytest
import scipy.signal
from pytest import approx

import lessons_core as lc
from lessons_core import speech
from lessons_core.hmm import best_path, costs_to_go
from lessons_core.speech import adaptation, digits, features, fsdd
from lessons_core.speech.recognizer import TEMPERATURE, WARPS
from tests.chapters.quoting import answer_to, drawn, offered, quoter
from tests.chapters.running import chapter, turns

NAME = "06_speech_recognizer"
says = quoter(NAME)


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
        patch.setattr(digits, "best_voices", lambda: voices)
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


def table(word, heard):
    return word.emission.log_likelihoods(heard)


def test_the_collections(ch):
    says("in eight **synthetic** voices", "six men, each saying each digit 50 times")
    voices = ch.voices
    size = len(voices.speakers), len(voices.training + voices.test)
    assert size == ((8, 400) if voices.synthetic else (6, 6 * 10 * 50))
    assert not set(voices.training) & set(voices.test)
    crowd = len({path.stem.split("_")[0] for path in digits.CROWD.glob("*.ogg")})
    says(f"on {crowd + len(speech.synthetic_voices().speakers)} synthetic voices")


def test_frames_and_mels():
    says(
        "200 samples", "80 samples (10 ms)", "$256/2 + 1 = 129$ frequencies", "$B = 26$ overlapping"
    )
    says("0, 80, ..., 3,760, so there are 48 of them", "Mark 28 *corners*")
    assert speech.spectrogram([1] * 4000).shape == (48, 129)
    clicks = [np.arange(4000) == i for i in (3759, 3760, 3959, 3960)]
    assert [speech.spectrogram(click)[-1].any() for click in clicks] == [False, True, True, False]
    says("$1127 \\log(1 + f / 700)$", "Each band's weights sum to 1")
    corners = speech.mel_corners()
    assert np.diff(np.log(1 + corners / 700), 2) == approx(np.zeros(26))
    assert speech.mel_filters(corners).sum(axis=0) == approx(np.ones(26))
    # With a corner at every mel, the corners between two frequencies count the mels between them.
    every_mel = speech.mel_corners(2254 - 1, 0, 700 * (exp(2) - 1))
    low, _, high = np.diff(np.interp([300, 400, 3300, 3400], every_mel, range(len(every_mel))))
    says(f"= {low:.0f}$ mels", f"only {high:.0f}.")


def test_seven_has_two_vowels_and_a_faint_start(ch):
    assert answer_to(NAME, "darkest").value == "The two vowels"
    says("The “s” is faint at best", "differ a hundredfold")
    level = speech.find_speech(
        speech.read_audio(ch.voices.clip("seven", ch.voices.speakers[0]))
    ).power.sum(1)
    decibels = 10 * np.log10(np.convolve(level, np.ones(5), "same") / level.max() / 5)
    assert len(scipy.signal.find_peaks(decibels, height=-15, prominence=5)[0]) == 2
    assert decibels[:5].max() < -20


def test_cepstra(ch):
    says("sums to $B/2$", "a point in 26 dimensions", "Only $c_0$")
    cosines = 26 * speech.cepstra(np.eye(26), kept=26)
    assert cosines.T @ cosines == approx(np.diag([26] + [13] * 25))
    c = speech.cepstra([3, 1], kept=2)
    says(f"$c_0 = {c[0]:g}$ and $c_1 = {c[1]:.3f}$", "which is 3 and 1 again")
    assert speech.rebuilt_bands(c, B=2) == approx([3, 1])
    heard = [speech.find_speech(speech.read_audio(clip)) for clip in ch.voices.test[:60]]
    bands, spoken = heard[0].log_bands(), heard[0].spoken
    change = features.describe(bands + log(2), spoken, 0.7) - features.describe(bands, spoken, 0.7)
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
    says("$K = 16$ states in a row", "**mixture** of a few Gaussians", "$s = 0.2$")
    model = ch.recognizer.models[0]
    assert len(model.emission) == 18
    says("the deltas of the deltas", "and full covariances")
    assert model.emission.components.covariances.shape[1:] == (3 * 13, 3 * 13)
    A, a = model.transition, model.transition.diagonal()[1:-1]
    says("states $K - 1$ and $K$ have $s = 0$")
    s = np.array([0.2] * 14 + [0, 0])
    assert A.diagonal(1)[1:] == approx((1 - a) * (1 - s))
    assert A.diagonal(2)[1:] == approx(((1 - a) * s)[:-1])
    assert set(np.diff(np.argwhere(A)).ravel()) == {0, 1, 2}
    says("kept between 0.3 and 0.95", "tries seven values")
    assert a.min() >= 0.3 and a.max() <= 0.95 and len(WARPS) == 7
    start, d = speech.word_loop(ch.recognizer.models, 0)
    says(f"= {len(start)}$ states", "entering a word costs $\\log 10 + C$")
    assert np.exp(-np.vstack([start, d])).sum(axis=1) == approx(np.ones(162))
    start, _ = speech.word_loop(ch.recognizer.models, 5)
    assert start[1] - start[0] == approx(log(10) + 5)


def test_the_tiny_language():
    up, down = (chapter(NAME).tiny_word(means) for means in ([0, 2], [2, 0]))
    _, (perfect,) = speech.align(up, [table(up, [0, 0, 2])])
    costs = {}
    for name, word in {"up": up, "down": down}.items():
        for x in [1, 1, 2], [1, 2, 2]:
            only_this_path = np.where(np.eye(4)[x], table(word, [0, 0, 2]), -np.inf)
            costs[name, x[1]] = cost = perfect - speech.align(word, [only_this_path])[1][0]
            means = ", ".join(f"{mean:g}" for mean in word.emission.means[x, 0])
            says(f"| {name} | {str(x)[1:-1]} | {means} | {cost:z.0f} |")
    (path,), (score,) = speech.align(down, [table(down, [0, 0, 2])])
    says(f"they too differ by {perfect - score:.0f}.")
    assert path.tolist() == [1, 2, 2]
    best, posterior = speech.choose_word([perfect, score], [0.5, 0.5])
    says(f"= {posterior[best]:.3f}$")


def test_the_turn_at_aligning_agrees_with_the_library():
    up = chapter(NAME).tiny_word([0, 2])
    _, (perfect,) = speech.align(up, [table(up, [0, 0, 0, 2, 2])])
    for task in turns(NAME)["align_a_word"].versions:
        y = [int(each) for each in re.search(r"y = \((.*)\)", task.text)[1].split(",")]
        assert task.blanks["cost"].answer.value == approx(
            perfect - speech.align(up, [table(up, y)])[1][0]
        )


def test_two_tiny_words_or_one():
    says("at cost 2", "charges another $\\log 2$")
    up, down = (chapter(NAME).tiny_word(means) for means in ([0, 2], [2, 0]))
    c = -np.hstack([table(up, [0, 2, 0, 2])[:, :3], table(down, [0, 2, 0, 2])[:, 1:3]])

    def heard(C):
        start, d = speech.word_loop([up, down], C - log(2))
        return best_path(start, d, costs_to_go(d, c)).tolist()

    threshold = next(C for C in np.arange(0, 3, 0.002) if heard(C) != [1, 2, 1, 2])
    says(f"$C < 2 - \\log 2 = {threshold:.2f}$")
    assert heard(threshold) in ([1, 2, 2, 2], [1, 1, 1, 2])


def test_training_a_tiny_word():
    says(
        "the means $0$ and $4/3$",
        "The means become 0 and 2",
        "$a_1 = 3/4$",
        "lasts $1 / (1 - a_i)$ frames",
    )
    take = [0, 0, 0, 0, 2, 2]
    word = speech.left_to_right([0.5, 0.5], lc.Gaussian([99, 0, 0, 99], [1] * 4).with_floor([1]))
    cut = speech.refit_word(word, take, [[1, 1, 1, 2, 2, 2]])
    assert cut.emission.means[1:3, 0] == approx([0, 4 / 3])
    (_, (path,), _), (trained, _, _) = speech.train_word(cut, [take], rounds=1)
    assert path.tolist() == [1, 1, 1, 1, 2, 2]
    assert trained.emission.means[1:3, 0] == approx([0, 2])
    assert trained.transition[1, 1] == 3 / 4
    stays = [np.sum(trained.sample(60, seed)[0] == 1) for seed in range(400)]
    assert np.mean([frames for frames in stays if frames]) == approx(4, abs=0.5)


def test_temperature_and_adapting():
    _, (chance, _) = speech.choose_word([50, 0], [0.5, 0.5], TEMPERATURE)
    says(f"probabilities use {TEMPERATURE},", "a lead of 50 now means")
    says(f"odds of $\\exp {50 / TEMPERATURE:g}$, or a probability of {chance:.2f}")
    result = speech.Recognition("a", {"a": 50, "b": 0}, 1, 0, False, {})
    assert result.probabilities["a"] == approx(chance)
    mean = speech.adapt_means([[0]], [[4], [5], [6]], [[1]] * 3, tau=2).item()
    says(f"moves to $15 / 5 = {mean:g}$", f"with $\\tau = {adaptation.PRIOR_FRAMES}$")


def test_seven_backwards_is_doubted(ch):
    says('Play "seven" backwards: that is usually caught')
    plots = [result(ch.which_word, speaker=each, played=-1) for each in ch.voices.speakers]
    assert np.mean(["doubts" in plot.sentence for plot in plots]) > 0.5
    assert "doubts" in result(ch.which_word, played=-1).sentence
    assert "doubts" not in result(ch.which_word).sentence


def test_the_spread_of_an_accuracy():
    says("114 of 120 recordings are right, it is 95%")
    _, right = lc.HMM([1], [[1]], lc.Categorical([[0.05, 0.95]])).sample(120 * 500, seed=0)
    says(f"or {100 * right.reshape(500, 120).mean(axis=1).std():.0f} points")


def test_a_shorter_throat_is_the_warp_that_restores_its_bands():
    """Each formant of each tube falls in the same band, once the bands are moved."""
    bands = []
    for cm, warp in (17.5, 1), (15, 17.5 / 15):
        formants = [odd * 350 / (4 * cm / 100) for odd in (1, 3, 5)]
        says("{} cm resonates at {:,.0f}, {:,.0f} and {:,.0f} Hz".format(cm, *formants))
        tones = np.sin(2 * np.pi * np.outer(formants, np.arange(200)) / speech.RATE)
        bands.append(
            [(speech.spectrogram(t) @ features.warped_filters(warp)).argmax() for t in tones]
        )
    says("350 m/s", f"= 17.5 / 15 = {warp:.2f}$")
    assert bands[0] == bands[1]


@pytest.mark.parametrize("word", ["zero", "four", "seven"])
def test_training_climbs_most_at_first(ch, word):
    assert answer_to(NAME, "gain the most").value == "The first"
    says("neither aligning nor refitting can lower", "four more rounds")
    steps = result(ch.learn_a_word, word=word)
    sentences = [steps.frame(i).sentence.replace("−", "-") for i in range(steps.count)]
    scores = [float(re.search(r"is (\S+) a frame", each)[1]) for each in sentences]
    single, mixtures = np.diff(np.reshape(scores, (2, 5)))
    assert single.argmax() == 0 and min(*single, *mixtures) >= 0


def test_leads_are_huge_and_the_last_word_hurries(ch):
    says("Most leads are above 100", "hurries through the states that fit nothing")
    results = [ch.recognizer.recognize(clip) for clip in ch.voices.test[:60]]
    lead = np.median([np.diff(sorted(r.scores.values()))[-1] for r in results])
    assert lead > 100 and speech.choose_word([100, 0], [0.5, 0.5])[1][1] == approx(
        10**-43.43, 0.01, 0
    )
    says("$\\exp 100$ has 44 digits", "Over $10^{40}$ to one")
    says("a lead of only 7, which one or two frames", "each Gaussian only a frame or so")
    frames = np.median([np.sum(r.alignment >= 0) for r in results])
    assert 2 * lead / frames > 7
    assert 0.5 < frames / ch.recognizer.models[0].emission.weights[1:-1].size < 2

    def hurried(r, pick):
        path = r.alignments[pick(r.scores, key=r.scores.get)]
        return (np.bincount(path[path >= 0]) <= 1).sum()

    assert np.median([hurried(r, min) - hurried(r, max) for r in results]) > 3


def test_noise_states_and_takes(ch):
    assert answer_to(NAME, "more harm").value == "The noise"
    says("still gets most digits right", "even one take by each speaker")
    (one_state,) = percentages(result(ch.confusions, decibels=None, states=1))
    (one_take,) = percentages(result(ch.confusions, decibels=None, training_takes=1))
    noisy = result(ch.confusions, decibels=0)
    assert percentages(noisy)[0] < one_state and one_state > 70 and one_take > 90
    says("They gather in a few cells")
    axes = noisy.layout.make_axes()
    noisy.draw(*axes)
    wrong = sorted(int(t.get_text()) for t in axes[0].texts if t.get_fontweight() == "bold")
    assert sum(wrong[-9:]) > sum(wrong) / 3  # a tenth of the cells off the diagonal


def test_the_best_warp_follows_the_voice(ch):
    says("the peak of the true word's score follows them", "The figure tries six warps")
    plots = [result(ch.smaller_throat, faster=faster) for faster in (1, 1.2, 1.4)]
    assert len(drawn(plots[0], "“seven”")[0]) == 6
    peaks = [max(drawn(plot, "“seven”")[0].tolist(), key=lambda p: p[1])[0] for plot in plots]
    assert peaks == approx([1, 1.2, 1.4], abs=0.11) and np.diff(peaks).min() > 0


@pytest.mark.slow
def test_real_strangers_do_worse(ch):
    says("voices lose almost nothing", "some strangers lose almost nothing")
    assert answer_to(NAME, "on a sixth").value == "About one word in ten"
    plot = result(ch.strangers)
    known, unseen = (drawn(plot, label)[0][:, 1] for label in ("known", "unseen"))
    lost = known - unseen
    if ch.voices.synthetic:
        assert lost.mean() < 3
    else:
        assert 7 < lost.mean() < 13 and lost.min() < 5 and 10 <= lost.max() < 25


def test_the_word_cost_deletes_and_inserts(ch):
    assert answer_to(NAME, "high word cost").value == "Deletions"
    says("causes *insertions*")

    def found(cost):
        plots = [result(ch.a_string_of_digits, word_cost=cost, seed=seed) for seed in range(4)]
        return sum(len(plot.sentence.split("“")[1].split("”")[0].split()) for plot in plots)

    assert found(2000) < found(80) == 16 < found(-500)


@pytest.mark.fsdd
@pytest.mark.slow
def test_the_built_in_recognizer_on_strangers():
    says("over nine in ten of a stranger's digits")
    real = with_voices("real")
    assert real.accuracy(speech.digit_recognizer(real_voices=False), real.voices.test) > 0.9
