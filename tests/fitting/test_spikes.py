"""Many rows at one value are a group if they stand apart, and not if they come from rounding."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris

import lessons_core as lc
from lessons_core import data
from tests.fitting.reference import blobs, for_random_cases


def meter(rng, off=400, on=300):
    return np.r_[np.zeros(off), rng.normal(20, 4, on), rng.normal(50, 6, on)]


@pytest.mark.parametrize(("off", "on"), [(400, 300), (15, 300), (20_000, 15_000)])
def test_a_meter_that_is_off(off, on):
    fit = lc.fit_mixture(meter(np.random.default_rng(0), off, on), 3)
    assert_allclose(fit.model.components.means[:, 0], [0, 20, 50], atol=1)
    assert fit.notes == [
        f"Component 0 is a spike of {off:,} observations at exactly 0; its variance is held at the "
        "floor."
    ]


@for_random_cases(6)
def test_in_any_units_and_rounded_or_not(rng):
    scale, offset = 10 ** rng.uniform(-4, 4), rng.choice([0, 1e5])
    values = rng.permutation(meter(rng).round(rng.choice([0, 1, 9])))
    choice = lc.choose_k(lc.fit_mixture, (values + offset) * scale, range(1, 6))
    assert_allclose(
        choice.best.model.components.means[:, 0] / scale - offset, [0, 20, 50], atol=1.5
    )


def test_a_meter_in_time():
    rng = np.random.default_rng(0)
    states = np.repeat(rng.integers(3, size=40), 25)
    values = np.array([0, 20, 50])[states] + np.array([0, 4, 6])[states] * rng.normal(size=1000)
    assert (lc.fit_hmm(values, 3).labels != states).sum() <= 2


@pytest.mark.parametrize("covariance", ["full", "diagonal"])
def test_a_count_that_is_zero_throughout_one_group(covariance):
    rng, groups = np.random.default_rng(0), np.repeat(range(3), 300)
    table = np.c_[rng.normal(5.0 * groups), rng.poisson(np.array([0, 4, 12])[groups])]
    fit = lc.fit_mixture(table, 3, covariance)
    assert (fit.labels != groups).mean() < 0.02
    assert "exactly 0 in column 1" in fit.notes[0]


def test_a_sensor_that_sticks_at_both_ends():
    values = np.random.default_rng(0).normal(50, 45, 1000).clip(0, 100)
    assert_allclose(lc.fit_mixture(values, 3).model.components.means[:, 0], [0, 50, 100], atol=3)


@pytest.mark.parametrize("k", [2, 3, 4, 5])
def test_ties_in_published_tables_are_no_group(k):
    for table in data.faithful(), data.faithful()["waiting"], load_iris().data:
        assert lc.fit_mixture(table, k).notes == []


def test_heaps_at_round_numbers_are_no_group():
    rng = np.random.default_rng(0)
    heights = blobs(rng, [162, 180], 1000, spread=6)[:, 0]
    heights[::2] = 5 * np.round(heights[::2] / 5)
    assert_allclose(lc.fit_mixture(heights, 2).model.components.means[:, 0], [162, 180], atol=1.5)


def test_dry_days_beside_a_little_rain():
    fit = lc.fit_mixture(np.r_[np.zeros(400), np.random.default_rng(0).exponential(5, 600)], 2)
    assert "400 observations at exactly 0;" in fit.notes[0]


@pytest.mark.parametrize("slope", [1, 1.8])
def test_a_group_in_which_one_column_was_made_from_another(slope):
    rng = np.random.default_rng(0)
    copied = rng.normal(0, 3, (300, 1)) * [1, slope]
    fit = lc.fit_mixture(np.r_[blobs(rng, [[-9, 12], [9, -12]], 300), copied], 3)
    assert (fit.labels[-300:] == 1).all() and (fit.labels[:-300] != 1).all()
    assert "spike of 300 observations in which some columns" in fit.notes[0]


@for_random_cases(4)
def test_the_diagonals_of_rounded_data_are_no_group(rng):
    alike = rng.normal(0, 4, (1000, 1)) + rng.normal(0, rng.uniform(0.6, 1.5), (1000, 2))
    assert not any("spike" in note for note in lc.fit_mixture(alike.round(), 3).notes)
