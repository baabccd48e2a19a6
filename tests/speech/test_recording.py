"""The recorder's half in the kernel. tests/browser has the other half."""

import io
import json
from zipfile import ZipFile

import numpy as np
import pytest

import lessons_core as lc
from lessons_core import speech
from lessons_core.data import storage
from lessons_core.display.speech import Listener, Trainer, saved_takes
from lessons_core.display.speech.vocabulary import split_words, words_named


def record(studio, samples):
    message = {"name": "The recording", "rate": 8000}
    studio.recorder._handle_custom_msg(message, [memoryview(np.float32(samples).tobytes())])


def upload(studio, files):
    for i, (name, content) in enumerate(files.items()):
        message = {"name": name, "follows": i > 0, "more": i < len(files) - 1}
        studio.recorder._handle_custom_msg(message, [memoryview(content)])


def words_of(trainer):
    return [word for word, _ in trainer.takes]


@pytest.fixture
def wav(said):
    return speech.from_samples(said("one"), 8000).to_wav()


@pytest.fixture
def said(voices):
    return lambda *words: speech.joined([voices.clip(w, "high1") for w in words], 0.1).samples


def test_one_word_or_several(recognizer, said):
    listener = Listener(recognizer)
    record(listener, said("four"))
    assert "hears “four”" in listener.screen.sentence and "several" not in listener.screen.sentence
    record(listener, said("two", "eight"))
    assert "2 words, “two eight”: choose" in listener.screen.sentence
    record(listener, said("four", "one", "five", "nine", "two"))
    assert "5 words, “four one five nine two”: choose" in listener.screen.sentence
    listener.mode.value = "several words"
    assert "hears “four one five nine two”" in listener.screen.sentence
    assert listener.player.labels == ["the recording"]
    record(listener, np.zeros(8000))
    assert "completely silent" in listener.screen.sentence
    assert listener.player.labels == []


def test_teaching_undoing_and_changing_the_words(said):
    trainer = Trainer("$a$, <b>")
    record(trainer, np.zeros(8000))
    assert not trainer.takes
    for word in ["one", "two"] * 3:
        assert trainer.recognizer is None
        record(trainer, said(word))
    record(trainer, said("two"))
    assert "hears “<b>”" in trainer.screen.sentence
    trainer.undo.click()
    assert "Say <b>&lt;b&gt;</b> (take 3 of 3; 1 to go)" in trainer.prompt.value
    record(trainer, said("two"))
    trainer.vocabulary.value = "$a$"
    record(trainer, said("two"))
    assert "2 to 50 words" in trainer.screen.sentence
    trainer.vocabulary.value = "<b> $a$"
    assert sorted(trainer.recognizer.words) == ["$a$", "<b>"]


@pytest.mark.parametrize(
    ("words", "name", "word"),
    [
        ("go, go back, 7", "Go_Back2.wav", "go back"),
        ("go, go back, 7", "my go 7.wav", "go"),
        ("go, go back, 7", "mango 1.wav", None),
        ("1, 2, 3", "2_1.wav", "2"),
        ("1, 2, 3", "3_george_2.wav", "3"),
        ("1, 2, 12", "12 (1).wav", "12"),
        ("1, 2, 3", "Recording (2).m4a", None),
        ("channel 1, channel 2", "channel2-1.wav", "channel 2"),
        ("channel 1, channel 2", "channel_1_2.wav", "channel 1"),
        ("はい、いいえ", "いいえ２.wav", "いいえ"),
        ("نعم، لا", "لا_1.wav", "لا"),
        ("हाँ, है", "है_1.wav", "है"),
        ("café; cafe", "cafe\u0301_1.wav", "café"),
        ("left, right", "left or right.wav", None),
    ],
)
def test_the_word_that_a_file_is_named_after(words, name, word):
    named, certain = words_named(name, split_words(words))
    assert (named[0] if certain else None) == word


def test_an_upload_is_kept_whole_or_not_at_all(wav):
    trainer = Trainer("1, 2, 3")
    upload(trainer, {"3_1.wav": wav, "broken.wav": b"", "2_1.wav": wav})
    assert "broken.wav" in trainer.screen.sentence and not trainer.takes
    upload(trainer, {"3_1.wav": wav, "2_1.wav": wav})
    upload(trainer, {"memo.wav": wav})
    assert words_of(trainer) == ["3", "2", "1"]


def test_it_asks_before_it_deals_files_out(wav):
    trainer = Trainer("a, b, c")
    upload(trainer, {"x.wav": wav, "a_1.wav": wav, "y.wav": wav})
    assert "x.wav and 1 more? Is it “b”, then “c”?" in trainer.screen.sentence
    assert not trainer.takes
    trainer.accept.click()
    assert words_of(trainer) == ["b", "a", "c"]
    assert trainer.accept.layout.display == "none"


@pytest.mark.parametrize("unzip", [False, True])
def test_saved_recordings_come_back_under_their_words(unzip, said):
    words = ["C++", "C#", "हाँ", "don't go", "1/2", "\U0001f44d" * 100]
    sound = speech.from_samples(said("one"), 8000)
    files = {"recordings (1).zip": saved_takes.to_zip([(word, sound) for word in words])}
    if unzip:
        archive = ZipFile(io.BytesIO(*files.values()))
        files = {f"left_{i}.wav": archive.read(n) for i, n in enumerate(archive.namelist())}
    trainer = Trainer("left, right, stop")
    for _ in range(2):
        upload(trainer, files)
        assert words_of(trainer) == split_words(trainer.vocabulary.value) == words
    assert "here already" in trainer.screen.sentence


def test_recordings_that_cannot_be_taken_back(said, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(saved_takes, "VERSION", 3)
        newer = saved_takes.to_zip([("a", speech.from_samples(said("one"), 8000))])
    trainer = Trainer("a, b")
    for content, cause in [
        (newer, "format 3"),
        (newer[:-40], "damaged"),
        (saved_takes.to_zip([]), "must hold"),
    ]:
        upload(trainer, {"recordings.zip": content})
        assert cause in trainer.screen.sentence and not trainer.takes


def test_a_saved_recognizer_is_taken_back_and_outlasts_an_edit(recognizer, said):
    trainer = Trainer("yes, no")
    upload(trainer, {"dice.npz": storage.to_bytes(lc.Poisson([1]))})
    assert "not a recognizer" in trainer.screen.sentence
    upload(trainer, {"recognizer (1).npz": storage.to_bytes(recognizer)})
    digits = trainer.vocabulary.value
    trainer.vocabulary.value += ", ten"
    assert trainer.recognizer.words == recognizer.words and not trainer.save_model.disabled
    assert "is kept" in trainer.prompt.value
    trainer.vocabulary.value = digits
    record(trainer, said("eight"))
    assert "hears “eight”" in trainer.screen.sentence


def test_recordings_belong_to_one_reader_and_are_not_widget_state(said):
    first, second = Trainer("a, b"), Trainer("a, b")
    record(first, said("one"))
    assert (len(first.takes), second.takes) == (1, [])
    for widget in (first.player, first.recorder):
        assert len(json.dumps(widget.get_state())) < 6000  # its script, and no samples
