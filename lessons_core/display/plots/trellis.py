"""The trellis of a small HMM, filled in one column at a time."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ...inference.arrays import Floats, log
from ...inference.hmm import HMM
from ...inference.viterbi import solve_backwards
from .. import style
from ..layout import Layout
from ..plot import Plot, Steps
from . import marks

_NODE = {"marker": "o", "markersize": 33, "linestyle": "", "markerfacecolor": "white", "zorder": 4}
_ON_TOP: style.Style = {"ha": "center", "va": "center", "zorder": 5}
_START = -0.8  # where the start node stands


@dataclass(frozen=True)
class Trellis:
    """A solved trellis. Columns are filled in `order`, each from the one filled before it."""

    observations: list[int]
    start_costs: Floats
    move_costs: Floats
    node_costs: Floats
    backwards: bool
    order: list[int]
    totals: Floats
    choices: np.ndarray  # for each node, the best state in the column filled before it
    path: list[int]
    cost: float

    def edge_cost(self, state: int, earlier_filled: int) -> float:
        ends = (state, earlier_filled) if self.backwards else (earlier_filled, state)
        return self.move_costs[ends]


def solve(hmm: HMM, observations: ArrayLike, backwards: bool) -> Trellis:
    """Both directions use the library's one recursion: forwards, it reads the data reversed."""
    table, start, moves = (
        hmm.emission.log_likelihoods(observations),
        -log(hmm.initial),
        -log(hmm.transition),
    )
    n, flip = len(table), slice(None, None, 1 if backwards else -1)
    seen = table.copy()
    seen[0] -= 0 if backwards else start
    edges = np.ascontiguousarray(moves if backwards else moves.T)
    solutions = [solve_backwards(edges, seen[flip][t:]) for t in range(n)]
    totals = np.array([to_go + common for to_go, common, _ in solutions])
    choices, finals = solutions[0][2], totals[0] + (start if backwards else 0)
    path = [int(finals.argmin())]
    for t in range(n - 1):
        path.append(int(choices[t, path[-1]]))
    return Trellis(
        np.asarray(observations).tolist(), start, moves, -table, backwards,
        list(range(n))[flip][::-1], totals[flip], choices[flip], path[flip], finals.min(),
    )  # fmt: skip


def trellis_steps(hmm: HMM, observations: ArrayLike, backwards: bool = True) -> Steps:
    """The bare graph, then one frame for each column, then one for each state read off."""
    trellis = solve(hmm, observations, backwards)
    n = len(trellis.order)

    def frame(step: int) -> Plot:
        filled, read = trellis.order[:step], trellis.order[::-1][: max(0, step - n)]
        sentence = _reading(trellis, read) if read else _filling(trellis, filled)
        layout = Layout(height=3.5, left=0.8)
        return Plot(lambda ax: _draw(ax, trellis, filled, sorted(read)), sentence, layout)

    return Steps(2 * n + 1, frame)


def _draw(ax: Axes, trellis: Trellis, filled: list[int], read: list[int]) -> None:
    n, k = trellis.totals.shape
    middle = (k - 1) / 2
    edges = [((_START, middle), (0, i), trellis.start_costs[i], 0.45) for i in range(k)]
    edges += [
        ((t, i), (t + 1, j), trellis.move_costs[i, j], 0.5 if i == j else 0.3)
        for t, i, j in product(range(n - 1), range(k), range(k))
    ]
    marks.curves(ax, [edge[:2] for edge in edges], label="edge", color=style.PALE, linewidth=1)
    spots = np.array([np.add(a, share * np.subtract(b, a)) for a, b, _, share in edges])
    marks.plot(ax, spots, _NODE, markersize=21, markeredgewidth=0)
    for (x, y), (_, _, cost, _) in zip(spots, edges, strict=True):
        ax.text(x, y, f"{cost:.2f}", color="#555555", size=9, **_ON_TOP)

    toward = 1 if trellis.backwards else -1
    kept = [[(t, i), (t + toward, trellis.choices[t, i])] for t in filled[1:] for i in range(k)]
    marks.curves(ax, kept, label="recorded choice", color=style.INK, linewidth=1.8)
    route = [(_START, middle)] * (0 in read) + [(t, trellis.path[t]) for t in read]
    marks.plot(ax, route, style.ESTIMATE, label="best path", linewidth=4.5)

    nodes = np.array([(_START, middle), *product(range(n), range(k))])
    marks.plot(ax, nodes, _NODE, markeredgecolor=style.GRAY)
    active = [(t, trellis.path[t]) for t in read] or list(product(filled[-1:], range(k)))
    ring = {"markeredgecolor": style.VERMILION if read else style.INK, "markeredgewidth": 2.5}
    marks.plot(ax, active, _NODE | ring)
    ax.text(_START, middle, "start", size=9, **_ON_TOP)
    for t, i in product(range(n), range(k)):
        outward = 0.3 if i > middle else -0.3
        ax.text(
            t,
            i + outward,
            f"c = {trellis.node_costs[t, i]:.2f}",
            color=style.BLUE,
            size=9,
            **_ON_TOP,
        )
        if t in filled:
            ax.text(t, i, f"{trellis.totals[t, i]:.2f}", fontweight="bold", size=10, **_ON_TOP)
    marks.frame(ax, (_START - 0.15 - n / 30, n - 0.7), (k - 0.5, -0.5))
    marks.name_ticks(
        ax.xaxis, range(n), [f"t = {t}\nsaw {y}" for t, y in enumerate(trellis.observations)]
    )
    marks.name_ticks(ax.yaxis, range(k), [f"state {i}" for i in range(k)])


def _filling(trellis: Trellis, filled: list[int]) -> str:
    name = "cost to go, V" if trellis.backwards else "cost so far, U"
    if not filled:
        return f"Each edge and each node has a cost. The circles will hold the {name}."
    t, states = filled[-1], range(len(trellis.start_costs))
    sums = []
    for i in states:
        terms = [f"{trellis.node_costs[t, i]:.2f}"]
        if len(filled) > 1:
            options = (
                f"{trellis.edge_cost(i, j):.2f} + {trellis.totals[filled[-2], j]:.2f}"
                for j in states
            )
            terms.append(f"min({', '.join(options)})")
        elif not trellis.backwards:
            terms.append(f"{trellis.start_costs[i]:.2f}")
        result = f" = {trellis.totals[t, i]:.2f}" if len(terms) > 1 else ""
        sums.append(f"{name[-1]}({i}) = {' + '.join(terms)}{result}")
    return f"At t = {t}: {'; '.join(sums)}."


def _reading(trellis: Trellis, read: list[int]) -> str:
    t = read[-1]
    if len(read) > 1:
        sentence = f"The recorded choice leads to state {trellis.path[t]} at t = {t}."
    elif trellis.backwards:
        pairs = zip(trellis.start_costs, trellis.totals[0], strict=True)
        sums = " and ".join(f"{a:.2f} + {b:.2f}" for a, b in pairs)
        sentence = (
            f"With the edge from the start, the totals are {sums}: begin in state "
            f"{trellis.path[0]}."
        )
    else:
        sentence = f"The cheapest way to finish is in state {trellis.path[t]}."
    if len(read) == len(trellis.path):
        sentence += (
            f" The best path is {' '.join(map(str, trellis.path))}, and costs {trellis.cost:.2f}."
        )
    return sentence


def chain_diagram(steps: int = 5) -> Plot:
    """Which variable depends on which, in a hidden Markov model."""

    def draw(ax: Axes) -> None:
        times = np.arange(steps)
        links = [[(0, 1), (steps - 1, 1)]] + [[(t, 1), (t, 0)] for t in range(steps)]
        marks.curves(ax, links, color=style.INK, linewidth=1.2)
        head = {"color": style.INK, "linestyle": "", "markersize": 8}
        marks.line(ax, times[1:] - 0.18, np.ones(steps - 1), head, marker=">")
        marks.line(ax, times, np.full(steps, 0.3), head, marker="v")
        rows = [
            (1, "X", "hidden states", style.PALE, style.INK),
            (0, "Y", "observations", style.BLUE, "white"),
        ]
        for row, letter, name, fill, ink in rows:
            marks.line(
                ax, times, np.full(steps, row), _NODE, markerfacecolor=fill, markeredgewidth=0
            )
            ax.text(-0.3, row, name, ha="right", va="center")
            for t in range(steps):
                ax.text(t, row, letter + chr(0x2080 + t), color=ink, size=13, **_ON_TOP)
        marks.frame(ax, (-1.1, steps - 0.5), (-0.1, 1.2))
        ax.set_axis_off()

    return Plot(
        draw,
        "Each state depends on the one before it. Each observation depends on its own state alone.",
        Layout(height=2, legend_rows=0),
    )
