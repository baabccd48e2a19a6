"""Random models, from which the benchmarks and the tests draw their data."""

from typing import Any

import numpy as np
from numpy.random import Generator

import lessons_core as lc


def gaussians(rng: Generator, k: int, d: int, covariance: str, apart: float = 3.0) -> Any:
    """k Gaussians of about unit spread, whose means are typically `apart` from the origin."""
    means = rng.normal(scale=apart / np.sqrt(d), size=(k, d))
    variances = rng.uniform(0.5, 1.5, size=(k, d))
    if covariance in ("diagonal", "spherical"):
        return lc.Gaussian(means, variances if covariance == "diagonal" else variances[:, [0] * d])
    axes = np.linalg.qr(rng.normal(size=(k, d, d)))[0]
    matrices = (axes * variances[:, None] ** 2) @ axes.mT
    return lc.Gaussian(means, matrices if covariance == "full" else matrices[[0] * k])


def mixture(rng: Generator, k: int, d: int, covariance: str = "full", apart: float = 3.0) -> Any:
    return lc.Mixture(rng.dirichlet(np.full(k, 8)), gaussians(rng, k, d, covariance, apart))


def hmm(rng: Generator, k: int, emission: str, d: int = 1, stay: float = 0.7) -> Any:
    """`emission` is "categorical" (of d symbols), "poisson", "diagonal" or "full"."""
    if emission == "categorical":
        family = lc.Categorical(rng.dirichlet(np.ones(d), size=k))
    elif emission == "poisson":
        family = lc.Poisson(rng.uniform(1, 8 * k, size=k))
    else:
        family = gaussians(rng, k, d, emission)
    transition = stay * np.eye(k) + (1 - stay) * rng.dirichlet(np.ones(k), size=k)
    return lc.HMM(rng.dirichlet(np.ones(k)), transition, family)


def left_to_right(model: Any, stay: float) -> Any:
    """The same emissions, on a chain that starts in state 0 and can only stay or step ahead."""
    k = len(model.initial)
    transition = stay * np.eye(k) + (1 - stay) * np.eye(k, k=1)
    transition[-1, -1] = 1
    return lc.HMM(np.eye(k)[0], transition, model.emission)
