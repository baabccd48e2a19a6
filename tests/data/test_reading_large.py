"""Files of some megabytes, of which only a sample of rows is looked at before pandas parses."""

import psutil
import pytest

from lessons_core.data.reading import Ambiguous, read_table

ROWS, AT = 120_000, 100_003
USUAL = "north,a remark that makes the row longer,12,1.5"


@pytest.fixture
def saved(tmp_path):
    def save(odd=USUAL, usual=USUAL, above="", below="", ending="\n", encoding="utf-8"):
        body = f"{usual}\n" * AT + f"{odd}\n" + f"{usual}\n" * (ROWS - AT - 1)
        text = f"{above}site,remark,n,x\n{body}{below}"
        (tmp_path / "large.csv").write_text(text, encoding=encoding, newline=ending)
        return tmp_path / "large.csv"

    return save


@pytest.mark.parametrize(
    ("odd", "expected"),
    [
        (" NA ,,7,", ["NA", -1, 7, -1]),
        ("007,1.50,007,NA", ["007", "1.50", "007", -1]),
        ("Łódź,b,12345678901234567,2", ["Łódź", "b", "12345678901234567", 2]),
        ('a,"two\nlines",3,oops', ["a", "two\nlines", 3, "oops"]),
        ('a,5" nail,"1,234",2', ["a", '5" nail', 1234, 2]),
        ('a, "b, c",3,4', ["a", "b, c", 3, 4]),
    ],
)
def test_a_surprise_that_the_sample_misses(saved, odd, expected):
    table = read_table(saved(odd, ending="\r\n"))
    assert len(table) == ROWS
    assert table.iloc[AT].fillna(-1).tolist() == expected


@pytest.mark.parametrize(
    "form",
    [
        {"above": "A title\n\n"},
        {"below": "\n\n"},
        {"below": f"Total,,{12 * ROWS},{1.5 * ROWS}\nSource: a survey\n"},
        {"below": "\x1a"},
        {"ending": "\r"},
        {"encoding": "utf-8-sig"},
        {"encoding": "utf-16"},
        {"odd": f"{USUAL}\n\n# a break"},
    ],
    ids=str,
)
def test_the_same_table_in_other_forms(saved, form):
    clean = read_table(saved())
    assert read_table(saved(**form)).equals(clean)


@pytest.mark.parametrize("word", ["TRUE", "NaN", "inf or so"])
def test_labels_stay_as_written(saved, word):
    row = USUAL.replace("north", word)
    assert set(read_table(saved(row, row), kinds={"site": "text"})["site"]) == {word}


def test_an_accent_far_down_settles_the_encoding(saved):
    assert read_table(saved("Köln,b,1,2", encoding="cp1252"))["site"][AT] == "Köln"


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        ("a,b,3", "Line 100,005.*3 cells"),
        ("a,b,3,4,5", "Line 100,005.*5 cells"),
        ("Subtotal,,3,4", "row 100,005.*summary"),
    ],
)
def test_an_odd_row_is_asked_about(saved, odd, cause):
    with pytest.raises(Ambiguous, match=cause):
        read_table(saved(odd))


@pytest.mark.parametrize("odd", [b"a,\0\0,3,4", b"a,\xe9,3,4"])
def test_damage_far_down_is_refused(saved, odd):
    path = saved("damage", above="Größe\n")
    path.write_bytes(path.read_bytes().replace(b"damage", odd))
    with pytest.raises(ValueError, match="not text"):
        read_table(path)


@pytest.mark.skipif(not hasattr(psutil.Process, "memory_maps"), reason="macOS does not list them")
def test_a_question_lets_go_of_the_file(saved):
    path = saved("a,b,3")
    with pytest.raises(Ambiguous) as asked:
        read_table(path)
    assert asked.value.answers
    assert str(path) not in [each.path for each in psutil.Process().memory_maps()]
