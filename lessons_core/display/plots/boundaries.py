"""Two groups, the boundary that a rule draws between them, and the points it gets wrong."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from ...inference.arrays import Flags, Floats
from ...inference.families.gaussian import Gaussian
from ...inference.thresholds import Line, Rule, Threshold, TwoSpreads
from .. import style
from ..layout import Layout
from ..plot import Plot, Steps
from . import marks

_WRONG = style.MISTAKE | {"markersize": 6, "markeredgewidth": 0.9}
_GOLDEN = (np.sqrt(5) - 1) / 2  # its multiples spread points evenly up a strip


def exam_steps(
    a: Floats, b: Floats, fixed: Mapping[str, float], learned: Sequence[Threshold]
) -> Steps:
    """The scores of groups A and B under each fixed mark, and under each round's learned one."""
    scores, in_a = _pooled(a, b)
    upper = in_a if a.mean() >= b.mean() else ~in_a
    limits = marks.span([*marks.span(scores, 0), *fixed.values()], 0.04)

    def frame(step: int) -> Plot:
        rules = {name: Threshold(mark) for name, mark in fixed.items()} | {"learned": learned[step]}
        wrong = {name: rule.says_a(scores) != upper for name, rule in rules.items()}

        def draw(*rows: Axes) -> None:
            for ax, (name, rule) in zip(rows, rules.items(), strict=True):
                _strip(ax, scores, in_a, wrong[name], [rule.mark], rule.means)
                marks.frame(ax, limits, (-0.12, 2.32), "score" * (ax is rows[-1]), name)
            for ax in rows[:-1]:
                marks.unlabeled(ax.xaxis)

        counts = "; ".join(
            f"{name} (at {rule.mark:.1f}), {wrong[name].sum()}" for name, rule in rules.items()
        )
        swapped = "" if upper is in_a else " Here B scores higher, so the upper side counts as B."
        sentence = f"Students misplaced, out of {len(scores)}: {counts}.{swapped}"
        return Plot(draw, sentence, Layout(rows=(1,) * len(rules), height=3.9))

    return Steps(len(learned), frame, "round", opens_at_end=True)


def spreads_steps(
    a: Floats, b: Floats, truth: Gaussian, rules: Sequence[Threshold | TwoSpreads]
) -> Steps:
    """Each round's two fitted bell curves, above the scores and the boundaries."""
    scores, in_a = _pooled(a, b)
    upper = _named_to_fit(rules[-1], scores, in_a)
    limits = marks.span(scores, 0.15)
    grid = np.linspace(*limits, 300)
    true_densities = np.exp(truth.log_likelihoods(grid))

    def frame(step: int) -> Plot:
        rule = rules[step]
        wrong = rule.says_a(scores) != upper
        if isinstance(rule, TwoSpreads):
            cuts, means = rule.boundaries().tolist(), [rule.a, rule.b]
            bells = Gaussian(means, np.square([rule.sigma_a, rule.sigma_b]))
            densities = np.exp(bells.log_likelihoods(grid))
            found = (
                f"Estimated groups: {rule.a:.1f} ± {rule.sigma_a:.1f} and {rule.b:.1f} ± "
                f"{rule.sigma_b:.1f}."
            )
        else:
            cuts, means, densities = [rule.mark], [], np.empty((len(grid), 0))
            found = "The first split is at the overall mean."

        def draw(top: Axes, bottom: Axes) -> None:
            for table, name, look in [
                (true_densities, "truth", style.TRUTH),
                (densities, "estimate", style.ESTIMATE),
            ]:
                marks.curves(
                    top, [np.column_stack([grid, each]) for each in table.T], look, label=name
                )
            marks.upright(top, cuts, style.GUIDE)
            marks.frame(
                top,
                limits,
                (0, 1.08 * np.hstack([true_densities, densities]).max()),
                ylabel="density",
            )
            marks.unlabeled(top.xaxis)
            _strip(bottom, scores, in_a, wrong, cuts, means)
            marks.frame(bottom, limits, (-0.12, 2.32), "score")

        places = " and ".join(
            marks.number(cut, 1) + " (off the picture)" * (not limits[0] <= cut <= limits[1])
            for cut in cuts
        )
        sentence = (
            f"{found} Boundaries: {places or 'none'}. Misplaced: {wrong.sum()} of {len(scores)}."
        )
        return Plot(draw, sentence, Layout(rows=(1.2, 1), height=3.8, left=0.85))

    return Steps(len(rules), frame, "round", opens_at_end=True)


def line_steps(a: Floats, b: Floats, rules: Sequence[Line]) -> Steps:
    """Two groups in the plane, and each round's line."""
    points, in_a = _pooled(a, b)
    upper = _named_to_fit(rules[-1], points, in_a)

    def frame(step: int) -> Plot:
        rule = rules[step]
        wrong = rule.says_a(points) != upper

        def draw(ax: Axes) -> None:
            marks.groups(ax, points, (~in_a).astype(np.int64), ["group A", "group B"])
            along = np.array([-rule.normal[1], rule.normal[0]]) / np.hypot(*rule.normal)
            ends = rule.through + np.outer([-4, 4], along) * np.ptp(points)
            marks.plot(ax, ends, style.ESTIMATE, label="boundary")
            means = np.reshape(rule.means, (-1, 2))
            marks.plot(ax, means, style.GUIDE)
            marks.plot(ax, means, style.CENTER, label="estimated mean")
            marks.plot(ax, points[wrong], _WRONG, label="misplaced")
            marks.frame_points(ax, points, ["first coordinate", "second coordinate"], equal=True)

        name = "The bisector of the two means" if step else "The regression line"
        return Plot(
            draw,
            f"{name} misplaces {wrong.sum()} of {len(points)} points.",
            Layout(height=4.1, left=0.85),
        )

    return Steps(len(rules), frame, "round", opens_at_end=True)


def _pooled(a: Floats, b: Floats) -> tuple[Floats, Flags]:
    return np.concatenate([a, b]), np.arange(len(a) + len(b)) < len(a)


def _named_to_fit(rule: Rule, points: Floats, in_a: Flags) -> Flags:
    """A rule learned without labels cannot know which side is A: give it the better naming."""
    return in_a if np.mean(rule.says_a(points) == in_a) >= 0.5 else ~in_a


def _strip(
    ax: Axes,
    scores: Floats,
    in_a: Flags,
    wrong: Flags,
    cuts: Sequence[float],
    means: Sequence[float],
) -> None:
    heights = np.arange(len(scores)) * _GOLDEN % 1 * 0.9 + 1.3 * in_a
    for group, (name, members) in enumerate([("group A", in_a), ("group B", ~in_a)]):
        marks.line(ax, scores[members], heights[members], style.group_dots(group, 4), label=name)
    marks.line(ax, scores[wrong], heights[wrong], _WRONG, label="misplaced")
    marks.upright(ax, cuts, style.ESTIMATE, label="boundary")
    marks.line(ax, means, np.full(len(means), 1.1), style.CENTER, label="mean")
    marks.name_ticks(ax.yaxis, [0.45, 1.75], ["B", "A"])
