import gc
from io import BytesIO

import ipywidgets
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.artist import Artist
from PIL import Image

import lessons_core as lc
from lessons_core.display import Explorer, Layout, Plot, Steps, choice, show_table, slider
from lessons_core.display.canvas import Canvas


def line(height):
    return Plot(lambda axes: axes.plot([0, 1], [0, height], label="line"), f"Height {height}.")


@pytest.fixture
def calls():
    return []


@pytest.fixture
def explorer(calls):
    def experiment(size, kind, seed):
        calls.append((size, kind, seed))
        return line(size * kind + seed)

    controls = {"size": slider(1, 5, default=2), "kind": choice({"up": 1, "down": -1})}
    return Explorer(experiment, controls)


@pytest.fixture
def stepper(calls):
    def experiment(length):
        calls.append(length)
        return Steps(length, line)

    return Explorer(experiment, {"length": choice([4, 8])})


def test_each_change_runs_once_and_reuses_the_one_image(explorer, calls):
    image, before = explorer.screen.picture, explorer.screen.picture.value
    explorer.inputs["kind"].value = "down"
    explorer.buttons["New sample"].click()
    assert image.value != before
    explorer.buttons["Reset"].click()
    assert calls == [(2, 1, 1), (2, -1, 1), (2, -1, 2), (2, 1, 1)]
    assert explorer.screen.picture is image
    assert image.value == before
    assert isinstance(explorer.inputs["kind"], ipywidgets.Dropdown)


def test_stepping_does_not_compute_again(stepper, calls):
    transport = stepper.screen.transport
    for _ in range(5):
        transport.next.click()
    assert stepper.screen.sentence == "Height 3."
    transport.back.click()
    assert stepper.screen.sentence == "Height 2."
    assert calls == [4]


@pytest.mark.parametrize(("step", "after"), [(0, 0), (2, 2), (3, 7)])
def test_a_new_computation_keeps_the_step_or_stays_at_the_end(stepper, step, after):
    stepper.screen.transport.go_to(step)
    stepper.inputs["length"].value = "8"
    assert stepper.screen.sentence == f"Height {after}."


def test_a_study_waits_for_its_button_and_shows_progress():
    shown = []

    def experiment(runs, progress):
        shown.extend(study.screen.caption.value for _ in progress(range(runs)))
        return line(runs)

    study = Explorer(experiment, {"runs": choice([3, 5])}, on_request=True)
    study.inputs["runs"].value = "5"
    assert not shown
    study.buttons["Run"].click()
    assert "0 of 5" in shown[0]
    assert study.screen.sentence == "Height 5."


def test_bad_input_is_a_sentence_and_the_explorer_recovers():
    def experiment(k):
        return line(len(lc.kmeans([1, 2, 3], k).centers))

    explorer = Explorer(experiment, {"k": choice([2, 5])})
    explorer.inputs["k"].value = "5"
    assert explorer.screen.plot is None
    assert "5" in explorer.screen.sentence
    explorer.inputs["k"].value = "2"
    assert explorer.screen.sentence == "Height 2."


@pytest.mark.parametrize(
    ("bug", "kind"), [(lambda: np.ones(2) + np.ones(3), ValueError), (lambda: {}[0], KeyError)]
)
def test_a_bug_raises(bug, kind):
    explorer = Explorer(lambda on: bug() if on else line(1), {"on": choice([False, True])})
    with pytest.raises(kind):
        explorer.inputs["on"].index = 1
    assert "bug" in explorer.screen.sentence


def test_settings_carry_the_screen_to_another_explorer(explorer):
    explorer.inputs["size"].value, explorer.seed.value = "4", 77
    other = Explorer(explorer.experiment, explorer.controls)
    other.apply(explorer.settings())
    assert other.screen.picture.value == explorer.screen.picture.value


def test_a_link_with_unknown_settings_says_so_as_text(explorer):
    explorer.apply({"size": "<b>9</b>", "seed": "-3"})
    assert "seed = -3, size = &lt;b&gt;9&lt;/b&gt;" in explorer.screen.caption.value


def test_a_table_shows_text_as_text():
    assert "<td>&lt;i&gt;</td><td>−0.50</td>" in show_table({"a": ["<i>"], "b": [-0.5]}, 2).data


def test_changes_leave_nothing_behind(explorer):
    def census():
        gc.collect()
        return sum(isinstance(each, Artist | ipywidgets.Widget) for each in gc.get_objects())

    counts = []
    for _ in range(2):
        for _ in range(15):
            explorer.buttons["New sample"].click()
        counts.append(census())
    assert counts[1] <= counts[0]


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: choice([]), "at least one option"),
        (lambda: choice([1, 2], default=3), "not among the options 1, 2"),
        (lambda: slider(1, 0), "from 1 to 0"),
    ],
)
def test_a_wrong_control_is_explained(make, complaint):
    with pytest.raises(ValueError, match=complaint):
        make()


def test_a_slider_has_exact_values():
    assert list(slider(0.02, 0.5, 0.02).options.values()) == [n / 100 for n in range(2, 51, 2)]


DRAWINGS = [
    lambda axes: axes.plot([1, 2], [5, 9], label="same"),
    lambda axes: axes.plot([1, 2], [5, 9], "ro", label="same"),
    lambda axes: axes.plot([1, 2], [5, 9], "--", label="same"),
    lambda axes: axes.bar(["a", "b"], [3, 1], label="same"),
    lambda axes: axes.bar(["c", "a"], [3, 1], color="green", label="same"),
    lambda axes: (axes.loglog([1, 100], [1, 1e4]), axes.set(title="Log", xlabel="x")),
    lambda axes: axes.imshow(np.eye(3)),
    lambda axes: (axes.scatter([1, 2], [3, 4]), axes.set_xticks([1, 2], ["one", "two"])),
    lambda axes: (axes.hist([1, 1, 2]), axes.invert_yaxis(), axes.text(1, 1, "note")),
    lambda axes: (axes.plot([0, 1]), axes.margins(0.4), axes.set_axis_off()),
    lambda axes: (axes.plot([0, 1], label="own"), axes.legend()),
]


@settings(max_examples=15)
@given(st.permutations(DRAWINGS))
def test_a_kept_figure_paints_what_a_new_one_would(drawings):
    kept = Canvas()
    for draw in drawings[:5]:
        assert kept.paint(draw, Layout()) == Canvas().paint(draw, Layout())


def test_a_point_is_painted_where_matplotlib_puts_it():
    def draw(axes):
        axes.plot(3, 7, "s", color="red", markersize=12)
        axes.set(xlim=(0, 10), ylim=(0, 10))

    pixels = np.asarray(Image.open(BytesIO(Canvas().paint(draw, Layout())))).astype(int)
    rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 1] > 150)
    (axes,) = Layout().make_axes()
    draw(axes)
    expected = axes.transData.transform((3, 7))
    assert (columns.mean(), len(pixels) - rows.mean()) == pytest.approx(expected, abs=1.5)
