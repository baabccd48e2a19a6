"""Hidden states over time, beside what was observed and what was inferred."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ...inference.arrays import Floats, Ints
from .. import style
from ..layout import Layout
from ..plot import Plot
from . import marks


def decoding_plot(states: Ints, observations: Ints, decoded: Ints) -> Plot:
    """A chain of bits: the states, the observations and the decoded path, with errors marked."""
    n = len(states)
    flipped, wrong = np.flatnonzero(observations != states), np.flatnonzero(decoded != states)

    def draw(top: Axes, middle: Axes, bottom: Axes) -> None:
        marks.staircase(top, states, style.TRUTH, label="true state")
        marks.line(middle, np.arange(n), observations, style.OBSERVED, label="observation")
        ring = style.MISTAKE | {"marker": "o", "markerfacecolor": "none"}
        marks.line(middle, flipped, observations[flipped], ring, label="flipped bit")
        marks.staircase(bottom, states, style.TRUTH)
        marks.staircase(bottom, decoded, style.ESTIMATE, label="decoded path")
        marks.line(bottom, wrong, decoded[wrong], style.MISTAKE, label="decoding error")
        for ax, name in [(top, "sent"), (middle, "received"), (bottom, "decoded")]:
            marks.frame(
                ax, (-0.5 - n / 100, n * 1.01), (-0.35, 1.35), "step t" * (ax is bottom), name
            )
            marks.name_ticks(ax.yaxis, [0, 1], ["0", "1"])
        marks.unlabeled(top.xaxis)
        marks.unlabeled(middle.xaxis)

    return Plot(
        draw,
        f"The channel flipped {len(flipped)} of {n} bits ({len(flipped) / n:.0%}). The decoded "
        "path is "
        f"wrong at {marks.counted(len(wrong), 'step')} ({len(wrong) / n:.0%}).",
        Layout(rows=(1, 1, 1)),
    )


def tracking_plot(
    states: Ints,
    observations: Ints,
    estimates: Mapping[str, np.ndarray],
    state: str,
    symbols: Sequence[str],
) -> Plot:
    """Two states. Each estimate, in a row of its own, is a path or the probability of state 1."""
    n = len(states)
    across = (-0.5, n - 0.5)

    def draw(top: Axes, *rows: Axes) -> None:
        marks.line(top, np.arange(n), observations, style.OBSERVED, label="observation")
        marks.frame(top, across, (-0.6, len(symbols) - 0.4), ylabel="observed")
        marks.name_ticks(top.yaxis, [0, len(symbols) - 1], [symbols[0], symbols[-1]])
        for ax, (name, estimate) in zip(rows, estimates.items(), strict=True):
            wrong = np.flatnonzero((estimate > 0.5) != states)
            marks.staircase(ax, states, style.TRUTH, label=f"truth (1 = {state})")
            marks.staircase(ax, estimate, style.ESTIMATE, label="estimate")
            small = style.MISTAKE | {"markersize": 4}
            marks.line(ax, wrong, np.full(len(wrong), 1.2), small, label="wrong side of ½")
            marks.frame(ax, across, (-0.12, 1.34), ylabel=name)
            marks.name_ticks(ax.yaxis, [0, 0.5, 1], ["0", "½", "1"])
        for ax in (top, *rows[:-1]):
            marks.unlabeled(ax.xaxis)
        rows[-1].set_xlabel("step t")

    errors = "; ".join(
        f"{name}, {((each > 0.5) != states).sum()}" for name, each in estimates.items()
    )
    rows = (0.8,) + (1,) * len(estimates)
    return Plot(draw, f"Steps guessed wrong, out of {n}: {errors}.", Layout(rows=rows))


def error_curves(noise: Sequence[float], methods: Sequence[str], rates: ArrayLike) -> Plot:
    """`rates` has a row for each ε in `noise`, with each method's share of wrong steps."""
    table = np.asarray(rates)

    def draw(ax: Axes) -> None:
        for index, name in enumerate(methods):
            look = style.method_line(len(methods) - 1 - index)
            marks.line(
                ax, noise, table[:, index], look, label=name, marker="os^D"[index % 4], markersize=4
            )
        marks.frame(
            ax, (0, 0.51), (0, 0.55), "chance that a bit is flipped, ε", "share of steps wrong"
        )

    row = (len(noise) - 1) // 2
    found = "; ".join(f"{name}, {rate:.1%}" for name, rate in zip(methods, table[row], strict=True))
    return Plot(draw, f"Steps wrong at ε = {noise[row]:g}: {found}.")


def underflow_plot(factors: Floats) -> Plot:
    """A running product of probabilities, beside the running sum of their logarithms."""
    steps, products = np.arange(1, len(factors) + 1), np.cumprod(factors)
    exponents, alive = np.cumsum(np.log10(factors)), products > 0
    last = int(alive.sum())

    def draw(ax: Axes) -> None:
        marks.line(ax, steps, exponents, style.TRUTH, label="sum of logs")
        marks.line(ax, steps[alive], np.log10(products[alive]), style.ESTIMATE, label="product")
        marks.line(
            ax, [last], [exponents[last - 1]], style.MISTAKE, label="last product that is not 0"
        )
        marks.frame(ax, (0, len(steps)), (exponents[-1], 0), "steps", "log₁₀ of the probability")

    return Plot(
        draw,
        f"The product is exactly 0 from step {last + 1} on. The sum of logs carries on, to a "
        f"probability of 10 to the power {marks.number(exponents[-1], 0)}.",
        Layout(height=2.9, left=0.9),
    )
