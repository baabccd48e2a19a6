"""Propose where a table starts: its header, and its first row of data."""

import re
from dataclasses import replace

import numpy as np

from .grid import COMMENT, Row, cells_at, filled
from .numerals import is_number, to_number
from .options import SPACES, Ambiguous, Answers
from .shape import Shape

_REACH = 5000  # rows that are searched for the first sample
_UNIT = re.compile(
    r"[(\[]\D*\d?[)\]]|[%°$€£].{0,3}|\D{1,5}/\S{1,5}|[Uu]nits?:?|[-=_+: ]*|pp[mb]|lbs?|ft|in|[KCF]"
    r"|[kcmdhµμun]?(m|g|s|l|L|V|A|W|N|J|Hz|Pa|mol|bar)[23²³]?|sec|min|h|hr|yr|deg ?[CF]?|USD|EUR"
    r"|(second|minute|hour|day|year|gram)s"
)
_NAME = re.compile(r"(?i)(.*[ _])?(sample|id|name|label|wave\w+|time|date|subject|country|gene)s?")


def propose_top(shape: Shape) -> tuple[int, int]:
    """The header is the fullest row of words above the first sample, if that leaves no doubt."""
    grid, header, first = shape.grid, shape.options.header, shape.options.first_row
    top = _first_sample(shape)
    start = first or top
    above = [n for n in range((header or 0) + 1, start) if any(grid[n])]
    if header is None:
        heads = [n for n in above if _could_name(shape, n, is_last=n == above[-1])]
        header = max(heads, key=lambda n: _rank(shape, n, start), default=0)
        is_fuller = filled(grid[top]) > filled(grid[header])
        if is_fuller and (not first or top < first) and _is_names(shape, top):
            return propose_top(Shape(grid, replace(shape.options, header=top)))
    if first or not header:
        return header, first or next((n for n in above if shape.could_be_sample(grid[n])), start)

    first = header + 1
    between = [n for n in above if n > header and not COMMENT.match(grid.line(n))]
    while between and _is_units(shape, grid[between[0]]):
        first = between.pop(0) + 1
    odd = [n for n in between if shape.is_muddled(grid[n])]
    # Rows of numbers above the header may be a table of their own.
    earlier = [n for n in above if n < header and sum(map(is_number, grid[n][:3])) > 1]
    is_sure = shape.options.header or (_is_plainly_names(shape, header) and len(earlier) < 3)
    if is_sure and not odd:
        return header, first

    partial = [n for n in between if n > max(odd, default=0) and shape.could_be_sample(grid[n])]
    start = min([start, *partial])
    # A row of words may be a sample, with a mark such as "lost" for each value.
    marked = [n for n in odd if len({*shape.words(grid[n])}) == 1 or shape.is_familiar(grid[n])]
    wide = [n for n in odd if shape.is_wide(grid[n])]
    readings = [(header, n) for n in [start, *(odd if len(odd) == 1 else marked[:2])]]
    readings += [(n, start) for n in wide[-3:] if _is_plainly_names(shape, n)]
    is_like_data = shape.fits(grid[header]) and not (is_sure or earlier)
    readings += [(0, start), (0, header)] if is_like_data else [(0, start)]
    answers: Answers = {}
    for head, n in readings:
        names = f"names in {grid.show(head)}" if head else "no names"
        answers[f"{names}, and data from row {n}"] = {"header": head, "first_row": n}
    for n in earlier[:1]:
        answers[f"the table from row {n}"] = {"first_row": n, "last_row": earlier[-1]}
    doubtful = grid.show(odd[0] if is_sure else [*earlier, header][0])
    raise Ambiguous(f"Near the top, {doubtful} could be names, a sample or a heading.", answers)


def _first_sample(shape: Shape) -> int:
    grid, options = shape.grid, shape.options
    reach = range((options.header or 0) + 1, min(options.last_row or grid.size, _REACH) + 1)
    for n in reach:
        is_full = filled(grid[n]) >= min(3, len(shape.used))  # unlike “Samples, 12”
        if is_full and shape.is_sample(grid[n]) and not shape.words(grid[n]):
            return n
    return next((n for n in reach if shape.is_wide(grid[n])), 1)


def names_in(shape: Shape, n: int) -> Row:
    """Row n as names, without the comment sign that NumPy and MATLAB put before a header."""
    row = shape.grid[n]
    if shape.grid.separator == SPACES and row[:1] in (["#"], ["%"]):
        return row[1:]
    return [re.sub(r"^# +(?!of )", "", cell) for cell in row[:1]] + row[1:]


def _could_name(shape: Shape, n: int, is_last: bool) -> bool:
    row, line = names_in(shape, n) or [""], shape.grid.line(n)
    is_comment = COMMENT.match(line)
    is_out_of_line = len(row) != shape.width or (shape.width == 1 and " " in row[0])
    # Any text splits into cells at its spaces, and a comment may hold anything.
    if is_comment or (shape.grid.separator == SPACES and is_out_of_line):
        is_sentence = re.fullmatch(r"\W*[A-Z]\w*( [a-z]+)+\.?", line)
        if is_sentence or not is_last or (is_comment and is_out_of_line):
            return False
    row = [row[0] or "corner", *row[1:]]  # the cell above the row labels may be empty
    return shape.is_wide(row) and bool(shape.words(row) or not shape.numeric)


def _is_plainly_names(shape: Shape, n: int) -> bool:
    grid, row, line = shape.grid, names_in(shape, n), shape.grid.line(n)
    is_prose = COMMENT.match(line) or ('"' not in line and len(row) != shape.width)
    if (is_prose and grid.separator == SPACES) or shape.is_familiar(row) or is_number(grid[n][0]):
        return False
    is_one_mark = len({*shape.words(row)}) == 1 < len(shape.words(row))
    return not any(row[:1]) or (shape.is_muddled(row) and not is_one_mark)


def _rank(shape: Shape, n: int, start: int) -> tuple[int, ...]:
    grid, row = shape.grid, names_in(shape, n)
    is_prose = ", " in grid.line(n) and ", " not in grid.line(start)
    is_set_apart = n > 1 and not any(grid[n - 1])
    return filled(row[1 : shape.width]), not _is_units(shape, row), not is_prose, is_set_apart


def _is_units(shape: Shape, row: Row) -> bool:
    """Or a rule under the names."""
    cells = [cell for cell in cells_at(row, shape.labels[:1] + shape.numeric) if cell]
    units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
    return 2 * units > len(cells) and not shape.values(row) and not shape.is_familiar(row)


def _is_names(shape: Shape, n: int) -> bool:
    """Whether the first row that looks like a sample is a header, as “Sample, 400.5, 410.5” is."""
    row, rest = shape.grid[n], [each for each in shape.sample if each != shape.grid[n]]
    if not shape.numeric:  # in a table of text, names are what doesn't come up again
        return not (shape.is_familiar(row) or any(shape.grid[m] == row for m in range(n + 1, 1000)))
    if not shape.values(row) or not rest or shape.is_familiar(row) or len(row) != shape.width:
        return False
    cells = [[each[j].replace(",", ".") for j in shape.numeric[:30]] for each in [row, *rest]]
    table = np.vectorize(to_number)(cells, ".")
    table = table[:, ~np.isnan(table[0])]
    top, low, high = table[0], np.fmin.reduce(table[1:]), np.fmax.reduce(table[1:])
    is_far = np.mean((top < 2 * low - high) | (top > 2 * high - low)) > 0.5 if len(top) else False
    in_order = abs(np.sign(np.diff(table)).sum(axis=1)) == len(top) - 1
    is_scale = len(top) > 3 and in_order[0] and not in_order[1:].any()  # as doses are
    has_corner = not row[0] and all(each[0] for each in rest)
    # Years, or 0, 1, 2 as pandas names columns. But counts may start so, and weights be years.
    all_years = [all(1700 < year < 2200 and year % 1 == 0 for year in each) for each in table]
    is_years = len(top) > 1 and in_order[0] and all_years[0] and not any(all_years[1:])
    is_count = len(top) > 1 and shape.values(row) == [*map(str, range(len(top)))]
    if is_years and (is_far or has_corner or len(top) > 2):
        return True
    if is_count and (has_corner or (len(top) > 2 and (table % 1 > 0).any())):
        return True
    is_named = _NAME.fullmatch(shape.pattern(row)) or not len(top)
    stands_out = is_far or is_scale or is_count or all(map(shape.is_familiar, rest[:10]))
    if has_corner or is_named or (stands_out and len(rest) > 4):
        as_values = {"header": 0, "first_row": shape.options.first_row or n}
        answers: Answers = {"names": {"header": n}, "values": as_values}
        raise Ambiguous(f"The numbers in {shape.grid.show(n)} could be names or values.", answers)
    return False
