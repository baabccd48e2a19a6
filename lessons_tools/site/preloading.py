"""Importing this module prepares the process that kernels are forked from."""

import gc
import os
import sys
from contextlib import chdir, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from .compiling import import_library
from .editions import library_edition
from .forking import COURSE_VARIABLE

_LIBRARY = library_edition()


def forget_library_if_edited() -> None:
    """Or a chapter would run the old code, and list whatever is now at its lines."""
    if library_edition() != _LIBRARY:
        for name in [each for each in sys.modules if each.split(".")[0] == "lessons_core"]:
            del sys.modules[name]


def _paint_a_figure() -> None:
    """So that every kernel shares the fonts and caches that a first figure loads."""
    from lessons_core.display import Plot

    def draw(axes: Any) -> None:
        axes.plot([0, 1], "o-", label="line")
        axes.set(xlabel="x", ylabel=r"$\theta$")

    Plot(draw, "").picture_html()


def _import_what_figures_need(course: Path) -> None:
    """The course's own modules are then forgotten, so that each kernel sees them as they stand."""
    before = set(sys.modules)
    sys.path.insert(0, str(course))
    with chdir(course):
        for path in course.glob("figures/**/[!_.]*.py"):
            with suppress(Exception, SystemExit):  # the chapter that imports it shows the error
                import_module(".".join(path.relative_to(course).with_suffix("").parts))
    sys.path.remove(str(course))
    own = {path.stem for path in course.iterdir()}
    for name in sys.modules.keys() - before:
        file = getattr(sys.modules[name], "__file__", None) or course
        if name.split(".")[0] in own and Path(file).is_relative_to(course):
            del sys.modules[name]


os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # silences a note meant for debugging
os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"  # as a kernel would
os.environ.pop("PYTHONSAFEPATH", None)
import_module("ipykernel.kernelapp")
import_module("ipykernel.debugger")
# A shell imports these as it starts.
for _part in ("completerlib", "debugger", "logger", "oinspect"):
    import_module(f"IPython.core.{_part}")
import_module("IPython.extensions.storemagic")
import_library()
_paint_a_figure()
_import_what_figures_need(Path(os.environ[COURSE_VARIABLE]))
gc.freeze()  # a collection would write to every object, and so copy the shared pages
