"""The recognizer of digits that chapter 6 hands to its reader."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..data import storage
from ..errors import InputError
from .audio import RATE, Audio, Sound, read_audio
from .front_ends import FOR_A_CROWD, FOR_A_CROWD_WITH_PEOPLE
from .fsdd import cache_folder
from .recognizer import Recognizer
from .training import train
from .voices import DIGITS, Clip, best_voices, first_takes, synthetic_voices

COMPONENTS = 2
REAL_TAKES = 15  # more would drown the crowd in six men

CROWD = Path(__file__).with_name("synthetic") / "crowd"
BUILT_IN = CROWD.with_name("digits.npz")
_MARGIN = RATE // 40


def digit_recognizer(
    real_voices: bool = True, progress: Callable[[Sequence[Any]], Iterable[Any]] = iter
) -> Recognizer:
    """A recognizer of the ten English digits, trained on synthetic voices.

    If the Free Spoken Digit Dataset is there and `real_voices` is true, it has heard that too.
    That takes some seconds of training the first time, and the result is kept in the user's cache.
    """
    if not real_voices or (voices := best_voices()).synthetic:
        return storage.load(BUILT_IN)
    clips = first_takes(voices.training, REAL_TAKES)
    digest = hashlib.sha256(BUILT_IN.read_bytes())  # which changes whenever training does
    for clip in clips:
        digest.update(Path(clip).read_bytes())
    kept = cache_folder() / f"digits{FOR_A_CROWD_WITH_PEOPLE}-{digest.hexdigest()[:16]}.npz"
    with suppress(InputError):  # not there yet, or damaged
        return storage.load(kept)
    recognizer = train_digits(clips, progress)
    with suppress(OSError, InputError):  # a cache that cannot be written only costs time
        kept.parent.mkdir(parents=True, exist_ok=True)
        storage.save(recognizer, kept)
    return recognizer


def train_digits(
    real: Sequence[Clip] = (), progress: Callable[[Sequence[Any]], Iterable[Any]] = iter
) -> Recognizer:
    """Train on the built-in voices of all three synthesizers, and on these clips."""
    clips = [*first_takes(synthetic_voices().training, 2), *real]
    crowd = [_takes_in(path) for path in sorted(CROWD.glob("*.ogg"))]
    takes: list[Audio] = [*(take for voice in crowd for take in voice), *clips]
    words = [*DIGITS * len(crowd), *(clip.word for clip in clips)]
    front_end = FOR_A_CROWD_WITH_PEOPLE if real else FOR_A_CROWD
    return train(takes, words, components=COMPONENTS, progress=progress, front_end=front_end)


def _takes_in(path: Path) -> list[Sound]:
    """A voice's file holds the digits in order, each in a tenth of it."""
    takes = []
    for samples in np.array_split(read_audio(path).samples, len(DIGITS)):
        first, last = np.flatnonzero(np.abs(samples) > 0.01 * np.abs(samples).max())[[0, -1]]
        takes.append(Sound(samples[max(0, first - _MARGIN) : last + _MARGIN], path.name))
    return takes
