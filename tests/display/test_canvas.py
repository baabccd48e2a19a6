from dataclasses import replace
from functools import cache
from io import BytesIO
from itertools import combinations

import numpy as np
import pytest
from matplotlib.axis import Axis
from matplotlib.transforms import Bbox
from PIL import Image
from scipy.ndimage import maximum_filter, minimum_filter

from lessons_core.display import Layout, marks
from lessons_core.display.canvas import Canvas
from tests.display.gallery import OTHERS, PLAIN, twin, wave

GALLERY = PLAIN | OTHERS
SMALL = Layout(height=2.6, titles=True, narrow=True)


def pixels(picture):
    return np.asarray(Image.open(BytesIO(picture)).convert("RGB"), dtype=np.int16)


def by_matplotlib(draw, layout):
    """A new figure, and all that sticks out of it."""
    panels = layout.make_axes()
    draw(*panels)
    figure, content = panels[0].figure, BytesIO()
    if (legend := layout.make_legend(panels)).get_texts():
        figure.legends.append(legend)
    size, (low, high) = figure.bbox.size.round(), figure.get_tightbbox().get_points() * figure.dpi
    low = np.where(low < -2, np.floor(low) - 8, 0)
    high = np.where(high > size + 2, np.ceil(high) + 8, size) + 1e-6
    figure.savefig(content, format="raw", bbox_inches=Bbox([low / figure.dpi, high / figure.dpi]))
    width, height = (high - low).astype(int)
    return np.frombuffer(content.getvalue(), np.uint8).reshape(height, width, 4)[..., :3]


@cache
def expected(name):
    return by_matplotlib(GALLERY[name], SMALL)


def wrong_pixels(picture, reference):
    """Those that differ by over a quarter of the range from all of their counterpart's neighbors.

    Lettering is put at the nearest whole pixel, and the picture is a JPEG.
    """
    ours, theirs = pixels(picture), reference.astype(np.int16)
    assert ours.shape == theirs.shape
    return sum(
        np.sum((a > maximum_filter(b, (3, 3, 1)) + 70) | (a < minimum_filter(b, (3, 3, 1)) - 70))
        for a, b in [(ours, theirs), (theirs, ours)]
    )


def test_the_gallery_looks_as_in_matplotlib_whatever_was_painted_before():
    canvas, first, wrong = Canvas(), {}, {}
    for name in np.random.default_rng(0).permutation(list(GALLERY)):
        first[name] = canvas.paint(GALLERY[name], SMALL)
        if (count := wrong_pixels(first[name], expected(name))) > 10:
            wrong[str(name)] = count
    assert not wrong
    for name in np.random.default_rng(1).permutation(2 * list(PLAIN)):
        assert canvas.paint(PLAIN[name], SMALL) == first[name], name


def test_the_comparison_notices_one_missing_letter():
    picture = Canvas().paint(lambda ax: wave(ax, xlabel="x"), SMALL)
    assert wrong_pixels(picture, expected("line")) > 10


def test_plain_frames_share_a_figure_and_lay_out_no_axis(monkeypatch):
    canvas, figures, slow = Canvas(), [], set()
    for name, draw in PLAIN.items():
        monkeypatch.setattr(Axis, "draw", lambda *_, name=name: slow.add(name))
        canvas.paint(lambda ax, draw=draw: (draw(ax), figures.append(ax.figure)), Layout())
    assert not slow
    assert len(set(figures)) == 1


@pytest.mark.parametrize("narrow", [False, True])
def test_several_panels_look_as_in_matplotlib(narrow):
    layout = Layout((1, 1), (1, 1), 5, titles=True, stacked=False, narrow=narrow)

    def draw(*panels):
        for name, panel in zip(["formulas", "log", "image", "names"], panels, strict=True):
            GALLERY[name](panel)

    assert wrong_pixels(Canvas().paint(draw, layout), by_matplotlib(draw, layout)) <= 10


def test_a_drawing_that_fails_leaves_nothing_behind():
    canvas = Canvas()
    before = canvas.paint(wave, SMALL)
    with pytest.raises(ZeroDivisionError):
        canvas.paint(lambda ax: (ax.grid(False), 1 / 0), SMALL)
    assert canvas.paint(wave, SMALL) == before


def test_the_labels_of_a_twin_axis_are_not_cut_off():
    picture = pixels(Canvas().paint(twin, Layout()))
    assert picture.shape[1] > 1440
    assert picture[:, -4:].min() > 240 > picture[:, -30:].min()


@pytest.mark.parametrize("narrow", [False, True])
@pytest.mark.parametrize("extra", ["line", "long names", "twin"])
def test_panels_tell_where_a_point_is_painted(extra, narrow):
    def draw(first, second):
        GALLERY[extra](first)
        second.plot(3, 7, "s", color="magenta", markersize=12)
        second.set(xlim=(0, 10), ylim=(10, 0))

    canvas = Canvas(narrow)
    picture = pixels(canvas.paint(draw, Layout(columns=(1, 1))))
    rows, columns = np.nonzero(picture[..., ::2].min(axis=2) - picture[..., 1] > 150)
    panel = canvas.panels()[1]
    x = np.interp(3, panel.xlim, [panel.left, panel.right]) * picture.shape[1]
    y = np.interp(7, panel.ylim[::-1], [panel.top, panel.bottom]) * picture.shape[0]
    assert (columns.mean(), rows.mean()) == pytest.approx((x, y), abs=1.5)


@pytest.mark.parametrize(
    "layout",
    [
        Layout(columns=(2, 1)),
        Layout((1, 1), (1, 1), titles=True),
        Layout((1, 1), (2, 1), tall_first=True),
        Layout((1, 1), (1, 1, 1), stacked=False, wide_last=True),
    ],
)
def test_on_a_phone_the_panels_are_one_below_another(layout):
    boxes = [panel.get_position() for panel in replace(layout, narrow=True).make_axes()]
    assert len(boxes) == len(layout.make_axes())
    assert all(box.width > 0.7 and 0 < box.y0 < box.y1 < 1 for box in boxes)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_on_a_phone_a_long_legend_wraps_above_the_panels():
    def draw(ax):
        for index in range(7):
            ax.plot(
                [],
                color="magenta",
                linewidth=4,
                label="a label " * (1 + 8 * (index == 0)) + str(index),
            )

    canvas = Canvas(narrow=True)
    picture = pixels(canvas.paint(draw, Layout()))
    rows = np.flatnonzero((picture[..., 0] - picture[..., 1] > 150).any(axis=1))
    assert picture.shape[1] == 640
    assert np.sum(np.diff(rows) > 1) >= 3
    assert rows.max() < canvas.panels()[0].top * len(picture)
    assert (
        wrong_pixels(canvas.paint(draw, Layout()), by_matplotlib(draw, Layout(narrow=True))) <= 10
    )


def test_the_legend_stays_above_the_panel_when_the_picture_grows_downwards():
    def draw(ax):
        ax.plot([], color="magenta", linewidth=4, label="line")
        ax.set_xticks([0], ["a name that stands on end"], rotation=90)

    canvas = Canvas()
    picture = pixels(canvas.paint(draw, Layout()))
    rows = np.flatnonzero((picture[..., 0] - picture[..., 1] > 150).any(axis=1))
    assert rows.max() < canvas.panels()[0].top * len(picture)


def test_a_picture_looks_as_imshow_shows_it():
    colors = np.random.default_rng(0).integers(256, size=(5, 7, 3), dtype=np.uint8)
    reference = by_matplotlib(lambda ax: (ax.imshow(colors), ax.set_axis_off()), SMALL)
    picture = Canvas().paint(lambda ax: marks.picture(ax, colors), SMALL)
    assert wrong_pixels(picture, reference) <= 10
