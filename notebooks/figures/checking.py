"""Questions for a fitted HMM: has it enough states, does it resemble the data, and what is next?"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from lessons_core import Choice
from lessons_core.display import Layout, Plot, marks, show_table, style

from .arrays import Floats, Ints

_SLIGHT_LEAD = 1  # in held-out log-likelihood


def states_table(compared: Choice) -> Plot:
    """The scores of each number of states, from `choose_k(..., by="held-out")`."""
    fits, held_out, best = compared.fits, compared.held_out, compared.k
    columns: dict[str, Sequence[float]] = {
        "K": list(fits),
        "log-likelihood": [fit.log_likelihood for fit in fits.values()],
        "BIC": [fit.bic for fit in fits.values()],
        "held-out": [held_out[k] for k in fits],
    }
    sentence = (
        f"The BIC is lowest for K = {min(fits, key=lambda k: fits[k].bic)}, and the held-out "
        f"log-likelihood is highest for K = {best}."
    )
    if close := [k for k in fits if k < best and abs(held_out[best] - held_out[k]) < _SLIGHT_LEAD]:
        sentence += f" But K = {close[0]} scores almost as well, and is simpler."
    return Plot(None, sentence, table=show_table(columns, 1))


def simulations_plot(years: Ints, counts: Ints, simulated: Sequence[np.ndarray]) -> Plot:
    """One simulated series beside the real one, and two statistics of them all."""
    series = np.array([counts, *simulated])
    centered = series - series.mean(axis=1, keepdims=True)
    variances = np.mean(centered**2, axis=1)
    correlations = np.sum(centered[:, :-1] * centered[:, 1:], axis=1) / (len(counts) * variances)
    statistics = np.column_stack([variances, correlations])

    def draw(century: Axes, cloud: Axes) -> None:
        marks.line(century, years, counts, style.OBSERVED, label="real")
        marks.line(century, years, simulated[0], style.ESTIMATE, linewidth=1, label="simulated")
        marks.frame(century, marks.span(years, 0.02), (0, 50), "year", "earthquakes")
        marks.plot(
            cloud, statistics[1:], style.OBSERVED, color=style.VERMILION, marker="x", mew=0.7
        )
        marks.plot(cloud, statistics[0], style.OBSERVED, markersize=10, zorder=4)
        marks.frame(cloud, (0, 100), (-0.35, 0.85), "variance", "correlation with next year")

    wider, steadier = np.sum(statistics[1:] >= statistics[0], axis=0)
    sentence = (
        f"Of {len(simulated)} simulated centuries, {wider} reach the real variance, "
        f"{variances[0]:.0f}, and {steadier} the real correlation, {correlations[0]:.2f}."
    )
    return Plot(draw, sentence, Layout(columns=(1.7, 1), height=3.3, left=0.85))


def forecast_plot(years: Ints, counts: Ints, last: int, expected: Floats) -> Plot:
    """The counts up to the year `last`, and those expected after it."""
    seen, ahead = years <= last, last + 1 + np.arange(len(expected))

    def draw(ax: Axes) -> None:
        marks.line(ax, years[seen], counts[seen], style.OBSERVED, label="seen")
        marks.line(ax, years[~seen], counts[~seen], style.OBSERVED, color=style.PALE, label="later")
        marks.line(ax, ahead, expected, style.ESTIMATE, label="expected count")
        marks.frame(ax, (years[0] - 1, years[-1] + len(ahead)), (0, 45), "year", "earthquakes")

    sentence = (
        f"The model expects {expected[0]:.1f} earthquakes in {ahead[0]}, and {expected[-1]:.1f} "
        f"in {ahead[-1]}."
    )
    return Plot(draw, sentence, Layout(height=2.9))
