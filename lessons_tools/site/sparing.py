"""In a forked kernel, hold as little memory of its own as possible."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import count
from time import process_time, sleep
from typing import Any

_LISTERS = ("ipykernel.ipkernel", "IPython.core.shellapp")
_REST, _WORK = 0.4, 0.002  # seconds: a pause, and the processor time that may be used in one
_RESTS_TO_A_COLLECTION = 10  # which takes as long as an answer


class _SysWithoutModules:
    def __getattr__(self, name: str) -> Any:
        return {} if name == "modules" else getattr(sys, name)


@contextmanager
def modules_unlisted() -> Iterator[None]:
    """A starting kernel lists every module, for its debugger and for %reset.

    To look at an object is to write its count of references, which copies a shared page.
    """
    listers = [vars(import_module(name)) for name in _LISTERS]
    for each in listers:
        each["sys"] = _SysWithoutModules()
    yield
    for each in listers:
        each["sys"] = sys


def give_back_memory_at_each_rest() -> None:
    """The GNU C library keeps what has been freed, unless it is asked. This never returns."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", lambda _: None)
    has_worked, rests = False, count()
    while True:
        before = process_time()
        sleep(_REST)
        is_working = process_time() - before > _WORK
        if has_worked and not is_working:
            if canvas := sys.modules.get("lessons_core.display.canvas"):
                canvas.sheet.cache_clear()
            if next(rests) % _RESTS_TO_A_COLLECTION == 0:
                gc.collect()
            trim(0)
        has_worked = is_working
