"""In a kernel that has run a chapter, write each widget as plain HTML of the same size.

A reader has these until their own kernel joins. A control's `data-path` leads to its model, from
child to child, so that stand_ins.js can pass on what was done to it.
"""

import json
from base64 import b64encode
from html import escape

import ipywidgets as widgets
from anywidget import AnyWidget
from IPython.display import display

from lessons_core.display import Explorer
from lessons_core.display.figure_tools import FigureTools
from lessons_core.display.page_script import PageScript
from lessons_core.display.screen import Screen
from lessons_core.display.speech.listener import Recorder
from lessons_core.display.speech.player import Player
from lessons_core.display.step_controls import PlayButton
from lessons_core.display.touches import TouchLayer
from lessons_core.display.workbench.browser import Upload


def publish(models: list[str]) -> None:
    shown = {
        name: widgets.widget_serialization["from_json"](f"IPY_MODEL_{name}", None)
        for name in models
    }
    html = {name: _html(each, [], None) + _styles(each) for name, each in shown.items()}
    display({"text/plain": json.dumps(html)}, metadata={"stand_ins": True}, raw=True)


def _styles(widget: widgets.Widget) -> str:
    own = f"<style>{widget._css}</style>" if getattr(widget, "_css", "") else ""
    return own + "".join(map(_styles, getattr(widget, "children", ())))


def _html(widget: widgets.Widget, path: list[int], screen: Screen | None) -> str:
    layout = getattr(widget, "layout", None)
    if getattr(layout, "display", None) == "none":
        return ""
    own = escape(" ".join(getattr(widget, "_dom_classes", ())))
    control = f'data-path="{path}"{" disabled" * getattr(widget, "disabled", False)}'
    name = escape(str(getattr(widget, "description", "")))

    def box(kind: str, inside: str, more: str = "") -> str:
        return f'<div class="widget {kind} {own}"{more}>{inside}</div>'

    def labeled(kind: str, inside: str) -> str:
        label = f'<span class="widget-label">{name}</span>' if name else ""
        return box(f"widget-inline-hbox {kind}", label + inside)

    def button(label: str, look: str = "", state: str = control) -> str:
        return f'<button class="widget widget-button {look} {own}" {state}>{label}</button>'

    field = f'{control} aria-label="{name}" autocomplete="off"'
    match widget:
        case widgets.Box():
            screen = widget if isinstance(widget, Screen) else screen
            parts = [_html(each, [*path, i], screen) for i, each in enumerate(widget.children)]
            kind = "widget-vbox" if isinstance(widget, widgets.VBox) else "widget-hbox"
            title = escape(widget.experiment.__name__) if isinstance(widget, Explorer) else ""
            return box(f"widget-box {kind}", "".join(parts), title and f' data-explorer="{title}"')
        case widgets.Image() if screen and screen.plot:
            opening = f'<img class="widget {own}" data-picture="{path}" '
            return screen.plot.picture_html().replace("<img ", opening)
        case widgets.Image() if widget.format != "url":
            address = (
                f"data:image/{escape(widget.format)};base64,{b64encode(widget.value).decode()}"
            )
            return f'<img class="widget {own}" src="{address}" alt="A figure">'
        case widgets.HTML() | widgets.HTMLMath():
            return labeled("widget-html", f'<div class="widget-html-content">{widget.value}</div>')
        case widgets.Label():
            return box("widget-label", escape(widget.value))
        case widgets.Button():
            return button(name, widget.button_style and f"mod-{widget.button_style}")
        case widgets.Dropdown():
            options = "".join(
                f"<option{' selected' * (i == widget.index)}>{escape(label)}</option>"
                for i, label in enumerate(widget._options_labels)
            )
            return labeled("widget-dropdown", f'<select {field} name="index">{options}</select>')
        case widgets.SelectionSlider():
            labels = widget._options_labels
            field += f' name="index" data-labels="{escape(json.dumps(labels))}"'
            slider = _slider(field, 0, len(labels) - 1, 1, widget.index, labels[widget.index])
            return labeled("widget-hslider", slider)
        case widgets.IntSlider() | widgets.FloatSlider():
            scale = widget.min, widget.max, widget.step or "any", widget.value
            slider = _slider(f'{field} name="value"', *scale, f"{widget.value:g}")
            return labeled("widget-hslider", slider)
        case widgets.BoundedIntText():
            scale_ = f'min="{widget.min}" max="{widget.max}" value="{widget.value}"'
            return labeled("widget-text", f'<input type="number" {field} name="value" {scale_}>')
        case PlayButton():
            return box("scripted", button("Play", "hc-play"))
        case FigureTools():
            state = control + " disabled" * (not widget.has_figure)
            return box(
                "scripted hc-figure-tools", button("Save figure", "", state) if widget.name else ""
            )
        case PageScript():
            return box("scripted hc-page-script", button("Copy link"))
        case TouchLayer():
            state = json.dumps(widget.get_state(["value", "design", "panel"]))
            return box("hc-touch", "", f' {control} data-state="{escape(state)}"')
        case Player():
            return box(
                "scripted hc-sounds",
                "".join(button(f"▶ {escape(each)}", "", "disabled") for each in widget.labels),
            )
        case Recorder():
            own_buttons = [button(each, "", "disabled") for each in ("Record", "Upload")]
            return box("scripted hc-sounds hc-recorder", "".join(own_buttons))
        case Upload():
            return box("scripted", button(escape(widget.label), "", "disabled"))
        case AnyWidget() | widgets.Output():
            return box("scripted", "")
    return box("widget-awaited", name)


def _slider(field: str, low: float, high: float, step: object, at: float, shown: str) -> str:
    return (
        f'<input type="range" class="slider-container" {field} min="{low}" max="{high}" '
        f'step="{step}" value="{at}"><span class="widget-readout">{escape(shown)}</span>'
    )
