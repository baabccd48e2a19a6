"""A file as numbered rows of cells, and what the rows of its table look like."""

import re
from collections import Counter
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ...errors import InputError
from .numerals import MISSING, is_number, is_value, is_word, possible_marks, to_number
from .options import SPACES, Options, check_shape, quoted

Row = list[str]

COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A|NV)|%\s|//|!")  # but not Excel's errors
_REMARK = re.compile(r"(?i)[*†]+ ?\w|©|.*\w:( |$)|\w+ ?=|(source|note|generated|exported)s?\W")


class Grid(Protocol):
    size: int  # the rows are 1 to size
    found: dict[str, Any]  # the options that opening the file has settled
    separator: str = ""  # a sheet has none

    def written(self, n: int) -> Row:
        """The cells of row n, exactly as the file has them."""

    def parse(self, rows: np.ndarray, types: list[Any], mark: str) -> pd.DataFrame:
        """These rows, with NaN for an empty cell. A column with no type may come as numbers."""

    def __getitem__(self, n: int) -> Row:
        return [cell.strip() for cell in self.written(n)] if 0 < n <= self.size else []

    def line(self, n: int) -> str:
        return "\t".join(self[n])

    def show(self, n: int) -> str:
        return f"row {n:,}, {quoted(' '.join(self[n]))}"

    def sample(self, first: int, last: int | None) -> list[int]:
        """Rows from all over the range, without blanks, or comments while others remain."""
        last = min(last or self.size, self.size)
        for count in (60, 6000):  # more, where the table is a small part of the file
            rows = np.unique(np.linspace(first, last, count * (first <= last)).astype(int)).tolist()
            rows = [n for n in rows if self.line(n).strip(" \t,;")]
            if len(plain := [n for n in rows if not COMMENT.match(self.line(n).lstrip(' "'))]) > 9:
                break
        return plain or rows


def filled(row: Row) -> int:
    return sum(map(bool, row))


def label(row: Row) -> str:
    return next(filter(None, row), "")


class Shape:
    """The usual row, judged from a sample that is spread over the file."""

    def __init__(self, grid: Grid, options: Options) -> None:
        self.grid, self.options, self.kinds = grid, options, dict(options.kinds or {})
        self.missing: list[Any] = [*map(str, options.missing or ())]
        self.missing += [to_number(mark, ".") for mark in self.missing if is_number(mark)]
        self.skip, self.keep = [*(options.skip or ())], [*(options.keep or ())]
        first = options.first_row or (options.header or 0) + 1
        rows = [*filter(any, map(grid.__getitem__, grid.sample(first, options.last_row)))]
        if not rows:
            raise InputError("It has no rows of data." if first > 1 else "It is empty.")
        check_shape(1, max(map(len, rows)))
        valued = [row for row in rows if any(map(is_value, row))]
        rows = valued if 5 * len(valued) >= len(rows) else rows
        self.width = Counter(map(len, rows[len(rows) // 3 :][::-1])).most_common(1)[0][0]
        self.sample = [row for row in rows if len(row) == self.width]
        cells = dict(enumerate(zip(*self.sample[len(self.sample) // 4 :], strict=True)))
        self.regular = [j for j, c in cells.items() if 2 * filled([*c]) >= len(c)]
        self.numeric = [j for j, c in cells.items() if sum(map(is_value, c)) > sum(map(is_word, c))]
        self.labels = sorted(set(self.regular) - set(self.numeric))
        self.numbers = {j: [r[j] for r in self.sample if is_number(r[j])] for j in self.numeric}
        seen = {each[0] for each in map(possible_marks, self.numbers.values()) if len(each) == 1}
        self.known_mark = options.decimal or (seen.pop() if len(seen) == 1 else None)
        self.mark = self.known_mark or ("," if grid.separator == ";" else ".")

    def values(self, row: Row) -> Row:
        return [row[j] for j in self.numeric if j < len(row) and is_value(row[j])]

    def words(self, row: Row) -> Row:
        """The text that the row has where numbers belong."""
        return [row[j] for j in self.numeric if j < len(row) and is_word(row[j])]

    def fits(self, row: Row) -> bool:
        """A row may stop before columns of text, such as remarks, but no number may go astray."""
        least = self.width if self.grid.separator == SPACES else max(self.numeric, default=0) + 1
        return len(row) >= least and not any(row[self.width :])

    def is_wide(self, row: Row) -> bool:
        return filled(row) >= max(min(2, len(self.regular)), len(self.regular) / 2, 1)

    def is_wordy(self, row: Row) -> bool:
        return len(self.words(row)) > len(self.values(row))

    def is_sample(self, row: Row) -> bool:
        has_values = self.values(row) and self.could_be_sample(row[: self.width])
        return self.is_wide(row) and bool(has_values or not (self.numeric or self.is_remark(row)))

    def could_be_sample(self, row: Row) -> bool:
        evidence = self.values(row) or self.is_familiar(row) or MISSING.issuperset(row)
        return bool(evidence) and self.fits(row) and not (self.is_wordy(row) or self.is_remark(row))

    def is_familiar(self, row: Row) -> bool:
        """Whether its label is another row's but for digits, as with S1 and S20, or two dates."""
        j = self.labels[0] if self.labels else len(row)
        others = (re.sub(r"\d+", "0", other[j]) for other in self.sample if other != row)
        return any(row[j : j + 1]) and re.sub(r"\d+", "0", row[j]) in others

    def is_remark(self, row: Row) -> bool:
        """Whether it starts as a comment or a footnote does, with no numbers to say otherwise."""
        marked = COMMENT.match(label(row)) or _REMARK.match(label(row))
        whole = self.fits(row) and len(self.values(row)) > 1 and not self.words(row)
        return bool(marked and not whole and not self.is_familiar(row))
