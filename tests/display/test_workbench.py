"""The workbench, driven through its widgets as a reader would drive it."""

import io
import subprocess
import sys
import threading
from importlib import import_module
from operator import attrgetter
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


def upload(widget, table, name="mine.csv", **options):
    widget.picker.receive(name, table.to_csv(index=False, **options).encode())


def download(widget, ending):
    pieces = []
    widget.sender.send = lambda _message, buffers: pieces.extend(buffers)
    widget.downloads.buttons[ending].click()
    widget.downloads.status.wait()
    return b"".join(pieces)


def labeled(widget):
    return pd.read_csv(io.BytesIO(download(widget, "labeled.csv")))


def fit(widget):
    widget.fit_button.click()
    widget.status.wait()


def fitted(model, table=None, **settings):
    widget = workbench(model)
    if table is not None:
        upload(widget, table)
    for name, value in settings.items():
        getattr(widget, name.rstrip("_")).value = value
    fit(widget)
    return widget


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
    widget = fitted(model, BLOBS, k=0, covariance="spherical")
    assert "BIC chooses 3 groups." in widget.screen.sentence
    assert same_partition(labeled(widget)["group"], GROUPS)


def test_a_saved_model_knows_its_columns_and_is_safe_on_new_data():
    model = storage.from_bytes(download(fitted("kmeans", BLOBS), "model.npz"))
    assert same_partition(lc.responsibilities(model, BLOBS.iloc[:, ::-1]).argmax(axis=1), GROUPS)
    for start in ["best of many", "one run"]:
        widget = fitted("hmm", BLOBS[["a"]], model_="gaussian", start=start)
        model = storage.from_bytes(download(widget, "model.npz"))
        assert len(set(lc.viterbi(model, BLOBS[["a"]][30:]).path)) == 1


def test_clicks_correct_the_reading_and_the_python_repeats_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"S{i};{i % 2 * 10 + i / 100:.3f};{i}0".replace(".", ",") for i in range(1, 21)]
    text = "\n".join(["Łódź", "who;x;dose", "S0;<0,5;00", *rows, "Average;99,5;1"])
    (tmp_path / "mine.csv").write_bytes(content := text.encode("cp1250"))
    widget = workbench("kmeans")
    widget.picker.receive("mine.csv", content)
    widget.picker.answer(dict(widget.picker.view.shown["choices"])["data up to row 23"])
    widget.picker.answer({"encoding": "cp1250", "kinds": {"x": "number", "dose": "number"}})
    widget.picker.answer({"skip": [4]})
    shown = widget.picker.view.shown["rows"]
    assert [role for _, role, _ in shown[:4]] == ["left out", "header", "data", "left out"]
    assert (shown[0][2], shown[-1][1]) == (["Łódź"], "left out")
    widget.columns.ticked, widget.k.value = ["x"], 2
    fit(widget)
    lines = download(widget, "labeled.csv").decode("utf-8-sig").splitlines()
    cells, labels = zip(*(line.rsplit(";", 1) for line in lines[1:]), strict=True)
    assert list(cells) == ["S0;<0,5;00", *rows[1:]]
    exec(download(widget, "fit.py"), namespace := {})
    assert list(map(int, labels[1:])) == namespace["table"]["group"][1:].tolist()


@pytest.mark.parametrize("text", ["n,m\n\n1,2\n\n9,5\n2,7\n8,1\n", "n\n\n1\n9\n2\n8\n\n"])
def test_blank_rows_are_steps_of_a_series(text):
    widget = workbench("hmm")
    widget.picker.receive("q.csv", text.encode())
    widget.columns.ticked = ["n"]
    fit(widget)
    assert labeled(widget)["n"].isna().tolist() == [not line for line in text.splitlines()[1:]]


@pytest.mark.parametrize("start", ["best of many", "one run"])
def test_a_series_of_words(start, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(
        {"sky": ["sun", "sun", "haze", "haze", "sun"] * 6 + [None] + ["rain"] * 29}
    )
    table.to_csv("mine.csv", index=False)
    widget = fitted("hmm", table, model_="categorical", start=start)
    states = labeled(widget)["state"]
    assert same_partition(states.drop(30), table["sky"].dropna() == "rain")
    assert b"haze" in download(widget, "figure.svg")
    exec(download(widget, "fit.py"), namespace := {})
    np.testing.assert_array_equal(namespace["table"]["state"], states)

    other = workbench("hmm")  # the model knows its symbols, though this table lacks one
    upload(other, pd.DataFrame({"sky": ["sun", "sun", "rain", "rain", "rain"]}))
    other.label_with("m.npz", download(widget, "model.npz"))
    assert labeled(other)["state"].iloc[[0, -1]].tolist() == states.iloc[[0, -1]].tolist()


def test_rows_with_gaps_and_other_columns_stay():
    widget = fitted("kmeans")
    assert "2 of 344 rows have a missing value" in widget.about_columns.value
    table = labeled(widget)
    pd.testing.assert_frame_equal(table.drop(columns="group"), data.penguins())
    assert table["group"].isna().equals(table["body_mass_g"].isna())


def test_a_gap_in_a_series_is_a_step():
    counts = data.earthquakes()["count"].mask(lambda each: each.index.isin([45, 46]))
    widget = workbench("hmm")
    widget.picker.receive("q.txt", counts.to_csv(index=False).replace('""', "").encode())
    fit(widget)
    expected, table = lc.fit_hmm(counts, 2, "poisson", missing="unobserved"), labeled(widget)
    np.testing.assert_array_equal(table["state"], expected.labels)
    smoothed = lc.forward_backward(expected.model, counts, missing="unobserved").smoothed
    np.testing.assert_allclose(table[["P(state 0)", "P(state 1)"]], smoothed, atol=1e-6)


def test_any_numbers_are_offered_but_ids_are_not_ticked():
    rng = np.random.default_rng(1)
    whole = {name: rng.integers(0, 10**6, 20) for name in ["patient_id", "userID", "paid", "year"]}
    table = pd.DataFrame(whole).assign(t=5 * np.arange(20), name="x", flat=1)
    assert measurements.offered(table) == [*whole, "t", "flat"]
    assert measurements.suggested(table, measurements.offered(table)) == ["paid"]


@pytest.mark.parametrize(
    ("model", "columns", "settings"),
    [
        ("kmeans", "abc", {"k": 5}),
        ("kmeans", "a", {"standardize": False, "start": "one run", "seed": 7, "k": 4}),
        ("mixture", "ab", {"k": 4, "covariance": "tied", "start": "one run"}),
        ("mixture", "abc", {"k": 0}),
        ("hmm", "abc", {"model_": "gaussian", "k": 3, "covariance": "diagonal"}),
        ("hmm", "d", {"model_": "categorical", "start": "one run"}),
    ],
)
def test_every_download_and_every_frame(model, columns, settings, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = BLOBS.assign(d=GROUPS % 2)[list(columns)].assign(who="x")
    table.iloc[4, 0] = np.nan
    table.to_csv("mine.csv", index=False)
    widget = fitted(model, table, **settings)
    noun = "state" if model == "hmm" else "group"
    labels = labeled(widget)[noun]

    namespace = {}
    exec(download(widget, "fit.py"), namespace)
    np.testing.assert_array_equal(namespace["table"][noun], labels)
    assert Image.open(io.BytesIO(download(widget, "figure.png"))).width == 1800
    if widget.screen.step_controls:
        widget.screen.step_controls.go_to(0)
        assert widget.screen.sentence.startswith("Iteration 0 of")

    # The saved model gives the same labels to the table with its columns in another order.
    (tmp_path / "m.npz").write_bytes(download(widget, "model.npz"))
    upload(widget, table.iloc[:, ::-1])
    widget.label_with("m.npz", (tmp_path / "m.npz").read_bytes())
    np.testing.assert_array_equal(labeled(widget)[noun], labels)
    exec(download(widget, "fit.py"), namespace)
    np.testing.assert_array_equal(namespace["table"][noun], labels)


def test_a_large_table_is_labeled_in_full_and_drawn_in_part(monkeypatch, tmp_path):
    monkeypatch.setattr("lessons_core.display.workbench.exports._CELLS_AT_ONCE", 10_000)
    monkeypatch.chdir(tmp_path)
    table = pd.concat([BLOBS.round(2)] * 250)
    table.to_csv("mine.csv", index=False)
    widget = fitted("mixture", table, k=3, start="one run")
    assert "a sample of 2,000" in widget.screen.sentence
    labels, namespace = labeled(widget)["group"], {}
    assert same_partition(labels, np.tile(GROUPS, 250))
    exec(download(widget, "fit.py"), namespace)
    np.testing.assert_array_equal(namespace["table"]["group"], labels)


def test_each_run_of_a_study_can_be_repeated():
    widget = fitted("kmeans", BLOBS, standardize=False, k=4)
    study = pd.read_csv(io.BytesIO(download(widget, "study.csv")))
    expected = [lc.kmeans(BLOBS, 4, start="random", seed=seed).inertia for seed in range(1, 21)]
    np.testing.assert_allclose(study["cost J"], expected)


def test_text_stays_text():
    names = ["=1+1", "@SUM(A1)", "-2+3", "+49 30", "007", '<img src="x">']
    table = BLOBS[:6].set_axis(["=a", "<b>$\\frac$ '", "c"], axis=1).assign(group=names)
    widget = workbench("kmeans")
    upload(widget, table, "<i>.csv")
    widget.columns.ticked = widget.columns.ticked[:2]
    fit(widget)
    found = labeled(widget)
    assert list(found) == ["'=a", "<b>$\\frac$ '", "c", "group", "group 2"]
    assert list(found["group"]) == [f"'{name}" for name in names[:4]] + names[4:]
    assert "<b>$\\frac$ '" in ElementTree.fromstring(download(widget, "figure.svg")).itertext()
    downloads = widget.downloads
    for part in [downloads.groups, downloads.code, downloads.status.line]:
        assert not any(tag in part.value for tag in ["<b>", "<img", "<i>"])


def test_a_question_is_asked_on_screen():
    content, widget = io.BytesIO(), workbench("kmeans")
    savemat(content, {"X": BLOBS.to_numpy(), "y": GROUPS})
    widget.picker.receive("two.mat", content.getvalue())
    widget.picker.answer(dict(widget.picker.view.shown["choices"])["X (90 × 3)"])
    fit(widget)
    assert same_partition(labeled(widget)["group"], GROUPS)
    assert b"lc.read_table('two.mat', matrix='X')" in download(widget, "fit.py")


def test_a_bad_file_loses_nothing_and_a_change_withdraws_the_result():
    widget = fitted("kmeans", BLOBS)
    widget.picker.receive("scan.csv", b"%PDF-1.4")
    widget.label_with("m.npz", b"nonsense")
    assert "PDF" in widget.picker.message.value
    assert "not a model" in widget.status.line.value
    assert same_partition(labeled(widget)["group"], GROUPS)
    widget.k.value = 2
    assert download(widget, "labeled.csv") == b""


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

    widget = workbench("kmeans")
    with monkeypatch.context() as patch:
        patch.setattr(lc, "kmeans", endless)
        widget.fit_button.click()
        assert running.wait(60)
        if interrupt == "Stop":
            widget.status.stop_button.click()
        else:
            widget.k.value = 2
    assert widget.downloads.result is None
    fit(widget)
    assert widget.downloads.result.k == widget.k.value


def test_a_model_must_suit_the_table():
    widget = workbench("kmeans")
    widget.label_with("m.npz", download(fitted("kmeans", BLOBS), "model.npz"))
    assert "no measurements named a, b, c" in widget.status.line.value
    plain = storage.to_bytes(lc.Mixture([0.5, 0.5], lc.Gaussian([3000, 5000], [1, 1])))
    widget.label_with("plain.npz", plain)
    assert "a model of 1 column" in widget.status.line.value
    widget.columns.ticked = ["body_mass_g"]
    widget.label_with("plain.npz", plain)
    table = labeled(widget).dropna()
    assert table["group"].eq(table["body_mass_g"] > 4000).all()


@pytest.mark.parametrize(
    ("broken", "use", "line"),
    [
        ("results.fit", fit, "status.line"),
        ("exports.read_model_file", lambda w: w.label_with("m.npz", b""), "status.line"),
        ("measurements.offered", lambda w: upload(w, BLOBS), "picker.message"),
    ],
)
def test_a_value_error_that_is_not_bad_input_is_a_bug(broken, use, line, monkeypatch):
    def slip(*_):
        return np.ones(2) + np.ones(3)

    widget = workbench("kmeans")
    widget.load()
    module, name = broken.split(".")
    monkeypatch.setattr(import_module(f"lessons_core.display.workbench.{module}"), name, slip)
    with pytest.raises(ValueError, match="broadcast"):
        use(widget)
    shown = attrgetter(line)(widget).value
    assert "has a bug" in shown and "np.ones(2) + np.ones(3)" in shown


def test_a_slip_in_reading_a_table_is_not_passed_off_as_a_bad_file(monkeypatch):
    widget = workbench("kmeans")
    widget.picker.receive("empty.csv", b"")
    assert "Cannot read" in widget.picker.message.value
    assert "Traceback" not in widget.picker.message.value
    monkeypatch.setattr("lessons_core.data.reading.Text", lambda *_: np.ones(2) + np.ones(3))
    with pytest.raises(ValueError, match="broadcast"):
        upload(widget, BLOBS)
    assert "np.ones(2) + np.ones(3)" in widget.picker.message.value
