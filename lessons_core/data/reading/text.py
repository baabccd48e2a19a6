"""Tables in text files. The edges are found from a few rows, and pandas parses what is between."""

import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd

from .columns import finish
from .numerals import MISSING, spelling
from .options import Options, check_shape, quoted
from .outline import HEAD_ROWS, TAIL_ROWS, Outline, Row, footer_length, outline
from .separators import NOTHING, SPACES, find_separator, split, stripped

_USUAL_MARK = {";": ","}


def read_text(content: bytes, options: Options) -> pd.DataFrame:
    text = _decode(content)
    declared = re.match(r'"?sep=(.)"?[,;\t]*\n', text)  # Excel's way to name the separator
    if declared:
        text = text[declared.end() - 1 :]
    if not declared and (first := next(_lines(text.lstrip()[:10_000_000]), "")):
        check_shape(1, max(map(first.count, ",;\t")))
    lines = list(islice(_lines(text), 2 * HEAD_ROWS))
    separator = declared[1] if declared else find_separator(lines, options.decimal)
    head, ends = _head(text, separator)
    check_shape(text.count("\n"), max(map(len, head), default=0))
    table = outline(head, options.header, spaced=separator == SPACES)
    start = ends[table.first]
    end = _footer_start(text, start, table, separator)
    sample = [row for row, at in zip(head, ends, strict=False) if start <= at < end and any(row)]
    if not sample:
        raise ValueError("It has no rows of data.")
    body = _Body(text[start:end], text.count("\n", 0, start), separator, table, sample)
    del text
    return body.read(options.decimal)


def _decode(content: bytes) -> str:
    # Judged on one character, so the first encoding that fits every byte wins. Left to judge
    # more, the library takes UTF-8 with a few symbols (µm, °C) for cp1252.
    match = charset_normalizer.from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=10,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise ValueError(
            "It is not a workbook, and not text in UTF-8, Windows-1252 or UTF-16 with a byte-order "
            "mark. Save the table as “CSV UTF-8”."
        )
    if re.match(r'\s*(<(!doctype|html|\?xml|table)|[\[{]\s*["\[{])', text, re.IGNORECASE):
        raise ValueError("It is a web page, XML or JSON. Save the table as CSV.")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").rstrip("\x1a")


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def _head(text: str, separator: str) -> tuple[list[Row], list[int]]:
    """The first rows, and the offsets at which they start and the last one ends."""
    offset = 0

    def counted() -> Iterator[str]:
        nonlocal offset
        for line in _lines(text):
            offset += len(line)
            yield line

    rows, ends, filled = [], [0], 0
    for row in split(counted(), separator):
        rows += stripped([row])
        ends.append(offset)
        filled += any(rows[-1])
        if filled == HEAD_ROWS or len(rows) == 100 * HEAD_ROWS:
            break
    return rows, ends


def _footer_start(text: str, start: int, table: Outline, separator: str) -> int:
    end = len(text)
    while end > start and text[end - 1] in f"\n {separator}":
        end -= 1
    end = text.find("\n", end) + 1 or len(text)
    offsets = [end]
    while offsets[0] > start and len(offsets) <= TAIL_ROWS:
        offset = max(start, text.rfind("\n", start, offsets[0] - 1) + 1)
        if text.count('"', offset, offsets[0]) % 2:  # part of a cell with a line break in it
            break
        offsets.insert(0, offset)
    lines = ("NA" if line == '""\n' else line for line in _lines(text[offsets[0] : end]))
    tail = stripped(split(lines, separator))  # "" is how pandas writes a gap in a series
    return offsets[-1 - footer_length(table, tail)]


class _Body:
    """The rows of data, which come after `skipped` lines and begin with those of `sample`."""

    def __init__(
        self, text: str, skipped: int, separator: str, table: Outline, sample: list[Row]
    ) -> None:
        self.separator, self.table, self.sample = separator, table, sample
        blank = len(text) - len(text := text.lstrip("\n"))
        self.content, self.skipped = text.encode(), skipped + blank
        self.used = self._settle_names()
        self.width = max(self.used, *map(len, sample))

    def read(self, chosen: str | None) -> pd.DataFrame:
        usual = _USUAL_MARK.get(self.separator, ".")
        columns = [[row[j] for row in self.sample if j < len(row)] for j in range(self.width)]
        spellings = [spelling(cells) for cells in columns]
        seen = {each.marks[0] for each in spellings if len(each.marks) == 1}
        mark = chosen or (next(iter(seen)) if len(seen) == 1 else usual)
        # pandas converts the columns that it cannot get wrong. The others stay text for now.
        plain = re.compile(rf"[-+]?\d*[{mark}]?\d*([eE][-+]?\d+)?")
        quick = [
            j
            for j, (cells, each) in enumerate(zip(columns, spellings, strict=True))
            if mark in each.marks
            and not MISSING.issuperset(cells)
            and all(cell in MISSING or plain.fullmatch(cell) for cell in cells)
            and (not each.doubtful or mark == usual == "." or chosen or mark in seen)
        ]
        body = self._parse(quick, decimal=mark)
        whole = [j for j in quick if len(spellings[j].marks) == 2 and not spellings[j].doubtful]
        padded = bool(whole) and self._has_leading_zeros()
        again = [
            j
            for j in quick
            if body[j].dtype.kind not in "if"
            or (j in whole and (padded or body[j].abs().max() >= 1e15))
            or (j in whole and body[j].dtype.kind == "f" and not mark == usual == ".")
        ]
        if again:
            body[again] = self._parse([], usecols=again)[again]
        return finish(self._without_blanks(body), self.table, seen, usual, chosen)

    def _settle_names(self) -> int:
        """Line the names up with the cells, and return how many columns may hold something."""
        names, lengths = self.table.names, [len(row) for row in self.sample]
        usual = max(set(lengths), key=lengths.count)
        if names is None:
            return usual
        if self.separator == SPACES and names[0] in "#%" and len(names) > usual:
            del names[0]
        names[0] = re.sub(r"^[#%] +", "", names[0])  # as NumPy and MATLAB write a header
        if set(lengths) == {len(names) + 1} and any(row[-1] for row in self.sample):
            labels = [row[0] for row in self.sample]
            counted = labels == [str(i + 1) for i in range(len(labels))]
            if counted or (0 not in self.table.numeric and len(set(labels)) == len(labels)):
                names.insert(0, "")  # R leaves the column of row names out of the header
        return len(names)

    def _parse(self, numeric: list[int], **options: Any) -> pd.DataFrame:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # those are read again
                return pd.read_csv(
                    io.BytesIO(self.content),
                    sep=r"\s+" if self.separator == SPACES else self.separator,
                    header=None,
                    names=range(self.width),
                    index_col=False,
                    dtype=dict.fromkeys(set(range(self.width)) - set(numeric), object),
                    keep_default_na=False,
                    na_values={j: MISSING if j in numeric else [""] for j in range(self.width)},
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    **options,
                )
        except pd.errors.ParserError as problem:
            if "EOF inside string" in str(problem):
                raise ValueError(
                    'A cell opens with a quotation mark (") that never closes.'
                ) from None
            self._check_rows()
            raise ValueError(f"Its rows differ in length ({str(problem).strip()}).") from None

    def _has_leading_zeros(self) -> bool:
        codes = np.frombuffer(self.content, np.uint8)
        edges = np.zeros(256, bool)
        edges[list(f'\n\t "{self.separator}'.encode())] = True
        for start in range(0, len(codes), 1 << 20):
            block = codes[start : start + (1 << 20) + 2]
            zeros = np.flatnonzero(block[1:-1] == ord("0"))
            if (edges[block[zeros]] & (block[zeros + 2] - np.uint8(ord("0")) < 10)).any():
                return True
        return False

    def _without_blanks(self, body: pd.DataFrame) -> pd.DataFrame:
        """pandas pads a short row, and shows a blank one like a row of NAs. Tell them apart."""
        last = max([0, *(j for j in self.table.numeric if j < self.used)])
        gaps = body[last].isna()
        if body.iloc[:, self.used :].notna().any(axis=None):
            self._check_rows()
        if self.used == 1 or not (gaps.any() or body[last].dtype == object):
            return body
        if gaps.any() and self.separator != SPACES and b'"' not in self.content:
            full = self.content.count(self.separator.encode()) == len(body) * (self.width - 1)
            if full and body[gaps].notna().any(axis=1).all():
                return body
        return body[self._check_rows()]

    def _check_rows(self) -> np.ndarray:
        """Raise an error at the first row of a wrong length. Returns which rows are not blank."""
        # A row may stop before columns of text, such as remarks, but no number may go astray.
        least = max([0, *(j for j in self.table.numeric if j < self.used)]) + 1
        least = self.used if self.separator == SPACES else least
        filled, line = [], self.skipped + 1
        for row in split(io.TextIOWrapper(io.BytesIO(self.content), "utf-8"), self.separator):
            joined = "".join(row)
            filled.append(bool(joined.strip()))
            if filled[-1] and (len(row) < least or "".join(row[self.used :]).strip()):
                shown = self.separator.replace(NOTHING, "").join(row)
                way_out = (
                    "Put quotation marks around a cell that has the separator in it."
                    if len(row) > self.used
                    else "Write NA for each missing value, or delete the line."
                )
                raise ValueError(
                    f"Line {line:,}, {quoted(shown)}, has {len(row)} cell{'s' * (len(row) > 1)} "
                    f"where the table has {self.used}. {way_out}"
                )
            line += 1 + joined.count("\n")
        return np.array(filled)
