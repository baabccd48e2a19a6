"""What the tests of `read_table` share."""

import pytest

from lessons_core.data.reading import Ambiguous, Options, find_table, open_grid

XY = {"x": [1.5, 2.25, -3.0], "y": [10, 20, 30]}
UNNAMED = {"column 1": XY["x"], "column 2": XY["y"]}
ROWS = "1.5,10\n2.25,20\n-3,30\n"
LONG = "1.5,10\n" * 1000  # past the rows that are looked at first


def read(text, saved_as="utf-8", **options):
    settled = Options(**options)
    return find_table(open_grid(text.encode(saved_as), "table.csv", settled), settled).cells


def cells(table):
    return table.astype(object).where(table.notna(), None).to_dict("list")


def answers(text, **options):
    with pytest.raises(Ambiguous) as asked:
        read(text, **options)
    return asked.value.answers


def readings(text):
    """The table, or that of each answer, none of which may lead to another question."""
    try:
        return [read(text)]
    except Ambiguous as asked:
        return [read(text, **answer) for answer in asked.answers.values()]
