"""Assignments: `check` and `progress` for students, `exercise` for instructors."""

from .exercises import exercise
from .selfcheck import check, progress, require

__all__ = ["check", "exercise", "progress", "require"]
