import gc
import re
from html import unescape
from inspect import getsource
from pathlib import Path

import ipywidgets
import numpy as np
import pytest
from matplotlib.artist import Artist

import lessons_core as lc
from lessons_core.display import (
    Explorer,
    Plot,
    Steps,
    choice,
    counter,
    show_source,
    show_table,
    slider,
)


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


def test_a_postponed_picture_is_painted_when_it_is_near_or_changed(monkeypatch):
    def make():
        return Explorer(line, {"height": choice([1, 2])})

    def tools(explorer):
        return explorer.children[1].children[-2]

    usual = make()
    monkeypatch.setattr(Explorer, "postpones_picture", True)
    seen, changed = make(), make()
    for each in (usual, seen, changed):
        tools(each).narrow = True
    assert (bytes(seen.screen.picture.value), seen.screen.sentence) == (b"", "Height 1.")
    tools(seen).near = True
    assert seen.screen.picture.value == usual.screen.picture.value
    usual.inputs["height"].value = changed.inputs["height"].value = "2"
    assert changed.screen.picture.value == usual.screen.picture.value

    broken = Explorer(lambda: Plot(lambda axes: axes.plot([1], [1, 2]), "Fine."), {})
    tools(broken).near = True
    assert "same first dimension" in broken.screen.sentence
    assert broken.screen.children == (broken.screen.caption,)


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
    step_controls = stepper.screen.step_controls
    for _ in range(5):
        step_controls.next.click()
    assert stepper.screen.sentence == "Height 3."
    step_controls.back.click()
    assert stepper.screen.sentence == "Height 2."
    assert calls == [4]


@pytest.mark.parametrize(("step", "after"), [(0, 0), (2, 2), (3, 7)])
def test_a_new_computation_keeps_the_step_or_stays_at_the_end(stepper, step, after):
    stepper.screen.step_controls.go_to(step)
    stepper.inputs["length"].value = "8"
    assert stepper.screen.sentence == f"Height {after}."


def test_a_new_sample_opens_unsolved():
    explorer = Explorer(lambda seed: Steps(4, line), {})
    explorer.screen.step_controls.go_to(3)
    explorer.buttons["New sample"].click()
    assert explorer.screen.sentence == "Height 0."


def test_playback_skips_to_the_beat_stops_at_the_end_and_ignores_beats_after_reset(stepper):
    play = stepper.screen.step_controls.play
    play.playing, play.beats = True, 2
    assert stepper.screen.sentence == "Height 2."
    play.beats = 9
    assert (stepper.screen.sentence, play.playing) == ("Height 3.", False)
    play.playing, play.beats = True, 10
    assert stepper.screen.sentence == "Height 1."
    stepper.reset()
    play.beats = 11
    assert stepper.screen.sentence == "Height 0."


def test_a_counter_counts_presses_and_a_table_can_be_the_result():
    def experiment(rounds):
        table = show_table({"t": [0, 1], "f": [rounds / 4, None]}, 2, across=True)
        return Plot(None, f"Round {rounds}.", table=table)

    explorer = Explorer(experiment, {"rounds": counter("Re-estimate", most=2)})
    for _ in range(3):
        explorer.inputs["rounds"].button.click()
    assert '<th scope="row">f</th><td>0.50</td><td></td>' in explorer.screen.table.value
    assert explorer.screen.picture not in explorer.screen.children
    explorer.apply({"rounds": "1"})
    explorer.inputs["rounds"].back.click()
    assert explorer.screen.sentence == "Round 0."


def test_bad_input_is_a_sentence_and_the_explorer_recovers():
    def experiment(k):
        return line(len(lc.kmeans([1, 2, 3], k).centers))

    explorer = Explorer(experiment, {"k": choice([2, 5])})
    explorer.inputs["k"].value = "5"
    assert explorer.screen.plot is None
    assert "5" in explorer.screen.sentence
    assert "Traceback" not in explorer.screen.caption.value
    explorer.inputs["k"].value = "2"
    assert explorer.screen.sentence == "Height 2."


def failing(fail):
    explorer = Explorer(lambda on: fail() if on else line(1), {"on": choice([False, True])})
    explorer.inputs["on"].index = 1
    return explorer.screen


def test_an_authors_value_error_is_shown_in_place_of_the_result():
    def refuse():
        raise ValueError("Roll <b>more</b> dice.")

    screen = failing(refuse)
    assert (screen.plot, screen.sentence) == (None, "Roll <b>more</b> dice.")
    assert "<b>" not in screen.caption.value


def test_a_slip_that_numpy_catches_keeps_its_traceback_and_names_no_folder():
    def slip():
        return np.ones(2) + np.ones(3)

    shown = unescape(failing(slip).caption.value)
    assert "return np.ones(2) + np.ones(3)" in shown
    assert 'File "test_explorer.py"' in shown
    assert str(Path(__file__).parents[2]) not in shown


def test_any_other_error_is_raised():
    with pytest.raises(KeyError):
        failing(lambda: {}[0])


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


def test_source_is_folded_unless_asked_otherwise():
    folded, unfolded = show_source(line).data, show_source(line, folded=False).data
    assert folded.startswith("<details>") and "<details" not in unfolded
    assert unescape(re.sub("<.*?>", "", unfolded)).strip() == getsource(line).strip()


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


def test_the_page_hears_of_more_steps_before_it_hears_the_last_one(monkeypatch):
    """Told both at once, the page may hold the knob to the old end, under another picture."""
    explorer = Explorer(
        lambda count: Steps(count, line, opens_at_end=True), {"count": choice([3, 20])}
    )
    told = []
    monkeypatch.setattr(
        explorer.screen.step_controls.slider, "_send", lambda message, buffers: told.append(message)
    )
    explorer.inputs["count"].value = "20"
    assert [message["state"] for message in told] == [{"max": 19}, {"value": 19}]
