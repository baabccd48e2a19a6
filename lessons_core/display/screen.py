"""Where results appear: a picture, its sentence, and a transport when there are steps."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from time import monotonic
from typing import TypeVar

import ipywidgets as widgets

from .canvas import Canvas
from .faults import is_bad_input
from .plot import Plot, Steps
from .transport import Transport

Item = TypeVar("Item")


class Screen(widgets.VBox):
    def __init__(self) -> None:
        self.picture = widgets.Image(format="jpeg").add_class("hc-picture")
        self.caption = widgets.HTML().add_class("hc-sentence")
        self.transport: Transport | None = None
        self.result: Plot | Steps | None = None
        self.plot: Plot | None = None  # what is on view
        self.sentence = ""
        self._canvas = Canvas()
        self._loading = False
        super().__init__([self.caption])

    def show(self, result: Plot | Steps) -> None:
        if not isinstance(result, Plot | Steps):
            raise TypeError(f"An experiment must return a Plot or Steps, not {result!r}.")
        self.result = result
        parts = [self.picture, self.caption]
        if isinstance(result, Steps):
            self.transport = self.transport or Transport(self._paint)
            parts.insert(0, self.transport)
            self._loading = True  # loading moves the scrubber, which must not paint twice
            try:
                self.transport.load(result)
            finally:
                self._loading = False
        self._paint()
        self.children = parts

    def say(self, sentence: str, problem: bool = False) -> None:
        """Show a sentence in place of a result. An earlier picture stays, faded."""
        self.result = self.plot = None
        self._caption(sentence, ("hc-stale", "hc-problem") if problem else ("hc-stale",))

    @contextmanager
    def reporting(self, home: str = __name__) -> Iterator[None]:
        """Turn bad input into a sentence. A bug is announced too, and raised."""
        try:
            yield
        except Exception as error:
            if is_bad_input(error, home):
                self.say(str(error), problem=True)
                return
            self.say(f"This explorer has a bug: {type(error).__name__}: {error}", problem=True)
            raise

    def progress(self, items: Iterable[Item], total: int | None = None) -> Iterator[Item]:
        """Yield the items, and show how many are done."""
        total = total or len(items)  # type: ignore[arg-type]
        shown_at = 0.0
        for done, item in enumerate(items):
            if monotonic() - shown_at > 0.1:
                shown_at = monotonic()
                bar = f'<progress aria-label="Progress" value="{done}" max="{total}"></progress>'
                self.caption.value = f"{bar} {done:,} of {total:,}"
            yield item

    def _paint(self, _change: object = None) -> None:
        plot = self.result
        if plot is None or self._loading:
            return
        if isinstance(plot, Steps):
            assert self.transport
            plot = plot.frame(self.transport.scrubber.value)
        self.picture.value = self._canvas.paint(plot.draw, plot.layout)
        self.plot = plot
        self._caption(plot.sentence, ())

    def _caption(self, sentence: str, classes: tuple[str, ...]) -> None:
        self.sentence = sentence
        self.caption.value = escape(sentence)
        self._dom_classes = classes
