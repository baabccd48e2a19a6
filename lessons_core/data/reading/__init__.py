"""Read a table from a text, Excel or MATLAB file, as people really save them.

A file is opened as a `Grid` of rows. `Options` say where the table is in it; what the caller left
open is proposed by `top`, `inside` and `bottom`, which raise `Ambiguous` where there is doubt.
"""

import os
import re
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any

import pandas as pd

from ...errors import InputError
from .. import MOST_BYTES
from .grid import Grid
from .options import Ambiguous, Options
from .sheets import open_matrix, open_sheet
from .table import find_table
from .text import Text

__all__ = ["Ambiguous", "Options", "find_table", "open_grid", "read_table"]


def read_table(path: str | os.PathLike[str], **options: Any) -> pd.DataFrame:
    """The table in a CSV, TSV, whitespace-separated, Excel or MATLAB file.

    Titles, units and footers are left out, and `table.attrs["notes"]` lists them. A file that can
    be read in two ways raises a ValueError that gives the options for each: `sheet`, `matrix`,
    `encoding`, `separator`, `decimal`, `header`, `first_row`, `last_row`, `skip`, `keep`,
    `blank_rows`, `unnamed`, `missing` or `kinds`. Rows count from 1. See docs/your-data.md.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be the name of a file; it is a {type(path).__name__}.")
    source = Path(path).expanduser().absolute()
    settled = Options(**{name: value for name, value in options.items() if value is not None})
    try:
        return find_table(open_grid(_content(source), source.name, settled, source), settled).cells
    except Ambiguous as doubt:
        failure: InputError = Ambiguous(doubt.question, doubt.answers)
    except (OSError, InputError) as problem:
        cause = f"{problem.strerror}." if isinstance(problem, OSError) else problem
        failure = InputError(f"Cannot read {path}. {cause}")
    raise failure  # afresh, since a traceback would keep the file mapped, and locked on Windows


def _content(path: Path) -> bytes | memoryview:
    with path.open("rb") as file:
        if (size := path.stat().st_size) > 1_000_000:
            return memoryview(mmap(file.fileno(), 0, access=ACCESS_READ))
        return file.read(size or MOST_BYTES + 1)  # a pipe has no size


def open_grid(
    content: bytes | memoryview, name: str, options: Options, path: Path | None = None
) -> Grid:
    """The rows of a file, whose form is told from its content."""
    if len(content) > MOST_BYTES:
        raise InputError(f"It is past the limit of {MOST_BYTES // 10**6} MB. Save fewer rows.")
    start = bytes(content[:20])
    is_workbook = start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    is_matlab_4 = name.lower().endswith(".mat") and b"\0" in start[:4]  # it has no signature
    if not (is_workbook or is_matlab_4 or re.match(rb"MATLAB \d\.\d MAT-file", start)):
        return Text(content, options, path)
    try:
        return (open_sheet if is_workbook else open_matrix)(bytes(content), options)
    except InputError:
        raise
    except Exception as problem:  # damaged bytes can trip any step of a parser
        raise InputError(f"It is damaged, cut short or has a password ({problem}).") from None
