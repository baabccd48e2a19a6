"""The rows of data as columns of numbers or of text."""

import re
from collections import Counter
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from ...errors import InputError
from .grid import Row
from .numerals import CODE, FLAG, FLAGGED, MISSING, is_number, possible_marks, to_number
from .options import Ambiguous, quoted
from .shape import Shape
from .sheets import Sheet
from .text import Text

_MEASURE = re.compile(r"(?i)\W{0,3}((?!\d+\.\d\d?\.)\d[\d.,'’\s]*(e[-+−]?\d+)?\D{0,5}|inf\w*)")
_CODE_IN_SHEET = re.compile(rf"{CODE.pattern}|\d+[eE]\d+")  # text such as 1E1 was meant as text


class Column:
    """`values` is what the table gets, and a `note` warns someone who expects numbers."""

    def __init__(self, shape: Shape, title: str, parsed: pd.Series, rows: np.ndarray) -> None:
        self.title, self.rows, self.mark, self.note, self.flagged = title, rows, shape.mark, "", ""
        kind, missing = shape.options.kinds.get(title), [*map(str, shape.options.missing)]
        numeric_marks = [to_number(mark, ".") for mark in missing]
        self.values = parsed.mask(parsed.isin(numeric_marks)) if missing else parsed
        self.cells, self.is_text = list[Any](), False
        if parsed.dtype.kind in "iuf" and kind != "text":
            return
        # The column is cells[codes], so that a cell that repeats is looked at once.
        is_sheet = not shape.grid.separator
        is_unique_names = parsed.name in shape.labels and parsed.dtype == object and not is_sheet
        if is_unique_names:
            self.codes, distinct = np.s_[:-1], parsed
        else:
            self.codes, distinct = pd.factorize(self.values)
        self.cells = [*map(_from_sheet if is_sheet else str.strip, distinct.tolist()), ""]
        if missing:
            self.cells = ["" if v in missing + numeric_marks else v for v in self.cells]
        some = [str(v) for v in self.cells[:200] if v not in MISSING]
        looks_numeric = 5 * sum(bool(_MEASURE.fullmatch(v)) for v in some) >= max(1, len(some))
        if kind != "text" and (kind or looks_numeric) and self._convert(shape, bool(kind)):
            return
        if is_sheet:
            self.cells = [str(v).removesuffix(".0") if type(v) is float else v for v in self.cells]
        text = np.fromiter(self.cells, object, len(self.cells))
        is_blank = text == ""
        text[is_blank], self.is_blank, self.is_text = np.nan, is_blank[self.codes], True
        self.values = pd.Series(pd.Series(text, copy=False).array[self.codes], copy=False)

    def _convert(self, shape: Shape, is_forced: bool) -> bool:
        """Make the values numbers, if all of them are or the caller says so."""
        written = [v for v in self.cells if type(v) is str and v not in MISSING]
        odd = [v for v in written if not is_number(v)]
        if is_forced and odd:
            self.cells = [FLAG.sub("", v) if type(v) is str else v for v in self.cells]
            written = [v for v in self.cells if type(v) is str and is_number(v)]
            self.note = "is numbers now: flags are dropped, and other text is missing"
        elif odd:
            i = np.argmax((np.array(self.cells, object) == odd[0])[self.codes])
            place = f"row {i + 1:,} of the table (row {self.rows[i]:,} of the file)"
            self.note = f"is kept as text: {place} has {quoted(odd[0])}"
            self.flagged = odd[0] if odd != written and all(map(FLAGGED.fullmatch, odd)) else ""
            return False
        code = CODE if shape.grid.separator else _CODE_IN_SHEET
        if not is_forced and any(map(code.fullmatch, written)):
            return False
        marks, marked = possible_marks(written), [v for v in written if "." in v or "," in v]
        if not (marks or is_forced):
            self.note = "is kept as text: it mixes decimal marks or currencies"
            return False
        # 950 beside 1,250 looks more like thousands than like decimals.
        is_customary = all(self.mark in v for v in (marked if self.mark == "." else written))
        if len(marks) == 1:
            self.mark = marks[0]
        elif marks and marked and not (shape.known_mark or is_customary):
            answers = {f"{to_number(marked[0], mark):.12g}": {"decimal": mark} for mark in marks}
            raise Ambiguous(f"{quoted(marked[0])} could have decimals or thousands.", answers)
        is_whole = (np.abs(self.numbers) < 2**53).all() and (self.numbers % 1 == 0).all()
        is_count = is_whole and not any(self.mark in v for v in marked)
        self.values = pd.Series(self.numbers.astype(np.int64) if is_count else self.numbers)
        return True

    @cached_property
    def numbers(self) -> np.ndarray:
        """With NaN for whatever is not one."""
        numbers = [to_number(v, self.mark) if type(v) is str else v for v in self.cells]
        return np.array(numbers)[self.codes] if self.cells else self.values.to_numpy()

    @cached_property
    def is_blank(self) -> np.ndarray:
        return np.isnan(self.numbers)


def read_columns(shape: Shape, names: Row, rows: np.ndarray) -> list[Column]:
    if not len(rows):
        raise InputError("It has no rows of data.")
    if isinstance(shape.grid, Sheet):
        body = pd.DataFrame(shape.grid.cells[rows - 1], copy=False).infer_objects()
    else:
        body = _parse(shape, cast(Text, shape.grid), unique_names(names, shape.width), rows)
    titles = unique_names(names, body.shape[1])
    return [Column(shape, title, body[j], rows) for j, title in enumerate(titles)]


def _parse(shape: Shape, text: Text, titles: Row, rows: np.ndarray) -> pd.DataFrame:
    """pandas converts the columns that look plain. Where it may have erred, they are read again."""
    mark = shape.mark
    is_plain = re.compile(rf"(?!0\d+$)[-+]?\d*[{mark}]?\d*([eE][-+]?\d+)?").fullmatch
    plain = [j for j in shape.numeric if all(map(is_plain, shape.numbers[j]))]
    plain = [j for j in plain if titles[j] not in shape.options.kinds]
    whole = [j for j in plain if mark not in "".join(shape.numbers[j])]
    types: list[Any] = [None if j in plain else object for j in range(shape.width)]
    for j in shape.labels:
        seen = {row[j].lower() for row in shape.sample}
        if len(seen) < len(shape.sample) and not seen & {"true", "false"}:  # pandas converts those
            types[j] = "category"
    body = text.parse(rows, types, mark)
    has_zeros = whole and text.has_leading_zeros()
    trusted = "if" if shape.known_mark or mark == "." else "i"
    again = [j for j in plain if body[j].dtype.kind not in trusted]
    for j in set(whole) - set(again):
        if has_zeros or max(body[j].max(), -float(body[j].min())) >= 1e15:
            again.append(j)
    types = [object if j in again else each for j, each in enumerate(types)]
    return text.parse(rows, types, mark) if again else body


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
