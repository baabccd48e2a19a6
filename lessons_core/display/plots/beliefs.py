"""Beliefs that change as observations arrive."""

from collections.abc import Sequence
from math import lgamma

import numpy as np
from matplotlib.axes import Axes

from ...inference.arrays import Floats
from .. import style
from ..layout import Layout
from ..plot import Plot
from . import marks


def belief_plot(
    observations: np.ndarray,
    beliefs: Floats,
    truth: int,
    hypotheses: Sequence[str],
    symbols: Sequence[str] = (),
    ylabel: str = "",
) -> Plot:
    """The observations, above the belief in hypothesis 0 after each. `symbols` names 0, 1, ..."""
    n = len(observations)
    across = (-0.01 * n, 1.01 * n)

    def draw(top: Axes, bottom: Axes) -> None:
        marks.line(top, np.arange(1, n + 1), observations, style.OBSERVED, label="observation")
        if symbols:
            marks.frame(top, across, (-0.6, len(symbols) - 0.4))
            marks.name_ticks(top.yaxis, range(len(symbols)), symbols)
        else:
            marks.frame(top, across, (0, 1.08 * observations.max()), ylabel=ylabel)
        marks.unlabeled(top.xaxis)
        marks.level(bottom, float(truth == 0), style.TRUTH, label="truth")
        marks.line(bottom, np.arange(n + 1), beliefs[:, 0], style.ESTIMATE, label="belief")
        marks.frame(bottom, across, (-0.05, 1.05), "observations seen", f"P({hypotheses[0]})")

    final = beliefs[-1, truth]
    verdict = "the right way" if final > 0.5 else "the wrong way" if final < 0.5 else "neither way"
    return Plot(
        draw,
        f"The truth is “{hypotheses[truth]}”. After {marks.counted(n, 'observation')}, the belief "
        "in "
        f"“{hypotheses[0]}” has gone from {beliefs[0, 0]:.2f} to {beliefs[-1, 0]:.3f}: it leans "
        f"{verdict}.",
        Layout(rows=(1, 2.6)),
    )


def bayes_square(prior: float, hit_rate: float, false_alarms: float, people: Floats) -> Plot:
    """Bayes' rule as areas. `people` are uniform points in the unit square."""
    sick = people[:, 0] < prior
    positive = people[:, 1] < np.where(sick, hit_rate, false_alarms)
    joint = prior * hit_rate, (1 - prior) * false_alarms
    posterior = joint[0] / sum(joint)

    def draw(square: Axes, shares: Axes) -> None:
        looks = [{"color": style.VERMILION, "alpha": 0.45}, {"color": style.SKY, "alpha": 0.45}]
        marks.bars(square, [prior / 2], [hit_rate], prior, looks[0], label="sick and positive")
        marks.bars(
            square,
            [(1 + prior) / 2],
            [false_alarms],
            1 - prior,
            looks[1],
            label="well and positive",
        )
        marks.upright(square, [prior], style.GUIDE)
        marks.plot(square, people, style.OBSERVED, label="a person", markersize=2.2)
        marks.frame(
            square,
            (0, 1),
            (0, 1),
            "share of all people (the sick on the left)",
            "share who test positive",
        )
        marks.bars(shares, [0, 1], [prior, posterior], 0.6, looks[0])
        for x, height in enumerate([prior, posterior]):
            shares.text(x, height + 0.01, f"{height:.2f}", ha="center", va="bottom")
        marks.frame(shares, (-0.6, 1.6), (0, 1.1), ylabel="P(sick)")
        marks.name_ticks(shares.xaxis, [0, 1], ["before\nthe test", "after a\npositive"])

    return Plot(
        draw,
        f"P(sick | positive) = {joint[0]:.4f} / ({joint[0]:.4f} + {joint[1]:.4f}) = "
        f"{posterior:.2f}. "
        f"Of these {len(people):,} simulated people, {positive.sum()} test positive, and the "
        "number "
        f"of those who are sick is {(sick & positive).sum()}.",
        Layout(columns=(2.4, 1)),
    )


def density_ratio_plot(
    values: Floats, log_densities: Floats, hypotheses: Sequence[str], noun: str
) -> Plot:
    """Two densities, beside the log of their ratio."""
    ratios = log_densities[:, 0] - log_densities[:, 1]

    def draw(left: Axes, right: Axes) -> None:
        for j, name in enumerate(hypotheses):
            marks.line(left, values, np.exp(log_densities[:, j]), style.group_line(j), label=name)
        marks.frame(
            left, marks.span(values, 0), (0, 1.05 * np.exp(log_densities.max())), noun, "density"
        )
        marks.level(right, 0, style.GUIDE)
        marks.line(right, values, ratios, style.ESTIMATE)
        marks.frame(right, marks.span(values, 0), marks.span(ratios), noun, "log-likelihood ratio")

    crossing = values[np.abs(ratios).argmin()]
    return Plot(
        draw,
        f"The two densities cross at a {noun} of {crossing:.2f}. Above that, an observation speaks "
        f"for “{hypotheses[int(ratios[-1] < 0)]}”; below it, for "
        f"“{hypotheses[int(ratios[0] < 0)]}”.",
        Layout(columns=(1, 1), height=3),
    )


def bias_plot(
    biases: Floats, belief: Floats, beta: tuple[int, int], truth: float, tosses: np.ndarray
) -> Plot:
    """A belief over equal slices of [0, 1], beside the Beta density with these parameters."""
    heights, (a, b), grid = belief * len(biases), beta, np.linspace(0.001, 0.999, 500)
    log_scale = lgamma(a + b) - lgamma(a) - lgamma(b)
    density = np.exp(log_scale + (a - 1) * np.log(grid) + (b - 1) * np.log(1 - grid))

    def draw(ax: Axes) -> None:
        marks.upright(ax, [truth], style.TRUTH, label="true bias")
        look = {"color": style.VERMILION, "alpha": 0.45, "zorder": 2}
        marks.bars(
            ax, biases, heights, 0.94 / len(biases), look, label="belief in each hypothesis × K"
        )
        marks.line(ax, grid, density, style.GUIDE, label="Beta density")
        top = 1.08 * max(heights.max(), density.max())
        marks.frame(ax, (0, 1), (0, top), "chance of heads, θ", "density")

    mean = belief @ biases
    spread = np.sqrt(belief @ (biases - mean) ** 2)
    return Plot(
        draw,
        f"After {marks.counted(int(tosses.sum()), 'head')} in "
        f"{marks.counted(len(tosses), 'toss', 'tosses')}, "
        f"the belief over {len(biases)} hypotheses has mean {mean:.3f} and standard deviation "
        f"{spread:.3f}. The true bias is {truth:g}.",
        Layout(height=3.2),
    )
