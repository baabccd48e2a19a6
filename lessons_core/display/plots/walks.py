"""The log-odds as a random walk, and when to stop it."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ...inference.arrays import Floats
from ...inference.bayes import Verdict
from .. import style
from ..layout import Layout
from ..plot import Plot
from . import marks

_WALKS_DRAWN = 15
_POINTS_PER_WALK = 100
_ODDS = "log-odds for hypothesis 0"


def walks_plot(log_odds: Floats, drift: float) -> Plot:
    """`log_odds` has a row for each run, and starts at 0."""
    runs, n = log_odds.shape[0], log_odds.shape[1] - 1
    steps = np.linspace(0, n, min(n, _POINTS_PER_WALK) + 1).astype(int)
    shown = log_odds[:, steps]
    wrong = np.mean(log_odds[:, -1] * drift < 0)

    def draw(ax: Axes) -> None:
        walks = [np.column_stack([steps, walk]) for walk in shown[:_WALKS_DRAWN]]
        marks.curves(ax, walks, label=f"{len(walks)} of the runs", color=style.SKY, linewidth=0.8)
        marks.line(
            ax, [0, n], [0, drift * n], style.TRUTH, label="drift × observations", zorder=2.2
        )
        marks.line(ax, steps, shown.mean(axis=0), style.ESTIMATE, label=f"average of all {runs}")
        marks.level(ax, 0, style.GUIDE, label="even odds")
        reach = 1.05 * max(22, np.abs(shown[:_WALKS_DRAWN]).max())
        limits = sorted([np.sign(drift) * reach, -np.sign(drift) * 0.3 * reach])
        marks.frame(ax, (0, n), limits, "observations seen", _ODDS)

    return Plot(
        draw,
        f"The log-odds moved {marks.number(log_odds[:, -1].mean() / n, 4)} nats an observation on "
        f"average; the formula gives {marks.number(drift, 4)}. After {n} observations, {wrong:.0%} "
        f"of the {runs} runs lean the wrong way.",
    )


def stopping_plot(log_odds: Floats, verdict: Verdict, error_rate: float, truth: int) -> Plot:
    used, bound = verdict.observations_used, np.log((1 - error_rate) / error_rate)

    def draw(ax: Axes) -> None:
        for accepted, (height, side) in enumerate([(bound, "bottom"), (-bound, "top")]):
            look = style.TRUTH if accepted == truth else {"linestyle": ""}
            marks.level(ax, height, look, label="the right exit" if accepted == truth else None)
            marks.level(ax, height, style.GUIDE, label="stop here")
            ax.text(0, height * 1.07, f"  accept hypothesis {accepted}", va=side)
        marks.line(ax, np.arange(used + 1), log_odds[: used + 1], style.ESTIMATE, label="log-odds")
        marks.frame(ax, (0, max(300, 1.05 * used)), (-8.5, 8.5), "observations seen", _ODDS)

    if verdict.accepted is None:
        return Plot(draw, f"After {used:,} observations the walk has reached neither line.")
    return Plot(
        draw,
        f"The test stops after {marks.counted(used, 'observation')} and accepts hypothesis "
        f"{verdict.accepted}, which is {'right' if verdict.accepted == truth else 'wrong'}.",
    )


def wald_plot(
    promised: Sequence[float], verdicts: Sequence[Sequence[Verdict]], truth: int, drift: float
) -> Plot:
    """`verdicts` has a row for each run, with a verdict for each promised error rate."""
    alpha = np.array(promised)
    errors = np.mean([[each.accepted == 1 - truth for each in run] for run in verdicts], axis=0)
    lengths = np.mean([[each.observations_used for each in run] for run in verdicts], axis=0)
    margins = 2 * np.sqrt(alpha * (1 - alpha) / len(verdicts))
    predicted = (1 - 2 * alpha) * np.log((1 - alpha) / alpha) / abs(drift)

    def draw(left: Axes, right: Axes) -> None:
        x, y = np.r_[alpha, alpha[::-1]], np.r_[alpha + margins, (alpha - margins)[::-1]]
        marks.area(left, x, y, label="± 2 standard errors", color=style.GRID, zorder=1)
        panels = [
            (left, alpha, errors, "share of wrong verdicts"),
            (right, predicted, lengths, "mean observations needed"),
        ]
        for ax, theory, simulated, name in panels:
            marks.line(ax, alpha, theory, style.GUIDE, label="theory")
            marks.line(ax, alpha, simulated, style.ESTIMATE, label="simulated", marker="o")
            top = 1.2 * max(theory.max(), simulated.max())
            marks.frame(ax, (0, 1.05 * alpha.max()), (0, top), "promised error rate, α", name)

    rates = "; ".join(f"{e:.1%} at α = {a:g}" for a, e in zip(alpha, errors, strict=True))
    return Plot(
        draw,
        f"Wrong verdicts in {len(verdicts):,} runs: {rates}.",
        Layout(columns=(1, 1), height=3.3),
    )
