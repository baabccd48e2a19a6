"""A recognizer of spoken words, built from the course's k-means, EM and Viterbi.

Each name is imported when it is first used, so looking at a sound does not load the compiler.
"""

from ..lazy import importer

_HOMES = {
    "Sound": "audio",
    "read_audio": "audio",
    "from_samples": "audio",
    "with_noise": "audio",
    "joined": "audio",
    "train": "training",
    "Recognizer": "recognizer",
    "download_fsdd": "fsdd",
    "DIGITS": "voices",
    "best_voices": "voices",
    "first_takes": "voices",
    "synthetic_voices": "voices",
}
__all__ = list(_HOMES)
__getattr__ = importer(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
