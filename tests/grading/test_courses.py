"""The commands on a course that shares nothing with ours, and how they tell which one is meant."""

import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lessons_core.classroom import check
from lessons_tools.grading import sandbox
from lessons_tools.grading.student_files import for_students
from tests.grading.handing_in import grades, hand_in, lessons, needs_sandbox, notebook, rows

EXERCISE = b'''
from pathlib import Path

from lessons_core.classroom import exercise

DATUM = float(Path(__file__).parents[2].joinpath("datum.txt").read_text())


@exercise(
    assignment="rivers",
    points=5,
    cases=lambda rng, size: (rng.uniform(0, 9, size),),
    mistakes={"No datum: subtract it.": lambda levels: levels},
)
def heights(levels):
    """Heights above the datum."""
    return levels - DATUM
'''
RIGHT = "return levels - DATUM"


def rivers(body="raise NotImplementedError", answer="*Your answer here.*", question=True):
    setup = "import numpy as np\nfrom lessons_core.classroom import check\n"
    cells = [
        new_markdown_cell("# Rivers"),
        new_code_cell(f"{setup}DATUM = np.loadtxt('../datum.txt') * np.loadtxt('data/unit.txt')"),
        new_code_cell(f"def heights(levels):\n    {body}"),
        new_code_cell('check("heights", heights)'),
    ]
    asked = [
        new_markdown_cell("## Open question (2 points)\n\nWhy?"),
        new_markdown_cell(answer, metadata={"tags": ["answer"]}),
        new_markdown_cell("## The end\n\nHand this in."),
    ]
    return new_notebook(cells=cells + asked * question)


@pytest.fixture
def course(tmp_path):
    files = {
        "assignments/exercises/water.py": EXERCISE,
        "assignments/rivers.ipynb": rivers(),
        "assignments/data/unit.txt": b"1",
        "datum.txt": b"2.5",
        "last_week.csv": b"marks",
    }
    return hand_in(tmp_path / "course", files)


def copy_of(course, copy):
    shutil.copytree(course, copy, ignore=shutil.ignore_patterns("exercises"))
    return hand_in(copy, for_students(course))


@needs_sandbox
@pytest.mark.parametrize("options", [[], ["--no-sandbox"]])
def test_a_named_assignment_with_data_from_grade_to_gradebook(course, tmp_path, options):
    batch = {"ada.ipynb": rivers(RIGHT, "Why?"), "bo.ipynb": rivers("return levels")}
    source, out = hand_in(tmp_path / "in", batch | {"cy.ipynb": notebook()}), tmp_path / "out"
    lessons("grade", source, "--out", out, "--course", course, *options)
    marks = b"student,assignment,item,points\nada,rivers,open_question,1.5"
    hand_in(out, {"adjustments.csv": marks, "book.csv": b"Student,ID,Rivers (7)\nAda,1,"})
    lessons("grade", source, "--out", out, "--gradebook", out / "book.csv", *options)  # remembered
    found = {name: (row["score"], row["max_score"]) for name, row in grades(out).items()}
    assert found == {"ada": ("6.5", "7"), "bo": ("0", "7"), "cy": ("", "7")}
    assert rows(out / "gradebook_import.csv")[0]["Rivers (7)"] == "6.50"
    assert "No datum" in (out / "summary.html").read_text(encoding="utf-8")


@needs_sandbox
def test_only_the_data_is_in_sight_even_if_the_course_lies_among_the_libraries(
    course, tmp_path, monkeypatch
):
    folders = [*sandbox._site_folders(), tmp_path]
    monkeypatch.setattr(sandbox, "_site_folders", lambda: folders)
    hand_in(tmp_path, {"library.py": b""})
    paths = [str(tmp_path / "library.py"), "../datum.txt", "../last_week.csv", "exercises"]
    paths += [str(course / "assignments/exercises/water.py")]
    body = f"import os; print('seen', [int(os.path.exists(each)) for each in {paths}])"
    source = hand_in(tmp_path / "in", {"ada.ipynb": rivers(body)})
    lessons("grade", source, "--out", tmp_path / "out", "--course", course)
    page = tmp_path / "out/feedback/assignment_rivers/ada.html"
    assert "seen [1, 1, 0, 0, 0]" in page.read_text(encoding="utf-8")


def test_submissions_are_not_kept_among_the_data(course, tmp_path):
    source = hand_in(course / "data/in", {"ada.ipynb": rivers()})
    with pytest.raises(ValueError, match="Students' code can read"):
        lessons("grade", source, "--out", tmp_path / "out", "--course", course)


def test_the_course_that_one_is_in_is_the_default(course, monkeypatch):
    hand_in(course, {"assignments/rivers.ipynb": rivers(question=False)})
    hand_in(course, {"submissions/ada.ipynb": rivers(RIGHT, question=False)})
    monkeypatch.chdir(course)
    said = lessons("grade", "submissions", "--out", "grades", "--no-sandbox").output
    assert "still to mark" not in said
    row = grades(course / "grades")["ada"]
    assert (row["score"], row["max_score"], row["open_question"]) == ("5", "5", "")
    assert "No datum" in repr(check("heights", lambda levels: levels))
    assert "No normalization" in repr(check("posterior", lambda p, q: p * q))


@pytest.mark.parametrize("submissions", [".", "..", "assignments", "assignments/rivers.ipynb"])
def test_a_submission_is_never_taken_for_the_course(course, tmp_path, monkeypatch, submissions):
    hand_in(course, {"assignments/exercises/water.py": b"raise SystemExit('It was run.')"})
    monkeypatch.chdir(course)
    with pytest.raises(ValueError, match="may be a student's"):
        lessons("grade", submissions, "--out", tmp_path / "out")


def test_a_copy_of_another_course_is_not_graded_as_ours(course, tmp_path, monkeypatch):
    monkeypatch.chdir(copy_of(course, tmp_path / "copy"))
    with pytest.raises(ValueError, match="copy of another course"):
        lessons("grade", hand_in(tmp_path / "in", {"ada.ipynb": rivers()}), "--out", "out")


@pytest.mark.parametrize("edited", ["course", "copy"])
@pytest.mark.parametrize("place", ["answer cell", "new cell", None])
def test_an_open_answer_is_found_whichever_copy_is_edited(course, tmp_path, edited, place):
    copy_of(course, tmp_path / "copy")
    work = rivers(RIGHT, "Because.") if place == "answer cell" else rivers(RIGHT)
    if place == "new cell":
        work.cells.insert(-1, new_markdown_cell("### Mine\n\nBecause."))
    path = hand_in(tmp_path / edited / "assignments", {"rivers.ipynb": work}) / "rivers.ipynb"
    said = lessons("check", path).output
    assert "5 of 5" in said
    assert ("no answer yet" in said) == (place is None)


def test_check_finds_an_assignment_from_the_courses_folder(course, tmp_path, monkeypatch):
    copy_of(course, tmp_path / "copy")
    hand_in(tmp_path / "copy/assignments", {"rivers.ipynb": rivers(RIGHT)})
    monkeypatch.chdir(tmp_path / "copy")
    assert "5 of 5" in lessons("check", "rivers.ipynb").output
    assert "'lakes.ipynb' does not exist" in lessons("check", "lakes.ipynb").output


def test_a_handout_for_another_course(course, tmp_path):
    own = EXERCISE.replace(b"heights", b"depths").replace(b"DATUM = ", b"DATUM = 1  # ")
    hand_in(tmp_path, {"own.py": own})
    lessons("handout", tmp_path / "own.py", "--out", tmp_path / "new", "--course", course)
    assert "0 of 10" in lessons("check", tmp_path / "new/rivers.ipynb", "--course", course).output


def test_an_nbgrader_export_checks_with_what_it_carries(course, tmp_path, monkeypatch):
    hand_in(course, {"assignments/exercises/water.py": EXERCISE.replace(b"- DATUM", b"- 2.5")})
    lessons("nbgrader", "--out", tmp_path / "nb", "--course", course)
    monkeypatch.chdir(tmp_path / "nb/source/rivers")
    assert (tmp_path / "nb/source/rivers/data/unit.txt").exists()
    cells = nbformat.read("rivers.ipynb", as_version=4).cells
    assert [cell.metadata.get("nbgrader", {}).get("points") for cell in cells[4:7]] == [5, None, 2]
    exec(f"{cells[2].source}\n{cells[4].source}", {})
    with pytest.raises(AssertionError, match="No datum"):
        exec(cells[4].source, {"heights": lambda levels: levels})


def test_a_measure_outside_the_public_file_is_withheld(course, tmp_path, monkeypatch):
    secret = b"points=5, measure=lambda answer, levels: sorted(answer),"
    hand_in(course, {"assignments/exercises/water.py": EXERCISE.replace(b"points=5,", secret)})
    assert b"sorted" not in b"".join(for_students(course).values())
    monkeypatch.chdir(copy_of(course, tmp_path / "copy"))
    assert "differs from the example" in repr(check("heights", lambda y: y[::-1] - 2.5))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("water.py", EXERCISE.replace(b"- DATUM", b"- datum"), r"water\.py, line 17: NameError"),
        ("water.py", EXERCISE.replace(b'"rivers"', b'"lakes"'), "no assignment 'lakes'"),
        ("again.py", EXERCISE, "2 exercises called heights"),
        ("measures.py", b"from .water import heights", "Students get"),
        ("measures.py", EXERCISE.replace(b"heights", b"depths"), "Students get"),
    ],
    ids=["slip", "no notebook", "twice", "import", "solution"],
)
def test_an_authors_fault_is_named(course, name, content, message):
    hand_in(course / "assignments/exercises", {name: content})
    with pytest.raises(ValueError, match=message):
        for_students(course)


def test_the_command_starts_without_numpy():
    program = "import sys, lessons_tools.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
