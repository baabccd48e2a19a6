"""What chapter 5 says about its experiments, and the cases that it works by hand."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import poisson

import lessons_core as lc
from tests.chapters.quoting import answer_to, drawn, quoter, result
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


def over_all_paths(hmm, y):
    """The posterior of each path, in an array with an axis for each step."""
    joint = np.zeros((2,) * len(y))
    for x in product(range(2), repeat=len(y)):
        prior = hmm.initial[x[0]] * hmm.transition[x[:-1], x[1:]].prod()
        joint[x] = prior * hmm.emission.probabilities[x, y].prod()
    return joint / joint.sum()


def fair_first(hmm):
    return hmm.take(np.argsort(hmm.emission.probabilities[:, 5]))


def switching(fit):
    return 1 - fair_first(fit.model).transition.diagonal()


def test_a_pseudocount_cures_the_zero(ch):
    assert answer_to(NAME, "chance of a five").value == "Zero"
    assert plotted(ch.count_the_rolls, "die_plot")[0].tolist() == [0, 0, 0, 0, 0, 1]
    (chances,) = plotted(ch.count_the_rolls, "die_plot", pseudocount=1)
    assert chances == pytest.approx(np.array([1, 1, 1, 1, 1, 3]) / 8)
    says("the five gets $1/8$", r"$(2/3,\ 1/3)$ and $(1/2,\ 1/2)$")
    counted = lc.count_hmm([0] * 6, [0, 0, 0, 1, 1, 0]).transition
    assert counted.ravel() == pytest.approx([2 / 3, 1 / 3, 1 / 2, 1 / 2])


def test_old_faithful_remembers(ch):
    short = ch.geyser[:, 0] < 3
    twice = np.sum(short[:-1] & short[1:])
    says(f"Of the {short.sum()} short", f"just {twice}.", f"{short.sum()}/{len(short)}")
    says(f"About {short.sum() * short.mean():.0f}")
    assert f"follows {twice} of the 97" in ch.successions_plot(ch.geyser[:, 0], 3).sentence
    chain, mixture = lc.fit_hmm(ch.geyser, 2), lc.fit_mixture(ch.geyser, 2)
    says(f"BIC of {chain.bic:.0f}, against the mixture's {mixture.bic:.0f}")


def test_expected_counts_by_enumeration():
    posterior = over_all_paths(DOOR, SEEN)
    first, second = posterior.sum(axis=2), posterior.sum(axis=0)
    N = first + second
    learned = lc.fit_hmm(SEEN, 2, start=DOOR, max_iterations=1).model
    says(f"0.146$, or {first[0, 1]:.3f}", f"(0, 1) = {second[0, 1]:.3f}$", f"= {N[0, 0]:.3f}$")
    says(f"${N[0, 1]:.3f} / {N[0].sum():.3f} = {learned.transition[0, 1]:.3f}$")


def test_the_turns_follow_from_the_numbers_shown(ch):
    for task in ch.an_expected_count.versions:
        rows = re.findall(r"(?m)^\|\d\|(.*)\|$", task.text)
        y, p, f, s = np.array([row.split("|") for row in rows], float).T
        a = float(re.search(r"= (0\.\d)\$", task.text)[1])
        xi = (1 - f[0]) * a * s[1] / p[1]
        assert task.blanks["ξ"].answer.value == pytest.approx(xi, abs=0.004)
        assert task.blanks["M"].answer.value == pytest.approx(s @ y, abs=0.002)
    for task in ch.a_new_estimate.versions:
        *_, leave, stay = map(float, re.findall(r"\d+\.\d", task.text))
        assert task.blanks["A"].answer.value == pytest.approx(leave / (leave + stay))


def test_what_to_try_in_the_table(ch):
    def row(name, **settings):
        cells = re.search(f">{name}</th>(.*?)</tr>", result(ch.one_table, **settings).table_html)
        return np.array(re.findall(r"<td>([^<]+)", cells[1]), float)

    assert row("ξ 0→1").argmax() == 7 and row("ξ 0→1").max() < 0.7
    assert row("next A").tolist() == row("A in use", updates=1).tolist()
    assert row(r"p\(1\)", updates=10)[0] == 0


def test_only_a_search_softens_the_first_state(ch):
    searched = lc.fit_hmm(ch.counts, 2, "poisson")
    assert searched.models[-1].initial.min() < 1e-6 < 0.1 < searched.model.initial.min()
    assert ch.fitted[2].initial.min() < 1e-6


def test_two_states_discover_the_vowels(ch):
    runs = [plotted(ch.learn_english, "letters_steps", seed=seed) for seed in SEEDS]
    text, fit = runs[0]
    assert len(text) == 10_000 and len(set(text)) == 27
    assert "takes most of: _ a e h i o u." in ch.letters_steps(text, fit).frame(-1).sentence
    assert fit.model.transition.diagonal().max() < 0.3
    assert len(re.findall("[^aeiou ]h", text)) > 0.6 * text.count("h")
    behind = np.array([fit.log_likelihood - other.log_likelihood for _, other in runs])
    assert behind.min() > -1 and np.sum(behind > 500) >= 3


def test_hard_training_shuts_the_door():
    learned = lc.fit_hmm(SEEN, 2, start=DOOR, hard=True).model
    assert learned.transition[0].tolist() == learned.initial.tolist() == [1, 0]
    assert learned.transition[1].tolist() == DOOR.transition[1].tolist()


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
    busy = lc.Poisson([1]).refit(np.array([10, 20, 30]), np.array([[0], [0.5], [1]]))
    says(f"/ 1.5 = {busy.rates[0]:.1f}$")
    published = [-413.27542, -343.76023, -343.13618, -341.87870]
    assert fit.history[[0, 1, 2, -1]] == pytest.approx(published, abs=2e-4)
    says(f"from ${fit.history[0]:.3f}$ to ${fit.history[-1]:.3f}$")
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


@pytest.mark.slow
def test_bic_and_the_held_out_score_find_two_dice(ch):
    choices = [plotted(ch.how_many_states, "states_table", seed=seed)[0] for seed in SEEDS]
    assert all(min(each.fits, key=lambda k: each.fits[k].bic) == 2 for each in choices[:2])
    chosen = [each.k for each in choices]
    assert chosen.count(2) > 7 and chosen[0] == 2


def test_two_or_three_states_for_the_earthquakes(ch):
    (compared,) = plotted(ch.how_many_states, "states_table", emission="poisson")
    fits = compared.fits
    assert min(fits[1].bic, fits[4].bic) > fits[2].bic + 20
    assert 0 < fits[3].bic - fits[2].bic < 1.4
    says(f"= {fits[2].bic:.1f}$")
    held_out = compared.held_out
    says(f"gains {held_out[3] - held_out[2]:.0f} from a third state")
    assert 0 < held_out[4] - held_out[3] < 1
    says("under 1 from a fourth", "So we choose three")
    assert ch.states_table(compared).sentence.endswith(
        "highest for K = 4. But K = 3 scores almost as well, and is simpler."
    )
    clear_lead = replace(compared, held_out=held_out | {4: held_out[3] + 5})
    assert ch.states_table(clear_lead).sentence.endswith("highest for K = 4.")


def test_simulations_resemble_the_century_from_three_states_on(ch):
    def statistics(y):
        centered = y - y.mean()
        return y.var(), centered[:-1] @ centered[1:] / (centered @ centered)

    reached = {}
    for k in (1, 2, 3):
        _, counts, centuries = plotted(ch.simulate, "simulations_plot", k=k)
        reached[k] = np.sum(np.array([*map(statistics, centuries)]) >= statistics(counts), axis=0)
        assert f", {reached[k][0]} reach" in result(ch.simulate, k=k).sentence
        assert f"and {reached[k][1]} the real" in result(ch.simulate, k=k).sentence
    assert reached[1].max() == 0 and reached[2][1] < 12 and reached[3].min() > 20


def test_a_forecast_settles_to_the_stationary_mean(ch):
    model = ch.fitted[2]
    rates, (leave, back) = model.emission.rates, 1 - model.transition.diagonal()
    mean = rates @ [back, leave] / (leave + back)
    assert leave < back and lc.viterbi(model, ch.counts).path[-1] == 0
    assert answer_to(NAME, "fifty years").value.startswith(f"{mean:.1f}")
    says(f"{rates.mean():.1f}, halfway")
    for last, side in [(2006, -1), (1950, 1)]:
        (line,) = drawn(result(ch.look_ahead, last=last), "expected count")
        assert side * (line[0, 1] - mean) > 3
        assert line[-1] == pytest.approx([last + 50, mean], abs=0.01)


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
