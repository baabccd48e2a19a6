import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lessons_core as lc
from tests.fitting.reference import distributions, for_random_cases

COINS = lc.Categorical([[0.5, 0.5], [0.4, 0.6]])  # tails is 0, heads is 1


@pytest.mark.parametrize(("toss", "fair"), [(1, 5 / 11), (0, 5 / 9)])
def test_one_toss(toss, fair):
    beliefs = lc.update_beliefs([0.5, 0.5], COINS.log_likelihoods([toss]))
    assert_allclose(beliefs, [[0.5, 0.5], [fair, 1 - fair]])


@for_random_cases(40)
def test_one_step_at_a_time_equals_all_at_once(rng):
    k, n = rng.integers(1, 6), rng.integers(0, 30)
    belief, likelihoods = distributions(rng, 1, k, zeros=0.3)[0], rng.random((n, k))
    beliefs = lc.update_beliefs(belief, np.log(likelihoods))
    assert beliefs.shape == (n + 1, k)
    assert_array_equal(beliefs[0], belief)
    for t in range(n):
        belief = belief * likelihoods[t] / (belief @ likelihoods[t])
        assert_allclose(beliefs[t + 1], belief, rtol=1e-10)


def drift(table):
    """The mean step of the log-odds, as `update_beliefs` sees it."""
    first, second = lc.update_beliefs([0.5, 0.5], table)[-1]
    return np.log(first / second) / len(table)


def test_the_log_odds_drift_at_the_kl_divergence():
    """Each sample below has just the frequencies, or the mean, of the first hypothesis."""
    assert drift(COINS.log_likelihoods([0, 1] * 50)) == pytest.approx(0.020411, abs=5e-7)
    bulbs = lc.Exponential([1, 0.9]).log_likelihoods([0.25, 0.5, 2.25])
    assert drift(bulbs) == pytest.approx(0.005751, abs=5e-7)
    chains = np.array([[[0.8, 0.2], [0.2, 0.8]], [[0.7, 0.3], [0.1, 0.9]]])
    states = np.repeat([0, 1, 0], [5, 5, 1])
    moves = np.log(chains[:, states[:-1], states[1:]]).T
    assert drift(moves) == pytest.approx(0.035068, abs=5e-7)


def test_a_belief_rounded_to_zero_comes_back():
    evidence = np.repeat([[0, -0.25], [-0.25, 0]], 500_000, axis=0) - 1234.5
    beliefs = lc.update_beliefs([0.3, 0.7], evidence)
    assert beliefs[500_000].tolist() == [1, 0]
    assert_allclose(beliefs[-1], [0.3, 0.7], rtol=1e-9)


def test_a_prior_of_zero_stays_zero():
    beliefs = lc.update_beliefs([0, 1], np.tile([0, -1000], (1_000_000, 1)))
    assert (beliefs == [0, 1]).all()


def test_an_observation_that_nothing_explains():
    table = lc.Categorical(np.eye(2)).log_likelihoods([0, 0, 1, 0])
    with pytest.raises(ValueError, match="step 2"):
        lc.update_beliefs([0.5, 0.5], table)


def test_wald_stops_at_the_first_crossing():
    table = lc.Categorical([[0.75, 0.25], [0.25, 0.75]]).log_likelihoods([0, 1, 1, 1, 0, 0, 0, 0])
    verdict = lc.wald_test(table, 0.1)  # odds of 9 take a lead of two tosses
    assert (verdict.accepted, verdict.observations_used) == (1, 4)
    verdict = lc.wald_test(table, 0.01)
    assert (verdict.accepted, verdict.observations_used) == (None, 8)


def test_wald_does_not_look_past_its_stopping_point():
    table = lc.Categorical([[0.5, 0.5, 0, 0], [0, 0.5, 0.5, 0]]).log_likelihoods([1, 0, 2, 3])
    assert lc.wald_test(table, 0.05) == lc.WaldResult(accepted=0, observations_used=2)
    with pytest.raises(ValueError, match="step 1"):
        lc.wald_test(table[[0, 3, 1]], 0.05)


def test_a_long_run_of_evidence_is_a_running_sum_of_log_odds():
    table = np.random.default_rng(0).normal(0, 0.02, (50_000, 2))
    odds = 3 * np.exp(np.r_[0, (table[:, 1] - table[:, 0]).cumsum()])
    np.testing.assert_allclose(lc.update_beliefs([0.25, 0.75], table)[:, 1], odds / (1 + odds))
