"""Where the panels of a figure go. Margins are fixed, so nothing shifts between frames."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from . import style

WIDTH = 9.0  # inches
DOTS_PER_INCH = 160
_RIGHT, _BOTTOM, _LEGEND_ROW, _TITLE = 0.22, 0.52, 0.25, 0.26


@dataclass(frozen=True)
class Layout:
    """A grid of panels. `rows` and `columns` hold relative sizes; other lengths are in inches.

    `left` is the room for each column's tick and axis labels. Rows that are `stacked` share the
    x labels of the bottom one, and sit closer together. With `tall_first`, the first column is a
    single panel; with `wide_last`, the last row is.
    """

    rows: tuple[float, ...] = (1,)
    columns: tuple[float, ...] = (1,)
    height: float = 3.6
    left: float = 0.75
    titles: bool = False
    stacked: bool = True
    tall_first: bool = False
    wide_last: bool = False
    legend_rows: int = 1

    @property
    def legend_height(self) -> float:
        return 0.1 + _LEGEND_ROW * self.legend_rows

    def make_axes(self) -> list[Axes]:
        """The panels of a new figure, row by row."""
        figure = Figure((WIDTH, self.height), DOTS_PER_INCH)
        title = _TITLE * self.titles
        row_gap = title + (0.16 if self.stacked else _BOTTOM + 0.05)
        across = _spans(self.columns, self.left, WIDTH - _RIGHT, self.left + 0.1)
        down = _spans(self.rows, self.legend_height + title, self.height - _BOTTOM, row_gap)
        cells = [(*row, *column) for row in down for column in across[self.tall_first :]]
        if self.tall_first:
            cells.insert(0, (down[0][0], sum(down[-1]) - down[0][0], *across[0]))
        if self.wide_last:
            cells[-len(across) :] = [(*down[-1], self.left, WIDTH - _RIGHT - self.left)]
        with rc_context(style.AXES):
            return [
                figure.add_axes((x / WIDTH, 1 - (y + h) / self.height, w / WIDTH, h / self.height))
                for y, h, x, w in cells
            ]

    def make_legend(self, panels: Sequence[Axes]) -> Legend:
        entries = legend_entries(panels)
        columns = max(1, -(-len(entries) // max(1, self.legend_rows)))
        figure = panels[0].get_figure(root=True)
        return Legend(figure, entries.values(), entries, ncols=columns, **style.LEGEND)  # type: ignore[arg-type]


def legend_entries(panels: Sequence[Axes]) -> dict[str, object]:
    """Each label used in any panel, with the first artist that bears it."""
    entries: dict[str, object] = {}
    for panel in panels:
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    return entries


def _spans(
    shares: tuple[float, ...], start: float, end: float, gap: float
) -> list[tuple[float, float]]:
    unit = (end - start - gap * (len(shares) - 1)) / sum(shares)
    return [(start + unit * sum(shares[:i]) + gap * i, unit * s) for i, s in enumerate(shares)]
