"""Read the table that the options describe, or ask one question that settles all its doubts."""

import re
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from .bottom import ask_about_end, possible_ends
from .columns import Column, read_columns
from .grid import Grid, Row, RowsMoved, filled
from .inside import ask_about_summaries, find_strays
from .options import Ambiguous, Answers, Options, quoted
from .shape import Shape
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
        last = ends[0]
        rows = _without(np.arange(first, last + 1), [*options.skip])
        columns = read_columns(shape, names, rows)
        strays = find_strays(shape, names, rows, columns)
        is_series = max(len(shape.used), filled(names)) <= 1
        if options.blank_rows == "keep" or (is_series and not options.blank_rows):
            strays = [n for n in strays if any(grid[n])]
        if strays:
            rows = _without(rows, strays)
            columns = read_columns(shape, names, rows)
        with warnings.catch_warnings(action="ignore"):  # about the means of empty columns
            if shape.numeric:
                ask_about_summaries(shape, rows, columns)
                ask_about_end(shape, rows, columns, ends)
        blanks = [n for n in strays if not any(grid[n])]
        _ask_about_cells(shape, columns, [n for n in blanks if n > rows[0]])

        self.grid, self.rows, self.decimal = grid, rows, shape.mark
        self.options = replace(options, header=header, first_row=first, last_row=last)
        self.has_blank_rows = bool(blanks) or (len(columns) == 1 and last < grid.size)
        named = {j for j, name in enumerate(names) if name}
        self.places = [j for j, c in enumerate(columns) if j in named or not c.is_blank.all()]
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


def find_table(grid: Grid, options: Options) -> Table:
    try:
        return _read(grid, options)
    except Ambiguous as doubt:
        raise _tried(grid, options, doubt) or doubt from None


def _read(grid: Grid, options: Options) -> Table:
    try:
        return Table(grid, options)
    except RowsMoved:
        return Table(grid, options)


def _tried(grid: Grid, options: Options, doubt: Ambiguous) -> Ambiguous | None:
    """The question with one answer for each table that its answers lead to, if those are few."""
    questions, waiting = [doubt.question], [*doubt.answers.items()]
    found: dict[object, tuple[str, dict[str, Any]]] = {}
    for tries, (words, answer) in enumerate(waiting):
        if tries > 3 * _MOST_ANSWERS or len(found) == _MOST_ANSWERS or "separator" in answer:
            return None
        try:
            table = _read(grid, replace(options, **answer))
        except Ambiguous as further:
            questions.append(further.question)
            for more, rest in further.answers.items():
                both = more if "first_row" in rest else f"{words}, and {more}"
                waiting.append((both, answer | rest))
        except InputError:
            continue
        else:
            outcome = hash(table.rows.tobytes()), table.decimal, *table.cells.dtypes.items()
            if len(table.rows) > 1 or grid.size < 12:  # in a longer file, one row is no table
                found.setdefault(outcome, (words, answer))
    return Ambiguous(" ".join(questions[:2]), dict(found.values())) if found else None


def _without(rows: np.ndarray, others: list[int]) -> np.ndarray:
    return rows[~np.isin(rows, others)] if others else rows


def _line_up_names(shape: Shape, header: int, first: int) -> Row:
    if not header:
        return []
    grid, unnamed, names = shape.grid, shape.options.unnamed, names_in(shape, header)
    if not any(names):
        raise InputError(f"header is {header}, but there are no names in that row.")
    short = max(shape.used, default=0) + 1 - len(names)
    # R leaves out the name of its quoted, distinct row labels.
    labels = {row[0] for row in shape.sample if not re.match(r"\d+\D\d", row[0])}
    as_r_writes = short == 1 and grid.line(first)[:1] == '"' and len(labels) == len(shape.sample)
    if short > 0 and not (unnamed or as_r_writes):
        counts = f"{len(names)} names for {len(names) + short} columns"
        answers: Answers = {f"an unnamed {e} column": {"unnamed": e} for e in ("last", "first")}
        answers[f"no names, and data from row {first}"] = {"header": 0, "first_row": first}
        raise Ambiguous(f"The header, {grid.show(header)}, has {counts}.", answers)
    shape.width = max(shape.width, len(names))
    return names if unnamed == "last" else [""] * short + names


def _ask_about_cells(shape: Shape, columns: list[Column], blanks: list[int]) -> None:
    # A gap is saved as empty cells. An empty line, or one among named rows, is spacing.
    is_named = any(shape.pattern(row)[:1].isalpha() for row in shape.sample[1:])
    gaps, kinds = [n for n in blanks if len(shape.grid[n]) > 1], dict(shape.options.kinds)
    if gaps and not (is_named or shape.options.blank_rows):
        answers: Answers = {"a gap": {"blank_rows": "keep"}, "spacing": {"blank_rows": "drop"}}
        raise Ambiguous(f"Blank row {gaps[0]:,} could be a gap in a series, or spacing.", answers)
    if unknown := kinds.keys() - {column.title for column in columns}:
        raise InputError(f"kinds names {quoted(min(unknown))}, which is not a column.")
    if flagged := {column.title: column.flagged for column in columns if column.flagged}:
        ways = {"numbers without their flags": "number", "text": "text"}
        answers = {
            way: {"kinds": kinds | dict.fromkeys(flagged, kind)} for way, kind in ways.items()
        }
        raise Ambiguous(f"Some numbers have flags, as in {quoted(min(flagged.values()))}.", answers)


def _left_out(grid: Grid, where: str, rows: list[int]) -> list[str]:
    rows = [n for n in rows if any(grid[n])]
    more = f" and {len(rows) - 3} more" if len(rows) > 3 else ""
    return [f"Left out {where}: {'; '.join(map(grid.show, rows[:3]))}{more}."] if rows else []
