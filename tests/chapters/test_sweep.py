"""Drive every control of every explorer, and check that it draws and that it has an effect."""

from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from lessons_core.display import Explorer, Plot, Steps, choice
from lessons_core.display.touches import Levels, Toggles
from tests.chapters.running import CHAPTERS, explorers

FEW = 6  # a control with more options than this is tried at its extremes and its middle
LONG = ("runs",)  # a study's size, whose upper end takes minutes


def positions(name, control):
    count = len(control.options)
    if name in LONG:
        return [0, 1]
    return range(count) if count <= FEW else [0, count // 2, count - 1]


def outcome(explorer):
    """What is on screen, at the first step and the last."""
    if explorer.on_request:
        explorer.buttons["Run"].click()
        explorer.wait()
    screen, seen = explorer.screen, []
    assert screen.plot, f"{explorer.settings()} gave: {screen.caption.value}"
    for step in (0, screen.result.count - 1) if isinstance(screen.result, Steps) else [None]:
        if step is not None:
            screen.step_controls.go_to(step)
        seen.append((bytes(screen.picture.value), screen.table.value, screen.sentence))
        assert screen.sentence.rstrip("”)").endswith((".", "?", "!"))
        assert not {"nan", "nan.", "nan,", "nan%", "inf", "None"} & set(screen.sentence.split())
        assert ">nan<" not in screen.table.value
    if screen.plot.draw:
        picture = Image.open(BytesIO(b64decode(seen[-1][0].partition(b",")[2])))
        picture.draft("L", (180, 50))
        assert np.asarray(picture).std() > 3, "the picture is blank"
    return tuple(seen)


def touched(layer):
    """States that a reader can reach: typical ones, and the extremes."""
    touch, random = layer.touch, np.random.default_rng(0)
    if isinstance(touch, Toggles):
        return [[0], [1, 2][: len(touch.x) - 1], list(range(len(touch.x)))]
    if isinstance(touch, Levels):
        count, top = len(touch.x), len(touch.heights) - 1
        return [random.integers(top + 1, size=count).tolist(), [0] * count, [top] * count]
    low, high = np.transpose([layer.panel["xlim"], layer.panel["ylim"]])
    scattered = [low + (high - low) * random.random((n, 2)) for n in (touch.most, touch.fewest)]
    states = [*scattered, np.tile(high, (touch.most, 1))]  # the last is a heap in a corner
    for rows in states if touch.fixed_y is not None else []:
        rows[:, 1] = touch.fixed_y
    return [rows.ravel().tolist() for rows in states]


def start(explorer):
    explorer.reset()
    for name in LONG:
        if name in explorer.inputs:
            explorer.inputs[name].index = 0


@pytest.mark.parametrize("chapter", CHAPTERS)
@pytest.mark.parametrize(
    "studies", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["explorers", "studies"]
)
def test_every_control_draws_and_has_an_effect(chapter, studies, subtests):
    assert explorers(chapter)
    for title, explorer in explorers(chapter).items():
        if explorer.on_request != studies:
            continue
        with subtests.test(title):
            start(explorer)
            first = outcome(explorer)
            for name, widget in explorer.inputs.items():
                home, outcomes = widget.index, {first}
                for position in set(positions(name, explorer.controls[name])) - {home}:
                    widget.index = position
                    outcomes.add(outcome(explorer))
                assert len(outcomes) > 1, f"{name} has no effect"
                widget.index = home
            for name, layer in explorer.layers.items():
                outcomes = {first}
                for state in touched(layer):
                    layer.value = state
                    # An InputError's sentence is a fair answer to an absurd arrangement.
                    assert "hc-traceback" not in explorer.screen.caption.value, state
                    if explorer.screen.plot:
                        outcomes.add(outcome(explorer))
                assert len(outcomes) > 1, f"{name} has no effect"
                layer.value = layer.touch.start
            if "New sample" in explorer.buttons:
                explorer.buttons["New sample"].click()
                assert outcome(explorer) != first, "a new sample looks like the old one"
            explorer.reset()


def test_the_sweep_fails_on_a_value_error_though_the_explorer_only_shows_it():
    def experiment(size):
        return Plot(lambda axes: axes.plot(np.arange(2) + np.ones(size)), "A line.")

    explorer = Explorer(experiment, {"size": choice([2, 3])})
    outcome(explorer)
    explorer.inputs["size"].index = 1
    with pytest.raises(AssertionError, match="could not be broadcast"):
        outcome(explorer)
