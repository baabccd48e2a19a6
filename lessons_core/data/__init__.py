"""The tables that come with the course. Their origins and terms are in tables/README.md."""

import csv
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

MOST_BYTES = 200_000_000  # in a file for `read_table`


def penguins() -> "pd.DataFrame":
    """Measurements of 344 penguins of three species near Palmer Station; two were not measured."""
    return _bundled("penguins")


def faithful() -> "pd.DataFrame":
    """272 eruptions of Old Faithful: the length of each and the wait for the next, in minutes."""
    return _bundled("faithful")


def earthquakes() -> "pd.DataFrame":
    """The number of earthquakes of magnitude 7 or more in each year from 1900 to 2006."""
    return _bundled("earthquakes")


def columns(table: str, *names: str, dtype: type = float) -> np.ndarray:
    """These columns of a bundled table, with NaN in the gaps, without the cost of pandas."""
    text = (files(__name__) / "tables" / f"{table}.csv").read_text(encoding="utf-8")
    rows = csv.DictReader(text.splitlines())
    cells = [["nan" if row[name] == "NA" else row[name] for name in names] for row in rows]
    return np.array(cells).astype(dtype)


def _bundled(name: str) -> "pd.DataFrame":
    import pandas as pd

    with (files(__name__) / "tables" / f"{name}.csv").open("rb") as table:
        return pd.read_csv(table)
