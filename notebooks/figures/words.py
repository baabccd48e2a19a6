"""A word model as it is being learned, and as it meets a higher voice."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from lessons_core import HMM, Gaussian, Mixtures, speech
from lessons_core.display import Layout, Plot, Steps, marks, style
from lessons_core.display.speech import SoundPlot, draw_bands

from .arrays import Floats


def chain_plot(model: HMM) -> Plot:
    """A word's states in a row, and an arrow for every move that its chain can make."""
    last = len(model.initial) - 1

    def draw(ax: Axes) -> None:
        for i, j in np.argwhere(model.transition):
            ends, bend = [(i, 0.0), (j, 0.0)], 0.0 if j == i + 1 else 0.45
            arrow = {"arrowstyle": "-|>", "color": style.INK, "shrinkA": 12, "shrinkB": 12}
            if i == j:
                ends, bend = [(i - 0.14, 0.2), (i + 0.14, 0.2)], -1.6
                arrow |= {"shrinkA": 0, "shrinkB": 0}
            ax.annotate(
                "", ends[1], ends[0], arrowprops=arrow | {"connectionstyle": f"arc3,rad={bend}"}
            )
        for i in range(last + 1):
            color = style.PALE if i in (0, last) else style.SKY
            ax.plot(i, 0, "o", markersize=22, color=color)
            ax.text(i, 0, str(i), ha="center", va="center")
        for i in (0, last):
            ax.text(i, -0.45, "silence", ha="center", va="center")
        marks.frame(ax, (-0.5, last + 0.5), (-0.75, 0.75))
        ax.set_axis_off()

    sentence = f"A word of {last - 1} states. The chain may stay, move on, or skip one state."
    return Plot(draw, sentence, Layout(height=1.9, left=0.2, legend_rows=0, phone_height=1.3))


def training_steps(trace: speech.TrainingTrace) -> Steps:
    """Three takes as each round of training cuts them, and what the states have learned."""
    frames = sum(len(take) for take in trace.takes)

    def frame(step: int) -> Plot:
        model, _, score = trace.history[step]
        paths = trace.history[step - 1][1] if step else trace.cuts  # what it was fitted to
        means = _state_means(model)[1:-1]
        states = range(1, len(means) + 1)

        def draw(first: Axes, second: Axes, third: Axes, learned: Axes) -> None:
            for ax, take, path in zip([first, second, third], trace.takes, paths, strict=False):
                draw_bands(ax, _outline(take), np.where(path > len(states), 0, path) - 1)
            draw_bands(learned, _outline(means))
            marks.frame(learned, (0.5, len(states) + 0.5), learned.get_ylim(), "state", "Hz")
            marks.whole_ticks(learned.xaxis, 8 if marks.on_phone(learned) else len(states))

        mixtures, rounds = divmod(step, len(trace.history) // 2)
        if rounds:
            done = f"{'Mixtures' if mixtures else 'One Gaussian a state'}, round {rounds}"
        elif mixtures:
            done = "k-means makes each state a mixture"
        else:
            done = "Even cuts, and one Gaussian a state"
        sentence = f"{done}: the score is {marks.number(score / frames)} a frame."
        layout = Layout((1.2, 1), (1, 1, 1), 4.2, left=0.85, stacked=False, wide_last=True)
        return Plot(draw, sentence, layout)

    return Steps(len(trace.history), frame)


def warp_plot(audio: speech.Audio, results: Mapping[float, speech.Recognition], truth: str) -> Plot:
    """The true word's score and its best rival's, as the mel bands are moved up."""
    sound = speech.read_audio(audio)
    warps = list(results)
    own = np.array([each.scores[truth] for each in results.values()])
    rival = [max(s for w, s in each.scores.items() if w != truth) for each in results.values()]
    best = max(warps, key=lambda warp: max(results[warp].scores.values()))

    def draw(bands: Axes, scores: Axes) -> None:
        draw_bands(bands, speech.find_speech(sound).log_bands())
        marks.line(scores, warps, own, style.ESTIMATE, marker="o", label=f"“{truth}”")
        marks.line(scores, warps, rival, style.method_line(2), marker="s", label="its best rival")
        marks.vertical(scores, best, style.GUIDE, label="the best warp")
        marks.frame(scores, marks.span(warps), marks.span([*own, *rival]), "warp", "score")

    sentence = (
        f"Without a warp the recognizer hears “{results[1].word}”. The best warp is {best:g}, "
        f"and with it the recognizer hears “{results[best].word}”."
    )
    layout = Layout(columns=(1, 1.4), height=3, left=0.85)
    return SoundPlot(draw, sentence, layout, {"the voice": sound})


def _outline(features: Floats) -> Floats:
    """The first half of the features are cepstra, and the second half their deltas."""
    return speech.rebuilt_bands(np.hsplit(features, 2)[0])


def _state_means(model: HMM) -> Floats:
    mixtures = model.emission
    assert isinstance(mixtures, Mixtures) and isinstance(mixtures.components, Gaussian)
    means = mixtures.components.means.reshape(*mixtures.weights.shape, -1)
    return np.einsum("jm,jmd->jd", mixtures.weights, means)
