"""From a table's raw cells to named columns, each of numbers or of text."""

from collections import Counter

import numpy as np
import pandas as pd

from .numerals import MISSING, Spelling, decimal_mark, is_text, spelling, to_number
from .options import quoted
from .outline import Outline


class _Column:
    """Cells that may be text or numbers. Each distinct one is looked at once."""

    def __init__(self, cells: pd.Series) -> None:
        self.codes, distinct = pd.factorize(cells.to_numpy(object), use_na_sentinel=False)
        self.values = [_tidy(value) for value in distinct]
        self.spelling = spelling(value for value in self.values if isinstance(value, str))
        if any(self.values) and all(value in MISSING for value in self.values):
            self.spelling = Spelling(())

    def numbers(self, mark: str) -> np.ndarray:
        values = np.array([to_number(v, mark) if isinstance(v, str) else v for v in self.values])
        return values[self.codes]

    def text(self) -> pd.Series:
        values = [f"{v:.15g}" if isinstance(v, float) else v or np.nan for v in self.values]
        return pd.Series(np.array(values, object)[self.codes])

    def strays(self) -> np.ndarray:
        """The rows with text, if this is mostly a column of numbers."""
        text = np.array([isinstance(v, str) and is_text(v) for v in self.values])[self.codes]
        return np.flatnonzero(text) if text.mean() < 0.5 else np.empty(0, int)


def _tidy(value: object) -> str | float:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int | float) and not isinstance(value, bool):
        return "" if value != value else float(value)
    return str(value).removesuffix(" 00:00:00")


def finish(
    body: pd.DataFrame, table: Outline, seen: set[str], usual: str | None, chosen: str | None
) -> pd.DataFrame:
    """Name and convert the columns of `body`. The last three arguments are for `decimal_mark`."""
    names = dict(enumerate(table.names or []))
    raw = [j for j in body if body[j].dtype.kind not in "if"]
    named = [j for j in body if names.get(j)]
    if named and set(named) <= set(raw):  # files joined end to end repeat their header
        repeats = np.logical_and.reduce([body[j].to_numpy(object) == names[j] for j in named])
        body = body[~repeats] if table.numeric else body
    if body.empty:
        raise ValueError("It has no rows of data.")
    columns = {j: _Column(body[j]) for j in raw}
    seen = seen | {c.spelling.marks[0] for c in columns.values() if len(c.spelling.marks) == 1}
    values, strays = {}, {}
    for j in body:
        if j not in columns:
            values[j] = body[j].to_numpy()
        elif columns[j].spelling.marks:
            mark = decimal_mark(columns[j].spelling, seen, usual, chosen)
            values[j] = _whole_if_possible(columns[j], mark)
        else:
            values[j] = columns[j].text()
            if j in table.numeric:
                strays[j] = columns[j].strays()
    kept = [j for j in body if names.get(j) or pd.notna(values[j]).any()]
    titles = dict(zip(kept, unique_names([names.get(j, "") for j in kept]), strict=True))
    result = pd.DataFrame({titles[j]: values[j] for j in kept}, copy=False)
    _refuse_second_table(result, [strays.get(j, np.empty(0, int)) for j in table.numeric])
    result.attrs["notes"] = table.notes + [
        f"Column {quoted(titles[j])} is kept as text: row {rows[0] + 1:,} of the table has "
        f"{quoted(values[j].iloc[rows[0]])}, which is not a number."
        for j, rows in strays.items()
        if len(rows)
    ]
    return result


def _whole_if_possible(column: _Column, mark: str) -> np.ndarray:
    numbers = column.numbers(mark)
    written_whole = not any(isinstance(v, str) and mark in v for v in column.values)
    if written_whole and (np.abs(numbers) < 2**53).all() and (numbers % 1 == 0).all():
        return numbers.astype(np.int64)
    return numbers


def _refuse_second_table(result: pd.DataFrame, strays: list[np.ndarray]) -> None:
    if len(strays) > 1 and (rows := set(strays[0]).intersection(*strays[1:])):
        cells = result.iloc[min(rows)].dropna().astype(str)
        raise ValueError(
            f"The row {quoted(' '.join(cells))} has text in every column of numbers, as if a "
            "second table began there. Keep one table in the file."
        )


def unique_names(names: list[str]) -> list[str]:
    """A column without a name is "column 3", and a second "mass" is "mass 2"."""
    taken, uses, unique = set(names), Counter[str](), []
    for position, given in enumerate(names, 1):
        name = base = " ".join(given.split()) or f"column {position}"
        while name in uses or (name != given and name in taken):
            uses[base] += 1
            name = f"{base} {uses[base] + 1}"
        uses[name] += 0
        unique.append(name)
    return unique
