"""Propose where a table starts: its header, and its first row of data."""

import re

import numpy as np

from .grid import COMMENT, Row, Shape, filled
from .numerals import is_number, to_number
from .options import SPACES, Ambiguous, Answers

_REACH = 5000  # rows that are searched for the first sample
_UNIT = re.compile(
    r"[(\[]\D*\d?[)\]]|[%°$€£].{0,3}|\D{1,5}/\S{1,5}|[Uu]nits?:?|[-=_+ ]*|pp[mb]|lbs?|ft|in|[KCF]"
    r"|[kcmdhµμun]?(m|g|s|l|L|V|A|W|N|J|Hz|Pa|mol|bar)[23²³]?|sec|min|h|hr|yr|deg ?[CF]?|USD|EUR"
    r"|(second|minute|hour|day|year|gram)s"
)
_NAME = re.compile(r"(?i)(.*[ _])?(sample|id|name|label|wave\w+|time|date|subject|country|gene)s?")


def propose_top(shape: Shape) -> tuple[int, int]:
    """The header is the fullest row of words above the first sample, if that leaves no doubt."""
    grid, given, first = shape.grid, shape.options.header, shape.options.first_row
    reach = range((given or 0) + 1, min(shape.options.last_row or grid.size, _REACH) + 1)
    full = (n for n in reach if filled(grid[n]) >= min(3, len(shape.regular)))
    samples = (n for n in full if shape.is_sample(grid[n]) and not shape.words(grid[n]))
    start = first or next(samples, 0) or next((n for n in reach if shape.is_wide(grid[n])), 1)
    above = [n for n in range(reach.start, start) if any(grid[n])]
    ranks = {n: _rank(shape, n, start) for n in above if _could_name(shape, n, n == above[-1])}
    header = max(ranks, key=ranks.__getitem__, default=0) if given is None else given
    if first:
        return header, first
    if given is None and filled(grid[header]) < filled(grid[start]) and _is_names(shape, start):
        return start, start + 1
    partial = [n for n in above if shape.could_be_sample(grid[n])]
    if not header:
        return 0, min([*partial, start])
    first, below = header + 1, [n for n in above if n > header and not COMMENT.match(grid.line(n))]
    while below and _is_units(shape, grid[below[0]]):
        first = below.pop(0) + 1
    odd = [n for n in below if shape.is_wordy(grid[n])]
    numbered = [n for n in above if n < header and sum(map(is_number, grid[n][:3])) > 1]
    is_sure = given or (ranks[header][0] and not numbered[2:])
    if is_sure and not odd:
        return header, first

    # The data start below all the odd rows, or at one that has a mark such as "lost" for a value.
    start = next((n for n in partial if n > max([header, *odd])), start)
    alike = [n for n in odd if len({*shape.words(grid[n])}) == 1 or shape.is_familiar(grid[n])]
    readings = [(header, n) for n in [start, *(alike or odd * (len(odd) == 1))[:2]]]
    readings += [(n, start) for n in odd[-3:] if ranks.get(n, ()) >= ranks.get(header, (True,))]
    readings += [] if is_sure or numbered else [(0, header if shape.fits(grid[header]) else start)]
    answers: Answers = {}
    for h, n in readings:
        names = f"names in {grid.show(h)}" if h else "no names"
        answers[f"{names}, and data from row {n}"] = {"header": h, "first_row": n}
    for n in numbered[:1]:
        answers[f"the table from row {n}"] = {"first_row": n, "last_row": numbered[-1]}
    doubtful = grid.show(odd[0] if is_sure else [*numbered, header][0])
    raise Ambiguous(f"Near the top, {doubtful} could be names, a sample or a heading.", answers)


def names_in(shape: Shape, n: int) -> Row:
    """Row n as names, without the comment sign that NumPy and MATLAB put before a header."""
    row = shape.grid[n]
    row = row[1:] if shape.grid.separator == SPACES and row[:1] in (["#"], ["%"]) else row
    return [re.sub(r"^[#%] +", "", cell) for cell in row[:1]] + row[1:]


def _could_name(shape: Shape, n: int, is_last: bool) -> bool:
    row, line = names_in(shape, n) or [""], shape.grid.line(n)
    if COMMENT.match(line) or (shape.grid.separator == SPACES and len(row) != shape.width):
        is_sentence = re.fullmatch(r"\W*[A-Z]\w*( [a-z]+)+\.?", line)
        if is_sentence or not is_last or (COMMENT.match(line) and len(row) != shape.width):
            return False
    wide = shape.is_wide(row) or (not row[0] and filled(row) == len(shape.regular) - 1)
    unnumbered = not (shape.values(row) or (row[0] and shape.numeric))
    return wide and bool(shape.words(row) or _are_steps(shape.values(row)) or unnumbered)


def _rank(shape: Shape, n: int, start: int) -> tuple[int, ...]:
    """Whether it is plainly names; how many; whether it is units or prose; whether set apart."""
    grid, row, words = shape.grid, names_in(shape, n), shape.words(shape.grid[n])
    named = shape.is_wordy(row) and not shape.is_familiar(row) and len(set(words)) >= len(words[:2])
    in_line = grid.separator != SPACES or '"' in grid.line(n) or len(grid[n]) == shape.width
    is_plain = in_line and (named or not row[0] or _are_steps(shape.values(row)))
    is_prose = shape.is_remark(row) or (", " in grid.line(n) and ", " not in grid.line(start))
    gives_way = 2 * _is_units(shape, row) + (is_prose or any(row[shape.width :]))
    return is_plain, filled(row[1 : shape.width]), -gives_way, n > 1 and not any(grid[n - 1])


def _is_units(shape: Shape, row: Row) -> bool:
    """Or a rule under the names."""
    cells = [row[j] for j in shape.labels[:1] + shape.numeric if j < len(row) and row[j]]
    units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
    return 2 * units > len(cells) and not shape.values(row) and not shape.is_familiar(row)


def _are_steps(cells: Row) -> bool:
    """Whether they are years, or 0, 1, 2 as pandas names columns."""
    numbers = [int(cell) if cell.isdecimal() and len(cell) < 5 else -1 for cell in cells]
    years = all(1700 < n < 2200 for n in numbers) and abs(sum(np.sign(np.diff(numbers)))) + 1
    return len(cells) > 1 and (years == len(cells) or numbers == list(range(len(numbers))))


def _is_names(shape: Shape, n: int) -> bool:
    """Whether the first row that looks like a sample is a header, as “Sample, 400.5, 410.5” is."""
    row, rest = shape.grid[n], [each for each in shape.sample if each != shape.grid[n]]
    if not shape.numeric:  # in a table of text, names are what doesn't come up again
        return not set(row) <= {cell for each in shape.sample[1:] for cell in each}
    if not shape.values(row) or not rest or shape.is_familiar(row) or len(row) != shape.width:
        return False
    cells = [[each[j].replace(",", ".") for j in shape.numeric[:30]] for each in [row, *rest]]
    table = np.vectorize(to_number)(cells, ".")
    low, high = np.fmin.reduce(table[1:]), np.fmax.reduce(table[1:])
    far = ((table[0] < 2 * low - high) | (table[0] > 2 * high - low)).mean() > 0.5
    corner = not row[0] and all(each[0] for each in rest)
    steps = _are_steps(shape.values(row)) and not any(_are_steps(shape.values(r)) for r in rest)
    many, years = table.shape[1] > 2, table[0, 0] > 0
    if steps and (corner or (years and (far or many)) or (many and (table[1:] % 1 > 0).any())):
        return True
    named = any(_NAME.fullmatch(row[j]) for j in shape.labels) or not any(map(is_number, row))
    if corner or named or (rest[4:] and (far or steps or all(map(shape.is_familiar, rest[:10])))):
        answers: Answers = {"names": {"header": n}, "values": {"header": 0, "first_row": n}}
        raise Ambiguous(f"The numbers in {shape.grid.show(n)} could be names or values.", answers)
    return False
