import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import count

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import lessons_core as lc
from lessons_core import data
from lessons_core.families.mixtures import Mixtures
from tests.fitting.reference import blobs

FAITHFUL = data.faithful().to_numpy()
QUAKES = data.earthquakes().to_numpy()[:, 1]
GAPPY = np.where(np.arange(107) % 9 == 0, np.nan, QUAKES)
LAYERED = lc.HMM(
    [0.5, 0.5],
    [[0.9, 0.1], [0.2, 0.8]],
    Mixtures([[0.5, 0.5], [0.3, 0.7]], lc.Gaussian([10, 15, 22, 30], [9, 9, 9, 9])),
)
MANY = blobs(np.random.default_rng(0), [0, 9], 9000)
FITS = {
    "search": lambda **more: lc.fit_mixture(FAITHFUL, 2, "tied", **more),
    "sample": lambda **more: lc.fit_mixture(MANY, 2, max_iterations=4, **more),
    "plain": lambda **more: lc.fit_mixture(FAITHFUL, 3, start="random", tolerance=1e-3, **more),
    "chain": lambda **more: lc.fit_hmm(
        GAPPY, 2, "poisson", missing="unobserved", tolerance=0.1, **more
    ),
    "hard": lambda **more: lc.fit_hmm(QUAKES, 2, "categorical", [7, 100], hard=True, **more),
    "layered": lambda **more: lc.fit_hmm(QUAKES, 2, start=LAYERED, max_iterations=20, **more),
}


@pytest.fixture
def checkpoint(tmp_path):
    return lc.Checkpoint(tmp_path / "my fit.checkpoint")


def stop_after(updates):
    calls = count(1)

    def progress(score):
        if next(calls) == updates:
            raise KeyboardInterrupt

    return progress


def assert_same(fit, expected):
    assert_array_equal(fit.history, expected.history)
    assert_array_equal(fit.labels, expected.labels)
    assert repr([fit.models[0], fit.model]) == repr([expected.models[0], expected.model])
    assert len(fit.models) == len(expected.models)
    assert (fit.bic, fit.converged, fit.notes) == (expected.bic, expected.converged, expected.notes)


@pytest.mark.parametrize("name", FITS)
def test_an_interrupted_fit_resumes_without_repeating_an_update(name, checkpoint):
    scores, resumed = [], []
    expected = FITS[name](progress=scores.append)
    for updates in 1, len(scores) // 2:
        with pytest.raises(KeyboardInterrupt):
            FITS[name](checkpoint=checkpoint, progress=stop_after(updates))
    for _ in range(2):  # the second time, there is nothing left to do
        assert_same(FITS[name](checkpoint=checkpoint, progress=resumed.append), expected)
        assert resumed == scores[1 + len(scores) // 2 :]
    assert list(checkpoint.path.parent.iterdir()) == [checkpoint.path]


def test_a_killed_process_resumes(checkpoint):
    script = (
        "import sys, lessons_core as lc; from lessons_core import data;"
        "lc.fit_mixture(data.faithful(), 3, checkpoint=lc.Checkpoint(sys.argv[1]), progress=print)"
    )
    command = [sys.executable, "-u", "-c", script, str(checkpoint.path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert all(process.stdout.readline() for _ in range(150))
        process.kill()
    assert process.returncode != 0
    scores, resumed = [], []
    expected = lc.fit_mixture(data.faithful(), 3, progress=scores.append)
    assert_same(
        lc.fit_mixture(FAITHFUL, 3, checkpoint=checkpoint, progress=resumed.append), expected
    )
    assert 0 < len(resumed) <= len(scores) - 150


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"observations": QUAKES + (np.arange(107) == 50)}, "data"),
        ({"k": 3}, "k"),
        ({"seed": 1}, "seed"),
        ({"emission": "gaussian"}, "emission"),
        ({"hard": True}, "hard"),
        ({"lengths": [7, 100]}, "lengths"),
        ({"start": "kmeans"}, "start"),
        ({"tolerance": 0}, "tolerance"),
        ({"max_iterations": 3}, "max_iterations"),
    ],
)
def test_another_fit_is_refused_and_the_checkpoint_kept(change, named, checkpoint):
    options = {"observations": QUAKES, "k": 2, "emission": "poisson", "start": "random"}
    options |= {"max_iterations": 2, "checkpoint": checkpoint}
    expected = lc.fit_hmm(**options)
    with pytest.raises(ValueError, match=f"a fit with (a )?different .*{named}"):
        lc.fit_hmm(**options | change)
    assert_same(lc.fit_hmm(**options, progress=stop_after(1)), expected)


def test_another_file_is_left_alone(checkpoint):
    path = checkpoint.path
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE grades (name)")
    for content in path.read_bytes(), b"eruptions,waiting\n" * 50, b"x":
        path.write_bytes(content)
        with pytest.raises(ValueError, match="some other kind of file"):
            FITS["plain"](checkpoint=checkpoint)
        assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("PRAGMA user_version = 4", "format 4"),
        ("UPDATE updates SET model = substr(model, 1, 99)", "damaged"),
        ("UPDATE updates SET before = before + 1", "another version"),
    ],
)
def test_a_checkpoint_that_cannot_be_trusted(edit, message, checkpoint):
    FITS["plain"](checkpoint=checkpoint)
    with closing(sqlite3.connect(checkpoint.path, isolation_level=None)) as database:
        database.execute(edit)
    with pytest.raises(ValueError, match=message):
        FITS["plain"](checkpoint=checkpoint)


def test_a_search_that_took_another_course_resumes_from_its_best_model(checkpoint):
    best = lc.fit_mixture(FAITHFUL, 4, checkpoint=checkpoint)
    for _ in range(2):
        with closing(sqlite3.connect(checkpoint.path, isolation_level=None)) as database:
            database.execute("UPDATE updates SET before = before + 1")
            database.execute("PRAGMA user_version = 2")
        again = lc.fit_mixture(FAITHFUL, 4, checkpoint=checkpoint)
        assert again.log_likelihood >= best.log_likelihood - 1e-6


def test_two_fits_cannot_share_a_checkpoint(checkpoint):
    with pytest.raises(ValueError, match="another fit is using it"):
        FITS["plain"](
            checkpoint=checkpoint, progress=lambda _: FITS["plain"](checkpoint=checkpoint)
        )


def test_places_that_cannot_hold_a_checkpoint(tmp_path):
    for path in tmp_path, tmp_path / "no such folder" / "fit":
        with pytest.raises(ValueError, match="Cannot use"):
            FITS["plain"](checkpoint=lc.Checkpoint(path))
    with pytest.raises(ValueError, match=r"Checkpoint\(path\)"):
        FITS["plain"](checkpoint="fit.checkpoint")
