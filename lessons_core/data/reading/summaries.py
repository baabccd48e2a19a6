"""Recognize the rows that summarize others, by their labels and by their numbers."""

import re

import numpy as np
import pandas as pd

from .columns import Column
from .grid import Row, label
from .numerals import MARKS, is_number, to_number
from .shape import Shape

_WORDS = {
    "sum": "total|totale|sum|summe|somme|gesamt",
    "mean": "mean|average|avg|mittelwert|moyenne",
    "median": "median",
    "std": r"stdev|s\.?d|st(an)?d(ard)?\W*(dev\w*)?",
}
_PREFIX = "(grand |sub-?|ins)?"
STATISTIC = re.compile(
    rf"(?i){_PREFIX}({'|'.join(_WORDS.values())}|(min|max)(imum)?|sem|count|overall)s?\b\W*"
)
# Inside a table, SD and Max are a state and a name, unless one of these is there too.
_PLAIN = f"{_WORDS['sum']}|{_WORDS['mean']}|median|stdev"
_SUMMARY = re.compile(rf"(?i){_PREFIX}({_PLAIN})s?\b.{{,20}}|.{{,20}} {_PREFIX}({_PLAIN})")


def is_what_it_says(shape: Shape, row: Row, columns: list[Column]) -> bool:
    """Whether most of its numbers are the statistic that its label names."""
    given = [(row[j], columns[j]) for j in shape.numeric[:20] if j < len(row) and is_number(row[j])]
    for statistic, words in _WORDS.items():
        if re.match(rf"(?i){_PREFIX}({words})s?\b", label(row)):
            stated = [[to_number(cell, mark) for cell, _ in given] for mark in MARKS]
            actual = [pd.Series(column.numbers).agg(statistic) for _, column in given]
            agree = np.isclose(stated, actual, rtol=0.01, atol=0.005).any(axis=0)
            return 2 * agree.sum() > len(given)
    return False


def summary_rows(shape: Shape, rows: np.ndarray, columns: list[Column]) -> list[int]:
    """The rows that are labeled as summaries, or that close a block with its sum or mean."""
    labels = [columns[j] for j in shape.labels[:3] if columns[j].is_text]
    # A block is closed by a row with no label, or else by the row above a blank.
    closes = np.zeros(len(rows), bool)
    if rows[-1] - rows[0] >= len(rows):
        closes = np.r_[np.diff(rows) > 1, True]
    ends = np.flatnonzero(np.any([closes, *(column.is_blank for column in labels)], axis=0))
    starts = np.r_[0, ends + 1][:-1]
    matches = are_computed(shape, columns, starts, ends) & (ends > starts + 1)
    subtotals = ends if 2 * matches.sum() > (ends > starts).sum() else ends[:0]
    return rows[np.unique(np.concatenate([subtotals, *map(_labeled, labels)]))].tolist()


def _labeled(labels: Column) -> np.ndarray:
    """A column that is mostly such labels holds categories."""
    text = "\n".join(labels.cells).lower()  # far quicker to search than each cell
    words = [word for word in _PLAIN.split("|") if all(letter in text for letter in word)]
    if any(re.search(rf"{word}s?\b", text) for word in words):
        is_plain = np.array([*map(_SUMMARY.fullmatch, labels.cells)], bool)
        is_named = is_plain | np.array([*map(STATISTIC.fullmatch, labels.cells)], bool)
        if is_plain.any() and is_named[labels.codes].mean() < 0.4:
            return np.flatnonzero(is_named[labels.codes])
    return np.zeros(0, int)


def are_computed(
    shape: Shape, columns: list[Column], starts: np.ndarray, at: np.ndarray
) -> np.ndarray:
    """For each position `at`, whether most numbers are the sum or the mean from its start."""
    if not len(at):
        return np.zeros(0, bool)
    edges, errors = np.union1d(np.r_[0, starts], at), []
    for j in shape.numeric[: 3 if at[-1] > 50_000 else 20]:
        column = columns[j].numbers
        gaps, some = np.flatnonzero(np.isnan(column)), column[:: 1 + len(column) // 200]
        sums = np.add.reduceat(np.nan_to_num(column) if len(gaps) else column, edges, dtype=float)
        before = np.r_[0, sums.cumsum()]
        total = before[edges.searchsorted(at)] - before[edges.searchsorted(starts)]
        count = at - starts - (gaps.searchsorted(at) - gaps.searchsorted(starts))
        spread = np.nanmedian(abs(some - np.nanmedian(some))) or np.nan
        is_sum = np.isclose(column[at], total, rtol=0.002) & (abs(total) > 3 * spread)
        errors.append(np.where(is_sum, 0, abs(column[at] - total / count) / spread))
    # The fewer the columns, the closer they must be for chance to be no explanation.
    seen = np.isfinite(errors).sum(axis=0)
    return (errors < np.minimum(0.1, 0.001 ** (1 / seen))).sum(axis=0) > 0.7 * seen
