"""Text files as people save them, each against the values that were written."""

import pandas as pd
import pytest

from lessons_core import data
from lessons_core.data.reading import read_table
from tests.data.reading import LONG, ROWS, UNNAMED, XY, cells, read


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n" + ROWS,
        "x,y\r\n1.5,10\r\n2.25,20\r\n-3,30",
        "x,y\r1.5,10\r2.25,20\r-3,30\r",
        "x;y\n1,5;10\n2,25;20\n-3;30\n",
        "x;y\n1.5;10\n2.25;20\n-3;30\n",
        "x\ty\n1,5\t10\n2,25\t20\n−3\t30\n",
        "x|y\n1.5|10\n2.25|20\n-3|30\n",
        "  x     y\n  1.5  10\n 2.25\t20 \n\n -3    30\n",
        "x y\n1,5 10\n2,25 20\n-3 30\n",
        "# made by a script\n# x,y\n" + ROWS,
        "Some of my results\nx y\n1.5 10\n2.25 20\n-3 30\n\nSource: my own notes\n",
        '"x","y"\n"1,5","10"\n"2,25","20"\n"-3","30"\n',
        "sep=;\nx;y\n1,5;10\n2,25;20\n-3;30\n",
        " x , y \n 1.5 , 10 \n2.25 ,20\n-3,\u00a030\n",
        "x,y,\n1.5,10,\n2.25,20,\n-3,30,\n",
        "x,y\n1.5,10,\n2.25,20,\n-3,30,\n",
        ",,\n,x,y\n,1.5,10\n,2.25,20\n,-3,30\n",
        "\n\nx,y\n\n1.5,10\n\n2.25,20\n   \n-3,30\n\n,\n",
        "Results\nx,y\n" + ROWS,
        "Results,\n,\nx,y\n" + ROWS,
        "Results, spring 2024\nx,y\n" + ROWS,
        "Results\n2024\nSamples:,3\n\nx,y\n" + ROWS,
        "x,y\nmm,kg\n" + ROWS,
        "x,y\n-,-\n" + ROWS,
        "x    y\n---  ---\n1.5 10\n2.25 20\n-3 30\n",
        "Results\nx,y\n(furlongs),[stone]\n" + ROWS,
        "x,y\n" + ROWS + "Total,60\n",
        "x,y\n" + ROWS + "\nMean,20\n\nSource: a survey, 2024\nAll rights reserved\n",
    ],
)
def test_one_table_saved_in_many_ways(text):
    assert cells(read(text)) == XY


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ROWS, UNNAMED),
        ("Results\n" + ROWS, UNNAMED),
        ("1,5;10\n2,25;20\n-3;30\n", UNNAMED),
        ("a,1.5\nb,2.5\n", {"column 1": ["a", "b"], "column 2": [1.5, 2.5]}),
        ("1,2,3\n4,5,6\n", {"column 1": [1, 4], "column 2": [2, 5], "column 3": [3, 6]}),
        # One column
        ("x\n1.5\n\n2.5\nNA\n3\n\n\n", {"x": [1.5, None, 2.5, None, 3]}),
        ('x\n""\n1.5\n""\n', {"x": [None, 1.5, None]}),
        ("x\n1,5\n\n2,25\n", {"x": [1.5, None, 2.25]}),
        ("1,5\n2,05\n", {"column 1": [1.5, 2.05]}),
        ("Al 1,5\nBo 2,5\n", {"column 1": ["Al", "Bo"], "column 2": [1.5, 2.5]}),
        ("My series\n\nx\n1.5\n2\n", {"x": [1.5, 2]}),
        ("1,5\n2\n3,5\n", {"column 1": [1.5, 2, 3.5]}),
        ("x\n1,234.5\n2,000.25\n", {"x": [1234.5, 2000.25]}),
        ("x\n1 234\n12 345\n", {"x": [1234, 12345]}),
        ("a,b\n1,5\n2,25\n", {"a": [1, 2], "b": [5, 25]}),
        ("1900,8\n1901,10\n", {"column 1": [1900, 1901], "column 2": [8, 10]}),
        ("toss\nH\nT\nH\n", {"toss": ["H", "T", "H"]}),
        ("H\nT\nH\n", {"column 1": ["H", "T", "H"]}),
        ("city\nNew York\nSan Jose\n", {"city": ["New York", "San Jose"]}),
        # Decimals and thousands
        ("a;b\n3,600;79\n1,800;54\n", {"a": [3.6, 1.8], "b": [79, 54]}),
        ("a,b\n3.600,79\n1.800,54\n", {"a": [3.6, 1.8], "b": [79, 54]}),
        ("a;b\n3.750;1,5\n950;2\n", {"a": [3750, 950], "b": [1.5, 2]}),
        ('a,b\n"3,750",1.5\n950,2\n', {"a": [3750, 950], "b": [1.5, 2]}),
        ("a;b\n1.234,5;1'000\n2;2\u202f000\n", {"a": [1234.5, 2], "b": [1000, 2000]}),
        ('a,b\n"$1,200.50",12.3%\n-$3,7%\n', {"a": [1200.5, -3], "b": [0.123, 0.07]}),
        ("a,b\n$1,1\n€2,2\n", {"a": ["$1", "€2"], "b": [1, 2]}),
        # Text stays text
        ("zip,n\n02139,1\n10001,2\n", {"zip": ["02139", "10001"], "n": [1, 2]}),
        ("id,n\n9007199254740993,1\n,2\n", {"id": ["9007199254740993", None], "n": [1, 2]}),
        ("land,n\nNA,NA\nNone,2\n,3\n", {"land": ["NA", "None", None], "n": [None, 2, 3]}),
        ("NA,n,b\n1,3,TRUE\n2,4,false\n", {"NA": [1, 2], "n": [3, 4], "b": ["TRUE", "false"]}),
        ('a,n\n"x\n\ny, ""z""",1\n"p\nq",2\n', {"a": ['x\n\ny, "z"', "p\nq"], "n": [1, 2]}),
        ("tags,n\na;b,1\nc;d,2\n", {"tags": ["a;b", "c;d"], "n": [1, 2]}),
        ("a,b\nJo Ann,red\nAl Bo,blue\n", {"a": ["Jo Ann", "Al Bo"], "b": ["red", "blue"]}),
        # A table that is a small part of its file
        pytest.param("x,y\n" + ROWS + ",\n" * 3000, XY, id="blanks"),
        pytest.param("# a comment\n" * 3000 + "x,y\n" + ROWS, XY, id="comments"),
        # Names
        ("a,a,,a 2\n1,2,3,9\n", {"a": [1], "a 3": [2], "column 3": [3], "a 2": [9]}),
        ("land,2019,2020\nA,1.5,2\n", {"land": ["A"], "2019": [1.5], "2020": [2]}),
        ("0,1,2\n.5,1.5,2.5\n", {"0": [0.5], "1": [1.5], "2": [2.5]}),
        (",0,1\n0,7,5\n1,6,2\n", {"column 1": [0, 1], "0": [7, 6], "1": [5, 2]}),
        ('"x" "y"\n"a" 1.5 3\n"b" 2 4\n', {"column 1": ["a", "b"], "x": [1.5, 2], "y": [3, 4]}),
        ("x,y\n1.5,2\nx,y\n3.5,4\n", {"x": [1.5, 3.5], "y": [2, 4]}),
        (
            "land,2018,2019,2020\nAD,1,2,3\nDE,9000,9001,9002\n",
            {"land": ["AD", "DE"], "2018": [1, 9000], "2019": [2, 9001], "2020": [3, 9002]},
        ),
        ("2000,2010\n5,6.5\n", {"2000": [5], "2010": [6.5]}),
        # Rows that only look like something else
        (
            "n team    x\n1 Ohio St 5\n2 Oregon  7\n3 Utah    2\n"
            "4 Penn St 3\n5 Iowa    9\n6 Navy    4\n",
            {
                "n": [1, 2, 3, 4, 5, 6],
                "team": ["Ohio St", "Oregon", "Utah", "Penn St", "Iowa", "Navy"],
                "x": [5, 7, 2, 3, 9, 4],
            },
        ),
        ("# rate: 7.5\n1.5\n2.25\n", {"column 1": [1.5, 2.25]}),
        ("74-82-8\n74-84-0\n", {"column 1": ["74-82-8", "74-84-0"]}),
        ("tint,x\n#E3BAD1,1\n#C49B28,5\n", {"tint": ["#E3BAD1", "#C49B28"], "x": [1, 5]}),
        ("order,x\n#11,1\n#12,5\n#13,2\n", {"order": ["#11", "#12", "#13"], "x": [1, 5, 2]}),
        ("% cover,x\n7.5,5\n", {"% cover": [7.5], "x": [5]}),
        ("# of eggs,x\n7,5.5\n", {"# of eggs": [7], "x": [5.5]}),
        ("x,y\n1.5,2\n\ufeffx,y\n3.5,4\n", {"x": [1.5, 3.5], "y": [2, 4]}),
        ('See "A long\ntitle" of 1982\n\nx,y\n' + ROWS, XY),
        ("x\n<0.5\n2\n3\n", {"x": ["<0.5", "2", "3"]}),
        ("@TYPE xy\n1.5 10\n2.25 20\n-3 30\n", UNNAMED),
        ("# Pond level log\n1.5 10\n2.25 20\n-3 30\n", UNNAMED),
        ("# Pond level\n1.5 10\n# a break\n2.25 20\n-3 30\n", UNNAMED),
        ("x,y\n***,1\n2,:\n3,4\n", {"x": [None, 2, 3], "y": [1, None, 4]}),
        (
            '1.5  20\t"red fox"\n2.5  30\t"owl"\n',
            {"column 1": [1.5, 2.5], "column 2": [20, 30], "column 3": ["red fox", "owl"]},
        ),
        ("who,x\nRoom 1,5\nRoom 2,7\n", {"who": ["Room 1", "Room 2"], "x": [5, 7]}),
        ("Geyser, Wyoming\nwho,x\nAl,1.5\n", {"who": ["Al"], "x": [1.5]}),
        ("My data\n1 7 2\n3 5 4\n", {"column 1": [1, 3], "column 2": [7, 5], "column 3": [2, 4]}),
        ("x, y\n1, NA\n2, 3.5\n", {"x": [1, 2], "y": [None, 3.5]}),
        ("at\tx\nNew York\t1,5\nRome\t2,5\n", {"at": ["New York", "Rome"], "x": [1.5, 2.5]}),
        ("1.5,\n2,3.5\n4,5\n", {"column 1": [1.5, 2, 4], "column 2": [None, 3.5, 5]}),
        ("at,x\n1 2 3 4,a\n5 6 7 8,b\n", {"at": ["1 2 3 4", "5 6 7 8"], "x": ["a", "b"]}),
        ("x\n1\n2\n\n<5\n", {"x": ["1", "2", None, "<5"]}),
        ("x,y\nNA,NA\n1,2.5\nNA,NA\n", {"x": [None, 1, None], "y": [None, 2.5, None]}),
        ("x,note\n1,ok\n2\n3,\n", {"x": [1, 2, 3], "note": ["ok", None, None]}),
        ("x,y\n1,2\n3,4\n5o,6\n", {"x": ["1", "3", "5o"], "y": [2, 4, 6]}),
    ],
)
def test_values(text, expected, tmp_path):
    assert cells(read(text)) == expected
    for ending in ["\n", "\r\n"]:
        (tmp_path / "table.csv").write_text(text, encoding="utf-8", newline=ending)
        assert cells(read_table(tmp_path / "table.csv")) == expected


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        ("2,007", [2, "007"]),
        ("2,12345678901234567", [2, "12345678901234567"]),
        ('"1,234.5", NA ', [1234.5, None]),
        ("2,oops", [2, "oops"]),
    ],
)
def test_a_surprise_far_down(last, expected):
    table = read(f"x,y\n{LONG}{last}\n{LONG}")
    assert [column[1000] for column in cells(table).values()] == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert cells(read("Größe µm;°C €\n1,5;é\n", encoding)) == {"Größe µm": [1.5], "°C €": ["é"]}


def test_what_is_left_out_is_noted():
    notes = " ".join(read("Title\nx,y\nmm,kg\n1,2\n3,a\n5,6\n7,8\nTotal,16\n").attrs["notes"])
    assert all(words in notes for words in ["Title", "mm kg", "Total 16", "row 2 of the table"])


@pytest.mark.parametrize(("text", "cause"), [("1 mm\n2;2 mm", "“1 mm”"), ("1.5\n2;2,5", "mixes")])
def test_a_column_that_stays_text_says_why(text, cause):
    assert cause in read(f"n;x\n1;{text}\n").attrs["notes"][0]


def test_a_rare_first_symbol_is_no_header():
    assert len(read("rain\n" + "sun\n" * 500 + "rain\n" + "sun\n" * 400)) == 902


def test_a_column_that_is_nearly_all_missing_is_numbers():
    assert read("x,y\n" + "1,.\n" * 700 + "2,7.5\n" + "3,.\n" * 700)["y"].sum() == 7.5


def test_aligned_text_without_numbers():
    text = "name       state\nJo Ann     WA\nAl         New York\n"
    expected = {"name": ["Jo Ann", "Al"], "state": ["WA", "New York"]}
    assert cells(read(text, separator="aligned")) == expected


def test_blank_rows_change_no_type():
    pd.testing.assert_frame_equal(read("x,y\n1,2\n\n3,4\n"), read("x,y\n1,2\n3,4\n"))


def test_paths_and_the_size_limit(tmp_path):
    path = tmp_path / "TABLE.CSV"
    with pytest.raises(ValueError, match="Cannot read"):
        read_table(path)
    path.write_text("x,y\n" + ROWS, encoding="utf-8")
    assert cells(read_table(str(path))) == XY
    with path.open("ab") as file:
        file.truncate(200_000_001)
    with pytest.raises(ValueError, match="limit of 200 MB"):
        read_table(path)


@pytest.mark.parametrize("load", [data.penguins, data.faithful, data.earthquakes])
@pytest.mark.parametrize("header", [True, False])
def test_the_bundled_tables_in_german(load, header):
    table = load()
    found = read("Titel\n\n" + table.to_csv(sep=";", decimal=",", index=False, header=header))
    pd.testing.assert_frame_equal(found if header else found.set_axis(table.columns, axis=1), table)


def test_each_option_overrules_the_file():
    text = "Łódź\na|b|c\n1|5*|1\n-99|6|2\n7|7|7\n3|n.d.|3\n9|9|9\n"
    where = {"header": 2, "first_row": 3, "last_row": 6, "skip": [5], "separator": "|"}
    what = {"missing": [-99], "kinds": {"b": "number", "c": "text"}, "encoding": "cp1250"}
    table = read(text, "cp1250", **where, **what)
    assert cells(table) == {"a": [1, None, 3], "b": [5, 6, None], "c": ["1", "2", "3"]}
    assert "Łódź" in table.attrs["notes"][0]
