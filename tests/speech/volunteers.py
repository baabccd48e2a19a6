"""Recordings of Speech Commands (Pete Warden and Google, CC BY 4.0), and scores on them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lessons_core import InputError
from lessons_core.speech import DIGITS

VARIABLE = "HIDDEN_CAUSES_SPEECH_COMMANDS"
DIGITS_RIGHT = "Digits right, the mean of the ten"


@dataclass(frozen=True)
class Answer:
    said: str
    heard: str = ""
    probability: float = 0
    doubtful: bool = True  # as a refusal is


def recordings(folder):
    """The files WORD/SPEAKER_nohash_TAKE."""
    return sorted(Path(folder).glob("*/*_nohash_*"))


def answer(recognizer, path):
    try:
        result = recognizer.recognize(path)
    except InputError:
        return Answer(path.parent.name)
    return Answer(path.parent.name, result.word, result.probabilities[result.word], result.doubtful)


def digits_right(answers):
    """The mean of the ten digits' accuracies, as they may not have equally many recordings."""
    return np.mean([np.mean([a.heard == d for a in answers if a.said == d]) for d in DIGITS])


def scores(answers):
    digits = [a for a in answers if a.said in DIGITS]
    return {
        DIGITS_RIGHT: digits_right(answers),
        "Digits given a probability of 0.9 or more": np.mean(
            [a.probability >= 0.9 for a in digits]
        ),
        "Of those, right": np.mean([a.heard == a.said for a in digits if a.probability >= 0.9]),
        "Other words doubted or refused": np.mean(
            [a.doubtful for a in answers if a.said not in DIGITS]
        ),
        "Right digits doubted": np.mean([a.doubtful for a in digits if a.heard == a.said]),
    }
