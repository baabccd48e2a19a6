"""A file as numbered rows of cells."""

import re
from typing import Any, Protocol

import numpy as np

from .options import quoted

Row = list[str]

# Excel's errors are no comments, nor are cells such as #1001, #E3BAD1 and @ann.
COMMENT = re.compile(r'[#@](?![A-Z/0]+[!?]|N/A|\w+([,;\t"]|$)|[\dA-F]{4,}\b)|%\s|//|!')


class RowsMoved(Exception):
    """The grid has numbered its rows afresh."""


class Grid(Protocol):
    size: int  # the rows are 1 to size
    found: dict[str, Any]  # the options that opening the file has settled
    separator: str = ""  # a sheet has none

    def written(self, n: int) -> Row:
        """The cells of row n, exactly as the file has them."""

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
            spread = np.unique(np.linspace(first, last, count).astype(int)).tolist()
            rows = [n for n in spread if first <= n <= last and self.line(n).strip(" \t,;")]
            plain = [n for n in rows if not COMMENT.match(self.line(n).lstrip(' "'))]
            if len(plain) > 9:
                break
        return plain or rows


def cells_at(row: Row, places: list[int]) -> Row:
    return [row[j] for j in places if j < len(row)]


def filled(row: Row) -> int:
    return sum(map(bool, row))


def label(row: Row) -> str:
    return next(filter(None, row), "")
