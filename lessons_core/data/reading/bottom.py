"""Propose where a table ends."""

import numpy as np

from .columns import Column
from .grid import filled, label
from .numerals import is_word
from .options import Ambiguous, Answers
from .shape import Shape
from .summaries import STATISTIC, are_computed, is_what_it_says


def possible_ends(shape: Shape, first: int, last: int) -> list[int]:
    """The last row that is surely data, then each row below it that is not surely a note."""
    grid, options = shape.grid, shape.options
    end = next((n for n in range(last, first - 1, -1) if shape.is_sample(grid[n])), first)
    rows = [n for n in range(max(first, end - 10), last + 1) if n not in options.skip]
    if options.blank_rows != "keep" or len(shape.used) > 1:
        rows = [n for n in rows if any(grid[n]) or grid.line(n) == '""']  # as pandas writes a gap
    rows = [n for n in rows if n <= end or not _is_note(shape, n)]
    odd = [n not in options.keep and _is_odd(shape, n, is_below=n > end) for n in rows]
    for i in range(1, len(rows)):
        if odd[i] and (2 * sum(odd[i:]) >= len(odd[i:]) or not any(grid[rows[i] - 1])):
            return rows[i - 1 :]
    return rows[-1:] or [first - 1]


def _is_note(shape: Shape, n: int) -> bool:
    row, is_apart = shape.grid[n], not all(any(shape.grid[m]) for m in (n - 1, n - 2))
    if not (is_word(label(row)) or shape.words(row)) or shape.is_familiar(row):
        return False
    if shape.grid.separator and shape.grid.line(n).count('"') == 1:  # it may hide cells
        return False
    if shape.values(row):  # “Rocky: II, 5” may be the last of a list of films
        return shape.is_remark(row) and (is_apart or not shape.fits(row))
    is_sparse = not shape.is_wide(row) and (is_apart or 2 * filled(row) < len(shape.labels))
    longest = max([3, *(len(label(each).split()) for each in shape.sample if shape.values(each))])
    is_sentence = len(label(row).split()) > longest
    return is_sparse or is_sentence or shape.is_remark(row) or not shape.fits(row)


def _is_odd(shape: Shape, n: int, is_below: bool) -> bool:
    grid, row = shape.grid, shape.grid[n]
    if not shape.numeric or shape.is_familiar(row):
        return False
    if STATISTIC.match(label(row)) or (is_below and is_word(label(row))):
        return True
    usual = {*map(shape.pattern, shape.sample[1 : -3 - len(shape.sample) // 8])}
    lacks_name = usual and "" not in usual and not shape.pattern(row)
    breaks_pattern = shape.labels[:1] == [0] and len(usual) == 1 and len(shape.sample) > 8
    is_apart = not any(grid[n - 1]) and all(any(grid[m]) for m in range(n - 9, n - 3))
    is_gap = len(shape.used) == 1 or shape.options.blank_rows
    return bool(lacks_name or breaks_pattern or (is_apart and not is_gap))


def ask_about_end(shape: Shape, rows: np.ndarray, columns: list[Column], ends: list[int]) -> None:
    """Only closing rows that are what their labels say are left out without a question."""
    grid, options = shape.grid, shape.options
    is_certain = all(is_what_it_says(shape, grid[n], columns) for n in ends[1:])
    tail = np.arange(max(len(rows) - 6, 4 if len(shape.numeric) > 1 else 6), len(rows))
    for n in rows[tail[are_computed(shape, columns, 0 * tail, tail)]].tolist():
        if not (options.last_row or n in options.keep or shape.is_familiar(grid[n])):
            above = possible_ends(shape, rows.item(0), n - 1)[-1]
            ends, is_certain = [above, *rows[rows >= n].tolist(), *ends[1:]], False
            break
    if not is_certain:
        question = f"Near the end, {grid.show(ends[1])} could be a sample, a summary or a note."
        raise Ambiguous(question, ending_at(shape, ends))


def ending_at(shape: Shape, ends: list[int]) -> Answers:
    """An answer names the doubtful rows that it keeps, so that it silences no other question."""
    answers: Answers = {}
    for i, n in enumerate(ends[:11]):
        kept = {"keep": [*shape.options.keep, *ends[1:i]]} if i > 1 else {}
        answers[f"data up to row {n}"] = {"last_row": n, **kept}
    return answers
