"""Whose grade a file becomes, from the names that systems and people give to the gradebook."""

import csv
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lessons_tools.grading.identities import settle
from lessons_tools.grading.names import senders
from lessons_tools.grading.records import GradesFolder, Record
from lessons_tools.grading.roster import Person, Roster
from lessons_tools.grading.whose import Whose
from tests.grading.handing_in import (
    COURSE,
    earning,
    grades,
    hand_in,
    lessons,
    notebook,
    rows,
    zipped,
)

pytestmark = pytest.mark.usefixtures("quickly")
BLANK = notebook(solved=False)
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Assignment 1 (71),Assignment 2 (72)
    Points Possible,,,,,20.00,20.00
"Doe, Jane",1234,20231230,jdoe,A,,
"Li, Ming",1235,20231234,mli,A,,
"Li, Ming",4,20231235,mli2,A,,
"Wu, Zoë",123456,20231236,zwu,A,,
"""
TEAMS = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade
Participant 5,Ann Ash,Submitted,Team A,,20.00
Participant 6,Bo Li,Submitted,Team A,,20.00
Participant 7,Cy Roe,Submitted,Team B,,20.00
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(files, book=None, batch="in", options=()):
    if book:
        Path("book.csv").write_text(book, encoding="utf-8")
    gradebook = ["--gradebook", "book.csv"] if book else []
    hand_in(Path(batch), {n: earning(c) if isinstance(c, int) else c for n, c in files.items()})
    return lessons("grade", batch, "--out", "out", "--no-sandbox", *gradebook, *options).output


def scores():
    return {name: row["score"] or row["status"] for name, row in grades(Path("out")).items()}


def entered(column="Assignment 1 (71)"):
    found = [row[column] for row in rows(Path("out/gradebook_import.csv"))]
    return [float(each) if each else None for each in found][column != "Grade" :]


def asked():
    path = Path("out/whose.csv")
    return {row["file"]: row["question"] for row in rows(path)} if path.exists() else {}


def answer(**students):
    """Fill in the rows whose files begin with these words."""
    found = rows(Path("out/whose.csv"))
    for row in found:
        for start, student in students.items():
            row["student"] = student if row["file"].startswith(start) else row["student"]
    with Path("out/whose.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(found[0]), *(row.values() for row in found)])
    book = ["--gradebook", "book.csv"] if Path("book.csv").exists() else []
    return lessons("report", "out", *book).output


@pytest.mark.parametrize("word", ["hw", "lab"])
def test_names_that_only_look_like_canvas(word):
    names = ["20231234_Li_Ming", "20231235_Li_Ming", "20231236_Zoe"]
    files = {f"{word}_4_{name}.ipynb": n for n, name in enumerate(names, 1)}
    run(files)
    assert len(scores()) == 3
    assert len(asked()) == (0 if word == "hw" else 3)  # somebody could be called Lab
    run(files, CANVAS)
    assert (entered(), asked()) == ([None, 1, 2, 3], {})


@pytest.mark.parametrize("endings", [("Li", "Wu"), ("Li_Ming", "Li_Ming"), ("hw", "hw")])
def test_a_few_names_of_canvass_form_do_not_make_two_students_one(endings):
    files = {f"lab_4_2023123{n}_{ending}.ipynb": n for n, ending in enumerate(endings, 1)}
    run(files | {"sheet_1_20231236_Zoe.ipynb": 3})
    assert sorted(scores().values()) == ["3", "unsettled", "unsettled"]
    assert asked().keys() == files.keys()


def test_in_a_whole_class_from_canvas_an_upload_can_have_any_name():
    files = {
        f"{name}_{n}_90{n}_a.ipynb": 1 for n, name in enumerate(["al", "bo", "cy", "di", "ed"])
    }
    run(files | {"al_0_950_corrected.ipynb": 2})
    assert (scores()["al"], asked()) == ("2", {})


@pytest.mark.parametrize("first", [567_890, 20_100_000, 987_654_321])
def test_emailed_files_in_a_class_from_canvas_are_not_one_student(first):
    names = ["al", "bo", "cy", "di", "ed"]
    files = {f"{name}_1{n}_{first + 400 * n}_a.ipynb": 1 for n, name in enumerate(names)}
    emailed = {"lab_4_20231234_Li.ipynb": 2, "lab_4_20231235_Wu.ipynb": 3}
    run(files | emailed | {"sheet_1_20231236_Zoe.ipynb": 4})
    assert asked().keys() == emailed.keys()
    answer(lab_4_20231234="Li", lab_4_20231235="Wu")
    assert scores() == dict.fromkeys(names, "1") | {"Li": "2", "Wu": "3", "sheet": "4"}


@pytest.mark.parametrize("book", [None, CANVAS])
@pytest.mark.parametrize(("reply", "score"), [("ignore", "5"), ("doejane", "9")])
def test_last_weeks_notebook_in_this_weeks_batch_is_a_question(book, reply, score):
    def janes():
        found = rows(Path("out/grades.csv"))
        return [r["score"] for r in found if (r["student"], r["assignment"]) == ("doejane", "1")]

    run({"doejane_1234_100_a.ipynb": 5, "liming_4_101_a.ipynb": 2}, book)
    shutil.rmtree("in")  # each week's download has the same name
    week = {"liming_4_201_b.ipynb": earning(3, 2), "wuzoë_123456_202_b.ipynb": earning(4, 2)}
    for _ in range(2):
        run(week | {"doejane_1234_200_a-1.ipynb": 9}, book)
        assert (janes(), list(asked())) == (["5"], ["doejane_1234_200_a-1.ipynb"])
    assert "Files to settle" not in answer(doejane=reply)
    assert janes() == [score]


def test_next_weeks_notebook_gives_way_to_the_one_that_comes_in_its_own_week():
    week = {"liming_4_101_a.ipynb": 2, "wuzoë_123456_102_a.ipynb": 3}
    run(week | {"doejane_1234_100_a.ipynb": earning(1, 2)}, CANVAS)
    run({"doejane_1234_200_b.ipynb": earning(6, 2)}, CANVAS, "second")
    assert (entered("Assignment 2 (72)"), asked()) == ([6, None, None, None], {})


def test_a_number_and_a_name_that_disagree_are_a_question():
    run({"20231230_Zoe_Wu.ipynb": 1, "Li Ming.ipynb": 2, "jane_doe_smith.ipynb": 3}, CANVAS)
    assert entered() == [None] * 4
    assert "Li, Ming (1235) or Li, Ming (4)?" in asked()["Li Ming.ipynb"]
    assert "missing" not in scores().values()
    answer(**{"2023": "zwu", "Li": "Li, Ming (4)", "jane": "ignore"})
    assert entered() == [None, None, 2, 1]
    assert "Files to settle" not in run({}, CANVAS)
    assert entered() == [None, None, 2, 1]


def test_two_files_of_one_name_need_evidence():
    run({"zwu.ipynb": 1, "zwu (2).ipynb": 2, "bo.ipynb": 3})
    assert scores() == {"bo": "3", "zwu (2).ipynb": "unsettled", "zwu.ipynb": "unsettled"}
    answer(**{"zwu.": "Zoë", "zwu (": "Zed"})
    assert scores() == {"bo": "3", "Zoë": "1", "Zed": "2"}
    answer(zwu="Zoë")
    assert scores() == {"bo": "3", "Zoë": "2"}


def test_the_roster_is_evidence_and_is_remembered():
    Path("class.csv").write_text(
        "Name;Email\nZoë Wu;zwu@example.edu\nAl Roe;aroe@example.edu", "utf-8"
    )
    run({"zwu.ipynb": 1, "Wu Zoe (2).ipynb": 2}, options=["--roster", "class.csv"])
    Path("out/adjustments.csv").write_text("student,assignment,item,points\nzwu,1,bonus,1", "utf-8")
    lessons("report", "out")
    assert scores() == {"Al Roe": "missing", "Wu Zoe": "3"}


def test_an_answer_is_for_one_file_and_not_for_the_next_of_its_name():
    run({"assignment_1.ipynb": 1}, CANVAS)
    answer(assignment="jdoe")
    run({"assignment_1.ipynb": 2}, CANVAS)
    assert entered() == [1, None, None, None]
    assert [row["student"] for row in rows(Path("out/whose.csv"))] == ["", "jdoe"]


def test_an_overwritten_file_is_its_last_version():
    run({"ada.ipynb": 2})
    hand_in(Path("in"), {"ada.ipynb": earning(1)})
    os.utime("in/ada.ipynb", (1e9, 1e9))
    run({})
    assert scores() == {"ada": "1"}


@pytest.mark.parametrize(("seconds", "expected"), [(0.01, {"unsettled"}), (60, {"2"})])
def test_the_order_in_which_files_were_unpacked_does_not_choose_one(seconds, expected):
    for n, name in enumerate(["essay", "scrap"]):
        file = f"Ann Ash_5_assignsubmission_file/{name}.ipynb"
        os.utime(hand_in(Path("in"), {file: earning(n + 1)}) / file, (1e9, 1e9 + n * seconds))
    run({})
    assert set(scores().values()) == expected


@pytest.mark.parametrize(
    ("file", "owner"),
    [
        ("Rivers - Ida Ito.ipynb", {0}),
        ("iito_rivers (2).ipynb", {0}),
        ("Ida Ito/rivers.ipynb", {0}),
        ("Joan Rivers.ipynb", {1}),
        ("rivers.ipynb", set()),
    ],
)
def test_a_private_assignments_name_is_nobodys(file, owner):
    folder = GradesFolder(Path("none"))
    people = [Person("Ida Ito", "", ["iito"]), Person("Joan Rivers", "", ["rivers"])]
    folder.roster = lambda _: Roster("", people)
    record = Record(senders([Path(file)])[0], "rivers", "graded", {}, file=file)
    folder.records[record.key] = record
    [found] = [g for g in settle(folder, Whose(Path("none"))).grades if g.record.file]
    assert found.people == owner


def test_a_batch_of_another_course_says_what_to_do():
    assert "Name another with --course" in run({"ada.ipynb": {"cells": []}})


@pytest.mark.parametrize("later", ["01_*.ipynb", "02_*.ipynb", "assignments/assignment_1.ipynb"])
@pytest.mark.parametrize("batch", ["in", "late"])
def test_work_is_not_displaced_by_a_chapter_or_a_blank(later, batch):
    content = next(COURSE.folder.glob(later)).read_bytes()
    run({"doejane_1234_100_a.ipynb": 5, "liming_4_101_a.ipynb": 2}, CANVAS)
    run({"doejane_1234_200_b.ipynb": content, "wuzoë_123456_201_b.ipynb": content}, CANVAS, batch)
    assert entered() == [5, None, 2, 0 if "assignment" in later else None]
    assert entered("Assignment 2 (72)") == [None] * 4


def test_a_blank_of_another_assignment_starts_no_column():
    run({"jdoe.ipynb": 5, "zwu.ipynb": notebook(2, solved=False)}, CANVAS)
    assert entered("Assignment 2 (72)") == [None] * 4


def whole_folder(**answered):
    files = {
        str(p.relative_to(COURSE.folder)): p.read_bytes() for p in COURSE.folder.rglob("*.ipynb")
    }
    files |= {f"assignments/{name}.ipynb": content for name, content in answered.items()}
    return zipped(files | {".kept/assignment_1.ipynb": earning(9)})


def test_a_zip_of_the_whole_course_is_the_assignment_that_is_due():
    run({"ada.zip": whole_folder(assignment_1=earning(1))})
    assert scores() == {"ada": "1"}
    both = {"bo.zip": whole_folder(assignment_1=earning(3), assignment_2=earning(4, 2))}
    with pytest.raises(ValueError, match=r"1 and 2\. Say which is due"):
        run(both, batch="second")
    run(both, batch="second", options=["--assignment", 2])
    run({"cy.zip": both["bo.zip"], "di.ipynb": earning(5, 2)}, batch="third")
    assert scores() == {"ada": "1", "bo": "4", "cy": "4", "di": "5"}


def test_one_stray_notebook_does_not_say_what_is_due():
    folder = whole_folder(assignment_1=earning(1))
    run({"ada.zip": folder, "bo.zip": folder, "cy.ipynb": earning(2, 2)})
    assert scores() == {"ada": "1", "bo": "1", "cy": "2"}


def test_two_answered_notebooks_in_one_zip_are_a_question():
    run({"ada.zip": zipped({"a.ipynb": earning(1), "b.ipynb": earning(2), "c.ipynb": BLANK})})
    assert set(scores().values()) == {"unsettled"}
    answer(**{"ada.zip/b": "ignore"})
    assert scores() == {"ada": "1"}


@pytest.mark.parametrize("book", [None, CANVAS])
def test_a_date_in_the_students_own_part_changes_nothing(book):
    files = {"doejane_1234_567890_hw2.ipynb": 1, "liming_4_567001_a.ipynb": 3}
    run(files | {"doejane_1234_567891_hw2_2027_0115_final.ipynb": 2}, book)
    assert (scores()["doejane"], asked()) == ("2", {})


def test_a_canvas_group_waits_for_its_members():
    run({"group1_123456_900_a.ipynb": 7, "liming_4_901_a.ipynb": 2}, CANVAS)
    assert entered() == [None, None, 2, None]
    assert "is Wu, Zoë" in asked()["group1_123456_900_a.ipynb"]
    answer(group="Wu, Zoë + jdoe + mli2")
    assert entered() == [None] * 4  # Li has work of their own
    Path("out/adjustments.csv").write_text(
        "student,assignment,item,points\ngroup1,1,late,1", "utf-8"
    )
    answer(group="Wu, Zoë + jdoe")
    assert entered() == [6, None, 2, 6]


def test_canvas_anonymous_grading_and_then_the_names():
    said = run({"LATE_anon_Ab3xZ_567890_a.ipynb": 1, "anon_12345_567891_a.ipynb": 2}, CANVAS)
    assert "anon_Ab3xZ: Canvas marks it as late" in said
    assert (entered(), len(asked())) == ([None] * 4, 2)
    marks = "student,assignment,item,points\nanon_Ab3xZ,1,bonus,4"
    Path("out/adjustments.csv").write_text(marks, "utf-8")
    run({"doejane_LATE_1234_567890_a.ipynb": 1, "liming_4_567891_a.ipynb": 2}, CANVAS, "named")
    assert (entered(), asked()) == ([5, None, 2, None], {})


def test_canvas_quiz_uploads_and_the_export_with_two_columns_of_names():
    book = CANVAS.replace("Student,", "LastName,FirstName,").replace("Possible,", "Possible,,")
    files = {
        "doe_jane1234_question_4_901234_a.ipynb": 1,
        "wu_zo123456_question_4_901235_a.ipynb": 2,
    }
    run(files, book.replace('"', "").replace("20.00", "40.00"))
    assert entered() == [2, None, None, 4]


@pytest.mark.parametrize("folder", ["Team A_7", "Team A-Bo Li_6"])
def test_a_moodle_group_is_found_by_its_name_and_never_by_its_number(folder):
    run({f"{folder}_assignsubmission_file/a.ipynb": 9}, TEAMS)
    assert entered("Grade") == [9, 9, None]


def test_a_moodle_group_without_the_group_column_is_a_question():
    book = TEAMS.replace("Group,", "").replace("Team A,", "").replace("Team B,", "")
    run({"Team A_7_assignsubmission_file/a.ipynb": 9}, book)
    assert entered("Grade") == [None] * 3
    assert len(asked()) == 1


def test_moodle_blind_marking():
    book = "Identifier,Grade,Maximum Grade\nParticipant 5,,20\nParticipant 6,,20"
    run({"Participant_6_assignsubmission_file/a.ipynb": 9}, book)
    assert entered("Grade") == [None, 9]
    assert scores() == {"Participant (6)": "9", "Participant 5": "missing"}


@pytest.mark.parametrize(
    "names",
    [
        [
            "Assignment 1_aaa1_attempt_2026-03-01-09-00-00_z.ipynb",
            "Assignment 1_aaa1_attempt_2026-03-01-10-00-00_x_1_234_y.ipynb",
            "Assignment 1_b_b2_attempt_2026-03-01-08-00-00_x.ipynb",
        ],
        [
            "1001-77 - Ann Ash - Mar 1, 2026 1159 AM/a.ipynb",
            "1001-77 - Ann Ash - Mar 1, 2026 105 PM/a.ipynb",
            "1002-77 - Bo Birch- Feb 28, 2026 1000 AM - a.ipynb",
        ],
    ],
)
def test_blackboard_and_brightspace(names):
    book = "Last Name,First Name,Username,Assignment 1\nAsh,Ann,aaa1,\nBirch,Bo,b_b2,"
    run(dict(zip(names, [1, 2, 3], strict=True)), book)
    assert [row["Assignment 1"] for row in rows(Path("out/gradebook_import.csv"))] == [
        "2.00",
        "3.00",
    ]
    assert len(scores()) == 2


FORMS = ["{n}.ipynb", "{n} (2).ipynb", "hw_4_{c}_{n}.ipynb", "lab_4_{c}_{n}.ipynb", "{n}/a.ipynb"]
FORMS += ["{n}_2027_0115_a.ipynb", "{n}_{i}_9{i}_a.ipynb", "{n}_{i}_assignsubmission_file/a.ipynb"]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.sampled_from(["Li Bo", "Bo Li", "Li", "Al Li Bo"]), st.sampled_from(FORMS))
    ),
    st.sampled_from([None, "", "canvas", "moodle"]),
)
def test_however_a_class_names_its_files_nobody_gets_anothers_grade(students, system):
    forms = {form[:6] for _, form in students}
    assume(system is not None or not forms >= {"lab_4_", "{n}_{i"})  # that is how Canvas looks
    people = [Person(name, str(100 + i), [f"2023{i:04}"]) for i, (name, _) in enumerate(students)]
    files = {
        form.format(n=name, i=people[i].id, c=people[i].codes[0]): i
        for i, (name, form) in enumerate(students)
    }
    folder = GradesFolder(Path("none"))
    folder.roster = lambda _: None if system is None else Roster(system, people)
    for (file, i), sender in zip(files.items(), senders(list(map(Path, files))), strict=True):
        record = Record(sender, 1, "graded", {}, file=file, sha256=str(i))
        folder.records[record.key] = record
    found = [g for g in settle(folder, Whose(Path("none"))).grades if g.record.file]
    assert sorted(each.record.file for each in found) == sorted(files)
    assert all(each.people <= {files[each.record.file]} for each in found)
    assert len({each.student for each in found}) == len(found)
