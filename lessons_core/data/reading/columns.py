"""The rows of data as columns of numbers or of text."""

import re
from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from .grid import Row, Shape
from .numerals import CODE, FLAG, FLAGGED, MISSING, is_number, possible_marks, to_number
from .options import Ambiguous, quoted
from .text import Text

_MEASURE = re.compile(r"(?i)\W{0,3}((?!\d+\.\d\d?\.)\d[\d.,'’\s]*(e[-+−]?\d+)?\D{0,5}|inf\w*)")
_CODE_IN_SHEET = re.compile(rf"{CODE.pattern}|\d+[eE]\d+")  # text such as 1E1 was meant as text


class Column:
    """`values` is what the table gets, and a `note` warns someone who expects numbers."""

    def __init__(self, shape: Shape, title: str, cells: pd.Series) -> None:
        self.title, self.mark, self.note, self.flagged = title, shape.mark, "", ""
        kind, missing = shape.kinds.get(title), shape.missing
        self.values, self.cells = cells.mask(cells.isin(missing)) if missing else cells, list[Any]()
        if cells.dtype.kind in "iuf" and kind != "text":
            return
        # Each distinct cell is looked at once. An empty one has the code −1.
        self.codes, distinct = pd.factorize(self.values)
        tidy = [*map(str.strip if shape.grid.separator else _from_sheet, distinct.tolist())]
        self.cells = (["" if v in missing else v for v in tidy] if missing else tidy) + [""]
        some = [str(v) for v in self.cells[:200] if v not in MISSING]
        looks_numeric = 5 * sum(bool(_MEASURE.fullmatch(v)) for v in some) >= max(1, len(some))
        if kind == "text" or not ((kind or looks_numeric) and self._convert(shape, bool(kind))):
            text = [f"{v:.15g}" if type(v) is float else v or np.nan for v in self.cells]
            self.values = pd.Series(pd.Series(text).array.take(self.codes), copy=False)

    def _convert(self, shape: Shape, insisted: bool) -> bool:
        """Make the values numbers, if all of them are or the caller has insisted."""
        written = [v for v in self.cells if type(v) is str and v not in MISSING]
        odd = [v for v in written if not is_number(v)]
        if insisted:
            self.cells = [FLAG.sub("", v) if type(v) is str else v for v in self.cells]
            written = [v for v in self.cells if type(v) is str and is_number(v)]
            self.note = "is numbers now: flags are dropped, and other text is missing" * bool(odd)
        elif odd:
            row = np.argmax(self.codes == self.cells.index(odd[0])) + 1
            self.note = f"is kept as text: row {row:,} of the table has {quoted(odd[0])}"
            self.flagged = odd[0] if odd != written and all(map(FLAGGED.fullmatch, odd)) else ""
            return False
        elif any(map((CODE if shape.grid.separator else _CODE_IN_SHEET).fullmatch, written)):
            return False
        marks, marked = possible_marks(written), [v for v in written if "." in v or "," in v]
        if not (marks or insisted):
            self.note = "is kept as text: it mixes decimal marks or currencies"
            return False
        # 950 beside 1,250 looks more like thousands than like decimals.
        customary = all(self.mark in v for v in (marked if self.mark == "." else written))
        if marks[1:] and marked and not (shape.known_mark or customary):
            answers = {f"{to_number(marked[0], mark):.12g}": {"decimal": mark} for mark in marks}
            raise Ambiguous(f"{quoted(marked[0])} could have decimals or thousands.", answers)
        self.mark = marks[0] if len(marks) == 1 else self.mark
        whole = (np.abs(self.numbers) < 2**53).all() and (self.numbers % 1 == 0).all()
        is_count = whole and not any(self.mark in v for v in marked)
        self.values = pd.Series(self.numbers.astype(np.int64) if is_count else self.numbers)
        return True

    @cached_property
    def numbers(self) -> np.ndarray:
        """With NaN for whatever is not one."""
        numbers = [to_number(v, self.mark) if type(v) is str else v for v in self.cells]
        return np.array(numbers)[self.codes] if self.cells else self.values.to_numpy()


def read_columns(shape: Shape, names: Row, rows: np.ndarray) -> list[Column]:
    """pandas converts the columns that look plain. Where it may have erred, they are read again."""
    if not len(rows):
        raise InputError("It has no rows of data.")
    grid, mark, titles = shape.grid, shape.mark, unique_names(names, shape.width)
    is_plain = re.compile(rf"(?!0\d+$)[-+]?\d*[{mark}]?\d*([eE][-+]?\d+)?").fullmatch
    plain = [j for j in shape.numeric if all(map(is_plain, shape.numbers[j]))]
    plain = [j for j in plain if titles[j] not in shape.kinds]
    repeats = [j for j in shape.labels if len({row[j] for row in shape.sample}) < 30]
    types = ["category" if j in repeats else object for j in range(shape.width)]
    body = grid.parse(rows, [None if j in plain else each for j, each in enumerate(types)], mark)
    if isinstance(grid, Text):
        kinds = "if" if shape.known_mark or mark == "." else "i"
        sound = [j for j in plain if body[j].dtype.kind in kinds]
        whole = [j for j in sound if mark not in "".join(shape.numbers[j])]
        padded = whole and grid.has_leading_zeros()
        sound = [j for j in sound if j not in whole or not (padded or body[j].abs().max() >= 1e15)]
        if sound != plain:
            body = grid.parse(rows, [None if j in sound else object for j in body], mark)
    return [Column(shape, t, body[j]) for j, t in enumerate(unique_names(names, body.shape[1]))]


def _from_sheet(v: Any) -> str | float:
    return float(v) if type(v) in (int, float) else str(v).strip().removesuffix(" 00:00:00")


def unique_names(names: list[str], width: int = 0) -> list[str]:
    """A column without a name is "column 3", and a second "mass" is "mass 2"."""
    taken, uses, unique = set(names), Counter[str](), []
    for position, given in enumerate(names + [""] * (width - len(names)), 1):
        name = base = " ".join(given.split()) or f"column {position}"
        while name in uses or (name != given and name in taken):
            uses[base] += 1
            name = f"{base} {uses[base] + 1}"
        uses[name] += 0
        unique.append(name)
    return unique
