import pytest

from lessons_core import speech


@pytest.fixture(scope="session")
def voices():
    return speech.synthetic_voices()


@pytest.fixture(scope="session")
def recognizer(voices):
    return speech.train(voices.training, [clip.word for clip in voices.training])
