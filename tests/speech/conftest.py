import pytest

from lessons_core import speech
from tests.speech.rooms import trained_on


@pytest.fixture(scope="session")
def voices():
    return speech.synthetic_voices()


@pytest.fixture(scope="session")
def recognizer(voices):
    return trained_on(speech.first_takes(voices.training, 2))
