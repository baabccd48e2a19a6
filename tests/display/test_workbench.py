"""The workbench, driven through its widgets as a reader would drive it."""

import io
import subprocess
import sys
import threading
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.io import savemat

import lessons_core as lc
from lessons_core import data
from lessons_core.data import storage
from lessons_core.display.workbench import measurements, workbench

GROUPS = np.arange(90) // 30
BLOBS = pd.DataFrame(
    np.random.default_rng(0).normal(size=(90, 3)) + 12 * np.eye(3)[GROUPS], columns=["a", "b", "c"]
)


def upload(bench, table, name="mine.csv", **options):
    bench.source.receive(name, table.to_csv(index=False, **options).encode())


def download(bench, ending):
    pieces = []
    bench.courier.send = lambda _message, buffers: pieces.extend(buffers)
    bench.takeaway.buttons[ending].click()
    bench.takeaway.status.wait()
    return b"".join(pieces)


def labeled(bench):
    return pd.read_csv(io.BytesIO(download(bench, "labeled.csv")))


def fit(bench):
    bench.fit_button.click()
    bench.status.wait()


def fitted(model, table=None, **settings):
    bench = workbench(model)
    if table is not None:
        upload(bench, table)
    for name, value in settings.items():
        getattr(bench, name.rstrip("_")).value = value
    fit(bench)
    return bench


def same_partition(labels, truth):
    return len(set(zip(labels, truth, strict=True))) == len(set(labels)) == len(set(truth))


def test_opening_is_cheap():
    code = (
        "import sys; from lessons_core.display.workbench import workbench; workbench('hmm');"
        "assert not {'pandas', 'numba', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_published_fits():
    assert "log-likelihood is −1,130.26" in fitted("mixture", k=2).screen.sentence
    assert "log-likelihood is −341.88" in fitted("hmm").screen.sentence


@pytest.mark.parametrize("model", ["kmeans", "mixture"])
def test_bic_finds_three_groups(model):
    bench = fitted(model, BLOBS, k=0, covariance="spherical")
    assert "BIC chooses 3 groups." in bench.screen.sentence
    assert same_partition(labeled(bench)["group"], GROUPS)


def test_bic_is_not_fooled_by_tied_values():
    table = pd.DataFrame({"a": [5.0] * 20 + list(BLOBS["a"][30:]), "flat": 1.5})
    bench = workbench("mixture")
    upload(bench, table)
    bench.columns.ticked = ["a", "flat"]
    fit(bench)
    assert "BIC chooses 1 group, passing over" in bench.screen.sentence
    assert "Column “flat” is constant" in bench.screen.sentence


def test_rows_with_gaps_and_other_columns_stay():
    bench = fitted("kmeans")
    assert "2 of 344 rows have a missing value" in bench.about_columns.value
    table = labeled(bench)
    pd.testing.assert_frame_equal(table.drop(columns="group"), data.penguins())
    assert table["group"].isna().equals(table["body_mass_g"].isna())


def test_a_gap_in_a_series_is_a_step():
    counts = data.earthquakes()["count"].mask(lambda each: each.index.isin([45, 46]))
    bench = workbench("hmm")
    bench.source.receive("q.txt", counts.to_csv(index=False).replace('""', "").encode())
    fit(bench)
    expected, table = lc.fit_hmm(counts, 2, "poisson", missing="unobserved"), labeled(bench)
    np.testing.assert_array_equal(table["state"], expected.labels)
    smoothed = lc.forward_backward(expected.model, counts, missing="unobserved").smoothed
    np.testing.assert_allclose(table[["P(state 0)", "P(state 1)"]], smoothed, atol=1e-6)


def test_ids_are_not_offered():
    rng = np.random.default_rng(1)
    whole = {name: rng.integers(0, 10**6, 20) for name in ["patient_id", "userID", "paid", "year"]}
    table = pd.DataFrame(whole).assign(n=rng.permutation(20), t=5 * np.arange(20), name="x", flat=1)
    assert measurements.offered(table) == ["paid", "year", "flat"]
    assert measurements.suggested(table, ["paid", "year", "flat"]) == ["paid"]


@pytest.mark.parametrize(
    ("model", "columns", "settings"),
    [
        ("kmeans", "abc", {"k": 5}),
        ("kmeans", "a", {"standardize": False, "start": "one run", "seed": 7, "k": 4}),
        ("mixture", "ab", {"k": 4, "covariance": "tied", "start": "one run"}),
        ("hmm", "abc", {"model_": "gaussian", "k": 3, "covariance": "diagonal"}),
        ("hmm", "d", {"model_": "categorical", "start": "one run"}),
    ],
)
def test_every_download_and_every_frame(model, columns, settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = BLOBS.assign(d=GROUPS % 2)[list(columns)].assign(who="x")
    table.iloc[4, 0] = np.nan
    table.to_csv("mine.csv", index=False)
    bench = fitted(model, table, **settings)
    noun = "state" if model == "hmm" else "group"
    labels = labeled(bench)[noun]

    namespace = {}
    exec(download(bench, "fit.py"), namespace)
    np.testing.assert_array_equal(namespace["table"][noun], labels)
    assert Image.open(io.BytesIO(download(bench, "figure.png"))).width == 1800
    if bench.screen.transport:
        bench.screen.transport.go_to(0)
        assert bench.screen.sentence.startswith("Iteration 0 of")

    # The saved model gives the same labels to the table with its columns in another order.
    (tmp_path / "m.npz").write_bytes(download(bench, "model.npz"))
    upload(bench, table.iloc[:, ::-1])
    bench.label_with("m.npz", (tmp_path / "m.npz").read_bytes())
    np.testing.assert_array_equal(labeled(bench)[noun], labels)
    exec(download(bench, "fit.py"), namespace)
    np.testing.assert_array_equal(namespace["table"][noun], labels)


def test_a_large_table_is_labeled_in_full_and_drawn_in_part(monkeypatch, tmp_path):
    monkeypatch.setattr("lessons_core.display.workbench.exports._CELLS_AT_ONCE", 10_000)
    monkeypatch.chdir(tmp_path)
    table = pd.concat([BLOBS.round(2)] * 250)
    table.to_csv("mine.csv", index=False)
    bench = fitted("mixture", table, k=3, start="one run")
    assert "a sample of 2,000" in bench.screen.sentence
    labels, namespace = labeled(bench)["group"], {}
    assert same_partition(labels, np.tile(GROUPS, 250))
    exec(download(bench, "fit.py"), namespace)
    np.testing.assert_array_equal(namespace["table"]["group"], labels)


def test_each_run_of_a_study_can_be_repeated():
    bench = fitted("kmeans", BLOBS, standardize=False, k=4)
    study = pd.read_csv(io.BytesIO(download(bench, "study.csv")))
    expected = [lc.kmeans(BLOBS, 4, start="random", seed=seed).inertia for seed in range(1, 21)]
    np.testing.assert_allclose(study["cost J"], expected)


def test_text_stays_text():
    names = ["=1+1", "@SUM(A1)", "-2+3", "+49 30", "007", '<img src="x">']
    table = BLOBS[:6].set_axis(["=a", "<b>$\\frac$ '", "c"], axis=1).assign(group=names)
    bench = workbench("kmeans")
    upload(bench, table, "<i>.csv")
    bench.columns.ticked = bench.columns.ticked[:2]
    fit(bench)
    found = labeled(bench)
    assert list(found) == ["'=a", "<b>$\\frac$ '", "c", "group", "group 2"]
    assert list(found["group"]) == [f"'{name}" for name in names[:4]] + names[4:]
    assert "<b>$\\frac$ '" in ElementTree.fromstring(download(bench, "figure.svg")).itertext()
    takeaway = bench.takeaway
    for part in [bench.source.about, takeaway.groups, takeaway.code, takeaway.status.line]:
        assert not any(tag in part.value for tag in ["<b>", "<img", "<i>"])


def test_a_question_is_asked_on_screen():
    content, bench = io.BytesIO(), workbench("kmeans")
    savemat(content, {"X": BLOBS.to_numpy(), "y": GROUPS})
    bench.source.receive("two.mat", content.getvalue())
    (question,) = bench.source.questions.children
    question.label = "X (90 × 3)"
    fit(bench)
    assert same_partition(labeled(bench)["group"], GROUPS)
    assert b"lc.read_table('two.mat', matrix='X')" in download(bench, "fit.py")


def test_a_bad_file_loses_nothing_and_a_change_withdraws_the_result():
    bench = fitted("kmeans", BLOBS)
    bench.source.receive("scan.csv", b"%PDF-1.4")
    bench.label_with("m.npz", b"nonsense")
    assert "PDF" in bench.source.message.value
    assert "not a model" in bench.status.line.value
    assert same_partition(labeled(bench)["group"], GROUPS)
    bench.k.value = 2
    assert download(bench, "labeled.csv") == b""


@pytest.mark.parametrize(
    ("model", "table", "cause"),
    [
        ("kmeans", pd.DataFrame({"who": ["Al", "Bo"]}), "Tick at least one"),
        ("kmeans", BLOBS[:2], "distinct points"),
        ("kmeans", pd.DataFrame({"a": [1.5] * 5}), "never varies"),
        ("mixture", BLOBS.assign(b=[np.inf, *BLOBS["b"][1:]]), "“b” has inf in row 1"),
        ("hmm", BLOBS, "one column"),
        ("hmm", BLOBS[["a"]], "whole numbers"),
    ],
)
def test_what_cannot_be_fitted_is_explained(model, table, cause):
    assert cause in fitted(model, table).status.line.value


@pytest.mark.parametrize("interrupt", ["Stop", "a new setting"])
def test_a_long_fit_can_be_stopped(interrupt, monkeypatch):
    running = threading.Event()

    def endless(*_, progress):
        running.set()
        while True:
            progress(1.0)

    bench = workbench("kmeans")
    with monkeypatch.context() as patch:
        patch.setattr(lc, "kmeans", endless)
        bench.fit_button.click()
        assert running.wait(60)
        if interrupt == "Stop":
            bench.status.stop_button.click()
        else:
            bench.k.value = 2
    assert bench.takeaway.result is None
    fit(bench)
    assert bench.takeaway.result.k == bench.k.value


def test_a_model_must_suit_the_table():
    bench = workbench("kmeans")
    bench.label_with("m.npz", download(fitted("kmeans", BLOBS), "model.npz"))
    assert "no measurements named a, b, c" in bench.status.line.value
    plain = storage.to_bytes(lc.Mixture([0.5, 0.5], lc.Gaussian([3000, 5000], [1, 1])))
    bench.label_with("plain.npz", plain)
    assert "a model of 1 column" in bench.status.line.value
    bench.columns.ticked = ["body_mass_g"]
    bench.label_with("plain.npz", plain)
    table = labeled(bench).dropna()
    assert table["group"].eq(table["body_mass_g"] > 4000).all()
