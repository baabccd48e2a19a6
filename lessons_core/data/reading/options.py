"""The description of where a table is in its file, the error that asks for it, and the limits."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, fields
from operator import index
from typing import Any

from ...errors import InputError

SPACES, ALIGNED, NO_SEPARATOR = " ", "aligned", "none"
_SEPARATOR, _KINDS = re.compile(r"aligned|none|[^\"\r\n\x80-\U0010ffff]"), {"number", "text"}

MOST_UNPACKED_BYTES = 1_000_000_000
MOST_COLUMNS = 16_384  # as in Excel
MOST_CELLS = 100_000_000
MOST_SHEET_CELLS = 25_000_000  # each is a Python object for a while


def _option(rule: str, holds: Callable[[Any], object], unset: object = None) -> Any:
    return field(default_factory=lambda: copy(unset), metadata={"rule": rule, "holds": holds})


@dataclass(frozen=True)
class Options:
    """The options of `read_table`. Rows count from 1, and None leaves it to the file."""

    sheet: str | None = _option("a name", str)
    matrix: str | None = _option("a name", str)
    encoding: str | None = _option('a name such as "cp1250"', "a".encode)
    separator: str | None = _option('a character, "aligned" or "none"', _SEPARATOR.fullmatch)
    decimal: str | None = _option('"." or ","', lambda v: v in (".", ","))
    header: int | None = _option("a row number, or 0 for none", lambda v: index(v) >= 0)
    first_row: int | None = _option("a row number from 1", lambda v: index(v) > 0)
    last_row: int | None = _option("a row number from 1", lambda v: index(v) > 0)
    skip: Collection[int] = _option("a list of rows", lambda v: all(n > 0 for n in v), ())
    keep: Collection[int] = _option("a list of rows", lambda v: all(n > 0 for n in v), ())
    blank_rows: str | None = _option('"keep" or "drop"', lambda v: v in ("keep", "drop"))
    unnamed: str | None = _option('"first" or "last"', lambda v: v in ("first", "last"))
    missing: Collection[Any] = _option("a list", lambda v: type(v) in (list, tuple, set), ())
    kinds: Mapping = _option('{name: "number"/"text"}', lambda v: {*v.values()} <= _KINDS, {})

    def __post_init__(self) -> None:
        for option in fields(self):
            value = getattr(self, option.name)
            with suppress(TypeError, LookupError, AttributeError):
                if value is None or (type(value) is not bool and option.metadata["holds"](value)):
                    continue
            raise InputError(f"{option.name} must be {option.metadata['rule']}, not {value!r:.60}.")


Answers = dict[str, dict[str, Any]]  # each reading in words, and the options that give it


class Ambiguous(InputError):
    """The file can be read in several ways."""

    def __init__(self, question: str, answers: Answers) -> None:
        super().__init__(question, answers)
        self.question, self.answers = question, answers

    def __str__(self) -> str:
        ways = (f"{keywords(options)} for {words}" for words, options in self.answers.items())
        return self.question + f" Pass {'; or '.join(ways)}." * bool(self.answers)


def keywords(options: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())


def check_shape(rows: int, columns: int, most_cells: int = MOST_CELLS) -> None:
    if columns > MOST_COLUMNS or rows * columns > most_cells:
        limit = f"{MOST_COLUMNS:,} columns and {most_cells:,} cells"
        raise InputError(f"It spans {rows:,} rows and {columns:,} columns. The limit is {limit}.")


def quoted(value: object) -> str:
    """A cell or a row, short enough for a message."""
    text = " ".join(str(value).split())
    return f"“{text[:57]}…”" if len(text) > 60 else f"“{text}”"
