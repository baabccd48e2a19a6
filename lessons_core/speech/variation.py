"""More examples from few: the same take from another throat, microphone and room."""

from functools import cache

import numpy as np

from ..inference.arrays import Floats
from .audio import RATE
from .features import FREQUENCIES, mels, spectrogram

WARP_SPREAD = 0.06
COLOR_DECIBELS = 4
NOISY_SHARE = 0.5
NOISE_DECIBELS = (10, 35)  # below the speech

_PADDING = 30  # frames of the room alone, on each side
_HEIGHT = mels(FREQUENCIES) / mels(RATE / 2)
_RIPPLES = np.array([np.cos(np.pi * k * _HEIGHT) / k for k in range(1, 5)])


def random_warp(rng: np.random.Generator) -> float:
    return round(float(np.exp(WARP_SPREAD * rng.standard_normal())), 2)


def elsewhere(power: Floats, rng: np.random.Generator) -> Floats:
    """This spectrogram through a random microphone and, now and then, in a noisy room."""
    colored = power * 10 ** (COLOR_DECIBELS * rng.standard_normal(len(_RIPPLES)) @ _RIPPLES / 10)
    if rng.random() > NOISY_SHARE:
        return colored
    frames = rng.integers(len(_white_noise())) + np.arange(len(power) + 2 * _PADDING)
    room = _white_noise().take(frames, axis=0, mode="wrap") * 10 ** (rng.uniform(-2.5, 0) * _HEIGHT)
    room *= colored.mean() / room.mean() * 10 ** (-rng.uniform(*NOISE_DECIBELS) / 10)
    room[_PADDING:-_PADDING] += colored
    return room


@cache
def _white_noise() -> Floats:
    return spectrogram(np.random.default_rng(0).standard_normal(5 * RATE))
