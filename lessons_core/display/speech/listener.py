"""The reader's own voice. Recordings go from the browser to the kernel's memory, and no further."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import ipywidgets as widgets
import numpy as np
from anywidget import AnyWidget
from traitlets import Int

from ...data import storage
from ...speech.audio import LONGEST_SECONDS, Sound, from_samples, read_audio, too_long
from ...speech.recognizer import Recognizer
from ..figure_tools import FigureTools
from ..plot import Plot
from ..screen import Screen
from .adapting import Adaptation
from .player import Player, asset
from .results import recognition_plot, take_plot, transcription_plot


@dataclass(frozen=True)
class Upload:
    """A file's bytes, or its sound if the browser has decoded it."""

    name: str
    content: bytes | Sound

    def sound(self) -> Sound:
        return read_audio(self.content, self.name)


class Recorder(AnyWidget):
    _esm = asset("recorder.js")
    longest_seconds = Int(LONGEST_SECONDS).tag(sync=True)


class Listener(widgets.VBox):
    """Record or upload speech, and see what `recognizer` makes of it. It offers to adapt."""

    def __init__(self, recognizer: Recognizer | None) -> None:
        self.recognizer = recognizer
        self.sound: Sound | None = None  # the last one that was recognized
        self._arriving: list[tuple[dict[str, Any], list[Any]]] = []
        self.screen = Screen()
        self.player = Player(self.screen)
        self.recorder = Recorder()
        self.recorder.on_msg(self._receive)
        self.mode = widgets.Dropdown(
            options=["one word", "several words"], description="I will say"
        )
        self.mode.observe(self._answer_again, "value")
        actions = widgets.HBox([self.mode, self.recorder, FigureTools(self.screen)]).add_class(
            "hc-controls"
        )
        self._parts = [actions, self.screen, self.player]
        self.prompt = widgets.HTML().add_class("hc-prompt")
        self._adaptation: Adaptation | None = None
        self.adapt = self._button("Adapt to my voice", self._start_or_stop_adapting)
        self.undo = self._button("Undo last take", self._undo)
        self.save_model = self._button("Save recognizer", self._save_model)
        self.undo.disabled = True
        keeping = widgets.HBox([self.adapt, self.undo, self.save_model]).add_class("hc-actions")
        super().__init__([self.prompt, *self._parts, keeping])
        self.add_class("hc-explorer").add_class("hc-studio")

    def receive(self, uploads: list[Upload]) -> None:
        """Deal with one recording, or with the files that were chosen together."""
        if self._adaptation and self._adaptation.wanted():
            word, sound = self._adaptation.add([upload.sound() for upload in uploads])[-1]
            self._show_adaptation()
            self.screen.show(take_plot(sound, word))
            return
        for upload in uploads:
            self.hear(upload.sound())

    def hear(self, sound: Sound) -> None:
        self.screen.show(self.answer(sound))
        self.sound = sound

    def answer(self, sound: Sound) -> Plot:
        assert self.recognizer
        string = self.recognizer.transcribe(sound)
        if self.mode.value == "several words":
            return transcription_plot(sound, string)
        plot = recognition_plot(sound, self.recognizer.recognize(sound))
        if len(string.words) < 2:
            return plot
        hint = (
            f"It sounds like {len(string.words)} words, “{' '.join(string.words)}”: "
            "choose “several words” to see them."
        )
        return replace(plot, sentence=f"{plot.sentence} {hint}")

    def _receive(self, _widget: object, message: dict[str, Any], buffers: list[Any]) -> None:
        if not message.get("follows"):
            self._arriving = []
        self._arriving.append((message, buffers))
        if not message.get("more"):
            arrived, self._arriving = self._arriving, []
            with self.screen.reporting():
                self.receive([_upload(*each) for each in arrived])

    def _answer_again(self, _change: object) -> None:
        if self.sound and self.recognizer:
            with self.screen.reporting():
                self.hear(self.sound)

    def _start_or_stop_adapting(self) -> None:
        """Stopping keeps what has been learned."""
        assert self.recognizer
        asking = self._adaptation and self._adaptation.wanted()
        self._adaptation = None if asking else Adaptation(self.recognizer)
        self._show_adaptation()
        self.screen.say("")

    def _show_adaptation(self) -> None:
        prompt, asking, self.sound = "", False, None
        if adaptation := self._adaptation:
            self.recognizer = adaptation.recognizer
            prompt, asking = adaptation.prompt(), bool(adaptation.wanted())
        self.prompt.value = f'<span role="status" class="tex2jax_ignore">{prompt}</span>'
        self.adapt.description = "Stop adapting" if asking else "Adapt to my voice"
        self.mode.disabled = asking
        self.undo.disabled = not (adaptation and adaptation.takes)

    def _undo(self) -> None:
        assert self._adaptation
        self._adaptation.undo()
        self._show_adaptation()
        self.screen.say("Dropped the last take.")

    def _save_model(self) -> None:
        self.player.save("recognizer.npz", storage.to_bytes(self.recognizer))

    def _button(self, label: str, action: Callable[[], None]) -> widgets.Button:
        def act(_button: object) -> None:
            with self.screen.reporting():
                action()

        button = widgets.Button(description=label)
        button.on_click(act)
        return button


def _upload(message: dict[str, Any], buffers: list[Any]) -> Upload:
    name = message["name"]
    if message.get("too_long"):
        raise too_long(name)
    if "rate" not in message:
        return Upload(name, b"".join(buffers))
    channels = np.transpose([np.frombuffer(each, "<f4") for each in buffers])
    return Upload(name, from_samples(channels, message["rate"], name))
