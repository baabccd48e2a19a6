"""What chapter 5 says about its experiments, and the cases that it works by hand."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import poisson

import lessons_core as lc
from tests.chapters.quoting import quoter
from tests.chapters.running import chapter
from tests.chapters.spying import plotted

NAME = "05_learning_hmms"
says = quoter(NAME)
SEEDS = range(1, 11)
DOOR = lc.HMM([0.75, 0.25], [[0.9, 0.1], [0.3, 0.7]], lc.Categorical([[0.8, 0.2], [0.2, 0.8]]))
SEEN = [0, 1, 0]


@pytest.fixture(scope="module")
def ch():
    return chapter(NAME)


def row(values):
    return " | ".join(f"{value:.3f}" for value in np.ravel(values))


def fair_first(hmm):
    return hmm.take(np.argsort(hmm.emission.probabilities[:, 5]))


def switching(fit):
    return 1 - fair_first(fit.model).transition.diagonal()


def test_expected_counts_by_enumeration():
    posterior = np.zeros((2, 2, 2))
    for x in product(range(2), repeat=3):
        prior = DOOR.initial[x[0]] * DOOR.transition[x[:-1], x[1:]].prod()
        posterior[x] = prior * DOOR.emission.probabilities[x, SEEN].prod()
    posterior /= posterior.sum()
    first, second = posterior.sum(axis=2), posterior.sum(axis=0)
    moves = first + second
    transition = moves / moves.sum(axis=1, keepdims=True)
    for table in (first, second, moves, transition):
        says(row(table))
    visits = np.array([first[1].sum(), second[1].sum(), second[:, 1].sum()])
    says("{:.3f} + {:.3f} + {:.3f} = {:.3f}".format(*visits, visits.sum()))
    says(f"is {visits[1] / visits.sum():.3f}")
    learned = lc.fit_hmm(SEEN, 2, start=DOOR, max_iterations=1).model
    assert learned.transition == pytest.approx(transition)
    says("({:.3f},\\ {:.3f})".format(*learned.initial))


def test_hard_training_shuts_the_door():
    learned = lc.fit_hmm(SEEN, 2, start=DOOR, hard=True).model
    assert learned.transition[0].tolist() == learned.initial.tolist() == [1, 0]


@pytest.mark.parametrize("seed", SEEDS)
def test_baum_welch_recovers_the_casino(ch, seed):
    truth, _, rolls, fit = plotted(ch.learn_the_casino, "casino_steps", seed=seed)
    assert truth.transition.tolist() == [[0.95, 0.05], [0.1, 0.9]]
    assert np.diff(fit.history).min() > 0
    assert np.diff(fit.history).argmax() == 0
    overall = np.bincount(rolls) / len(rolls)
    assert fit.models[1].emission.probabilities - overall == pytest.approx(0, abs=0.1)
    assert fit.log_likelihood > lc.forward_backward(truth, rolls).log_likelihood
    dice = fair_first(fit.model).emission.probabilities
    assert dice == pytest.approx(truth.emission.probabilities, abs=0.1)
    assert switching(fit) == pytest.approx([0.05, 0.1], abs=0.07)
    assert fit.model.initial.max() > 0.95


def test_few_rolls_or_an_indifferent_guess_mislead(ch):
    def runs(**settings):
        return [plotted(ch.learn_the_casino, "casino_steps", seed=s, **settings) for s in SEEDS]

    true_dice = ch.casino.emission.probabilities
    learned = [fair_first(fit.model).emission.probabilities for *_, fit in runs(rolls=300)]
    assert np.abs(learned - true_dice).max() > 0.2
    stalled = [
        len(fit.history) < 10
        and fit.log_likelihood < lc.forward_backward(truth, rolls).log_likelihood - 20
        for truth, _, rolls, fit in runs(stay=0.5)
    ]
    assert np.mean(stalled) > 0.6


def test_hard_training_is_quick_and_biased(ch):
    def runs(**settings):
        results = [plotted(ch.hard_or_soft, "casino_comparison", seed=s, **settings) for s in SEEDS]
        return zip(*(fits.values() for _, fits in results), strict=True)

    soft, hard = runs(rolls=10_000)
    assert np.array([switching(fit) for fit in soft]) / [0.05, 0.1] == pytest.approx(1, abs=0.45)
    assert max(switching(fit)[0] for fit in hard) < 0.02
    assert sum(len(fit.history) for fit in hard) < sum(len(fit.history) for fit in soft)
    _, clearer = runs(six=0.9)
    assert all(0.02 < switching(fit)[0] < 0.05 for fit in clearer)
    _, from_a_guess = runs(start="a vague guess")
    assert np.mean([np.bincount(fit.labels).max() > 0.9 * 3000 for fit in from_a_guess]) >= 0.4


def test_the_earthquakes(ch):
    years, counts, fit, _ = plotted(ch.earthquakes, "counts_steps")
    assert (years[0], years[-1], len(counts)) == (1900, 2006, 107)
    says(f"mean of {counts.mean():.1f} and a variance of {counts.var():.0f}")
    assert np.corrcoef(counts[:-1], counts[1:])[0, 1] > 0.5
    published = [-413.27542, -343.76023, -343.13618, -341.87870]
    assert fit.history[[0, 1, 2, -1]] == pytest.approx(published, abs=2e-4)
    says("${:.3f}$, ${:.3f}$, ${:.3f}$, and ends at ${:.3f}$".format(*published))
    rates = fit.model.emission.rates
    says("rates of {:.1f} and {:.1f}".format(*rates))
    assert 2 < poisson.pmf(22, rates[1]) / poisson.pmf(22, rates[0]) < 3
    in_years = np.isin(years, [1928, 1937])
    assert (counts[in_years].tolist(), fit.labels[in_years].tolist()) == ([22, 22], [0, 1])
    (stay, leave), (back, _) = fit.model.transition
    assert stay**2 / (leave * back) == pytest.approx(100, rel=0.1)


def test_two_states_differ_only_in_their_names(ch):
    fits = [plotted(ch.random_start, "counts_steps", seed=seed)[2] for seed in SEEDS]
    assert [fit.log_likelihood for fit in fits] == pytest.approx([-341.879] * 10, abs=0.002)
    assert {fit.model.emission.rates.argmax() for fit in fits[:5]} == {0, 1}


def test_more_states_have_more_optima(ch):
    def scores(k):
        (trials,) = plotted(ch.local_optima, "optima_plot", k=k)
        return [np.array([each.result.log_likelihood for each in runs]) for runs in trials.values()]

    random, search = scores(3)
    assert np.mean(random > search.max() - 0.1) == pytest.approx(0.9, abs=0.09)
    random, search = scores(4)
    assert np.mean(random > search.max() - 0.1) < 0.3
    assert len(set(random.round(1))) > 5
    assert search.mean() > random.mean() + 0.3


@pytest.mark.slow
def test_bic_finds_two_dice(ch):
    fits, _ = plotted(ch.how_many_states, "bic_plot")
    assert min(fits, key=lambda k: fits[k].bic) == 2


def test_two_or_three_states_for_the_earthquakes(ch):
    fits, _ = plotted(ch.how_many_states, "bic_plot", emission="poisson")
    assert min(fits[1].bic, fits[4].bic) > fits[2].bic + 20
    assert 0 < fits[3].bic - fits[2].bic < 1.4
    says(f"= {fits[2].bic:.1f}$")
    two, three = (plotted(ch.earthquakes, "counts_steps", k=k)[2].log_likelihood for k in (2, 3))
    says(f"${three:.1f}$, a gain of {three - two:.1f}")
    says(f"= {3 * np.log(107):.1f}$")


def test_three_states_win_from_a_stationary_start(ch):
    def bic(k):
        def cost(free):
            transition = softmax(free[k:].reshape(k, k), axis=1)
            initial = np.linalg.solve((np.eye(k) - transition + 1).T, np.ones(k))
            hmm = lc.HMM(initial, transition, lc.Poisson(np.exp(free[:k])))
            return -lc.forward_backward(hmm, ch.counts).log_likelihood

        start = np.append(np.log(np.linspace(13, 28, k)), 3 * np.eye(k))
        best = minimize(cost, start, method="L-BFGS-B", bounds=[(-9, 9)] * len(start))
        return 2 * best.fun + k**2 * np.log(107)

    assert 0 < bic(2) - bic(3) < 3
