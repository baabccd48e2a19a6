"""What a figure needs from the browser: its width, word that it is near, a button to save it."""

from pathlib import Path

from anywidget import AnyWidget
from traitlets import Bool, Int, Unicode

from .layout import NARROW_BELOW
from .rendering import picture_file
from .screen import Screen

_ASSETS = Path(__file__).parent / "assets"


class FigureTools(AnyWidget):
    """The figure is saved as `name`.png. Without a name there is no button."""

    _esm = (_ASSETS / "figure_tools.js").read_text(encoding="utf-8")
    _css = (_ASSETS / "figure_tools.css").read_text(encoding="utf-8")
    name = Unicode().tag(sync=True)
    narrow_below = Int(NARROW_BELOW).tag(sync=True)
    narrow = Bool(False).tag(sync=True)
    near = Bool(False).tag(sync=True)
    has_figure = Bool(False).tag(sync=True)

    def __init__(self, screen: Screen, name: str = "") -> None:
        super().__init__(name=name)
        self._screen = screen
        self.observe(lambda change: screen.set_narrow(change.new), "narrow")
        self.observe(lambda _: screen.catch_up(), "near")
        screen.caption.observe(self._look_for_figure, "value")
        self.on_msg(self._save)

    def _look_for_figure(self, _change: object) -> None:
        self.has_figure = bool(self._screen.plot and self._screen.plot.draw)

    def _save(self, *_message: object) -> None:
        if (plot := self._screen.plot) and plot.draw:
            self.send({}, [picture_file(plot.draw, plot.layout, "png")])
