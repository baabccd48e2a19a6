"""Gaussian mixtures in the plane, and EM fitting them."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ...inference.arrays import Floats, Ints
from ...inference.families.gaussian import Gaussian
from ...inference.fitting import Fit
from ...inference.mixture import Mixture, responsibilities
from .. import style
from ..layout import Layout
from ..plot import Plot, Steps
from . import marks
from .clusters import PLANE


def em_steps(
    points: ArrayLike, fit: Fit[Mixture], axes: Sequence[str] = PLANE, equal: bool = True
) -> Steps:
    """Each iteration's ellipses, weights and counts, and the log-likelihood."""
    plane, last = np.asarray(points, dtype=np.float64), len(fit.history) - 1

    def frame(step: int) -> Plot:
        model = fit.models[step]

        def draw(main: Axes, shares: Axes, curve: Axes) -> None:
            labels = draw_mixture(main, plane, model, axes, equal)
            main.title.set_text(f"Iteration {step}")
            _draw_weights(shares, model.weights, np.bincount(labels, minlength=len(model.weights)))
            marks.climb(curve, fit.history, step, "iteration", "log-likelihood")

        layout = Layout((1, 1), (2.3, 1), height=4.4, left=0.95, titles=True, tall_first=True)
        return Plot(draw, iteration_sentence(fit, step), layout)

    return Steps(last + 1, frame, "iteration")


def iteration_sentence(fit: Fit, step: int) -> str:
    last = len(fit.history) - 1
    sentence = (
        f"Iteration {step} of {last}: the log-likelihood is {marks.number(fit.history[step], 3)}"
    )
    if step:
        sentence += f", a gain of {max(0, fit.history[step] - fit.history[step - 1]):.3g}"
    if step < last:
        return sentence + "."
    ending = "EM has converged." if fit.converged else "EM stopped at its limit of iterations."
    return " ".join([sentence + ".", ending, *fit.notes])


def em_panels(points: Floats, fit: Fit[Mixture], iterations: Sequence[int | None]) -> Plot:
    """Four iterations side by side. None, or a number past the end, means the last."""
    last = len(fit.history) - 1
    steps = [last if step is None else min(step, last) for step in iterations]

    def draw(*panels: Axes) -> None:
        for index, (ax, step) in enumerate(zip(panels, steps, strict=True)):
            draw_mixture(
                ax, points, fit.models[step], [PLANE[0] * (index > 1), PLANE[1]], equal=True
            )
            ax.title.set_text(f"Iteration {step}" + " (the last)" * (step == last))
        for ax in panels[:2]:
            marks.unlabeled(ax.xaxis)

    scores = "; ".join(
        f"{marks.number(fit.history[step], 0)} at iteration {step}" for step in steps
    )
    return Plot(
        draw, f"The log-likelihood is {scores}.", Layout((1, 1), (1, 1), height=5.4, titles=True)
    )


def mixture_plot(
    points: ArrayLike, fit: Fit[Mixture], axes: Sequence[str] = PLANE, equal: bool = True
) -> Plot:
    plane = np.asarray(points, dtype=np.float64)
    k, free = len(fit.model.weights), (fit.bic + 2 * fit.log_likelihood) / np.log(len(plane))
    sentence = (
        f"With {marks.counted(k, 'component')} and {free:.0f} free parameters, the log-likelihood "
        f"is {marks.number(fit.log_likelihood, 1)}."
    )
    return Plot(
        lambda ax: draw_mixture(ax, plane, fit.model, axes, equal),
        " ".join([sentence, *fit.notes]),
        Layout(height=4, left=0.85),
    )


def draw_mixture(
    ax: Axes, points: Floats, mixture: Mixture, axes: Sequence[str], equal: bool
) -> Ints:
    """Color each point by its likeliest component, which is returned, and add the ellipses."""
    components = mixture.components
    assert isinstance(components, Gaussian)
    labels = responsibilities(mixture, points).argmax(axis=1)
    marks.groups(ax, points, labels)
    draw_ellipses(ax, components.means, components.matrices)
    marks.frame_points(ax, points, axes, equal)
    return labels


def draw_ellipses(ax: Axes, means: Floats, covariances: Floats) -> None:
    outlines = [marks.ellipse(*each) for each in zip(means, covariances, strict=True)]
    marks.curves(ax, outlines, style.ESTIMATE, label="ellipse holding 95% of a component")
    marks.plot(ax, means, style.CENTER, label="mean")


def _draw_weights(ax: Axes, weights: Floats, counts: Ints) -> None:
    k = len(weights)
    for j, (weight, count) in enumerate(zip(weights, counts, strict=True)):
        marks.area(
            ax,
            [0, weight, weight, 0],
            j + np.array([-1, -1, 1, 1]) * 0.38,
            color=style.group_color(j),
            alpha=0.4,
        )
        marks.line(ax, [-0.05], [j], style.group_dots(j, 6))
        ax.text(
            1, j, f"{weight:.2f}  ({count:,})", ha="right", va="center", fontsize=min(10, 65 / k)
        )
    marks.frame(ax, (-0.1, 1), (k - 0.4, -0.6), ylabel="component")
    marks.name_ticks(ax.xaxis, [], [])
    marks.whole_ticks(ax.yaxis)
    ax.title.set_text("Weight (points)")


def softness_plot(points: Floats, mixture: Mixture, centers: Floats) -> Plot:
    """Which points a mixture leaves in doubt, and its means beside the k-means `centers`."""
    assert isinstance(mixture.components, Gaussian)
    shares, means = responsibilities(mixture, points), mixture.components.means
    unsure = shares.max(axis=1) < 0.9

    def draw(ax: Axes) -> None:
        marks.groups(ax, points, shares.argmax(axis=1))
        ring = style.MISTAKE | {"marker": "o", "markerfacecolor": "none", "markeredgewidth": 0.7}
        marks.plot(ax, points[unsure], ring, label="in doubt (no responsibility above 0.9)")
        square = {"marker": "s", "markersize": 15, "markeredgewidth": 1.5}
        marks.plot(ax, centers, ring | square, label="k-means center")
        marks.plot(ax, means, style.CENTER, label="EM mean")
        marks.frame_points(ax, points, PLANE, equal=True)

    return Plot(
        draw,
        f"{unsure.sum()} of {len(points)} points are in doubt. No EM mean is further than "
        f"{np.linalg.norm(means - centers, axis=1).max():.3f} from its k-means center.",
        Layout(height=3.8),
    )


def confidence_plot(points: Floats, true_mean: Floats) -> Plot:
    """The ellipse for the points and the ellipse for their mean."""
    n, mean, covariance = len(points), points.mean(axis=0), np.cov(points.T, bias=True)
    gaps = np.vstack([points, true_mean]) - mean
    squared_radii = (gaps @ np.linalg.inv(covariance) * gaps).sum(axis=1)

    def draw(ax: Axes) -> None:
        marks.plot(ax, points, style.OBSERVED, alpha=0.5)
        marks.plot(ax, marks.ellipse(mean, covariance), style.ESTIMATE, label="95% of the points")
        x, y = marks.ellipse(mean, covariance / n).T
        marks.area(
            ax,
            x,
            y,
            label="95% confidence for the mean",
            color=style.VERMILION,
            alpha=0.6,
            zorder=3,
        )
        marks.plot(ax, true_mean, style.MISTAKE, label="true mean", marker="+", markersize=9)
        marks.frame_points(ax, true_mean + np.array([[-3, -3], [3, 3]]), PLANE, equal=True)

    where = "inside" if n * squared_radii[-1] <= marks.HOLDS_95 else "outside"
    return Plot(
        draw,
        f"The large ellipse holds {np.mean(squared_radii[:-1] <= marks.HOLDS_95):.0%} of the {n} "
        "points. "
        f"The small one is {np.sqrt(n):.1f} times narrower, and the true mean lies {where} it.",
    )
