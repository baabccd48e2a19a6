"""Open answers: how they are shown, how long a mark holds, and what waits for it."""

import json
import re
import threading
import urllib.request
from base64 import b64encode
from pathlib import Path
from urllib.error import HTTPError
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lessons_core.data import writing
from lessons_tools.grading.adjustments import Adjustments
from lessons_tools.grading.marking import Marking, MarkingServer
from lessons_tools.grading.names import Sender
from lessons_tools.grading.records import GradesFolder
from lessons_tools.grading.reports import review
from lessons_tools.grading.typesetting import for_jupyter, typeset
from tests.grading.handing_in import COURSE, earning, grade, grades, lessons, rows
from tests.grading.test_reports import CANVAS, HEADER, adjusted, filled, graded


def test_mathematics_and_markdown_are_typeset():
    html = typeset("So **$\\frac{a}{b} < 1$**:\n\n$$\\sum_k p_k$$\n\n- $\\nosuch{x}$\n- `a*b*c`")
    page = ElementTree.fromstring(f"<div>{html}</div>")
    assert [each.text for each in page.find(".//strong/math/mfrac")] == ["a", "b"]
    assert page.find(".//math[@display='block']") is not None
    assert [each.text for each in page.findall(".//li/code")] == ["$\\nosuch{x}$", "a*b*c"]


@pytest.mark.parametrize("form", ["{}", "So $x$ is {} here.", "1. {}", "$$y$$ and {}"])
@pytest.mark.parametrize(
    "tex", ["$$a*b*c\n+ d_1\n=\ne_2$$", "$a*b*c$", "\\begin{align}a*b*\\\\\n- c\\end{align}"]
)
def test_markdown_leaves_a_formula_alone(form, tex):
    text = form.format(tex.replace("\n", "\n   ") if form[0] == "1" else tex)
    assert tex in for_jupyter(text)
    assert "<code>" not in typeset(text)


def test_a_price_or_a_piece_of_code_is_no_formula():
    assert "<math" not in typeset("\\$5 or \\$6, `$a$`\n\n$7\n\nor $8\n\n```\n$$b$$\n```")


PIECES = ["<b onclick=x>", "<script>", "$", "$$", "\\text{", "}", "\n\n", "[a](", "![a](", ")", "`"]
PIECES += [
    "\\begin{align}",
    "\\end{align}",
    "\\label{",
    '"',
    "http://example.invalid",
    "\ud800",
    "> ",
]


@settings(derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_whatever_a_student_writes_stays_text(text):
    html = typeset(text)
    assert not any(tag in html for tag in ("<b ", "<script", "<img", "<a "))


def test_the_gradebook_waits_for_the_marks(tmp_path):
    graded(tmp_path, Sender("zwu"), Sender("bli1"), Sender("bli2"), answer="So.")
    marks = f"{HEADER}zwu,1,open_question,2,\nbli1,1,total,4,"
    (tmp_path / "adjustments.csv").write_text(marks, encoding="utf-8")
    book, said = filled(tmp_path, CANVAS)
    assert [row["Assignment 1 (71)"] for row in book[2:5]] == ["60.00", "20.00", ""]
    assert "until their open answers are marked: 1" in said


@pytest.mark.usefixtures("quickly")
def test_a_run_that_graded_nothing_does_not_leave_the_marks_without_rows(tmp_path):
    grade(tmp_path, {"ada.ipynb": {"cells": []}}, "--no-sandbox")
    grade(tmp_path, {"ada.ipynb": earning(1, answer="Because.")}, "--no-sandbox")
    assert [row["student"] for row in rows(tmp_path / "out/adjustments.csv")] == ["ada"]


@pytest.mark.usefixtures("quickly")
def test_a_mark_holds_until_its_answer_changes(tmp_path):
    def score(points, answer):
        files = {"ada.ipynb": earning(points, answer=answer)}
        row = grade(tmp_path, files, "--no-sandbox")["ada"]
        return row["score"], row["open_question"]

    assert score(5, "It drifts.") == ("5", "")
    with (tmp_path / "out/adjustments.csv").open("a", encoding="utf-8") as file:
        file.write("ada,1,open_question,1,Thin\n")
    assert score(6, "It  drifts.\n") == ("7", "1")
    assert score(6, "It drifts to the nearer coin.") == ("6", "")
    assert "ada has changed an answer" in lessons("report", tmp_path / "out").output
    assert "Thin" not in (tmp_path / "out/feedback/assignment_1/ada.html").read_text("utf-8")
    with (tmp_path / "out/adjustments.csv").open("a", encoding="utf-8") as file:
        file.write("ada,1,open_question,1,Thin\n")
    assert score(6, "It drifts to the nearer coin.") == ("7", "1")


def test_an_appeal_shows_on_the_exercises_card(tmp_path):
    adjusted(tmp_path, f"{HEADER}Zoë Wu,1,second,1,First try\nZoë Wu,1,second,5,Appeal")
    page = (tmp_path / "feedback/assignment_1/Zoë_Wu.html").read_text(encoding="utf-8")
    assert "(5 of 7, as set by your instructor)" in page
    assert "15 of 20" in page
    assert "First try" not in page


def test_excel_reads_the_accents_and_is_named_if_it_holds_the_file(tmp_path, monkeypatch):
    adjusted(tmp_path, HEADER)
    assert (tmp_path / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,")

    def locked(self, target):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(writing.Path, "replace", locked)
    with pytest.raises(ValueError, match=r"grades\.csv.*open in Excel, close it"):
        lessons("report", tmp_path)


def test_moodles_own_feedback_goes_back_unchanged(tmp_path):
    graded(tmp_path, Sender("Bo Li", "moodle", "12"))
    sheet = "Identifier,Full name,Grade,Maximum Grade,Online text,Feedback comments\n"
    [row], _ = filled(tmp_path, f"{sheet}Participant 12,Bo Li,,20,=1+1,- good start")
    assert list(row.values())[2:] == ["10.00", "20", "'=1+1", "- good start"]


@pytest.mark.parametrize("mark", [",", ";"])
@pytest.mark.parametrize(
    "comment", ["- thin", "=1+1", "5", 'A, b; "c"\nd, e, f, g, h', "'Tis é", ""]
)
def test_a_saved_mark_reads_back_and_leaves_the_other_rows(tmp_path, mark, comment):
    above = "Term 1\r\nstudent,assignment,item,points,reason,by\r\nZoë Wu,1,late,-1,- ill,me\r\n"
    adjusted(tmp_path, f"{above}Zoë Wu,1,open_question,1,,you".replace(",", mark))
    found = review(GradesFolder(tmp_path)).grades
    Adjustments(tmp_path).mark(found, found[0], "open_question", 2, comment)
    [after] = review(GradesFolder(tmp_path)).grades
    assert [(each.points, each.reason) for each in after.adjustments] == [
        (-1, "- ill"),
        (2, comment),
    ]
    text = (tmp_path / "adjustments.csv").read_text(encoding="utf-8-sig")
    assert text.startswith("Term 1\n")
    assert text.endswith(f"{mark}you\n")
    assert f"{mark}=" not in text


def test_the_server_takes_only_sound_marks_at_its_own_address(tmp_path):
    graded(tmp_path, Sender("ada"), answer="So.")

    def post(url, **mark):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            return opener.open(url, json.dumps({"id": id, "comment": ""} | mark).encode()).status
        except HTTPError as error:
            return error.status

    with MarkingServer(Marking(tmp_path, COURSE.folder, [1]), 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            id = server.marking.page().partition('<article hidden id="')[2][:64]
            assert post(server.url.replace(server.prefix, "/mark"), points=1) == 404
            for bad in ({"points": 4}, {"points": "1"}, {"points": 1, "id": "other"}):
                assert post(f"{server.url}mark", **bad) == 409
            assert not Path(tmp_path, "adjustments.csv").exists()
            assert post(f"{server.url}mark", points=2.5) == 200
        finally:
            server.shutdown()
    lessons("report", tmp_path)
    assert grades(tmp_path)["ada"]["score"] == "12.5"
    assert len(rows(tmp_path / "adjustments.csv")) == 1


@pytest.mark.usefixtures("quickly")
@pytest.mark.parametrize(
    "shown",
    [
        "![my plot](attachment:my%20plot.png)",
        "![my plot.png](attachment:my plot.png)",
        '<img width="300" src="attachment:my plot.png">',
        "![image.png](data:image/png;base64,{})",
    ],
)
def test_the_marker_sees_a_picture_and_a_new_one_is_marked_again(tmp_path, shown):
    def hand_in_with(picture):
        encoded = b64encode(picture).decode()
        work = earning(1, answer=f"See {shown.format(encoded)} and the end.")
        for each in work["cells"]:
            each["attachments"] = {"my plot.png": {"image/png": encoded}}
        return grade(tmp_path, {"ada.ipynb": work}, "--no-sandbox")["ada"]["open_question"]

    picture, out = b"\x89PNG" * 10_000, tmp_path / "out"
    hand_in_with(picture)
    with MarkingServer(Marking(out, COURSE.folder, [1]), 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            for page in (server.marking.page(), (out / "summary.html").read_text("utf-8")):
                [address] = re.findall(r'See <img src="(.*?)".*> and the end', page)
                assert opener.open(server.url + address).read() == picture
        finally:
            server.shutdown()
    (out / "adjustments.csv").write_text(f"{HEADER}ada,1,open_question,2,", "utf-8")
    assert hand_in_with(picture) == "2"
    assert hand_in_with(b"\x89PNG, redrawn") == ""


@pytest.mark.usefixtures("quickly")
@pytest.mark.parametrize("attached", [{"image/svg+xml": "PHN2Zz4="}, {"image/png": "A"}, 5, None])
def test_a_picture_that_cannot_be_shown_is_mentioned(tmp_path, attached):
    work = earning(1, answer="![My plot](attachment:a.png)")
    for each in work["cells"]:
        each["attachments"] = {"a.png": attached}
    assert grade(tmp_path, {"ada.ipynb": work}, "--no-sandbox")["ada"]["score"] == "1"
    assert "only the notebook shows: My plot" in (tmp_path / "out/summary.html").read_text("utf-8")
