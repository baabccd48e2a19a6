"""Read the table that the options describe, or ask one question that settles all its doubts."""

import re
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import InputError
from .bottom import ending_at, last_sample, possible_ends
from .columns import Column, read_columns
from .grid import COMMENT, Grid, Row, Shape, filled, label
from .numerals import is_word
from .options import SPACES, Ambiguous, Answers, Options, quoted
from .text import Text
from .top import names_in, propose_top

_MOST_ANSWERS = 20


class Table:
    """`cells` has the file's `rows`, and its columns at `places`. `options` has what was chosen."""

    def __init__(self, grid: Grid, given: Options) -> None:
        found = {name: value for name, value in grid.found.items() if getattr(given, name) is None}
        options = replace(given, **found)
        if max(options.header or 0, options.first_row or 0, options.last_row or 0) > grid.size:
            raise InputError(f"A row was asked for that is past the end, row {grid.size:,}.")
        shape = Shape(grid, options)
        header, first = propose_top(shape)
        if first <= header:
            raise InputError("first_row must be below the header.")
        names = _line_up_names(shape, header, first)
        ends = [options.last_row] if options.last_row else possible_ends(shape, first, grid.size)
        rows = np.arange(first, ends[-1] + 1)
        rows = rows[~np.isin(rows, shape.skip)] if shape.skip else rows
        columns = read_columns(shape, names, rows)
        strays = _strays(shape, names, rows, columns)
        is_series = max(len(shape.regular), filled(names)) <= 1
        blank_rows = options.blank_rows or ("keep" if is_series else "drop")
        if strays := [n for n in strays if blank_rows == "drop" or any(grid[n])]:
            columns = read_columns(shape, names, rows := rows[~np.isin(rows, strays)])
        with warnings.catch_warnings(action="ignore"):  # about the means of empty columns
            last = last_sample(shape, rows, columns, ends)
        if last < rows[-1]:
            columns = read_columns(shape, names, rows := rows[rows <= last])
        blanks = [n for n in strays if n < last and not any(grid[n])]
        _ask_about_cells(shape, columns, [n for n in blanks if n > rows[0]])

        self.grid, self.rows, self.decimal = grid, rows, shape.mark
        self.options = replace(options, header=header, first_row=first, last_row=last)
        self.places = [j for j, c in enumerate(columns) if any(names[j:][:1]) or c.values.count()]
        self.has_blank_rows = bool(blanks) or (len(columns) == 1 and last < grid.size)
        cells = {columns[j].title: columns[j].values for j in self.places}
        self.cells = pd.DataFrame(cells, copy=False)
        self.cells.attrs["notes"] = notes = [
            *_left_out(grid, "above the data", [n for n in range(1, first)[:1000] if n != header]),
            *_left_out(grid, "inside the table", strays),
            *_left_out(grid, "below the table", [*range(last + 1, grid.size + 1)[:1000]]),
            *(f"Column {quoted(column.title)} {column.note}." for column in columns if column.note),
        ]
        if blanks:
            notes.append('Left out blank rows. For the gaps of a series, use blank_rows="keep".')
        if options.encoding == "cp1252":
            notes.append("Read as Windows-1252. If letters look wrong, set the encoding.")


def find_table(grid: Grid, options: Options, depth: int = 3) -> Table:
    """Each answer is tried, and if it leads to another question the two are asked as one."""
    try:
        return Table(grid, options)
    except Ambiguous as doubt:
        question, answers = doubt.question, Answers()
        for words, answer in doubt.answers.items():
            try:
                if depth and "separator" not in answer and len(answers) <= _MOST_ANSWERS:
                    find_table(grid, replace(options, **answer), depth - 1)
                answers[words] = answer
            except Ambiguous as further:
                question += f" {further.question}" * (question == doubt.question)
                answers |= {f"{words}, and {w}": answer | a for w, a in further.answers.items()}
            except InputError:
                continue
        raise Ambiguous(question, answers) if 0 < len(answers) <= _MOST_ANSWERS else doubt from None


def _line_up_names(shape: Shape, header: int, first: int) -> Row:
    grid, unnamed = shape.grid, shape.options.unnamed
    names = names_in(shape, header) if header else []
    if header and not any(names):
        raise InputError(f"header is {header}, but there are no names in that row.")
    short = max(shape.regular, default=0) + 1 - len(names) if names else 0
    # R leaves out the name of its quoted, distinct row labels.
    labels = {row[0] for row in shape.sample if not re.match(r"\d+\D\d", row[0])}
    as_r_writes = short == 1 and grid.line(first)[:1] == '"' and len(labels) == len(shape.sample)
    if short > 0 and not (unnamed or as_r_writes):
        counts = f"{len(names)} names for {len(names) + short} columns"
        answers: Answers = {f"an unnamed {e} column": {"unnamed": e} for e in ("last", "first")}
        answers["no names"] = {"header": 0, "first_row": first}
        raise Ambiguous(f"The header, {grid.show(header)}, has {counts}.", answers)
    shape.width = max(shape.width, len(names))
    return [""] * short * (unnamed != "last") + names


def _strays(shape: Shape, names: Row, rows: np.ndarray, columns: list[Column]) -> list[int]:
    """The blank rows, remarks and repeated headers. Any other odd row raises a question."""
    grid, options, first = shape.grid, shape.options, rows.item(0)
    strays, heads, misfits = list[int](), list[int](), list[int]()
    for n in _suspects(shape, rows, columns):
        row = grid[n]
        is_sample = n in (*shape.keep, first, options.last_row) or shape.is_familiar(row)
        is_comment = COMMENT.match(label(row)) and shape.is_remark(row)
        if not any(row) or is_comment or (row == names and shape.numeric):
            strays += [n] * (n not in shape.keep)
        elif len(set(shape.words(row))) > 1 and not (shape.values(row) or is_sample):
            heads.append(n)
        elif not shape.fits(row[: shape.width] if options.unnamed == "last" else row):
            misfits.append(n)
    if not (heads or misfits):
        return strays
    n, row = (heads or misfits)[0], grid[(heads or misfits)[0]]
    answers = ending_at(shape, possible_ends(shape, first, n - 1)) if heads or misfits[20:] else {}
    if heads:
        last = possible_ends(shape, n + 1, heads[1] - 1)[0] if heads[1:] else None
        answers[f"the table under row {n}"] = {"header": n, "first_row": None, "last_row": last}
        answers |= {"one table": {"keep": shape.keep + heads}} if any(grid[n - 1]) else {}
        raise Ambiguous(f"A second table may begin at {grid.show(n)}.", answers)
    advice = "Write NA for each missing value."
    if grid.separator == "\t" and len(grid.line(n).split()) == shape.width < len(row):
        advice = "It has a doubled tab."
        answers["any run of tabs or spaces as one separator"] = {"separator": SPACES}
    elif len(row) > shape.width:
        advice = f"It ends with {quoted(row[-1])}, or a cell in it holds the separator."
        if is_word(row[-1]) and not shape.words(row):
            answers["the extra cells in a column of their own"] = {"unnamed": "last"}
    if not misfits[20:]:
        answers["leaving out such rows"] = {"skip": sorted(shape.skip + misfits)}
    cells = f"{len(row)} cell{'s' * (len(row) > 1)} where the table has {shape.width}"
    raise Ambiguous(f"Line {n:,}, {quoted(grid.line(n))}, has {cells}. {advice}", answers)


def _suspects(shape: Shape, rows: np.ndarray, columns: list[Column]) -> list[int]:
    """The rows that have no number, or too few cells, or too many."""
    last = shape.width - 1 if shape.grid.separator == SPACES else max(shape.numeric, default=0)
    lacking = columns[last].numbers if last in shape.numeric else columns[last].values
    at = np.flatnonzero(lacking != lacking)
    whole = sum(np.isfinite(columns[j].numbers[at]) for j in shape.numeric[:20]) > 0 * at
    if isinstance(shape.grid, Text) and whole.any():
        whole[whole] = shape.grid.count_cells(rows[at[whole]]) == shape.width
    extra = [np.flatnonzero(column.values.notna()) for column in columns[shape.width :]]
    return rows[np.unique(np.concatenate([at[~whole], *extra]))].tolist()


def _ask_about_cells(shape: Shape, columns: list[Column], blanks: list[int]) -> None:
    # A gap is saved as empty cells. An empty line, or one among named rows, is spacing.
    named = any(row[j][:1].isalpha() for row in shape.sample[1:] for j in shape.labels)
    gaps = [n for n in blanks if len(shape.grid[n]) > 1]
    if gaps and not (named or shape.options.blank_rows):
        answers: Answers = {"a gap": {"blank_rows": "keep"}, "spacing": {"blank_rows": "drop"}}
        raise Ambiguous(f"Blank row {gaps[0]:,} could be a gap in a series, or spacing.", answers)
    if unknown := shape.kinds.keys() - {column.title for column in columns}:
        raise InputError(f"kinds names {quoted(min(unknown))}, which is not a column.")
    if flagged := {column.title: column.flagged for column in columns if column.flagged}:
        kinds = {"numbers without their flags": "number", "text": "text"}
        answers = {w: {"kinds": shape.kinds | dict.fromkeys(flagged, k)} for w, k in kinds.items()}
        raise Ambiguous(f"Some numbers have flags, as in {quoted(min(flagged.values()))}.", answers)


def _left_out(grid: Grid, where: str, rows: list[int]) -> list[str]:
    rows = [n for n in rows if any(grid[n])]
    more = f" and {len(rows) - 3} more" * (len(rows) > 3)
    return [f"Left out {where}: {'; '.join(map(grid.show, rows[:3]))}{more}."] * bool(rows)
