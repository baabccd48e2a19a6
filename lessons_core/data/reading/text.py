"""A text file as a grid. Any row can be looked at, and pandas parses the many."""

import csv
import io
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ..decoding import decode, encoding_of
from .grid import Grid, Row
from .options import ALIGNED, MOST_COLUMNS, NO_SEPARATOR, SPACES, Options, check_shape
from .separators import cut, find_gaps, propose_separator, split

_BLOCK, _PART = 1 << 20, 1 << 23  # bytes that are scanned, and parsed, at once
# The marks that programs write. A column with any other is read as text, and converted after.
_NO_NUMBER = ["", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "null", "NULL", "-", "?", "."]
_UNUSED = "\x1f"  # a separator that no file has
_TAB, _BREAK, _RETURN, _QUOTE, _ZERO = b'\t\n\r"0'


class Text(Grid):
    def __init__(self, content: bytes | memoryview, options: Options) -> None:
        # Bytes below 128 say nothing about the encoding, and most UTF-8 is ready for pandas.
        telling = np.frombuffer(content, np.uint8)[_BLOCK:].max(initial=0) > 127
        encoding = options.encoding or encoding_of(bytes(content if telling else content[:_BLOCK]))
        is_ready = encoding == "utf_8" and not options.encoding and content[-1:] != b"\x1a"
        if not (is_ready and self._index(content)):
            content = decode(content, encoding).encode()
            if not self._index(content):
                self._join_quoted_lines(options.separator or "")
        declared = re.fullmatch(r'"?sep=([\t -~])"?[,;\t]*', self.line(1))  # as Excel names it
        first = options.first_row or options.header or 1
        sample = [self.line(n).replace("\n", " ") for n in self.sample(first, options.last_row)]
        top = [self.line(n).replace("\n", " ") for n in self.sample(1, 20)]
        chosen = options.separator or (declared and declared[1])
        chosen = chosen or propose_separator(top, sample, options.decimal)
        self.found = {"encoding": encoding, "separator": chosen}
        self.separator = _UNUSED if chosen in (ALIGNED, NO_SEPARATOR) else chosen
        if chosen == ALIGNED:
            gaps, lines = find_gaps(sample), map(self.line, range(1, self.size + 1))
            rows = (line and _UNUSED.join(cut(line, gaps)) for line in lines)
            self._index("".join(f"{row}\n" for row in rows).encode())

    def _index(self, content: bytes | memoryview) -> bool:
        """Find where each line starts. False if the lines may not be the rows."""
        self.content = memoryview(content)[3 * (content[:3] == "\ufeff".encode()) :]
        self._bytes = np.frombuffer(self.content, np.uint8)
        found, kinds, before = self._where(lambda b: (b <= _RETURN) ^ (b == _TAB) | (b == _QUOTE))
        breaks = np.flatnonzero(kinds == _BREAK)
        unended = np.array([len(self.content)] * (self.content[-1:] not in (b"", b"\n")), int)
        self._starts = np.concatenate([[0], found[breaks] + 1, unended])
        self.size = len(self._starts) - 1
        quotes = kinds == _QUOTE
        self._spaced_quotes = bool((quotes & (before == ord(" "))).any())
        lone_return = np.count_nonzero(kinds == _RETURN) > (before[breaks] == _RETURN).sum()
        open_quote = quotes.any() and np.logical_xor.accumulate(quotes)[np.r_[breaks, -1]].any()
        return bool(kinds.all() and not lone_return and not open_quote)

    def _where(self, test: Callable[[np.ndarray], np.ndarray]) -> list[np.ndarray]:
        """The offsets that pass, their bytes, and the bytes before. A test may look two ahead."""

        def scan(start: int) -> tuple[np.ndarray, ...]:
            found = start + np.flatnonzero(test(self._bytes[start:][: _BLOCK + 2])[:_BLOCK])
            return found, self._bytes.take(found), self._bytes.take(found - 1)

        blocks = _in_threads(scan, range(0, len(self._bytes) + 1, _BLOCK))
        return [np.concatenate(each) for each in zip(*blocks, strict=True)]

    def _join_quoted_lines(self, given: str) -> None:
        """A quoted cell may hold line breaks, and then its row is several lines."""
        beside = [s for s in ",;\t|" if re.search(f'[{s}] *"|"[{s}]'.encode(), self.content)]
        for separator in given if len(given) == 1 else beside or ",":
            lines, ends = (self.line(n) + "\n" for n in range(1, self.size + 1)), [0]
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
            with suppress(csv.Error):
                ends.extend(reader.line_num for _ in reader)
                self._starts, self.size = self._starts[ends], len(ends) - 1
                return
        raise InputError(f'Line {ends[-1] + 1:,} has a quotation mark (") that is out of place.')

    def line(self, n: int) -> str:
        start, end = self._starts.item(min(n - 1, self.size)), self._starts.item(min(n, self.size))
        if end - start > 100 * MOST_COLUMNS:
            raise InputError(f"It has a line of {end - start:,} bytes, which is no row of a table.")
        return str(self.content[start:end], "utf-8").removesuffix("\n").removesuffix("\r")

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

    def parse(self, rows: np.ndarray, types: list[Any], mark: str) -> pd.DataFrame:
        check_shape(len(rows), len(types))
        # pandas judges the width and the kinds by what it sees, so each part starts with a model.
        model = self.separator.join("x" if each else "0" for each in types).encode() + b"\n"

        def parse_part(part: np.ndarray) -> pd.DataFrame:
            return pd.read_csv(
                io.BytesIO(self._cut_out(part, model)),
                sep=r"\s+" if self.separator == SPACES else self.separator,
                decimal=mark,
                header=None,
                dtype={j: each for j, each in enumerate(types) if each},
                keep_default_na=False,
                na_values={j: [""] if each else _NO_NUMBER for j, each in enumerate(types)},
                skip_blank_lines=False,
                skipinitialspace=self._spaced_quotes,  # it slows pandas by a third
                low_memory=False,
            )[1:]

        parts = np.array_split(rows, min(len(rows), 1 + len(self.content) // _PART))
        try:
            body = pd.concat(_in_threads(parse_part, parts), ignore_index=True)
            if len(body) == len(rows):
                return body
        except pd.errors.ParserError:
            if (extra := self.count_cells(rows).max() - len(types)) > 0:
                return self.parse(rows, types + [object] * extra, mark)
        raise InputError('A quotation mark (") is out of place.')

    def has_leading_zeros(self) -> bool:
        def starts_as_007(b: np.ndarray) -> np.ndarray:
            opens = (b[:-2] <= _QUOTE) | (b[:-2] == ord(self.separator))
            return opens & (b[1:-1] == _ZERO) & (b[2:] - np.uint8(_ZERO) < 10)

        following = self._bytes.take(self._where(starts_as_007)[0] + 3, mode="clip")
        return not np.isin(following, list(b":/-")).all()  # those are times and dates


def _in_threads(work: Callable[[Any], Any], parts: Sequence[Any]) -> list[Any]:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return list((pool.map if len(parts) > 1 else map)(work, parts))
