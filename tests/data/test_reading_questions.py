"""Files that do not settle where their table is, and those that are refused."""

import pytest

from lessons_core.data.reading import Ambiguous
from tests.data.reading import LONG, answers, cells, read


@pytest.mark.parametrize(
    ("text", "option", "firsts"),
    [
        ('a,b\n"1,234",1\n"2,500",2\n', "decimal", {".": 1234, ",": 1.234}),
        ("a;b\n1.234;1\n2.500;2\n", "decimal", {".": 1.234, ",": 1234}),
        ("a;b\n1,250;1\n950;2\n", "decimal", {".": 1250, ",": 1.25}),
        ("a\n1,250\n950\n", "decimal", {".": 1250, ",": 1.25}),
        ("1,5\n2,25\n", "decimal", {".": 1, ",": 1.5}),
        ("mass, kg\n1,5\n2,25\n", "decimal", {".": 1, ",": 1.5}),
        ("0,1\n" + "0.5,1.5\n" * 9, "header", {0: 0, 1: 0.5}),
        ("who,x\nAl,ill\nBo,ill\nCy,3\nDi,4\n", "first_row", {2: "Al", 3: "Bo", 4: "Cy"}),
        ("# x y\n1.5 1\n2.25 20\n", "header", {0: 1.5, 1: 1.5}),
        ("Sample,400.5,410.5\nA,1.5,2\nB,2.5,3\n", "header", {0: "Sample", 1: "A"}),
        ("0,10,20,50\n" + "52,7,56,20\n3,22,7,39\n" * 4, "header", {0: 0, 1: 52}),
        ("2,1,oak,elm,ash\n5.1,3.5,1.4,0.2,0\n4.9,3.0,1.4,0.2,1\n", "header", {0: 2, 1: 5.1}),
        ("7.5,2o,1\n3.5,4,9\n5.5,6,2\n", "header", {0: 7.5, 1: 3.5}),
        ("who,x\nAl,unsure\nBo,2\nCy,3\n", "header", {0: "Bo", 1: "Al", 2: "Bo"}),
    ],
)
def test_what_is_ambiguous_is_asked(text, option, firsts):
    with pytest.raises(Ambiguous, match=f"Pass .*{option}=") as asked:
        read(text)
    answers = asked.value.answers.values()
    assert {answer[option]: read(text, **answer).iloc[0, 0] for answer in answers} == firsts


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("x,y\n", "no rows"),
        ("Title\n\n", "no rows"),
        ("x,y,z\nabout 1.5,two,3\n4.5,1,6\n2.5,8,7\n", "Near the top, row 2"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "2 names for 4 columns"),
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", "Line 3.*2 cells"),
        ("x y z\n1 2 3\n4 5\n6 7 8\n", "Line 3.*2 cells"),
        (f"Title\nx,y\n{LONG}1,2,3\n{LONG}", "Line 1,003.*3 cells"),
        (f"x,y\n{LONG}1.", "Line 1,002.*1 cell "),
        ('x,y\n1,2\n3,4\n"5,6\n7,8\n', "quotation mark"),
        ('who,x\n"Al,1\nBo,2\n"Cy,3\nDi,4\n', "quotation mark"),
        ('who,x\nAl,1\nBo,2\nDi,4\n"Cy,3\n', "Near the end, row 5"),
        ("x,y\n1,2\n3,4\n\nu,v\n5,6\n7,8\n", "second table"),
        ("a,b\n1,2\n3,4\n5,7\n\nwho,u,v\n" + "Al,1,2\n" * 20, "the table from row 2"),
        ("who,x,y\nAl,1,2\nBo,3,4\nCy,9,1\nDi,5", "Line 5.*2 cells"),
        ("a,b\n" + '"2020-01",1,2\n"2020-02",3,4\n', "2 names for 3 columns"),
        ("1.5\t2\n" * 200 + "1.5\t\t2\n" + "1.5\t2\n" * 200, "doubled tab"),
        ("x y\n" + "1.5 2\n1234.25 20\n" * 9 + "1.5 2 Provisional\n", "ends with “Provisional”"),
        ("<!DOCTYPE html><p>1,2", "web page"),
        ('{"x": [1, 2]}', "JSON"),
        ("%PDF-1.4", "PDF"),
        ("a\0b\0", "not text"),
        ("1," * 20_000, "columns"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_a_row_of_empty_cells_may_be_a_gap():
    text = "x,y\n1,2\n,\n3,5\n"
    found = {words: cells(read(text, **each))["x"] for words, each in answers(text).items()}
    assert found == {"a gap": [1, None, 3], "spacing": [1, 3]}
    assert cells(read("who,x\nAl,1\n,\nBo,3\n"))["x"] == [1, 3]


def test_a_last_sample_that_looks_like_a_footnote_is_not_dropped():
    text = "film,x\nAlien: Covenant,6.4\nUp,8\nHer,7\nRocky: II,5\n"
    assert [len(read(text, **answer)) for answer in answers(text).values()] == [3, 4]


def test_a_last_sample_with_a_long_name_and_no_values_is_not_dropped():
    text = "land,x,y\nBosnia and the Herzegovina,1,2\nPeru,7,3\nSao Tome and Principe,,\n"
    assert [len(read(text, **answer)) for answer in answers(text).values()] == [2, 3]


def test_a_rounded_mean_below_a_series_is_asked_about():
    text = "ms\n395.87\n475.57\n390.24\n522.39\n345.65\n301.5\n411.0\n\n\n406.03\n"
    assert [len(read(text, **answer)) for answer in answers(text).values()] == [7, 10]


def test_a_short_last_row_can_be_kept():
    text = "year jan feb\n2007 1.5 2.5\n2008 13.5 0.5\n2009 4.5 7.5\n2010 6.5\n"
    found = [cells(read(text, **answer))["feb"] for answer in answers(text).values()]
    assert found == [[2.5, 0.5, 7.5], [2.5, 0.5, 7.5, None]]


def test_no_two_answers_give_the_same_table():
    text = "mass length\n" + "".join(f"{n} {n % 7}.5 {n % 5}.25\n" for n in range(9))
    tables = [read(text, **answer).to_csv() for answer in answers(text).values()]
    assert len(set(tables)) == len(tables) > 1


def test_a_first_row_leaves_a_header_of_years_in_place():
    text = "land,2021,2022,2023\n,persons,,\nAD,1,7,3\nDE,90,60,20\nFR,5,9,4\n"
    assert cells(read(text, first_row=4))["2022"] == [60, 9]


def test_one_answer_settles_all_flags():
    text = "geo\ta\tb\nAD\t78115 b\t1.5\nAL\t20\t44.6#\nAM\t: c\t---\n"
    table = read(text, **answers(text)["numbers without their flags"])
    assert (cells(table)["a"], cells(table)["b"]) == ([78115, 20, None], [1.5, 44.6, None])
    assert read(text, **answers(text)["text"])["b"][1] == "44.6#"


@pytest.mark.parametrize("name", ["Subtotal", "Median", "Total north", "North average"])
def test_no_answer_silences_a_summary_inside(name):
    text = f"who,x\nAl,1\nBo,7\n{name},8\nCy,3\nDi,9\nEd,2\nFay,6\nSD,5\n"
    found = {tuple(read(text, **answer)["x"]) for answer in answers(text).values()}
    assert found == {
        (1, 7, *inside, 3, 9, 2, 6, *last) for inside in [[], [8]] for last in [[], [5]]
    }
    assert answers(text, last_row=8, skip=[2])["leaving out row 4"]["skip"] == [2, 4]


@pytest.mark.parametrize("odd", ["1.5,10,3", "1.5", "1.5,007", "1.5,oops", "1.5,é", "# a break"])
@pytest.mark.parametrize("at", [500, 501, 502])
def test_an_odd_row_is_noticed_where_the_parts_of_a_large_file_meet(odd, at, monkeypatch):
    monkeypatch.setattr("lessons_core.data.reading.text._PART", 5000)
    monkeypatch.setattr("lessons_core.data.reading.text._BLOCK", 3504 + at % 500)
    text = "x,y\n" + "1.5,10\n" * at + f"{odd}\n" + "1.5,10\n" * (1001 - at)
    if odd in ("1.5,10,3", "1.5"):
        expected = {f"leaving out row {at + 2}": {"skip": [at + 2]}}
        if odd == "1.5":
            expected[f"keeping row {at + 2}"] = {"keep": [at + 2]}
        assert answers(text) == expected
    else:
        assert read(text, "cp1252")["y"][at] == (odd.partition(",")[2] or 10)


def test_codes_keep_their_zeros_in_a_part_that_has_nothing_else(monkeypatch):
    monkeypatch.setattr("lessons_core.data.reading.text._PART", 1000)
    table = read("site,x\n" + "007,1.5\n" * 300 + "pond,2.5\n" * 900)
    assert set(table["site"]) == {"007", "pond"}


@pytest.mark.parametrize("option", [{"header": "1"}, {"separator": ", "}, {"encoding": "hex"}])
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=f"{next(iter(option))} must be"):
        read("x\n1\n", **option)
