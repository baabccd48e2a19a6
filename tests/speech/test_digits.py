"""The recognizer that the reader is given: its voices, other sounds, doubt and adapting."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import norm

import lessons_core as lc
from lessons_core import speech
from lessons_core.speech import digits, features, fsdd
from tests.speech import noises
from tests.speech.rooms import accuracy, raised, trained_on

NOISES = [noises.beep, noises.breath, noises.clicks]


@pytest.fixture(scope="module")
def built_in():
    return speech.digit_recognizer(real_voices=False)


def backwards(clip):
    return speech.from_samples(speech.read_audio(clip).samples[::-1], 8000)


def test_the_voices_and_the_model_take_under_five_megabytes():
    files = [p for p in digits.CROWD.parent.rglob("*.*") if p.suffix != ".pyc"]
    assert sum(path.stat().st_size for path in files) < 5_000_000


def test_it_is_ready_without_training(voices, monkeypatch, tmp_path):
    monkeypatch.delenv(fsdd.VARIABLE, raising=False)
    monkeypatch.setattr(fsdd, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(digits, "train", None)
    assert accuracy(speech.digit_recognizer(), voices.test[::3]) >= 0.95


@pytest.mark.slow
def test_the_built_in_model_is_what_training_gives_today(voices, built_in):
    """If it is not, run lessons_core.speech.synthetic.make_crowd. Decoders differ a little."""
    fresh = digits.train_digits()
    old, new = (
        [m.recognize(c).scores[c.word] for c in voices.test[:40]] for m in (built_in, fresh)
    )
    assert fresh.front_end == built_in.front_end
    assert np.mean(new) == approx(np.mean(old), rel=0.03)


def test_real_voices_are_learned_once(voices, recognizer, monkeypatch, tmp_path):
    """Two files under the dataset's names stand in for it, and a list for the training."""
    for take in (0, 5):
        (tmp_path / f"0_ann_{take}.wav").write_bytes(speech.read_audio(voices.test[0]).to_wav())
    heard = []
    monkeypatch.setenv(fsdd.VARIABLE, str(tmp_path))
    monkeypatch.setattr(digits, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(digits, "train_digits", lambda clips, _: heard.extend(clips) or recognizer)
    first, second = speech.digit_recognizer(), speech.digit_recognizer()
    assert [Path(clip).name for clip in heard] == ["0_ann_5.wav"]  # and no test take
    assert second.recognize(voices.test[1]).scores == first.recognize(voices.test[1]).scores
    next((tmp_path / "cache").iterdir()).write_bytes(b"PK damaged")
    assert speech.digit_recognizer().words == first.words and len(heard) == 2


@pytest.mark.parametrize("sound", NOISES)
def test_another_sound_alone_is_no_speech(sound, built_in):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        with pytest.raises(lc.InputError, match="no speech"):
            built_in.recognize(noises.in_a_quiet_room(rng, sound(rng)))


@pytest.mark.parametrize("gap", [0.1, 0.5])
@pytest.mark.parametrize("sound", NOISES)
def test_another_sound_before_the_words_is_passed_over(sound, gap, voices, recognizer):
    rng = np.random.default_rng(0)
    for word, speaker in zip(speech.DIGITS, voices.speakers, strict=False):
        said = [voices.clip(word, speaker), voices.clip("nine", speaker)]
        one, two = (noises.in_a_quiet_room(rng, sound(rng), *said[:n], gap=gap) for n in (1, 2))
        assert recognizer.recognize(one).word == word
        assert recognizer.transcribe(two).words == [word, "nine"]


def test_a_muffled_microphone_moves_the_features_little(voices):
    """Most of what a filter adds to the cepstra is taken away again, from the level c₀ too."""
    heard = speech.find_speech(voices.clip("five", "low1"))
    bands = np.maximum(heard.log_bands(), -6)
    muffled, loud = bands - np.linspace(0, 4, 26), heard.certain
    plain = speech.cepstra(muffled) - speech.cepstra(bands)
    before, after = (features.describe(e, heard.spoken, 0.7, True) for e in (bands, muffled))
    assert (after - before)[loud, :2] == approx(0.3 * plain[loud, :2], abs=0.05)


def test_the_room_after_a_word_does_not_change_its_vowel():
    vowel, room = np.tile(np.linspace(1, -5, 26), (20, 1)), np.full((20, 26), -10.0)
    alone, followed = (
        features.describe(e, np.ones(len(e), bool), 0.7, True)[0]
        for e in (vowel, np.vstack([vowel, room]))
    )
    assert followed == approx(alone, abs=0.01)


def test_the_acceleration_of_a_parabola_is_its_second_derivative():
    c = np.arange(30.0)[:, None] ** 2 * np.linspace(-1, 1, 13)
    described = features.with_accelerations(np.hstack([c, speech.deltas(c)]))
    assert described[5:-5, 26:] == approx(np.tile(2 * np.linspace(-1, 1, 13), (20, 1)))


def test_full_covariances_keep_to_the_floor_in_every_direction():
    on_a_line = np.outer([-3, 0, 3], [1, 1])
    floored = lc.Gaussian([[0, 0]], [np.eye(2)]).with_floor([0.5, 0.5])
    (covariance,) = floored.refit(on_a_line, np.ones((3, 1))).covariances
    assert np.linalg.eigvalsh(covariance) == approx([0.5, 12])


@pytest.mark.parametrize(("front_end", "size"), [(1, 0.364856), (2, 0.388340), (3, 0.374699)])
def test_a_front_end_that_may_have_been_saved_never_changes(front_end, size, voices):
    heard = speech.find_speech(speech.with_noise(voices.clip("six", "low1"), 20), front_end)
    assert np.abs(heard.features()).mean() == approx(size, abs=1e-5)


def test_the_shared_warp_follows_a_smaller_throat(voices, built_in):
    clips = [voices.clip(word, "high1") for word in speech.DIGITS]
    plain, high = ([built_in.recognize(raised(c, f)).warp for c in clips] for f in (1, 1.35))
    assert np.median(high) > np.median(plain) + 0.1


def test_what_is_none_of_its_words_is_doubted(voices, recognizer):
    clips = [clip for clip in voices.test if clip.word in ("zero", "four", "seven")][::2]
    assert not any(recognizer.recognize(clip).doubtful for clip in clips)
    assert np.mean([recognizer.recognize(backwards(clip)).doubtful for clip in clips]) > 0.5


def test_a_small_vocabulary_doubts_too(voices):
    three = trained_on([clip for clip in voices.training if clip.digit < 3])
    doubted = np.array([[c.digit < 3, three.recognize(c).doubtful] for c in voices.test[:80]])
    assert doubted[doubted[:, 0], 1].mean() < 0.1 and doubted[~doubted[:, 0], 1].mean() > 0.5


@given(st.floats(-5, 5), st.floats(0.1, 9), st.lists(st.floats(-5, 5), min_size=1, max_size=6))
def test_an_adapted_mean_is_the_peak_of_the_posterior(old, tau, frames):
    grid, y = np.linspace(-5, 5, 2001), np.array(frames)[:, None]
    posterior = norm.logpdf(grid, old, 2 / np.sqrt(tau)) + norm.logpdf(y, grid, 2).sum(axis=0)
    means = speech.adapt_means([[old], [7]], y.tolist(), [[1, 0]] * len(y), tau)
    assert means[:, 0] == approx([grid[posterior.argmax()], 7], abs=0.005)


def test_adapting_teaches_a_way_of_speaking(voices, built_in, tmp_path):
    """This speaker says every digit backwards."""
    takes = speech.first_takes([c for c in voices.training if c.speaker == "high2"], 1)
    tests = [clip for clip in voices.test if clip.speaker == "high2"]
    before = accuracy(built_in, tests, backwards)
    lc.save(built_in.adapt(map(backwards, takes), (c.word for c in takes)), tmp_path / "mine.npz")
    assert accuracy(lc.load(tmp_path / "mine.npz"), tests, backwards) >= 0.9 > 0.6 > before
    assert accuracy(built_in, tests, backwards) == before


def test_adapting_moves_only_the_means_of_the_words_that_were_said(voices, built_in):
    adapted = built_in.adapt([voices.clip("zero", "low1")], ["zero"])
    old, new = (each.models[0].emission.components for each in (built_in, adapted))
    assert np.array_equal(old.covariances, new.covariances) and (old.means != new.means).any()
    assert adapted.models[1:] == built_in.models[1:]


def test_a_recognizer_of_the_first_release_keeps_its_front_end(tmp_path):
    folder = Path(__file__).parents[1] / "released/models"
    lc.save(
        lc.load(folder / "recognizer.npz").adapt([folder / "one.flac"], ["one"]), tmp_path / "a"
    )
    again = lc.load(tmp_path / "a")
    assert again.front_end == 1 and again.recognize(folder / "four.flac").word == "four"


@pytest.mark.parametrize(
    ("paths", "words", "cause"),
    [
        (["a.wav"], ["ten"], "does not know the word 'ten'"),
        ([], [], "0 recordings"),
        (["absent.wav"], ["one"], "Cannot read absent.wav"),
    ],
)
def test_bad_input_to_adapt(paths, words, cause, built_in):
    with pytest.raises(lc.InputError, match=cause):
        built_in.adapt(paths, words)
