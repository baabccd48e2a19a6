"""Small tables of computed numbers, for the cases worked by hand."""

from collections.abc import Iterable, Mapping
from html import escape

from IPython.display import HTML


def show_table(columns: Mapping[str, Iterable[object]], digits: int = 3) -> HTML:
    """A table from named columns, with fractions rounded to `digits` places."""

    def cell(value: object) -> str:
        text = f"{value:.{digits}f}".replace("-", "−") if isinstance(value, float) else str(value)
        return f"<td>{escape(text)}</td>"

    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in columns)
    rows = ("".join(map(cell, row)) for row in zip(*columns.values(), strict=True))
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return HTML(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>")
