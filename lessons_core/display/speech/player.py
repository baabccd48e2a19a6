"""Sounds that go with a figure, and the buttons that play them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from traitlets import List, Unicode

from ...speech.audio import Audio, read_audio
from ..explorer import Explorer
from ..plot import Plot
from ..screen import Screen


def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


@dataclass(frozen=True)
class SoundPlot(Plot):
    """A plot with sounds, each under the label of its button."""

    sounds: Mapping[str, Audio] = field(default_factory=dict)


class Player(AnyWidget):
    """Offers the sounds of whatever a screen shows. They are never part of the widget's state."""

    _esm = asset("player.js")
    _css = asset("speech.css")
    labels = List(Unicode()).tag(sync=True)

    def __init__(self, screen: Screen) -> None:
        super().__init__()
        self._screen = screen
        screen.caption.observe(self._relabel, "value")
        self.on_msg(self._play)
        self._relabel()

    def save(self, name: str, content: bytes) -> None:
        """Hand a file to the browser."""
        self.send({"save": name}, [content])

    def _sounds(self) -> Mapping[str, Audio]:
        plot = self._screen.plot
        return plot.sounds if isinstance(plot, SoundPlot) else {}

    def _relabel(self, _change: object = None) -> None:
        self.labels = list(self._sounds())

    def _play(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if sound := self._sounds().get(message["label"]):
            self.send({}, [read_audio(sound).to_wav()])


def audible(explorer: Explorer) -> Explorer:
    """Add play buttons to an explorer whose experiment returns a SoundPlot."""
    explorer.children = (*explorer.children, Player(explorer.screen))
    return explorer
