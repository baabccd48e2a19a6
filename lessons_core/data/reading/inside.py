"""Find the rows between the first and the last that are no samples, or may be none."""

import numpy as np

from .bottom import ending_at, possible_ends
from .columns import Column
from .grid import COMMENT, Row, label
from .numerals import is_word
from .options import SPACES, Ambiguous, Answers, quoted
from .shape import Shape
from .summaries import summary_rows
from .text import Text


def find_strays(shape: Shape, names: Row, rows: np.ndarray, columns: list[Column]) -> list[int]:
    """The blank rows, comments and repeated headers. Any other odd row raises a question."""
    grid, options, first = shape.grid, shape.options, rows.item(0)
    strays, heads, misfits = list[int](), list[int](), list[int]()
    for n in sorted(_suspects(shape, rows, columns) - {*options.keep}):
        row = grid[n]
        is_comment = COMMENT.match(label(row)) and shape.is_remark(row)
        is_sample = n in (first, options.last_row) or shape.is_familiar(row) or shape.values(row)
        if not any(row) or is_comment or (row == names and shape.numeric):
            strays.append(n)
        elif len({*shape.words(row)}) > 1 and not is_sample:
            heads.append(n)
        elif not shape.fits(row[: shape.width] if options.unnamed == "last" else row):
            misfits.append(n)
    if heads:
        raise _second_table(shape, first, heads)
    if misfits:
        raise _misfit(shape, first, misfits)
    return strays


def _suspects(shape: Shape, rows: np.ndarray, columns: list[Column]) -> set[int]:
    """The rows that have no number, or too few cells, or too many."""
    grid = shape.grid
    last = shape.width - 1 if grid.separator == SPACES else max(shape.numeric, default=0)
    lacking = np.isnan(columns[last].numbers) if last in shape.numeric else columns[last].is_blank
    at = np.flatnonzero(lacking)
    if isinstance(grid, Text) and last - 1 in shape.numeric:  # a number, then a gap
        at = at[~(np.isfinite(columns[last - 1].numbers[at]) & grid.ends_in_gap(rows[at]))]
    is_sound = np.zeros(len(at), bool)
    for j in shape.numeric[:20]:
        is_sound |= np.isfinite(columns[j].numbers[at])
    if isinstance(grid, Text) and is_sound.any():
        is_sound[is_sound] = grid.count_cells(rows[at[is_sound]]) == shape.width
    too_long = [np.flatnonzero(~column.is_blank) for column in columns[shape.width :]]
    return {*rows[np.concatenate([at[~is_sound], *too_long])].tolist()}


def _second_table(shape: Shape, first: int, heads: list[int]) -> Ambiguous:
    answers = ending_at(shape, possible_ends(shape, first, heads[0] - 1))
    for n, following in zip(heads[:3], [*heads[1:], None], strict=False):
        last = following and possible_ends(shape, n + 1, following - 1)[0]
        answers[f"the table under row {n}"] = {"header": n, "first_row": None, "last_row": last}
    if any(shape.grid[heads[0] - 1]):
        answers["one table"] = {"keep": [*shape.options.keep, *heads]}
    return Ambiguous(f"A second table may begin at {shape.grid.show(heads[0])}.", answers)


def _misfit(shape: Shape, first: int, misfits: list[int]) -> Ambiguous:
    grid, n = shape.grid, misfits[0]
    row = grid[n]
    is_short = len(row) < shape.width and any(shape.values(row)) and not shape.words(row)
    advice = "Write NA for each missing value." if is_short else "It may be a note."
    if len(misfits) > 20:
        answers = ending_at(shape, possible_ends(shape, first, n - 1))
    else:
        answers = _in_or_out(shape, misfits, may_keep=is_short)
    if grid.separator == "\t" and len(grid.line(n).split()) == shape.width < len(row):
        advice = "It has a doubled tab."
        answers["any run of tabs or spaces as one separator"] = {"separator": SPACES}
    elif len(row) > shape.width:
        advice = f"It ends with {quoted(row[-1])}, or a cell in it holds the separator."
        if is_word(row[-1]) and not shape.words(row):
            answers["the extra cells in a column of their own"] = {"unnamed": "last"}
    cells = "1 cell" if len(row) == 1 else f"{len(row)} cells"
    line = f"Line {n:,}, {quoted(grid.line(n))},"
    return Ambiguous(f"{line} has {cells} where the table has {shape.width}. {advice}", answers)


def ask_about_summaries(shape: Shape, rows: np.ndarray, columns: list[Column]) -> None:
    chosen = {*shape.options.keep, shape.options.first_row, shape.options.last_row}
    if found := [n for n in summary_rows(shape, rows, columns) if n not in chosen]:
        question = f"Inside the table, {shape.grid.show(found[0])} could be a summary."
        raise Ambiguous(question, _in_or_out(shape, found, may_keep=True))


def _in_or_out(shape: Shape, rows: list[int], may_keep: bool) -> Answers:
    these = f"row {rows[0]}" + (f" and {len(rows) - 1} more like it" if rows[1:] else "")
    answers: Answers = {f"leaving out {these}": {"skip": sorted([*shape.options.skip, *rows])}}
    if may_keep:
        answers[f"keeping {these}"] = {"keep": [*shape.options.keep, *rows]}
    return answers
