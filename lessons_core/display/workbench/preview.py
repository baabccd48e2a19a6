"""The top and the bottom of a file, with the part that each row plays, for the browser to show."""

from typing import Any

from ...data.reading import Ambiguous
from ...data.reading.grid import Grid
from ...data.reading.table import Table
from ..marks import counted

_MOST_COLUMNS, _MOST_CHARACTERS = 200, 60


def preview(
    name: str,
    grid: Grid | None,
    table: Table | None,
    question: Ambiguous | None,
    answers: dict[str, Any] | None,
) -> dict[str, Any]:
    options = (grid.found if grid else {}) | (answers or {})
    shown: dict[str, Any] = {"title": name, "answers": answers, "rows": [], "notes": []}
    if question:
        shown |= {"question": question.question, "choices": list(question.answers.items())}
    if table:
        options, (rows, columns) = vars(table.options), table.cells.shape
        kinds = ["number" if kind.kind in "iuf" else "text" for kind in table.cells.dtypes]
        shown |= {
            "title": f"{name}: {counted(rows, 'row')} and {counted(columns, 'column')}",
            "columns": [*zip(table.places, table.cells, kinds, strict=True)],
            "notes": table.cells.attrs["notes"],
        }
    landmarks = [1, 3, grid.size - 1] if grid else []
    landmarks += [8, 13] if question else []  # no header is marked yet, and it may be there
    for each in [options, *(question.answers.values() if question else ())]:
        landmarks += [each.get(edge) or 1 for edge in ("header", "first_row", "last_row")]
        landmarks += (each.get("skip") or [])[:10]
    for n in sorted({n + step for n in landmarks for step in range(-2, 3)}):
        if grid and 1 <= n <= grid.size:
            role = "header" if n == options.get("header") else "left out" if table else ""
            role = "data" if table and n in table.rows else role
            cells = [cell[:_MOST_CHARACTERS] for cell in grid[n][:_MOST_COLUMNS]]
            shown["rows"].append([n, role, cells])
    return shown | {"options": options}
