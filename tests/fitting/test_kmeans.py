from itertools import pairwise, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans

import lessons_core as lc
from benchmarks import problems
from lessons_core.clustering import assign, spread_out_centers
from tests.fitting.reference import blobs, for_random_cases


def check_consistent(points, fit):
    squares = ((np.reshape(points, (len(points), 1, -1)) - fit.centers) ** 2).sum(axis=2)
    assert_array_equal(fit.labels, squares.argmin(axis=1))
    assert fit.inertia == pytest.approx(squares.min(axis=1).sum())


@pytest.mark.parametrize(
    ("n", "k", "d"), [(50, 2, 1), (999, 7, 2), (700, 5, 3), (40_001, 9, 10), (3000, 33, 39)]
)
def test_agreement_with_scikit_learn(n, k, d):
    points = problems.mixture(np.random.default_rng(n), k, d).sample(n)[1]
    fit = lc.kmeans(points, k, start=points[:k], max_iterations=25)
    peer = KMeans(k, init=points[:k], n_init=1, max_iter=25, tol=0).fit(points)
    assert_allclose(fit.centers, peer.cluster_centers_, atol=1e-10)
    assert_array_equal(fit.labels, peer.labels_)
    assert fit.inertia == pytest.approx(peer.inertia_)


@for_random_cases(30)
def test_the_search_finds_the_best_of_all_partitions(rng):
    points = rng.normal(size=(8, 2))
    members = np.eye(3)[np.array(list(product(range(3), repeat=8)))]
    sums, sizes = np.einsum("ptj,ta->pja", members, points), np.maximum(members.sum(axis=1), 1)
    least = (points**2).sum() - ((sums**2).sum(axis=2) / sizes).sum(axis=1).max()
    assert lc.kmeans(points, 3, seed=rng).inertia == pytest.approx(least)


@for_random_cases(60)
def test_labels_agree_with_the_centers_whenever_a_run_stops(rng):
    k, d = int(rng.integers(1, 12)), int(rng.choice([1, 2, 5, 20]))
    points = rng.normal(size=(300, d)) + rng.choice([0, 1e9])
    start = rng.choice(np.array([None, "random", "kmeans"]))
    fit = lc.kmeans(points, k, start=start, seed=rng, max_iterations=int(rng.choice([0, 2, 99])))
    check_consistent(points, fit)
    assert (np.diff(fit.history) <= 1e-9).all()
    assert_array_equal(fit.trail[-1], fit.centers)


def test_an_empty_cluster_restarts_at_the_worst_served_point():
    points = [0, 1, 2, 10, 11, 30]
    fit = lc.kmeans(points, 3, start=[5, 1e6, -1e6])
    check_consistent(points, fit)
    assert fit.centers[:, 0].tolist() == [10.5, 30, 1]


@pytest.mark.parametrize("d", [1, 3, 20])
@pytest.mark.parametrize("centers", [[0, 2], [2, 0], [9, 8, 7, 0, 2, 0], [9, 2, 8, 7, 6, 0]])
def test_a_point_midway_goes_to_the_lowest_numbered_center(centers, d):
    points, start = np.tile(np.c_[[1, *range(20, 30)]], d), np.tile(np.c_[centers], d)
    fit = lc.kmeans(points, len(centers), start=start, max_iterations=0)
    assert fit.labels[0] == min(centers.index(0), centers.index(2))


@pytest.mark.parametrize("start", [None, "random"])
def test_reaching_the_limit_is_not_convergence(start):
    points = np.random.default_rng(0).random((2000, 2))
    assert not lc.kmeans(points, 8, start=start, max_iterations=1).converged
    assert lc.kmeans(points, 8, start=start).converged


def test_tolerance_is_a_fraction_of_the_inertia():
    fit = lc.kmeans(np.random.default_rng(0).random((2000, 2)), 8, start="random", tolerance=0.01)
    falls = -np.diff(fit.history) / fit.history[1:]
    assert falls[-1] < 0.01 <= falls[:-1].min()


@pytest.mark.parametrize("d", [2, 16])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-6, 0), (1e6, 0), (1, 1e9), (1e-100, 0)])
def test_units_and_seeds_do_not_matter(scale, offset, d):
    rng = np.random.default_rng(0)
    points = blobs(rng, rng.normal(scale=15, size=(6, d)), 40)
    plain, other = lc.kmeans(points, 6), lc.kmeans(points * scale + offset, 6, seed=7)
    assert_array_equal(plain.labels, other.labels)
    assert_allclose((other.centers - offset) / scale, plain.centers, atol=1e-5)
    assert (np.diff(plain.centers[:, 0]) > 0).all()


@for_random_cases(8)
def test_units_do_not_matter_even_where_optima_abound(rng):
    points = rng.normal(size=(300, 3))
    assert_array_equal(lc.kmeans(points, 9).labels, lc.kmeans(points * 2.54 + 7, 9).labels)


@pytest.mark.parametrize("d", [1, 16])
def test_fine_structure_survives_beside_a_far_cluster(d):
    points = blobs(np.random.default_rng(0), np.tile(np.c_[[0, 10, 1e10, 1e10 + 10]], d), 50)
    assert_array_equal(lc.kmeans(points, 4).labels, np.repeat(range(4), 50))


@pytest.mark.parametrize("start", [None, "random", "kmeans"])
def test_as_many_clusters_as_distinct_points(start):
    fit = lc.kmeans([0.1] * 30 + [0.7, 0.3] * 3, 3, start=start)
    assert_allclose(np.sort(fit.centers[:, 0]), [0.1, 0.3, 0.7])
    assert fit.converged


def test_a_start_of_labels_keeps_its_order():
    assert lc.kmeans([0, 1, 10, 12], 2, start=[1, 1, 0, 0]).centers.tolist() == [[11], [0.5]]


def test_spread_out_centers_are_drawn_by_squared_distance():
    rng, points = np.random.default_rng(0), np.c_[[0.0, 1, 3]]
    pairs = np.array([spread_out_centers(points, 2, rng)[:, 0] for _ in range(1500)])
    assert (pairs[pairs[:, 0] == 0, 1] == 3).mean() == pytest.approx(0.9, abs=0.04)


@for_random_cases(20)
def test_distances_do_not_depend_on_how_the_table_lies_in_memory(rng):
    n, k, d = rng.integers(1, [400, 12, 100])
    wide, centers = rng.normal(size=(2 * n, d + 3)), rng.normal(size=(k, d))
    points = wide[::2, :d]
    squares = ((points[:, None] - centers) ** 2).sum(axis=2)
    for laid_out in points, points.copy(), np.asfortranarray(points):
        labels, costs = assign(laid_out, centers)
        assert_array_equal(labels, squares.argmin(axis=1))
        assert_allclose(costs, squares.min(axis=1))


def test_clusters_that_each_lie_in_a_part_of_the_table():
    sizes = [60_000, 5, 30_000]
    points = blobs(np.random.default_rng(0), np.outer([0, 30, 60], np.ones(12)), sizes)
    means = [part.mean(axis=0) for part in np.split(points, np.cumsum(sizes)[:-1])]
    assert_allclose(lc.kmeans(points, 3, start=points[[0, 60_000, -1]]).centers, means, atol=1e-11)


@for_random_cases(6)
def test_every_center_of_a_long_run_is_the_mean_of_its_points(rng):
    points = rng.normal(size=(9000, 3))
    points[:4] *= 10 ** rng.uniform(0, 12, (4, 1))
    trail = lc.kmeans(points, 7, start=points[-7:], max_iterations=40).trail
    for centers, moved in pairwise(trail):
        labels = assign(points, centers)[0]
        for j in np.unique(labels):
            assert_allclose(moved[j], points[labels == j].mean(axis=0), rtol=1e-11, atol=1e-11)
