"""What an experiment hands over to be shown."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from typing import Any

from .canvas import Canvas
from .layout import Layout


@dataclass(frozen=True)
class Plot:
    """A figure, and its result in a sentence.

    `draw` is given one matplotlib Axes for each panel of `layout`, row by row. Whatever it labels
    goes into one legend above the panels.
    """

    draw: Callable[..., object]
    sentence: str
    layout: Layout = field(default_factory=Layout)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        picture = b64encode(Canvas().paint(self.draw, self.layout)).decode()
        html = (
            '<figure style="margin:0; max-width:56rem">'
            f'<img src="data:image/jpeg;base64,{picture}" style="width:100%; height:auto" '
            'alt="A figure, described in its caption">'
            f"<figcaption>{escape(self.sentence)}</figcaption></figure>"
        )
        return {"text/html": html, "text/plain": self.sentence}


@dataclass(frozen=True)
class Steps:
    """A finished computation to step through. `frame(i)` shows step i, for i below `count`."""

    count: int
    frame: Callable[[int], Plot]
    name: str = "step"
    opens_at_end: bool = False
