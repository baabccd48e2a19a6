"""Time and memory from a hundred thousand to ten million observations, which should be linear.

Memory is the most that a call holds at once beyond its input, as `tracemalloc` sees it.
"""

import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import lessons_core as lc

from . import problems
from .timing import best_time, duration, print_header, print_row, timed

SIZES = [100_000, 1_000_000, 10_000_000]
K = 4


def peak_bytes(job: Callable[[], Any]) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth() -> None:
    rng = np.random.default_rng(0)
    hmm, mixture = problems.hmm(rng, K, "full", 2), problems.mixture(rng, K, 2)
    steps, points = hmm.sample(SIZES[-1])[1], mixture.sample(SIZES[-1])[1]
    five = {"k": K, "max_iterations": 5, "tolerance": 0}
    evidence = mixture.components.log_likelihoods(points)
    jobs = [
        ("`update_beliefs`", partial(lc.update_beliefs, mixture.weights), evidence),
        ("`viterbi`", partial(lc.viterbi, hmm), steps),
        ("`forward_backward`", partial(lc.forward_backward, hmm), steps),
        ("`fit_hmm`, five updates", partial(lc.fit_hmm, start=hmm, **five), steps),
        ("`fit_mixture`, five updates", partial(lc.fit_mixture, start=mixture, **five), points),
        ("`kmeans`, five updates", partial(lc.kmeans, start=points[:K], **five), points),
    ]
    print_header(f"{K} hidden values, 2 features", *(f"{n:,}" for n in SIZES))
    for name, function, rows in jobs:
        calls = [partial(function, rows[:n]) for n in SIZES]
        cells = [f"{duration(best_time(c)[0])}, {peak_bytes(c) / 1e6:.0f} MB" for c in calls]
        print_row(name, *cells)


def searches() -> None:
    rng, n = np.random.default_rng(0), 1_000_000
    points = problems.mixture(rng, 5, 10, apart=4).sample(n)[1]
    steps = problems.hmm(rng, 5, "full", 10).sample(n)[1]
    print_header("Default search: a million rows by ten, five true groups", "k = 5", "k = 8")
    for fit, rows in (lc.kmeans, points), (lc.fit_mixture, points), (lc.fit_hmm, steps):
        print_row(f"`{fit.__name__}`", *(duration(timed(partial(fit, rows, k))[0]) for k in (5, 8)))


if __name__ == "__main__":
    growth()
    searches()
