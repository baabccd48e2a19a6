"""Choosing k, and the progress of a long fit."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.mixture import GaussianMixture

import lessons_core as lc
from benchmarks import problems
from lessons_core import data
from lessons_core.fitting import progress
from tests.fitting.reference import blobs, for_random_cases, never_falls


def test_old_faithful_as_in_mclust():
    full = lc.choose_k(lc.fit_mixture, data.faithful(), range(1, 6))
    assert full.best is full.fits[2]
    assert_allclose(full.table["bic"][[1, 2]], [2607.623, 2322.192], atol=1e-3)
    tied = lc.choose_k(lc.fit_mixture, data.faithful(), range(1, 6), covariance="tied")
    assert (tied.k, tied.best.bic) == (3, pytest.approx(2314.3, abs=0.05))
    assert str(tied).startswith("BIC chooses k = 3.")


def test_the_earthquakes_as_in_zucchini_and_macdonald():
    counts = data.earthquakes()["count"]
    choice = lc.choose_k(lc.fit_hmm, counts, [3, 1, 2], emission="poisson")
    assert_allclose(choice.table["log_likelihood"], [-391.919, -341.879, -328.527], atol=0.02)
    assert choice.k == 2


@for_random_cases(6)
def test_the_choice_is_at_least_as_good_as_the_peers(rng):
    k, d = int(rng.integers(2, 5)), int(rng.integers(1, 4))
    points = problems.mixture(rng, k, d, apart=5).sample(400, rng)[1]
    choice = lc.choose_k(lc.fit_mixture, points, range(1, 6), seed=rng)
    peers = [GaussianMixture(k, n_init=2, random_state=0).fit(points) for k in range(1, 6)]
    assert choice.best.bic <= min(peer.bic(points) for peer in peers) + 1e-3
    assert all(never_falls(fit.history) for fit in choice.fits.values())


@for_random_cases(12)
def test_one_faint_episode_in_a_long_series_is_found(rng):
    length = rng.choice([20, 60, 150])
    states = np.roll(np.arange(1000) < length, rng.integers(1000 - length)).astype(int)
    counts = rng.poisson(7 + 22 * states / np.sqrt(length))
    knowing = lc.fit_hmm(counts, 2, "poisson", start=states, max_iterations=300)
    assert lc.choose_k(lc.fit_hmm, counts, [1, 2], emission="poisson").best.bic < knowing.bic + 0.1


def test_the_held_out_score_is_that_of_unseen_rows():
    """With five rows, each fifth is one row."""
    values = np.array([0.0, 1, 3, 4, 9])
    rest = [np.delete(values, t) for t in range(5)]
    pairs = zip(values, rest, strict=True)
    expected = sum(lc.Gaussian([r.mean()], [r.var()]).log_likelihoods([v]).sum() for v, r in pairs)
    table = lc.choose_k(lc.fit_mixture, values, [1], by="held-out").table
    assert table["held_out"][1] == pytest.approx(expected)


def test_held_out_likelihood_finds_the_groups_and_the_dice():
    points = blobs(np.random.default_rng(0), [[0, 0], [6, 0], [0, 6]], 60)
    assert lc.choose_k(lc.fit_mixture, points, range(1, 6), by="held-out").k == 3
    dice = lc.Categorical([[0.7, 0.2, 0.1, 0], [0.1, 0.1, 0.8, 0]], "abcd")
    text = "".join(lc.HMM([1, 0], [[0.9, 0.1], [0.1, 0.9]], dice).sample(600)[1]) + "d"
    scores = lc.choose_k(lc.fit_hmm, text, [1, 2], "held-out", emission="categorical").held_out
    assert -np.inf < scores[1] < scores[2] - 30


def test_a_collapsed_fit_is_not_chosen():
    choice = lc.choose_k(lc.fit_mixture, [0, 0.3, 1, 1.2, 2, 2.1, 3], range(1, 8))
    assert choice.table["bic"].idxmin() in choice.flawed
    assert choice.best.notes == []


def test_a_rare_group_among_many_rows_is_counted():
    points = blobs(np.random.default_rng(0), [[0, 0], [5, 400], [10, 0]], [30_000, 15, 30_000])
    assert lc.choose_k(lc.fit_mixture, points, range(1, 5)).k == 3


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((lc.kmeans, [1, 2, 3], [1]), {}, "lc.fit_mixture or"),
        ((lc.fit_mixture, [1, 2, 3], 3), {}, r"range\(1, 7\)"),
        ((lc.fit_mixture, [1, 2, 3], range(1, 10**12)), {}, "from 1 to 200"),
        ((lc.fit_mixture, [1, 2, 3], range(3)), {}, "at least 1"),
        ((lc.fit_mixture, [1, 2, 3], [4]), {}, "distinct points"),
        ((lc.fit_mixture, [1, 2, 3], [1], "aic"), {}, "by must be one of"),
        ((lc.fit_mixture, [1, 2, 3], [1], "held-out"), {}, "too few"),
        ((lc.fit_hmm, [1, 2, 3], [1]), {"start": "random"}, "no option start"),
    ],
)
def test_bad_arguments(arguments, options, message):
    with pytest.raises(lc.InputError, match=message):
        lc.choose_k(*arguments, **options)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("function", [lc.kmeans, lc.fit_mixture, lc.fit_hmm])
def test_only_a_long_fit_shows_progress(function, monkeypatch):
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    function(data.faithful(), 2, start="kmeans", max_iterations=1)
    assert terminal.getvalue() == ""
    monkeypatch.setattr(progress, "SECONDS_OF_SILENCE", 0)
    function(data.faithful(), 2, start="kmeans", progress=lambda score: None)
    assert terminal.getvalue() == ""
    function(data.faithful(), 2, start="kmeans")
    assert "Fitting 2 " in terminal.getvalue()
