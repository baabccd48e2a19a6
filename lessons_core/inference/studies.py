"""Repeat a fit from many starts, on every core."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from . import checks
from .arrays import Seed
from .fitting import Fit


@dataclass(frozen=True)
class Trial:
    """One run of a study. `fit_function(..., seed=seed)` repeats it."""

    seed: int
    seconds: float
    result: Any


def repeat_fit(
    fit_function: Callable[..., Any],
    *arguments: Any,
    runs: int,
    seed: Seed = 0,
    workers: int = -1,
    **options: Any,
) -> Iterator[Trial]:
    """Yield `runs` trials of `fit_function(*arguments, **options)`, each with its own seed.

    Trials come in order as they finish, and do not depend on `workers` (−1 for one on each core).
    To save memory, an EM fit keeps only its last model in `models`.
    """
    seeds = checks.generator(seed).integers(2**63, size=checks.count(runs, "runs"), dtype=np.int64)
    jobs = (delayed(_timed)(fit_function, arguments, options, int(each)) for each in seeds)
    return Parallel(n_jobs=workers, return_as="generator")(jobs)


def _timed(
    fit_function: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any], seed: int
) -> Trial:
    began = perf_counter()
    result = fit_function(*arguments, **options, seed=seed)
    seconds = perf_counter() - began
    if isinstance(result, Fit):
        result = replace(result, models=[result.model])
    return Trial(seed, seconds, result)
