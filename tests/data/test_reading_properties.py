"""Seeded, generated files: the table that was written or a question, and never another."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lessons_core.data.reading import Ambiguous
from tests.data.reading import cells, read, readings


@pytest.mark.parametrize("spacing", ["none", "missing labels", "blank lines"])
def test_clean_files_almost_never_ask(spacing, files=100):
    rng, asked = np.random.default_rng(0), 0
    for _ in range(files):
        shape = rng.choice([5, 12, 40, 300]), rng.integers(1, 5) + (spacing == "blank lines")
        kinds = [rng.normal(0, 1, shape), rng.lognormal(3, 1, shape), rng.poisson(4, shape)]
        table = pd.DataFrame(kinds[rng.integers(3)].round(2)).add_prefix("x")
        some = [i for i in range(1, len(table) - 11) if rng.random() < 0.1]
        if spacing == "missing labels":
            table["site"] = [np.nan if i in some else f"S{i}" for i in table.index]
        lines = table.to_csv(index=False).splitlines()
        ends = [
            "\n\n" if spacing == "blank lines" and i in some else "\n" for i in range(len(lines))
        ]
        try:
            pd.testing.assert_frame_equal(read("".join(map(str.__add__, lines, ends))), table)
        except Ambiguous:
            asked += 1
    assert asked <= files / 100


WORDS = st.text('abcé ,;"\n\t', max_size=8).map(lambda word: f"w{word}z")


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    rows=st.lists(
        st.tuples(WORDS, st.floats(-1e20, 1e20), st.none() | st.integers(-(10**9), 10**9)),
        max_size=12,
    ),
    style=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", ",,"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from(["", "A title\n", "\nA title, with a comma\n\n"]),
    below=st.sampled_from(["", "\n\n", "\nSource: a test\n"]),
)
def test_round_trip(rows, style, encoding, ending, quoting, above, below):
    rows = [("first", 0.5, 1), *rows, ("last", 1.25, 2)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=style[0], lineterminator=ending, quoting=quoting)
    writer.writerow(["name", "x", "n"])
    writer.writerows((name, repr(x).replace(".", style[1]), n) for name, x, n in rows)
    table = read(above + text.getvalue() + below, encoding, keep=range(5, 20))  # may be sums
    names, xs, ns = zip(*rows, strict=True)
    assert list(table) == ["name", "x", "n"]
    assert (tuple(table["name"]), tuple(cells(table)["n"])) == (names, ns)
    np.testing.assert_allclose(table["x"], xs, rtol=1e-15)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.text('01a,;. \t\n\n"#-%', max_size=40))
def test_any_text_gives_a_table_or_a_message(text):
    try:
        assert len(read(text)) > 0
    except ValueError as problem:
        assert str(problem).endswith(".")


TITLES = [
    [],
    [["Pond survey"]],
    [["Pond survey"], []],
    [["# by a logger, v2"]],
    [["Site", "North"], ["Samples", "12"], []],
]
HEADINGS = [[], [["", "mm", "kg", "s"]], [["TS", "Volts", "Deg", "RN"], ["", "Smp", "Avg", "Max"]]]
FIRSTS = [
    [],
    [["S0", "<0.5", "<10", "1.2"]],
    [["S0", "n.d.", "n.d.", "n.d."]],
    [["S0", "lost", "lost", "lost"]],
    [["S0", "", "", ""]],
    [["blank", "", "2.5", ""]],
]
LASTS = [
    [],
    [["SD", "51.5", "48.25", "60.5"]],
    [["S99", "", "", ""]],
    [["S99", "n.d.", "<1", "n.d."]],
    [["S99", "lost", "lost", "lost"]],
]
SUMMARIES = [
    [],
    [("Total", np.sum)],
    [("", np.sum)],
    [("Ø", np.mean)],
    [("Average", np.mean), ("STDEV", np.std)],
]
FOOTERS = [
    [],
    [[], ["Source: a survey"]],
    [["# end"]],
    [["Confidential"]],
    [["* measured again on the next day"]],
]


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    st.integers(8, 90),
    st.tuples(*map(st.sampled_from, [TITLES, HEADINGS, FIRSTS, LASTS, SUMMARIES, FOOTERS])),
    st.sampled_from(",;\t"),
    st.booleans(),
    st.booleans(),
)
def test_a_dressed_table_gives_that_table_or_a_question(n, dress, separator, padded, apart):
    title, heading, first, last, summaries, footer = dress
    values = np.random.default_rng(n).normal(50, 10, (n, 3)).round(2)
    rows = first + [[f"S{i + 1}", *map(str, row)] for i, row in enumerate(values)] + last
    names = ["sample", "length", "mass", "age"]
    numbers = pd.DataFrame(rows).iloc[:, 1:].apply(pd.to_numeric, errors="coerce")
    below = [[name, *(f"{f(numbers[j]):.2f}" for j in numbers)] for name, f in summaries]
    lines = [*title, names, *heading, *rows, *[[]] * (apart and bool(below)), *below, *footer]
    text = "".join(separator.join(row + [""] * (4 - len(row)) * padded) + "\n" for row in lines)
    found = [(list(table), list(table.iloc[:, 0])) for table in readings(text)]
    assert (names, [row[0] for row in rows]) in found
