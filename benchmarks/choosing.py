"""The whole job: trying several numbers of groups, and one fit with two groups too many.

Run `python -m benchmarks.choosing [MOST_ROWS] [SEED]`; another seed draws other problems. The peer
makes ten starts for each k: scikit-learn at its default tolerance, and hmmlearn with 100
iterations. Where that would take minutes, it makes fewer starts and its time is scaled up,
which the row says. Its BIC is then that of fewer starts.
"""

import argparse
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from hmmlearn import hmm
from numpy.random import Generator
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

import lessons_core as lc

from . import problems
from .peers import SHAPES
from .timing import duration, print_header, print_row, timed

STARTS = 10


@dataclass
class Job:
    """`kind` is a shape of covariance, "poisson" or "categorical"."""

    function: Callable[..., Any]
    kind: str
    rows: int
    features: int
    groups: int
    starts: int = STARTS
    heavy_tails: bool = False
    apart: float = 4

    def __str__(self) -> str:
        kind = self.kind + (f" in {self.features}-D" if self.kind in SHAPES else "")
        name = f"`{self.function.__name__}`: {self.rows:,} rows, {self.groups} groups, {kind}"
        return name + ", heavy tails" * self.heavy_tails

    def draw(self, rng: Generator) -> np.ndarray:
        if self.function is lc.fit_hmm:
            model = problems.hmm(rng, self.groups, self.kind, self.features, stay=0.85)
        else:
            model = problems.mixture(rng, self.groups, self.features, self.kind, self.apart)
        data = model.sample(self.rows, rng)[1].reshape(self.rows, -1)
        return data + rng.standard_t(3, data.shape) / 2 if self.heavy_tails else data

    @property
    def options(self) -> dict[str, str]:
        return {"covariance" if self.kind in SHAPES else "emission": self.kind}

    def peer_bic(self, data: np.ndarray, k: int) -> float:
        if self.function is lc.fit_mixture:
            shape = SHAPES[self.kind]
            peer = GaussianMixture(k, covariance_type=shape, n_init=self.starts, random_state=0)
            return peer.fit(data).bic(data)
        kinds = {"poisson": hmm.PoissonHMM, "categorical": hmm.CategoricalHMM}
        make = kinds.get(self.kind) or partial(hmm.GaussianHMM, covariance_type=SHAPES[self.kind])
        bics = [np.inf]
        for seed in range(self.starts):
            with suppress(ValueError):  # a start that ends with an empty state cannot be scored
                bics.append(make(k, n_iter=100, random_state=seed).fit(data).bic(data))
        return np.nanmin(bics)


JOBS = [
    Job(lc.fit_mixture, "full", 300, 2, 2),
    Job(lc.fit_mixture, "full", 2_000, 3, 3),
    Job(lc.fit_mixture, "diagonal", 5_000, 8, 4),
    Job(lc.fit_mixture, "full", 1_000, 2, 2, heavy_tails=True),
    Job(lc.fit_mixture, "tied", 10_000, 5, 3),
    Job(lc.fit_mixture, "full", 20_000, 3, 3),
    Job(lc.fit_mixture, "spherical", 100_000, 4, 3),
    Job(lc.fit_mixture, "full", 1_000_000, 10, 3, starts=1),
    Job(lc.fit_hmm, "poisson", 300, 1, 2),
    Job(lc.fit_hmm, "full", 2_000, 1, 2),
    Job(lc.fit_hmm, "categorical", 5_000, 8, 2),
    Job(lc.fit_hmm, "full", 20_000, 3, 2),
    Job(lc.fit_hmm, "diagonal", 100_000, 1, 2, starts=2),
    Job(lc.fit_hmm, "full", 1_000_000, 10, 2, starts=1),
]


def random_job(function: Callable[..., Any], rng: Generator) -> Job:
    if function is lc.fit_mixture:
        kind, rows = rng.choice([*SHAPES]), round(300 * 100 ** rng.random())
        features, groups = int(rng.integers(1, 11)), int(rng.integers(2, 5))
        return Job(function, str(kind), rows, features, groups, apart=rng.uniform(3, 15))
    kind = rng.choice(["full", "diagonal", "poisson", "categorical"])
    features = 6 if kind == "categorical" else int(rng.integers(1, 6))
    return Job(function, str(kind), round(300 * 10 ** rng.random()), features, 2)


class Result(NamedTuple):
    """Our seconds, and the peer's over ours. `lead` is how far our BIC is below the peer's best."""

    sweep: float
    sweep_ratio: float
    k: int
    lead: float
    single: float
    single_ratio: float


def measure(job: Job, seed: int) -> Result:
    data = job.draw(np.random.default_rng([seed, job.rows]))
    spare = job.groups + 2
    ks = range(1, (max(spare, 6) if job.function is lc.fit_mixture else spare) + 1)
    options = job.options | {"progress": lambda score: None}
    sweep, choice = timed(partial(lc.choose_k, job.function, data, ks, **options))
    single, _ = timed(partial(job.function, data, spare, **options))
    with threadpool_limits(1 if job.rows < 50_000 else None):  # whichever is quicker for the peer
        peer = {k: timed(partial(job.peer_bic, data, k)) for k in ks}
    scale = STARTS / job.starts
    lead = min(bic for _, bic in peer.values()) - choice.best.bic
    theirs = scale * sum(seconds for seconds, _ in peer.values())
    return Result(sweep, theirs / sweep, choice.k, lead, single, scale * peer[spare][0] / single)


def report(job: Job, result: Result) -> None:
    fewer = f" (peer: {job.starts} of its starts, × {STARTS / job.starts:g})"
    print_row(
        f"{job}" + fewer * (job.starts < STARTS),
        duration(result.sweep),
        f"{result.sweep_ratio:.1f}×",
        f"{result.k}; {result.lead:z,.2f}",
        duration(result.single),
        f"{result.single_ratio:.1f}×",
    )


def spread(ratios: list[float]) -> str:
    return ", ".join(f"{each:.1f}×" for each in np.percentile(ratios, [0, 10, 50]))


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn|hmmlearn")
    parser = argparse.ArgumentParser()
    parser.add_argument("most_rows", type=int, nargs="?", default=1_000_000)
    parser.add_argument("seed", type=int, nargs="?", default=2027)
    options = parser.parse_args()
    lc.choose_k(lc.fit_hmm, np.arange(9), [1, 2])  # loads the compiled loops
    titles = "`choose_k`", "Peer's time over ours", "Chosen k; BIC below the peer's best"
    print_header("Data", *titles, "Two groups too many", "Peer's time over ours")
    for job in JOBS:
        if job.rows <= options.most_rows:
            report(job, measure(job, options.seed))
    titles = "`choose_k`", "BIC above the peer's by over 0.01", "Two groups too many"
    print_header("Random jobs: the lowest ratio, the tenth percentile and the median", *titles)
    rng = np.random.default_rng(options.seed)
    for function, count in (lc.fit_mixture, 40), (lc.fit_hmm, 10):
        results = [measure(random_job(function, rng), options.seed) for _ in range(count)]
        print_row(
            f"{count} of `{function.__name__}`",
            spread([each.sweep_ratio for each in results]),
            sum(each.lead < -0.01 for each in results),
            spread([each.single_ratio for each in results]),
        )
