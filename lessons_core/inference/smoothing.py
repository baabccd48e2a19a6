"""The probability of each hidden state at each step: the filter and the smoother.

Both work with probabilities that are rescaled at every step, which is several times faster than
working with logs. Rescaling cannot save a state that falls 300 orders of magnitude behind the
others and is needed later. So a prediction below FAINT is also kept as an exact logarithm, and the
few sums that depend on one are taken in logs.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, log, new_table, normalize_logs
from .blocks import map_blocks
from .compiled import (
    Indices,
    Matrix,
    OutMatrix,
    OutTable,
    OutVector,
    Table,
    Vector,
    compiled,
    vectorized,
)
from .hmm import HMM, Sequences, read_sequences, require_hmm

FAINT = 1e-100


@compiled
def _exact_shares(
    t: int, log_factors: Vector, predicted: Matrix, logs: Matrix, table: Table, shares: OutVector
) -> float:
    """Set shares[i] ∝ predicted[t, i] × likelihood[t, i] × factor[i]. Returns the log total."""
    peak = -np.inf
    for i in range(len(shares)):
        shares[i] = log_factors[i] + table[t, i]
        if shares[i] > -np.inf:
            shares[i] += logs[t, i] if predicted[t, i] < FAINT else np.log(predicted[t, i])
            peak = max(peak, shares[i])
    total = 0.0
    for i in range(len(shares)):
        shares[i] = np.exp(shares[i] - peak) if shares[i] > -np.inf else 0.0
        total += shares[i]
    for i in range(len(shares)):
        shares[i] /= max(total, 1.0)
    return peak + np.log(total)


@vectorized
def filter_forwards(
    first: int,
    last: int,
    arrivals: Matrix,
    log_arrivals: Matrix,
    table: Table,
    predicted: OutMatrix,
    logs: OutMatrix,
    filtered: OutTable,
    evidence: OutVector,
    log_scales: OutVector,
) -> None:
    """Update and predict in turn. `arrivals[j, i]` is transition[i, j].

    On entry `filtered` holds the likelihoods, each row divided by exp(log_scales[t]).
    """
    k = len(arrivals)
    belief, no_factors = np.empty(k), np.zeros(k)
    for t in range(first, last):
        total = 0.0
        for j in range(k):  # update: Bayes' rule, with the prediction as the prior
            belief[j] = predicted[t, j] * filtered[t, j]
            total += belief[j]
        if total < FAINT:
            log_scales[t] = _exact_shares(t, no_factors, predicted, logs, table, belief)
            total = 1.0
        evidence[t] = total
        for j in range(k):
            filtered[t, j] = belief[j] / total
        if t + 1 == last:
            break
        faint = False
        for j in range(k):  # predict: one step of the chain
            chance = 0.0
            for i in range(k):
                chance += belief[i] * arrivals[j, i]
            predicted[t + 1, j] = chance / total
            faint |= predicted[t + 1, j] < FAINT
        if faint:
            log_evidence = np.log(total) + log_scales[t]
            for j in range(k):
                if predicted[t + 1, j] < FAINT:
                    log_chance = _exact_shares(t, log_arrivals[j], predicted, logs, table, belief)
                    logs[t + 1, j] = log_chance - log_evidence
                    predicted[t + 1, j] = np.exp(logs[t + 1, j])


@vectorized
def smooth_backwards(
    first: int,
    last: int,
    transition: Matrix,
    log_arrivals: Matrix,
    table: Table,
    predicted: Matrix,
    logs: Matrix,
    filtered: Table,
    smoothed: OutTable,
    moves: OutMatrix,
) -> None:
    """Correct each filtered belief with hindsight, and add up the expected moves from i to j."""
    k = len(transition)
    surprise, shares = np.empty(k), np.empty(k)
    for i in range(k):
        smoothed[last - 1, i] = filtered[last - 1, i]
    for t in range(last - 2, first - 1, -1):
        faint = False
        for j in range(k):  # how much likelier state j turned out than it was predicted to be
            clear = predicted[t + 1, j] >= FAINT
            surprise[j] = smoothed[t + 1, j] / predicted[t + 1, j] if clear else 0.0
            faint |= not clear
        for i in range(k):
            belief, total = filtered[t, i], 0.0
            for j in range(k):
                pair = belief * transition[i, j] * surprise[j]  # P(i now, j next | all the data)
                moves[i, j] += pair
                total += pair
            smoothed[t, i] = total
        for j in range(k if faint else 0):
            if predicted[t + 1, j] < FAINT and smoothed[t + 1, j] > 0:
                _exact_shares(t, log_arrivals[j], predicted, logs, table, shares)
                for i in range(k):
                    moves[i, j] += shares[i] * smoothed[t + 1, j]
                    smoothed[t, i] += shares[i] * smoothed[t + 1, j]


@compiled
def _both_passes(
    edges: Indices,
    initial: Vector,
    transition: Matrix,
    table: Table,
    predicted: OutMatrix,
    logs: OutMatrix,
    filtered: OutTable,
    smoothed: OutTable,
    evidence: OutVector,
    log_scales: OutVector,
) -> Floats:
    arrivals = np.ascontiguousarray(transition.T)
    log_arrivals, moves = np.log(arrivals), np.zeros(transition.shape)
    for s in range(len(edges) - 1):
        first, last = edges[s], edges[s + 1]
        for j in range(len(initial)):
            predicted[first, j], logs[first, j] = initial[j], np.log(initial[j])
        filter_forwards(
            first, last, arrivals, log_arrivals, table, predicted, logs, filtered, evidence,
            log_scales,
        )  # fmt: skip
        smooth_backwards(
            first, last, transition, log_arrivals, table, predicted, logs, filtered, smoothed, moves
        )
    return moves


@dataclass(frozen=True)
class Posterior:
    """`filtered[t, j]` is P(state j at step t | observations up to t); `smoothed` uses them all.

    `moves[i, j]` is the expected number of transitions from state i to state j.
    """

    filtered: Floats
    smoothed: Floats
    log_likelihood: float
    moves: Floats


def smooth(hmm: HMM, sequences: Sequences) -> Posterior:
    table = sequences.table(hmm.emission)
    n, k = table.shape
    filtered, smoothed = new_table(n, k), new_table(n, k)
    evidence, log_scales = np.empty(n), np.empty(n)

    def rescale(first: int, last: int) -> None:
        filtered[first:last] = table[first:last]
        log_scales[first:last] = normalize_logs(filtered[first:last])

    map_blocks(rescale, n, 30 * k)
    moves = _both_passes(
        sequences.edges, hmm.initial, hmm.transition, table, np.empty((n, k)), np.empty((n, k)),
        filtered, smoothed, evidence, log_scales,
    )  # fmt: skip
    log_likelihood = float(log(evidence).sum() + log_scales.sum())
    if not log_likelihood > -np.inf:
        raise sequences.impossible(int(np.argmin(log_scales > -np.inf)))
    return Posterior(filtered, smoothed, log_likelihood, moves)


def forward_backward(
    hmm: HMM, observations: ArrayLike, *, lengths: ArrayLike | None = None, missing: str = "error"
) -> Posterior:
    """The probability of each state at each step, and the log-likelihood of the observations.

    `lengths` and `missing` are as in `viterbi`.
    """
    require_hmm(hmm)
    return smooth(hmm, read_sequences(hmm.emission, observations, lengths, missing))
