"""A text file as a grid. Any row can be looked at, and pandas parses the many."""

import csv
import io
import os
import re
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ..decoding import decode, encoding_of
from .grid import Grid, Row, RowsMoved
from .options import ALIGNED, MOST_COLUMNS, NO_SEPARATOR, SPACES, Options, check_shape
from .separators import cut, find_gaps, propose_separator, split

_BLOCK, _PART = 1 << 20, 1 << 23  # bytes that are scanned, and parsed, at once
# The marks that programs write. A column with any other is read as text, and converted after.
_NO_NUMBER = ["", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "null", "NULL", "-", "?", "."]
_UNUSED = "\x1f"  # a separator that no file has
# Since 3.1, pandas parses a file that it opens itself on every core.
_PANDAS_HAS_THREADS = hasattr(pd.options.mode, "max_threads")


class Text(Grid):
    """Each line is taken for a row, until a sample of them or pandas shows otherwise."""

    _is_joined, _stray_quote = False, ""

    def __init__(self, content: bytes | memoryview, options: Options, path: Path | None) -> None:
        data, first = np.frombuffer(content, np.uint8), options.first_row or options.header or 1
        telling = _telling_part(data)
        encoding = options.encoding or encoding_of(telling)
        # Decoding takes as long as parsing, and a large file in clean UTF-8 needs none.
        is_large = len(data) > _BLOCK and b"\n" in telling and data[-1] != ord("\x1a")
        is_ascii = telling.isascii() and b"\0" not in telling
        if is_large and encoding == "utf_8" and (is_ascii or data.min() > 0):
            self._index(content, path)
        else:
            self._index(decode(content, encoding).encode())
        self.separator = options.separator or ""
        if any(map(_is_no_row, self._lines(1, 20) + self._lines(first, None))):
            self._join_quoted_lines()
        top, sample = self._lines(1, 20), self._lines(first, options.last_row)
        declared = re.fullmatch(r'"?sep=([\t -~])"?[,;\t]*', self.line(1))  # as Excel names it
        chosen = options.separator or (declared and declared[1])
        chosen = chosen or propose_separator(top, sample, options.decimal)
        self.found = {"encoding": encoding, "separator": chosen}
        self.separator = _UNUSED if chosen in (ALIGNED, NO_SEPARATOR) else chosen
        self._may_space_quotes = not is_large or any(' "' in line for line in sample)
        if chosen == ALIGNED:
            gaps, lines = find_gaps(sample), map(self.line, range(1, self.size + 1))
            rows = (line and _UNUSED.join(cut(line, gaps)) for line in lines)
            self._index("".join(f"{row}\n" for row in rows).encode())

    def _index(self, content: bytes | memoryview, path: Path | None = None) -> None:
        """Find where each line starts. `path` is given if that file has these very lines."""
        self.content = memoryview(content)[3 if content[:3] == "\ufeff".encode() else 0 :]
        self._bytes, self._path = np.frombuffer(self.content, np.uint8), path
        ends = self._where(lambda block: block == ord("\n"))
        unended = [] if self.content[-1:] in (b"", b"\n") else [[len(self.content)]]
        self._starts = np.concatenate([[0], *ends, *unended])
        self.size = len(self._starts) - 1

    def _where(self, test: Callable[[np.ndarray], np.ndarray]) -> list[np.ndarray]:
        """The offsets just past the bytes that pass, by block. A test may look two ahead."""

        def scan(start: int) -> np.ndarray:
            return start + 1 + np.flatnonzero(test(self._bytes[start:][: _BLOCK + 2])[:_BLOCK])

        return _in_threads(scan, range(0, len(self._bytes) + 1, _BLOCK))

    def _lines(self, first: int, last: int | None) -> list[str]:
        return [self.line(n).replace("\n", " ") for n in self.sample(first, last)]

    def _join_quoted_lines(self) -> None:
        """A quoted cell may hold line breaks, and then its row is several lines."""
        text, self._is_joined = decode(self.content, "utf_8"), True
        self._index(text.encode())
        lines = text.split("\n")[: self.size]
        if not any(map(_is_no_row, lines)):
            return
        beside = [s for s in ",;\t|" if re.search(f'[{s}] *"|"[{s}]', text)]
        for separator in self.separator if len(self.separator) == 1 else beside or ",":
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
            ends = [0]
            with suppress(csv.Error):
                ends.extend(reader.line_num for _ in reader)
                self._starts, self.size = self._starts[ends], len(ends) - 1
                return
        self._stray_quote = f" in line {ends[-1] + 1:,}"  # which does no harm outside the table

    def line(self, n: int) -> str:
        start, end = self._starts.item(min(n - 1, self.size)), self._starts.item(min(n, self.size))
        if end - start > 100 * MOST_COLUMNS:
            raise InputError(f"It has a line of {end - start:,} bytes, which is no row of a table.")
        return str(self.content[start:end], "utf-8", "replace").rstrip("\r\n").lstrip("\ufeff")

    def written(self, n: int) -> Row:
        return next(split([self.line(n)], self.separator), [])

    def _cut_out(self, rows: np.ndarray, above: bytes = b"") -> bytes:
        apart = np.diff(rows) > 1
        starts, ends = rows[np.r_[True, apart]] - 1, rows[np.r_[apart, True]]
        runs = map(slice, self._starts[starts].tolist(), self._starts[ends].tolist())
        return b"".join([above, *map(self.content.__getitem__, runs)])

    def count_cells(self, rows: np.ndarray) -> np.ndarray:
        lines = io.StringIO(self._cut_out(rows).decode())
        return np.array([*map(len, split(lines, self.separator))])

    def ends_in_gap(self, rows: np.ndarray) -> np.ndarray:
        """Whether each ends with an empty cell, NA or NaN. This is quicker than counting cells."""
        ends = self._starts[rows] - 2
        ends -= self._bytes[ends] == ord("\r")
        marks = list(b"AN" + self.separator.strip(SPACES).encode())
        return np.isin(self._bytes[ends], marks) & (rows < self.size)

    def parse(self, rows: np.ndarray, types: list[Any], mark: str) -> pd.DataFrame:
        """A column whose type is None may come as numbers."""
        check_shape(len(rows), len(types))
        read = partial(
            pd.read_csv,
            sep=r"\s+" if self.separator == SPACES else self.separator,
            decimal=mark,
            header=None,
            compression=None,
            dtype={j: each for j, each in enumerate(types) if each},
            keep_default_na=False,
            na_values={j: [] if each else _NO_NUMBER for j, each in enumerate(types)},
            skip_blank_lines=False,
            skipinitialspace=self._is_joined or self._may_space_quotes,  # it is a third slower
        )
        # pandas judges the width and the kinds by what it sees, so each part starts with a model.
        model = self.separator.join("x" if each else "0" for each in types).encode() + b"\n"

        def read_part(part: np.ndarray) -> pd.DataFrame:
            return read(io.BytesIO(self._cut_out(part, model)), low_memory=False)[1:]

        above, last = rows.item(0) - 1, rows.item(-1)
        is_last = re.fullmatch(rb"\s*", self.content[self._starts[last] :])
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):
            if _PANDAS_HAS_THREADS and self._path and is_last and above + len(rows) == last:
                body = read(self._path, skiprows=above, skip_blank_lines=last < self.size)
                if body.shape == (len(rows), len(types)):
                    return body
            parts = np.array_split(rows, min(len(rows), 1 + len(self.content) // _PART))
            body = pd.concat(_in_threads(read_part, parts), ignore_index=True)
            if len(body) == len(rows):
                return body
        if not self._is_joined:
            self._join_quoted_lines()
            raise RowsMoved
        if (extra := self.count_cells(rows).max() - len(types)) > 0:
            return self.parse(rows, types + [object] * extra, mark)
        raise InputError(f'A quotation mark (") is out of place{self._stray_quote}.')

    def has_leading_zeros(self) -> bool:
        def starts_as_007(b: np.ndarray) -> np.ndarray:
            opens = (b[:-2] <= ord('"')) | (b[:-2] == ord(self.separator))
            return opens & (b[1:-1] == ord("0")) & (b[2:] - ord("0") < 10)

        following = self._bytes.take(np.concatenate(self._where(starts_as_007)) + 2, mode="clip")
        return not np.isin(following, list(b":/-.")).all()  # those are times and dates


def _is_no_row(line: str) -> bool:
    return line.count('"') % 2 == 1 or "\r" in line


def _telling_part(data: np.ndarray) -> bytes:
    """ASCII says nothing about the encoding, so this skips to the first block with more."""
    signed = data.view(np.int8)  # so that NUL is found too
    start = next((i for i in range(0, len(data), _BLOCK) if signed[i:][:_BLOCK].min() <= 0), 0)
    ends = range(start + _BLOCK, len(data) - 1, 2)[:1000]
    end = next((i for i in ends if signed[i : i + 2].min() >= 0), None)  # between characters
    return data[: min(start, 100)].tobytes() + data[start:end].tobytes()


def _in_threads(work: Callable[[Any], Any], parts: Sequence[Any]) -> list[Any]:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return list((pool.map if len(parts) > 1 else map)(work, parts))
