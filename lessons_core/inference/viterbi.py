"""The likeliest sequence of hidden states, found as a shortest path."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Ints, log
from .compiled import Indices, Matrix, OutIndices, Table, Vector, compiled
from .hmm import HMM, Sequences, read_sequences, require_hmm

# Costs closer than this are equal, and the lower-numbered state wins. So of several best paths
# the first in dictionary order is returned, however the logarithms happened to round.
TIE = 1e-9


@compiled
def solve_backwards(move_costs: Matrix, log_likelihoods: Table) -> tuple[Floats, float, np.ndarray]:
    """The Bellman–Ford recursion, from the last step back to the first.

    Returns the first step's costs to go (less a common amount), that amount, and the choices:
    `choices[t, i]` is the best state to move to from state i at step t.
    """
    n, k = log_likelihoods.shape
    choices = np.empty((n, k), np.int32)
    to_go, ahead, common = -log_likelihoods[n - 1], np.empty(k), 0.0
    for t in range(n - 2, -1, -1):
        to_go, ahead = ahead, to_go
        # Setting aside what every path must pay keeps the costs small, and so their ties exact.
        least = np.inf
        for j in range(k):
            least = min(least, ahead[j])
        common += least
        for i in range(k):
            best, choice = np.inf, 0
            for j in range(k):
                cost = move_costs[i, j] + (ahead[j] - least)
                if cost < best - TIE:
                    best, choice = cost, j
            to_go[i] = best - log_likelihoods[t, i]
            choices[t, i] = choice
    return to_go, common, choices


@compiled
def shortest_path(
    start_costs: Vector, move_costs: Matrix, log_likelihoods: Table, path: OutIndices
) -> float:
    """Write the cheapest path into `path`, and return its cost."""
    to_go, common, choices = solve_backwards(move_costs, log_likelihoods)
    totals = start_costs + to_go
    state = np.argmax(totals <= totals.min() + TIE)  # the first of the cheapest starts
    cost = totals[state] + common
    for t in range(len(path) - 1):
        path[t] = state
        state = choices[t, state]  # follow the recorded choices
    path[-1] = state
    return cost


@compiled
def _shortest_paths(
    start_costs: Vector, move_costs: Matrix, table: Table, edges: Indices, path: OutIndices
) -> Floats:
    costs = np.empty(len(edges) - 1)
    for s in range(len(costs)):
        steps = slice(edges[s], edges[s + 1])
        costs[s] = shortest_path(start_costs, move_costs, table[steps], path[steps])
    return costs


@dataclass(frozen=True)
class BestPath:
    """`path` is (n,). `log_probability` is that of the path and the observations together."""

    path: Ints
    log_probability: float


def best_paths(hmm: HMM, table: Floats, edges: Ints) -> tuple[Ints, Floats]:
    """The best path of each sequence, end to end, and its log-probability (−∞ if there is none)."""
    path = np.empty(len(table), np.int64)
    costs = _shortest_paths(-log(hmm.initial), -log(hmm.transition), table, edges, path)
    return path, np.where(costs < np.inf, -costs, -np.inf)


def decode(hmm: HMM, sequences: Sequences) -> BestPath:
    table = sequences.table(hmm.emission)
    path, log_probabilities = best_paths(hmm, table, sequences.edges)
    log_probability = float(log_probabilities.sum())
    if log_probability == -np.inf:
        from .smoothing import smooth

        smooth(hmm, sequences)  # running forwards, it fails at the step to blame
    return BestPath(path, log_probability)


def viterbi(
    hmm: HMM, observations: ArrayLike, *, lengths: ArrayLike | None = None, missing: str = "error"
) -> BestPath:
    """The likeliest path of hidden states. Of several, the first in dictionary order.

    `lengths` cuts the observations into independent sequences. With `missing="unobserved"`, a row
    that holds NaN is a step at which nothing was seen.
    """
    require_hmm(hmm)
    return decode(hmm, read_sequences(hmm.emission, observations, lengths, missing))
