"""Tables in workbooks and in MATLAB files, either of which may hold several."""

import io
import re
import warnings
from math import prod
from zipfile import ZipFile

import numpy as np
import pandas as pd

from ...errors import InputError
from .grid import Grid, Row
from .options import MOST_SHEET_CELLS, MOST_UNPACKED_BYTES, Ambiguous, Options, check_shape, quoted

_CELL_WITH_VALUE = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*>')
_NUMERIC = re.compile(r"double|single|u?int\d+|logical|sparse")
_SAVE = "In MATLAB, put real values in a matrix X and use save('data.mat', 'X', '-v7')."


class Sheet(Grid):
    """Cells that are already apart, and are numbers, text or dates."""

    def __init__(self, cells: np.ndarray, **found: object) -> None:
        self.cells, self.size, self.found = cells, len(cells), found

    def written(self, n: int) -> Row:
        cells = self.cells[n - 1].tolist()
        return ["" if cell != cell else str(cell).removesuffix(" 00:00:00") for cell in cells]


def open_sheet(content: bytes, options: Options) -> Sheet:
    if content.startswith(b"PK"):
        _check_unpacked_size(ZipFile(io.BytesIO(content)))
    file = pd.ExcelFile(io.BytesIO(content), engine="calamine")
    sheets = [s for s in file.book.sheets_metadata if str(s.typ).endswith(".WorkSheet")]
    names = [s.name for s in sheets if s.name == options.sheet]
    names = names or [s.name for s in sheets if str(s.visible).endswith(".Visible")]
    if len(names) > 1:
        names = [name for name in names if file.book.get_sheet_by_name(name).height] or names[:1]
    name = _choose({quoted(name): name for name in names}, "sheet", options.sheet)
    cells = pd.read_excel(file, name, header=None, dtype=object, na_filter=False)
    return Sheet(cells.mask(cells == "").to_numpy(object), sheet=name)


def _check_unpacked_size(archive: ZipFile) -> None:
    """A small file can unpack to gigabytes, or have one far cell that makes the sheet vast."""
    if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise InputError(f"It unpacks to over {MOST_UNPACKED_BYTES // 10**6:,} MB. Save it as CSV.")
    if not any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist()):
        raise InputError("It is a zip archive, and no workbook. Unzip it.")
    for sheet in (archive.read(name) for name in archive.namelist() if "worksheets/" in name):
        # Rows come in order, so in a sheet that ends by column Z only the last of them matter.
        start = 0 if re.search(rb'c r="[A-Z][A-Z]', sheet) else len(sheet) - 100_000
        last_rows = {cell[1]: cell[2] for cell in _CELL_WITH_VALUE.finditer(sheet, start)}
        widths = (sum((c - 64) * 26**i for i, c in enumerate(name[::-1])) for name in last_rows)
        rows = max(map(int, last_rows.values()), default=0)
        check_shape(rows, max(widths, default=0), MOST_SHEET_CELLS)


def open_matrix(content: bytes, options: Options) -> Sheet:
    from scipy.io import loadmat, whosmat

    if content.startswith(b"MATLAB 7"):
        raise InputError(f"It is in MATLAB's v7.3 format, which is not read here. {_SAVE}")
    variables = whosmat(io.BytesIO(content))
    shapes = {n: s for n, s, kind in variables if _NUMERIC.fullmatch(kind) and len(s) == 2}
    offered = {f"{n} ({s[0]} × {s[1]})": n for n, s in shapes.items() if prod(s) > 1}
    if not offered:
        found = ", ".join(f"{name} ({kind})" for name, _, kind in variables) or "a header"
        raise InputError(f"It has no two-dimensional matrix of numbers, only {found}. {_SAVE}")
    name = _choose(offered, "matrix", options.matrix)
    rows, columns = (prod(shapes[name]), 1) if 1 in shapes[name] else shapes[name]
    check_shape(rows, columns)
    with warnings.catch_warnings(action="ignore"):  # that the type of a sparse matrix will change
        values = loadmat(io.BytesIO(content), variable_names=[name])[name]
    if values.dtype.kind == "c":
        raise InputError(f"{name} holds complex numbers. {_SAVE}")
    values = values if isinstance(values, np.ndarray) else values.toarray()
    exact = values.dtype.kind in "iu" and values.itemsize == 8
    values = values.reshape(rows, columns).astype(values.dtype.type if exact else np.float64)
    return Sheet(values, matrix=name, header=0, last_row=rows, blank_rows="keep")


def _choose(offered: dict[str, str], option: str, chosen: str | None) -> str:
    if chosen is None and len(offered) > 1:
        answers = {words: {option: name} for words, name in offered.items()}
        raise Ambiguous(f"The file has more than one {option}.", answers)
    if chosen is not None and chosen not in offered.values():
        raise InputError(f"It has no {option} {chosen!r}, only {', '.join(offered)}.")
    return chosen or next(iter(offered.values()))
