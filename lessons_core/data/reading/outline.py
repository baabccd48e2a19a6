"""Find the table among the rows of a file: below any title, and above any totals and footnotes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from .numerals import MISSING, is_number, is_text
from .options import Ambiguous, quoted

Row = list[str]  # stripped cells

HEAD_ROWS, TAIL_ROWS = 400, 40  # how far from each end the table's edges are looked for

_UNIT = re.compile(
    r"[(\[].*[)\]]|[%°$€£].{0,3}|\S{1,5}/\S{1,5}|units?|[kcmµμn]?(m|g|s|l|L|V|A|W|Hz|Pa|mol)[23²³]?"
    r"|sec|min|h|hr|yr|deg ?[CF]?|K|ppm|lbs?|ft|in|USD|EUR|(second|minute|hour|day|year|gram)s"
)
_SUMMARY = re.compile(
    r"(grand )?(totals?|sum|mean|average|avg|median|std|sd|summe|gesamt|mittelwert|moyenne)\W*",
    re.IGNORECASE,
)
_SPOILED_NUMBER = re.compile(r"^\W*\d|\d[.,．]\d|^(about|approx|ca)\b")
_REMARK = re.compile(r"[#*†©(%]|.*:( |$)|(source|note|generated|exported|end of)s?\b", re.I)


@dataclass
class Outline:
    """Where a table starts. `numeric` lists the columns that mostly hold numbers."""

    width: int
    numeric: list[int]
    first: int = 0  # the index of the first row below the header and units
    names: Row | None = None
    notes: list[str] = field(default_factory=list)

    def texts(self, row: Row) -> int:
        """How many of the row's cells have text where a number belongs."""
        return sum(is_text(row[j]) for j in self.numeric if j < len(row))

    def numbers(self, row: Row) -> list[str]:
        return [row[j] for j in self.numeric if j < len(row) and is_number(row[j])]

    def is_wide(self, row: Row) -> bool:
        return _filled(row) >= max(min(2, self.width), self.width / 2)

    def is_data(self, row: Row) -> bool:
        return self.is_wide(row) and bool(self.numbers(row)) and not self.texts(row)


def outline(head: Sequence[Row], header: int | None, spaced: bool = False) -> Outline:
    """From a file's first rows. In a `spaced` file, each word of a title has become a cell."""
    table = _survey(head[header or 0 :] or head)
    if header and (header > len(head) or not any(head[header - 1])):
        raise ValueError(f"header is {header}, but there are no names in that row.")
    start = _first_data(table, head, spaced)
    above = [i for i in range(start) if any(head[i])]
    if header is None:
        header = _find_header(table, head, above, start, spaced)
    if header:
        table.names, table.first = head[header - 1], header
        below = next((i for i in above if i >= header), None)
        if below is not None and _is_units(table, head[below]):
            table.notes.append(f"Left out the units, {_shown(head[below])}.")
            table.first = below + 1
    else:  # sparse rows just above the first full one are data too
        table.first = start
        for i in reversed(above):
            row = head[i]
            is_title = _is_remark(row) or (table.texts(row) and not table.numbers(row))
            if is_title or len(row) != len(head[start]):
                break
            if not (table.is_wide(row) or (table.numbers(row) and i == table.first - 1)):
                break
            table.first = i
    if titles := [i for i in above if i < (header - 1 if header else table.first)]:
        more = f" and {len(titles) - 1} more" * (len(titles) > 1)
        table.notes.insert(0, f"Left out the line {_shown(head[titles[0]])}{more} above the table.")
    return table


def footer_length(table: Outline, tail: Sequence[Row]) -> int:
    """How many of the last rows are totals, remarks or blank. Adds them to the table's notes."""
    end = len(tail)
    for i in reversed(range(len(tail))):
        row = tail[i]
        if any(row) and not _is_footer(table, row, tail[:i]):
            break
        end = i
    table.notes += [f"Left out {_shown(row)} below the table." for row in tail[end:] if any(row)]
    return len(tail) - end


def _is_footer(table: Outline, row: Row, before: Sequence[Row]) -> bool:
    if not table.numeric or not before:
        return False
    label = next(cell for cell in row if cell)
    if _SUMMARY.fullmatch(label):  # unless it is a category, or a name in a row full of other text
        repeated = any(label in other for other in before)
        return not repeated and sum(map(is_text, row)) == 1
    if not is_text(label) or (len(label) < 12 and _SPOILED_NUMBER.match(label)):
        return False
    model = next((other for other in reversed(before) if table.is_data(other)), row)
    if len(row) == len(model) and table.is_data(row):
        return False
    if _is_remark(row) and (_filled(row) == 1 or table.texts(row) or len(row) != len(model)):
        return True
    set_apart = not any(before[-1]) or (_filled(before[-1]) == 1 < table.width and len(label) > 25)
    if _filled(row) > 1:
        return set_apart and bool(table.texts(row)) and not table.numbers(row)
    return set_apart or (table.width > 1 and (bool(table.texts(row)) or len(row) < len(model)))


def _survey(head: Sequence[Row]) -> Outline:
    """Judge the columns by the rows that hold numbers, and the later of those."""
    rows = [row for row in head if any(row)]
    if not rows:
        raise ValueError("It is empty.")
    numbered = [row for row in rows if any(map(is_number, row))]
    plain = [row for row in numbered if not (_is_remark(row) or _SUMMARY.fullmatch(row[0]))]
    numbered = plain or numbered
    body = numbered[len(numbered) // 3 :] if len(numbered) * 10 >= len(rows) else rows
    body = body[:: 1 + len(body) * max(map(len, body)) // 5000]
    width, numeric = 0, []
    for j in range(max(map(len, body))):
        cells = [row[j] for row in body if j < len(row) and row[j]]
        width += bool(cells) and 2 * sum(j < len(row) for row in body) >= len(body)
        if sum(map(is_number, cells)) > sum(map(is_text, cells)):
            numeric.append(j)
    return Outline(width, numeric)


def _first_data(table: Outline, head: Sequence[Row], spaced: bool) -> int:
    found = [i for i, row in enumerate(head) if table.is_data(row)]
    if not found:  # a table of text: its first full row is all there is to go by
        wide = (i for i, row in enumerate(head) if table.is_wide(row) and not _is_remark(row))
        return next(wide, 0)
    # Settings such as "Samples, 120" pass for data, until a header turns up below them.
    headed = any(map(table.texts, head[: found[0]][-1:]))
    for i in range(found[0], 0 if headed else min(found[-1], 30)):
        row = head[i]
        if i in found and not (_filled(row) == 2 and is_text(row[0])):
            break
        is_heading = table.texts(row) == len(table.numeric) and table.is_wide(row)
        if is_heading and (table.width > 2 or not any(head[i - 1])):
            return next(j for j in found if j > i)
    length = len(head[found[len(found) // 2]])
    return next(
        i
        for i in found
        if len(head[i]) == length or not (_is_remark(head[i]) or (spaced and is_text(head[i][0])))
    )


def _find_header(
    table: Outline, head: Sequence[Row], above: list[int], start: int, spaced: bool
) -> int:
    """The number of the row that names the columns, counting from 1, or 0."""
    if not table.numeric:  # in a table of text, names are what doesn't come up again
        repeats = all(
            any(cell in row[j : j + 1] for row in head[start + 1 :])
            for j, cell in enumerate(head[start])
        )
        return 0 if repeats else start + 1
    rows = [i for i in above if _could_name(table, head[i], len(head[start]), spaced)]
    if not rows:
        return start + 1 if _numbers_are_names(table, head, start) else 0
    if wordy := [i for i in rows if table.texts(head[i]) > len(table.numbers(head[i]))]:
        return _among_rows_of_text(table, head, wordy) + 1
    first = head[rows[0]]  # as in "wavelength, 400, 410", or values with a slip among them
    if is_text(first[0]) and not _SPOILED_NUMBER.search(first[0]):
        return rows[0] + 1
    if _counts_up(table.numbers(first)):
        return rows[0] + 1
    raise _header_or_data(head, rows[0])


def _among_rows_of_text(table: Outline, head: Sequence[Row], rows: list[int]) -> int:
    """The header may have titles above it, and units or unusable values below it."""
    last = top = rows[-1]
    lower = head[last]
    while top - 1 in rows and not _is_remark(head[top - 1]):
        if _filled(head[top - 1]) < _filled(lower):
            break
        top -= 1
    if top == last:
        return last
    if _is_units(table, lower) and len("".join(lower)) > 1:  # one letter is rather a name
        return last - 1
    if table.width == 1 and not _SPOILED_NUMBER.search("".join(lower)):
        return last
    if table.texts(lower) > 1 and top == last - 1:
        return last
    raise Ambiguous(
        "More than one row could be the one that names the columns.",
        "header",
        {f"row {i + 1}, {_shown(head[i])}": i + 1 for i in (top, last)},
    )


def _could_name(table: Outline, row: Row, length: int, spaced: bool) -> bool:
    if spaced and table.width > 1:
        fits = length - 1 <= len(row) - (row[0] in "#%") <= length
        return fits and bool(table.texts(row))
    if 2 * len(row) < length or (_is_remark(row) and row[0].endswith(":")):
        return False
    return bool(table.texts(row)) and (table.is_wide(row) or not row[0])


def _is_units(table: Outline, row: Row) -> bool:
    if table.numbers(row):
        return False
    if _filled(row) > 1 and not "".join(row).strip("-=_"):  # no units, or a rule under the names
        return True
    cells = [row[j] for j in table.numeric if j < len(row) and row[j] not in MISSING]
    units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
    return bool(cells) and (2 * units > len(cells) or len(set(cells)) < len(cells))


def _numbers_are_names(table: Outline, head: Sequence[Row], start: int) -> bool:
    """Whether a first row such as 0, 1, 2 or 2019, 2020 names the columns."""
    row, rest = head[start], [row for row in head[start + 1 :] if any(row)]
    numbers, others = table.numbers(row), [table.numbers(row) for row in rest]
    if not rest or not _counts_up(numbers) or (len(numbers) > 2 and _counts_up(others[0])):
        return False
    if not row[0] and all(other[0] for other in rest):  # the blank corner above an index
        return True
    below = [cell for other in others for cell in other]
    years = all(1800 <= int(cell) <= 2100 for cell in numbers)
    if years and len(numbers) > 1:
        return not any(cell.isdigit() and 1800 <= int(cell) <= 2100 for cell in below[:6])
    stands_out = numbers[0] in "01" and not any(map(str.isdigit, below))
    if stands_out and len(numbers) > 2:
        return True
    if (stands_out and numbers[0] == "0" and len(rest) > 5) or len(numbers) > 3:
        raise _header_or_data(head, start)
    return False


def _counts_up(cells: Row) -> bool:
    if not all(cell.isdecimal() and len(cell) < 9 for cell in cells):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(cells)}
    return cells == ["0"] or (len(steps) == 1 and min(steps) > 0)


def _header_or_data(head: Sequence[Row], i: int) -> Ambiguous:
    return Ambiguous(
        f"Row {i + 1}, {_shown(head[i])}, could be the names of the columns or the first values.",
        "header",
        {"names": i + 1, "values": 0},
    )


def _is_remark(row: Row) -> bool:
    return bool(_REMARK.match(next((cell for cell in row if cell), "")))


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _shown(row: Row) -> str:
    return quoted(" ".join(row))
