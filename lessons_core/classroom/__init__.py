"""Assignments: `check` and `progress` for students, `exercise` for instructors.

Each is imported when first used, so that the `lessons` command starts without NumPy.
"""

from importlib import import_module
from typing import Any

_HOMES = dict.fromkeys(["check", "progress", "require"], "selfcheck") | {"exercise": "exercises"}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
