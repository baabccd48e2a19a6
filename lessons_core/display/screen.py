"""Where results appear: a picture, its sentence, and controls when there are steps."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from time import monotonic
from typing import TypeVar

import ipywidgets as widgets

from ..errors import InputError
from .canvas import Canvas
from .plot import Plot, Steps
from .step_controls import StepControls
from .touches import TouchLayer
from .tracebacks import folded_traceback

Item = TypeVar("Item")


class Screen(widgets.VBox):
    def __init__(self, layers: Sequence[TouchLayer] = ()) -> None:
        self.picture = widgets.Image(format="url").add_class("hc-picture")
        self.caption = widgets.HTML().add_class("hc-sentence")
        self.table = widgets.HTML().add_class("hc-table")
        self._layers = layers
        self._stage = self.picture
        if layers:
            self._stage = widgets.Box([self.picture, *layers]).add_class("hc-stage")
        self.step_controls: StepControls | None = None
        self.result: Plot | Steps | None = None
        self.plot: Plot | None = None  # what is on view
        self.sentence = ""
        self.paints = True
        self._canvas = Canvas()
        self._loading = False
        super().__init__([self.caption])

    def show(self, result: Plot | Steps, at: int | None = None) -> None:
        if not isinstance(result, Plot | Steps):
            raise TypeError(f"An experiment must return a Plot or Steps, not {result!r}.")
        self.result = result
        if isinstance(result, Steps):
            self.step_controls = self.step_controls or StepControls(self._paint)
            self._loading = True  # loading moves the slider, which must not paint twice
            try:
                self.step_controls.load(result, at)
            finally:
                self._loading = False
        self._paint()

    def set_narrow(self, narrow: bool) -> None:
        """Lay the figure out for a phone, or not."""
        self._canvas.narrow = narrow
        if self.picture.value:
            self._paint()

    def catch_up(self) -> None:
        """Paint the first picture, if that was put off."""
        if self.plot and self.plot.draw and not self.picture.value:
            with self.reporting():
                try:
                    self._paint_picture(self.plot)
                except Exception:
                    self.children = [self.caption]
                    raise

    def say(self, sentence: str, problem: bool = False) -> None:
        """Show a sentence in place of a result. An earlier picture stays, faded."""
        self.result = self.plot = None
        self._caption(sentence, stale=True, problem=problem)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show a ValueError as a sentence. Any other error is announced as a bug, and raised."""
        try:
            yield
        except InputError as error:
            self.say(str(error), problem=True)
        except ValueError as error:  # an author's own sentence, or a slip that NumPy caught
            self.say(str(error), problem=True)
            self.caption.value += folded_traceback(error)
        except Exception as error:
            self.say(f"This explorer has a bug: {type(error).__name__}: {error}", problem=True)
            raise

    def progress(self, items: Iterable[Item], total: int | None = None) -> Iterator[Item]:
        return with_progress(self.caption, items, total)

    def _paint(self, _change: object = None) -> None:
        plot = self.result
        if plot is None or self._loading:
            return
        if isinstance(plot, Steps):
            assert self.step_controls
            plot = plot.frame(self.step_controls.slider.value)
        parts = [self.step_controls] if isinstance(self.result, Steps) else []
        if plot.draw:
            self._paint_picture(plot)
            parts.append(self._stage)
        if plot.table:
            self.table.value = plot.table_html
            parts.append(self.table)
        self.children = [*parts, self.caption]
        self.plot = plot
        self._caption(plot.sentence)

    def _paint_picture(self, plot: Plot) -> None:
        if self.paints and plot.draw:
            # As an address: a browser would pass bare bytes to another process and back.
            jpeg = self._canvas.paint(plot.draw, plot.layout)
            self.picture.value = b"data:image/jpeg;base64," + b64encode(jpeg)
            for layer in self._layers:
                layer.lie_on(self._canvas.panels())

    def _caption(self, sentence: str, stale: bool = False, problem: bool = False) -> None:
        self.sentence = sentence
        self.caption.value = escape(sentence)
        for name, applies in [("hc-stale", stale), ("hc-problem", problem)]:
            (self.add_class if applies else self.remove_class)(name)


def with_progress(line: widgets.HTML, items: Iterable[Item], total: int | None) -> Iterator[Item]:
    """Yield the items, and show in `line` how many are done."""
    total = total or len(items)  # type: ignore[arg-type]
    shown_at = 0.0
    for done, item in enumerate(items):
        if monotonic() - shown_at > 0.1:
            shown_at = monotonic()
            bar = f'<progress aria-label="Progress" value="{done}" max="{total}"></progress>'
            line.value = f"{bar} {done:,} of {total:,}"
        yield item
