"""Propose where a table ends, and find the rows that summarize others."""

import re
from functools import partial
from typing import Any

import numpy as np

from .columns import Column
from .grid import Shape, filled, label
from .numerals import MISSING, is_word
from .options import Ambiguous, Answers

_STATISTICS: dict[str, Any] = {
    r"(grand |sub-?)?total[se]?|sum|summe|somme|gesamt|insgesamt": np.nansum,
    r"means?|averages?|avg|mittelwert|moyenne": np.nanmean,
    r"median": np.nanmedian,
    r"s\.?d|st(an)?d(ard)?\W*(d?ev\w*)?(\.[sp])?": partial(np.nanstd, ddof=1),
}
_SUMMARY = re.compile(rf"(?i)({'|'.join(_STATISTICS)}|(min|max)(imum)?|sem|count|overall)\b\W*")
# Inside a table, SD and Max are a state and a name, unless one of these is there too.
_PLAIN = rf"(?i)({'|'.join([*_STATISTICS][:3])}|stdev)\b.{{,20}}|.{{,20}} (total|mean|average)"
_WORDS = ["total", "sum", "somme", "gesamt", "mean", "av", "mittel", "moyenne", "median", "stdev"]


def possible_ends(shape: Shape, first: int, last: int) -> list[int]:
    """The last row that is surely data, then each row below it that is not surely a note."""
    grid = shape.grid
    end = next((n for n in range(last, first - 1, -1) if shape.is_sample(grid[n])), first)
    rows = [n for n in range(max(first, end - 10), last + 1) if n not in shape.skip]
    if shape.options.blank_rows != "keep" or len(shape.regular) > 1:
        rows = [n for n in rows if any(grid[n]) or grid.line(n) == '""']  # as pandas writes a gap
    rows = [n for n in rows if n <= end or not _is_note(shape, n)]
    odd = [n not in shape.keep and _is_odd(shape, n, is_below=n > end) for n in rows]
    for i in range(1, len(rows)):
        if odd[i] and (2 * sum(odd[i:]) >= len(odd[i:]) or not any(grid[rows[i] - 1])):
            return rows[i - 1 :]
    return rows[-1:] or [first - 1]


def _is_note(shape: Shape, n: int) -> bool:
    row, apart = shape.grid[n], not all(any(shape.grid[m]) for m in (n - 1, n - 2))
    numbered = shape.values(row) and not shape.words(row) and shape.fits(row) and not apart
    longest = max([3, *(len(label(each).split()) for each in shape.sample if shape.values(each))])
    sparse = not shape.is_wide(row) and (apart or 2 * filled(row) < len(shape.labels))
    is_prose = shape.is_remark(row) or len(label(row).split()) > longest or sparse
    is_note = is_prose or not (shape.fits(row) or shape.values(row))
    return is_note and is_word(label(row)) and not (numbered or shape.is_familiar(row))


def _is_odd(shape: Shape, n: int, is_below: bool) -> bool:
    """Whether its label is a summary's, missing or the odd one out; or it is wordy, or apart."""
    grid, row, usual = shape.grid, shape.grid[n], shape.sample[1:-3]
    labeled = [j for j in shape.labels[:1] if usual and all(each[j] for each in usual)]
    unlabeled = shape.values(row) and any(not any(row[j : j + 1]) for j in labeled)
    outsider = labeled == [0] and len({re.sub(r"\d+", "0", each[0]) for each in usual}) == 1
    wordy = is_below and is_word(label(row)) and not MISSING.intersection(row[1:]) - {""}
    solid = len(shape.regular) > 1 and all(any(grid[m]) for m in range(n - 9, n - 3))
    apart = solid and not any(grid[n - 1]) and not shape.options.blank_rows
    odd = _SUMMARY.match(label(row)) or unlabeled or (outsider and usual[4:]) or wordy or apart
    return bool(odd and shape.numeric and not shape.is_familiar(row))


def ending_at(shape: Shape, ends: list[int]) -> Answers:
    """An answer names the doubtful rows that it keeps, so that it silences no other question."""
    keep = [{"keep": shape.keep + ends[1:i]} if i > 2 else {} for i in range(1, 12)]
    return {f"data up to row {n}": {"last_row": n} | k for n, k in zip(ends, keep, strict=False)}


def last_sample(shape: Shape, rows: np.ndarray, columns: list[Column], ends: list[int]) -> int:
    """Only closing rows that are what their labels say are left out without a question."""
    grid, options, size = shape.grid, shape.options, len(rows)
    if not shape.numeric:
        return ends[-1]
    numbers = [columns[j].numbers for j in shape.numeric[: 3 if size > 50_000 else 20]]
    labels = [columns[j] for j in shape.labels[:3] if columns[j].cells]
    sure = int(rows.searchsorted(ends[0], "right"))
    certain = all(_agrees(label(grid[rows[i]]), numbers, i, sure) for i in range(sure, size))
    tail = np.arange(max(size - 10, 4 if numbers[1:] else 6), sure)
    for i in tail[_computed(numbers, 0 * tail, tail, chance=1e-5)][::-1]:
        if not (options.last_row or rows[i] in shape.keep or shape.is_familiar(grid[rows[i]])):
            ends, certain = rows[i - 1 :].tolist(), False
    # A block is closed by a row with no label, or else by the row above a blank.
    closing = np.r_[np.diff(rows[:sure]) > 1, np.zeros(size - sure + 1, bool)]
    closing[-1] = closing.any()
    closing = np.any([closing, *(column.codes < 0 for column in labels)], axis=0)
    found = rows[np.concatenate([*map(_named, labels), _subtotals(numbers, closing.nonzero()[0])])]
    chosen = {*shape.keep, options.first_row, options.last_row}
    if inside := sorted({*found[found <= ends[0]].tolist()} - chosen):
        without, kept = {"skip": sorted(shape.skip + inside)}, {"keep": shape.keep + inside}
        answers = {"leaving out such rows": without, "keeping such rows": kept}
        raise Ambiguous(f"Inside the table, {grid.show(inside[0])} could be a summary.", answers)
    if not certain:
        question = f"Near the end, {grid.show(ends[1])} could be a sample, a summary or a note."
        raise Ambiguous(question, ending_at(shape, ends))
    return ends[0]


def _agrees(name: str, numbers: list, i: int, end: int) -> bool:
    """Whether most numbers of row i are what its name says they are, for the rows above `end`."""
    statistic = [f for pattern, f in _STATISTICS.items() if re.match(rf"(?i)({pattern})\b", name)]
    given = [column for column in numbers if np.isfinite(column[i])]
    close = [np.isclose(c[i], f(c[:end]), 0.01, 0.005) for f in statistic[:1] for c in given]
    return 2 * sum(close) > len(given)


def _named(labels: Column) -> np.ndarray:
    """The rows labeled as summaries. A column that is mostly such labels holds categories."""
    joined, is_named = " ".join(texts := [*map(str, labels.cells)]).lower(), np.zeros(0, bool)
    if any(word in joined for word in _WORDS) and any(map(re.compile(_PLAIN).fullmatch, texts)):
        is_named = np.array([re.fullmatch(_PLAIN, t) or _SUMMARY.fullmatch(t) for t in texts], bool)
        is_named = is_named[labels.codes]
    return np.flatnonzero(is_named & (is_named.mean() < 0.4))


def _subtotals(numbers: list, at: np.ndarray) -> np.ndarray:
    """Of the rows that close a block, those that summarize it, if most blocks have one."""
    after = np.r_[0, at + 1][:-1]
    starts = np.maximum.accumulate(np.where(at > after, after, 0))
    blocks = max(1, len(set(starts.tolist())))
    matches = _computed(numbers, starts, at, chance=1e-4 ** (1 / blocks)) & (at > starts + 1)
    from_the_match_on = np.maximum.accumulate(np.where(matches, starts, -1)) == starts
    return at[from_the_match_on & (2 * len(set(starts[matches])) > blocks)]


def _computed(numbers: list, starts: np.ndarray, at: np.ndarray, chance: float) -> np.ndarray:
    """For each row `at`, whether most numbers are the sum or the mean from its start."""
    edges, errors = np.union1d(np.r_[0, starts], at), []
    for column in numbers:
        gaps, some = np.isnan(column), column[:: 1 + len(column) // 200]
        sums = np.add.reduceat(np.where(gaps, 0, column) if gaps.any() else column, edges, 0, float)
        sums, missing = np.r_[0, sums.cumsum()], np.flatnonzero(gaps)
        total = sums[edges.searchsorted(at)] - sums[edges.searchsorted(starts)]
        count = at - starts - (missing.searchsorted(at) - missing.searchsorted(starts))
        spread = np.nanmedian(abs(some - np.nanmedian(some))) or np.nan
        is_sum = np.isclose(column[at], total, 0.002, 0) & (abs(total) > 3 * spread)
        errors.append(np.where(is_sum, 0, abs(column[at] - total / count) / spread))
    # The fewer the columns, the closer they must be for chance to be no explanation.
    seen = np.isfinite(errors).sum(axis=0)
    return (errors < np.minimum(0.1, chance ** (1 / seen))).sum(axis=0) > 0.7 * seen
