"""The listener's offer to adapt, to a speaker who says every digit backwards."""

import pytest

from lessons_core import InputError, speech
from lessons_core.display.speech import Listener
from lessons_core.display.speech.listener import Upload
from lessons_core.speech import DIGITS


@pytest.fixture
def listener():
    listener = Listener(speech.digit_recognizer(real_voices=False))
    listener.adapt.click()
    return listener


def said(word, take=0, name="The recording"):
    samples = speech.read_audio(speech.synthetic_voices().clip(word, "high2", take)).samples
    return Upload(name, speech.from_samples(samples[::-1], 8000, name))


@pytest.mark.slow
def test_accuracy_before_and_after_is_measured_on_new_takes(listener):
    original = listener.recognizer
    first, second = ([said(word, take) for word in DIGITS] for take in (0, 1))
    for i, upload in enumerate(first + second):
        assert f"Say <b>{DIGITS[i % 10]}</b> ({10 - i % 10} to go)" in listener.prompt.value
        listener.receive([upload])
    before, after = (
        sum(model.recognize(u.sound()).word == w for u, w in zip(second, DIGITS, strict=True))
        for model in (original, original.adapt([u.sound() for u in first], DIGITS))
    )
    assert before < 7 < after
    assert f"gets {before} right before adapting, and {after} after" in listener.prompt.value
    listener.receive([said("two")])
    assert listener.sound and not listener.mode.disabled


def test_named_files_come_in_any_order_and_others_are_asked_about(listener):
    original = listener.recognizer
    with pytest.raises(InputError, match=r"Which word is in b\.wav"):
        listener.receive([said("zero", name="zero.wav"), said("one", name="b.wav")])
    assert "Say <b>zero</b> (10 to go)" in listener.prompt.value
    listener.receive([said(word, name=f"{word}_1.wav") for word in DIGITS[::-1]])
    adapted = listener.recognizer
    assert adapted.recognize(said("seven").sound()).word == "seven"
    listener.undo.click()
    assert listener.recognizer is original and "Say <b>zero</b> (1 to go)" in listener.prompt.value


def test_stopping_keeps_what_was_learned(listener):
    listener.receive([said(word, name=f"{word}.wav") for word in DIGITS])
    adapted = listener.recognizer
    listener.adapt.click()
    assert listener.recognizer is adapted and "Say" not in listener.prompt.value
