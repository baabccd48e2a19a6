"""The one mechanism behind every interactive figure: controls, an experiment, and a screen."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from html import escape
from inspect import signature
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from .controls import Control
from .figure_tools import FigureTools
from .page_script import PageScript
from .plot import Plot, Steps
from .screen import Screen
from .touches import Touch, TouchLayer

Experiment = Callable[..., Plot | Steps]

_FIRST_SEED, _LAST_SEED = 1, 999_999


class Explorer(widgets.VBox):
    """Runs `experiment` with the controls' values whenever one changes, and shows the result.

    An experiment with a parameter `seed` also gets a seed and a "New sample" button. One with a
    parameter `progress` is given a function that wraps a long loop, as tqdm does.
    """

    on_request = False
    postpones_picture = False  # the first one, until the reader comes near it

    def __init__(self, experiment: Experiment, controls: dict[str, Control | Touch]) -> None:
        self.experiment = experiment
        self._parameters = signature(experiment).parameters
        for name, control in controls.items():
            if not isinstance(control, Control | Touch):
                raise TypeError(f"{name} must be a control, such as choice(...), not {control!r}.")
        self.controls = {name: c for name, c in controls.items() if isinstance(c, Control)}
        self.inputs = {name: control.make_widget(name) for name, control in self.controls.items()}
        self.layers = {name: TouchLayer(c) for name, c in controls.items() if isinstance(c, Touch)}
        self.seed = widgets.BoundedIntText(_FIRST_SEED, min=0, max=_LAST_SEED, description="seed")
        self.screen = Screen(list(self.layers.values()))
        self.buttons: dict[str, widgets.Button] = {}
        self._holding = False

        settings = widgets.HBox(list(self.inputs.values())).add_class("hc-controls")
        parts = [settings, widgets.HBox(self._actions()).add_class("hc-actions"), self.screen]
        if hints := " ".join(layer.touch.hint for layer in self.layers.values()):
            parts.insert(2, widgets.HTML(escape(hints)).add_class("hc-hint"))
        super().__init__(parts)
        self.add_class("hc-explorer")
        self.seed.observe(self._rewind, "value")
        for widget in [*self.inputs.values(), *self.layers.values(), self.seed]:
            widget.observe(self._changed, "value")
        self.screen.paints = not self.postpones_picture
        self._changed()
        self.screen.paints = True

    def arguments(self) -> dict[str, Any]:
        """What the experiment is called with."""
        values = {name: self.controls[name].options[w.value] for name, w in self.inputs.items()}
        values |= {name: layer.touch.argument(layer.value) for name, layer in self.layers.items()}
        extras = {"seed": self.seed.value, "progress": self.screen.progress}
        return values | {name: value for name, value in extras.items() if name in self._parameters}

    def run(self, at: int | None = None) -> None:
        with self.screen.reporting():
            self.screen.show(self.experiment(**self.arguments()), at)

    def new_sample(self) -> None:
        self.seed.value = (self.seed.value + 1) % (_LAST_SEED + 1)

    def reset(self) -> None:
        with self._unheard():
            for name, widget in self.inputs.items():
                widget.index = self.controls[name].default
            for layer in self.layers.values():
                layer.value = layer.touch.start
            self.seed.value = _FIRST_SEED
        self._rewind()
        self._changed()

    def settings(self) -> dict[str, str]:
        """Everything that decides what is on screen, as text. `apply` takes it back."""
        settings = self._choices()
        if self.screen.step_controls:
            settings["at"] = str(self.screen.step_controls.slider.value)
        return settings

    def apply(self, settings: dict[str, str]) -> None:
        """Take settings from a link, run, and say so if any of them could not be used."""
        at = None
        with self._unheard():
            for name, widget in self.inputs.items():
                if settings.get(name) in self.controls[name].options:
                    widget.value = settings[name]
            for name, layer in self.layers.items():
                with suppress(KeyError, ValueError):
                    layer.take_text(settings[name])
            with suppress(KeyError, ValueError):
                self.seed.value = int(settings["seed"])
            with suppress(KeyError, ValueError):
                at = int(settings["at"])
        self._rewind()
        self._follow_link(settings, at)

    def _follow_link(self, settings: dict[str, str], at: int | None) -> None:
        self.run(at)
        self._report_unused(settings, self.settings())

    def _report_unused(self, asked: dict[str, str], taken: dict[str, str]) -> None:
        if unused := dict(asked.items() - taken.items()):
            ignored = ", ".join(f"{name} = {value:.60}" for name, value in sorted(unused.items()))
            self.screen.say(f"The link asks for {ignored}, which is not on offer here.", True)

    def _choices(self) -> dict[str, str]:
        choices = {name: widget.value for name, widget in self.inputs.items()}
        choices |= {name: layer.as_text() for name, layer in self.layers.items()}
        return choices | ({"seed": str(self.seed.value)} if "seed" in self._parameters else {})

    def _actions(self) -> list[widgets.Widget]:
        actions = []
        if "seed" in self._parameters:
            actions += [self._button("New sample", self.new_sample), self.seed]
        actions.append(self._button("Reset", self.reset))
        actions.append(FigureTools(self.screen, self.experiment.__name__))
        return [*actions, PageScript(self.experiment.__name__, self.settings, self.apply)]

    def _changed(self, _change: object = None) -> None:
        if not self._holding:
            self.run()

    def _rewind(self, _change: object = None) -> None:
        if self.screen.step_controls:
            self.screen.step_controls.rewind()

    @contextmanager
    def _unheard(self) -> Iterator[None]:
        self._holding = True
        try:
            yield
        finally:
            self._holding = False

    def _button(self, label: str, action: Callable[[], None], look: str = "") -> widgets.Button:
        self.buttons[label] = widgets.Button(description=label, button_style=look)
        self.buttons[label].on_click(lambda _: action())
        return self.buttons[label]


def explore(**controls: Control | Touch) -> Callable[[Experiment], Explorer]:
    """Show the decorated experiment with these controls, and run it again at every change."""
    return lambda experiment: shown(Explorer(experiment, controls))


def shown(explorer: Explorer) -> Explorer:
    display(explorer)
    return explorer
