"""A line that tells how long work is getting on, or why it could not be done."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from time import monotonic

import ipywidgets as widgets

from ..faults import is_bad_input
from . import markup

_SECONDS_BETWEEN_REPORTS = 0.2


class Status(widgets.HTML):
    def __init__(self) -> None:
        super().__init__()
        self.add_class("hc-about")
        self._reported_at = 0.0

    def say(self, sentence: str, problem: bool = False) -> None:
        self.value = markup.paragraphs([sentence], "hc-refusal" * problem)

    def report(self, sentence: str) -> None:
        """May be called as often as the work likes."""
        if monotonic() - self._reported_at > _SECONDS_BETWEEN_REPORTS:
            self._reported_at = monotonic()
            self.value = f'<p><progress aria-label="Working"></progress> {escape(sentence)}</p>'

    @contextmanager
    def working(self, sentence: str) -> Iterator[None]:
        """Bad input becomes a sentence. A bug is announced too, and raised."""
        self._reported_at = 0.0
        self.report(sentence)
        try:
            yield
        except Exception as error:
            if not is_bad_input(error, __name__):
                self.say(f"The workbench has a bug: {type(error).__name__}: {error}", True)
                raise
            self.say(str(error), problem=True)
        finally:
            if "<progress" in self.value:
                self.value = ""
