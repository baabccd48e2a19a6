"""Mixtures on a line, and the bound that EM climbs."""

import numpy as np
from matplotlib.axes import Axes

from ...inference.arrays import Floats
from ...inference.families.gaussian import Gaussian
from ...inference.fitting import Fit
from ...inference.mixture import Mixture, responsibilities
from .. import style
from ..layout import Layout
from ..plot import Plot, Steps
from . import marks


def responsibility_plot(mixture: Mixture, values: Floats, limits: tuple[float, float]) -> Plot:
    """Weighted densities, above each component's share of their sum."""
    grid = np.linspace(*limits, 400)
    shares = responsibilities(mixture, grid)
    unsure = (responsibilities(mixture, values).max(axis=1) < 0.9).sum()

    def draw(top: Axes, bottom: Axes) -> None:
        _draw_densities(top, mixture, values, grid)
        top.set_xlabel("")
        marks.unlabeled(top.xaxis)
        for j, share in enumerate(shares.T):
            marks.line(bottom, grid, share, style.group_line(j))
        marks.frame(bottom, limits, (-0.06, 1.06), "observation y", "responsibility")

    sentence = (
        f"{unsure} of the {len(values)} observations are in doubt: no responsibility is above 0.9."
    )
    return Plot(draw, sentence, Layout(rows=(1.4, 1), left=0.85))


def collapse_steps(values: Floats, fit: Fit[Mixture]) -> Steps:
    """A fit on a line, with its narrowest component's spread in the sentence."""

    def frame(step: int) -> Plot:
        model = fit.models[step]
        assert isinstance(model.components, Gaussian)
        grid = np.sort(
            np.append(np.linspace(*marks.span(values, 0.15), 400), model.components.means)
        )

        def draw(left: Axes, right: Axes) -> None:
            _draw_densities(left, model, values, grid)
            left.set_ylim(-0.07, 1)
            marks.climb(right, fit.history, step, "iteration", "log-likelihood")

        sentence = (
            f"Iteration {step}: the narrower component has σ = "
            f"{np.sqrt(model.components.covariances.min()):.2g}, "
            f"and the log-likelihood is {marks.number(fit.history[step], 1)}."
        )
        notes = fit.notes if model is fit.model else []
        return Plot(
            draw, " ".join([sentence, *notes]), Layout(columns=(2, 1), height=3.2, left=0.85)
        )

    return Steps(len(fit.history), frame, "iteration")


def bound_steps(
    means: Floats, log_likelihood: Floats, bounds: list[Floats], visited: list[int]
) -> Steps:
    """EM on one parameter. `bounds[i]` was built at `means[visited[i]]`, and peaks at the next."""

    def frame(step: int) -> Plot:
        bound, here, there = bounds[step // 2], visited[step // 2], visited[step // 2 + 1]
        trail = visited[: (step + 1) // 2 + 1]

        def draw(ax: Axes) -> None:
            marks.line(
                ax, means, log_likelihood, label="log-likelihood", color=style.INK, linewidth=2
            )
            marks.line(ax, means, bound, style.method_line(0), label="lower bound", linestyle="--")
            marks.line(
                ax,
                means[trail],
                log_likelihood[trail],
                style.OBSERVED,
                label="earlier guesses",
                color=style.GRAY,
                markersize=6,
            )
            if step % 2:
                marks.line(
                    ax,
                    means[[there, there]],
                    [bound[there], log_likelihood[there]],
                    style.GUIDE,
                    marker="_",
                )
            marks.line(
                ax,
                means[trail[-1:]],
                log_likelihood[trail[-1:]],
                style.CENTER,
                label="current guess",
            )
            marks.frame(
                ax,
                marks.span(means, 0),
                marks.span(log_likelihood, 0.12),
                "the unknown mean, μ",
                "log-likelihood",
            )

        if step % 2:
            sentence = (
                f"M-step: move to the top of the bound, μ = {marks.number(means[there])}. The "
                "bound rose by "
                f"{bound[there] - bound[here]:.2f}, and the log-likelihood by "
                f"{log_likelihood[there] - log_likelihood[here]:.2f}."
            )
        else:
            sentence = (
                "E-step: build the bound that touches the log-likelihood at μ = "
                f"{marks.number(means[here])}."
            )
        return Plot(draw, sentence, Layout(left=0.9))

    return Steps(2 * len(bounds), frame)


def _draw_densities(ax: Axes, mixture: Mixture, values: Floats, grid: Floats) -> None:
    parts = mixture.weights * np.exp(mixture.components.log_likelihoods(grid))
    top = 1.08 * parts.sum(axis=1).max()
    marks.line(
        ax, grid, np.minimum(parts.sum(axis=1), 100), style.ESTIMATE, label="mixture", linewidth=1.2
    )
    for j, part in enumerate(np.minimum(parts.T, 100)):
        marks.line(ax, grid, part, style.group_line(j), label=f"component {j} × its weight")
    marks.line(
        ax,
        values,
        np.full(len(values), 0.03),
        style.OBSERVED,
        label="observation",
        transform=ax.get_xaxis_transform(),
    )
    marks.frame(ax, (grid[0], grid[-1]), (-0.07 * top, top), "observation y", "density")
