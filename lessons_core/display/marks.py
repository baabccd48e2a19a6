"""Marks that many plots share. Each is one artist, however many things it shows."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator, NullFormatter
from numpy.typing import ArrayLike

from ..fitting.arrays import Floats, Ints
from . import style
from .cell_image import CellImage
from .layout import WIDTH, figure_of
from .point_cloud import PointCloud

# The squared radius that holds 95% of a standard normal in the plane: P(r² > c) = exp(−c/2).
_HOLDS_95 = -2 * np.log(0.05)
_MOST_MARKERS = 2000  # more are too small to have a shape
_LETTER_PIXELS = 14

Look = Mapping[str, Any]
_PLAIN: Look = {}


def line(ax: Axes, x: ArrayLike, y: ArrayLike, look: Look = _PLAIN, **changes: Any) -> None:
    """Like `ax.plot`, in a third of the time, for a plot that sets its own limits."""
    ax.add_artist(Line2D(np.asarray(x), np.asarray(y), **{**look, **changes}))


def plot(ax: Axes, points: ArrayLike, look: Look = _PLAIN, **changes: Any) -> None:
    """A line through, or a marker on, each (x, y) row. There may be none."""
    x, y = np.reshape(points, (-1, 2)).T
    line(ax, x, y, look, **changes)


def horizontal(ax: Axes, y: float, look: Look, **changes: Any) -> None:
    line(ax, [0, 1], [y, y], look, transform=ax.get_yaxis_transform(), **changes)


def vertical(ax: Axes, xs: ArrayLike, look: Look, **changes: Any) -> None:
    """A vertical line through each of xs."""
    ends = np.tile([0, 1, np.nan], np.size(xs))
    line(ax, np.repeat(xs, 3), ends, look, transform=ax.get_xaxis_transform(), **changes)


def curves(ax: Axes, paths: Iterable[ArrayLike], look: Look = _PLAIN, **changes: Any) -> None:
    """Several separate curves, each a sequence of (x, y)."""
    gap = [(np.nan, np.nan)]
    plot(ax, np.vstack([gap, *(part for path in paths for part in (path, gap))]), look, **changes)


def area(ax: Axes, x: ArrayLike, y: ArrayLike, look: Look = _PLAIN, **changes: Any) -> None:
    """A filled polygon."""
    ax.add_artist(Polygon(np.column_stack([x, y]), linewidth=0, **{**look, **changes}))


def picture(ax: Axes, pixels: ArrayLike) -> None:
    """A whole panel: (height, width, 3) red, green and blue from 0 to 255, the top row first."""
    colors = np.asarray(pixels)
    height, width, _ = colors.shape
    opaque = np.full((height, width, 4), 255, np.uint8)
    opaque[..., :3] = colors[::-1]
    ax.add_artist(CellImage(opaque.view(np.uint32)[..., 0]))
    frame(ax, (0, width), (0, height))
    ax.set_aspect("equal")
    ax.set_axis_off()


def groups(ax: Axes, points: Floats, labels: Ints, names: Sequence[str] = ()) -> None:
    """Points in the plane, with one color and one shape for each label."""
    if len(points) > _MOST_MARKERS:
        ax.add_artist(PointCloud(points, labels))
        for group, name in enumerate(names):
            plot(ax, [], style.group_dots(group), label=name)
        return
    for group in range(max(labels.max() + 1, len(names))):
        look = style.group_dots(group, _dot_size(len(points)))
        members = points.compress(labels == group, axis=0)
        plot(ax, members, look, label=names[group] if names else None)


def _dot_size(count: int) -> float:
    """In a few steps, because each new size means painting a new legend."""
    return 4.8 if count <= 500 else 3.2 if count <= 1500 else 2.2


def ellipse(mean: Floats, covariance: Floats) -> Floats:
    """The outline that holds 95% of a Gaussian in the plane."""
    angles = np.linspace(0, 2 * np.pi, 73)
    circle = np.sqrt(_HOLDS_95) * np.column_stack([np.cos(angles), np.sin(angles)])
    return mean + circle @ np.linalg.cholesky(covariance).T


def frame(
    ax: Axes, x: Sequence[float], y: Sequence[float], xlabel: str = "", ylabel: str = ""
) -> None:
    """Set the limits and the labels."""
    ax.viewLim.set_points(np.array([x, y], dtype=float).T)
    ax.set_autoscale_on(False)
    ax.xaxis.label.set_text(xlabel)
    ax.yaxis.label.set_text(ylabel)


def frame_points(
    ax: Axes, points: Floats, names: Sequence[str], equal: bool, margin: float = 0.05
) -> None:
    """Limits around the points. With `equal`, one unit is as long across as it is up."""
    low, high = np.array([(column.min(), column.max()) for column in points.T]).T
    half = np.where(high > low, (0.5 + margin) * (high - low), 1.0)
    if equal:
        half = (half / ax.bbox.size).max() * ax.bbox.size
    x, y = np.column_stack([(low + high) / 2 - half, (low + high) / 2 + half]).tolist()
    frame(ax, x, y, *names)


def span(values: ArrayLike, margin: float = 0.06) -> tuple[float, float]:
    """Limits that hold the values, with a margin."""
    low, high = float(np.min(values)), float(np.max(values))
    pad = margin * (high - low) if high > low else 1.0
    return low - pad, high + pad


def name_ticks(axis: Axis, positions: ArrayLike, names: Sequence[str]) -> None:
    axis.set_major_locator(FixedLocator(np.asarray(positions).tolist()))
    axis.set_major_formatter(FixedFormatter(names))
    letters = [max(map(len, name.split("\n"))) for name in names]
    if isinstance(axis, XAxis) and sum(letters) * _LETTER_PIXELS > axis.axes.bbox.width:
        axis.set_tick_params(labelrotation=90)


def whole_ticks(axis: Axis, most: int = 8) -> None:
    axis.set_major_locator(MaxNLocator(most, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def on_phone(ax: Axes) -> bool:
    """Whether the figure is being drawn for a narrow screen."""
    return figure_of([ax]).get_figwidth() < WIDTH


def unlabeled(axis: Axis) -> None:
    axis.set_major_formatter(NullFormatter())


def literal(words: str) -> str:
    """For a label made of someone's own words, in which a $ is a dollar and starts no formula."""
    return words.replace("$", r"\$")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def number(value: float, digits: int = 2) -> str:
    """With a real minus sign."""
    return f"{value:z,.{digits}f}".replace("-", "−")


def history(ax: Axes, scores: ArrayLike, step: int, xlabel: str, ylabel: str) -> None:
    """A run's whole history in gray, with the part up to `step` picked out."""
    values = np.asarray(scores)
    line(ax, np.arange(len(values)), values, color=style.PALE, linewidth=1.8)
    line(ax, np.arange(step + 1), values[: step + 1], style.ESTIMATE, marker="o", markevery=[step])
    level_run = np.ptp(values) <= 1e-9 * np.abs(values).max()  # only rounding is left to magnify
    heights = span(values[:1] if level_run else values, 0.08)
    frame(ax, span([0, len(values) - 1], 0.04), heights, xlabel, ylabel)
    whole_ticks(ax.xaxis, 4)
