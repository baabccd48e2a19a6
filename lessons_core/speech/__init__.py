"""A recognizer of spoken words, built from the course's k-means, EM and Viterbi.

Each name is imported when it is first used, so looking at a sound does not load the compiler.
"""

from importlib import import_module
from typing import Any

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


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
