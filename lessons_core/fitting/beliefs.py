"""Bayes' rule for one hidden value that explains all the observations."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..bayes import accumulate_evidence
from ..errors import InputError
from . import checks
from .arrays import Floats, as_numbers, new_table

_BLOCK = 16_384  # rows at a time, so that the working copies stay small


def update_beliefs(prior: ArrayLike, log_likelihoods: ArrayLike) -> Floats:
    """The belief in each of K hypotheses after 0, 1, ..., n observations, as an (n + 1, K) array.

    `log_likelihoods[t, j]` is the log-likelihood of observation t under hypothesis j.
    """
    start = checks.probabilities(prior, "prior", 1)
    table = _checked_table(log_likelihoods, len(start))
    beliefs, so_far = new_table(len(table) + 1, len(start)), np.zeros(len(start))
    for first in range(0, len(table), _BLOCK):
        rows = np.array(table[first : first + _BLOCK], order="F")
        # Only differences within a row matter; removing what is common keeps the sum precise.
        peaks = rows[:, start > 0].max(axis=1, keepdims=True)
        rows -= np.where(np.isfinite(peaks), peaks, 0)
        rows[0] += so_far
        with np.errstate(invalid="ignore"):
            beliefs[first + 1 : first + 1 + _BLOCK] = accumulate_evidence(start, rows)[1:]
        so_far = rows.sum(axis=0)
    beliefs[0] = start
    if np.isnan(beliefs[-1, 0]):
        raise _unexplained(int(np.isnan(beliefs[:, 0]).argmax()) - 1)
    return beliefs


@dataclass(frozen=True)
class WaldResult:
    """The hypothesis accepted (0 or 1; None if the data ran out) after so many observations."""

    accepted: int | None
    observations_used: int


def wald_test(log_likelihoods: ArrayLike, error_rate: float) -> WaldResult:
    """Observe until the likelihood ratio favors one of two hypotheses by (1 − α)/α."""
    table = _checked_table(log_likelihoods, 2)
    if not 0 < error_rate < 0.5:
        raise InputError(f"error_rate must lie between 0 and 0.5; it is {error_rate}.")
    # An observation that neither hypothesis explains is an error only if the test gets that far.
    both_ruled_out = np.logical_or.accumulate(table == -np.inf).all(axis=1)
    beliefs = update_beliefs([0.5, 0.5], table[~both_ruled_out])
    sure = (beliefs <= error_rate * (1 + 1e-9)).any(axis=1)
    if not sure.any():
        if both_ruled_out.any():
            raise _unexplained(len(beliefs) - 1)
        return WaldResult(None, len(table))
    stop = int(sure.argmax())
    return WaldResult(int(beliefs[stop].argmax()), stop)


def _unexplained(step: int) -> InputError:
    return InputError(
        f"No hypothesis that is still possible explains the observation at step {step} "
        "(counting from 0)."
    )


def _checked_table(log_likelihoods: ArrayLike, k: int) -> Floats:
    table = as_numbers(log_likelihoods, "log_likelihoods")
    if table.ndim != 2 or table.shape[1] != k:
        raise InputError(
            f"log_likelihoods needs a row for each observation and a column for each of the {k} "
            f"hypotheses; its shape is {table.shape}."
        )
    checks.require(table < np.inf, table, "log_likelihoods", "each must be a number or −∞")
    return table
