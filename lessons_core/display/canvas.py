"""Paints a frame as matplotlib would, and most frames in a few milliseconds.

What is slow in matplotlib is making axes and laying out their lettering. So the figure is kept, and
lettering comes from bitmaps that matplotlib drew earlier. That holds while a frame is plain: see
`KeptFigure.is_plain`. Any other frame is drawn by matplotlib alone, and its figure is thrown away.
"""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Bbox
from PIL import Image

from .cached_axes import NotPlain, paint_panel
from .kept_figure import KeptFigure
from .layout import DOTS_PER_INCH, Layout
from .legends import legend_entries, look
from .rendering import SLACK, growth, painting, render

_KEPT_LEGENDS = 4
_JPEG: dict[str, Any] = {
    "quality": 90,
    "subsampling": 0,
}  # as sharp as a PNG, in a sixth of the time


class Panel(NamedTuple):
    """Where a panel lies, in fractions of the picture from its top left, and what it spans."""

    left: float
    top: float
    right: float
    bottom: float
    xlim: tuple[float, float]  # the values at the left and the right
    ylim: tuple[float, float]  # the values at the bottom and the top
    xscale: str
    yscale: str


class Canvas:
    def __init__(self, narrow: bool = False) -> None:
        self.narrow = narrow
        self._kept: KeptFigure | None = None
        self._legends: dict[Hashable, tuple[int, Any]] = {}
        self._panels: list[Panel] = []

    def paint(self, draw: Callable[..., object], layout: Layout) -> bytes:
        """One frame, as a JPEG."""
        if self.narrow:
            layout = replace(layout, narrow=True)
        elif not layout.narrow:
            layout = replace(layout, phone_height=None)  # or a change in it would cost a new figure
        with painting:
            kept, self._kept = self._kept, None
            if kept and kept.layout == layout:
                kept.reset()
            else:
                kept = KeptFigure(layout)
            draw(*kept.panels)
            if kept.is_plain():
                with suppress(NotPlain):
                    picture, self._kept = self._paint_plain(kept), kept
                    return picture
            options = {"format": "jpeg", "dpi": "figure", "pil_kwargs": dict(_JPEG)}
            picture, shown = render(kept.panels, layout, **options)
            self._panels = [_describe(panel, shown) for panel in kept.panels]
            return picture

    def panels(self) -> list[Panel]:
        """The panels of the last frame, in the order that `draw` got them."""
        return self._panels

    def _paint_plain(self, kept: KeptFigure) -> bytes:
        renderer = self._sheet_with_legend(kept)
        width, height = int(renderer.width), int(renderer.height)
        for panel in kept.panels:
            for left, bottom, right, top in paint_panel(renderer, panel):
                if max(-left, -bottom, right - width, top - height) > SLACK:
                    raise NotPlain
        shown = Bbox.from_bounds(0, 0, width, height)
        self._panels = [_describe(panel, shown) for panel in kept.panels]
        encoded = BytesIO()
        pixels = Image.frombuffer(
            "RGBX", (width, height), renderer.buffer_rgba(), "raw", "RGBX", 0, 1
        )
        pixels.save(encoded, "jpeg", **_JPEG)
        return encoded.getvalue()

    def _sheet_with_legend(self, kept: KeptFigure) -> RendererAgg:
        """A white sheet, taller than the figure if the legend needs that."""
        width, height = map(round, kept.figure.bbox.size)
        looks = {label: look(handle) for label, handle in legend_entries(kept.figure).items()}
        if not looks:
            return _blank(width, height)
        key = kept.layout, *looks.items()
        if key in self._legends:
            height, strip = self._legends[key]
            renderer = _blank(width, height)
            renderer.restore_region(strip)
            return renderer
        legend = kept.layout.make_legend(kept.panels)
        box = legend.get_window_extent()
        if box.width > width + 2 * SLACK:
            raise NotPlain
        height += int(growth(box.y1 - height))
        renderer = _blank(width, height)
        legend.draw(renderer)
        if None not in looks.values():
            if len(self._legends) == _KEPT_LEGENDS:
                del self._legends[next(iter(self._legends))]
            strip = renderer.copy_from_bbox(Bbox.from_extents(0, box.y0, width, height))
            self._legends[key] = height, strip
        return renderer


def _describe(panel: Axes, shown: Bbox) -> Panel:
    corners = (panel.bbox.get_points() - shown.p0) / shown.size
    left, bottom, right, top = corners.ravel().tolist()
    x0, y0, x1, y1 = panel.viewLim.get_points().ravel().tolist()
    scales = panel.get_xscale(), panel.get_yscale()
    return Panel(left, 1 - top, right, 1 - bottom, (x0, x1), (y0, y1), *scales)


def _blank(width: int, height: int) -> RendererAgg:
    renderer = sheet(width, height)
    np.asarray(renderer.buffer_rgba()).fill(255)
    return renderer


@lru_cache(maxsize=2)
def sheet(width: int, height: int) -> RendererAgg:
    """Kept from frame to frame, since the system takes a while to hand out 3 MB."""
    return RendererAgg(width, height, DOTS_PER_INCH)
