"""What a site lets its readers take away, and what it keeps back."""

import json
import re
from io import BytesIO
from shutil import copytree
from urllib.parse import unquote
from zipfile import ZipFile

import nbformat
import pytest
import requests
from nbclient import NotebookClient

from lessons_tools.downloads.choosing import published_files
from lessons_tools.downloads.colab import Repository
from lessons_tools.downloads.offering import downloads
from tests.copies.students import (
    ANSWER,
    CHAPTER,
    HOMEWORK,
    cell,
    contents,
    editing,
    replace,
    run,
    write,
)
from tests.grading.handing_in import grade, needs_sandbox, notebook
from tests.servers import NOTEBOOKS, TINY_COURSE, lessons

ADDRESS = "https://github.com/ada/pond/tree/main/docs"
NEEDED = {
    "00_start_here.ipynb",
    CHAPTER,
    HOMEWORK,
    "assignments/checks/ranges.json",
    "data/levels.csv",
    "figures/__init__.py",
    "figures/levels.py",
    "pond.svg",
}


@pytest.fixture
def course(tmp_path):
    course = copytree(TINY_COURSE, tmp_path / "pond")
    for name in ("exam.ipynb", "assignments/ranges solved.ipynb", "figures/draft.ipynb"):
        (course / name).write_bytes((course / HOMEWORK).read_bytes())
    for name in ("roster.csv", "assignments/marks.csv", "answers.py"):
        (course / name).write_text("secret")
    return course


def test_strays_solutions_and_rubrics_stay_behind(course):
    assert set(published_files(course)) == NEEDED


def test_what_the_code_names_comes_along(course):
    (course / "helper.py").write_text("open('tables/depths.csv')")
    (course / "tables").mkdir()
    for name in ("depths.csv", "grades.csv"):
        (course / "tables" / name).touch()
    with editing(course / CHAPTER) as cells:
        cells.append(cell("import helper\nopen('assignments/exercises/ranges.py')", "more"))
    assert set(published_files(course)) - NEEDED == {"helper.py", "tables/depths.csv"}


def test_an_assignment_has_its_true_points_and_no_outputs(course):
    replace(course / "assignments/exercises/ranges.py", "points=2", "points=7")
    with editing(course / HOMEWORK) as cells:
        code = next(each for each in cells if each["cell_type"] == "code")
        code["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "secret"}]
    given = published_files(course)[HOMEWORK]
    assert b"(7 points" in given
    assert b"secret" not in given


def test_a_copy_offers_an_assignment_until_it_is_answered(tmp_path):
    run("init", tmp_path / "mine", "--from", TINY_COURSE)
    assert set(published_files(tmp_path / "mine")) == NEEDED
    write(tmp_path / "mine" / HOMEWORK, "spread-code", ANSWER)
    assert set(published_files(tmp_path / "mine")) == NEEDED - {HOMEWORK}


def test_our_own_download_is_a_whole_copy(tmp_path):
    run("init", tmp_path / "mine")
    assert set(published_files(NOTEBOOKS)) == set(contents(tmp_path / "mine"))


@pytest.mark.slow
def test_the_export_links_to_files_that_run(course, tmp_path):
    run("export", course, "--out", tmp_path / "out", "--colab", ADDRESS)
    folder = tmp_path / "out/site/downloads"
    assert 'href="site/downloads/index.html"' in (tmp_path / "out/index.html").read_text("utf-8")
    links = re.findall('href="([^"]+)', (folder / "index.html").read_text("utf-8"))
    colab = "https://colab.research.google.com/github/ada/pond/blob/main/docs/"
    assert f"{colab}site/downloads/colab/{HOMEWORK}" in links
    for link in map(unquote, links):
        assert (folder / link.replace(colab, "../../")).is_file()

    run("init", tmp_path / "mine", "--from", folder / "course.zip")
    write(tmp_path / "mine" / HOMEWORK, "spread-code", ANSWER)
    for name, expected in {CHAPTER: "The mean level is 35.0 cm.", HOMEWORK: "2 of 2"}.items():
        path = tmp_path / "mine" / name
        here = {"metadata": {"path": path.parent}}
        assert expected in str(NotebookClient(nbformat.read(path, 4), resources=here).execute())

    run("export", course, "--out", tmp_path / "out")
    assert not (folder / "colab").exists()


@pytest.mark.slow
def test_the_dashboard_follows_edits_and_asks_for_its_token(course, tmp_path):
    with lessons("serve", tmp_path, "pond", "--token=t", f"--colab={ADDRESS}") as server:

        def get(name, token="t"):
            address = f"{server.url}/site/downloads/{name}"
            return requests.get(address, headers={"Authorization": f"token {token}"})

        assert "Open in Colab" in get("index.html").text
        assert set(ZipFile(BytesIO(get("course.zip").content)).namelist()) == NEEDED
        assert "ranges.ipynb" in get(HOMEWORK).headers["Content-Disposition"]
        assert "/login" in get("course.zip", token="wrong").url
        assert get("exam.ipynb").status_code == 404

        write(course / HOMEWORK, "spread-code", ANSWER)
        refusal = get(HOMEWORK)
        assert (refusal.status_code, "ptp" in refusal.text) == (500, False)
        assert "may give away spread" in server.log.read_text("utf-8")


@pytest.mark.parametrize("address", ["https://pond.example/docs", "https://github.com/ada/pond"])
def test_an_address_that_colab_cannot_open_is_refused(address, course, tmp_path):
    said = run("export", course, "--out", tmp_path / "out", "--colab", address, status=1)
    assert "REPOSITORY/tree/main" in said


def test_links_and_pictures_lead_somewhere_from_colab(course):
    files = downloads(course, "/", Repository.at(ADDRESS + "/"))
    raw = "https://raw.githubusercontent.com/ada/pond/main/docs/site/downloads/colab/"
    assert f"{raw}pond.svg" in files[f"colab/{CHAPTER}"].decode()
    assert files["colab/pond.svg"] == (course / "pond.svg").read_bytes()
    assert f"/colab/{CHAPTER})" in files["colab/00_start_here.ipynb"].decode()


@needs_sandbox
def test_a_notebook_saved_by_colab_is_graded_like_any_other(tmp_path):
    files = downloads(NOTEBOOKS, "/", Repository.at(ADDRESS))
    given = json.loads(files["colab/assignments/assignment_1.ipynb"])
    plain = notebook(1, answer="Because of the prior.")
    written = {each["id"]: each["source"] for each in plain["cells"]}
    for number, each in enumerate(given["cells"]):
        key = each.pop("id")  # Colab's format 4.0 has ids of its own, in the metadata
        if key.endswith("-code") or key == "answer":
            each["source"] = written[key]
        each["metadata"] = {"id": f"Zq{number}"}
    given |= {"nbformat_minor": 0, "metadata": {"colab": {"provenance": []}}}
    rows = grade(tmp_path, {"ada.ipynb": given, "bob.ipynb": plain})
    assert float(rows["ada"]["score"]) == 17
    assert rows["ada"] | {"student": "bob"} == rows["bob"]
    feedback = next((tmp_path / "out/feedback").rglob("ada.html")).read_text("utf-8")
    assert "did not run" not in feedback
