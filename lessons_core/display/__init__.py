"""Explorers and figures. The plots of each chapter are in `lessons_core.display.plots`."""

from .controls import choice, slider
from .explorer import Explorer, explore, study
from .layout import Layout
from .plot import Plot, Steps
from .source import show_source
from .tables import show_table

__all__ = [
    "Explorer",
    "Layout",
    "Plot",
    "Steps",
    "choice",
    "explore",
    "show_source",
    "show_table",
    "slider",
    "study",
]
