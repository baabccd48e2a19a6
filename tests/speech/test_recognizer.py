import numpy as np


def accuracy(recognizer, clips):
    return np.mean([recognizer.recognize(clip).word == clip.word for clip in clips])


def test_new_takes_of_known_voices(voices, recognizer):
    assert accuracy(recognizer, voices.test) >= 0.98
